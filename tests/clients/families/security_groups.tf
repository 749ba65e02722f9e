resource "azurerm_application_security_group" "main" {
  name                = "web"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_network_security_group" "main" {
  name                = "web"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_network_security_rule" "main" {
  name                                       = "https"
  resource_group_name                        = local.group
  network_security_group_name                = azurerm_network_security_group.main.name
  priority                                   = 100
  direction                                  = "Inbound"
  access                                     = "Allow"
  protocol                                   = "Tcp"
  source_port_range                          = "*"
  source_address_prefix                      = "Internet"
  destination_port_range                     = "443"
  destination_application_security_group_ids = [azurerm_application_security_group.main.id]
}

resource "azurerm_subnet_network_security_group_association" "main" {
  subnet_id                 = azurerm_subnet.main["apps"].id
  network_security_group_id = azurerm_network_security_group.main.id
}

resource "azurerm_network_ddos_protection_plan" "main" {
  name                = "plan"
  resource_group_name = local.group
  location            = local.location
}
