"""Finding things in JSON: by a dotted path such as `properties.routes.name`, or all of a kind."""

from collections.abc import Callable, Iterator, Sequence

from mockarm.messages import Json


def places(value: Json, steps: Sequence[str], create: bool = False) -> Iterator[tuple[Json, str | int]]:
    """Each holder and key that the steps lead to. With `create`, the last key need not be there yet.

    A step looks into every item of a list, unless it is an index. `*` is every key or item. Case is ignored.
    """
    step, rest = steps[0], steps[1:]
    keys: Sequence[str | int] = []
    if isinstance(value, dict):
        keys = [key for key in value if step == "*" or key.lower() == step.lower()]
        if create and not (keys or rest or step == "*"):
            keys = [step]
    elif isinstance(value, list):
        if step == "*" or step.isdecimal():
            keys = [index for index in reversed(range(len(value))) if step in ("*", str(index))]
        else:
            for item in value:
                yield from places(item, steps, create)
    for key in keys:
        if rest:
            yield from places(value[key], rest, create)
        else:
            yield value, key


def objects(value: Json) -> Iterator[dict[str, Json]]:
    """Every object in a body, outermost first. Tags are the user's own text, and are left out."""
    if isinstance(value, dict):
        yield value
        value = [item for key, item in value.items() if key != "tags"]
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict | list):
                yield from objects(item)


def map_texts(value: Json, change: Callable[[str], Json]) -> Json:
    """A copy, with each text but the keys passed through `change`."""
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
