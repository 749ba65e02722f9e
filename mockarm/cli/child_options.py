"""The options of commands that set up a child's environment."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from mockarm.runner import toolchains
from mockarm.runner.proxying import allowed_host

F = TypeVar("F", bound=Callable[..., Any])

allow_host_option = click.option(
    "--allow-host",
    "allow_hosts",
    multiple=True,
    metavar="HOST",
    callback=lambda _context, _option, hosts: tuple(map(allowed_host, hosts)),
    help="Let the command reach this host and its subdomains directly. Never an Azure host. Repeatable.",
)


def toolchain_options(command: F) -> F:
    """Adds the keyword arguments of `chosen_tools`."""
    for option in (
        click.option("--tofu", is_flag=True, help="Bring OpenTofu in place of Terraform."),
        click.option("--terraform-version", metavar="V", help="Put this Terraform on PATH, installing it if need be."),
        click.option("--provider-path", type=click.Path(path_type=Path), help="Use your own build of azurerm."),
        click.option(
            "--provider-version", metavar="V", help="Use this azurerm, with a Terraform to suit. No init needed."
        ),
    ):
        command = option(command)
    return command


def chosen_tools(
    program: str,
    *,
    provider_version: str | None,
    provider_path: Path | None,
    terraform_version: str | None,
    tofu: bool,
) -> tuple[toolchains.Toolchain | None, dict[str, str]]:
    """The toolchain and the environment to inherit. Without a provider, the configuration's own stays in use."""
    named = os.path.basename(program)
    if provider_version is not None or provider_path:
        own = Path(program) if named != program and named in ("terraform", "tofu") else None
        toolchain = toolchains.resolve(
            provider_version,
            terraform_version,
            tofu=tofu or named == "tofu",
            provider_path=provider_path,
            terraform_path=own,
        )
        return toolchain, dict(os.environ)
    if terraform_version is None and not tofu:
        return None, dict(os.environ)
    core = toolchains.install("tofu" if tofu or named == "tofu" else "terraform", terraform_version)
    return None, os.environ | {"PATH": f"{core.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
