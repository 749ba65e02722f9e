"""The state that every trial starts from: a copy of ./.mockarm, or nothing. The user's own is only read."""

from __future__ import annotations

import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mockarm.runner.environment import Target, redirected
from mockarm.runner.terraform.isolation import Isolation
from mockarm.runner.terraform.project import Project
from mockarm.runner.toolchains import Toolchain
from mockarm.server import Server
from mockarm.settings import DEFAULT_SUBSCRIPTION, Settings
from mockarm.state import DEFAULT_FOLDER
from mockarm.state.database import locked

_NOT_COPIED = shutil.ignore_patterns("journal.json", "state.lock", ".configuration")


@dataclass(frozen=True)
class Session:
    """A running emulator, and the environment that leads to it."""

    start: Start
    server: Server
    env: dict[str, str]
    terraform_home: Path
    first_keys: frozenset[str]
    """Of the resources that were there at the start."""


@dataclass
class Start:
    """Use `prepared` once, and `session` within it, from any thread."""

    argv: Sequence[str]
    fresh: bool
    store_unknown: bool
    allow_hosts: Sequence[str]
    toolchain: Toolchain | None
    inherited: Mapping[str, str]
    cancelled: bool = False
    _project: Project = field(default_factory=lambda: Project(Path.cwd()))
    _copy: Path | None = None
    _staging: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_empty(self) -> bool:
        return self.fresh or not DEFAULT_FOLDER.is_dir()

    @contextmanager
    def prepared(self) -> Iterator[None]:
        """Real state is sealed once for all trials, as a process that closes a file loses every lock on it."""
        with _scratch() as scratch, self._project.sealed(DEFAULT_SUBSCRIPTION, self.argv):
            if not self.is_empty:
                with locked(DEFAULT_FOLDER):
                    self._copy = shutil.copytree(DEFAULT_FOLDER, scratch / "start", symlinks=True, ignore=_NOT_COPIED)
            yield

    @contextmanager
    def session(self, seed: int) -> Iterator[Session]:
        # Terraform's emulated state is found by its path from the configuration, so a copy must lie beside .mockarm.
        with _scratch(Path.cwd() if self._copy else None) as folder:
            if self._copy:
                shutil.copytree(self._copy, folder, symlinks=True, dirs_exist_ok=True)
            settings = Settings(seed=seed, state=self._copy and folder, store_unknown=self.store_unknown)
            with Server(settings) as server, self._environment(server, folder / "terraform") as env:
                keys = server.call(lambda: frozenset(server.emulator.main.arm.store.resources))
                yield Session(self, server, env, folder / "terraform", keys)

    @contextmanager
    def _environment(self, server: Server, home: Path) -> Iterator[dict[str, str]]:
        """Trials share the configuration's folder, so they take turns to set it up and to tidy it."""
        stack = ExitStack()
        try:
            with self._staging:
                env = stack.enter_context(
                    redirected(
                        Target(server.url, server.ca),
                        toolchain=self.toolchain,
                        allow_hosts=self.allow_hosts,
                        state=home,
                        inherited=self.inherited,
                    )
                )
                if isolation := Isolation.read(env):
                    self._project.prepare(isolation, env)
            yield env
        finally:
            with self._staging:
                stack.close()


@contextmanager
def _scratch(parent: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".mockarm-chaos-", dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
