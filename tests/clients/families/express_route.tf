resource "azurerm_express_route_port" "main" {
  name                = "port"
  resource_group_name = local.group
  location            = local.location
  peering_location    = "Equinix-Amsterdam-AM5"
  bandwidth_in_gbps   = 10
  encapsulation       = "Dot1Q"
}

resource "azurerm_express_route_circuit" "main" {
  name                  = "circuit"
  resource_group_name   = local.group
  location              = local.location
  express_route_port_id = azurerm_express_route_port.main.id
  bandwidth_in_gbps     = 1

  sku {
    tier   = "Standard"
    family = "MeteredData"
  }
}

resource "azurerm_express_route_circuit_peering" "main" {
  resource_group_name           = local.group
  express_route_circuit_name    = azurerm_express_route_circuit.main.name
  peering_type                  = "AzurePrivatePeering"
  peer_asn                      = 65001
  vlan_id                       = 100
  primary_peer_address_prefix   = "192.168.1.0/30"
  secondary_peer_address_prefix = "192.168.2.0/30"
}
