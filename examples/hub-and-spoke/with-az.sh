#!/bin/sh
# Builds a hub and a spoke with az, prints what is there as JSON, and deletes it.
#
#   mockarm run --fresh -- ./with-az.sh
set -eu
export AZURE_DEFAULTS_GROUP=Estate-RG AZURE_DEFAULTS_LOCATION=westeurope
zone=privatelink.blob.core.windows.net
make() { az network "$@" --output none; }

group=$(az group create --name Estate-RG --query id --output tsv)
make nsg create --name apps
make nsg rule create --nsg-name apps --name https --priority 100 --protocol Tcp --destination-port-ranges 443
make route-table create --name egress
make route-table route create --route-table-name egress --name hub --address-prefix 10.0.0.0/8 \
    --next-hop-type VirtualAppliance --next-hop-ip-address 10.0.0.4
make public-ip create --name outbound --sku Standard --zone 1
make nat gateway create --name outbound --public-ip-addresses outbound --zone 1
make vnet create --name hub --address-prefixes 10.0.0.0/16
make vnet create --name spoke --address-prefixes 10.1.0.0/16
make vnet subnet create --vnet-name spoke --name apps --address-prefixes 10.1.0.0/24 \
    --network-security-group apps --route-table egress --nat-gateway outbound
make vnet peering create --vnet-name hub --name to-spoke --remote-vnet spoke --allow-vnet-access
make vnet peering create --vnet-name spoke --name to-hub --remote-vnet hub --allow-vnet-access
make private-dns zone create --name $zone
make private-dns link vnet create --zone-name $zone --name spoke --virtual-network spoke --registration-enabled false
make private-endpoint create --name files --vnet-name spoke --subnet apps --connection-name files --group-id blob \
    --private-connection-resource-id "$group/providers/Microsoft.Storage/storageAccounts/files"
make private-endpoint dns-zone-group create --endpoint-name files --name default --private-dns-zone $zone --zone-name blob

unset AZURE_DEFAULTS_LOCATION # or the listing would leave out what is global
types=$(az resource list --resource-group Estate-RG --query '[].type')
peerings=$(az network vnet list --query '[].virtualNetworkPeerings[].peeringState')
addresses=$(az network private-dns record-set a list --zone-name $zone --query '[].aRecords[].ipv4Address')

az group delete --name Estate-RG --yes
remains=$(az group exists --name Estate-RG)
echo "{\"types\": $types, \"peerings\": $peerings, \"addresses\": $addresses, \"remains\": $remains}"
