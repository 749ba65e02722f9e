resource "azurerm_dns_zone" "main" {
  name                = "example.com"
  resource_group_name = local.group
}

resource "azurerm_dns_a_record" "main" {
  name                = "www"
  resource_group_name = local.group
  zone_name           = azurerm_dns_zone.main.name
  ttl                 = 300
  target_resource_id  = azurerm_public_ip.main["gateway"].id
}

resource "azurerm_private_dns_zone" "main" {
  name                = "internal.example.com"
  resource_group_name = local.group

  soa_record {
    email = "admin.example.com"
  }
}

resource "azurerm_private_dns_a_record" "main" {
  name                = "web"
  resource_group_name = local.group
  zone_name           = azurerm_private_dns_zone.main.name
  ttl                 = 300
  records             = [azurerm_private_endpoint.main.private_service_connection[0].private_ip_address]
}

resource "azurerm_private_dns_zone_virtual_network_link" "main" {
  name                  = "main"
  resource_group_name   = local.group
  private_dns_zone_name = azurerm_private_dns_zone.main.name
  virtual_network_id    = azurerm_virtual_network.main.id
}
