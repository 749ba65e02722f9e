"""The real azurerm 4.74 under bundled profiles with their defaults, where only Terraform shows the symptom."""

from pathlib import Path

import pytest

from mockarm.server import Server
from mockarm.settings import Settings

pytestmark = pytest.mark.clients
BENCH = Path(__file__).parents[2] / "examples/bench"
GROUP = """
provider "azurerm" {
  features {}
}
resource "azurerm_resource_group" "main" {
  name     = "Hub-RG"
  location = "westeurope"
}
"""
PLACE = """
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
"""
TABLE = f"""{GROUP}
resource "azurerm_route_table" "apps" {{
  name = "Apps-RT" {PLACE}
  route {{
    name           = "office"
    address_prefix = "172.16.0.0/20"
    next_hop_type  = "VnetLocal"
  }}
}}
"""
NETWORK = f"""{TABLE}
resource "azurerm_virtual_network" "hub" {{
  name          = "Hub" {PLACE}
  address_space = ["10.0.0.0/16"]
}}
resource "azurerm_subnet" "apps" {{
  name                 = "apps"
  resource_group_name  = azurerm_resource_group.main.name
  virtual_network_name = azurerm_virtual_network.hub.name
  address_prefixes     = ["10.0.0.0/24", "10.0.1.0/24"]
}}
resource "azurerm_subnet_route_table_association" "apps" {{
  subnet_id      = azurerm_subnet.apps.id
  route_table_id = azurerm_route_table.apps.id
}}
resource "azurerm_network_security_group" "apps" {{
  name = "apps" {PLACE}
  security_rule {{
    name                       = "ssh"
    priority                   = 100
    direction                  = "Inbound"
    access                     = "Allow"
    protocol                   = "Tcp"
    source_address_prefix      = "*"
    source_port_range          = "*"
    destination_address_prefix = "*"
    destination_port_range     = "22"
  }}
}}
"""
IN_A_PLAN = {
    "lowercase-ids": "forces replacement",
    "rewritten-fields": "~ address_prefixes",
    "missing-field": "nil pointer dereference",
    "truncated-body": "unexpected end of JSON input",
    "opaque-token": "does not have 3 parts",
}


def switch(server, *profiles):
    faults = server.emulator.main.faults
    server.call(lambda: (faults.turn_off(faults.active), faults.turn_on(*profiles)))


def test_a_settled_configuration_shows_each_symptom_in_its_plan(server, terraform):
    folder = terraform(server, NETWORK)
    folder.check("apply")
    for profile, symptom in IN_A_PLAN.items():
        switch(server, profile)
        assert symptom in (output := folder.run("plan").output), f"{profile}: {output}"
    switch(server)
    assert "No changes." in folder.check("plan")


@pytest.mark.parametrize(
    ("profile", "in_apply", "in_next_plan"),
    [
        ("connection-reset", "connection may have been reset", "+ create"),
        ("missing-after-create:writes=0", "now absent", "+ create"),
        ("token-refused", "AADSTS700024", None),
        ("goaway", "HTTP response was nil", None),
        ("policy-edits", "Apply complete!", '- "costCenter"'),
        ("second-writer", "Apply complete!", "aks-node-0"),
    ],
)
def test_an_apply_shows_the_symptom(server, terraform, profile, in_apply, in_next_plan):
    folder = terraform(server, TABLE)
    switch(server, profile)
    assert in_apply in " ".join(folder.run("apply").output.split())
    if in_next_plan:
        switch(server)
        assert in_next_plan in folder.check("plan")
        assert any(key.endswith("/apps-rt") for key in server.emulator.main.arm.store.resources)


@pytest.mark.exhaustive
def test_one_seed_faults_the_same_resources_in_twenty_runs(terraform):
    def run(seed):
        with Server(Settings(profiles=("flaky:chance=0.05",), seed=seed)) as server:
            terraform(server, BENCH).check("apply")
            entries = [entry for entry in server.emulator.main.journal.entries if entry.target.group]
        faulted = sorted((entry.method, entry.target.key) for entry in entries if entry.faults)
        return tuple(faulted), tuple((entry.method, entry.target.key) for entry in entries)

    faulted, orders = zip(*(run(seed=1) for _ in range(20)), strict=True)
    other = run(seed=2)[0]
    print(f"{len(faulted[0])} faults, {len(set(orders))} orders; another seed: {len(other)} faults")
    assert len(set(faulted)) == 1 and faulted[0] and len(set(orders)) > 1
    assert {key for _, key in other} != {key for _, key in faulted[0]}
