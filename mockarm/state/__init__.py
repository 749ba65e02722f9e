"""Resources beyond one process: the state folder, snapshots, imports and generated estates."""

from pathlib import Path

DEFAULT_FOLDER = Path(".mockarm")
