"""One configuration for every provider version: what azurerm 1.x spells differently."""

import re

_EMPTY_FEATURES = re.compile(r"^[ \t]*features\s*\{\s*\}[ \t]*\r?\n", re.MULTILINE)
_SUBNET = re.compile(r'^resource\s+"azurerm_subnet"\s.*?^\}', re.MULTILINE | re.DOTALL)
_ONE_PREFIX = re.compile(r"^([ \t]*)address_prefixes(\s*=\s*)(.+?)[ \t]*(?=\r?$)", re.MULTILINE)
_ASSOCIATED = ("route_table_id", "network_security_group_id")


def for_provider(text: str, version: str) -> str:
    """A configuration written for 2.x or later, as this version reads it. One written for 1.x stays as it is."""
    if not version.startswith("1."):
        return text
    return _SUBNET.sub(_subnet, _EMPTY_FEATURES.sub("", text))


def _subnet(block: re.Match[str]) -> str:
    text, changes = _ONE_PREFIX.subn(r"\1address_prefix\2element(\3, 0)", block[0])
    if changes and "lifecycle" not in text:
        # A 1.x subnet also owns what the association resources set, and would plan to undo them.
        text = f"{text[:-1]}\n  lifecycle {{\n    ignore_changes = [{', '.join(_ASSOCIATED)}]\n  }}\n}}"
    return text
