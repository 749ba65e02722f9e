"""The in-process client, aimed at the emulator of a running server."""

from tests.inprocess import Azure


def azure_of(server):
    return Azure(server.emulator.main.arm, lambda request: server.call(lambda: server.emulator.handle(request)))
