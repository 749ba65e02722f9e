"""The store's recent past, for faults that depend on what has just changed."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple

from mockarm.arm.store import Resource, Revision
from mockarm.clock import Clock

MAX_CHANGES = 5_000

ChangeKind = Literal["created", "updated", "deleted"]


class Changed(NamedTuple):
    moment: float
    kind: ChangeKind
    resource: Resource
    """As it was before, unless it was created."""


class History:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._changes: deque[Changed] = deque(maxlen=MAX_CHANGES)

    def record(self, revisions: Sequence[Revision]) -> None:
        """One commit can hold several revisions of a resource; only its two ends count."""
        ends: dict[str, Revision] = {}
        for revision in revisions:
            if resource := revision.before or revision.after:
                ends[resource.key] = Revision(ends.get(resource.key, revision).before, revision.after)
        now = self._clock.now()
        for before, after in ends.values():
            if before:
                self._changes.append(Changed(now, "updated" if after else "deleted", before))
            elif after:
                self._changes.append(Changed(now, "created", after))

    def within(self, seconds: float) -> list[Changed]:
        """Newest first."""
        start, recent = self._clock.now() - seconds, []
        for change in reversed(self._changes):
            if change.moment <= start:
                break
            recent.append(change)
        return recent
