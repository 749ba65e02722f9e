"""A template with as many resources as Azure allows."""

import json
import time
from collections.abc import Iterator

from benchmarks import estate
from benchmarks.client import Ask
from benchmarks.figures import Figure, medians, timed, wall
from benchmarks.servers import emulator

RESOURCES = 800
DEPLOYMENT = f"{estate.GROUP}/providers/Microsoft.Resources/deployments/large?api-version=2024-03-01"


def deployment() -> Iterator[Figure]:
    for durable in (False, True):
        [seconds] = medians(3, lambda durable=durable: _deploy(durable))
        yield timed(f"Deploy a template of 800 resources on a new server{', durable' if durable else ''}", seconds)


def _deploy(durable: bool) -> float:
    def deploy() -> None:
        client.send(Ask("PUT", DEPLOYMENT, {"properties": {"mode": "Incremental", "template": _template()}}))
        while (found := json.loads(client.send(Ask("GET", DEPLOYMENT)).body)["properties"])["provisioningState"] in (
            "Accepted",
            "Running",
        ):
            time.sleep(0.01)
        assert found["provisioningState"] == "Succeeded" and len(found["outputResources"]) == RESOURCES, found

    with emulator(durable) as server:
        client = server.client()
        client.send(estate.PUT_GROUP)
        return wall(deploy)


def _template() -> dict[str, object]:
    """Security groups, and networks whose subnets use them. There is no copy loop, so no expression repeats."""
    resources = []
    for number in range(RESOURCES // 2):
        name = f"format('{{0}}-{number}', parameters('prefix'))"
        group = f"[resourceId('Microsoft.Network/networkSecurityGroups', {name})]"
        network = estate.network_properties(*(f"[cidrSubnet('10.0.0.0/8', 24, {3 * number + n})]" for n in range(3)))
        for subnet in network["subnets"]:
            subnet["properties"]["networkSecurityGroup"] = {"id": group}
        common = {"apiVersion": "2024-05-01", "name": f"[{name}]", "location": "[resourceGroup().location]"}
        tags = {"mark": f"[uniqueString(resourceGroup().id, '{number}')]"}
        resources += [
            {"type": "Microsoft.Network/networkSecurityGroups", **common, "tags": tags},
            {"type": "Microsoft.Network/virtualNetworks", **common, "properties": network, "dependsOn": [group]},
        ]
    return {
        "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
        "contentVersion": "1.0.0.0",
        "parameters": {"prefix": {"type": "string", "defaultValue": "bench"}},
        "resources": resources,
    }
