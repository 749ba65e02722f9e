"""Telling a command that is slow from one that is getting nowhere."""

from __future__ import annotations

import time
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mockarm.server import Server


class Progress:
    """Progress is a change to what is stored, or a first good answer to a request. Retries and polls are neither."""

    def __init__(self, server: Server) -> None:
        self._server, self._journal = server, server.emulator.main.journal
        self._answered: set[tuple[str, str, str, str]] = set()
        self._earlier, self._read = self._journal.begun, self._journal.ended
        self._last = time.monotonic()
        self.longest_pause = 0.0

    def pause(self) -> float:
        """Seconds since the last progress, or 0 before the first request: no fault can slow that down."""
        now = time.monotonic()
        self.longest_pause = max(self.longest_pause, now - self._last)
        if self._journal.begun == self._earlier or self._server.call(self._has_news):
            self._last = now
        return now - self._last

    def _has_news(self) -> bool:
        journal, known = self._journal, len(self._answered)
        entries = list(islice(reversed(journal.entries), journal.ended - self._read))
        self._read = journal.ended
        good = [entry for entry in entries if entry.succeeded and entry.id.subscription]
        self._answered.update((entry.method, entry.id.key, entry.id.tail, entry.query) for entry in good)
        return len(self._answered) > known or any(entry.call and entry.call.revisions for entry in good)
