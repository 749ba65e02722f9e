"""The wire as independent HTTP/2 and TLS implementations see it."""

import os
import subprocess

import pytest

from mockarm.messages import CutResponse, ResetStream, Response
from tests.wire.rig import BODY, OK

ARM = "https://management.azure.com"


@pytest.fixture
def run(program, rig):
    def run(name, *arguments):
        environment = {"PATH": os.environ["PATH"], "NODE_EXTRA_CA_CERTS": str(rig.ca)}
        done = subprocess.run([program(name), *arguments], capture_output=True, text=True, timeout=60, env=environment)
        return done.stdout + done.stderr

    return run


@pytest.fixture
def curl(run, rig):
    return lambda *arguments: run("curl", "-qsS", "--cacert", rig.ca, "-x", f"127.0.0.1:{rig.port}", *arguments)


@pytest.mark.parametrize(("flag", "protocol"), [("--http2", "h2"), ("--http1.1", "http/1.1")])
def test_curl_reaches_azure_through_the_proxy(curl, rig, flag, protocol):
    assert curl(flag, "-d", "hello", ARM) == "hello"
    assert (rig.requests[0].protocol, rig.requests[0].origin) == (protocol, ARM)


def test_curl_shows_the_reset(curl, rig):
    rig.outcomes["/"] = lambda: ResetStream(0xD) if rig.requests[-1].protocol == "h2" else OK
    output = curl("-v", "--http2", ARM)
    # Having been told, curl asks again in HTTP/1.1.
    assert "HTTP_1_1_REQUIRED" in output or "Downgrades to HTTP/1.1" in output
    assert BODY.decode() in output


@pytest.mark.parametrize("outcome", [ResetStream(0xD), CutResponse(OK, 7, ResetStream(0xD))])
def test_nghttp_shows_the_reset(run, rig, outcome):
    rig.outcomes["/"] = outcome
    assert "error_code=HTTP_1_1_REQUIRED(0x0d)" in run("nghttp", "-v", rig.url)


def test_node_trusts_the_certificate_and_speaks_http2(run, rig):
    rig.outcomes["/"] = OK
    script = "const c = http2.connect(process.argv[1]); c.request().on('end', () => c.close()).pipe(process.stdout)"
    assert run("node", "-e", script, rig.url) == BODY.decode()


@pytest.mark.parametrize("size", [100, 70_000])
def test_h2load_gets_no_error_with_100_streams(run, rig, size):
    rig.outcomes["/"] = Response(200, {}, bytes(size))
    output = run("h2load", "-n1000", "-c2", "-m100", "-w16", "-W17", rig.url)
    assert "Application protocol: h2" in output
    assert "1000 succeeded, 0 failed, 0 errored" in output
