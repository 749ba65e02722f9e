"""One request on its way to an answer. This follows the outcome; each protocol supplies the ways of sending."""

from __future__ import annotations

import asyncio
import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from mockarm.clock import Alarm
from mockarm.messages import App, Break, CutResponse, Outcome, Request, Response, SlowResponse, Wait
from mockarm.wire import refusals
from mockarm.wire.fields import has_body
from mockarm.wire.limits import MAX_HELD_REQUESTS

T = TypeVar("T")

OpenApp = Callable[[Alarm], AbstractContextManager[App]]
"""Makes the app, on the event loop that will serve it."""

log = logging.getLogger("mockarm.wire")

_DRIP_SECONDS = 0.05
_CUT_SECONDS = 0.02
"""Between a cut body and its break, so that the client is reading the body when the break comes."""


class Exchange(ABC):
    __slots__ = ("_held", "_method", "_timer", "_wait")

    def __init__(self, held: set[Exchange]) -> None:
        """`held` is shared by a server's exchanges: each is in it while it waits for a signal or a timer."""
        self._held = held
        self._method = ""
        self._wait: Wait | None = None
        self._timer: asyncio.Handle | None = None

    @abstractmethod
    def send(self, response: Response, body: bytes, last: bool) -> None:
        """Send the headers of `response`, and `body` after them."""

    @abstractmethod
    def send_more(self, body: bytes, last: bool) -> None: ...

    @abstractmethod
    def break_off(self, how: Break) -> None:
        """Break, after whatever was sent."""

    def start(self, app: App, request: Request) -> None:
        self._method = request.method
        self.follow(guarded(app.handle, request))

    def abandon(self) -> None:
        """The client has left."""
        self._held.discard(self)
        if self._timer:
            self._timer.cancel()
        wait, self._wait = self._wait, None
        if wait:
            wait.until.unsubscribe(self._wake)
            if wait.abandoned:
                guarded(wait.abandoned)

    def follow(self, outcome: Outcome) -> None:
        if isinstance(outcome, Response):
            self.send(outcome, outcome.body if has_body(self._method, outcome) else b"", True)
        elif isinstance(outcome, Wait):
            self._hold(outcome)
        elif isinstance(outcome, SlowResponse):
            self._start_dripping(outcome.response, outcome.seconds)
        elif isinstance(outcome, CutResponse):
            self._cut(outcome)
        else:
            self.break_off(outcome)

    def _hold(self, wait: Wait) -> None:
        self._wait = wait
        if len(self._held) >= MAX_HELD_REQUESTS:
            self.abandon()
            self.follow(refusals.TOO_MANY_HELD)
        else:
            self._held.add(self)
            wait.until.subscribe(self._wake)

    def _wake(self) -> None:
        # A signal fires in the middle of the core's own work, which must finish before the core is entered again.
        self._after(0, self._resume)

    def _resume(self) -> None:
        assert self._wait
        wait, self._wait = self._wait, None
        self.follow(guarded(wait.then))

    def _cut(self, cut: CutResponse) -> None:
        if has_body(self._method, cut.response):
            self._after(_CUT_SECONDS, partial(self.break_off, cut.then))
            self.send(cut.response, cut.response.body[: cut.sent], False)
        else:
            # The headers alone would be a whole answer.
            self.break_off(cut.then)

    def _start_dripping(self, response: Response, seconds: float) -> None:
        if not has_body(self._method, response):
            self.follow(response)
            return
        body = response.body
        drops = min(len(body), max(1, math.ceil(seconds / _DRIP_SECONDS)))

        def drip(sent: int) -> None:
            last = sent + 1 == drops
            if not last:
                self._after(seconds / drops, partial(drip, sent + 1))
            self.send_more(body[len(body) * sent // drops : len(body) * (sent + 1) // drops], last)

        self._after(seconds / drops, partial(drip, 0))
        self.send(response, b"", False)

    def _after(self, seconds: float, step: Callable[[], None]) -> None:
        def run() -> None:
            self._held.discard(self)
            step()

        loop = asyncio.get_running_loop()
        self._held.add(self)
        self._timer = loop.call_later(seconds, run) if seconds else loop.call_soon(run)


def guarded(step: Callable[..., T], *arguments: object) -> T | Response:
    """Call into the app. Its failure costs one request, never the connection."""
    try:
        return step(*arguments)
    except Exception as error:
        log.exception("mockarm failed to answer a request. This is a bug in mockarm.")
        return refusals.crashed(error)
