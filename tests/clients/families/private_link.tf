resource "azurerm_private_link_service" "main" {
  name                                        = "web"
  resource_group_name                         = local.group
  location                                    = local.location
  load_balancer_frontend_ip_configuration_ids = [azurerm_lb.main.frontend_ip_configuration[0].id]

  nat_ip_configuration {
    name      = "nat"
    subnet_id = azurerm_subnet.main["links"].id
    primary   = true
  }
}

resource "azurerm_private_endpoint" "main" {
  name                = "web"
  resource_group_name = local.group
  location            = local.location
  subnet_id           = azurerm_subnet.main["apps"].id

  private_service_connection {
    name                           = "web"
    private_connection_resource_id = azurerm_private_link_service.main.id
    is_manual_connection           = false
  }
}
