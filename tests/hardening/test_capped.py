"""A real server, with little memory and time to spend, meets input at and past its limits and goes on serving."""

import json
import socket
import sys
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from benchmarks import estate
from benchmarks.client import Ask, Http1, Http2
from benchmarks.servers import MIB, emulator
from mockarm.messages import MAX_BODY_BYTES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process")

MEMORY = 700 * MIB
CPU_SECONDS = 30
TABLE = estate.put("routeTables/t").target
FILL = MAX_BODY_BYTES - 1000


@pytest.fixture(scope="module")
def server():
    with emulator() as served:
        process = psutil.Process(served.pid)
        process.rlimit(psutil.RLIMIT_DATA, (MEMORY, MEMORY))
        process.rlimit(psutil.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        assert status_of(served, estate.PUT_GROUP) == 201
        yield served


@pytest.fixture(autouse=True)
def still_serves_afterwards(server):
    yield
    assert status_of(server, estate.get("routeTables")) == status_of(server, estate.get("routeTables"), Http2) == 200


def status_of(server, ask, protocol=Http1):
    with closing(protocol(server.port)) as connection:
        connection.socket.sendall(connection.encode(ask))
        return connection.receive().status


def head(length, *fields):
    lines = [f"PUT {TABLE} HTTP/1.1", "host: localhost", "authorization: Bearer a", f"content-length: {length}"]
    return "\r\n".join([*lines, *fields, "", ""]).encode()


def table(**properties):
    return json.dumps({"location": "westeurope", "properties": properties}, separators=(",", ":")).encode()


def sent(body):
    return head(len(body)) + body


PAST_A_LIMIT = {
    "a body announced as a terabyte": (lambda: head(10**12), 413),
    "a header of a megabyte": (lambda: head(0, "x: " + "y" * MIB), 431),
    "ten thousand headers": (lambda: head(0, *["x: y"] * 10_000), 400),
    "millions of open brackets": (lambda: sent(b'{"a":' + b"[" * FILL), 400),
    "nesting just too deep": (lambda: sent(b'{"a":' + b"[" * 65 + b"]" * 65 + b"}"), 400),
    "a number of millions of digits": (lambda: sent(b'{"a":' + b"9" * FILL + b"}"), 400),
    "a million children": (lambda: sent(table(routes=[{}] * (FILL // 4))), 400),
    "children past Azure's limit": (lambda: sent(table(routes=[{"name": f"r{n}"} for n in range(200_000)])), 400),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(server, case):
    data, status = PAST_A_LIMIT[case]
    with closing(Http1(server.port)) as connection:
        connection.socket.sendall(data())
        assert connection.receive().status == status


def test_a_gigabyte_of_unfinished_bodies(server):
    with ExitStack() as stack:
        for _ in range(250):
            sender = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            with suppress(ConnectionError):
                sender.sendall(head(MAX_BODY_BYTES) + bytes(FILL))
        assert status_of(server, estate.get("routeTables")) == 200


def test_gigabytes_of_answers_that_are_never_read(server):
    subnets = estate.network_properties(*(f"10.{n // 256}.{n % 256}.0/24" for n in range(2000)))
    large = estate.put("virtualNetworks/large", **subnets)
    assert status_of(server, large) == 201
    with ExitStack() as stack:
        for protocol in (Http1, Http2) * 10:
            reader = stack.enter_context(closing(protocol(server.port)))
            reader.socket.sendall(b"".join(reader.encode(Ask("GET", large.target)) for _ in range(200)))
        assert status_of(server, Ask("GET", large.target)) == 200
