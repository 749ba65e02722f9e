"""Azure Resource Manager on your own machine, with Azure's bad days on demand."""

from importlib import import_module

TYPE_CHECKING = False  # Every command and every pytest run imports this file, so it does not even import `typing`.
if TYPE_CHECKING:
    from mockarm.api import Mockarm, attach, start
    from mockarm.journal.shapes import Exchange, Finding, Row
    from mockarm.problem import Problem

__all__ = ["Exchange", "Finding", "Mockarm", "Problem", "Row", "attach", "start"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("mockarm.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
