"""What a rule remembers about requests, within a bound."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

MAX_REMEMBERED = 50_000


class Memory(Generic[T]):
    """Makes an item for each new key, and forgets the one that has gone unused for longest."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._items: OrderedDict[int, T] = OrderedDict()

    def __getitem__(self, key: Hashable) -> T:
        short = hash(key)  # a key can be as long as a URL
        if short in self._items:
            self._items.move_to_end(short)
        else:
            self._items[short] = self._make()
            if len(self._items) > MAX_REMEMBERED:
                self._items.popitem(last=False)
        return self._items[short]
