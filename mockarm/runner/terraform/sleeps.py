"""Sparing azurerm the 10 s that it sleeps before it first polls an operation."""

import re
from collections.abc import Mapping
from pathlib import Path

SKIP_DELAY = "GO_AZURE_SDK_SKIP_POLLING_DELAY"
"""Heeded from 4.67 on. Versions from 3.0 up to that need the server's help, which they ask for in their user agent."""

_LOCKED = re.compile(r'hashicorp/azurerm"\s*\{\s*version\s*=\s*"(\d+)\.(\d+)')


def shortcut_variables(provider: str | None, folder: Path, env: Mapping[str, str]) -> dict[str, str]:
    """For the chosen provider's executable, or else for the version in the folder's lock file."""
    lock = folder / ".terraform.lock.hcl"
    if provider:
        version = re.search(r"_v(\d+)\.(\d+)[^/]*$", provider)
    else:
        version = _LOCKED.search(lock.read_text("utf-8", errors="replace")) if lock.is_file() else None
    if env.get(SKIP_DELAY) != "true" or not version or not (3, 0) <= (int(version[1]), int(version[2])) < (4, 67):
        return {}

    from mockarm.settings import SLEEPER_MARK

    return {"AZURE_HTTP_USER_AGENT": f"{env.get('AZURE_HTTP_USER_AGENT', '')} {SLEEPER_MARK}".strip()}
