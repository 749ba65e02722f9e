resource "azurerm_virtual_wan" "main" {
  name                = "wan"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_virtual_hub" "main" {
  name                = "hub"
  resource_group_name = local.group
  location            = local.location
  virtual_wan_id      = azurerm_virtual_wan.main.id
  address_prefix      = "10.8.0.0/23"
}

resource "azurerm_virtual_hub_connection" "main" {
  name                      = "spoke"
  virtual_hub_id            = azurerm_virtual_hub.main.id
  remote_virtual_network_id = azurerm_virtual_network.spoke.id
}

resource "azurerm_vpn_gateway" "main" {
  name                = "branches"
  resource_group_name = local.group
  location            = local.location
  virtual_hub_id      = azurerm_virtual_hub.main.id
}

resource "azurerm_vpn_site" "main" {
  name                = "branch"
  resource_group_name = local.group
  location            = local.location
  virtual_wan_id      = azurerm_virtual_wan.main.id
  address_cidrs       = ["192.168.8.0/24"]

  link {
    name       = "fibre"
    ip_address = "192.0.2.2"
  }
}

resource "azurerm_vpn_gateway_connection" "main" {
  name               = "branch"
  vpn_gateway_id     = azurerm_vpn_gateway.main.id
  remote_vpn_site_id = azurerm_vpn_site.main.id

  vpn_link {
    name             = "fibre"
    vpn_site_link_id = azurerm_vpn_site.main.link[0].id
  }
}
