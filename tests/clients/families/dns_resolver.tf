resource "azurerm_private_dns_resolver" "main" {
  name                = "resolver"
  resource_group_name = local.group
  location            = local.location
  virtual_network_id  = azurerm_virtual_network.main.id
}

resource "azurerm_private_dns_resolver_inbound_endpoint" "main" {
  name                    = "in"
  location                = local.location
  private_dns_resolver_id = azurerm_private_dns_resolver.main.id

  ip_configurations {
    subnet_id = azurerm_subnet.main["inbound"].id
  }
}

resource "azurerm_private_dns_resolver_outbound_endpoint" "main" {
  name                    = "out"
  location                = local.location
  private_dns_resolver_id = azurerm_private_dns_resolver.main.id
  subnet_id               = azurerm_subnet.main["outbound"].id
}

resource "azurerm_private_dns_resolver_dns_forwarding_ruleset" "main" {
  name                                       = "rules"
  resource_group_name                        = local.group
  location                                   = local.location
  private_dns_resolver_outbound_endpoint_ids = [azurerm_private_dns_resolver_outbound_endpoint.main.id]
}
