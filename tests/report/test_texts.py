"""Secrets in commands, and users' text in Markdown."""

import shlex

import pytest

from mockarm.report.commands import Concealer
from mockarm.report.markdown import as_markdown
from mockarm.report.shapes import Report, Run


@pytest.mark.parametrize(
    "command",
    [
        "az network vpn-connection create --shared-key 's3cret words'",
        "az login --password=s3cret",
        "terraform apply -var 'admin_password=s3cret words'",
        "terraform apply -var=psk=s3cret",
        "env ARM_CLIENT_SECRET=s3cret terraform plan",
        "sh -c 'az login --password \"s3cret words\" && true'",
        "curl -H 'Authorization: Bearer s3cret' localhost",
        """az rest --body '{"sharedKey": "s3cret words"}'""",
        "az login -p seen-by-the-server",
    ],
)
def test_a_secret_is_hidden_in_the_command_and_in_its_output(command):
    words = shlex.split(command)
    hide = Concealer({"seen-by-the-server"}, [words])
    for shown in (hide.command(words), hide.text(f"Error: {' '.join(words)}")):
        assert "(hidden)" in shown and not any(part in shown for part in ("s3cret", "words", "seen-by"))


def test_a_command_without_secrets_is_unchanged():
    command = "mockarm run -p throttling:budget=5 -- terraform apply -var 'name=a b' -parallelism=1"
    assert Concealer((), [shlex.split(command)]).command(shlex.split(command)) == command


def test_a_short_secret_is_hidden_only_where_it_is_given():
    words = ["az", "login", "--password", "a", "--name", "a"]
    assert Concealer((), [words]).command(words) == "az login --password '(hidden)' --name a"


def test_text_cannot_leave_its_place_in_markdown():
    text = "a|b\n```\n# <b>@team</b> \x1b[2J"
    run = Run(name="one", outcome="failed", tone="bad", reason=text, evidence=[text], versions={}, profiles=[], seed=0)
    report = Report(title="t", verdict="failed", tone="bad", description="<b>@team</b>", command="c", runs=[run, run])
    short = as_markdown(report)
    assert "\n\\<b\\>\\@team\\</b\\>\n" in short
    assert "| ```` a\\|b ``` # <b>@team</b> \\x1b[2J ```` |\n" in short
    assert "\n````text\na|b\n```\n# <b>@team</b> \\x1b[2J\n````\n" in short
