import os
import signal
import subprocess
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from mockarm.journal.reading import Reader
from mockarm.runner.process import kill, process_tree
from mockarm.runner.watchdog import Watchdog
from mockarm.server import Server
from tests.served import azure_of

PROVIDER = "terraform-provider-azurerm_v9.0.0"
PATIENCE = 0.2
LONG_ENOUGH = 1.3
"""For the watchdog to take the few samples that a hang needs."""


@pytest.fixture
def server():
    with Server() as running:
        azure_of(running)
        yield running


@pytest.fixture
def command():
    """`command((name, script), ...)` is a tree of shells that go by those names."""
    with ExitStack() as stack:

        def start(*programs):
            pids = []
            for name, script in programs:
                shell = stack.enter_context(
                    subprocess.Popen([name, "-c", script], executable="sh", stdin=subprocess.PIPE)
                )
                stack.callback(kill, process_tree(shell.pid))
                pids.append(shell.pid)
            return SimpleNamespace(pids=pids, processes=lambda: [one for pid in pids for one in process_tree(pid)])

        yield start


def kinds(server):
    return [finding.kind for finding in server.call(Reader(server.emulator.main).findings)]


def watch(server, watchdog, child, seconds):
    """What the watchdog last said, once it has found something or the time is up."""
    deadline, verdict = time.monotonic() + seconds, False
    while time.monotonic() < deadline and not kinds(server):
        verdict = watchdog(child)
        time.sleep(0.05)
    return verdict


@pytest.mark.parametrize("end_hang", [False, True])
def test_an_idle_provider_is_a_hang_and_is_ended_only_on_request(server, command, end_hang):
    watchdog = Watchdog(server, end_hang=end_hang, patience=PATIENCE)
    assert watch(server, watchdog, command((PROVIDER, "read _")), 60) is end_hang
    watchdog.conclude(130, "")
    assert kinds(server) == ["hang"]


@pytest.mark.parametrize("sequel", ["more requests", "success"])
def test_a_hang_is_withdrawn_if_the_command_carries_on(server, command, capsys, sequel):
    watchdog = Watchdog(server, announce=True, patience=PATIENCE)
    watch(server, watchdog, command((PROVIDER, "read _")), 60)
    assert "this may be a hang" in capsys.readouterr().err
    if sequel == "more requests":
        azure_of(server)
    watchdog.conclude(0 if sequel == "success" else 1, "")
    assert kinds(server) == []


@pytest.mark.parametrize(
    "programs",
    [
        [("terraform", "read _")],
        [(PROVIDER, "while :; do :; done")],
        [(PROVIDER, "read _"), ("terraform-provider-time", "read _")],
    ],
    ids=["at a prompt", "busy", "waiting for another provider"],
)
def test_a_quiet_command_that_is_not_stuck_is_no_hang(server, command, programs):
    watch(server, Watchdog(server, patience=PATIENCE), command(*programs), LONG_ENOUGH)
    assert kinds(server) == []


def test_a_provider_that_a_debugger_has_stopped_is_no_hang(server, command):
    child = command((PROVIDER, "read _"))
    os.kill(child.pids[0], signal.SIGSTOP)
    watch(server, Watchdog(server, patience=PATIENCE), child, LONG_ENOUGH)
    assert kinds(server) == []


@pytest.mark.parametrize("reason", ["a pending operation", "a known sleep"])
def test_a_provider_with_a_reason_to_wait_is_no_hang(server, command, reason):
    azure = azure_of(server)
    if reason == "a pending operation":
        server.call(lambda: server.emulator.main.faults.turn_on("slow-operations:duration=10m"))
        azure.try_put("routeTables/edge")
        azure.send("GET", "routeTables/other")
    else:
        azure.send("GET", azure.group, headers={"user-agent": "go-azure-sdk"})
    watch(server, Watchdog(server, patience=PATIENCE), command((PROVIDER, "read _")), LONG_ENOUGH)
    assert kinds(server) == []
