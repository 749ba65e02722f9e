"""The error that people see."""

from collections.abc import Iterable


class Problem(Exception):
    """Something the user can put right. Its text names the cause and the cure, in one or two lines."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence naming the nearest valid word, with a leading space; empty if none is near."""
    from difflib import get_close_matches

    by_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_case, n=1, cutoff=0.5)
    return f" Did you mean '{by_case[nearest[0]]}'?" if nearest else ""
