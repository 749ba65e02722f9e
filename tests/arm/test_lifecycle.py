import pytest

SPACE = {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}}


def subnet(name, number, **properties):
    return {"name": name, "properties": {"addressPrefix": f"10.0.{number}.0/24", **properties}}


def names(items):
    return [item["name"] for item in items]


def test_a_create_answers_updating_and_then_reads_succeeded_with_another_etag(azure):
    created = azure.try_put("routeTables/Edge")
    assert (created.status, created.body["properties"]["provisioningState"]) == (201, "Updating")
    assert azure.get(created.headers["azure-asyncoperation"]) == {"status": "Succeeded"}
    read = azure.send("GET", "routeTables/Edge")
    assert read.body["properties"]["provisioningState"] == "Succeeded"
    assert read.headers["etag"] == read.body["etag"] != created.body["etag"]


def test_a_write_that_changes_nothing_succeeds_at_once_and_keeps_the_guid(azure):
    first = azure.put("routeTables/Edge")
    again = azure.try_put("routeTables/Edge", tags={"team": "net"})
    assert (again.status, again.body["properties"]["provisioningState"]) == (200, "Succeeded")
    assert again.body["properties"]["resourceGuid"] == first["properties"]["resourceGuid"]


def test_ids_match_without_case_and_come_back_in_azures_spelling(azure):
    azure.put(
        azure.id("ROUTETABLES/Edge").replace("resourceGroups/Test-RG", "resourcegroups/test-rg"), location="West Europe"
    )
    read = azure.get(azure.id("routeTables/edge").upper())
    assert (read["id"], read["location"]) == (azure.id("routeTables/Edge"), "westeurope")


def test_unknown_and_read_only_fields_are_dropped_and_the_rest_respelled(azure):
    route = {"NAME": "out", "Properties": {"ADDRESSPREFIX": "0.0.0.0/0", "nexthoptype": "internet", "colour": "red"}}
    table = azure.put(
        "routeTables/Edge", {"routes": [route], "resourceGuid": "mine", "disableBgpRoutePropagation": "true"}
    )
    stored = table["properties"]["routes"][0]["properties"]
    assert (stored["addressPrefix"], stored["nextHopType"]) == ("0.0.0.0/0", "Internet")
    assert "colour" not in stored
    assert table["properties"]["resourceGuid"] != "mine"
    assert table["properties"]["disableBgpRoutePropagation"] is True


def test_children_are_embedded_share_the_etag_and_are_replaced_by_a_parent_put(azure):
    before = azure.put("virtualNetworks/Hub", SPACE | {"subnets": [subnet("b", 1)]})
    child = azure.put("virtualNetworks/Hub/subnets/a", {"addressPrefix": "10.0.2.0/24"})
    after = azure.get("virtualNetworks/Hub")
    assert names(after["properties"]["subnets"]) == ["b", "a"]
    assert before["etag"] != after["etag"] == child["etag"]
    azure.put("virtualNetworks/Hub", SPACE | {"subnets": [subnet("c", 2)]})
    assert names(azure.get("virtualNetworks/Hub/subnets")["value"]) == ["c"]


def test_two_children_of_one_name_are_refused(azure):
    reply = azure.refused_put("virtualNetworks/Hub", SPACE | {"subnets": [subnet("a", 1), subnet("A", 2)]})
    assert reply.code == "DuplicateResourceName"


def test_a_reference_is_rewritten_shown_from_its_target_and_blocks_the_delete(azure):
    azure.put("routeTables/Edge")
    azure.put(
        "virtualNetworks/Hub", SPACE | {"subnets": [subnet("a", 1, routeTable={"id": azure.id("routetables/EDGE")})]}
    )
    assert azure.properties("virtualNetworks/Hub/subnets/a")["routeTable"] == azure.ref("routeTables/Edge")
    assert azure.properties("routeTables/Edge")["subnets"] == [azure.ref("virtualNetworks/Hub/subnets/a")]
    assert azure.refused("DELETE", "routeTables/Edge").code == "InUseRouteTableCannotBeDeleted"
    azure.delete("virtualNetworks/Hub")
    assert "subnets" not in azure.properties("routeTables/Edge")
    azure.delete("routeTables/Edge")


@pytest.mark.parametrize(
    ("target", "code"), [("routeTables/None", "InvalidResourceReference"), ("/x", "LinkedInvalidPropertyId")]
)
def test_a_bad_reference_undoes_the_whole_write(azure, target, code):
    azure.put("virtualNetworks/Hub", SPACE | {"subnets": [subnet("a", 1), subnet("b", 2)]})
    subnets = [subnet("c", 3), subnet("b", 2, routeTable=azure.ref(target))]
    assert azure.refused_put("virtualNetworks/Hub", SPACE | {"subnets": subnets}).code == code


def test_if_match_and_if_none_match(azure):
    etag = azure.put("routeTables/Edge")["etag"]
    body = {"location": "westeurope"}
    assert azure.refused("PUT", "routeTables/Edge", body, headers={"If-None-Match": "*"}).status == 412
    assert azure.refused("PUT", "routeTables/Other", body, headers={"If-Match": "*"}).status == 412
    assert azure.send("PUT", "routeTables/Edge", body, headers={"If-Match": etag}).status == 200
    assert azure.refused("DELETE", "routeTables/Edge", headers={"If-Match": etag}).code == "PreconditionFailed"


def test_patch_replaces_the_tags_and_nothing_else(azure):
    azure.put("virtualNetworks/Hub", SPACE | {"subnets": [subnet("a", 1)]}, tags={"old": "1"})
    patched = azure.send("PATCH", "virtualNetworks/Hub", {"tags": {"new": "2"}}).body
    assert (patched["tags"], names(patched["properties"]["subnets"])) == ({"new": "2"}, ["a"])


def test_a_delete_is_accepted_and_a_second_finds_nothing(azure):
    azure.put("routeTables/Edge")
    deleted = azure.send("DELETE", "routeTables/Edge")
    assert deleted.status == 202
    assert azure.send("GET", deleted.headers["location"]).status == 204
    assert azure.send("DELETE", "routeTables/Edge").status == 204


def test_not_found_names_the_first_missing_part(azure):
    azure.put("virtualNetworks/Hub", SPACE)
    assert azure.refused("GET", "virtualNetworks/Hub/subnets/a").code == "NotFound"
    assert "'Microsoft.Network/virtualNetworks/Gone'" in azure.refused("GET", "virtualNetworks/Gone/subnets/a").message
    assert azure.refused("GET", azure.id("routeTables/a").replace("Test-RG", "Gone")).code == "ResourceGroupNotFound"


def test_pages_skip_and_repeat_nothing_while_others_write(azure):
    for number in range(7):
        azure.put(f"routeTables/t{number}")
    first = azure.get("routeTables?$top=3", host="localhost:1234")
    assert first["nextLink"].startswith("https://localhost:1234/")
    azure.delete("routeTables/t0")
    second = azure.get(first["nextLink"])
    third = azure.get(second["nextLink"])
    assert names(first["value"] + second["value"] + third["value"]) == [f"t{number}" for number in range(7)]
    assert "nextLink" not in third


def test_a_list_keeps_to_its_group_or_subscription(azure):
    azure.put(f"{azure.group}2", location="westeurope")
    azure.put("routeTables/a")
    azure.put(f"{azure.group}2/providers/Microsoft.Network/routeTables/b", location="westeurope")
    assert names(azure.get("routeTables")["value"]) == ["a"]
    assert names(azure.get(f"{azure.subscription}/providers/Microsoft.Network/routeTables")["value"]) == ["a", "b"]


def test_deleting_a_group_takes_its_resources_unless_another_group_uses_them(azure):
    other = f"{azure.subscription}/resourceGroups/Other"
    azure.put(other, location="westeurope")
    table = azure.put(f"{other}/providers/Microsoft.Network/routeTables/Edge", location="westeurope")
    azure.put("virtualNetworks/Hub", SPACE | {"subnets": [subnet("a", 1, routeTable={"id": table["id"]})]})
    link = azure.send("DELETE", other).headers["location"]
    azure.clock.advance(1)
    blocked = azure.send("GET", link)
    assert (blocked.status, blocked.code) == (409, "ResourceGroupDeletionBlocked")
    assert azure.exists(table["id"])
    azure.delete(azure.group)
    assert azure.send("GET", azure.send("DELETE", other).headers["location"]).status == 200
    assert azure.everything() == {}
