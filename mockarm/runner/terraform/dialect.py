"""One configuration for every provider version: the few things that azurerm 2.0 and 2.8 began to spell differently."""

import re

from mockarm.runner.toolchains import version_key

_PROVIDER = re.compile(r'^provider\s+"azurerm"\s*\{(?:[ \t]*\}|.*?^\})', re.MULTILINE | re.DOTALL)
_SUBNET = re.compile(r'^resource\s+"azurerm_subnet"\s.*?^\}', re.MULTILINE | re.DOTALL)
_EMPTY_FEATURES = re.compile(r"^[ \t]*features\s*\{\s*\}[ \t]*\n", re.MULTILINE)
# An argument whose value ends on the same line, and has no comment that a closing bracket would get lost in.
_PREFIX = re.compile(r"^([ \t]*address_prefix)(\s*=\s*)([^#\n]*[^#\s(\[,])(?=[ \t]*(#.*)?$)", re.MULTILINE)
_PREFIXES = re.compile(_PREFIX.pattern.replace("address_prefix)", "address_prefix)es"), re.MULTILINE)
_ASSOCIATED = ("route_table_id", "network_security_group_id")
_INLINE_ASSOCIATION = re.compile(rf"^[ \t]*({'|'.join(_ASSOCIATED)})\s*=.*\n", re.MULTILINE)
_IGNORE_ASSOCIATIONS = f"  lifecycle {{\n    ignore_changes = [{', '.join(_ASSOCIATED)}]\n  }}\n"


def for_provider(text: str, version: str) -> str:
    """The configuration as this version reads it, whichever it was written for. An unknown version counts as new."""
    key = version_key(version) or (2, 8)
    text = _PROVIDER.sub(lambda block: _provider(block[0], key), text)
    return _SUBNET.sub(lambda block: _subnet(block[0], key), text)


def _provider(block: str, version: tuple[int, ...]) -> str:
    if version < (2,):
        return _EMPTY_FEATURES.sub("", block)
    return block if re.search(r"\bfeatures\b", block) else f"{block[:-1].rstrip()}\n  features {{}}\n}}"


def _subnet(block: str, version: tuple[int, ...]) -> str:
    if version >= (2,):
        block = _INLINE_ASSOCIATION.sub("", block).replace(_IGNORE_ASSOCIATIONS, "")
    elif _PREFIXES.search(block) and "lifecycle" not in block:
        # A 1.x subnet also owns what the association resources set, and would plan to undo them.
        block = f"{block[:-1]}{_IGNORE_ASSOCIATIONS}}}"
    if version < (2, 8):
        return _PREFIXES.sub(r"\1\2element(\3, 0)", block)
    return _PREFIX.sub(r"\1es\2[\3]", block)
