"""The report of `mockarm chaos`."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from mockarm.journal.entries import short_name
from mockarm.report.capture import Capture, capture, versions
from mockarm.report.commands import Concealer, own_command
from mockarm.report.shapes import Report, Run
from mockarm.runner.repro.evidence import error_lines
from mockarm.runner.sweep.table import tally
from mockarm.runner.sweep.trial import KEPT_OUTPUT, Trial

if TYPE_CHECKING:
    from mockarm.runner.toolchains import Toolchain
    from mockarm.server import Server


class Captures:
    """Give `observe` to the sweep, and ask for the `report` at its end."""

    def __init__(self) -> None:
        self._taken: list[tuple[Trial, Capture]] = []

    def observe(self, trial: Trial, server: Server) -> None:
        taken = server.call(partial(capture, server.emulator.main))
        if self._taken and not trial.is_bad:  # forty times the same bodies would make the file too large to attach
            cited = {number for finding in taken.record.findings for number in finding.exchanges}
            for exchange in taken.record.exchanges:
                if not exchange.faults and exchange.number not in cited:
                    exchange.request = exchange.response = None
        self._taken.append((trial, taken))

    def report(self, trials: Sequence[Trial], toolchain: Toolchain | None) -> Report:
        command = own_command()
        hide = Concealer((secret for _, taken in self._taken for secret in taken.secrets), [command])
        by_trial = {id(trial): taken for trial, taken in self._taken}
        known = versions(by_trial[id(trials[0])].record, toolchain)
        bad = sum(trial.is_bad for trial in trials)
        return Report(
            title=hide.command(command[command.index("--") + 1 :]),
            verdict=f"broke in {bad} of {len(trials) - 1}" if bad else "survived",
            tone="bad" if bad else "good",
            description=f"One run with no faults, then one under each profile: {tally(trials[1:])}",
            command=hide.command(command),
            runs=[_run(trial, by_trial[id(trial)], known, hide) for trial in trials],
            opens_with=None,
        )


def _run(trial: Trial, taken: Capture, known: dict[str, str], hide: Concealer) -> Run:
    notes = {
        "Fired": ", ".join(f"{rule} ({count:,})" for rule, count in trial.faults.items()),
        "A rerun without the fault": {None: "", True: "succeeds", False: "fails too"}[trial.rerun_heals],
        "Left out of Terraform's state": ", ".join(map(short_name, trial.left_out_of_state or ())),
    }
    # Long output has been cut, and half a secret in its first line would not be recognised.
    output = hide.text(trial.output.partition("\n")[2] if len(trial.output) > KEPT_OUTPUT / 2 else trial.output)
    return Run(
        name=trial.name,
        outcome=trial.outcome,
        tone="bad" if trial.is_bad else "good" if trial.outcome == "survived" else "neutral",
        reason=hide.text(trial.detail),
        evidence=error_lines(output),
        versions=known,
        profiles=list(map(hide.text, taken.profiles)),
        seed=taken.seed,
        command=hide.command(shlex.split(trial.repeat or "")),
        steps=[hide.text(f"{name}: {note}") for name, note in notes.items() if note],
        output=output,
        ended=taken.ended,
        record=taken.record,
    )
