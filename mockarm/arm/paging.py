"""Lists, a page at a time."""

from __future__ import annotations

from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import bisect_right
from collections.abc import Callable, Sequence
from urllib.parse import unquote

import msgspec

from mockarm.arm.call import Call
from mockarm.arm.errors import GatewayError
from mockarm.messages import JSON_TYPE, Response


def page(call: Call, keys: Sequence[str], body: Callable[[str], bytes | None], prefix: str = "") -> Response:
    """One page of the sorted `keys` that start with `prefix`. `body` gives `None` for one that is filtered out.

    The link to the next page names the last key served, so writes between pages skip and repeat nothing.
    """
    size, items, last = page_size(call), list[bytes](), ""
    for index in range(bisect_right(keys, max(prefix, _resume_after(call))), len(keys)):
        key = keys[index]
        if not key.startswith(prefix):
            break
        if item := body(key):
            if len(items) == size:
                return whole(items, _next_link(call, last))
            items.append(item)
            last = key
    return whole(items)


def whole(items: Sequence[bytes], next_link: str = "") -> Response:
    link = b',"nextLink":' + msgspec.json.encode(next_link) if next_link else b""
    return Response(200, {"Content-Type": JSON_TYPE}, b"".join((b'{"value":[', b",".join(items), b"]", link, b"}")))


def page_size(call: Call) -> int:
    top = call.query.get("$top")
    if top is None:
        return call.page_size
    if not (top.isascii() and top.isdigit() and len(top) < 10 and int(top)):
        raise GatewayError("InvalidTopInQueryString", f"Invalid $top '{top}' specified in the query string.")
    return min(int(top), call.page_size)


def _resume_after(call: Call) -> str:
    token = call.query.get("$skiptoken", "")
    try:
        return urlsafe_b64decode(f"{token}==").decode()
    except ValueError:
        raise GatewayError("InvalidSkipToken", f"Invalid $skiptoken '{token}' specified in the query string.") from None


def _next_link(call: Call, last: str) -> str:
    request = call.request
    kept = [part for part in request.query.split("&") if not unquote(part).lower().startswith("$skiptoken=")]
    token = urlsafe_b64encode(last.encode()).decode().rstrip("=")
    return f"{request.origin}{request.path}?{'&'.join(kept)}&%24skiptoken={token}"
