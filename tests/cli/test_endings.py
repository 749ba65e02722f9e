import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
from mockarm.cli import endings, faults, mockarm
{}
endings.run(mockarm, sys.argv[1:])
"""


def end(*arguments, before="", stdout=subprocess.PIPE):
    command = [sys.executable, "-c", PROGRAM.format(before), *arguments]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=60)
    return done.returncode, done.stderr


def raising(error):
    return f"def fail(**_): raise {error}\nfaults.status.callback = fail"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fault"], "Did you mean 'faults'?"),
        (["faults", "on"], "See `mockarm faults on --help`."),
        (["serve", "--port", "99999"], "99999 is not in the range"),
    ],
)
def test_a_misused_command_gets_two_lines(arguments, cause):
    status, errors = end(*arguments)
    assert (status, errors.count("\n")) == (2, 2)
    assert cause in errors


def test_help_is_a_success():
    assert end("faults", "--help") == (0, "")


def test_a_reader_that_has_left_ends_it_silently():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert end("faults", "schema", stdout=pipe) == (141, "")


def test_a_full_disk_gets_one_line():
    with open("/dev/full", "wb") as full:
        assert end("faults", "schema", stdout=full) == (2, "mockarm: No space left on device.\n")


def test_neither_ctrl_c_nor_a_bug_looks_like_a_verdict():
    assert end("faults", "status", before=raising("KeyboardInterrupt")) == (130, "\n")
    status, errors = end("faults", "status", before=raising("KeyError('lost')"))
    assert status == 2
    assert "KeyError: 'lost'" in errors


def test_a_shell_gets_its_completions(monkeypatch):
    monkeypatch.setenv("_MOCKARM_COMPLETE", "zsh_source")
    assert end() == (0, "")
