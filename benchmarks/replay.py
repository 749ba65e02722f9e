"""Terraform's floor: a server that checks nothing, and replays what an emulator answered to the same configuration."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from mockarm.emulator import Emulator
from mockarm.messages import App, Outcome, Request, Response
from mockarm.runner.environment import Target
from mockarm.settings import Settings
from mockarm.wire import sockets
from mockarm.wire.certificates import ensure_certificates
from mockarm.wire.thread import ServingThread
from mockarm.wire.tls import server_context


class Canned:
    """Answers by method and path, and by whether that path has been written.

    Terraform's order differs on each run, so a read shows the properties of the last PUT over its canned body.
    """

    def __init__(self) -> None:
        self.recording: Emulator | None = Emulator(Settings())
        """Set it to `None` to replay."""
        self._answers: dict[tuple[str, str, bool], Outcome] = {}
        self._written: dict[str, bytes] = {}

    def handle(self, request: Request) -> Outcome:
        method, path = request.method, request.path.lower()
        key = method, path, path in self._written
        if method == "PUT":
            self._written[path] = request.body
        elif method == "DELETE":
            self._written.pop(path, None)
        if self.recording:
            answer = self.recording.handle(request)
            self._answers.setdefault(key, answer)
            return answer
        answer = self._answers[key]
        if method != "GET" or path not in self._written:
            return answer
        body = json.loads(answer.body)
        body["properties"] |= json.loads(self._written[path]).get("properties", {})
        return Response(answer.status, answer.headers, json.dumps(body).encode())

    def refused(self, authority: str) -> None:
        pass


@contextmanager
def serving(app: App) -> Iterator[Target]:
    """On mockarm's own listener, since Terraform needs its proxy and certificates."""
    certificates, bound = ensure_certificates(), sockets.bind("127.0.0.1", 0)
    url = f"https://localhost:{bound[0].getsockname()[1]}"
    thread = ServingThread(lambda alarm: nullcontext(app), bound, server_context(certificates.server))
    try:
        yield Target(url, certificates.ca)
    finally:
        thread.stop()
