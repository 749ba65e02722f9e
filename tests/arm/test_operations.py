import pytest

from mockarm.arm import operations
from mockarm.arm.call import Pace, parse_call
from mockarm.arm.errors import ArmError
from mockarm.clock import Signal
from mockarm.messages import Wait
from mockarm.sandbox import Sandbox
from mockarm.settings import SLEEPER_MARK, Settings
from tests.inprocess import Azure

ROUTE = {"addressPrefix": "0.0.0.0/0", "nextHopType": "Internet"}
TERRAFORM = {"User-Agent": "HashiCorp/go-azure-sdk (Go-http-Client/1.1) HashiCorp Terraform/1.15"}


@pytest.fixture
def pace(azure):
    """Sets how the operations of later writes go."""

    def set_pace(*arguments, **options):
        def handle(request):
            call = parse_call(request)
            call.pace = Pace(*arguments, **options)
            return azure.arm.handle(call)

        azure.handle = handle

    azure.put("routeTables/Edge")
    return set_pace


def state(azure, path):
    return azure.properties(path)["provisioningState"]


def test_a_slow_child_write_keeps_its_parent_updating_until_it_ends(azure, pace):
    pace(5)
    link = azure.try_put("routeTables/Edge/routes/out", ROUTE).headers["azure-asyncoperation"]
    assert state(azure, "routeTables/Edge") == state(azure, "routeTables/Edge/routes/out") == "Updating"
    assert azure.get(link) == {"status": "InProgress"}
    etag = azure.get("routeTables/Edge")["etag"]
    azure.clock.advance(5)
    assert azure.get(link) == {"status": "Succeeded"}
    assert state(azure, "routeTables/Edge") == "Succeeded"
    assert azure.get("routeTables/Edge")["etag"] != etag


def test_an_sdks_poll_is_held_until_the_operation_ends(azure, pace):
    pace(5)
    started = azure.clock.now()
    link = azure.try_put("routeTables/Other").headers["azure-asyncoperation"]
    assert azure.get(link, headers=TERRAFORM) == {"status": "Succeeded"}
    assert azure.clock.now() - started == pytest.approx(5, abs=0.1)


def test_a_hold_runs_out_and_tells_each_client_the_shortest_wait_it_understands(azure, pace):
    pace(gate=Signal())
    link = azure.try_put("routeTables/Other").headers["azure-asyncoperation"]
    assert azure.send("GET", link, headers=TERRAFORM).headers["retry-after"] == "0"
    python = azure.send("GET", link, headers={"User-Agent": "azsdk-python-mgmt-network/33.2.0"})
    assert python.body == {"status": "InProgress"}
    assert "retry-after" not in python.headers
    assert "retry-after-ms" in python.headers


def test_a_slow_delete_shows_as_deleting_and_refuses_writes(azure, pace):
    pace(5)
    azure.delete("routeTables/Edge")
    assert state(azure, "routeTables/Edge") == "Deleting"
    assert isinstance(azure.handle(azure.request("GET", "routeTables/Edge", headers=TERRAFORM)), Wait)
    assert azure.refused_put("routeTables/Edge/routes/out", ROUTE).code == "AnotherOperationInProgress"
    azure.clock.advance(5)
    assert not azure.exists("routeTables/Edge")


def test_a_group_being_deleted_takes_no_writes(azure, pace):
    pace(5)
    azure.delete(azure.group)
    assert state(azure, azure.group) == "Deleting"
    assert azure.refused_put("routeTables/Other").code == "ResourceGroupBeingDeleted"


def test_a_late_failure_leaves_the_resource_failed_until_it_is_written_again(azure, pace):
    pace(1, failure=ArmError("InternalServerError", "An error occurred."))
    link = azure.try_put("routeTables/Other").headers["azure-asyncoperation"]
    assert azure.get(link, headers=TERRAFORM)["error"]["code"] == "InternalServerError"
    assert state(azure, "routeTables/Other") == "Failed"
    pace(0)
    azure.try_put("routeTables/Other")
    azure.clock.advance(0)
    assert state(azure, "routeTables/Other") == "Succeeded"


def test_an_instant_operation_can_be_polled_after_it_is_forgotten(azure, monkeypatch):
    monkeypatch.setattr(operations, "MAX_FINISHED", 1)
    link = azure.try_put("routeTables/a").headers["azure-asyncoperation"]
    azure.put("routeTables/b")
    assert azure.get(link) == {"status": "Succeeded"}
    assert "finished operations" in azure.refused("GET", link.replace("-4000-", "-4001-")).message


def test_only_a_marked_provider_is_redirected_past_its_sleep():
    azure = Azure.through(Sandbox(Settings()))
    marked = {"User-Agent": f"{TERRAFORM['User-Agent']} {SLEEPER_MARK}"}
    for name in "ab":
        azure.put(f"routeTables/{name}")
    assert azure.send("DELETE", "routeTables/a", headers=TERRAFORM).status == 202
    redirect = azure.send("DELETE", "routeTables/b", headers=marked)
    accepted = azure.send("GET", redirect.headers["location"], headers=marked)
    assert (redirect.status, accepted.status) == (303, 202)
    assert azure.get(accepted.headers["azure-asyncoperation"]) == {"status": "Succeeded"}
    assert not azure.exists("routeTables/b")
