"""Who may use the control API: not a web page of another origin, and not another machine without the token."""

import hmac

from mockarm.control import LOOPBACK_HOST
from mockarm.messages import Request


def refusal(request: Request, token: str | None) -> tuple[int, str] | None:
    """The status and the reason, if the request may not pass."""
    headers = request.headers
    same_origin = headers.get("origin", request.origin).lower() == request.origin.lower()
    if not same_origin or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return 403, "The control API refuses requests from pages of another origin."
    if token:
        given = headers.get("authorization", "").encode(errors="replace")
        if not hmac.compare_digest(given, f"Bearer {token}".encode()):
            return 401, "This server listens beyond loopback, so its control API needs a token: set MOCKARM_TOKEN."
    elif not LOOPBACK_HOST.fullmatch(request.host):
        # A page whose own name has been pointed at 127.0.0.1 would otherwise count as the same origin.
        return 403, "The control API answers only to the names localhost, 127.0.0.1 and [::1]."
    return None
