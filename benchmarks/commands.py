"""Wall time to a first answer, and of the commands that people type."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial

from benchmarks import estate
from benchmarks.client import Client
from benchmarks.figures import Figure, against, medians, timed, wall
from benchmarks.servers import MOCKARM, emulator

ROUNDS = 9


def start() -> Iterator[Figure]:
    def first_answer(durable: bool) -> float:
        started = time.perf_counter()
        with emulator(durable) as server:
            Client(server.port, connections=1).send(estate.PUT_GROUP)
            return time.perf_counter() - started

    # The interpreter's tidying up at its exit would flatter us.
    importing = partial(_run, sys.executable, "-c", "import aiohttp.web, os; os._exit(0)")
    floor, *ours = medians(ROUNDS, importing, partial(first_answer, False), partial(first_answer, True))
    for seconds, suffix in zip(ours, ("", ", durable"), strict=True):
        yield against(f"`serve` to its first answer{suffix}, against `import aiohttp.web`", seconds, floor, 1.25)


def cli() -> Iterator[Figure]:
    with emulator() as server:
        url = f"https://localhost:{server.port}"
        for words, target in (
            ("--help", 0.15),
            ("env", 0.15),
            ("faults on flaky", 0.15),
            ("run --fresh -- true", None),
        ):
            [seconds] = medians(ROUNDS, partial(_run, MOCKARM, *words.split(), MOCKARM_URL=url))
            yield timed(f"`mockarm {words}`", seconds, target)


def _run(*argv: str, **variables: str) -> float:
    return wall(lambda: subprocess.run(argv, env=os.environ | variables, check=True, capture_output=True))
