"""The variables that keep every Terraform of one emulated session away from real state.

They are the first of two defences, and reach even a Terraform that is called by its absolute path: it gets a workspace
and a data folder of its own, so it finds neither local state nor an initialised backend. The second is the shim.
"""

import hashlib
import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from mockarm.runner.terraform import arguments

VARIABLE = "MOCKARM_TERRAFORM"


class Isolation(NamedTuple):
    home: str
    """The folder that holds the emulated state of every configuration."""
    provider: str | None
    """An azurerm executable to use, whatever the lock file says."""
    legacy: bool
    """Whether that provider goes with Terraform 0.12 or older, which finds plugins in another way."""
    theirs: dict[str, str]
    """The user's own values of the variables that are replaced."""

    @classmethod
    def read(cls, env: Mapping[str, str]) -> "Isolation | None":
        return cls(**json.loads(unquote(env[VARIABLE]))) if env.get(VARIABLE) else None

    @property
    def name(self) -> str:
        """Of the workspace and the data folder. Sessions with different state never share it."""
        return f"mockarm-{digest(self.home)[:6]}"

    @property
    def data_folder(self) -> str:
        return f".terraform/{self.name}"

    @property
    def cli_config(self) -> str | None:
        return str(Path(self.provider).parent.with_name("terraformrc")) if self.provider and not self.legacy else None

    def variables(self, inherited: Mapping[str, str]) -> dict[str, str]:
        variables = {
            name: shlex.join(arguments.without(arguments.split(name, value), arguments.STATE_FLAGS))
            for name, value in inherited.items()
            if name.startswith("TF_CLI_ARGS")
        }
        variables |= {
            VARIABLE: quote(json.dumps(self._asdict())),  # Encoded, as some env files cannot hold quotes.
            "TF_WORKSPACE": self.name,
            "TF_DATA_DIR": self.data_folder,
            "TF_CLI_ARGS_init": shlex.join(
                arguments.without_backend(shlex.split(variables.get("TF_CLI_ARGS_init", "")))
            ),
            "CHECKPOINT_DISABLE": "1",
        }
        if self.cli_config:
            variables["TF_CLI_CONFIG_FILE"] = self.cli_config
        if self.legacy:
            variables["TF_SKIP_PROVIDER_VERIFY"] = "1"  # Or it would want an init, only to note the provider's hash.
        return variables


def users_own(inherited: Mapping[str, str]) -> dict[str, str]:
    """The user's values of the variables that isolation replaces, looking through an enclosing session."""
    own = {name: inherited.get(name, "") for name in ("TF_WORKSPACE", "TF_DATA_DIR", "TF_CLI_CONFIG_FILE")}
    if outer := Isolation.read(inherited):
        if own["TF_WORKSPACE"].startswith(outer.name):
            own["TF_WORKSPACE"] = outer.name
        replaced = outer.variables({})
        own |= {name: outer.theirs.get(name, "") for name in own if own[name] == replaced.get(name)}
    return {name: value for name, value in own.items() if value}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:12]
