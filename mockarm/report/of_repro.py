"""The report of `mockarm repro`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from mockarm.report.capture import versions
from mockarm.report.commands import Concealer, own_command
from mockarm.report.shapes import Report, Run, Tone
from mockarm.runner.repro.case import Case
from mockarm.runner.repro.text import step_line
from mockarm.runner.repro.trial import Trial
from mockarm.runner.repro.verdict import Result, Verdict, overall

_TONES: dict[Verdict, Tone] = {
    Verdict.REPRODUCED: "bad",
    Verdict.NOT_REPRODUCED: "good",
    Verdict.COULD_NOT_RUN: "neutral",
}
_KEPT_OUTPUT = 8000


def report_of_repro(case: Case, results: Sequence[Result]) -> Report:
    command = own_command()
    trials = [trial for result in results for trial in (result.trial, result.control) if trial]
    steps = [shlex.split(step.command) for trial in trials for step in trial.steps]
    environments = [case.recipe.env, case.recipe.control.env, *(step.env for step in case.recipe.step)]
    variables = [f"{name}={value}" for env in environments for name, value in env.items()]
    hide = Concealer((secret for trial in trials for secret in trial.secrets), [command, variables, *steps])
    verdict = overall(results)
    return Report(
        title=case.name,
        verdict=verdict,
        tone=_TONES[verdict],
        description=case.recipe.description,
        explanation=" ".join(case.recipe.explanation.split()) if verdict == Verdict.REPRODUCED else "",
        link=case.recipe.report,
        command=hide.command(command),
        runs=[run for result in results for run in _runs(case, result, hide)],
        opens_with=0 if len(results) == 1 else None,
    )


def _runs(case: Case, result: Result, hide: Concealer) -> Iterator[Run]:
    run = Run(
        name=f"azurerm {result.provider}" if result.provider else case.name,
        outcome=result.verdict,
        tone=_TONES[result.verdict],
        reason=hide.text(result.reason),
        evidence=list(map(hide.text, result.evidence)),
        versions=versions(result.trial.record if result.trial else None, result.toolchain),
        profiles=[],
        seed=case.recipe.seed,
    )
    yield _with_trial(run, result.trial, hide) if result.trial else run
    if control := result.control:
        passed = control.complete and control.steps[-1].passed
        run = replace(
            run,
            name=f"{run.name}, control",
            outcome="passed" if passed else "failed",
            tone="good" if passed else "bad",
            reason=case.recipe.control.description,
            evidence=[],
            versions=versions(control.record, None) if case.recipe.control.provider else run.versions,
        )
        yield _with_trial(run, control, hide)


def _with_trial(run: Run, trial: Trial, hide: Concealer) -> Run:
    steps = [replace(step, command=hide.command(shlex.split(step.command))) for step in trial.steps]
    return replace(
        run,
        profiles=list(dict.fromkeys(hide.text(profile) for step in steps for profile in step.profiles)),
        steps=[hide.text(step_line(step)).strip() for step in steps],
        output=hide.text(steps[-1].output)[-_KEPT_OUTPUT:],
        ended=trial.ended,
        record=trial.record,
    )
