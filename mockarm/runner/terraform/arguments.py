"""Terraform's command line, read as Go's flag package reads it: one dash or two, and `=value` or a second word."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from mockarm.problem import Problem

STATE_FLAGS = ("state", "state-out", "backup", "backup-out")
_BACKEND_FLAGS = ("backend", "cloud", "backend-config", "reconfigure", "migrate-state", "force-copy")
_TAKING_A_VALUE = (*STATE_FLAGS, "backend-config")
_WITH_SUBCOMMANDS = ("state", "workspace", "env", "providers", "metadata")


class CommandLine(NamedTuple):
    options: list[str]
    """What comes before the command, such as -chdir."""
    command: list[str]
    """Such as `apply` or `state mv`; empty for `terraform -help`."""
    rest: list[str]

    @property
    def chdir(self) -> str:
        return [".", *(word.removeprefix("-chdir=") for word in self.options if word.startswith("-chdir="))][-1]


def parse(words: Sequence[str], env: Mapping[str, str]) -> CommandLine:
    """The command line with TF_CLI_ARGS and TF_CLI_ARGS_command merged in, as Terraform would merge them."""
    start = next((index for index, word in enumerate(words) if word and not word.startswith("-")), len(words))
    command, rest = list(words[start : start + 1]), list(words[start + 1 :])
    if command and command[0] in _WITH_SUBCOMMANDS and rest and not rest[0].startswith("-"):
        command.append(rest.pop(0))
    names = [f"TF_CLI_ARGS_{'_'.join(command).replace('-', '_')}", "TF_CLI_ARGS"]
    extra = [word for name in names for word in split(name, env.get(name, ""))]
    return CommandLine(list(words[:start]), command, extra + rest)


def split(variable: str, value: str) -> list[str]:
    try:
        return shlex.split(value)
    except ValueError as error:
        raise Problem(f"cannot read {variable}: {str(error).lower()}. Correct its quoting, or unset it.") from None


def rewrite(words: Sequence[str], flags: Collection[str], change: Callable[[str], str | None]) -> list[str]:
    """Give each of these flags the value that `change` makes of its own; None drops the flag."""
    result: list[str] = []
    remaining = iter(words)
    for word in remaining:
        flag, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-") or flag not in flags:
            result.append(word)
            continue
        if not equals and flag in _TAKING_A_VALUE:
            value = next(remaining, "")
        if (changed := change(value)) is not None:
            result.append(f"-{flag}={changed}")
    return result


def without(words: Sequence[str], flags: Collection[str]) -> list[str]:
    return rewrite(words, flags, lambda _: None)


def without_backend(words: Sequence[str]) -> list[str]:
    """Arguments with which `init` installs modules and providers, and neither opens nor migrates a backend."""
    return ["-backend=false", *without(words, _BACKEND_FLAGS)]


def variable_flags(words: Sequence[str]) -> list[str]:
    """Each -var and -var-file, with its value."""
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if re.match(r"--?var(-file)?(=|$)", word) or re.fullmatch(r"--?var(-file)?", before)
    ]
