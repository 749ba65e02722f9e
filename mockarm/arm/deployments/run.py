"""Carries out a plan. Each resource is a task of its own, which waits only for what it depends on."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from mockarm.arm import locks
from mockarm.arm.call import Pace
from mockarm.arm.deployments import history
from mockarm.arm.deployments.language.errors import TemplateError, Unresolved
from mockarm.arm.deployments.language.evaluation import Lookup
from mockarm.arm.deployments.language.resources import Declared
from mockarm.arm.deployments.language.values import Object
from mockarm.arm.deployments.leftovers import leftovers
from mockarm.arm.deployments.planning import Plan, Planner
from mockarm.arm.deployments.sending import Reply, Sender, ended_badly, status_name
from mockarm.arm.deployments.tasks import Task, spawn
from mockarm.arm.errors import ArmError, GatewayError
from mockarm.arm.ids import parse_id
from mockarm.clock import Signal
from mockarm.messages import Json

Value = TypeVar("Value")

_FAILED = (
    "At least one resource deployment operation failed. Please list deployment operations for details. "
    "Please see https://aka.ms/arm-deployment-operations for usage details."
)


class Stopped(Exception):
    """A task cannot go on. Without a reply, that is because of another's failure, or a cancellation."""

    def __init__(self, reply: Reply | None = None) -> None:
        self.reply = reply


class Run:
    def __init__(self, planner: Planner, plan: Plan) -> None:
        self._planner, self._plan, self._arm = planner, plan, planner.arm
        self._sender = Sender(self._arm, planner.correlation_id)
        self._refuse_if_blocked()
        self.id = f"08{int(self._arm.guid()[-12:], 16):018}"
        self.state = "Running"
        self.done = Signal()
        self.document = history.describe(planner, plan)
        self.operations: list[Object] = []
        self._errors: list[Object] = []
        self._ended = {resource: Signal() for resource in plan.resources.in_order}
        self._succeeded: set[Declared] = set()
        self._children: dict[str, Run] = {}
        self._written: list[str] = []
        self._outputs: Object = {}
        self._output_values: Object = {}
        """Unmasked, for the parent deployment alone."""

    def start(self, pace: Pace | None = None) -> None:
        self._save()
        self._arm.deployments[self._plan.id.lower()] = self
        spawn(self._arm.clock, self._guarded(self._run(pace)))

    def cancel(self) -> None:
        """Writes that have been accepted go on, and no other starts."""
        for child in self._children.values():
            child.cancel()
        self._end("Canceled")

    @property
    def _active(self) -> bool:
        """Not once it has ended, or been cancelled, or the sandbox has been reset."""
        return self._arm.deployments.get(self._plan.id.lower()) is self

    def _refuse_if_blocked(self) -> None:
        target = parse_id(self._plan.id)
        self._arm.require_scope(target)
        locks.check(self._arm, target.text, "PUT")
        if target.key in self._arm.deployments:
            message = (
                f"Unable to edit or replace deployment '{target.name}': the previous deployment is still active. "
                "Please see https://aka.ms/arm-deploy-resources for usage details."
            )
            raise GatewayError("DeploymentActive", message, 409)
        previous, location = self._arm.store.get(target.key), self._plan.setting.location
        if previous and (old := previous.document.get("location", "")) != location:
            message = (
                f"Invalid deployment location '{location}'. "
                f"The deployment '{target.name}' already exists in location '{old}'."
            )
            raise GatewayError("InvalidDeploymentLocation", message, 409)

    def _guarded(self, task: Task[None]) -> Task[None]:
        """A defect in mockarm must not leave the deployment running for ever."""
        try:
            yield from task
        except Exception:
            self._end("Failed")
            raise

    def _run(self, pace: Pace | None) -> Task[None]:
        if pace:
            yield self._arm.clock.after(pace.seconds)
            if pace.gate:
                yield pace.gate
            if pace.failure:
                self._errors.append(pace.failure.error())
                self._end("Failed")
        for resource in self._ended:
            spawn(self._arm.clock, self._guarded(self._deploy(resource)))
        yield from self._ended.values()
        succeeded = len(self._succeeded) == len(self._ended)
        succeeded = succeeded and (yield from self._attempt("EvaluateDeploymentOutput", None, self._evaluate_outputs()))
        if succeeded and self._plan.setting.mode == "Complete":
            yield from self._delete_leftovers()
        self._end("Succeeded" if succeeded else "Failed")

    def _deploy(self, resource: Declared) -> Task[None]:
        yield from (self._ended[other] for other in resource.depends_on)
        succeeded = self._succeeded.issuperset(resource.depends_on)
        if succeeded and not resource.existing:
            succeeded = yield from self._attempt("Create", history.name_resource(resource), self._write(resource))
        if succeeded:
            self._succeeded.add(resource)
        self._ended[resource].fire()

    def _attempt(self, kind: str, target: Object | None, task: Task[Reply]) -> Task[bool]:
        """Run a task as one of the deployment's operations, and tell whether it succeeded."""
        if not self._active:
            return False
        started, id = self._arm.clock.now(), self._arm.guid().replace("-", "")[-16:].upper()
        properties = {"provisioningOperation": kind, "provisioningState": "Running", **history.timing(started, started)}
        properties |= {"trackingId": self._arm.guid()} | ({"targetResource": target} if target else {})
        operation = {"id": f"{self._plan.id}/operations/{id}", "operationId": id, "properties": properties}
        self.operations.append(operation)
        try:
            reply = yield from task
        except Stopped as stopped:
            if not stopped.reply:
                self.operations.remove(operation)
                return False
            reply = stopped.reply
        except TemplateError as error:
            reply = Reply(400, error=self._template_failure(target, error))
        except ArmError as error:
            reply = Reply(error.status, error=error.error())
        if not self._active:
            return False
        properties |= history.timing(started, self._arm.clock.now())
        properties |= {
            "provisioningState": "Failed" if reply.error else "Succeeded",
            "statusCode": status_name(reply.status),
        }
        if reply.error:
            failure = self._planner.secrets.masked(reply.error)
            properties["statusMessage"] = {"status": "Failed", "error": failure}
            self._errors.append(failure)
        return not reply.error

    def _template_failure(self, target: Object | None, error: TemplateError) -> Object:
        if not target:
            return {
                "code": "DeploymentOutputEvaluationFailed",
                "message": f"Unable to evaluate template outputs: '{error}'.",
            }
        lead = f"Unable to process template language expressions for resource '{target['id']}'"
        failure: Object = self._planner.invalid_template(lead, error).error()
        return failure

    def _write(self, resource: Declared) -> Task[Reply]:
        body = (yield from self._resolve(resource, resource.complete_body)) if resource.gaps else resource.draft
        if not self._active:
            raise Stopped
        if resource.is_deployment:
            return (yield from self._run_nested(resource, body))
        reply = yield from self._sender.send("PUT", resource.id, resource.api_version, msgspec.json.encode(body))
        self._written.append(resource.id)
        return reply

    def _run_nested(self, resource: Declared, body: Object) -> Task[Reply]:
        child = Run(self._planner, self._planner.nested(self._plan, resource, body, []))
        self._children[resource.id.lower()] = child
        child.start()
        yield child.done
        self._written += child._written
        if child.state == "Succeeded":
            return Reply(200)
        return Reply(409, error=ended_badly(resource.id, child.state, child.document["properties"].get("error")))

    def _evaluate_outputs(self) -> Task[Reply]:
        self._outputs, self._output_values = yield from self._resolve(None, self._plan.evaluation.outputs)
        return Reply(200)

    def _resolve(self, resource: Declared | None, evaluate: Callable[[], Value]) -> Task[Value]:
        """Evaluate, read the resources that were missed, and evaluate again."""
        evaluation = self._plan.evaluation
        while True:
            evaluation.wanted.clear()
            with suppress(Unresolved):
                return evaluate()
            for lookup in list(evaluation.wanted):
                evaluation.found[lookup] = yield from self._read(resource, lookup)

    def _read(self, reader: Declared | None, lookup: Lookup) -> Task[Json]:
        if source := self._plan.resources.written.get(lookup.id.lower()):
            if reader:
                reader.depend_on(source)
            yield self._ended[source]
            if source not in self._succeeded:
                raise Stopped
        if child := self._children.get(lookup.id.lower()):
            return history.as_read_by_parent(lookup, child.document, child._outputs, child._output_values)
        method, path = ("POST", f"{lookup.id}/{lookup.action}") if lookup.action else ("GET", lookup.id)
        reply = yield from self._sender.send(method, path, lookup.api_version, lookup.body)
        if reply.error:
            raise Stopped(reply)
        return msgspec.json.decode(reply.body or b"{}")

    def _delete_leftovers(self) -> Task[None]:
        """What is in use is tried again, for as long as something else could be deleted."""
        remaining = leftovers(self._arm, self._plan.setting.scope, self._written)
        while remaining:
            for stored in remaining:
                if stored.key in self._arm.store.resources:
                    target = {"id": stored.id, "resourceType": stored.type.name, "resourceName": stored.name}
                    yield from self._attempt(
                        "Delete", target, self._sender.send("DELETE", stored.id, stored.type.facts.api_version)
                    )
            refused = [stored for stored in remaining if stored.key in self._arm.store.resources]
            remaining = refused if len(refused) < len(remaining) else []

    def _end(self, state: str) -> None:
        if not self._active:
            return
        properties = self.document["properties"] | history.timing(self._plan.setting.now, self._arm.clock.now())
        if state == "Failed":
            failed = {"code": "DeploymentFailed", "target": self._plan.id, "message": _FAILED}
            properties["error"] = failed | {"details": self._errors}
        elif state == "Succeeded":
            if self._plan.evaluation.template.outputs:
                properties["outputs"] = self._planner.secrets.masked(self._outputs)
            properties["outputResources"] = [{"id": id} for id in sorted(set(self._written), key=str.lower)]
        self.state, self.document = state, self.document | {"properties": properties}
        del self._arm.deployments[self._plan.id.lower()]
        for operation in self.operations:
            if operation["properties"]["provisioningState"] == "Running":
                operation["properties"]["provisioningState"] = "Canceled"
        try:
            self._save()
        finally:
            self.done.fire()

    def _save(self) -> None:
        private: Object = {"operations": list(self.operations)}
        if self.state != "Running" and not self._plan.depth:  # Only at the end is every secret in it known.
            private["template"] = self._planner.secrets.masked(self._plan.evaluation.template.document)
        history.save(self._arm, self._plan.id, self.document, self.state, private)
