"""The answers that the wire gives by itself, in ARM's error shape."""

from mockarm.arm.errors import GatewayError
from mockarm.messages import Response
from mockarm.wire.limits import MAX_HELD_REQUESTS


def _error(status: int, code: str, message: str) -> Response:
    return GatewayError(code, message, status).response()


def bad_request(reason: str) -> Response:
    return _error(400, "BadRequest", reason)


def host_refused(authority: str) -> Response:
    return _error(
        403,
        "MockarmHostRefused",
        f"mockarm does not emulate {authority}, and forwards nothing. To reach it directly, name it with --allow-host.",
    )


def crashed(error: Exception) -> Response:
    # The error's text could quote a secret, so it goes to the log alone.
    return _error(500, "MockarmInternalError", f"mockarm failed with {type(error).__name__}; its log has the details.")


def body_too_large(limit: int) -> Response:
    message = f"The request content size exceeds the maximum size of {limit // 2**20} MB."
    return _error(413, "RequestEntityTooLarge", message)


HEADERS_TOO_LARGE = _error(431, "RequestHeaderFieldsTooLarge", "The request line or a request header is too long.")
TOO_MANY_HELD = _error(
    503, "MockarmTooManyHeldRequests", f"mockarm is already holding {MAX_HELD_REQUESTS} requests. Try again later."
)
CONTROL_NEEDS_TOKEN = _error(
    403, "MockarmControlRefused", "To use the control API from another machine, start the server with MOCKARM_TOKEN."
)
