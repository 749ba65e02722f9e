"""The requests that the benchmarks send."""

from benchmarks.client import Ask
from mockarm.settings import DEFAULT_SUBSCRIPTION

LOCATION = "westeurope"
VERSION = "api-version=2024-05-01"
GROUP = f"/subscriptions/{DEFAULT_SUBSCRIPTION}/resourceGroups/bench"
NETWORK = f"{GROUP}/providers/Microsoft.Network"
PUT_GROUP = Ask("PUT", f"{GROUP}?{VERSION}", {"location": LOCATION})


def get(path: str, query: str = "") -> Ask:
    return Ask("GET", f"{NETWORK}/{path}?{VERSION}{query}")


def put(path: str, **properties: object) -> Ask:
    envelope = {"location": LOCATION} if path.count("/") == 1 else {}
    return Ask("PUT", f"{NETWORK}/{path}?{VERSION}", {**envelope, "properties": properties})


def part(name: str, **properties: object) -> dict[str, object]:
    return {"name": name, "properties": properties}


def network_properties(*prefixes: str) -> dict[str, object]:
    subnets = [part(f"s{index}", addressPrefix=prefix) for index, prefix in enumerate(prefixes)]
    return {"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}, "subnets": subnets}


def put_network(number: int) -> Ask:
    """With four subnets, `s0` to `s3`."""
    return put(f"virtualNetworks/v{number}", **network_properties(*(f"10.0.{index}.0/24" for index in range(4))))


def move_subnet(number: int, turn: int) -> Ask:
    """Each turn gives the subnet another prefix, so that no write is a repeat."""
    return put(f"virtualNetworks/v{number}/subnets/s1", addressPrefix=f"10.1.{turn % 256}.0/24")


def put_interface(name: str, subnet: str) -> Ask:
    return put(f"networkInterfaces/{name}", ipConfigurations=[part("c", subnet={"id": f"{NETWORK}/{subnet}"})])
