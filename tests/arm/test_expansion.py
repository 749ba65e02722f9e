import pytest

from tests.state.estates import SUBNET, VNET, build_estate

GUARD = "networkSecurityGroups/guard"


@pytest.fixture(autouse=True)
def estate(azure):
    build_estate(azure)


def test_a_reference_becomes_its_target_for_that_read_alone(azure):
    plain = azure.send("GET", SUBNET)
    reply = azure.send("GET", f"{SUBNET}?%24expand=NetworkSecurityGroup")
    assert reply.body["properties"] == plain.body["properties"] | {"networkSecurityGroup": azure.get(GUARD)}
    assert reply.headers["etag"] == plain.headers["etag"] and azure.get(SUBNET) == plain.body


def test_paths_lead_through_children_and_back_references(azure):
    shown = azure.properties(f"{VNET}?$expand=subnets/ipConfigurations, subnets/networkSecurityGroup/subnets")
    web = shown["subnets"][0]["properties"]
    assert web["ipConfigurations"][0]["properties"]["privateIPAddress"] == "10.0.1.4"
    assert web["networkSecurityGroup"]["properties"]["subnets"] == [azure.get(SUBNET)]


@pytest.mark.parametrize("path", ["routeTable", "addressPrefix/x", "nothing", ",/"])
def test_a_path_to_no_reference_changes_nothing(azure, path):
    assert azure.get(f"{SUBNET}?$expand={path}") == azure.get(SUBNET)


def test_an_expanded_body_can_be_written_back(azure):
    assert azure.send("PUT", SUBNET, azure.get(f"{SUBNET}?$expand=networkSecurityGroup")).status == 200
    assert azure.properties(SUBNET)["networkSecurityGroup"] == azure.ref(GUARD)


@pytest.mark.parametrize("rounds", [15, 17])
def test_going_round_in_circles_is_refused(azure, rounds):
    for number in (2, 3):
        properties = {"addressPrefix": f"10.0.{number}.0/24", "networkSecurityGroup": azure.ref(GUARD)}
        azure.put(f"{VNET}/subnets/s{number}", properties)
    path = "/".join(["networkSecurityGroup/subnets"] * rounds)
    assert azure.refused("GET", f"{SUBNET}?$expand={path}").code == "InvalidExpandQueryOptionValue"
