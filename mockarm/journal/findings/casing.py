"""References that differ from their target's ID only in letter case."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mockarm.journal.entries import Entry, response_in, short_name
from mockarm.journal.shapes import Finding

if TYPE_CHECKING:
    from mockarm.arm.call import Call
    from mockarm.arm.store import Store

MAX_CLUES = 100
_ID = re.compile(rb'"(/subscriptions/[^"]+)"')


class Casing:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._first: dict[str, tuple[Entry, str, str]] = {}
        """By the target's ID: the exchange, whether it `sent` or `got` the reference, and its spelling."""

    def see(self, entry: Entry, call: Call) -> None:
        if len(self._first) >= MAX_CLUES:
            return
        if call.revisions:
            for spelling, id in self._misspelt(call.request.body):
                # Clients spell the fixed words in many ways, and none of them compares those.
                if spelling.split("/")[4::2] != id.split("/")[4::2] and _is_stored(id.lower(), call):
                    self._first.setdefault(id, (entry, "sent", spelling))
        if entry.response and (true := response_in(call.true_answer)) and true.body != entry.response.body:
            for spelling, id in self._misspelt(entry.response.body):
                if spelling.encode() not in true.body:
                    self._first.setdefault(id, (entry, "got", spelling))

    def findings(self) -> Iterator[Finding]:
        for id, (entry, verb, spelling) in self._first.items():
            start = len("/".join(id.split("/")[:3])) if id.split("/")[:3] == spelling.split("/")[:3] else 0
            lines = [
                f"{entry.cite()}, {verb}",
                f"  ...{spelling[start:]}",
                "where the resource's own ID is",
                f"  ...{id[start:]}",
            ]
            title = f"a reference to {short_name(id)} differs from its ID only in letter case"
            yield Finding("reference-case", title, lines, [entry.number], entry.started, id)

    def _misspelt(self, body: bytes) -> Iterator[tuple[str, str]]:
        for found in _ID.findall(body):
            spelling = found.decode(errors="replace")
            if (target := self._store.get(spelling.lower())) and target.id != spelling:
                yield spelling, target.id


def _is_stored(key: str, call: Call) -> bool:
    """Whether the write kept this reference. Clients also send back read-only ones, as Azure spelled them."""
    return any(reference.key == key for _, after in call.revisions if after for reference in after.references)
