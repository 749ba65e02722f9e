// Builds a hub and a spoke with the JavaScript SDK, prints what is there as JSON, and deletes it.
//
//   npm install && mockarm run --fresh -- node with-node.mjs
import { NetworkManagementClient } from "@azure/arm-network";
import { PrivateDnsManagementClient } from "@azure/arm-privatedns";
import { ResourceManagementClient } from "@azure/arm-resources";
import { DefaultAzureCredential } from "@azure/identity";

const login = [new DefaultAzureCredential(), process.env.AZURE_SUBSCRIPTION_ID];
const resources = new ResourceManagementClient(...login);
const network = new NetworkManagementClient(...login);
const dns = new PrivateDnsManagementClient(...login);
const [group, location, zoneName] = ["Estate-RG", "westeurope", "privatelink.blob.core.windows.net"];
const standard = { location, sku: { name: "Standard" } };

async function put(operations, ...namesAndBody) {
  const { id } = await operations.beginCreateOrUpdateAndWait(group, ...namesAndBody);
  return { id };
}

async function all(pages) {
  const items = [];
  for await (const item of pages) items.push(item);
  return items;
}

const { id: groupId } = await resources.resourceGroups.createOrUpdate(group, { location });
const networkSecurityGroup = await put(network.networkSecurityGroups, "apps", { location });
await put(network.securityRules, "apps", "https", {
  priority: 100,
  direction: "Inbound",
  access: "Allow",
  protocol: "Tcp",
  sourceAddressPrefix: "*",
  sourcePortRange: "*",
  destinationAddressPrefix: "*",
  destinationPortRange: "443",
});
const routeTable = await put(network.routeTables, "egress", {
  location,
  routes: [{ name: "hub", addressPrefix: "10.0.0.0/8", nextHopType: "VirtualAppliance", nextHopIpAddress: "10.0.0.4" }],
});
const address = await put(network.publicIPAddresses, "outbound", { ...standard, publicIPAllocationMethod: "Static" });
const natGateway = await put(network.natGateways, "outbound", { ...standard, publicIpAddresses: [address] });
const hub = await put(network.virtualNetworks, "hub", { location, addressSpace: { addressPrefixes: ["10.0.0.0/16"] } });
const spoke = await put(network.virtualNetworks, "spoke", { location, addressSpace: { addressPrefixes: ["10.1.0.0/16"] } });
const subnet = await put(network.subnets, "spoke", "apps", {
  addressPrefix: "10.1.0.0/24",
  networkSecurityGroup,
  routeTable,
  natGateway,
});
await put(network.virtualNetworkPeerings, "hub", "to-spoke", { remoteVirtualNetwork: spoke });
await put(network.virtualNetworkPeerings, "spoke", "to-hub", { remoteVirtualNetwork: hub });
const zone = await put(dns.privateZones, zoneName, { location: "global" });
await put(dns.virtualNetworkLinks, zoneName, "spoke", {
  location: "global",
  virtualNetwork: spoke,
  registrationEnabled: false,
});
const privateLinkServiceId = `${groupId}/providers/Microsoft.Storage/storageAccounts/files`;
await put(network.privateEndpoints, "files", {
  location,
  subnet,
  privateLinkServiceConnections: [{ name: "files", privateLinkServiceId, groupIds: ["blob"] }],
});
await put(network.privateDnsZoneGroups, "files", "default", {
  privateDnsZoneConfigs: [{ name: "blob", privateDnsZoneId: zone.id }],
});

const types = (await all(resources.resources.listByResourceGroup(group))).map((resource) => resource.type);
const peerings = (await all(network.virtualNetworks.list(group)))
  .flatMap((each) => each.virtualNetworkPeerings)
  .map((peering) => peering.peeringState);
const addresses = (await all(dns.recordSets.listByType(group, zoneName, "A")))
  .flatMap((recordSet) => recordSet.aRecords)
  .map((record) => record.ipv4Address);

await resources.resourceGroups.beginDeleteAndWait(group);
const { body: remains } = await resources.resourceGroups.checkExistence(group);
console.log(JSON.stringify({ types, peerings, addresses, remains }));
