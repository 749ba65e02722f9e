"""Where mockarm keeps a user's own files. `MOCKARM_HOME` moves all of them to one place."""

import os
import sys
from pathlib import Path


def config_folder() -> Path:
    """For what should last, such as the CA. It may not exist yet."""
    return _folder("config", "XDG_CONFIG_HOME", ".config", "APPDATA")


def cache_folder() -> Path:
    """For what can be fetched again, such as toolchains. It may not exist yet."""
    return _folder("cache", "XDG_CACHE_HOME", ".cache", "LOCALAPPDATA")


def _folder(kind: str, xdg_variable: str, in_home: str, windows_variable: str) -> Path:
    if home := os.environ.get("MOCKARM_HOME"):
        return Path(home).expanduser().absolute() / kind
    base = Path(os.environ.get(windows_variable if sys.platform == "win32" else xdg_variable, ""))
    # The XDG specification has a relative path ignored.
    return (base if base.is_absolute() else Path.home() / in_home) / "mockarm"
