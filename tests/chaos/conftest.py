import pytest

from mockarm.arm.call import parse_call
from mockarm.sandbox import Sandbox
from mockarm.server import Server
from mockarm.settings import Settings
from tests.chaos.rig import Client, stop_time


@pytest.fixture
def new_client():
    def build(subscription=None, **settings):
        sandbox = Sandbox(Settings(**settings), **({"subscription": subscription} if subscription else {}))
        stop_time(sandbox.clock)
        return Client(sandbox, lambda request: sandbox.handle(parse_call(request))).network()

    return build


@pytest.fixture
def client(new_client):
    return new_client()


@pytest.fixture
def server():
    with Server() as running:
        yield running
