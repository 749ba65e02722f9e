resource "azurerm_network_manager" "main" {
  name                = "manager"
  resource_group_name = local.group
  location            = local.location
  scope_accesses      = ["Connectivity"]

  scope {
    subscription_ids = [data.azurerm_subscription.current.id]
  }
}

resource "azurerm_network_manager_network_group" "main" {
  name               = "spokes"
  network_manager_id = azurerm_network_manager.main.id
}

resource "azurerm_network_manager_static_member" "main" {
  name                      = "spoke"
  network_group_id          = azurerm_network_manager_network_group.main.id
  target_virtual_network_id = azurerm_virtual_network.spoke.id
}

resource "azurerm_network_manager_connectivity_configuration" "main" {
  name                  = "mesh"
  network_manager_id    = azurerm_network_manager.main.id
  connectivity_topology = "Mesh"

  applies_to_group {
    group_connectivity = "DirectlyConnected"
    network_group_id   = azurerm_network_manager_network_group.main.id
  }
}
