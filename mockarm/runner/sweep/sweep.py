"""The command once clean, then once under each profile."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mockarm.chaos.choice import parse_choice
from mockarm.problem import Problem
from mockarm.runner import process
from mockarm.runner.sweep.start import Session, Start
from mockarm.runner.sweep.trial import Trial, run_trial
from mockarm.server import Server

T = TypeVar("T")
R = TypeVar("R")

PATIENCE = 60.0
"""Seconds without progress, beyond the clean run's own pauses, after which a command counts as hung."""


class Sweep:
    def __init__(
        self,
        start: Start,
        run_options: Sequence[str],
        jobs: int,
        patience: float | None,
        observe: Callable[[Trial, Server], None] | None = None,
    ) -> None:
        """`run_options` are those that `mockarm run` needs to repeat a trial. `observe` sees each as it ends."""
        self._observe = observe
        self._start, self._run_options, self._jobs, self._patience = start, run_options, jobs, patience
        self._never_tracked: set[str] = set()

    def clean(self) -> Trial:
        """Sets the measure for the other trials."""
        with self._start.session(0) as session:
            trial = self._trial(session, "no faults")
            requests = session.server.emulator.main.journal.begun
        if trial.is_bad:
            raise Problem(
                f"the command {trial.outcome} with no fault on: {trial.detail[:300]}\n"
                "It must pass under `mockarm run` first, without asking questions (as with -auto-approve)."
            )
        if not requests:
            raise Problem(
                "the command asked nothing of Azure, so no fault could touch it.\n"
                "Give one that does, such as: mockarm chaos -- terraform apply -auto-approve"
            )
        self._patience = self._patience or PATIENCE + trial.longest_pause * self._jobs
        self._never_tracked = set(trial.left_out_of_state or ())
        trial.outcome, trial.left_out_of_state = "survived", trial.left_out_of_state and []
        return trial

    def under(self, profile: str, seed: int, files: Mapping[str, str] | None = None) -> Trial:
        with self._start.session(seed) as session:
            faults = session.server.emulator.main.faults
            session.server.call(lambda: faults.turn_on(profile, files=files))
            trial = self._trial(session, parse_choice(profile).name)
            if trial.left_out_of_state:
                trial.left_out_of_state = [id for id in trial.left_out_of_state if id not in self._never_tracked]
            if trial.is_bad or trial.left_out_of_state:
                trial.repeat = self.repeat_command(profile, seed)
            if trial.is_bad and not self._start.cancelled:
                session.server.call(lambda: faults.turn_off(faults.active))
                trial.rerun_heals = run_trial(session, "rerun", self._patience).status == 0
        return trial

    def repeat_command(self, profile: str, seed: int) -> str:
        options = [*["--fresh"] * self._start.is_empty, *self._run_options, *(["--seed", str(seed)] if seed else [])]
        return shlex.join(["mockarm", "run", *options, "-p", profile, "--", *self._start.argv])

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Several at a time, with the results in order. Close it to end whatever is still running."""
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                yield from pool.map(work, items)
            except BaseException:
                self._start.cancelled = True
                pool.shutdown(wait=False, cancel_futures=True)
                process.end_all()
                raise

    def _trial(self, session: Session, name: str) -> Trial:
        trial = run_trial(session, name, self._patience)
        if self._observe:
            self._observe(trial, session.server)
        return trial
