"""Takes the secrets out of whatever leaves the journal."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote, quote_plus, unquote_plus

import msgspec

HIDDEN = "(hidden)"
_SHORTEST_ECHO = 6
"""A shorter value from a secret field would match ordinary text."""

_SECRET_NAME = re.compile(
    r"(password|passwd|passphrase|secret|credential|authorization|cookie|connectionstring|privatekey|sharedkey)"
    r"(?!.*(id|uri|url|name|type|status|state|authorizations)$)(?!s$(?<=authorizations))"
    r"|(?<!skip)tokens?$|(keys?\d?|assertion|signature|psk|pfx|pwd|protectedsettings|identityheader|codeverifier)$"
    r"|(cert|certificate|custom|user)data$|^(data|sig|sas|cak|ckn)$"
)
_SECRET_IN_TEXT = re.compile(
    r"eyJ[\w-]{8,}(?:\.[\w-]*){0,2}"  # a JWT, or the start of one
    r"|(?<=[?&]sig=)[^&\s\"']+|(?<=AccountKey=)[^;\s\"']+|(?<=SharedAccessKey=)[^;\s\"']+"
    r"|(?<=PRIVATE KEY-----)[^-]{16,}"
)
_HINTS = ("eyJ", "sig=", "Key=", "KEY-")
_SECRET_WORD = re.compile(r"passw|secret|token|key|assertion|credential|cert|\"data\"", re.IGNORECASE)
_FORM = re.compile(r"[\w.%$-]+=\S*")
_PUBLIC_SIGN_IN_FIELDS = {"grant_type", "client_id", "client_info", "client_assertion_type", "resource", "scope"}


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a field, header, query parameter or action of this name holds a secret."""
    return bool(_SECRET_NAME.search(re.sub(r"[^a-z0-9]", "", name[-200:].lower())))


class Redactor:
    def __init__(self, secrets: Iterable[str] = (), outer: Redactor | None = None) -> None:
        """`secrets` are hidden wherever they stand, on top of what `outer` hides."""
        self.found: set[str] = set()
        """The values of the secret fields that have passed through."""
        self._outer = outer
        spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
        longest_first = sorted(spellings, key=len, reverse=True)
        self._known = re.compile("|".join(map(re.escape, longest_first)), re.IGNORECASE) if spellings else None

    def text(self, text: str) -> str:
        if self._outer:
            text = self._outer.text(text)
        elif any(map(text.__contains__, _HINTS)):
            text = _SECRET_IN_TEXT.sub(HIDDEN, text)
        return self._known.sub(HIDDEN, text) if self._known else text

    def json(self, value: Any, secret: bool = False) -> Any:
        """A copy without its secrets. With `secret`, every text in it is one."""
        if isinstance(value, str):
            return self._hide(value) if secret else self.text(value)
        if isinstance(value, dict):
            label = value.get("name")
            labelled = "value" if isinstance(label, str) and is_secret_name(label) else None
            return {
                self.text(key): self.json(item, secret or key == labelled or is_secret_name(key))
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.json(item, secret) for item in value]
        if type(value) in (int, float) and (secret or self.text(str(value)) != str(value)):
            return HIDDEN
        return value

    def headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {name: HIDDEN if is_secret_name(name) else self.text(value) for name, value in headers.items()}

    def query(self, query: str, sign_in: bool = False) -> str:
        """A query or a form. Of a sign-in's form, only the fields that are known to be public are shown."""
        fields = []
        for field in query.split("&"):
            name, equals, value = field.partition("=")
            plain = unquote_plus(name)
            if plain not in _PUBLIC_SIGN_IN_FIELDS if sign_in else plain == "code" or is_secret_name(plain):
                value = self._hide(unquote_plus(value))
            elif (shown := self.text(plain := unquote_plus(value))) != plain:
                value = quote(shown, safe="()")
            fields.append(f"{self.text(name)}{equals}{value}")
        return "&".join(fields)

    def body(self, body: bytes, secret: bool = False, sign_in: bool = False) -> str:
        if not body:
            return ""
        text = body.decode("utf-8-sig", errors="replace")
        try:
            value = msgspec.json.decode(text)
            shown = self.json(value, secret)
            # The text as it was sent says more, unless a repeated name in it hid something from the parser.
            if shown == value and not _SECRET_WORD.search(text) and self.text(text) == text:
                return text
            return msgspec.json.encode(shown).decode()
        except (ValueError, RecursionError):
            pass
        if not secret and _FORM.fullmatch(text):
            return self.query(text, sign_in)
        if secret or sign_in or "\0" in text or _SECRET_WORD.search(text):
            return f"({len(body)} bytes that are not JSON and may hold a secret)"
        return self.text(text)

    def _hide(self, value: str) -> str:
        if len(value) >= _SHORTEST_ECHO:
            self.found.add(value)
        return value and HIDDEN


def _spellings(secret: str) -> set[str]:
    escaped = (json.dumps(secret, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False))
    raw = secret.encode(errors="replace")
    return {secret, *escaped, quote(raw), quote(raw, safe=""), quote_plus(raw)}
