resource "azurerm_network_security_perimeter" "main" {
  name                = "perimeter"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_network_security_perimeter_profile" "main" {
  name                          = "default"
  network_security_perimeter_id = azurerm_network_security_perimeter.main.id
}
