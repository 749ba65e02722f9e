resource "azurerm_route_table" "main" {
  name                = "routes"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_route" "main" {
  name                   = "default"
  resource_group_name    = local.group
  route_table_name       = azurerm_route_table.main.name
  address_prefix         = "0.0.0.0/0"
  next_hop_type          = "VirtualAppliance"
  next_hop_in_ip_address = azurerm_firewall.main.ip_configuration[0].private_ip_address
}

resource "azurerm_subnet_route_table_association" "main" {
  subnet_id      = azurerm_subnet.main["apps"].id
  route_table_id = azurerm_route_table.main.id
}
