"""Binding one port, so that `localhost` reaches it whether that means 127.0.0.1 or ::1."""

import errno
import ipaddress
import socket
from collections.abc import Iterable
from contextlib import ExitStack

from mockarm.problem import Problem

_NO_IPV6 = (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT, errno.EPROTONOSUPPORT)
_TRIES_FOR_A_FREE_PORT = 20


def bind(host: str, port: int) -> list[socket.socket]:
    """Listening sockets on `host` and on loopback, all with one port. Port 0 picks a free one."""
    try:
        asked = list(dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host.strip("[]"), None)))
    except (OSError, UnicodeError):
        raise Problem(f"'{host}' is not a known host. Give --host an address of this machine, or 0.0.0.0.") from None
    if "::" in asked:
        asked.append("0.0.0.0")
    loopback = [one for one, wildcard in (("127.0.0.1", "0.0.0.0"), ("::1", "::")) if wildcard not in asked]
    addresses = dict.fromkeys(asked + loopback)
    tries = 1 if port else _TRIES_FOR_A_FREE_PORT
    while True:
        try:
            return _bind_all(addresses, port)
        except OSError as error:
            tries -= 1
            if error.errno != errno.EADDRINUSE or not tries:
                raise _explain(error, host, port) from None


def is_loopback(sockets: Iterable[socket.socket]) -> bool:
    return all(ipaddress.ip_address(bound.getsockname()[0]).is_loopback for bound in sockets)


def _bind_all(addresses: Iterable[str], port: int) -> list[socket.socket]:
    sockets = []
    with ExitStack() as on_failure:
        for address in addresses:
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            try:
                sockets.append(on_failure.enter_context(socket.create_server((address, port), family=family)))
            except OSError as error:
                if address not in ("::1", "::") or error.errno not in _NO_IPV6:
                    raise
            else:
                port = sockets[-1].getsockname()[1]
        on_failure.pop_all()
    return sockets


def _explain(error: OSError, host: str, port: int) -> Problem:
    if error.errno == errno.EADDRINUSE:
        return Problem(f"Port {port} is already in use.\nStop what listens there, or choose another with --port.")
    if error.errno == errno.EACCES:
        return Problem(f"This user may not listen on port {port}.\nChoose one above 1023 with --port.")
    reason = errno.errorcode.get(error.errno or 0, "error")
    return Problem(f"Cannot listen on {host} ({reason}).\nGive --host an address of this machine, or 0.0.0.0.")
