"""Which trials a sweep holds, and in what order."""

from collections.abc import Generator, Mapping, Sequence
from functools import partial
from pathlib import Path

from mockarm.chaos.choice import bundled_names
from mockarm.chaos.profiles import Profile, load
from mockarm.runner.sweep.mixes import try_mix
from mockarm.runner.sweep.sweep import Sweep
from mockarm.runner.sweep.trial import Trial


def choose(texts: Sequence[str], store_unknown: bool) -> dict[str, Profile]:
    """Those that were named or, by default, every bundled one that needs nobody to release it."""
    loaded = {text: load(text, store_unknown=store_unknown) for text in texts or bundled_names()}
    return {text: profile for text, profile in loaded.items() if texts or not profile.file.manual}


def trials_of(
    sweep: Sweep, profiles: Mapping[str, Profile], seed: int, mixes: int, save: Path
) -> Generator[Trial, None, None]:
    """The clean run, each profile alone, and then mixes of those that did no harm alone."""
    yield sweep.clean()
    harmless = []

    def alone(text: str) -> Trial:
        trial = sweep.under(text, seed)
        if not trial.is_bad:
            harmless.append(text)
        return trial

    yield from sweep.each(alone, profiles)
    if pool := [profile for text, profile in profiles.items() if text in harmless]:
        yield from sweep.each(partial(try_mix, sweep, pool, save), range(seed + 1, seed + 1 + mixes))
