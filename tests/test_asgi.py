"""`mockarm.asgi:app` under hypercorn, as the docs start it."""

import os
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from mockarm.settings import DEFAULT_SUBSCRIPTION
from mockarm.wire.certificates import ensure_certificates

GROUP = f"/subscriptions/{DEFAULT_SUBSCRIPTION}/resourceGroups/demo?api-version=2022-09-01"


@contextmanager
def hypercorn(**variables):
    with socket.create_server(("127.0.0.1", 0)) as bound:
        command = "hypercorn --config python:mockarm.wire.hypercorn --workers 0 mockarm.asgi:app --bind"
        with subprocess.Popen(
            [sys.executable, "-m", *command.split(), f"fd://{bound.fileno()}"],
            pass_fds=[bound.fileno()],
            env=os.environ | variables,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                yield process, f"https://127.0.0.1:{bound.getsockname()[1]}"
            finally:
                process.kill()


def client_of(url, http2=False):
    context = ssl.create_default_context(cafile=ensure_certificates().ca)
    headers = {"Authorization": "Bearer any"}
    return httpx.Client(base_url=url, verify=context, http2=http2, headers=headers, trust_env=False, timeout=60)


@pytest.fixture(scope="module")
def url():
    with hypercorn(MOCKARM_PROFILES="lowercase-ids slow-operations:duration=10ms") as (_, url):
        yield url


def test_both_protocols_reach_one_emulator(url):
    with client_of(url) as old, client_of(url, http2=True) as new:
        made, read = old.put(GROUP, json={"location": "westeurope"}), new.get(GROUP)
        rows = old.get("/_mockarm/journal").json()["exchanges"]
    assert (made.status_code, made.http_version, read.http_version) == (201, "HTTP/1.1", "HTTP/2")
    assert read.json()["location"] == "westeurope"
    assert [row["protocol"] for row in rows] == ["http/1.1", "h2"]


def test_a_fault_that_breaks_connections_is_refused_when_turned_on(url):
    with client_of(url) as client:
        assert "lowercase-ids" in client.get("/_mockarm/faults").text
        response = client.post("/_mockarm/faults", json={"profiles": ["half-rolled-out-http2"]})
    assert response.status_code == 400
    assert "ASGI" in response.text


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [({"MOCKARM_PROFILES": "half-rolled-out-http2"}, "ASGI"), ({"MOCKARM_SEED": "x"}, "MOCKARM_SEED")],
)
def test_bad_settings_stop_the_start(variables, complaint):
    with hypercorn(**variables) as (process, _):
        assert complaint in process.communicate(timeout=60)[1]
        assert process.returncode
