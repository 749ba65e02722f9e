import socket

import pytest

from mockarm.problem import Problem
from mockarm.wire.sockets import bind, is_loopback
from tests.wire.rig import fetch


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


needs_ipv6 = pytest.mark.skipif(not has_ipv6(), reason="this machine has no ::1")


@pytest.mark.parametrize("address", ["127.0.0.1", pytest.param("::1", marks=needs_ipv6)])
def test_localhost_is_served_whichever_address_it_means(rig, address):
    assert fetch(rig.http1(rig.tls(over=rig.tcp(address))), "PUT", "/", b"a") == (200, b"a")


@pytest.mark.parametrize(
    ("host", "loopback"), [("localhost", True), ("[::1]", True), ("0.0.0.0", False), ("::", False)]
)
def test_every_binding_includes_loopback_and_knows_whether_it_goes_beyond(host, loopback):
    bound = bind(host, 0)
    socket.create_connection(("127.0.0.1", bound[0].getsockname()[1])).close()
    assert is_loopback(bound) == loopback
    for one in bound:
        one.close()


@pytest.mark.parametrize(
    ("address", "family"), [("127.0.0.1", socket.AF_INET), pytest.param("::1", socket.AF_INET6, marks=needs_ipv6)]
)
def test_a_port_taken_on_either_address_is_in_use(address, family):
    with socket.create_server((address, 0), family=family) as other:
        port = other.getsockname()[1]
        with pytest.raises(Problem, match=f"Port {port} is already in use.\n.*--port"):
            bind("127.0.0.1", port)


@pytest.mark.parametrize("host", ["192.0.2.1", "a..b"])
def test_a_host_that_is_not_this_machine_names_the_cure(host):
    with pytest.raises(Problem, match="--host"):
        bind(host, 0)
