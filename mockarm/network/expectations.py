"""Checks that many families make in the same words."""

from __future__ import annotations

from collections.abc import Iterable

from mockarm.arm.change import Change, Write
from mockarm.arm.errors import GatewayError, invalid_format
from mockarm.arm.rules import Rules
from mockarm.arm.store import Resource
from mockarm.messages import Json


class Global(Rules):
    """A type that lives in no region."""

    default_location = "global"

    def prepare(self, write: Write) -> None:
        location = write.resource.document["location"]
        if location != "global":
            raise GatewayError(
                "LocationNotAvailableForResourceType",
                f"The provided location '{location}' is not available for resource type "
                f"'{write.resource.type.name}'. List of available regions for the resource type is 'global'.",
            )


def require(holder: dict[str, Json], *fields: str) -> None:
    for key in fields:
        if holder.get(key) in (None, "", [], {}):
            raise invalid_format(f"Required property '{key}' not found in JSON.")


def changed(write: Write, field: str) -> bool:
    """Whether an update gives a field another value, letter case apart."""
    if not write.previous:
        return False
    return str(write.previous.properties.get(field)).lower() != str(write.properties.get(field)).lower()


def repeated(values: Iterable[Json]) -> Json:
    """The first value that comes twice, letter case apart; else `None`."""
    seen = set()
    for value in values:
        if str(value).lower() in seen:
            return value
        seen.add(str(value).lower())
    return None


def refuse_nested(change: Change, resource: Resource) -> None:
    """Resource Manager deletes a parent of resources that it tracks only together with their group."""
    nested = [child for child in change.store.children(resource.key) if child.type.tracked]
    if nested and resource.parent not in change.deleted:
        ids = ", ".join(child.id.partition("/providers/")[2] for child in nested[:3])
        message = (
            f"Cannot delete resource while nested resources exist. Some existing nested resource IDs include: '{ids}'. "
            "Please delete all nested resources before deleting this resource."
        )
        raise GatewayError("CannotDeleteResource", message, 409)
