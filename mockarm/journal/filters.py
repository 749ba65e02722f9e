"""Choosing exchanges, the same way on a server and in a saved journal."""

from __future__ import annotations

import re
from collections.abc import Callable
from fnmatch import translate

import msgspec

from mockarm.journal.shapes import Row
from mockarm.problem import Problem

BREAKS = ("reset", "goaway", "drop", "stall", "abandoned")
_PROTOCOLS = {"h2": "h2", "http/2": "h2", "http2": "h2", "http/1.1": "http/1.1", "internal": "internal"}


class Filter(msgspec.Struct, kw_only=True):
    """Every field that is set must match, whatever the letter case. Commas separate alternatives."""

    method: str = ""
    type: str = ""
    """A whole type, its last segments, or a pattern with `*`: `subnets`, `Microsoft.Network/*`."""
    status: str = ""
    """`404`, `4xx`, or one of reset, goaway, drop, stall and abandoned."""
    fault: str = ""
    """A profile, a `profile/rule`, or `any`."""
    resource: str = ""
    """Any part of the resource's ID."""
    protocol: str = ""

    def test(self) -> Callable[[Row], bool]:
        tests = [
            [make(word.strip().lower()) for word in words.split(",")]
            for name, make in _TESTS.items()
            if (words := getattr(self, name))
        ]
        return lambda row: all(any(test(row) for test in alternatives) for alternatives in tests)


def _type(word: str) -> Callable[[Row], bool]:
    pattern = re.compile(f"(.*/)?{translate(word)}", re.IGNORECASE)
    return lambda row: bool(pattern.match(row.type))


def _status(word: str) -> Callable[[Row], bool]:
    if word in BREAKS:
        return lambda row: word in row.outcome
    if not re.fullmatch(r"[1-5](\d\d|\dx|xx)", word):
        raise Problem(f"'{word}' is not a status. Give one such as 404 or 4xx, or one of: {', '.join(BREAKS)}.")
    return lambda row: str(row.status).startswith(word.rstrip("x"))


def _fault(word: str) -> Callable[[Row], bool]:
    return lambda row: any(word == "any" or f"{rule.lower()}/".startswith(f"{word}/") for rule in row.faults)


def _protocol(word: str) -> Callable[[Row], bool]:
    if word not in _PROTOCOLS:
        raise Problem(f"'{word}' is not a protocol. Give h2, http/1.1 or internal.")
    return lambda row: row.protocol == _PROTOCOLS[word]


_TESTS: dict[str, Callable[[str], Callable[[Row], bool]]] = {
    "method": lambda word: lambda row: row.method.lower() == word,
    "type": _type,
    "status": _status,
    "fault": _fault,
    "resource": lambda word: lambda row: word in row.resource.lower(),
    "protocol": _protocol,
}
