"""Finding the references in a document, and checking them against the store."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from mockarm.arm.errors import GatewayError, invalid_reference
from mockarm.arm.ids import parse_id
from mockarm.arm.store import Reference, Resource, Store
from mockarm.messages import Json

if TYPE_CHECKING:
    from mockarm.arm.catalogue import ReferencePaths


class Slot(NamedTuple):
    """Where one reference stands: `holder[place]` is either `{"id": ...}` or the ID itself."""

    path: str
    holder: Json
    place: str | int

    @property
    def target(self) -> str:
        value = self.holder[self.place]
        target: str = value if isinstance(value, str) else value.get("id", "")
        return target

    def point_at(self, target: str) -> None:
        value = self.holder[self.place]
        self.holder[self.place] = target if isinstance(value, str) else {**value, "id": target}


def slots(paths: ReferencePaths, holder: dict[str, Json]) -> Iterator[Slot]:
    for key, value in holder.items():
        below = paths.get(key)
        if below is None or not value:
            continue
        if not isinstance(below, str):
            for item in value if isinstance(value, list) else (value,):
                yield from slots(below, item)
        elif isinstance(value, list):
            yield from (Slot(below, value, index) for index in range(len(value)))
        else:
            yield Slot(below, holder, key)


def references_of(resource: Resource) -> tuple[Reference, ...]:
    found = slots(resource.type.reference_paths, resource.properties)
    return tuple([Reference(slot.path, slot.target.lower()) for slot in found])


def resolve(resource: Resource, previous: Resource | None, store: Store) -> None:
    """Rewrite each reference to its target's own ID. One into another namespace is accepted as given."""
    rules = resource.type.rules
    for slot in slots(resource.type.reference_paths, resource.properties):
        given = parse_id(slot.target)
        if not given.text.startswith("/providers/") and (not given.subscription or given.tail or slot.target[0] != "/"):
            raise GatewayError(
                "LinkedInvalidPropertyId",
                f"Property id '{slot.target}' at path 'properties.{slot.path}.id' is invalid. Expect fully qualified "
                "resource Id that start with '/subscriptions/{subscriptionId}' or "
                "'/providers/{resourceProviderNamespace}/'.",
            )
        target = store.get(given.key)
        if given.namespace.lower() != resource.type.provider.namespace.lower():
            if slot.path in rules.targets:
                raise invalid_reference(slot.target, resource.id)
        elif target and _fits(slot.path, resource, target, store):
            slot.point_at(target.id)
        elif not (slot.path in rules.weak and previous and Reference(slot.path, given.key) in previous.references):
            raise invalid_reference(slot.target, resource.id)


def _fits(path: str, resource: Resource, target: Resource, store: Store) -> bool:
    rules = resource.type.rules
    if path in rules.targets and not target.type.is_a(rules.targets[path]):
        return False
    return path not in rules.same_region or store.location(target) == store.location(resource)
