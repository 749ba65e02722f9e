"""How cost and memory grow with the estate, and with the children of one parent."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

from benchmarks import estate
from benchmarks.client import HTTP2, Ask
from benchmarks.figures import Figure, duration, timed
from benchmarks.servers import MIB, Served, emulator

SIZES = (1000, 10_000, 100_000)
IN_A_UNIT = 7
"""A network with four subnets, and an interface with its configuration. All interfaces share one subnet."""
SHARED = "virtualNetworks/z/subnets/s0"
"""Its body lists every interface. It sorts last, so that the first page holds as many bytes at each size."""
SAMPLE = 140
ROUNDS = 15
FLAT = 1.5


def estate_size() -> Iterator[Figure]:
    """One server for each size, measured in turns."""
    with ExitStack() as stack:
        servers = {size // IN_A_UNIT: stack.enter_context(emulator()) for size in SIZES}
        for units, server in servers.items():
            client = server.client()
            client.send(estate.PUT_GROUP)
            client.send(estate.put("virtualNetworks/z", **estate.network_properties("10.0.0.0/16")))
            server.client(HTTP2).send(estate.get(SHARED))
            idle, client.longest_wait = server.memory(), 0
            client.send_all(map(estate.put_network, range(units)))
            client.send_all(estate.put_interface(f"n{number}", SHARED) for number in range(units))
            client.send_all(estate.get(f"virtualNetworks/v{number}") for number in range(units))
        each = (server.memory() - idle) / SIZES[-1] / 1024
        rounds = [[_sample(server, units, turn) for units, server in servers.items()] for turn in range(ROUNDS)]
    yield Figure("Memory, idle after both protocols", f"{idle / MIB:.0f} MiB", None, "60 MiB", idle <= 60 * MIB)
    yield Figure("Memory for each of 100,000 resources", f"{each:.1f} KiB", None, "10 KiB", each <= 10)
    yield timed("Longest wait for an answer, on the way to 100,000", client.longest_wait)
    for work in rounds[0][0]:
        costs = [median(sample[work] for sample in samples) for samples in zip(*rounds, strict=True)]
        yield _growth(f"{work}, at 1,000, 10,000 and 100,000 resources", costs)


def _sample(server: Served, units: int, turn: int) -> dict[str, float]:
    """Networks from all over the estate. It is left as large as it was."""
    chosen = [index * units // SAMPLE for index in range(SAMPLE)]
    reads = [estate.get(f"virtualNetworks/v{number}") for number in chosen]
    interfaces = [estate.put_interface(f"extra{number}", SHARED) for number in chosen]
    costs = {
        "PUT a subnet": server.cost([estate.move_subnet(number, turn) for number in chosen]),
        "First GET of a vnet": server.cost(reads),
        "GET a vnet": server.cost(reads * 3),
        "A page of 100 vnets": server.cost([estate.get("virtualNetworks", "&$top=100")] * 50),
        "A NIC with a new address": server.cost(interfaces),
    }
    server.client().send_all(Ask("DELETE", ask.target) for ask in interfaces)
    return costs


def full_parents() -> Iterator[Figure]:
    with emulator() as server:
        client = server.client()
        client.send(estate.PUT_GROUP)
        for segment, (parent, properties, limit, child) in _PARENTS.items():
            tenths: list[list[float]] = []
            for copy in range(5):
                client.send(estate.put(f"{parent}/p{copy}", **properties))
                asks = [estate.put(f"{parent}/p{copy}/{segment}/c{n}", **child(n)) for n in range(limit)]
                tenths.append([server.cost(asks[at : at + limit // 10]) for at in range(0, limit, limit // 10)])
            ends = [median(costs[index] for costs in tenths) for index in (0, -1)]
            yield _growth(f"PUT one of {limit:,} {segment}: the first tenth, and the last", ends)


def large_groups() -> Iterator[Figure]:
    costs = []
    for size in SIZES[1:]:
        with emulator() as server:
            server.client().send(estate.PUT_GROUP)
            server.client().send_all(map(estate.put_network, range(size // 5)))
            time.sleep(0.6)  # for the imports that follow the start
            costs.append(server.cost([Ask("DELETE", estate.PUT_GROUP.target)]) / size)
    yield _growth("Delete a group of 10,000, and of 100,000: for each resource", costs)


def _growth(work: str, costs: list[float]) -> Figure:
    ratio = max(costs[1:]) / costs[0]
    return Figure(work, ", ".join(map(duration, costs)), ratio, f"{FLAT}x", ratio <= FLAT)


def _block(number: int) -> str:
    return f"10.{number // 256}.{number % 256}.0/24"


def _rule(number: int) -> dict[str, object]:
    anything = ("protocol", "sourcePortRange", "destinationPortRange", "destinationAddressPrefix")
    fields = {"priority": 100 + number, "access": "Allow", "direction": "Inbound"}
    return dict.fromkeys(anything, "*") | fields | {"sourceAddressPrefix": _block(number)}


_PARENTS = {
    "subnets": ("virtualNetworks", estate.network_properties(), 3000, lambda n: {"addressPrefix": _block(n)}),
    "securityRules": ("networkSecurityGroups", {}, 1000, _rule),
    "routes": ("routeTables", {}, 400, lambda n: {"addressPrefix": _block(n), "nextHopType": "None"}),
}
