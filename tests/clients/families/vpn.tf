resource "azurerm_virtual_network_gateway" "main" {
  name                = "vpn"
  resource_group_name = local.group
  location            = local.location
  type                = "Vpn"
  sku                 = "VpnGw1AZ"

  ip_configuration {
    subnet_id            = azurerm_subnet.main["GatewaySubnet"].id
    public_ip_address_id = azurerm_public_ip.main["vpn"].id
  }
}

resource "azurerm_local_network_gateway" "main" {
  name                = "office"
  resource_group_name = local.group
  location            = local.location
  gateway_address     = "192.0.2.1"
  address_space       = ["192.168.0.0/24"]
}

resource "azurerm_virtual_network_gateway_connection" "main" {
  name                       = "office"
  resource_group_name        = local.group
  location                   = local.location
  type                       = "IPsec"
  virtual_network_gateway_id = azurerm_virtual_network_gateway.main.id
  local_network_gateway_id   = azurerm_local_network_gateway.main.id
  shared_key                 = "not-a-secret"
}
