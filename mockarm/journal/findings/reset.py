"""Streams that were reset, and what the client did about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mockarm.journal.entries import Entry, short_name
from mockarm.journal.shapes import Finding

_SHOWN = 3


class Resets:
    def __init__(self) -> None:
        self._first: dict[str, list[Entry]] = {}
        """By frame and code."""
        self._counts: dict[str, int] = {}

    def see(self, entry: Entry) -> None:
        if entry.protocol == "h2" and entry.broken.startswith(("reset", "goaway")):
            self._counts[entry.broken] = self._counts.get(entry.broken, 0) + 1
            if len(shown := self._first.setdefault(entry.broken, [])) < _SHOWN:
                shown.append(entry)

    def findings(self, entries: Sequence[Entry]) -> Iterator[Finding]:
        for broken, shown in self._first.items():
            first, count = shown[0], self._counts[broken]
            frame, code = broken.split()
            streams = "an HTTP/2 stream" if count == 1 else f"{count} HTTP/2 streams"
            title = f"{'RST_STREAM' if frame == 'reset' else 'GOAWAY'} with {code} ended {streams}"
            lines = [f"{entry.cite()} (stream {entry.stream} of connection {entry.connection})" for entry in shown]
            lines.append(_sequel(first, code, entries))
            yield Finding("reset", title, lines, [entry.number for entry in shown], first.started, first.target.text)


def _sequel(first: Entry, code: str, entries: Sequence[Entry]) -> str:
    request = first.method, first.id.key, first.id.tail
    again = [e for e in entries if e.number > first.number and (e.method, e.id.key, e.id.tail) == request]
    if fallback := next((entry for entry in again if entry.protocol != "h2"), None):
        return f"The client fell back to HTTP/1.1: {fallback.cite()}"
    if answered := next((entry for entry in again if not entry.broken), None):
        return f"A later try over HTTP/2 got through: {answered.cite()}"
    tries = "once" if not again else f"{len(again) + 1} times"
    stayed = ", and never fell back to HTTP/1.1" if code == "HTTP_1_1_REQUIRED" else ", and never got its answer"
    return f"The client asked for {short_name(first.id.text)} {tries}{stayed}."
