from mockarm.runner.terraform.dialect import for_provider

OLD = """provider "azurerm" {}
resource "azurerm_subnet" "a" {
  address_prefix = cidrsubnet(var.space, 8, 1) # web
  route_table_id = azurerm_route_table.a.id
}
resource "azurerm_route" "a" {
  address_prefix = "0.0.0.0/0"
}
"""
NEW = """provider "azurerm" {
  features {}
}
resource "azurerm_subnet" "a" {
  address_prefixes = [cidrsubnet(var.space, 8, 1)] # web
}
resource "azurerm_route" "a" {
  address_prefix = "0.0.0.0/0"
}
"""


def test_an_old_configuration_is_brought_up_to_date():
    assert for_provider(OLD, "4.74.0") == NEW


def test_a_configuration_in_the_right_dialect_is_left_alone():
    assert (for_provider(OLD, "1.35.0"), for_provider(NEW, "4.74.0")) == (OLD, NEW)


def test_early_2_x_has_features_but_one_prefix_to_a_subnet():
    assert "features {}" in for_provider(NEW, "2.1.0")
    assert "address_prefixes" not in for_provider(NEW, "2.1.0")
