"""What `terraform` and `tofu` are on a child's PATH: a script that isolates state and then becomes the real program.

It runs before every Terraform command, so it and what it imports keep to light modules of the standard library.
"""

import os
import re
import shlex
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from mockarm.problem import Problem
from mockarm.runner.terraform import error_copy
from mockarm.runner.terraform.invocation import Invocation

FOLDER = "mockarm-shims"
_BY_PATH = "mockarm-isolated"


def write_shims(parent: Path, path: Sequence[str]) -> Path:
    """The folder to put before `path`. A program that is not installed gets no shim, as scripts test which there is."""
    code = f"import sys; sys.path.append({str(Path(__file__).parents[3])!r}); from {__name__} import main; main()"
    start = shlex.join([sys.executable, "-I", "-c", code])
    folder = parent / FOLDER
    folder.mkdir(exist_ok=True)
    present = [name for name in ("terraform", "tofu") if shutil.which(name, path=os.pathsep.join(path))]
    for name, program in {_BY_PATH: "", **{name: name for name in present}}.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {start} {program} "$@"\n', encoding="utf-8")
        (folder / name).chmod(0o755)
    return folder


def without_shims(env: Mapping[str, str]) -> list[str]:
    folders = env.get("PATH", os.defpath).split(os.pathsep)
    return [folder for folder in folders if os.path.basename(folder) != FOLDER]


def is_terraform(program: str) -> bool:
    return bool(re.fullmatch(r"(terraform|tofu|opentofu)([-_.]?v?\d[\d.]*)?", os.path.basename(program)))


def through_shim(command: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """The command, sent through the shim if it calls Terraform by a path or by a name with a version in it."""
    if is_terraform(command[0]):
        return [shutil.which(_BY_PATH, path=env["PATH"]) or _BY_PATH, *command]
    return list(command)


def main() -> None:
    program, *words = sys.argv[1:]
    try:
        terraform = shutil.which(program, path=os.pathsep.join(without_shims(os.environ)))
        if terraform is None:
            raise Problem(f"cannot find '{program}'. Install it, or let 'mockarm run --provider-version 4' bring one.")
        invocation = Invocation(os.path.abspath(terraform), words, Path.cwd(), os.environ)
    except Problem as problem:
        print(f"mockarm: {problem}", file=sys.stderr)
        sys.exit(2)
    if invocation.runs_providers and (copy := os.environ.get(error_copy.VARIABLE)):
        error_copy.start(copy)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited.
    os.chdir(invocation.cwd)
    os.execve(invocation.argv[0], invocation.argv, invocation.env)
