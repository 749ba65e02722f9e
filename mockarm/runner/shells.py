"""Writing variables so that a shell, or a file of variables, reads back exactly their text."""

import os
import re
import shlex
from collections.abc import Callable, Mapping

_PLAIN = re.compile(r"[\w@%+=:,./-]*", re.ASCII)


def _sh(name: str, value: str | None) -> str:
    return f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"


def _fish(name: str, value: str | None) -> str:
    if value is None:
        return f"set -e {name};"
    words = value.split(os.pathsep) if name == "PATH" else [value]
    quoted = " ".join("'" + re.sub(r"['\\]", r"\\\g<0>", word) + "'" for word in words)
    return f"set -gx {name} {quoted};"


def _powershell(name: str, value: str | None) -> str:
    if value is None:
        return f"Remove-Item Env:{name} -ErrorAction SilentlyContinue"
    # PowerShell also takes typographic quotes for quotes.
    return f"$env:{name} = '" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", value) + "'"


def _dotenv(name: str, value: str | None) -> str:
    """Quotes only where needed, because `docker run --env-file` keeps them."""
    text = value or ""
    if _PLAIN.fullmatch(text):
        return f"{name}={text}"
    if "'" not in text:
        return f"{name}='{text}'"
    return f'{name}="' + re.sub(r'["\\$`]', r"\\\g<0>", text) + '"'


def _github(name: str, value: str | None) -> str:
    text = value or ""
    if "\n" not in text and "\r" not in text:
        return f"{name}={text}"
    end = f"end_{os.urandom(8).hex()}"
    return f"{name}<<{end}\n{text}\n{end}"


FORMATS: dict[str, Callable[[str, str | None], str]] = {
    "sh": _sh,
    "fish": _fish,
    "powershell": _powershell,
    "dotenv": _dotenv,
    "github": _github,
}


def render(changes: Mapping[str, str | None], format: str) -> str:
    """None unsets a variable; files cannot say that, so there it is emptied. Names unfit for a shell are left out."""
    names = sorted(name for name in changes if name.isascii() and name.isidentifier())
    return "\n".join(FORMATS[format](name, changes[name]) for name in names)
