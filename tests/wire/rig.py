"""A listener that serves scripted outcomes, and clients low enough to see every frame."""

import http.client
import socket
import ssl
import time
from contextlib import nullcontext

import h2.config
import h2.connection
import h2.events

from mockarm.messages import Response
from mockarm.wire import sockets
from mockarm.wire.certificates import ensure_certificates
from mockarm.wire.thread import ServingThread
from mockarm.wire.tls import server_context

PATIENCE = 20
BODY = b"0123456789" * 10
OK = Response(200, {"Content-Type": "text/plain"}, BODY)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)


class Script:
    """An app that gives the outcome set for a path, and otherwise echoes the body."""

    def __init__(self):
        self.outcomes = {}
        self.requests = []
        self.refusals = []

    def handle(self, request):
        self.requests.append(request)
        outcome = self.outcomes.get(request.path, Response(200, {}, request.body))
        return outcome() if callable(outcome) else outcome

    def refused(self, authority):
        self.refusals.append(authority)


class Rig(Script):
    def __init__(self):
        super().__init__()
        certificates = ensure_certificates()
        self.ca = certificates.ca
        bound = sockets.bind("127.0.0.1", 0)
        self.port = bound[0].getsockname()[1]
        self.url = f"https://localhost:{self.port}"
        self.thread = ServingThread(lambda alarm: nullcontext(self), bound, server_context(certificates.server))
        self._clients = []

    def close(self):
        for client in self._clients:
            client.close()
        self.thread.stop()

    def tcp(self, address="127.0.0.1"):
        self._clients.append(socket.create_connection((address, self.port), PATIENCE))
        self._clients[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._clients[-1]

    def context(self, *alpn):
        context = ssl.create_default_context(cafile=self.ca)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        context.set_alpn_protocols(alpn)
        return context

    def tls(self, *alpn, over=None, host="localhost"):
        self._clients.append(self.context(*alpn).wrap_socket(over or self.tcp(), server_hostname=host))
        return self._clients[-1]

    def http1(self, sock=None):
        client = http.client.HTTPConnection("localhost", self.port)
        client.sock = sock or self.tls("http/1.1")
        return client

    def http2(self, sock=None):
        return Http2Client(sock or self.tls("h2"))

    def raw(self, data):
        """Everything that the server says to these bytes before it closes."""
        sock = self.tcp()
        sock.sendall(data)
        return read_to_end(sock)

    def is_serving(self):
        return fetch(self.http1(), "PUT", "/", b"1") == (200, b"1") and self.http2().fetch("PUT", "/", b"2") == (
            200,
            b"2",
        )


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def read_to_end(sock):
    return b"".join(iter(lambda: sock.recv(65536), b""))


def fetch(client, method, path, body=None, headers=None):
    client.request(method, path, body, headers or {})
    response = client.getresponse()
    return response.status, response.read()


class Http2Client:
    """Built on h2, which shares no running code with the server's side."""

    def __init__(self, sock):
        self.sock = sock
        config = h2.config.H2Configuration(
            header_encoding="utf-8", validate_outbound_headers=False, normalize_outbound_headers=False
        )
        self.h2 = h2.connection.H2Connection(config)
        self.events = []
        self.acknowledging = True
        self.h2.initiate_connection()
        self.flush()

    def flush(self):
        self.sock.sendall(self.h2.data_to_send())

    def open(self, method, path, headers=(), end=True):
        """Queue a request's headers, without sending them yet."""
        stream = self.h2.get_next_available_stream_id()
        pseudo = [(":method", method), (":scheme", "https"), (":authority", "localhost"), (":path", path)]
        self.h2.send_headers(stream, [*pseudo, *headers], end_stream=end)
        return stream

    def upload(self, stream, body, end=True):
        rest = memoryview(body)
        while rest:
            size = min(self.h2.local_flow_control_window(stream), self.h2.max_outbound_frame_size)
            if size:
                self.h2.send_data(stream, bytes(rest[:size]))
                rest = rest[size:]
            else:
                self.receive()
        if end:
            self.h2.end_stream(stream)
        self.flush()

    def request(self, method, path, body=b"", headers=()):
        stream = self.open(method, path, headers, end=not body)
        self.upload(stream, body, end=bool(body))
        return stream

    def receive(self):
        self.flush()
        data = self.sock.recv(65536)
        if not data:
            raise EOFError
        for event in self.h2.receive_data(data):
            self.events.append(event)
            if isinstance(event, h2.events.DataReceived) and self.acknowledging:
                self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)

    def seen(self, kind, stream=None):
        return [e for e in self.events if isinstance(e, kind) and (stream is None or e.stream_id == stream)]

    def wait_for(self, kind, stream=None):
        while not self.seen(kind, stream):
            self.receive()
        return self.seen(kind, stream)[0]

    def headers(self, stream):
        return dict(self.wait_for(h2.events.ResponseReceived, stream).headers)

    def body_so_far(self, stream):
        return b"".join(event.data for event in self.seen(h2.events.DataReceived, stream))

    def answer(self, stream):
        self.wait_for(h2.events.StreamEnded, stream)
        return int(self.headers(stream)[":status"]), self.body_so_far(stream)

    def fetch(self, method, path, body=b"", headers=()):
        return self.answer(self.request(method, path, body, headers))
