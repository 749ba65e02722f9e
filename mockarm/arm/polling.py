"""Answers about operations, paced so that no client spins or sleeps for nothing.

Clients disagree on `Retry-After`: Go ones take 0 as "now", while the Python SDK and az take it as missing and sleep
30 s. So a poll is held open until its operation ends, which all of them accept, and the header only matters when a
hold runs out.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from mockarm.arm.call import Call
from mockarm.arm.errors import ArmError
from mockarm.arm.ids import ResourceId
from mockarm.arm.operations import INSTANT_MARK, MAX_FINISHED, Operation
from mockarm.clock import Signal
from mockarm.messages import Outcome, Response, Wait, json_response

if TYPE_CHECKING:
    from mockarm.arm.engine import Arm

LONGEST_HOLD = 20.0
"""Seconds; well inside every client's response timeout."""
ACCEPTED = "acceptedOperations"
"""The segment of a link that repeats an operation's 202; see `shortcuts`."""
GO_AZURE_SDK = ("go-azure-sdk",)
GO_CLIENTS = ("Go-autorest", "Go-http-client", "HashiCorp", "terraform-provider")
OTHER_SDKS = ("azsdk-", "AZURECLI", "core-rest-pipeline")


def is_poll(target: ResourceId) -> bool:
    last = target.type_key.rpartition("/")[2]
    is_link = last.endswith(("operations", "operationresults", "operationstatuses"))
    return is_link and not target.tail and "/deployments/" not in target.type_key


def is_from(call: Call, clients: tuple[str, ...]) -> bool:
    agent = call.request.headers.get("user-agent", "")
    return any(name in agent for name in clients)


def retry_after(call: Call) -> dict[str, str]:
    """The shortest wait that this client understands."""
    agent = call.request.headers.get("user-agent", "")
    if "azsdk-python" in agent or "AZURECLI" in agent:
        return {"retry-after-ms": "10"}
    return {"Retry-After": "1" if "core-rest-pipeline" in agent else "0"}


def operation_headers(call: Call, operation: Operation, with_location: bool) -> dict[str, str]:
    origin, headers = call.request.origin, retry_after(call)
    if operation.links.status:
        headers["Azure-AsyncOperation"] = operation.url(origin, call.api_version)
    if with_location:
        headers["Location"] = operation.url(origin, call.api_version, result=True)
    return headers


def hold(arm: Arm, done: Signal | None, then: Callable[[], Outcome]) -> Outcome:
    if not done or done.fired:
        return then()
    over = Signal()
    done.subscribe(over.fire)
    over.subscribe(lambda: done.unsubscribe(over.fire))
    arm.clock.call_later(LONGEST_HOLD, over.fire)
    return Wait(over, then)


def poll(arm: Arm, call: Call) -> Outcome:
    id = call.id.name.lower()
    wants_result = call.id.type_key.endswith("results")
    operation = call.operation = arm.operations.get(id)
    if not operation:
        if INSTANT_MARK in id:
            empty_status = 200 if call.id.kinds == ("operationresults",) else 204
            return Response(empty_status) if wants_result else json_response(200, {"status": "Succeeded"})
        message = f"Operation {call.id.name} not found."
        if arm.operations.forgotten:
            message += f" mockarm keeps the last {MAX_FINISHED} finished operations."
        raise ArmError("NotFound", message, 404)
    if call.id.kinds == (ACCEPTED,):
        return Response(202, operation_headers(call, operation, with_location=True))
    operation.polls += 1
    # A person or a script gets to see `InProgress` once; to an SDK that answer would only cost a sleep.
    if operation.polls == 1 and not is_from(call, GO_CLIENTS + OTHER_SDKS):
        return _report(call, operation, wants_result)
    return hold(arm, operation.done, lambda: _report(call, operation, wants_result))


def _report(call: Call, operation: Operation, wants_result: bool) -> Response:
    if operation.ended is None:
        if wants_result:
            return Response(202, operation_headers(call, operation, with_location=True))
        status = operation.links.running_status
        headers = operation_headers(call, operation, with_location=True) if status == 202 else retry_after(call)
        return json_response(status, {"status": operation.status}, headers)
    if not wants_result:
        error = {"error": operation.error.error()} if operation.error else {}
        return json_response(200, {"status": operation.status, **error}, retry_after(call))
    if operation.error:
        return operation.error.response()
    if operation.result is None:
        return Response(operation.links.empty_result_status, retry_after(call))
    return json_response(200, operation.result, retry_after(call))
