resource "azurerm_traffic_manager_profile" "main" {
  name                   = "web"
  resource_group_name    = local.group
  traffic_routing_method = "Priority"

  dns_config {
    relative_name = "families"
    ttl           = 30
  }

  monitor_config {
    protocol = "TCP"
    port     = 80
  }
}

resource "azurerm_traffic_manager_azure_endpoint" "main" {
  name               = "gateway"
  profile_id         = azurerm_traffic_manager_profile.main.id
  target_resource_id = azurerm_public_ip.main["gateway"].id
}
