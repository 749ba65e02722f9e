"""A small estate with embedded children, references and claims, and a spare route table."""

VNET = "virtualNetworks/Hub-Net"
SUBNET = f"{VNET}/subnets/Web"
SPACE = {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}}


def build_estate(azure):
    rule = {"protocol": "Tcp", "access": "Allow", "direction": "Inbound", "priority": 100}
    rule |= {"sourceAddressPrefix": "52.10.20.0/24", "sourcePortRange": "*"}
    rule |= {"destinationAddressPrefix": "VirtualNetwork", "destinationPortRange": "443"}
    azure.put("networkSecurityGroups/guard", {"securityRules": [{"name": "Allow", "properties": rule}]})
    azure.put("routeTables/spare")
    web = {"addressPrefix": "10.0.1.0/24", "networkSecurityGroup": azure.ref("networkSecurityGroups/guard")}
    gateway = {"addressPrefix": "10.0.0.0/24"}
    subnets = [{"name": "Web", "properties": web}, {"name": "GatewaySubnet", "properties": gateway}]
    azure.put(VNET, SPACE | {"subnets": subnets}, tags={"Owner": "Contoso Payments"})
    configuration = {"name": "primary", "properties": {"subnet": azure.ref(SUBNET)}}
    azure.put("networkInterfaces/nic", {"ipConfigurations": [configuration]})
