"""A replica that lags behind the store."""

from __future__ import annotations

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from mockarm.arm.errors import group_not_found
from mockarm.arm.ids import GROUP_TYPE, parse_id
from mockarm.arm.render import render
from mockarm.arm.store import Resource
from mockarm.chaos.effects.base import Effect
from mockarm.chaos.effects.headers import merge_headers
from mockarm.chaos.history import Changed, ChangeKind
from mockarm.chaos.turn import Proceed, Turn
from mockarm.chaos.values import Duration
from mockarm.messages import Json, Outcome, Response, json_response


class StaleRead(Effect, frozen=True, tag="stale-read"):
    """Answer as a replica would that has missed the last `lag` of these `changes`.

    A new resource is not found, and nor is the parent of a write below it. Back-references are never stale.
    """

    lag: Duration
    changes: list[ChangeKind] = msgspec.field(default_factory=lambda: ["created", "updated", "deleted"])

    needs_history = True

    def apply(self, turn: Turn, proceed: Proceed) -> Outcome:
        # History is newest first, so the oldest change to each resource is the one that stays.
        missed = {it.resource.key: it for it in turn.history.within(self.lag) if it.kind in self.changes}
        if not missed:
            return proceed()
        replica = _Replica(turn, missed)
        if refusal := replica.not_found():
            return turn.instead(None, refusal)
        if turn.subject.target == "list":
            return turn.edit(proceed, replica.edit_list)
        return turn.rewrite(proceed, replica.read) if turn.call.request.method == "GET" else proceed()


class _Replica:
    def __init__(self, turn: Turn, missed: dict[str, Changed]) -> None:
        self._turn, self._missed, self._store = turn, missed, turn.arm.store
        self._deleted = [it.resource for key, it in missed.items() if it.kind != "created" and not self._store.get(key)]

    def not_found(self) -> Response | None:
        """For the outermost resource on the request's path that the replica does not have yet."""
        call = self._turn.call
        is_read = call.request.method in ("GET", "HEAD") or call.id.tail
        path = f"{call.id.key if is_read else call.id.parent.lower()}/"
        unseen = [
            it.resource for key, it in self._missed.items() if it.kind == "created" and path.startswith(f"{key}/")
        ]
        if not (resource := min(unseen, key=lambda it: len(it.key), default=None)):
            return None
        if resource.type.key == GROUP_TYPE:
            return group_not_found(resource.name).response()
        return resource.type.rules.not_found(resource.type, parse_id(resource.id)).response()

    def read(self, response: Response) -> Response:
        key = self._turn.call.id.key
        if key not in self._missed or response.status not in (200, 404):
            return response
        body = self._old_body(self._missed[key].resource)
        stale = replace(response, status=200, body=json_response(200, body).body)
        return merge_headers(stale, {"ETag": body["etag"]} if "etag" in body else {}, ["x-ms-failure-cause"])

    def edit_list(self, body: Json) -> None:
        if isinstance(body, dict) and isinstance(body.get("value"), list):
            lingering = [] if body.get("nextLink") else filter(self._is_listed, self._deleted)
            body["value"] = self._old_items(body["value"], lingering)
            if self._turn.subject.type == "microsoft.resources/resources":
                body["value"] = [_summary(item) for item in body["value"]]

    def _is_listed(self, resource: Resource) -> bool:
        subject = self._turn.subject
        is_of_type = resource.type.tracked if subject.type.endswith("/resources") else resource.type.key == subject.type
        scope = subject.id.key if subject.id.names else subject.id.scope.lower()
        return is_of_type and resource.key.startswith(f"{scope}/") and "$filter" not in subject.call.query

    def _old_items(self, items: list[Json], lingering: Iterable[Resource]) -> list[Json]:
        old = []
        for item in items:
            change = self._missed.get(str(item.get("id")).lower()) if isinstance(item, dict) else None
            if not change or change.kind != "created":
                old.append(self._old_body(change.resource) if change else item)
        return old + [self._old_body(resource) for resource in lingering]

    def _old_body(self, resource: Resource) -> dict[str, Json]:
        kind, arm = resource.type, self._turn.arm
        if not self._store.get(resource.key):  # rendering needs its place in the store
            properties = {**resource.properties, "provisioningState": resource.state}
            return {"name": resource.name, "id": resource.id, "type": kind.label, **resource.document} | {
                "properties": properties
            }
        holder = self._store.etag_holder(resource)
        etag = self._missed[holder.key].resource.etag if holder.key in self._missed else holder.etag
        body = render(arm, resource, self._turn.call.api_version, etag=etag)
        for field, kinds in kind.embeds.items():
            if isinstance(children := body["properties"].get(field), list):
                gone = (it for it in self._deleted if it.parent == resource.key and it.type in kinds)
                body["properties"][field] = self._old_items(children, gone)
        return body


def _summary(item: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in item.items() if key not in ("properties", "etag")}
