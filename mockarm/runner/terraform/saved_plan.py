"""A saved plan names the backend that it was made with, and `apply` opens that one whatever else is configured."""

import zipfile
from pathlib import Path
from typing import NamedTuple

# Field numbers in Terraform's planfile.proto, unchanged since 0.12.
_PLAN_BACKEND = 13
_BACKEND_TYPE, _BACKEND_CONFIG, _BACKEND_WORKSPACE = 1, 2, 3


class PlannedBackend(NamedTuple):
    type: str
    config: bytes
    workspace: str


def planned_backend(path: Path) -> PlannedBackend | None:
    """None if the file is no plan. A plan that cannot be read, such as an encrypted one, has an empty type."""
    with path.open("rb") as file:
        start = file.read(4096)
    if not start.startswith(b"PK\x03\x04") and b'"encrypted_data"' not in start:
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            fields = _fields(_fields(archive.read("tfplan"))[_PLAN_BACKEND])
        return PlannedBackend(
            fields[_BACKEND_TYPE].decode(), fields.get(_BACKEND_CONFIG, b""), fields[_BACKEND_WORKSPACE].decode()
        )
    except (zipfile.BadZipFile, LookupError, ValueError):
        return PlannedBackend("", b"", "")


def _fields(message: bytes) -> dict[int, bytes]:
    """A protobuf message's strings and nested messages, by field number. Plans hold only those and whole numbers."""
    fields = {}
    position = 0
    while position < len(message):
        key, position = _number(message, position)
        value, position = _number(message, position)
        if key & 7 == 2:
            fields[key >> 3] = message[position : position + value]
            position += value
    return fields


def _number(message: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = message[position]
        value |= (byte & 0x7F) << shift
        position, shift = position + 1, shift + 7
        if byte < 0x80:
            return value, position
