# 500 resources: 50 times a group, a network, a security group, a route table, 4 subnets and 2 associations.
provider "azurerm" {
  features {}
}

locals {
  sites = 50
}

resource "azurerm_resource_group" "site" {
  count    = local.sites
  name     = "site-${count.index}"
  location = "westeurope"
}

resource "azurerm_virtual_network" "site" {
  count               = local.sites
  name                = "vnet-${count.index}"
  location            = "westeurope"
  resource_group_name = azurerm_resource_group.site[count.index].name
  address_space       = ["10.${count.index}.0.0/16"]
}

resource "azurerm_network_security_group" "site" {
  count               = local.sites
  name                = "nsg-${count.index}"
  location            = "westeurope"
  resource_group_name = azurerm_resource_group.site[count.index].name
}

resource "azurerm_route_table" "site" {
  count               = local.sites
  name                = "routes-${count.index}"
  location            = "westeurope"
  resource_group_name = azurerm_resource_group.site[count.index].name
}

resource "azurerm_subnet" "tier" {
  count                = 4 * local.sites
  name                 = "tier-${count.index}"
  resource_group_name  = azurerm_virtual_network.site[floor(count.index / 4)].resource_group_name
  virtual_network_name = azurerm_virtual_network.site[floor(count.index / 4)].name
  address_prefixes     = ["10.${floor(count.index / 4)}.${count.index % 4}.0/24"]
}

resource "azurerm_subnet_network_security_group_association" "site" {
  count                     = local.sites
  subnet_id                 = azurerm_subnet.tier[4 * count.index].id
  network_security_group_id = azurerm_network_security_group.site[count.index].id
}

resource "azurerm_subnet_route_table_association" "site" {
  count          = local.sites
  subnet_id      = azurerm_subnet.tier[4 * count.index + 1].id
  route_table_id = azurerm_route_table.site[count.index].id
}
