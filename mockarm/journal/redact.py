"""Takes the secrets out of whatever leaves the journal."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any
from urllib.parse import quote, quote_plus, unquote_plus

import msgspec

HIDDEN = "(hidden)"
_SHORTEST_ECHO = 6
"""A shorter value from a secret field would match ordinary text."""

_SECRET_NAME = re.compile(
    r"(password|passwd|passphrase|secret|credential|authorization|cookie|connectionstring|privatekey|sharedkey)"
    r"(?!.*(id|uri|url|name|type|status|state)$)(?!s$(?<=authorizations))"
    r"|(?<!skip)tokens?$|(keys?\d?|assertion|signature|psk|pfx|pwd|protectedsettings|identityheader|codeverifier)$"
    r"|(cert|certificate|custom|user)data$|^(data|sig|sas|cak|ckn)$"
)
_SECRET_IN_TEXT = (
    r"eyJ[\w-]{8,}(?:\.[\w-]*){0,2}"  # a JWT, or the start of one
    r"|(?i:(?<=[?&]sig=)|(?<=key=)|(?<=password=)|(?<=secret=)|(?<=_token=))[^&;\s\"']+"  # in a URL, say
    r"|(?<=PRIVATE KEY-----)[^-]{16,}"
)
_SECRET_WORD = re.compile(r"passw|secret|token|key|assertion|credential|cert|\"data\"", re.IGNORECASE)
_FORM = re.compile(r"[\w.%$-]+=\S*")
_PUBLIC_SIGN_IN_FIELDS = {"grant_type", "client_id", "client_info", "client_assertion_type", "resource", "scope"}


def is_secret_name(name: str) -> bool:
    """Whether a field, header, query parameter or action of this name holds a secret."""
    return bool(_SECRET_NAME.search(re.sub(r"[^a-z0-9]", "", name[-200:].lower())))


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        """`secrets` are hidden wherever they stand, in any letter case."""
        self.secrets = set(filter(None, secrets))
        self.found: set[str] = set()
        """The values of the secret fields that have passed through."""
        self._is_secret, self._name = cache(is_secret_name), cache(self.text)
        spellings = sorted({one for secret in self.secrets for one in _spellings(secret)}, key=len, reverse=True)
        known = [f"(?i:{'|'.join(map(re.escape, spellings))})"] if spellings else []
        # One search, because hiding a part of a secret first would keep the rest from being recognised.
        self._pattern = re.compile("|".join([*known, _SECRET_IN_TEXT]))

    def text(self, text: str) -> str:
        may_hold_one = self.secrets or "=" in text or "eyJ" in text or "KEY-" in text
        return self._pattern.sub(HIDDEN, text) if may_hold_one else text

    def json(self, value: Any, secret: bool = False) -> Any:
        """A copy without its secrets. With `secret`, every text in it is one."""
        if isinstance(value, str):
            if secret:
                return self._hide(value)
            return self.body(value.encode(errors="replace")) if value.startswith(('{"', '[{"')) else self.text(value)
        if isinstance(value, dict):
            label = value.get("name")
            labelled = "value" if "value" in value and isinstance(label, str) and is_secret_name(label) else None
            return {
                self._name(key): self.json(item, secret or key == labelled or self._is_secret(key))
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.json(item, secret) for item in value]
        if type(value) in (int, float) and (secret or self.text(str(value)) != str(value)):
            return HIDDEN
        return value

    def headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {name: HIDDEN if self._is_secret(name) else self.text(value) for name, value in headers.items()}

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
        """JSON is written out again, because a repeated name in the text as sent could hold what the parser skipped."""
        if not body:
            return ""
        text = body.decode("utf-8-sig", errors="replace")
        try:
            return msgspec.json.encode(self.json(msgspec.json.decode(text), secret)).decode()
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
