"""Taking from a server, before it stops, what a report needs."""

from __future__ import annotations

import re
from importlib.metadata import version
from typing import TYPE_CHECKING, NamedTuple

from mockarm.journal.reading import Reader
from mockarm.journal.shapes import Record

if TYPE_CHECKING:
    from mockarm.chaos.profiles import Profile
    from mockarm.runner.toolchains import Toolchain
    from mockarm.sandbox import Sandbox

_CLIENTS = {
    "azurerm": re.compile(r"terraform-provider-azurerm/(\d[\w.-]{0,30})"),
    "Terraform": re.compile(r"\bTerraform/(\d[\w.-]{0,30})"),
    "az": re.compile(r"AZURECLI/(\d[\w.-]{0,30})"),
}


class Capture(NamedTuple):
    record: Record
    ended: float
    secrets: set[str]
    profiles: list[str]
    seed: int


def capture(sandbox: Sandbox) -> Capture:
    """On the server's thread."""
    reader, faults = Reader(sandbox), sandbox.faults
    profiles = dict.fromkeys(_spelled(on.profile) for on in (*faults.ended, *faults.active))
    return Capture(reader.record(), sandbox.clock.now(), reader.secrets(), list(profiles), sandbox.settings.seed)


def versions(record: Record | None, toolchain: Toolchain | None) -> dict[str, str]:
    """Of the tools that mockarm brought, or else as the clients gave them."""
    if toolchain:
        core = "OpenTofu" if toolchain.tofu else "Terraform"
        found = {"azurerm": toolchain.provider_version or "own build", core: toolchain.terraform_version}
    else:
        requests = (exchange.request for exchange in (record.exchanges if record else ()))
        agents = " ".join({request.headers.get("user-agent", "") for request in requests if request})
        found = {name: ", ".join(sorted(set(pattern.findall(agents)))) for name, pattern in _CLIENTS.items()}
    return {name: number for name, number in found.items() if number} | {"mockarm": version("mockarm")}


def _spelled(profile: Profile) -> str:
    """As on the command line, with the parameters that differ from their defaults."""
    changed = [
        f"{name}={'|'.join(value) if isinstance(value, list) else value}"
        for name, value in profile.values.items()
        if value != profile.file.parameters[name].default
    ]
    return f"{profile.name}:{','.join(changed)}".removesuffix(":")
