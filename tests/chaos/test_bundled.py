"""Each bundled profile, over a real HTTP/2 connection: its symptom shows when it is on, and not when it is off."""

import json
import time
from contextlib import closing

import httpx
import pytest

from mockarm.chaos.choice import bundled_names
from mockarm.chaos.known_types import refusal
from mockarm.chaos.profiles import load
from tests.chaos.rig import GROUP, TABLE, VNET, over_http2

SYMPTOMS = {}
LONG = "duration=1h"


def symptom(profile):
    def register(shows):
        SYMPTOMS[profile] = shows
        return shows

    return register


def detail(reply):
    return reply.status == 429 and reply.body["error"]["details"][0]["code"]


def error_of(reply):
    return reply.status >= 400 and (reply.status, reply.code)


@symptom("half-rolled-out-http2")
def _(client):
    return "error_code:13" in str(client.send("GET", TABLE)) and client.exists(client.group)


@symptom("goaway")
def _(client):
    return isinstance(client.try_put(TABLE), httpx.RemoteProtocolError)


@symptom(f"concurrent-conflict:{LONG}")
def _(client):
    first, second = client.subnet("b"), client.subnet("c")
    operation = first.headers["azure-asyncoperation"]
    return error_of(second) == (409, "AnotherOperationInProgress") and operation in second.message


@symptom(f"parent-locked:{LONG}")
def _(client):
    client.subnet("b")
    return detail(client.subnet("c")) == "RetryableErrorDueToAnotherOperation"


@symptom(f"superseded:{LONG}")
def _(client):
    first, _ = client.subnet("b"), client.subnet("c")
    return client.poll(first).body["status"] == "Canceled" and client.exists(f"{VNET}/subnets/b")


@symptom(f"busy-parent:{LONG},lock=1m")
def _(client):
    first, locked = client.subnet("b"), client.subnet("c")
    client.skip(60)
    sibling, _ = client.subnet("c"), client.subnet("b")
    return (locked.status, sibling.status, client.poll(first).body["status"]) == (429, 409, "Canceled")


@symptom("dependency-not-ready:linger=1h")
def _(client):
    client.try_put("routeTables/new")
    client.skip(1)
    ready = client.properties("routeTables/new")["provisioningState"] == "Succeeded"
    return ready and detail(client.subnet("b", routeTable=client.ref("routeTables/new"))) == (
        "ReferencedResourceNotProvisioned"
    )


@symptom("lowercase-ids")
def _(client):
    shown = client.subnet("a", routeTable=client.ref(TABLE)).body["properties"]["routeTable"]["id"]
    return shown.endswith("/resourceGroups/test-rg/providers/Microsoft.Network/routeTables/apps-rt")


@symptom(f"slow-operations:{LONG}")
def _(client):
    reply = client.subnet("b")
    early = client.poll(reply).body["status"]
    client.skip(3600)
    return (early, client.poll(reply).body["status"]) == ("InProgress", "Succeeded")


@symptom("missing-after-create")
def _(client):
    client.try_put("routeTables/new")
    return [client.status("routeTables/new") for _ in range(4)] == [404, 200, 404, 200]


@symptom("lingering-after-delete")
def _(client):
    client.delete(TABLE)
    listed = [item["id"] for item in client.get(f"{client.group}/resources")["value"]]
    return client.id(TABLE) in listed and not client.exists(TABLE)


@symptom("ghost-holder")
def _(client):
    refused = client.send("DELETE", f"{VNET}/subnets/a")
    client.skip(600)
    client.delete(f"{VNET}/subnets/a")
    return error_of(refused) == (400, "InUseSubnetCannotBeDeleted")


@symptom("throttling")
def _(client):
    last = [client.send("GET", TABLE) for _ in range(21)][-1]
    return error_of(last) == (429, "SubscriptionRequestsThrottled") and last.headers["retry-after"] == "1"


@symptom("rate-limits:network-writes=2")
def _(client):
    replies = [client.try_put(TABLE) for _ in range(3)]
    return detail(replies[-1]) == "RetryableErrorDueToTooManyCalls"


@symptom("policy-denies")
def _(client):
    allowed = client.subnet("b", networkSecurityGroup=client.ref(GROUP)).status == 201
    return allowed and error_of(client.subnet("c")) == (403, "RequestDisallowedByPolicy")


@symptom("ip-quota:left=1")
def _(client):
    methods = {"a": "Static", "b": "Dynamic", "c": "static"}
    replies = [client.try_put(f"publicIPAddresses/{n}", {"publicIPAllocationMethod": m}) for n, m in methods.items()]
    return list(map(error_of, replies)) == [False, False, (400, "StaticPublicIPCountLimitReached")]


@symptom("policy-edits")
def _(client):
    client.subnet("b")
    return "networkSecurityGroup" in client.properties(f"{VNET}/subnets/b") and "tags" in client.put(TABLE)


@symptom("second-writer")
def _(client):
    read = client.get(TABLE)
    return client.send("PUT", TABLE, read, headers={"If-Match": read["etag"]}).status == 412


@symptom("late-failure")
def _(client):
    reply = client.try_put("routeTables/new")
    client.skip(1)
    states = client.poll(reply).body["status"], client.properties("routeTables/new")["provisioningState"]
    return states == ("Failed", "Failed")


@symptom("connection-reset")
def _(client):
    return isinstance(client.try_put("routeTables/new"), httpx.TransportError) and client.exists("routeTables/new")


@symptom("rewritten-fields")
def _(client):
    return client.properties(VNET)["addressSpace"]["addressPrefixes"] == ["10.1.0.0/16", "10.0.0.0/16"]


@symptom("missing-field")
def _(client):
    return "name" not in client.properties(TABLE)["routes"][0]


@symptom("enum-casing")
def _(client):
    return client.properties(GROUP)["securityRules"][0]["properties"]["protocol"] == "TCP"


@symptom("token-expiry")
def _(client):
    _, token = client.sign_in()
    client.skip(4)
    reply = client.send("GET", TABLE, headers={"Authorization": f"Bearer {token['access_token']}"})
    return token["expires_in"] > 3000 and error_of(reply) == (401, "ExpiredAuthenticationToken")


@symptom("token-refused")
def _(client):
    return [client.sign_in()[0] for _ in range(9)] == [200] * 8 + [401]


@symptom("opaque-token")
def _(client):
    return "." not in client.sign_in()[1]["access_token"]


@symptom("role-lag")
def _(client):
    refused = client.send("GET", TABLE)
    client.skip(120)
    return error_of(refused) == (403, "AuthorizationFailed") and client.exists(TABLE)


@symptom("lock-lag")
def _(client):
    lock = f"{client.group}/providers/Microsoft.Authorization/locks/keep"
    client.put(lock, {"level": "CanNotDelete"})
    client.delete(lock)
    refused = client.send("DELETE", TABLE)
    return error_of(refused) == (409, "ScopeLocked") and f"are locked: '{client.group}'" in refused.message


@symptom("stale-reads:lag=1h")
def _(client):
    client.subnet("a", routeTable=client.ref(TABLE))
    client.try_put("routeTables/new")
    names = [item["name"] for item in client.get("routeTables")["value"]]
    return "routeTable" not in client.properties(f"{VNET}/subnets/a") and "new" not in names


@symptom("gateway-timeout:wait=10ms")
def _(client):
    reply = client.send("GET", TABLE)
    return error_of(reply) == (504, "GatewayTimeout") and reply.headers["x-ms-failure-cause"] == "service"


@symptom("html-error-page")
def _(client):
    reply = client.send("GET", TABLE)
    return reply.status == 503 and reply.body.startswith(b"<!DOCTYPE html")


@symptom("stalled-connection:after=0")
def _(client):
    patience = "0.3" if client.faults.active else "30"
    return isinstance(client.send("GET", TABLE, headers={"patience": patience}), httpx.ReadTimeout)


@symptom("stuck-operation")
def _(client):
    reply = client.subnet("b")
    client.skip(86400)
    return client.poll(reply).body["status"] == "InProgress"


@symptom("odd-polling:duration=1ms")
def _(client):
    return client.poll(client.subnet("b")).status == 404


@symptom("truncated-body")
def _(client):
    try:
        client.send("GET", f"{client.subscription}/providers")
    except json.JSONDecodeError:
        return True
    return False


@symptom("odd-paging")
def _(client):
    first = client.get("routeTables")
    if first["value"]:
        return False
    second = client.get(first["nextLink"])
    return second["nextLink"] == "" and len(second["value"]) == 1


@symptom("flaky")
def _(client):
    return {client.status(TABLE) for _ in range(40)} == {200, 503}


@symptom("slow-network")
def _(client):
    started = time.monotonic()
    client.get(TABLE)
    return time.monotonic() - started > 0.15 and bool(client.sandbox.journal.faults)


@symptom("hold")
def _(client):
    reply = client.subnet("b")
    if client.poll(reply).body["status"] != "InProgress":
        return False
    client.on_server(client.faults.gates["hold"].release)
    return client.poll(reply).body["status"] == "Succeeded"


@symptom("bad-day")
def _(client):
    return {200, 429, 503} <= {getattr(client.send("GET", TABLE), "status", None) for _ in range(60)}


@pytest.mark.parametrize("is_on", [True, False], ids=["on", "off"])
@pytest.mark.parametrize("profile", SYMPTOMS)
def test_the_symptom_shows_only_with_the_profile(server, profile, is_on):
    client, connection = over_http2(server)
    with closing(connection):
        client.network()
        if is_on:
            client.on(profile)
        assert bool(SYMPTOMS[profile](client)) is is_on
    named = {rule.partition("/")[0] for rule in client.sandbox.journal.faults}
    assert named == ({profile.partition(":")[0]} if is_on else set())


def test_every_bundled_profile_has_such_a_test():
    assert sorted(profile.partition(":")[0] for profile in SYMPTOMS) == bundled_names()


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_profile_is_described_and_loads_with_every_choice(name):
    profile = load(name)
    assert profile.file.description and profile.file.symptom and profile.file.evidence
    assert not any(refusal(pattern, False) for rule in profile.rules.values() for pattern in rule.type_patterns)
    for key, parameter in profile.file.parameters.items():
        assert parameter.description
        for choice in parameter.choices:
            assert load(f"{name}:{key}={choice}").rules
