"""Request headers as RFC 9113, section 8, wants them.

The library can check some of this, but it takes ten passes, and ends the connection where only the stream is at fault.
"""

import re
from functools import lru_cache

from mockarm.wire.fields import request_headers, text

_NAME = re.compile(rb":?[!#-'*+.^_`|~0-9a-z-]+")
_OF_HTTP_1 = {b"connection", b"keep-alive", b"proxy-connection", b"transfer-encoding", b"upgrade"}
_REQUIRED = {":method", ":scheme", ":path"}


class Malformed(Exception):
    pass


def read_fields(fields: list[tuple[bytes, bytes]]) -> dict[str, str]:
    """The headers, pseudo-headers included."""
    pairs = list(map(_read_field, fields))
    _check_names(next(zip(*pairs, strict=True), ()))
    return request_headers(pairs)


# A client repeats nearly every field, and the list of names, from one request to the next.
@lru_cache(maxsize=256)
def _read_field(field: tuple[bytes, bytes]) -> tuple[str, str]:
    name, value = field
    if (
        not _NAME.fullmatch(name)
        or value.translate(None, b"\0\r\n").strip(b" \t") != value
        or name in _OF_HTTP_1
        or (name == b"te" and value.lower() != b"trailers")
        or (name == b":path" and not value.startswith(b"/"))
    ):
        raise Malformed
    return name.decode(), text(value)


@lru_cache(maxsize=64)
def _check_names(names: tuple[str, ...]) -> None:
    pseudo = [name for name in names if name.startswith(":")]
    distinct = set(names[: len(pseudo)])
    if len(distinct) != len(pseudo) or distinct - {":authority"} != _REQUIRED:
        raise Malformed
