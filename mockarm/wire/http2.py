"""HTTP/2: streams in, outcomes out, within both sides' flow control."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jh2 import events
from jh2.errors import ErrorCodes
from jh2.exceptions import ProtocolError

from mockarm.hosts import ARM_HOST
from mockarm.messages import Break, GoAway, Request, ResetStream, Response
from mockarm.wire import refusals
from mockarm.wire.exchange import Exchange
from mockarm.wire.fields import encode_field, response_headers, split_target
from mockarm.wire.http2_fields import Malformed, read_fields
from mockarm.wire.http2_machine import StateMachine
from mockarm.wire.limits import MAX_CANCELLED_STREAMS, MAX_STREAMS, body_limit

if TYPE_CHECKING:
    from mockarm.wire.connection import Connection


class Http2:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.h2 = StateMachine()
        self.streams: dict[int, _Stream] = {}
        self.blocked: dict[int, _Stream] = {}
        """The streams with something to send that flow control holds back, oldest first."""
        self.highest_started = 0
        self.cancelled = 0

    def feed(self, data: bytes) -> None:
        try:
            received = self.h2.receive_data(data)
        except ProtocolError:
            self.close()
            return
        # The state machine has seen the whole batch, so nothing may be sent on a stream that a later frame resets.
        reset = [event.stream_id for event in received if type(event) is events.StreamReset]
        for stream_id in reset:
            self._cancel(stream_id)
        for event in received:
            kind = type(event)
            if not self.connection.open:
                break
            if kind is events.RequestReceived:
                if event.stream_id not in reset:
                    self._open(event)
            elif kind is events.StreamEnded:
                if stream := self.streams.get(event.stream_id):
                    stream.request_ended()
            elif kind is events.DataReceived:
                self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                if stream := self.streams.get(event.stream_id):
                    stream.receive(event.data)
        if self.blocked:
            self.writable()
        self.flush()

    def writable(self) -> None:
        for stream in list(self.blocked.values()):
            stream.pump()

    def abandon(self) -> None:
        streams, self.streams, self.blocked = self.streams, {}, {}
        for stream in streams.values():
            stream.abandon()

    def busy(self) -> bool:
        return not self.connection.listener.held.isdisjoint(self.streams.values())

    def buffered(self) -> int:
        return sum(stream.buffered() for stream in self.streams.values())

    def flush(self) -> None:
        if data := self.h2.take_output():
            self.connection.write(data)

    def close(self) -> None:
        self.flush()
        self.connection.close()

    def _open(self, event: events.RequestReceived) -> None:
        if len(self.streams) >= MAX_STREAMS:
            self.h2.reset_stream(event.stream_id, ErrorCodes.REFUSED_STREAM)
            return
        try:
            headers = read_fields(event.headers)
            if event.stream_ended and int(headers.get("content-length", 0)):
                raise Malformed
        except (Malformed, ValueError):
            self.h2.reset_stream(event.stream_id, ErrorCodes.PROTOCOL_ERROR)
            return
        stream = self.streams[event.stream_id] = _Stream(self, event.stream_id, headers)
        if not event.stream_ended:
            self.connection.listener.note_buffered(stream.buffered())

    def _cancel(self, stream_id: int) -> None:
        self.blocked.pop(stream_id, None)
        if stream := self.streams.pop(stream_id, None):
            stream.abandon()
        self.cancelled += 1
        if self.cancelled > MAX_CANCELLED_STREAMS and self.connection.open:
            self.h2.close_connection(ErrorCodes.ENHANCE_YOUR_CALM)
            self.close()


class _Stream(Exchange):
    __slots__ = ("_body", "_break", "_headers", "_last", "_limit", "_received", "_session", "_unsent", "id")

    def __init__(self, session: Http2, stream_id: int, headers: dict[str, str]) -> None:
        super().__init__(session.connection.listener.held)
        self.id = stream_id
        self._session = session
        self._headers = headers
        self._body = bytearray()
        self._received = 0
        self._limit = body_limit(headers[":path"])
        self._unsent: bytes | memoryview = b""
        self._last = False
        self._break: Break | None = None

    def buffered(self) -> int:
        return sum(map(len, self._headers.values())) + self._received + len(self._unsent)

    def receive(self, data: bytes) -> None:
        if self._received > self._limit:
            return
        self._received += len(data)
        self._body += data
        self._session.connection.listener.note_buffered(len(data))
        if self._received > self._limit:
            # The rest is read and dropped. RST_STREAM would be allowed, but some clients then miss the answer.
            self._body.clear()
            self.follow(refusals.body_too_large(self._limit))

    def request_ended(self) -> None:
        if self._received > self._limit:
            return
        session, headers = self._session, self._headers
        connection = session.connection
        session.highest_started = max(session.highest_started, self.id)
        method, scheme = headers.pop(":method"), headers.pop(":scheme")
        host = headers.pop(":authority", None) or headers.get("host") or ARM_HOST
        path, query = split_target(headers.pop(":path"))
        body = bytes(self._body)
        self._body.clear()
        self.start(
            connection.listener.app,
            Request(method, path, query, headers, body, host, scheme, "h2", connection.number, self.id),
        )

    def send(self, response: Response, body: bytes, last: bool) -> None:
        fields = [(":status", str(response.status)), *response_headers(response)]
        session = self._session
        if last and not session.connection.congested and session.h2.send_small_answer(self.id, fields, body):
            self._finish()
        else:
            session.h2.send_headers(self.id, list(map(encode_field, fields)), last and not body)
            self.send_more(body, last)
        session.flush()

    def send_more(self, body: bytes, last: bool) -> None:
        self._unsent = bytes(self._unsent) + body
        self._last = last
        self.pump()
        if self._unsent:
            self._session.connection.listener.note_buffered(len(body))

    def pump(self) -> None:
        """Send as much of the body as the client's windows, and its socket, will take."""
        session, h2 = self._session, self._session.h2
        while (piece := self._unsent) and session.connection.open:
            room = h2.room(self.id)
            if room <= 0 or session.connection.congested:
                session.blocked[self.id] = self
                return
            if len(piece) <= room:
                self._unsent = b""
            else:
                piece, self._unsent = memoryview(piece)[:room], memoryview(piece)[room:]
            h2.send_body(self.id, piece, self._last and not self._unsent)
            session.flush()
        session.blocked.pop(self.id, None)
        if self._last:
            self._finish()
        elif self._break:
            self.break_off(self._break)

    def break_off(self, how: Break) -> None:
        session = self._session
        if self._unsent and session.connection.open:
            self._break = how
        elif isinstance(how, ResetStream):
            session.h2.reset_stream(self.id, how.code)
            self._finish()
            session.flush()
        elif isinstance(how, GoAway):
            last = session.highest_started if how.covers_stream else max(self.id - 2, 0)
            session.h2.close_connection(how.code, last_stream_id=last)
            session.close()
        else:
            session.connection.break_off(how)

    def _finish(self) -> None:
        session = self._session
        session.streams.pop(self.id, None)
        if session.cancelled:
            session.cancelled -= 1
