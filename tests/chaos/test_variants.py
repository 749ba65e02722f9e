"""What the parameters of bundled profiles turn them into."""

from tests.chaos.rig import TABLE, VNET


def test_another_writer_lowers_a_name_for_good(client):
    client.subnet("a", routeTable=client.ref(TABLE))
    client.on("lowercase-ids:by=writer")
    before = client.get(TABLE)
    client.off()
    after, lowered = client.get(TABLE), client.id("routeTables/apps-rt")
    assert (before["name"], after["id"]) == ("Apps-RT", lowered) and before["etag"] != after["etag"]
    assert [route["id"] for route in after["properties"]["routes"]] == [f"{lowered}/routes/office"]
    assert client.properties(f"{VNET}/subnets/a")["routeTable"] == {"id": lowered}


def test_that_writer_leaves_a_lowered_name_alone(client):
    client.on("lowercase-ids:by=writer")
    client.get(TABLE)
    assert client.get(TABLE) == client.get(TABLE)


def test_a_token_from_before_the_role_stays_refused(client):
    def bearer():
        return {"Authorization": f"Bearer {client.sign_in()[1]['access_token']}"}

    client.on("role-lag:until-new-token=true")
    old = bearer()
    assert client.status(TABLE, headers=old) == 403
    client.skip(120)
    assert [client.status(TABLE, headers=headers) for headers in (old, bearer(), old)] == [403, 200, 403]


def test_the_network_provider_can_capitalise_its_429(client):
    client.on("throttling:budget=0,layer=network-capitalised")
    reply = client.send("GET", TABLE)
    error = reply.body["Error"]
    assert (reply.status, reply.headers["retry-after"], error["Code"]) == (429, "1", "RetryableError")
    assert set(error) == {"Code", "Message", "Details", "InnerError", "Target"}
    assert error["Details"][0]["Code"] == "RetryableErrorDueToTooManyCalls"


def test_a_failed_parent_blocks_its_children_until_it_is_written_again(client):
    client.on("late-failure:type=*/virtualNetworks", "dependency-not-ready")
    body = client.get(VNET)
    client.send("PUT", VNET, body)
    client.skip(600)
    assert client.subnet("b").code == "ParentResourceIsInFailedState"
    client.send("PUT", VNET, body)
    client.skip(600)
    assert client.subnet("b").status == 201
