"""Matching, triggers and the stack."""

import random
import subprocess
import sys

import pytest

from mockarm.chaos import memory
from mockarm.problem import Problem
from tests.chaos.rig import GROUP, TABLE, VNET

TEAPOT = '{ kind = "error", status = 418 }'
OTHER = "11111111-2222-4333-8444-555555555555"


def hits(client, paths):
    return [client.status(path) == 418 for path in paths]


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ('{ type = "microsoft.network/ROUTETABLES" }', "table tables"),
        ('{ type = ["*/virtualNetworks*", "!*/subnets"] }', "vnet usages"),
        ('{ type = "Microsoft.Resources/resourceGroups" }', "group groups"),
        ('{ type = "Microsoft.Resources/resources" }', "resources"),
        ('{ id = "subnets/A" }', "subnet"),
        ('{ id = "/subscriptions/*/hub" }', "vnet"),
        ('{ target = "list", type = "Microsoft.Network/*" }', "tables usages"),
        ("{ exists = false, target = 'resource' }", "absent"),
        ('{ region = "West Europe", type = "*/subnets" }', "subnet"),
        ('{ region = "east*" }', ""),
        ('{ method = ["PUT", "DELETE"] }', ""),
        ('{ protocol = "h2" }', ""),
        ('{ api-version = "2025-*", id = "Hub" }', "vnet"),
        ("{ api-version = 2019-06-01 }", ""),
    ],
)
def test_a_rule_takes_the_reads_that_it_matches(client, match, expected):
    reads = {
        "table": TABLE,
        "tables": "routeTables",
        "vnet": VNET,
        "usages": f"{VNET}/usages",
        "subnet": f"{VNET}/subnets/a",
        "absent": "natGateways/none",
        "group": client.group,
        "groups": f"{client.subscription}/resourcegroups",
        "resources": f"{client.group}/resources",
    }
    client.rule(TEAPOT, match)
    assert [name for name, path in reads.items() if client.status(path) == 418] == expected.split()


def test_a_user_agent_matches_in_part(client):
    client.rule(TEAPOT, '{ user-agent = "azurecli" }')
    assert client.status(TABLE, headers={"User-Agent": "AZURECLI/2.91 (PIP)"}) == 418
    assert client.status(TABLE, headers={"User-Agent": "curl"}) == 200


def test_a_new_resource_is_in_the_region_that_its_body_names(client):
    client.rule(TEAPOT, '{ region = "eastus", has = "tags.team" }')
    assert client.try_put("routeTables/a", location="East US", tags={"team": "x"}).status == 418
    assert client.try_put("routeTables/a", location="East US").status == 201
    assert client.try_put("routeTables/b", tags={"team": "x"}).status == 201


def test_polls_and_tokens_are_matched_only_when_a_rule_asks_for_them(client):
    started = client.subnet("b")
    client.rule(TEAPOT)
    assert (client.poll(started).status, client.sign_in()[0]) == (200, 200)
    client.rule(TEAPOT, '{ phase = "poll", type = "*/subnets", id = "b" }')
    assert (client.poll(started).status, client.sign_in()[0], client.status(f"{VNET}/subnets/b")) == (418, 200, 200)
    client.rule(TEAPOT, '{ phase = "token" }')
    assert client.sign_in()[0] == 418


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("{}", "xxxxxx"),
        ("{ nth = 3 }", "..x..."),
        ("{ first = 2 }", "xx...."),
        ("{ every = 3 }", "..x..x"),
        ("{ after = 1, every = 2, times = 1 }", "..x..."),
        ("{ times = 0 }", "......"),
        ("{ chance = 0 }", "......"),
        ('{ from = "15s", until = "35s" }', "..xx.."),
        ('{ after = 2, lasting = "15s" }', "..xx.."),
    ],
)
def test_a_trigger_picks_requests_that_come_ten_seconds_apart(client, when, expected):
    rule = client.rule(TEAPOT, when=when)
    pattern = ""
    for _ in range(6):
        pattern += "x" if client.status(TABLE) == 418 else "."
        client.skip(10)
    assert (pattern, rule.matched, rule.fired) == (expected, 6, expected.count("x"))


def test_counts_can_be_kept_for_each_resource(client):
    client.rule(TEAPOT, when='{ first = 1, per = "resource" }')
    assert hits(client, [TABLE, TABLE.upper(), VNET, VNET]) == [True, False, True, False]


def test_times_counts_only_what_the_effect_changed(client):
    client.rule('{ kind = "remove-field", field = "properties.routes" }', when="{ times = 1 }")
    client.get(VNET)
    assert ["routes" in client.properties(TABLE) for _ in range(2)] == [False, True]


@pytest.mark.parametrize("when", ["{ chance = 0.3 }", "{ share = 0.3 }"])
def test_one_seed_faults_the_same_requests_in_any_order_and_subscription(new_client, when):
    def faulted(order, **options):
        client, paths, answers = new_client(**options), [f"routeTables/t{n}" for n in range(100)] * 3, {}
        client.rule(TEAPOT, when=when)
        random.Random(order).shuffle(paths)
        for path in paths:
            answers.setdefault(path, []).append(client.status(path) == 418)
        return answers

    first = faulted(1, seed=7)
    assert first == faulted(2, seed=7, subscription=OTHER) != faulted(1, seed=8)
    assert 50 < sum(map(sum, first.values())) < 130
    assert all(len(set(answers)) == 1 for answers in first.values()) == ("share" in when)


def test_chance_for_a_poll_does_not_depend_on_the_operations_guid(new_client):
    def faulted():
        client = new_client()
        client.rule(TEAPOT, '{ phase = "poll" }', "{ chance = 0.5 }")
        return [client.poll(client.subnet(name)).status for name in "bcdefghijklm"]

    assert faulted() == faulted() and set(faulted()) == {200, 418}


def test_a_rule_forgets_the_oldest_resources(client, monkeypatch):
    monkeypatch.setattr(memory, "MAX_REMEMBERED", 2)
    client.rule(TEAPOT, when='{ first = 1, per = "resource" }')
    assert hits(client, [TABLE, VNET, TABLE, GROUP, TABLE, VNET]) == [True, True, False, True, False, True]


def test_a_request_meets_profiles_first_to_last_and_its_answer_last_to_first(client):
    client.rule('{ kind = "set-field", field = "name", value = "outer" }', name="first")
    client.rule('{ kind = "set-field", field = "name", value = "inner" }', name="second")
    assert client.get(TABLE)["name"] == "outer"
    client.rule(TEAPOT, name="first")
    assert client.status(TABLE) == 418
    assert [(on.profile.name, on.rules[0].matched) for on in client.faults.active] == [("first", 1), ("second", 1)]


def test_the_journal_names_the_rule_and_keeps_the_true_answer(client):
    client.on("missing-field")
    client.get(TABLE)
    entry = client.sandbox.journal.entries[-1]
    assert list(entry.faults) == ["missing-field/remove"]
    assert b'"name":"office"' in entry.call.true_answer.body


def test_a_refused_toggle_changes_nothing(client):
    client.on("missing-field")
    with pytest.raises(Problem):
        client.on("role-lag", "missing-field:field=name", "flaky:chance=7")
    assert "name" not in client.properties(TABLE)["routes"][0] and "name" in client.get(TABLE)


def test_a_profile_can_be_on_for_a_time(client):
    client.on("html-error-page", seconds=30)
    client.skip(29)
    assert client.status(TABLE) == 503
    client.skip(1)
    assert client.status(TABLE) == 200 and not client.faults.active


def test_an_earlier_time_limit_does_not_end_a_profile_that_was_turned_on_again(client):
    client.on("html-error-page", seconds=30)
    client.on("html-error-page")
    client.skip(60)
    assert client.status(TABLE) == 503


def test_a_profile_can_be_on_for_one_subscription(client):
    client.on("html-error-page", subscription=OTHER.upper())
    assert client.status(TABLE) == 200
    assert client.status(f"/subscriptions/{OTHER}/providers/Microsoft.Network/routeTables") == 503


def test_as_many_effects_as_are_allowed_can_act_on_one_request(client):
    rule = '[[rule]]\neffect = { kind = "recase-field", field = "name" }\nwhen = { times = 9 }\n'
    client.rules(rule * 100)
    assert client.get(TABLE)["name"] == "apps-rt"
    with pytest.raises(Problem, match="at most 100 effects"):
        client.rules(rule, name="more")


def test_breaking_faults_are_refused_where_the_server_cannot_break(new_client):
    client = new_client(can_break_connections=False)
    client.on("truncated-body")
    for profile in ("half-rolled-out-http2", "truncated-body:framing=short", "bad-day"):
        with pytest.raises(Problem, match="ASGI"):
            client.on(profile)


def test_with_no_profile_the_effects_are_never_imported():
    script = (
        "import sys; from mockarm.emulator import Emulator; from mockarm.settings import Settings;"
        "from mockarm.messages import Request; Emulator(Settings()).handle(Request('GET', '/subscriptions'));"
        "print(*sorted(name for name in sys.modules if name.startswith('mockarm.chaos.')))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["mockarm.chaos.faults"]
