resource "azurerm_cdn_frontdoor_firewall_policy" "main" {
  name                = "web"
  resource_group_name = local.group
  sku_name            = "Standard_AzureFrontDoor"
  mode                = "Prevention"
}
