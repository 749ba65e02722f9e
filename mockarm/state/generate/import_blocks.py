"""Terraform `import` blocks for a generated estate."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mockarm.arm.ids import parse_id
from mockarm.state.snapshot import Snapshot

_AZURERM_TYPES = {
    "resourceGroups": "resource_group",
    "applicationSecurityGroups": "application_security_group",
    "azureFirewalls": "firewall",
    "bastionHosts": "bastion_host",
    "networkInterfaces": "network_interface",
    "networkSecurityGroups": "network_security_group",
    "networkSecurityGroups/securityRules": "network_security_rule",
    "privateDnsZones": "private_dns_zone",
    "privateDnsZones/A": "private_dns_a_record",
    "privateDnsZones/virtualNetworkLinks": "private_dns_zone_virtual_network_link",
    "publicIPAddresses": "public_ip",
    "routeTables": "route_table",
    "routeTables/routes": "route",
    "virtualNetworks": "virtual_network",
    "virtualNetworks/subnets": "subnet",
    "virtualNetworks/virtualNetworkPeerings": "virtual_network_peering",
}
"""The rest, such as IP configurations, are blocks inside their parents."""
_ASSOCIATIONS = {
    "networkSecurityGroup": "subnet_network_security_group_association",
    "routeTable": "subnet_route_table_association",
}
"""Resources of their own to azurerm, which go by the subnet's ID."""


def import_blocks(snapshot: Snapshot) -> Iterator[str]:
    for record in snapshot.resources:
        target = parse_id(record.id)
        kind = _AZURERM_TYPES.get("/".join(target.kinds))
        fields = record.document["properties"] if kind == "subnet" else ()
        label = re.sub(r"\W", "_", "_".join(target.names))
        for name in filter(None, [kind, *(name for field, name in _ASSOCIATIONS.items() if field in fields)]):
            yield f'import {{\n  to = azurerm_{name}.{label}\n  id = "{record.id}"\n}}\n'
