"""What a benchmark reports."""

import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

HEADING = "| Work | Measured | Ratio | Target | Met |\n|---|---|---|---|---|"


class Figure(NamedTuple):
    work: str
    measured: str
    ratio: float | None = None
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}x"
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {self.work} | {self.measured} | {ratio} | {self.target} | {verdict} |"


def against(work: str, seconds: float, floor: float, at_most: float | None = None) -> Figure:
    ratio, measured = seconds / floor, f"{duration(seconds)} against {duration(floor)}"
    return Figure(work, measured, ratio, *((f"{at_most:g}x", ratio <= at_most) if at_most else ()))


def timed(work: str, seconds: float, at_most: float | None = None) -> Figure:
    return Figure(work, duration(seconds), None, *((duration(at_most), seconds <= at_most) if at_most else ()))


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.0009995 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def wall(step: Callable[[], object]) -> float:
    started = time.perf_counter()
    step()
    return time.perf_counter() - started


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """They take turns, so that a busy moment of the machine does not fall on one of them alone."""
    return [median(values) for values in zip(*[[step() for step in measures] for _ in range(rounds)], strict=True)]
