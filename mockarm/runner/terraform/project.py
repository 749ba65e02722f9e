"""Guarding the user's project against a Terraform that goes round the shim, as a script's absolute path does."""

import json
import os
import re
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mockarm.problem import Problem
from mockarm.runner.terraform import backend
from mockarm.runner.terraform.configuration import SUFFIXES, Configuration
from mockarm.runner.terraform.isolation import Isolation
from mockarm.runner.terraform.shim import without_shims
from mockarm.runner.terraform.stage import Stage

# Enough for a large repository. Each sealed file stays open, and the server needs descriptors too.
_MOST_FOLDERS = 2000
_MOST_STATE_FILES = 200
_LARGEST_SCRIPT = 256 * 1024
_STATE_FLAG = re.compile(r"""-state(?:-out)?[= ](?:(["'])(.+?)\1|([^\s"';&|)]+))""")
_NOT_SEARCHED = ("node_modules", "__pycache__", "site-packages")


class Project:
    """The configurations and real state files under a folder, nearest first."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.configurations: list[Path] = []
        self.state_files: list[Path] = []
        waiting = deque([str(root)])
        # What lies under these belongs to other projects, whose real runs must not be held up.
        is_shared = str(root) in (root.anchor, os.path.expanduser("~"), tempfile.gettempdir())
        for _ in range(1 if is_shared else _MOST_FOLDERS):
            if waiting:
                with suppress(OSError):
                    waiting.extend(self._search(waiting.popleft()))

    def _search(self, folder: str) -> list[str]:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
        if any(entry.name.endswith(SUFFIXES) for entry in entries):
            self.configurations.append(Path(folder))
        self.state_files += [Path(entry) for entry in entries if entry.name.endswith((".tfstate", ".tfstate.backup"))]
        return [
            entry.path for entry in entries if entry.is_dir(follow_symlinks=False) and entry.name not in _NOT_SEARCHED
        ]

    def prepare(self, isolation: Isolation, env: Mapping[str, str]) -> None:
        """Let such a Terraform find the providers and the emulated state, in the root and in initialised folders."""
        for folder in self.configurations:
            stage = Stage(isolation, folder)
            if folder == self.root or stage.their_data.is_dir():
                with suppress(OSError, Problem):  # Then Terraform stops there and asks for an init, which is safe.
                    stage.prepare_for_direct_calls(_backend_hash(stage, env))

    @contextmanager
    def sealed(self, subscription: str, command: Sequence[str]) -> Iterator[None]:
        """Hold the lock of every real state file, so that even `-state=FILE` cannot get at it."""
        with ExitStack() as seals:
            paths = [*self._named_state_files(command), *self.state_files][:_MOST_STATE_FILES]
            for path in {path.resolve() for path in paths}:
                with suppress(OSError):  # Unreadable, or locked by a real run that is under way.
                    seals.enter_context(_sealed(path, subscription.encode()))
            yield

    def _named_state_files(self, command: Sequence[str]) -> list[Path]:
        """Those that the command or its scripts spell out, wherever they are and whatever they are called."""
        texts = [" ".join(command)]
        for script in {self.root / word for word in [*command, "Makefile"]}:
            with suppress(OSError, ValueError):
                if script.is_file() and script.stat().st_size < _LARGEST_SCRIPT:
                    texts.append(script.read_text("utf-8"))
        values = [match[2] or match[3] for text in texts for match in _STATE_FLAG.finditer(text)]
        paths = [self.root / os.path.expanduser(os.path.expandvars(value)) for value in values]
        return list(filter(os.path.isfile, paths))


def _backend_hash(stage: Stage, env: Mapping[str, str]) -> int | None:
    if not Configuration(stage.folder, stage.data).may_have_backend:
        return None
    recorded = backend.recorded_hash(stage.their_data)
    terraform = shutil.which("terraform", path=os.pathsep.join(without_shims(env)))
    return backend.ask_hash(terraform, stage.folder, env) if recorded is None and terraform else recorded


@contextmanager
def _sealed(path: Path, subscription: bytes) -> Iterator[None]:
    import fcntl

    # Terraform shows this file's content to whoever finds the state locked.
    notice = path.with_name(f".{path.name}.lock.info")
    with path.open("rb") as file:
        fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        before = file.read()
        if path.suffix != ".backup":
            with suppress(OSError):
                why = "This is real state, which mockarm holds while it runs. Call terraform by name, through PATH."
                notice.write_text(
                    json.dumps({"Path": str(path), "Who": f"mockarm, process {os.getpid()}", "Info": why})
                )
        try:
            yield
        finally:
            with suppress(OSError):
                notice.unlink()
            file.seek(0)
            if (after := file.read()) != before:
                _rescue(path, before, emulated=subscription in after and subscription not in before)


def _rescue(path: Path, before: bytes, emulated: bool) -> None:
    """Something ignored the lock, as -lock=false does. Undo it if that was the emulated run; else keep both."""
    if emulated:
        path.write_bytes(before)
        print(f"mockarm: the command wrote emulated state into {path}, which is now restored.", file=sys.stderr)
    else:
        copy = path.with_name(f"{path.name}.before-mockarm-{os.getpid()}")
        copy.touch(mode=0o600)
        copy.write_bytes(before)
        print(f"mockarm: {path} changed during the run. Its earlier content is in {copy.name}.", file=sys.stderr)
