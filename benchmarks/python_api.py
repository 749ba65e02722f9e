"""Wall time of the Python API, and of the pytest fixture."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import mockarm
from benchmarks import estate
from benchmarks.client import Client
from benchmarks.figures import Figure, medians, timed, wall
from benchmarks.requests import NETWORKS

TESTS = 300


def api() -> Iterator[Figure]:
    def toggle() -> None:
        with azure.faults("flaky"):
            pass

    with tempfile.TemporaryDirectory() as folder, mockarm.start(state=Path(folder, "state")) as azure:
        client, snapshot = Client(int(azure.url.rpartition(":")[2])), Path(folder, "snapshot.json")
        client.send(estate.PUT_GROUP)
        client.send_all(map(estate.put_network, range(NETWORKS)))
        steps = {
            "`mockarm.start()` and `close()`, once imported": lambda: mockarm.start().close(),
            "`with azure.faults(...)`": toggle,
            "`azure.journal()` of 1,000 exchanges": azure.journal,
            "`azure.export_state()` of 5,000 resources": lambda: azure.export_state(snapshot),
            "`azure.sandbox(load=...)` of those": lambda: azure.sandbox(load=[snapshot]).close(),
        }
        for work, step in steps.items():
            yield timed(work, *medians(5, partial(wall, step)))
        azure.close()
        reopen = partial(wall, lambda: mockarm.start(state=Path(folder, "state")).close())
        yield timed("`mockarm.start(state=...)` on a folder of those, and `close()`", *medians(5, reopen))


def fixture() -> Iterator[Figure]:
    runs = [partial(_pytest, count, name) for count in (1, TESTS + 1) for name in ("mockarm", "request")]
    one, one_without, many, many_without = medians(3, *runs)
    yield timed("The pytest fixture, for the first test", one - one_without)
    yield timed("The pytest fixture, for each further test", ((many - one) - (many_without - one_without)) / TESTS)


def _pytest(count: int, fixture_name: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        tests = (f"def test_{number}({fixture_name}): pass\n" for number in range(count))
        Path(folder, "test_empty.py").write_text("".join(tests))
        argv = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", "mockarm.testing.plugin"]
        return wall(lambda: subprocess.run(argv, cwd=folder, check=True, capture_output=True))
