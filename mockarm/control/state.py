"""Snapshots: export, import and reset."""

import msgspec

from mockarm.control.routes import Context, route
from mockarm.messages import JSON_TYPE, Response
from mockarm.state.importing import Import, Imported, import_sources, reset
from mockarm.state.snapshot import Snapshot, encode_snapshot, take_snapshot


class ExportQuery(msgspec.Struct, forbid_unknown_fields=True):
    anonymise: bool = False


class Reset(msgspec.Struct):
    removed: int


@route("GET", "/state")
def export_state(context: Context, query: ExportQuery) -> Snapshot | Response:
    """Every resource, as a snapshot. The same state always gives the same bytes."""
    body = encode_snapshot(take_snapshot(context.sandbox.arm, query.anonymise))
    return Response(200, {"Content-Type": JSON_TYPE, "Cache-Control": "no-store"}, body)


@route("POST", "/state/import")
def import_state(context: Context, body: Import) -> Imported:
    """Add snapshots, or JSON that real Azure printed, all or nothing. In a sandbox they move to its subscription."""
    if context.sandbox is not context.emulator.main:
        body.subscription = body.subscription or context.sandbox.subscription
    return import_sources(context.sandbox.arm, body)


@route("POST", "/state/reset")
def reset_state(context: Context) -> Reset:
    """Remove every resource, and cancel what is in progress. Faults, the clock and the journal stay."""
    return Reset(reset(context.sandbox.arm))
