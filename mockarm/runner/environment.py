"""The environment that points a child at the emulator, and away from everything real."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from mockarm.runner.credentials import emulated_credentials, real_credentials
from mockarm.runner.proxying import proxy_variables
from mockarm.runner.terraform import shim
from mockarm.runner.terraform.isolation import Isolation, users_own
from mockarm.runner.terraform.project import Project
from mockarm.runner.terraform.shim import through_shim as launch
from mockarm.runner.terraform.sleeps import SKIP_DELAY
from mockarm.runner.terraform.stage import Stage
from mockarm.runner.toolchains import Toolchain, version_key
from mockarm.settings import DEFAULT_SUBSCRIPTION, DEFAULT_TENANT

__all__ = ["Target", "launch", "redirected", "redirection"]

_TRUST_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_SYSTEM_ROOTS = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
# Other ways to name a proxy or escape one, and an enclosing session's settings, which mean nothing to this server.
_STALE_VARIABLE = re.compile(r"(?i)(npm_config_|global_agent_)?(https?_|all_|no_?)?proxy|MOCKARM_(SANDBOX|TOKEN)")


@dataclass(frozen=True)
class Target:
    """A running emulator, and who a child is to it."""

    url: str
    ca: Path
    subscription: str = DEFAULT_SUBSCRIPTION
    tenant: str = DEFAULT_TENANT
    variables: Mapping[str, str] = field(default_factory=dict)
    """More variables for the child, such as the control token."""


@contextmanager
def redirected(
    target: Target,
    *,
    toolchain: Toolchain | None = None,
    allow_hosts: Iterable[str] = (),
    project: Path | None = None,
    command: Sequence[str] = (),
    state: Path | None = None,
    inherited: Mapping[str, str] = os.environ,
) -> Iterator[dict[str, str]]:
    """A child's whole environment, valid within the block.

    Terraform's emulated state lasts only as long, unless `state` names a folder for it. Real state files under
    `project`, or named by `command`, are guarded even against a Terraform that is called by its absolute path.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mockarm-", ignore_cleanup_errors=True)))
        changes = redirection(
            target, folder, toolchain=toolchain, allow_hosts=allow_hosts, state=state, inherited=inherited
        )
        env = {name: value for name, value in {**inherited, **changes}.items() if value is not None}
        isolation = Isolation.read(env)
        assert isolation
        stack.callback(_release, isolation, project)
        if project:
            found = Project(project)
            stack.enter_context(found.sealed(target.subscription, command))
            found.prepare(isolation, env)
        yield env


def redirection(
    target: Target,
    folder: Path,
    *,
    toolchain: Toolchain | None = None,
    allow_hosts: Iterable[str] = (),
    state: Path | None = None,
    inherited: Mapping[str, str] = os.environ,
) -> dict[str, str | None]:
    """The variables to set, or with None to unset. The files that they name are written in `folder`."""
    # By number: 'localhost' may resolve to ::1 first, where the server does not listen.
    plain_url = re.sub(r"^https?://localhost\b", "http://127.0.0.1", target.url.rstrip("/")).replace("https:", "http:")
    changes = real_credentials(inherited)
    changes |= dict.fromkeys(filter(_STALE_VARIABLE.fullmatch, inherited))
    cleaned = {name: value for name, value in {**inherited, **changes}.items() if value is not None}
    changes |= proxy_variables(plain_url, allow_hosts)
    changes |= dict.fromkeys(_TRUST_VARIABLES, str(_write_trust_bundle(folder, target.ca, inherited)))
    changes |= emulated_credentials(target.subscription, target.tenant, plain_url, folder)
    az = _az_variables(inherited)
    changes |= az | _terraform_variables(folder, state or folder / "terraform", toolchain, cleaned | az)
    changes[SKIP_DELAY] = inherited.get(SKIP_DELAY, "true")
    return changes | {"MOCKARM_URL": target.url, "MOCKARM_CA": str(target.ca), **target.variables}


def _write_trust_bundle(folder: Path, ca: Path, inherited: Mapping[str, str]) -> Path:
    """Most of these variables replace a program's roots, and the hosts that a child may reach still need those."""
    sources = [inherited.get(name, "") for name in _TRUST_VARIABLES]
    if not os.path.isfile(sources[0]):
        sources += [path for path in _SYSTEM_ROOTS if os.path.isfile(path)][:1]
    text = b"".join(
        Path(source).read_bytes() for source in dict.fromkeys([str(ca), *sources]) if os.path.isfile(source)
    )
    certificates = re.findall(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----", text)
    bundle = folder / "trust.pem"
    bundle.write_bytes(b"\n".join(dict.fromkeys(certificates)) + b"\n")
    return bundle


def _az_variables(inherited: Mapping[str, str]) -> dict[str, str]:
    """az keeps its extensions and its Bicep inside the profile folder that is being replaced. They hold no secrets."""
    profile = Path(inherited.get("AZURE_CONFIG_DIR") or os.path.expanduser("~/.azure"))
    variables = {"PATH": inherited.get("PATH", os.defpath)}
    if "AZURE_EXTENSION_DIR" not in inherited and (profile / "cliextensions").is_dir():
        variables["AZURE_EXTENSION_DIR"] = str(profile / "cliextensions")
    if (profile / "bin" / "bicep").is_file():
        variables["PATH"] += f"{os.pathsep}{profile / 'bin'}"
    if shutil.which("bicep", path=variables["PATH"]):
        variables["AZURE_BICEP_USE_BINARY_FROM_PATH"] = "true"
    return variables


def _terraform_variables(
    folder: Path, state: Path, toolchain: Toolchain | None, env: Mapping[str, str]
) -> dict[str, str]:
    path = shim.without_shims(env)
    isolation = Isolation(str(state.resolve()), provider=None, legacy=False, theirs=users_own(env))
    if toolchain:
        tools = folder / "toolchain"
        shutil.rmtree(tools, ignore_errors=True)
        # Links, because a build may have any name, and Terraform goes by names.
        version = f"_v{toolchain.provider_version}" if toolchain.provider_version else ""
        provider = tools / "provider" / f"terraform-provider-azurerm{version}"
        program = tools / "bin" / toolchain.core
        for link, executable in ((provider, toolchain.provider), (program, toolchain.terraform)):
            link.parent.mkdir(parents=True)
            link.symlink_to(executable)
        path.insert(0, str(program.parent))
        isolation = isolation._replace(
            provider=str(provider), legacy=version_key(toolchain.terraform_version) < (0, 13)
        )
        if isolation.cli_config:
            # An override needs no init and ignores the lock file, whose hashes a conda-forge build would not match.
            override = f'"hashicorp/azurerm" = {json.dumps(str(provider.parent))}'
            settings = f"provider_installation {{\n  dev_overrides {{\n    {override}\n  }}\n  direct {{}}\n}}\n"
            Path(isolation.cli_config).write_text(settings, encoding="utf-8")
    restored = (
        {"TF_CLI_CONFIG_FILE": isolation.theirs.get("TF_CLI_CONFIG_FILE", "")} if "TF_CLI_CONFIG_FILE" in env else {}
    )
    return restored | isolation.variables(env) | {"PATH": os.pathsep.join([str(shim.write_shims(folder, path)), *path])}


def _release(isolation: Isolation, project: Path | None) -> None:
    nearby = [Stage(isolation, folder) for folder in Project(project).configurations] if project else []
    touched = [stage for stage in nearby if stage.is_in_use]
    for stage in {stage.folder: stage for stage in [*touched, *Stage.used_by(isolation)]}.values():
        with suppress(OSError):  # What is left behind is ignored by real runs.
            stage.release()
