"""What was asked and answered. Every request passes here, so it only keeps references: `reading` does the rest."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from mockarm.arm.ids import ResourceId, parse_id
from mockarm.clock import Clock, Signal
from mockarm.messages import Answer, Response

if TYPE_CHECKING:
    from mockarm.arm.call import Call
    from mockarm.arm.engine import Arm

MAX_EXCHANGES = 50_000
MAX_BYTES = 32 * 1024 * 1024
"""For headers, bodies and resource versions. Past it the oldest exchanges lose those, and keep their row."""
MAX_NAMES = 200
"""Distinct hosts or missing features that are counted by name."""
OTHERS = "(others)"

_ROW_TEXT = 1024
_OVERHEAD = 1024
_REVISION_BYTES = 2048


class Entry(msgspec.Struct, eq=False, gc=False):
    number: int
    started: float
    method: str
    origin: tuple[str, str]
    """Scheme and host."""
    id: ResourceId
    query: str
    protocol: str
    connection: int
    stream: int | None
    call: Call | None
    """`None` once the detail has been dropped."""
    answer: Answer | None = None
    ended: float | None = None
    order: int = 0
    """Counts exchanges as they end, which is how a reader follows them."""
    status: int | None = None
    faults: Sequence[str] = ()
    operation: str | None = None
    size: int = 0


class Journal:
    def __init__(self, clock: Clock, arm: Arm, max_exchanges: int = MAX_EXCHANGES, max_bytes: int = MAX_BYTES) -> None:
        self.clock, self.arm = clock, arm
        self.entries: deque[Entry] = deque(maxlen=max_exchanges)
        """Those that have ended, in that order."""
        self.in_flight: dict[int, Entry] = {}
        self.begun = self.ended = 0
        self.protocols: dict[str, int] = {}
        self.faults: Counter[str] = Counter()
        self.not_emulated: Counter[str] = Counter()
        self.refused_hosts: Counter[str] = Counter()
        self.secrets: set[str] = set()
        self.detailed: deque[Entry] = deque()
        """The newest entries, which still have their headers and bodies."""
        self._room = max_bytes
        self._max_exchanges = max_exchanges
        self._news: Signal | None = None

    def begin(self, call: Call) -> Entry:
        request = call.request
        self.begun = number = self.begun + 1
        self.in_flight[number] = entry = Entry(
            number,
            self.clock.now(),
            request.method,
            (request.scheme, request.host),
            call.id,
            request.query,
            request.protocol,
            request.connection,
            request.stream,
            call,
        )
        return entry

    def finish(self, entry: Entry, answer: Answer | None) -> None:
        """`answer` is `None` if the client left before it."""
        call = entry.call
        if not self.in_flight.pop(entry.number, None) or not call:
            return
        request = call.request
        size = _OVERHEAD + len(request.path) + len(entry.query) + len(request.body)
        size += len("".join(request.headers.values()))
        response = answer if type(answer) is Response else response_in(answer)
        if response:
            entry.status = response.status
            size += len(response.body)
            if response.status == 501:
                _count(self.not_emulated, _what_is_missing(call))
        if call.faults:
            entry.faults = call.faults
            self.faults.update(call.faults)
            size += len(true.body) if (true := response_in(call.true_answer)) else 0
        if call.operation:
            entry.operation = call.operation.id
            size += _REVISION_BYTES * len(call.revisions)
        self.ended = entry.order = self.ended + 1
        entry.answer, entry.ended, entry.size = answer, self.clock.now(), size
        self.protocols[entry.protocol] = self.protocols.get(entry.protocol, 0) + 1
        self.entries.append(entry)
        self.detailed.append(entry)
        self._room -= size
        while self._room < 0 or len(self.detailed) > self._max_exchanges:
            self._drop_detail(self.detailed.popleft())
        if self._news:
            news, self._news = self._news, None
            news.fire()

    def conceal(self, secret: str) -> None:
        """Keep this text out of everything that is read from now on, earlier exchanges included."""
        if secret:
            self.secrets.add(secret)

    def refused(self, authority: str) -> None:
        _count(self.refused_hosts, authority)

    def news(self) -> Signal:
        """Fires when the next exchange ends."""
        self._news = self._news or Signal()
        return self._news

    def _drop_detail(self, entry: Entry) -> None:
        self._room += entry.size
        entry.call = None
        if type(entry.answer) is Response:
            entry.answer = None
        elif response_in(entry.answer):
            entry.answer = msgspec.structs.replace(entry.answer, response=Response(0))  # type: ignore[type-var]
        if len(entry.query) + len(entry.id.text) + len(entry.id.tail) > _ROW_TEXT:
            entry.query, entry.id = "", parse_id(entry.id.text[:_ROW_TEXT])


def response_in(answer: Answer | None) -> Response | None:
    """The response of which the client got all or a part."""
    return answer if isinstance(answer, Response) else getattr(answer, "response", None)


def _what_is_missing(call: Call) -> str:
    target = call.id
    return f"{call.request.method} {'/'.join(filter(None, (target.type, target.tail))) if target.scope else call.path}"


def _count(counter: Counter[str], name: str) -> None:
    name = name[:_ROW_TEXT]
    counter[name if name in counter or len(counter) < MAX_NAMES else OTHERS] += 1
