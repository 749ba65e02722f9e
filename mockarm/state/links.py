"""The references of imported resources. They keep their letter case, which is often the very thing to reproduce."""

from __future__ import annotations

from functools import cache

from mockarm.arm.catalogue import ResourceType
from mockarm.arm.ids import parse_id
from mockarm.arm.references import Slot, references_of, slots
from mockarm.arm.store import Resource, Store
from mockarm.problem import Problem


def drop_mirrors(store: Store, resource: Resource) -> None:
    """Azure lists a resource's users in read-only fields. Kept as references, they would stop those from going."""
    for slot in reversed(list(slots(resource.type.reference_paths, resource.properties))):
        if _is_read_only(resource.type, slot.path) and _is_ours(resource, slot):
            target = store.get(slot.target.lower())
            if not target or any(
                key == resource.key and not _is_read_only(target.type, path) for path, key in references_of(target)
            ):
                del slot.holder[slot.place]
                if resource.properties.get(slot.path) == []:
                    del resource.properties[slot.path]


def check_references(store: Store, dropped: list[str] | None, resource: Resource) -> None:
    """Refuse a reference that leads nowhere or, given a list, remove it and name it there."""
    kind = resource.type
    for slot in reversed(list(slots(kind.reference_paths, resource.properties))):
        may_dangle = slot.path in kind.rules.weak or _is_read_only(kind, slot.path)
        if slot.target.lower() in store.resources or may_dangle or not _is_ours(resource, slot):
            continue
        if dropped is None:
            raise Problem(
                f"{resource.id} refers in {slot.path} to {slot.target}, which is missing.\n"
                "Import that in the same command, or remove such references with --drop-dangling."
            )
        dropped.append(f"{slot.path} of {resource.id}, which led to {slot.target}")
        del slot.holder[slot.place]


def check_unused(store: Store, removed: Resource) -> None:
    for path, key in store.referrers(removed.key):
        if path not in (user := store.resources[key]).type.rules.weak:
            raise Problem(
                f"The imported parent of {removed.id} lacks it, and {user.id} uses it.\n"
                "Delete that resource first, or remove what is stored with --replace."
            )


def _is_ours(resource: Resource, slot: Slot) -> bool:
    """As in a write, a reference into another namespace is accepted as given."""
    return parse_id(slot.target).namespace.lower() == resource.type.provider.namespace.lower()


@cache
def _is_read_only(kind: ResourceType, path: str) -> bool:
    models = kind.properties_models
    for key in path.split("."):
        if any(key in model.read_only for model in models):
            return True
        shapes = (model.fields.get(key, "").strip("[]") for model in models)
        models = [model for shape in shapes if (model := kind.provider.schema.model(shape))]
    return False
