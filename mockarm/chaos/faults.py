"""The profiles that are on in one sandbox, and the way that a request passes through their rules."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mockarm.arm.call import Call
from mockarm.messages import Outcome

if TYPE_CHECKING:
    from mockarm.arm.engine import Arm
    from mockarm.chaos.active import ActiveProfile
    from mockarm.identity.service import Identity


class Faults:
    def __init__(self, arm: Arm, identity: Identity, seed: int) -> None:
        self.arm, self.seed = arm, seed
        self.active: list[ActiveProfile] = []

    def turn_on(self, text: str) -> None:
        from mockarm.chaos.active import ActiveProfile
        from mockarm.chaos.profiles import load

        self.active.append(ActiveProfile(load(text), self))

    def apply(self, call: Call, proceed: Callable[[Call], Outcome]) -> Outcome:
        for profile in reversed(self.active):
            for rule in reversed(profile.rules):
                proceed = partial(rule.apply, proceed=proceed)
        return proceed(call)
