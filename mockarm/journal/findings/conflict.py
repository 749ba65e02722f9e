"""Writes that were refused because another was still running."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mockarm.journal.entries import Entry, short_name
from mockarm.journal.shapes import Finding

if TYPE_CHECKING:
    from mockarm.arm.operations import Operation, Operations

MAX_CLUES = 100
_GUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Conflicts:
    def __init__(self, operations: Operations) -> None:
        self._operations = operations
        self._refused: dict[tuple[str, Operation], tuple[Entry, int]] = {}
        """By resource and by the operation in its way: the first refusal, and how many there were."""

    def see(self, entry: Entry) -> None:
        named = _GUID.findall(entry.response.body) if entry.response else []
        if running := next(filter(None, (self._operations.running.get(id.decode()) for id in named)), None):
            key = entry.id.key, running
            if key in self._refused or len(self._refused) < MAX_CLUES:
                first, count = self._refused.get(key, (entry, 0))
                self._refused[key] = first, count + 1

    def findings(self, entries: Sequence[Entry]) -> Iterator[Finding]:
        if not self._refused:
            return
        starters = {entry.operation: entry for entry in entries if entry.operation and entry.method != "GET"}
        for (_, operation), (refused, count) in self._refused.items():
            starter = starters.get(operation)
            began = starter.cite() if starter else f"{operation.method} {short_name(operation.resource_id)}"
            took = (
                "is still running"
                if operation.ended is None
                else f"ran for {operation.ended - operation.started:.1f} s"
            )
            lines = [
                f"{began}, and its {operation.name} {took}",
                f"{refused.cite()}, {(refused.started - operation.started) * 1000:.0f} ms into that operation"
                + (f" (refused {count} times)" if count > 1 else ""),
            ]
            numbers = [entry.number for entry in (starter, refused) if entry]
            title = f"two writes overlapped on {short_name(refused.id.root)}"
            yield Finding("conflict", title, lines, numbers, refused.started, refused.id.root)
