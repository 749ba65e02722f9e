resource "azurerm_lb" "main" {
  name                = "web"
  resource_group_name = local.group
  location            = local.location

  frontend_ip_configuration {
    name      = "front"
    subnet_id = azurerm_subnet.main["links"].id
  }
}

resource "azurerm_lb_backend_address_pool" "main" {
  name            = "web"
  loadbalancer_id = azurerm_lb.main.id
}

resource "azurerm_lb_probe" "main" {
  name            = "https"
  loadbalancer_id = azurerm_lb.main.id
  port            = 443
}

resource "azurerm_lb_rule" "main" {
  name                           = "https"
  loadbalancer_id                = azurerm_lb.main.id
  protocol                       = "Tcp"
  frontend_port                  = 443
  backend_port                   = 443
  frontend_ip_configuration_name = "front"
  backend_address_pool_ids       = [azurerm_lb_backend_address_pool.main.id]
  probe_id                       = azurerm_lb_probe.main.id
}

resource "azurerm_network_interface" "main" {
  name                = "web"
  resource_group_name = local.group
  location            = local.location

  ip_configuration {
    name                          = "main"
    subnet_id                     = azurerm_subnet.main["apps"].id
    private_ip_address_allocation = "Dynamic"
  }
}

resource "azurerm_network_interface_backend_address_pool_association" "main" {
  network_interface_id    = azurerm_network_interface.main.id
  ip_configuration_name   = "main"
  backend_address_pool_id = azurerm_lb_backend_address_pool.main.id
}
