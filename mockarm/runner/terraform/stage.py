"""One configuration folder, set up for emulated runs.

Terraform runs in the user's own folder, so that relative paths, provisioners and the files that it writes all behave as
usual. Its state lives under the session's home. Two things appear in the folder for as long as the session lasts:

    .terraform/NAME/            a data folder, with links to the user's providers and modules
    terraform.tfstate.d/NAME    a link that leads the session's workspace to the emulated state
"""

import os
import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mockarm.runner.terraform import backend
from mockarm.runner.terraform.isolation import Isolation, digest

STATE = "terraform.tfstate"
WORKSPACES = "terraform.tfstate.d"
_ORIGIN = ".configuration"


class Stage:
    def __init__(self, isolation: Isolation, folder: Path, their_data_folder: str | None = None) -> None:
        self.isolation = isolation
        self.folder = folder.resolve()
        self.data = self.folder / isolation.data_folder
        self.their_data = self.folder / (their_data_folder or isolation.theirs.get("TF_DATA_DIR", ".terraform"))
        # Keyed by the relative path, so that a project can be moved together with its .mockarm folder.
        self.states = Path(isolation.home, digest(os.path.relpath(self.folder, isolation.home)))

    @classmethod
    def used_by(cls, isolation: Isolation) -> Iterator["Stage"]:
        for origin in Path(isolation.home).glob(f"*/{_ORIGIN}"):
            folder, _, their_data = os.fsdecode(origin.read_bytes()).partition("\0")
            yield cls(isolation, Path(folder), their_data)

    @property
    def is_in_use(self) -> bool:
        return self.data.exists() or (self.folder / WORKSPACES / self.isolation.name).exists()

    def selected_workspace(self) -> str:
        """What `workspace select` chose under mockarm, or else outside it."""
        for choice in (self.states / ".terraform" / "environment", self.their_data / "environment"):
            if choice.is_file() and (name := choice.read_text(encoding="utf-8").strip()):
                return name
        return "default"

    def select_workspace(self, workspace: str) -> None:
        (self.states / ".terraform").mkdir(exist_ok=True)
        (self.states / ".terraform" / "environment").write_text(workspace, encoding="utf-8")

    def emulated_file(self, path: str) -> str | None:
        """What stands in for a file that a state flag names. None for an empty name, which means the real file."""
        if path in ("", "-"):
            return path or None
        real = Path(os.path.abspath(self.folder / path))
        # Possibly in another configuration's folder, as when resources are moved between two.
        return str(Stage(self.isolation, real.parent).workspace_folder("default") / real.name)

    def workspace_folder(self, workspace: str) -> Path:
        """Where a workspace's emulated state lives. Every workspace exists on first use."""
        folder = self.states if workspace == "default" else self.states / WORKSPACES / workspace
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def prepare(self) -> None:
        (self.workspace_folder("default") / _ORIGIN).write_bytes(os.fsencode(f"{self.folder}\0{self.their_data}"))
        self.data.mkdir(parents=True, exist_ok=True)
        self._hand_over_downloads()
        for name in self._downloads():
            if (self.their_data / name).exists() and not _is_real(self.data / name):
                _link(self.data / name, self.their_data / name)
        if self.isolation.legacy and self.isolation.provider:
            self._offer_legacy_plugins(Path(self.isolation.provider))

    def replace_backend(self, block_hash: int) -> None:
        backend.record_local(self.data, block_hash, self.states)

    def divert_workspace(self, workspace: str) -> str:
        """Without a backend: the workspace to run in, so that `workspace`'s emulated state is used."""
        (self.data / backend.RECORD).unlink(missing_ok=True)
        alias = self.isolation.name + ("" if workspace == "default" else f".{workspace}")
        self._collect_stray_state()
        _link(self.folder / WORKSPACES / alias, self.workspace_folder(workspace))
        return alias

    def prepare_for_direct_calls(self, block_hash: int | None) -> None:
        """Let a Terraform that goes round the shim work here too, on the default workspace's emulated state."""
        self.prepare()
        if block_hash is None:
            self.divert_workspace("default")
        else:
            self.replace_backend(block_hash)
            _link(self.states / WORKSPACES / self.isolation.name, self.states)

    def release(self) -> None:
        """Leave the folder as an ordinary `init` would have."""
        self._hand_over_downloads()
        self._collect_stray_state()
        links = list((self.folder / WORKSPACES).glob(f"{self.isolation.name}*"))
        for link in [*links, self.states / WORKSPACES / self.isolation.name]:
            if link.is_symlink():
                link.unlink()
        shutil.rmtree(self.data, ignore_errors=True)
        (self.states / _ORIGIN).unlink(missing_ok=True)
        for folder in (self.folder / WORKSPACES, self.data.parent):
            with suppress(OSError):
                folder.rmdir()

    def _downloads(self) -> tuple[str, ...]:
        # Terraform 0.12 notes hashes among its plugins, and the hash of our build must not get into the user's notes.
        return ("providers", "modules", *(() if self.isolation.legacy else ("plugins", "plugin_path")))

    def _hand_over_downloads(self) -> None:
        """What an emulated `init` installed is what a real one would have, and must outlast the session."""
        for name in self._downloads():
            if _is_real(self.data / name) and not (self.their_data / name).exists():
                self.their_data.mkdir(parents=True, exist_ok=True)
                shutil.move(self.data / name, self.their_data / name)
        manifest = self.their_data / "modules" / "modules.json"
        ours = f'"{self.isolation.data_folder}/'
        if manifest.is_file() and ours in (text := manifest.read_text(encoding="utf-8")):
            theirs = f'"{os.path.relpath(self.their_data, self.folder)}/'
            manifest.write_text(text.replace(ours, theirs), encoding="utf-8")

    def _collect_stray_state(self) -> None:
        """A Terraform that went round the shim in an unprepared folder made a real folder in place of the link."""
        stray = self.folder / WORKSPACES / self.isolation.name
        if _is_real(stray):
            shutil.copytree(stray, self.states, dirs_exist_ok=True)
            shutil.rmtree(stray)
            with suppress(OSError):
                stray.parent.rmdir()

    def _offer_legacy_plugins(self, provider: Path) -> None:
        architecture = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
        plugins = Path("plugins", f"{sys.platform}_{architecture}")
        others = [path for path in (self.their_data / plugins).glob("terraform-*") if "-azurerm" not in path.name]
        for plugin in [provider, *others]:
            _link(self.data / plugins / plugin.name, plugin)


def _is_real(path: Path) -> bool:
    return path.exists() and not path.is_symlink()


def _link(path: Path, target: Path) -> None:
    """Made aside and renamed, because another Terraform may be using the folder."""
    if not (path.is_symlink() and path.readlink() == target):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{os.urandom(4).hex()}")
        draft.symlink_to(target)
        draft.replace(path)
