"""The command that repeats a run, and keeping secrets out of it and out of what it printed."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import click

from mockarm.journal.redact import HIDDEN, Redactor, is_secret_name

_ONLY_ABOUT_OUTPUT = ("reports", "junit", "as_json", "echo")
_VALUE = r"""('[^']*'|"[^"]*"|[^\s'"]+)"""
_NAMED_VALUES = (
    re.compile(rf"(?<![\w-])(--?[\w-]+) +(?=(?!-){_VALUE})"),  # --password x
    re.compile(rf"(?<![\w-])([\w-]+)=(?={_VALUE})"),  # admin_password=x
    re.compile(r'"([\w-]+)": *(?=("[^"]*"))'),  # "sharedKey": "x"
    re.compile(r"(?i)(authorization): *(?=(?:bearer |basic )?([^\s'\"]+))"),
)
_SHORTEST_ECHO = 6
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def own_command() -> list[str]:
    """The mockarm command that is running, without the options that only say where its results go."""
    context, options, arguments = click.get_current_context(), [], []
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in _ONLY_ABOUT_OUTPUT or context.get_parameter_source(name) != click.core.ParameterSource.COMMANDLINE:
            continue
        value = context.params[name]
        values = value if isinstance(value, tuple) else (value,)
        if isinstance(parameter, click.Argument):
            arguments += [*["--"] * (parameter.nargs < 0), *map(str, values)]
        else:
            for item in values:
                options += [parameter.opts[0], *([] if item is True else [str(item)])]
    return ["mockarm", context.info_name or "", *options, *arguments]


class Concealer:
    """Hides the secrets that the server saw, and those that a command gives under a telling name."""

    def __init__(self, secrets: Iterable[str], commands: Iterable[Sequence[str]]) -> None:
        named = {value for words in commands for pair in pairwise(["", *words]) for value in _named_secrets(*pair)}
        self._redactor = Redactor({*secrets, *(value for value in named if len(value) >= _SHORTEST_ECHO)})

    def text(self, text: str) -> str:
        return self._redactor.text(_COLOURS.sub("", text))

    def command(self, words: Sequence[str]) -> str:
        return shlex.join(self._word(before, word) for before, word in pairwise(["", *words]))

    def _word(self, before: str, word: str) -> str:
        """A secret that is too short to look for in other text is still hidden where it is given."""
        word = self.text(word)
        for value in filter(None, _named_secrets(before, word)):
            word = re.sub(rf"(?<![\w-]){re.escape(value)}(?![\w-])", HIDDEN, word)
        return word


def _named_secrets(before: str, word: str) -> Iterator[str]:
    name, _, value = word.partition("=")
    if re.fullmatch(r"--?[\w-]+", before) and is_secret_name(before) and not word.startswith("-"):
        yield word
    elif re.fullmatch(r"[\w-]+", name) and is_secret_name(name) and before != "-c":  # after -c comes a script
        yield value
    for pattern in _NAMED_VALUES:  # within a script, or a word such as -var=password=x
        yield from (value.strip("'\"") for name, value in pattern.findall(word) if is_secret_name(name))
