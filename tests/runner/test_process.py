import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from mockarm.problem import Problem
from mockarm.runner.process import run


def is_gone(pid):
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


def shell(script, **options):
    return run(["sh", "-c", script], env=os.environ, **options)


def test_both_streams_are_captured_in_order_with_the_status(capfd):
    finished = shell("echo one; echo two >&2; echo three; exit 3", echo=True)
    assert (finished.status, finished.output, finished.ended) == (3, "one\ntwo\nthree\n", None)
    assert capfd.readouterr().err == finished.output


def test_a_timeout_ends_the_command():
    finished = shell("sleep 600", timeout=0.1)
    assert (finished.status, finished.ended) == (128 + signal.SIGKILL, "timeout")


def test_a_watcher_ends_even_descendants_in_another_session():
    finished = shell("setsid sh -c 'echo $$; exec sleep 600' & wait", watch=lambda child: "\n" in child.output())
    assert finished.ended == "watch"
    assert is_gone(int(finished.output))


def test_what_a_command_leaves_running_is_ended():
    assert is_gone(int(shell("sleep 600 & echo $!").output))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_us_leaves_no_child_behind(number):
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from mockarm.runner.process import run\n"
        "run(['/bin/sleep', '600'], env={}, watch=lambda child: print(child.pid, flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        pid = int(parent.stdout.readline())
        parent.send_signal(number)
        parent.wait()
    assert is_gone(pid)


def test_an_interrupt_while_the_child_is_starting_leaves_nothing_behind(monkeypatch):
    started = []

    class InterruptedPopen(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self.pid)
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(subprocess, "Popen", InterruptedPopen)
    with pytest.raises(SystemExit):
        shell("sleep 600")
    assert is_gone(*started)


def test_a_missing_program_is_named():
    with pytest.raises(Problem, match="cannot run 'no-such-program'"):
        run(["no-such-program"], env={})
