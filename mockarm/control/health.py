"""Readiness."""

import msgspec

from mockarm.control.routes import Context, route


class Health(msgspec.Struct):
    status: str = "ready"


@route("GET", "/health", public=True)
def health(context: Context) -> Health:
    """Answers once the server takes requests."""
    return Health()
