import json
from ipaddress import ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mockarm.state.pseudonyms import Pseudonyms
from tests.inprocess import Azure
from tests.state.estates import VNET, build_estate, export, load


@pytest.fixture(scope="module")
def estate():
    azure = Azure.alone(subscription="5c1e2f3a-0000-4000-8000-00000000abcd", store_unknown=True)
    build_estate(azure)
    azure.put(f"{azure.group}/providers/Microsoft.Web/sites/shop", {"payroll": "x"}, location="westus")
    return azure


def test_nothing_of_the_owners_is_left(estate):
    text = export(estate, anonymise=True).decode().lower()
    words = ["5c1e2f3a", "test-rg", "hub-net", "guard", "spare", "owner", "contoso", "52.10.", "shop", "payroll"]
    assert [word for word in (*words, estate.properties(VNET)["resourceGuid"]) if word in text] == []


def test_the_result_is_an_estate_that_the_rules_accept(estate, azure):
    snapshot = json.loads(export(estate, anonymise=True))
    load(azure, snapshot)
    bodies = {item["id"].split("/")[-2]: azure.get(item["id"]) for item in snapshot["resources"]}
    for kind in ("networkSecurityGroups", "virtualNetworks", "networkInterfaces"):
        assert azure.send("PUT", bodies[kind]["id"], bodies[kind]).status == 200
    rule = bodies["securityRules"]
    assert rule["name"] != "Allow"
    assert (rule["properties"]["access"], rule["properties"]["destinationAddressPrefix"]) == ("Allow", "VirtualNetwork")
    assert (bodies["subnets"]["name"], bodies["subnets"]["properties"]["addressPrefix"]) == (
        "GatewaySubnet",
        "10.0.0.0/24",
    )


@given(st.lists(st.text("abAB1-", min_size=1, max_size=4), max_size=30))
def test_names_are_equal_afterwards_exactly_as_they_were_before(names):
    replaced = list(map(Pseudonyms().text, names))
    for fold in (str, str.lower):
        pairs = set(zip(map(fold, names), map(fold, replaced), strict=True))
        assert len(pairs) == len(set(map(fold, names))) == len(set(map(fold, replaced)))


@given(st.ip_addresses(network="20.0.0.0/6") | st.ip_addresses(network="2603::/16"), st.integers(0, 16))
def test_a_public_address_moves_with_its_prefix(address, host_bits):
    names, prefix = Pseudonyms(), ip_network((address, address.max_prefixlen - host_bits), strict=False)
    moved = ip_address(names.text(str(address)))
    assert moved != address
    assert moved.is_global
    assert moved in ip_network(names.text(str(prefix)))


@pytest.mark.parametrize("text", ["10.1.2.0/24", "0.0.0.0/0", "::/0", "fd00:db8::/48", "168.63.129.16", "80-443", "*"])
def test_what_identifies_nobody_stays(text):
    assert Pseudonyms().text(text) == text


@pytest.mark.parametrize("phone", ["+1 425 555 0100", "(425) 555-0100", "+44 20 7946 0000", "425.555.0100"])
def test_a_phone_number_is_replaced_although_its_parts_are_short(phone):
    replaced = Pseudonyms().text(phone)
    assert len(replaced) == len(phone)
    assert replaced[-4:] != phone[-4:]
