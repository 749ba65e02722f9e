"""TLS over bytes in memory, so that it can begin after sniffing or CONNECT, and the socket stays ours to break."""

import ssl
from contextlib import suppress
from pathlib import Path

HANDSHAKE_RECORD = 0x16
_RECORD_BYTES = 16 * 1024


def server_context(certificate_and_key: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_and_key)
    context.set_alpn_protocols(["h2", "http/1.1"])
    # Clients that open a connection per request never resume a session, so tickets would be wasted work.
    context.num_tickets = 0
    context.options |= ssl.OP_NO_TICKET | ssl.OP_NO_RENEGOTIATION
    return context


class Tls:
    __slots__ = ("_incoming", "_outgoing", "_ssl", "ended", "established")

    def __init__(self, context: ssl.SSLContext) -> None:
        self._incoming = ssl.MemoryBIO()
        self._outgoing = ssl.MemoryBIO()
        self._ssl = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self.established = False
        self.ended = False
        """The client said goodbye, or broke the protocol."""

    @property
    def protocol(self) -> str | None:
        return self._ssl.selected_alpn_protocol()

    def decrypt(self, data: bytes) -> bytes:
        self._incoming.write(data)
        plain = b""
        try:
            if not self.established:
                self._ssl.do_handshake()
                self.established = True
            # Each read takes one whole record, so nothing is left once the input is used up.
            while self._incoming.pending and not self.ended:
                record = self._ssl.read(_RECORD_BYTES)
                self.ended = not record
                plain += record
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError:
            self.ended = True
            return b""
        return plain

    def encrypt(self, plain: bytearray | memoryview) -> bytes:
        self._ssl.write(plain)
        return self._outgoing.read()

    def own_output(self) -> bytes:
        """Handshake messages and alerts."""
        return self._outgoing.read() if self._outgoing.pending else b""

    def goodbye(self) -> bytes:
        with suppress(ssl.SSLError):
            self._ssl.unwrap()
        return self._outgoing.read()
