"""The one line of a failed command's output that says why."""

import re

from mockarm.journal.entries import short_name

_DECORATION = re.compile(r"\x1b\[[0-9;]*m|[│╷╵]")
_START = re.compile(r"^ ?(?:Error|ERROR): ", re.MULTILINE)
"""Terraform's and az's."""
_EXCEPTION = re.compile(r"^[\w.]+(?:Error|Exception): ", re.MULTILINE)
_END = re.compile(r"^\s*(?:with \S+,$|on \S+ line |---|Code: \w|This is a bug|Error: |ERROR: )", re.MULTILINE)
_SPELLED_OUT_ID = re.compile(r'\(Subscription: [^()]*("[^"()]*")\)')
_ID = re.compile(r"(?:https://[^/\s]+)?(/subscriptions/[^\s\"'?]+)(?:\?api-version=[\w-]+)?")
_LONGEST = 4000


def plain(output: str) -> str:
    return _DECORATION.sub("", output)


def first_error(output: str) -> str:
    """With its explanation, and with IDs shortened. Failing that, the last thing that was printed."""
    text = plain(output)
    exceptions = list(_EXCEPTION.finditer(text))  # in a chain of Python's, the last one ended the program
    if not (start := _START.search(text) or next(reversed(exceptions), None)):
        return text.strip().rpartition("\n")[2][:_LONGEST].strip()
    error = " ".join(_END.split(text[start.end() : start.end() + _LONGEST], maxsplit=1)[0].split())
    return _ID.sub(lambda found: short_name(found[1]), _SPELLED_OUT_ID.sub(r"\1", error))
