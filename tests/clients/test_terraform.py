"""Real Terraform and unmodified providers under `mockarm run`."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from mockarm.runner import toolchains
from mockarm.runner.terraform.dialect import for_provider

pytestmark = pytest.mark.clients
exhaustive = pytest.mark.exhaustive

EXAMPLES = Path(__file__).parents[2] / "examples"
LIFE_CYCLE = """
$1 apply -auto-approve -no-color
$1 plan -detailed-exitcode -no-color
$1 destroy -auto-approve -no-color
"$0" -m mockarm journal --json > journal.json
"""


@pytest.mark.parametrize(
    ("provider", "core", "protocol"),
    [
        ("1.35", "terraform", "h2"),
        ("4.74", "terraform", "h2"),
        ("1.35", "terraform", "http/1.1"),
        ("4.74", "tofu", "http/1.1"),
        pytest.param("4.74", "tofu", "h2", marks=exhaustive),
        pytest.param("4.74", "terraform", "http/1.1", marks=exhaustive),
        *(
            pytest.param(provider, "terraform", protocol, marks=exhaustive)
            for provider in ("2.65", "2.98", "3.62")
            for protocol in ("h2", "http/1.1")
        ),
    ],
)
def test_a_network_applies_plans_no_change_and_is_destroyed(mockarm_command, tmp_path, provider, core, protocol):
    (tmp_path / "main.tf").write_text(for_provider((EXAMPLES / "bench" / "main.tf").read_text(), provider))
    options = ["--provider-version", provider, *(["--tofu"] if core == "tofu" else [])]
    env = {"GODEBUG": "http2client=0"} if protocol == "http/1.1" else {}
    done = mockarm_command("run", "--fresh", *options, "--", "sh", "-ec", LIFE_CYCLE, sys.executable, core, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"19 added|19 destroyed", done.stdout) == ["19 added", "19 destroyed"]
    rows = json.loads((tmp_path / "journal.json").read_text())
    assert {row["protocol"] for row in rows if "/resourcegroups/" in row["url"].lower()} == {protocol}


def test_a_real_repository_and_a_shell_full_of_secrets_come_to_no_harm(mockarm_command, tmp_path):
    shutil.copy(EXAMPLES / "network" / "main.tf", tmp_path)
    instance = {"schema_version": 0, "attributes": {"id": "/subscriptions/real/resourceGroups/Shop-RG"}}
    group = {"mode": "managed", "type": "azurerm_resource_group", "name": "shop", "instances": [instance]}
    state = json.dumps({"version": 4, "serial": 7, "lineage": "real", "resources": [group]})
    (tmp_path / "terraform.tfstate").write_text(state)
    secrets = {
        "ARM_CLIENT_SECRET": "Abc8Q~a-real-looking-secret",
        "ARM_CLIENT_ID": "9f1c2d3e-aaaa-4bbb-8ccc-0123456789ab",
        "ARM_SUBSCRIPTION_ID": "7e6d5c4b-aaaa-4bbb-8ccc-0123456789ab",
        "ARM_ACCESS_KEY": "c3RvcmFnZS1hY2NvdW50LWtleQ==",
    }
    env = secrets | {"NO_PROXY": "*", "no_proxy": "*"}
    # First without Terraform: were the proxy exempted, it would go to real Azure.
    seen = mockarm_command("run", "--", "env", env=env).stdout
    assert "=*" not in seen

    terraform = toolchains.install("terraform")
    apply = mockarm_command("run", "--provider-version", "4.74", "--", terraform, "apply", "-auto-approve", env=env)
    assert "6 added" in apply.stdout, apply.stderr
    assert (tmp_path / "terraform.tfstate").read_text() == state
    assert {path.name for path in tmp_path.iterdir()} == {"main.tf", "terraform.tfstate", ".mockarm"}
    kept = b"".join(path.read_bytes() for path in (tmp_path / ".mockarm").rglob("*") if path.is_file())
    assert b"oauth2" in kept, "the journal is among these files"
    assert [value for value in secrets.values() if value in seen or value.encode() in kept] == []

    plan = mockarm_command("run", "--provider-version", "4.74", "--", "terraform", "plan", "-detailed-exitcode")
    assert plan.returncode == 0, plan.stdout + plan.stderr


def test_a_provider_crash_is_explained_in_the_summary(mockarm_command, tmp_path):
    shutil.copy(EXAMPLES / "network" / "main.tf", tmp_path)
    done = mockarm_command(
        "run", "--fresh", "-p", "opaque-token", "--provider-version", "2.98", "--", "terraform", "plan"
    )
    assert done.returncode == 1
    assert re.search(r"^crash: .*index out of range", done.stderr, re.MULTILINE), done.stderr
