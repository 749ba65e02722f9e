import json
import os
import shlex
import subprocess
import sys

import pytest

from mockarm.runner import toolchains
from mockarm.runner.shells import render
from mockarm.server import Server

AWKWARD = "it's \"$HOME\" `id` $(id) \\ \\' ; # \u2019 \u00e9\nsecond line"
DUMP = shlex.join([sys.executable, "-c", "import json, os; print(json.dumps(dict(os.environ)))"])


@pytest.fixture(scope="module")
def server():
    with Server() as server:
        yield server


@pytest.fixture
def shell(server, tmp_path):
    """Runs a script in a shell that holds a real secret and has been pointed at the server."""
    path = f"{toolchains.install('terraform').parent}{os.pathsep}{os.environ['PATH']}"
    env = {"PATH": path, "HOME": str(tmp_path / "home"), "MOCKARM_URL": server.url, "MOCKARM_CA": str(server.ca)}
    env |= {"ARM_CLIENT_CERTIFICATE_PASSWORD": "real-secret", "NO_PROXY": "*", "CHECKPOINT_DISABLE": "1"}

    def run(script):
        pointed = f'eval "$({shlex.quote(sys.executable)} -m mockarm env)"; {script}'
        return subprocess.check_output(["sh", "-ec", pointed], cwd=tmp_path, env=env, text=True)

    return run


@pytest.mark.clients
def test_a_pointed_shell_reaches_the_server_and_has_no_secret(shell, program):
    url = "https://management.azure.com/subscriptions?api-version=2022-12-01"
    variables = json.loads(shell(DUMP))
    assert "real-secret" not in str(variables)
    assert "*" not in variables["NO_PROXY"]
    assert "subscriptionId" in shell(f'{program("curl")} -sf -H "Authorization: Bearer any" "{url}"')


@pytest.mark.clients
def test_terraform_in_a_pointed_shell_keeps_off_real_state_and_remembers_its_own(shell, tmp_path):
    (tmp_path / "main.tf").write_text('output "marker" { value = "emulated" }')
    (tmp_path / "terraform.tfstate").write_text("real")
    shell("terraform apply -auto-approve -state=terraform.tfstate")
    assert shell("terraform output -raw marker") == "emulated"
    assert (tmp_path / "terraform.tfstate").read_text() == "real"


def test_without_a_server_the_shell_is_still_made_safe(mockarm_command, tmp_path):
    with Server() as stopped:
        pass
    done = mockarm_command("env", "--url", stopped.url, env={"XDG_CACHE_HOME": str(tmp_path)})
    assert "mockarm serve" in done.stderr
    assert f"export HTTPS_PROXY=http://127.0.0.1:{stopped.port}" in done.stdout


def test_on_github_the_shims_go_ahead_of_other_actions_tools(mockarm_command, server, tmp_path):
    env = {"GITHUB_PATH": str(tmp_path / "path"), "XDG_CACHE_HOME": str(tmp_path), "ARM_OIDC_TOKEN": "real"}
    lines = mockarm_command("env", "--url", server.url, "--format", "github", env=env).stdout.splitlines()
    variables = dict(line.split("=", 1) for line in lines)
    assert variables["ARM_OIDC_TOKEN"] == ""
    assert (tmp_path / "path").read_text().splitlines() == variables["PATH"].split(os.pathsep)[:1]


@pytest.mark.parametrize(
    ("format", "command", "reading"),
    [
        ("sh", "sh", 'eval "$(cat variables)"; '),
        ("dotenv", "sh", "set -a; . ./variables; "),
        pytest.param("fish", "fish", "source variables; ", marks=pytest.mark.exhaustive),
        pytest.param("powershell", "pwsh", "Get-Content -Raw variables | iex; & ", marks=pytest.mark.exhaustive),
    ],
)
def test_a_shell_reads_back_any_text(program, tmp_path, format, command, reading):
    values = {"AWKWARD": AWKWARD, "SPACED": "two $words", "PATH": f"/a b{os.pathsep}{os.environ['PATH']}"}
    (tmp_path / "variables").write_text(render(values | {"GONE": None, "not a name": "x"}, format), encoding="utf-8")
    env = os.environ | {"GONE": "here", "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    seen = json.loads(subprocess.check_output([program(command), "-c", reading + DUMP], cwd=tmp_path, env=env))
    assert seen.items() >= values.items()
    assert not seen.get("GONE")


def test_a_line_break_cannot_add_a_variable_on_github():
    opening, *text, closing = render({"NAME": "one\nOTHER=two"}, "github").splitlines()
    assert (opening, text) == (f"NAME<<{closing}", ["one", "OTHER=two"])
