resource "azurerm_ip_group" "main" {
  name                = "apps"
  resource_group_name = local.group
  location            = local.location
  cidrs               = ["10.0.0.0/24"]
}

resource "azurerm_firewall_policy" "main" {
  name                = "policy"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_firewall_policy_rule_collection_group" "main" {
  name               = "outbound"
  firewall_policy_id = azurerm_firewall_policy.main.id
  priority           = 100

  network_rule_collection {
    name     = "time"
    priority = 100
    action   = "Allow"

    rule {
      name                  = "ntp"
      protocols             = ["UDP"]
      source_ip_groups      = [azurerm_ip_group.main.id]
      destination_addresses = ["*"]
      destination_ports     = ["123"]
    }
  }
}

resource "azurerm_firewall" "main" {
  name                = "firewall"
  resource_group_name = local.group
  location            = local.location
  sku_name            = "AZFW_VNet"
  sku_tier            = "Standard"
  firewall_policy_id  = azurerm_firewall_policy.main.id

  ip_configuration {
    name                 = "main"
    subnet_id            = azurerm_subnet.main["AzureFirewallSubnet"].id
    public_ip_address_id = azurerm_public_ip.main["firewall"].id
  }
}
