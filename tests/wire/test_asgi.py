"""The ASGI front end in this process. tests/test_asgi.py runs it under hypercorn."""

import asyncio
from contextlib import nullcontext

import httpx
import pytest

from mockarm.clock import Signal
from mockarm.messages import MAX_BODY_BYTES, SlowResponse, Wait
from mockarm.wire.asgi import AsgiApp
from tests.wire.rig import BODY, OK, Script


@pytest.fixture
def script():
    return Script()


def client_of(script, address="127.0.0.1", has_token=False):
    app = AsgiApp(lambda alarm: nullcontext(script), control_has_token=has_token)
    return httpx.AsyncClient(transport=httpx.ASGITransport(app, client=(address, 1)), base_url="https://a.example:1")


async def test_the_app_sees_the_request_as_it_was_sent(script):
    response = await client_of(script).put("/a%2Fb?x=%20", content=b"{}", headers={"X-One": "a"})
    (request,) = script.requests
    assert (response.content, request.origin, request.path, request.query) == (
        b"{}",
        "https://a.example:1",
        "/a%2Fb",
        "x=%20",
    )
    assert request.headers["x-one"] == "a"


async def test_a_wait_and_a_slow_response_are_followed(script):
    signal = Signal()
    script.outcomes["/"] = Wait(signal, lambda: SlowResponse(OK, 0.1))
    asyncio.get_running_loop().call_later(0.01, signal.fire)
    assert (await client_of(script).get("/")).content == BODY


async def test_a_client_that_leaves_abandons_its_wait(script):
    abandoned = []
    script.outcomes["/"] = Wait(Signal(), lambda: OK, lambda: abandoned.append(True))
    inbox = asyncio.Queue()
    for kind in ("http.request", "http.disconnect"):
        inbox.put_nowait({"type": kind})
    scope = {"type": "http", "method": "GET", "path": "/", "query_string": b"", "headers": [], "http_version": "1.1"}
    await AsgiApp(lambda alarm: nullcontext(script), control_has_token=False)(scope, inbox.get, None)
    assert abandoned == [True]


async def test_a_body_past_the_limit_is_refused(script):
    assert (await client_of(script).put("/", content=bytes(MAX_BODY_BYTES + 1))).status_code == 413
    assert not script.requests


@pytest.mark.parametrize(
    ("address", "has_token", "status"),
    [("192.0.2.1", False, 403), ("192.0.2.1", True, 200), ("::1", False, 200), ("::ffff:127.0.0.1", False, 200)],
)
async def test_another_machine_reaches_the_control_api_only_if_a_token_guards_it(script, address, has_token, status):
    response = await client_of(script, address, has_token).get("/_mockarm/faults", headers={"Host": "localhost"})
    assert response.status_code == status
