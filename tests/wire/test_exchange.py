"""What holds on every protocol."""

import json
import os
import time

from mockarm.clock import Signal
from mockarm.messages import MAX_BODY_BYTES, Response, SlowResponse, Wait
from tests.wire.rig import BODY, OK


def fired():
    signal = Signal()
    signal.fire()
    return signal


def test_the_app_sees_the_request_as_it_was_sent(rig, ask):
    assert ask("PUT", "//a/b%2Fc?api-version=1&x=%20", b"{}") == (200, b"{}")
    request = rig.requests[0]
    assert (request.method, request.path, request.query) == ("PUT", "//a/b%2Fc", "api-version=1&x=%20")
    assert request.host.startswith("localhost")


def test_requests_on_one_connection_share_its_number(rig, ask):
    ask("GET", "/")
    ask("GET", "/")
    rig.http2().fetch("GET", "/")
    first, second, other = (request.connection for request in rig.requests)
    assert first == second != other


def test_the_largest_body_travels_both_ways(ask):
    body = os.urandom(MAX_BODY_BYTES)
    assert ask("PUT", "/", body) == (200, body)


def test_one_byte_more_is_refused_in_arms_words(rig, ask):
    status, body = ask("PUT", "/", bytes(MAX_BODY_BYTES + 1))
    assert (status, json.loads(body)["error"]["code"]) == (413, "RequestEntityTooLarge")
    assert not rig.requests


def test_head_and_no_content_carry_no_body(rig, ask):
    rig.outcomes = {"/ok": OK, "/empty": Response(204, {}, b"ignored")}
    assert ask("HEAD", "/ok") == (200, b"")
    assert ask("GET", "/empty") == (204, b"")
    assert ask("GET", "/ok") == (200, BODY)


def test_waits_are_followed_to_the_answer(rig, ask):
    rig.outcomes["/"] = Wait(fired(), lambda: Wait(fired(), lambda: OK))
    assert ask("GET", "/") == ask("GET", "/") == (200, BODY)


def test_a_slow_response_arrives_whole_and_no_sooner(rig, ask):
    rig.outcomes["/"] = SlowResponse(OK, 0.2)
    start = time.monotonic()
    assert ask("GET", "/") == (200, BODY)
    assert time.monotonic() - start > 0.15


def test_an_exception_in_the_app_is_a_500_and_the_connection_lives_on(rig, ask, caplog):
    def fail():
        raise KeyError("a secret")

    rig.outcomes = {"/now": fail, "/later": Wait(fired(), fail)}
    for path in rig.outcomes:
        status, body = ask("GET", path)
        assert (status, json.loads(body)["error"]["code"]) == (500, "MockarmInternalError")
        assert b"secret" not in body
    assert ask("PUT", "/", b"alive") == (200, b"alive")
    assert "KeyError" in caplog.text
