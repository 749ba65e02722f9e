"""Profiles and their counts, as the control API and `--json` show them."""

from __future__ import annotations

from typing import Any

import msgspec

from mockarm.chaos.active import ActiveProfile
from mockarm.chaos.choice import bundled_names
from mockarm.chaos.parameters import Parameter
from mockarm.chaos.profiles import Profile, load


class ProfileInfo(msgspec.Struct):
    name: str
    description: str
    symptom: str
    evidence: list[str]
    parameters: dict[str, Parameter]
    rules: list[str]
    manual: bool
    """Whether it waits for someone to release it, so that `mockarm chaos` leaves it out."""


class RuleStatus(msgspec.Struct):
    name: str
    matched: int
    fired: int
    note: str


class ProfileStatus(msgspec.Struct):
    name: str
    on: bool
    parameters: dict[str, Any]
    subscription: str | None
    remaining: float | None
    """Seconds until it turns itself off."""
    fired: int
    rules: list[RuleStatus]


def info(profile: Profile) -> ProfileInfo:
    file = profile.file
    rules = [profile.rule_name(origin) for origin in profile.rules]
    return ProfileInfo(profile.name, file.description, file.symptom, file.evidence, file.parameters, rules, file.manual)


def bundled() -> list[ProfileInfo]:
    return [info(load(name)) for name in bundled_names()]


def status(active: ActiveProfile) -> ProfileStatus:
    rules = [RuleStatus(rule.name, rule.matched, rule.fired, rule.note) for rule in active.rules]
    remaining = max(active.ends - active.faults.arm.clock.now(), 0) if active.on and active.ends else None
    fired = sum(rule.fired for rule in rules)
    profile = active.profile
    return ProfileStatus(profile.name, active.on, profile.values, active.subscription, remaining, fired, rules)
