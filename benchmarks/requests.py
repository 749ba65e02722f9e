"""Server CPU for each request, as a ratio to bare aiohttp giving a virtual network's bytes."""

import itertools
import json
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from benchmarks import estate
from benchmarks.client import HTTP1, HTTP2, NAMES, Client
from benchmarks.figures import Figure, against, medians
from benchmarks.servers import Served, bare_aiohttp, emulator

NETWORKS = 1000
ROUNDS = 7
READS = [estate.get(f"virtualNetworks/v{number}") for number in range(NETWORKS)]
LIST = estate.get("virtualNetworks")
READ_TARGETS = {HTTP1: 1.5, HTTP2: 2.6}


def in_memory() -> Iterator[Figure]:
    return _measure(durable=False)


def durable() -> Iterator[Figure]:
    return _measure(durable=True)


def _measure(durable: bool) -> Iterator[Figure]:
    turns = itertools.count()

    def write(protocol: str) -> float:
        moves = [estate.move_subnet(number, turn) for turn in itertools.islice(turns, 2) for number in range(NETWORKS)]
        return server.cost(moves, protocol)

    def first_read() -> float:
        write(HTTP1)
        return server.cost(READS)

    with emulator(durable) as server:
        server.client().send(estate.PUT_GROUP)
        server.client().send_all(map(estate.put_network, range(NETWORKS)))
        assert len(json.loads(server.client().send(LIST).body)["value"]) == NETWORKS, "one page must hold them all"
        works = {}
        for protocol, name in NAMES.items():
            read = partial(server.cost, READS * 4, protocol)
            works[f"GET a vnet with 4 subnets, {name}"] = read, READ_TARGETS[protocol]
            works[f"List 1,000 vnets, {name}"] = partial(server.cost, [LIST] * 40, protocol), 50
            works[f"PUT a subnet, {name}"] = partial(write, protocol), 3 if protocol == HTTP1 else None
        if not durable:
            works["First GET of a vnet after a write to it, HTTP/1.1"] = first_read, None
        with bare_aiohttp(server.client().send(READS[0])) as bare:
            for work, (measure, target) in works.items():
                cost, floor = medians(ROUNDS, measure, partial(bare.cost, READS * 3))
                yield against(f"{work}, durable" if durable else work, cost, floor, target)
            if not durable:
                costs = medians(ROUNDS, partial(_connect, server), partial(_connect, bare))
                yield against("A new TLS connection and one GET, both servers", *costs)


def _connect(server: Served, count: int = 10) -> float:
    """As azurerm 4.x does for nearly every request."""
    before = server.cpu()
    for _ in range(count):
        with closing(Client(server.port)) as client:
            client.send_all(READS[:10])
    return (server.cpu() - before) / (10 * count)
