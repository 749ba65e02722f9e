"""Unmodified clients with their default credentials build, list and delete the same network under `mockarm run`."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from mockarm.runner import toolchains

pytestmark = pytest.mark.clients

EXAMPLE = Path(__file__).parents[2] / "examples" / "hub-and-spoke"
TYPES = {
    "virtualNetworks": 2,
    "networkSecurityGroups": 1,
    "routeTables": 1,
    "publicIPAddresses": 1,
    "natGateways": 1,
    "privateEndpoints": 1,
    "networkInterfaces": 1,
    "privateDnsZones": 1,
    "privateDnsZones/virtualNetworkLinks": 1,
}


def check(done):
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert Counter(type.removeprefix("Microsoft.Network/") for type in found.pop("types")) == TYPES
    assert found == {"peerings": ["Connected", "Connected"], "addresses": ["10.1.0.4"], "remains": False}
    assert "refused" not in done.stderr.lower()


def test_az_needs_no_login(mockarm_command, tmp_path):
    env = {"PATH": f"{toolchains.install('az').parent}{os.pathsep}{os.environ['PATH']}"}
    env["AZURE_CONFIG_DIR"] = str(tmp_path / "real-profile")
    check(mockarm_command("run", "--fresh", "--", "sh", EXAMPLE / "with-az.sh", env=env))
    assert not (tmp_path / "real-profile").exists()


@pytest.mark.parametrize("flags", [[], ["--async"]], ids=["sync", "async"])
def test_the_python_sdk(mockarm_command, flags):
    check(mockarm_command("run", "--fresh", "--", sys.executable, EXAMPLE / "with_python.py", *flags))


def test_the_javascript_sdk(mockarm_command, program, tmp_path):
    for name in ("package.json", "with-node.mjs"):
        shutil.copy(EXAMPLE / name, tmp_path)
    install = ["install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
    subprocess.run([program("npm"), *install], cwd=tmp_path, check=True, capture_output=True)
    check(mockarm_command("run", "--fresh", "--", program("node"), "with-node.mjs"))
