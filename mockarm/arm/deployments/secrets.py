"""The values of secure parameters, and keeping them out of what a deployment shows or stores."""

from bisect import insort
from collections.abc import Callable

from mockarm.messages import Json

MASK = "*******"
SHORTEST_FRAGMENT = 4
"""A shorter secret is hidden only where it is a whole string, since its letters turn up everywhere."""


class Secrets:
    def __init__(self, announce: Callable[[str], None]) -> None:
        self._announce = announce
        self._texts: set[str] = set()
        self._fragments: list[str] = []

    def add(self, value: Json) -> None:
        """Every string in a secure object is a secret."""
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self.add(item)
        elif isinstance(value, str) and value and value not in self._texts:
            self._texts.add(value)
            self._announce(value)
            if len(value) >= SHORTEST_FRAGMENT:
                insort(self._fragments, value, key=lambda text: -len(text))  # One secret may hold another.

    def masked(self, value: Json) -> Json:
        if not self._texts:
            return value
        if isinstance(value, dict):
            return {key: self.masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.masked(item) for item in value]
        if not isinstance(value, str):
            return value
        if value in self._texts:
            return MASK
        for secret in self._fragments:
            value = value.replace(secret, MASK)
        return value
