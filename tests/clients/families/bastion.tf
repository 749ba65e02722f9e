resource "azurerm_bastion_host" "main" {
  name                = "bastion"
  resource_group_name = local.group
  location            = local.location

  ip_configuration {
    name                 = "main"
    subnet_id            = azurerm_subnet.main["AzureBastionSubnet"].id
    public_ip_address_id = azurerm_public_ip.main["bastion"].id
  }
}
