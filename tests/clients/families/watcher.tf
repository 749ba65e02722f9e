resource "azurerm_network_watcher" "main" {
  name                = "watcher"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_network_watcher_flow_log" "main" {
  name                 = "spoke"
  resource_group_name  = local.group
  network_watcher_name = azurerm_network_watcher.main.name
  target_resource_id   = azurerm_virtual_network.spoke.id
  storage_account_id   = "${azurerm_resource_group.main.id}/providers/Microsoft.Storage/storageAccounts/logs"
  enabled              = true

  retention_policy {
    enabled = true
    days    = 7
  }
}
