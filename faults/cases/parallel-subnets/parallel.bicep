resource hub 'Microsoft.Network/virtualNetworks@2023-11-01' = {
  name: 'hub'
  location: resourceGroup().location
  properties: {
    addressSpace: { addressPrefixes: ['10.0.0.0/16'] }
  }
}

resource subnets 'Microsoft.Network/virtualNetworks/subnets@2023-11-01' = [
  for (name, index) in ['web', 'app', 'data']: {
    parent: hub
    name: name
    properties: { addressPrefix: cidrSubnet('10.0.0.0/16', 24, index) }
  }
]
