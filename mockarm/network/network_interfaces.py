"""Network interfaces: one primary IP configuration, all of them in one subnet."""

from __future__ import annotations

import base64
import uuid
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

from mockarm.arm.call import Call
from mockarm.arm.catalogue import ResourceType
from mockarm.arm.change import Write
from mockarm.arm.claims import Claim
from mockarm.arm.errors import ArmError
from mockarm.arm.rules import BackReference, Rules, Style, endpoint
from mockarm.arm.store import Resource, Store
from mockarm.messages import Json
from mockarm.network.ip_configurations import IpConfiguration
from mockarm.network.virtual_networks import check_dns_servers

if TYPE_CHECKING:
    from mockarm.arm.engine import Arm

NIC_CONFIGURATION = "networkInterfaces/ipConfigurations"
MEMBERSHIPS = {
    "loadBalancerBackendAddressPools": "loadBalancers/backendAddressPools",
    "loadBalancerInboundNatRules": "loadBalancers/inboundNatRules",
    "applicationGatewayBackendAddressPools": "applicationGateways/backendAddressPools",
}
"""Deleting one of these just takes the interface out of it."""


class NetworkInterface(Rules):
    types = ("networkInterfaces",)
    operation_noun = "Nic"
    defaults = {
        "dnsSettings": {"dnsServers": [], "appliedDnsServers": []},
        "enableIPForwarding": False,
        "hostedWorkloads": [],
        "nicType": "Standard",
        "vnetEncryptionSupported": False,
        "auxiliaryMode": "None",
        "auxiliarySku": "None",
        "allowPort25Out": True,
        "disableTcpStateTracking": False,
        "defaultOutboundConnectivityEnabled": False,
    }
    since = {
        "hostedWorkloads": "2018-08-01",
        "tapConfigurations": "2018-08-01",
        "nicType": "2020-05-01",
        "vnetEncryptionSupported": "2020-11-01",
        "kind": "2021-02-01",
        "auxiliaryMode": "2021-08-01",
        "allowPort25Out": "2021-08-01",
        "disableTcpStateTracking": "2022-01-01",
        "auxiliarySku": "2022-11-01",
        "defaultOutboundConnectivityEnabled": "2024-05-01",
    }
    targets = {"networkSecurityGroup": "networkSecurityGroups"}
    same_region = ("networkSecurityGroup",)
    back_references = {
        "privateEndpoint": BackReference(("privateEndpoints",), single=True),
        "privateLinkService": BackReference(("privateLinkServices",), single=True),
    }

    def prepare(self, write: Write) -> None:
        write.resource.document["kind"] = "Regular"
        servers = write.properties["dnsSettings"]["dnsServers"]
        check_dns_servers(write.resource.id, [server for server in servers if server != "AzureProvidedDNS"])

    def link(self, write: Write) -> None:
        if not configurations_of(write.store, write.resource):
            message = f"Network interface {write.resource.id} must have at least one IP configuration."
            raise ArmError("NetworkInterfaceMustHaveAtLeastOneIpConfiguration", message)

    def settle(self, write: Write) -> None:
        configurations = configurations_of(write.store, write.resource)
        primary = _primary(write.resource, configurations)
        subnet = write.store.resources[primary.properties["subnet"]["id"].lower()]
        _check_one_subnet(write.resource, configurations, subnet)
        settings = write.properties["dnsSettings"]
        settings["internalDomainNameSuffix"] = suffix = _dns_suffix(write.store.resources[subnet.parent])
        if label := settings.get("internalDnsNameLabel"):
            settings["internalFqdn"] = f"{label}.{suffix}"

    def in_use(self, resource: Resource, users: list[Resource]) -> ArmError:
        return ArmError(
            "NicInUse",
            f"Network Interface {resource.id} is used by existing resource {users[0].id}. In order to delete the "
            "network interface, it must be dissociated from the resource. To learn more, see aka.ms/deletenic.",
        )

    def style(self, kind: ResourceType, method: str, changed: bool) -> Style:
        return Style.ACCEPTED if method == "DELETE" else Style.DIRECT


class NicIpConfiguration(IpConfiguration):
    types = (NIC_CONFIGURATION,)
    limit = 256
    activates_public_address = False  # that takes a running virtual machine
    accepts = {"applicationGatewayBackendAddressPools": "[reference]"}
    defaults = {"privateIPAddressVersion": "IPv4"}
    since = {"type": "2018-07-01"}
    targets = {**IpConfiguration.targets, **MEMBERSHIPS, "applicationSecurityGroups": "applicationSecurityGroups"}
    same_region = tuple(targets)
    weak = tuple(MEMBERSHIPS)

    def link(self, write: Write) -> None:
        properties = write.properties
        is_only = write.store.count(write.resource.parent, write.resource.type.key) == 1
        properties["primary"] = is_only or properties.get("primary", False)
        is_ipv6 = properties["privateIPAddressVersion"] == "IPv6"
        if is_ipv6 and properties["primary"]:
            message = f"The primary IP configuration {write.resource.id} of a network interface cannot be IPv6."
            raise ArmError("PrimaryIpConfigurationOnNicCannotBeIPv6", message)
        if not is_ipv6 and "subnet" not in properties:
            raise ArmError("SubnetIsRequired", f"Subnet reference is required for ipconfiguration {write.resource.id}.")
        super().link(write)

    def claims(self, resource: Resource, store: Store) -> Iterable[Claim]:
        yield from super().claims(resource, store)
        for rule in resource.properties.get("loadBalancerInboundNatRules", ()):
            yield Claim(rule["id"].lower())

    def claimed(self, write: Write, claim: Claim, holder: Resource) -> ArmError:
        if rule := write.store.get(claim.pool):
            message = f"Inbound NAT rule {rule.id} is already used by IP configuration {holder.id}."
            return ArmError("InboundNatRuleInUse", message)
        return super().claimed(write, claim, holder)

    def present(self, body: Json, resource: Resource, store: Store, api_version: str) -> None:
        body["properties"] = {key: value for key, value in body["properties"].items() if value != []}


@endpoint("POST", "networkInterfaces/*/effectiveRouteTable", "networkInterfaces/*/effectiveNetworkSecurityGroups")
def effective_settings(arm: Arm, call: Call) -> NoReturn:
    """No virtual machine runs here, so this is the answer that Azure would give."""
    interface = arm.require(call.id)
    what = "routes" if call.id.tail.lower() == "effectiveroutetable" else "security groups"
    raise ArmError(
        f"NicMustBeAttachedToRunningVmToGetEffective{what.title().replace(' ', '')}",
        f"A network interface must be attached to a running virtual machine to get effective {what}. "
        f"The network interface {interface.id} is not attached to a running virtual machine.",
    )


def configurations_of(store: Store, owner: Resource) -> list[Resource]:
    return store.children(owner.key, f"{owner.type.key}/ipconfigurations")


def _primary(interface: Resource, configurations: list[Resource]) -> Resource:
    primaries = [item for item in configurations if item.properties["primary"]]
    if len(primaries) != 1:
        raise ArmError(
            "MoreThanOneIpConfigurationIsPrimary" if primaries else "AtleastOneIpConfigurationMustBePrimary",
            f"Network interface {interface.id} must have exactly one IP configuration that is set as primary.",
        )
    return primaries[0]


def _check_one_subnet(interface: Resource, configurations: list[Resource], subnet: Resource) -> None:
    ids = {item.properties["subnet"]["id"] for item in configurations if "subnet" in item.properties}
    if len(ids) > 1:
        raise ArmError(
            "IpConfigurationsOnSameNicCannotUseDifferentSubnets",
            f"IPConfigurations on the Nic {interface.id} cannot belong to different subnets. "
            f"Subnets referenced: {';'.join(sorted(ids))}",
        )


def _dns_suffix(network: Resource) -> str:
    name = base64.b32encode(uuid.UUID(network.properties["resourceGuid"]).bytes).decode().rstrip("=").lower()
    return f"{name}.ax.internal.cloudapp.net"
