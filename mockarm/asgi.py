"""`mockarm.asgi:app`: the emulator for hypercorn or another ASGI server, set up by environment variables."""

import os
from contextlib import closing
from pathlib import Path

import click

from mockarm.clock import Alarm
from mockarm.emulator import Emulator
from mockarm.problem import Problem
from mockarm.settings import Settings
from mockarm.wire.asgi import AsgiApp

_TOKEN = os.environ.get("MOCKARM_TOKEN") or None


def _settings() -> Settings:
    variable = os.environ.get
    try:
        seed = int(variable("MOCKARM_SEED") or 0)
        store_unknown = click.BOOL(variable("MOCKARM_STORE_UNKNOWN") or "0")
    except (ValueError, click.BadParameter):
        raise Problem("MOCKARM_SEED must be a whole number, and MOCKARM_STORE_UNKNOWN true or false.") from None
    return Settings(
        profiles=tuple(variable("MOCKARM_PROFILES", "").split()),
        seed=seed,
        store_unknown=store_unknown,
        state=Path(state) if (state := variable("MOCKARM_STATE")) else None,
        load=tuple(Path(file) for file in variable("MOCKARM_LOAD", "").split(os.pathsep) if file),
        control_token=_TOKEN,
        can_break_connections=False,
    )


def _open(alarm: Alarm) -> closing[Emulator]:
    return closing(Emulator(_settings(), alarm))


app = AsgiApp(_open, control_has_token=bool(_TOKEN))
