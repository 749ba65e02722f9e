"""Standing in for a configuration's backend, without editing the configuration.

`init` records the backend's type and settings in the data folder, with a hash of the block that they came from. While
that hash still matches, Terraform trusts the record and ignores the block. So a record of a local backend that carries
the hash of the user's block keeps state wherever we say. If the hash is wrong, Terraform stops and asks for an `init`:
a mistake here can refuse a run, but cannot reach the real backend.
"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from mockarm.problem import Problem

RECORD = "terraform.tfstate"


def ask_hash(terraform: str, folder: Path, env: Mapping[str, str], variables: Sequence[str] = ()) -> int | None:
    """The hash of the folder's `backend` or `cloud` block, or None without one. It depends on Terraform's version.

    With an empty data folder, Terraform logs the hash and then stops to ask for an `init`. Without a block, it only
    lists the local workspaces. OpenTofu needs `variables`, the -var flags, when the block uses them.
    """
    with tempfile.TemporaryDirectory() as empty:
        log = Path(empty, "trace")
        log.touch()
        quiet = {name: value for name, value in env.items() if not name.startswith(("TF_LOG", "TF_CLI_ARGS"))}
        quiet |= {"TF_DATA_DIR": empty, "TF_LOG": "TRACE", "TF_LOG_PATH": str(log), "TF_INPUT": "0"}
        command = [terraform, "workspace", "list", *variables]
        asked = subprocess.run(command, cwd=folder, env=quiet, stdin=subprocess.DEVNULL, capture_output=True)
        found = re.search(rb"built configuration for .* with hash value (\d+)", log.read_bytes())
    if not found and b"initialization required" in asked.stderr:
        raise Problem(
            f"cannot isolate state: {terraform} gives no way to set aside the backend in {folder}.\n"
            "Run a copy of the configuration without its backend block."
        )
    return int(found[1]) if found else None


def recorded_hash(data_folder: Path) -> int | None:
    """The hash that an earlier `init` left there. The record names a backend, and holds no state."""
    try:
        return int(json.loads((data_folder / RECORD).read_bytes())["backend"]["hash"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def record_local(data_folder: Path, block_hash: int, states: Path) -> None:
    config = {"path": str(states / "terraform.tfstate"), "workspace_dir": str(states / "terraform.tfstate.d")}
    draft = data_folder / f"{RECORD}.{os.urandom(4).hex()}"
    draft.write_text(json.dumps({"version": 3, "backend": {"type": "local", "config": config, "hash": block_hash}}))
    draft.replace(data_folder / RECORD)
