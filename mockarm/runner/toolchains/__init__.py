"""Terraform, OpenTofu, azurerm, az and Bicep, installed on demand into the user's cache."""

from mockarm.runner.toolchains.cache import installed, version_key
from mockarm.runner.toolchains.toolchain import Toolchain, resolve
from mockarm.runner.toolchains.tools import TOOLS, available, install, remove

__all__ = ["TOOLS", "Toolchain", "available", "install", "installed", "remove", "resolve", "version_key"]
