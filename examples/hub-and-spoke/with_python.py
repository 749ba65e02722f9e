"""Builds a hub and a spoke with the Python SDK, prints what is there as JSON, and deletes it.

mockarm run --fresh -- python with_python.py [--async]
"""

import asyncio
import json
import os
import sys

SUBSCRIPTION = os.environ["AZURE_SUBSCRIPTION_ID"]
GROUP, ZONE = "Estate-RG", "privatelink.blob.core.windows.net"
PROVIDERS = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/{GROUP}/providers"


def ref(path):
    return {"id": f"{PROVIDERS}/Microsoft.Network/{path}"}


def regional(sku=None, **properties):
    return {"location": "westeurope", "properties": properties} | ({"sku": {"name": sku}} if sku else {})


def writes(network, dns):
    """Each resource in order: the operations for its type, then its names and its body."""
    anywhere = dict.fromkeys(("sourceAddressPrefix", "sourcePortRange", "destinationAddressPrefix"), "*")
    rule = {
        "priority": 100,
        "direction": "Inbound",
        "access": "Allow",
        "protocol": "Tcp",
        "destinationPortRange": "443",
    }
    yield network.network_security_groups, "apps", regional()
    yield network.security_rules, "apps", "https", {"properties": rule | anywhere}
    route = {"addressPrefix": "10.0.0.0/8", "nextHopType": "VirtualAppliance", "nextHopIpAddress": "10.0.0.4"}
    yield network.route_tables, "egress", regional(routes=[{"name": "hub", "properties": route}])
    yield network.public_ip_addresses, "outbound", regional("Standard", publicIPAllocationMethod="Static")
    yield network.nat_gateways, "outbound", regional("Standard", publicIpAddresses=[ref("publicIPAddresses/outbound")])
    yield network.virtual_networks, "hub", regional(addressSpace={"addressPrefixes": ["10.0.0.0/16"]})
    yield network.virtual_networks, "spoke", regional(addressSpace={"addressPrefixes": ["10.1.0.0/16"]})
    subnet = {
        "addressPrefix": "10.1.0.0/24",
        "networkSecurityGroup": ref("networkSecurityGroups/apps"),
        "routeTable": ref("routeTables/egress"),
        "natGateway": ref("natGateways/outbound"),
    }
    yield network.subnets, "spoke", "apps", {"properties": subnet}
    for near, far in (("hub", "spoke"), ("spoke", "hub")):
        peering = {"remoteVirtualNetwork": ref(f"virtualNetworks/{far}"), "allowVirtualNetworkAccess": True}
        yield network.virtual_network_peerings, near, f"to-{far}", {"properties": peering}
    yield dns.private_zones, ZONE, {"location": "global"}
    link = {"virtualNetwork": ref("virtualNetworks/spoke"), "registrationEnabled": False}
    yield dns.virtual_network_links, ZONE, "spoke", {"location": "global", "properties": link}
    service = {"privateLinkServiceId": f"{PROVIDERS}/Microsoft.Storage/storageAccounts/files", "groupIds": ["blob"]}
    connections = [{"name": "files", "properties": service}]
    endpoint = regional(subnet=ref("virtualNetworks/spoke/subnets/apps"), privateLinkServiceConnections=connections)
    yield network.private_endpoints, "files", endpoint
    zones = [{"name": "blob", "properties": {"privateDnsZoneId": ref(f"privateDnsZones/{ZONE}")["id"]}}]
    yield network.private_dns_zone_groups, "files", "default", {"properties": {"privateDnsZoneConfigs": zones}}


def listings(resources, network, dns):
    return (
        resources.resources.list_by_resource_group(GROUP),
        network.virtual_networks.list(GROUP),
        dns.record_sets.list_by_type(GROUP, ZONE, "A"),
    )


def report(everything, networks, record_sets, remains):
    peerings = [peering.peering_state for each in networks for peering in each.virtual_network_peerings]
    addresses = [record.ipv4_address for each in record_sets for record in each.a_records]
    types = [resource.type for resource in everything]
    print(json.dumps({"types": types, "peerings": peerings, "addresses": addresses, "remains": remains}))


def main():
    from azure.identity import DefaultAzureCredential
    from azure.mgmt.network import NetworkManagementClient
    from azure.mgmt.privatedns import PrivateDnsManagementClient
    from azure.mgmt.resource.resources import ResourceManagementClient

    login = DefaultAzureCredential(), SUBSCRIPTION
    resources = ResourceManagementClient(*login)
    network, dns = NetworkManagementClient(*login), PrivateDnsManagementClient(*login)
    resources.resource_groups.create_or_update(GROUP, {"location": "westeurope"})
    for operations, *arguments in writes(network, dns):
        operations.begin_create_or_update(GROUP, *arguments).result()
    found = [list(pages) for pages in listings(resources, network, dns)]
    resources.resource_groups.begin_delete(GROUP).result()
    report(*found, resources.resource_groups.check_existence(GROUP))


async def main_async():
    from azure.identity.aio import DefaultAzureCredential
    from azure.mgmt.network.aio import NetworkManagementClient
    from azure.mgmt.privatedns.aio import PrivateDnsManagementClient
    from azure.mgmt.resource.resources.aio import ResourceManagementClient

    async with (
        DefaultAzureCredential() as credential,
        ResourceManagementClient(credential, SUBSCRIPTION) as resources,
        NetworkManagementClient(credential, SUBSCRIPTION) as network,
        PrivateDnsManagementClient(credential, SUBSCRIPTION) as dns,
    ):
        await resources.resource_groups.create_or_update(GROUP, {"location": "westeurope"})
        for operations, *arguments in writes(network, dns):
            await (await operations.begin_create_or_update(GROUP, *arguments)).result()
        found = [[item async for item in pages] for pages in listings(resources, network, dns)]
        await (await resources.resource_groups.begin_delete(GROUP)).result()
        report(*found, await resources.resource_groups.check_existence(GROUP))


if __name__ == "__main__":
    asyncio.run(main_async()) if "--async" in sys.argv else main()
