"""The few things that must be known of a configuration before Terraform reads it."""

import json
import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")

# Only comments that start a line: elsewhere their marks may be part of a string, and must hide nothing.
_COMMENT = re.compile(r"^[ \t]*+(?:(?:#|//)[^\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL | re.MULTILINE)
_STATE_BLOCK = re.compile(r'\b(?:backend|cloud|state_store)\b"?\s*["{:/\w]')
_REMOTE_STATE = re.compile(r'\bdata\s+"?terraform_remote_state\b|"terraform_remote_state"\s*:')


class Configuration:
    def __init__(self, folder: Path, data_folder: Path) -> None:
        self._folder = folder
        self._data_folder = data_folder

    @cached_property
    def may_have_backend(self) -> bool:
        """Errs towards True: only Terraform can tell for sure, and asking it costs a process."""
        return any(_STATE_BLOCK.search(text) for text in _sources(self._folder).values())

    @property
    def reads_workspace(self) -> bool:
        return any(re.search(r"\b(?:terraform|tofu)\.workspace\b", text) for text in self._with_modules.values())

    @property
    def remote_state_file(self) -> Path | None:
        """A file that reads another configuration's state."""
        return next((path for path, text in self._with_modules.items() if _REMOTE_STATE.search(text)), None)

    @cached_property
    def _with_modules(self) -> dict[Path, str]:
        folders = {self._folder}
        with suppress(OSError, ValueError):  # Terraform itself says what is wrong with a missing or broken manifest.
            manifest = json.loads((self._data_folder / "modules" / "modules.json").read_bytes())
            folders.update(self._folder / module["Dir"] for module in manifest["Modules"])
        return {path: text for folder in sorted(folders) for path, text in _sources(folder).items()}


def _sources(folder: Path) -> dict[Path, str]:
    """Each file's text, without what is commented out."""
    return {
        path: _COMMENT.sub("", path.read_text("utf-8-sig", errors="replace"))
        for path in sorted(folder.glob("[!.]*"))
        if path.name.endswith(SUFFIXES) and path.is_file() and os.access(path, os.R_OK)
    }
