"""Searching mixes of faults that are harmless alone, and shrinking one that is not."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from mockarm.chaos.profiles import Profile, Rule, dump
from mockarm.problem import Problem
from mockarm.runner.sweep.sweep import Sweep
from mockarm.runner.sweep.trial import Trial

MIX_SIZE = 5

Rules = dict[str, Rule]


def try_mix(sweep: Sweep, pool: Sequence[Profile], folder: Path, seed: int) -> Trial:
    """Run this seed's mix. If that goes badly, the result is that of the fewest rules which do so too, saved."""
    mix = random.Random(seed).sample(pool, min(MIX_SIZE, len(pool)))
    rules = {origin: rule for profile in mix for origin, rule in profile.rules.items()}
    name = f"mix-{seed}"

    def attempt(chosen: Rules) -> Trial:
        return sweep.under(f"{name}.toml", seed, {f"{name}.toml": dump(chosen, "")})

    trial = first = attempt(rules)
    if not first.is_bad:
        first.detail = ", ".join(profile.name for profile in mix)
        return first

    def still_bad(chosen: Rules) -> bool:
        nonlocal trial
        try:
            smaller = attempt(chosen)
        except Problem:  # a rule that releases a gate cannot do without the gate
            return False
        trial = smaller if smaller.outcome == first.outcome else trial
        return trial is smaller

    fired = {label.partition("/")[2] for label in first.faults}
    rules = shrink(rules, {origin for origin in rules if origin.replace("/", ".") in fired}, still_bad)
    description = f"With --seed {seed}, the command {first.outcome} under {' and '.join(rules)}."
    trial.detail = f"{' + '.join(rules)}: {trial.detail}"
    trial.repeat = sweep.repeat_command(str(_save(folder, name, dump(rules, description))), seed)
    return trial


def shrink(rules: Rules, suspects: set[str], still_bad: Callable[[Rules], bool]) -> Rules:
    """Go down to the suspects if that is enough, then drop one rule at a time until none can go."""
    if suspects and len(suspects) < len(rules) and still_bad(kept := {it: rules[it] for it in rules if it in suspects}):
        rules = kept
    needed: set[str] = set()
    while len(rules) > 1 and (origin := next((it for it in rules if it not in needed), None)):
        if still_bad(rest := {it: rule for it, rule in rules.items() if it != origin}):
            rules, needed = rest, set()  # what was needed may only have been needed against this one
        else:
            needed.add(origin)
    return rules


def _save(folder: Path, name: str, text: str) -> Path:
    """An earlier file is never overwritten."""
    paths = (folder / f"{name}{f'-{number}' if number > 1 else ''}.toml" for number in itertools.count(1))
    try:
        path = next(path for path in paths if not path.exists() or path.read_bytes() == text.encode())
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except OSError as error:
        raise Problem(
            f"cannot save a profile in {folder}: {error.strerror}. Name another folder with --save."
        ) from None
    return path
