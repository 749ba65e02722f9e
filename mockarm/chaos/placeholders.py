"""The `{name}`s that an effect's text may hold, filled from the request."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from mockarm.arm.ids import parse_id
from mockarm.chaos.paths import map_texts
from mockarm.identity.tokens import object_id_of, read_claims
from mockarm.messages import Json
from mockarm.problem import did_you_mean
from mockarm.settings import DEFAULT_CLIENT

if TYPE_CHECKING:
    from mockarm.chaos.turn import Turn

_PLACEHOLDER = re.compile(r"\{([a-z][a-z_-]*)}")
_VERBS = {"GET": "read", "HEAD": "read", "DELETE": "delete", "POST": "action"}


def _client(turn: Turn) -> str:
    claims = read_claims(turn.call.request.headers.get("authorization", "").partition(" ")[2])
    return claims.client_id if claims else DEFAULT_CLIENT


def _recent(turn: Turn) -> str:
    recent = turn.rule.declared.match.recent
    resource = recent.find(turn.subject, turn.history) if recent else None
    return resource.id if resource else ""


def _own_id(turn: Turn) -> str:
    resource = turn.subject.resource
    return resource.id if resource else turn.subject.id.text


VALUES: dict[str, Callable[[Turn], str]] = {
    "id": _own_id,
    "name": lambda turn: turn.subject.id.name,
    "type": lambda turn: turn.subject.id.type,
    "namespace": lambda turn: turn.subject.id.namespace,
    "parent": lambda turn: turn.subject.id.parent,
    "group": lambda turn: turn.subject.id.group,
    "group-id": lambda turn: turn.subject.id.group_id,
    "subscription": lambda turn: turn.subject.id.subscription,
    "region": lambda turn: turn.subject.region,
    "verb": lambda turn: _VERBS.get(turn.subject.method, "write"),
    "url": lambda turn: f"{turn.call.request.origin}{turn.call.request.path}?{turn.call.request.query}",
    "client": _client,
    "principal": lambda turn: object_id_of(_client(turn)),
    "recent": _recent,
    "recent-scope": lambda turn: parse_id(_recent(turn)).scope,
}


def fill(value: Json, turn: Turn) -> Json:
    return _replace(value, lambda name: VALUES[name](turn))


def check(*values: Json) -> None:
    def known(name: str) -> str:
        if name not in VALUES:
            hint = did_you_mean(name, VALUES) or f" Choose from: {', '.join(VALUES)}."
            raise ValueError(f"unknown placeholder {{{name}}}.{hint}")
        return name

    _replace(list(values), known)


def _replace(value: Json, text_for: Callable[[str], str]) -> Json:
    return map_texts(value, lambda text: _PLACEHOLDER.sub(lambda found: text_for(found[1]), text))
