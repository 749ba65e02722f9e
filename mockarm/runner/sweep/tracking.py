"""Which of the resources that a command wrote are missing from Terraform's state."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    from mockarm.sandbox import Sandbox


class _Instance(msgspec.Struct):
    attributes: dict[str, Any] = {}


class _Resource(msgspec.Struct):
    mode: str
    instances: list[_Instance] = []


class _State(msgspec.Struct):
    resources: list[_Resource] = []


def tracked(home: Path) -> set[str] | None:
    """The lower-cased IDs in the emulated states under a folder; `None` if Terraform has written none."""
    files = list(home.rglob("*.tfstate"))
    ids = set()
    for file in files:
        with suppress(OSError, msgspec.DecodeError):  # a Terraform that was ended can leave an empty one
            resources = msgspec.json.decode(file.read_bytes(), type=_State).resources
            instances = (instance for it in resources if it.mode == "managed" for instance in it.instances)
            ids |= {str(instance.attributes.get("id")).lower() for instance in instances}
    return ids if files else None


def created(sandbox: Sandbox, before: Collection[str]) -> list[str]:
    """The IDs of what a client's own PUT made, and that still exists. Call it on the server's thread."""
    entries = sandbox.journal.entries
    keys = dict.fromkeys(entry.id.key for entry in entries if entry.method == "PUT" and entry.protocol != "internal")
    return [resource.id for key in keys if key not in before and (resource := sandbox.arm.store.get(key))]
