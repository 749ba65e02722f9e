"""The HTTP/2 state machine: jh2, which is h2 with a native header codec, and all that is changed in it."""

import struct
from functools import lru_cache

from jh2.config import H2Configuration
from jh2.connection import H2Connection
from jh2.settings import SettingCodes, Settings
from jh2.stream import StreamInputs

from mockarm.wire.fields import encode_field
from mockarm.wire.limits import MAX_HEADER_BLOCK_BYTES, MAX_STREAMS, WRITE_BYTES

_WINDOW_BYTES = 1024 * 1024

# `read_fields` and `response_headers` do this work.
_CONFIG = H2Configuration(
    client_side=False,
    validate_inbound_headers=False,
    normalize_inbound_headers=False,
    validate_outbound_headers=False,
    normalize_outbound_headers=False,
)

_frame_header = struct.Struct(">IBI").pack
"""Length and type, flags, stream (RFC 9113, 4.1)."""
_DATA, _HEADERS = 0, 1
_END_STREAM, _END_HEADERS = 1, 4
_SMALL_HEADERS = 2000
"""So many characters fit the smallest frame size, however they are encoded."""


@lru_cache(maxsize=128)
def _for_codec(field: tuple[str, str]) -> tuple[bytes, bytes, bool]:
    return *encode_field(field), False


class StateMachine(H2Connection):  # type: ignore[misc]
    DEFAULT_MAX_HEADER_LIST_SIZE = MAX_HEADER_BLOCK_BYTES
    # The library's 65,536 would let each long-lived connection grow by megabytes.
    MAX_CLOSED_STREAMS = 2 * MAX_STREAMS

    def __init__(self) -> None:
        super().__init__(_CONFIG)
        self._sweep_at = 0
        self.local_settings = Settings(
            client=False,
            initial_values={
                SettingCodes.MAX_CONCURRENT_STREAMS: MAX_STREAMS,
                SettingCodes.MAX_HEADER_LIST_SIZE: MAX_HEADER_BLOCK_BYTES,
                SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW_BYTES,
            },
        )
        self.initiate_connection()
        self.increment_flow_control_window(_WINDOW_BYTES)

    @property
    def open_inbound_streams(self) -> int:
        """The library counts every stream for each new one, and ends the connection at one too many.

        The session refuses just that stream (RFC 9113, 5.1.2). The count still has to run now and then, because it
        is what sweeps closed streams away.
        """
        if len(self.streams) > self._sweep_at:
            self._sweep_at = 2 * super().open_inbound_streams + 4
        return 0

    def _receive_goaway_frame(self, frame: object) -> tuple[list[object], list[object]]:
        """The library would stop sending, but a client that says GOAWAY still wants its answers (RFC 9113, 6.8)."""
        return [], []

    def send_small_answer(self, stream_id: int, fields: list[tuple[str, str]], body: bytes) -> bool:
        """Send a whole answer if it can go at once, with its headers in one frame, as nearly all can.

        The result is that of `send_headers` and `send_data`, whose frame objects cost a quarter of a request.
        """
        if not 0 < len(body) <= self.room(stream_id) or len("".join(map("".join, fields))) > _SMALL_HEADERS:
            return False
        self.streams[stream_id].state_machine.process_input(StreamInputs.SEND_HEADERS)
        block = self.encoder.encode(list(map(_for_codec, fields)), False)
        self._data_to_send += _frame_header(len(block) << 8 | _HEADERS, _END_HEADERS, stream_id) + block
        self.send_body(stream_id, body, True)
        return True

    def room(self, stream_id: int) -> int:
        """How much `send_body` may be given now."""
        stream_window: int = self.streams[stream_id].outbound_flow_control_window
        return min(stream_window, self.outbound_flow_control_window, WRITE_BYTES)

    def send_body(self, stream_id: int, data: bytes | memoryview, last: bool) -> None:
        """As `send_data`, in as many frames as it takes."""
        stream, size, step = self.streams[stream_id], len(data), self.max_outbound_frame_size
        stream.outbound_flow_control_window -= size
        self.outbound_flow_control_window -= size
        if last:
            stream.state_machine.process_input(StreamInputs.SEND_END_STREAM)
        for start in range(0, size, step):
            payload, flags = data[start : start + step], _END_STREAM if last and start + step >= size else 0
            self._data_to_send += _frame_header(len(payload) << 8 | _DATA, flags, stream_id)
            self._data_to_send += payload

    def take_output(self) -> bytearray:
        """As `data_to_send`, without a copy."""
        data: bytearray = self._data_to_send
        self._data_to_send: bytearray = bytearray()
        return data
