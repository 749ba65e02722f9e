"""Reads the text of an expression, such as `[concat('a', parameters('b').c[0])]`, into a tree."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from mockarm.arm.deployments.language.errors import TemplateError
from mockarm.arm.deployments.language.limits import MAX_DEPTH, MAX_EXPRESSION_LENGTH
from mockarm.arm.deployments.language.values import INTEGERS

if TYPE_CHECKING:
    from lark import Lark

_GRAMMAR = r"""
?start: value
?value: STRING -> string
      | INTEGER -> integer
      | chain
?chain: NAME "(" _arguments? ")" -> call
      | NAME "." NAME "(" _arguments? ")" -> user_call
      | chain "." NAME -> property
      | chain "[" value "]" -> index
_arguments: value ("," value)*

NAME: /(?:[^\W\d]|\$)[\w$]*/
STRING: /'[^']*(?:''[^']*)*'/
INTEGER: /[-+]?[0-9]+/
%ignore /\s+/
"""


class Call:
    """A function and its arguments. Reading a property or an element is a call of the function `[]`."""

    __slots__ = ("arguments", "calls", "depth", "key", "name")

    def __init__(self, name: str, arguments: Iterable[Expression]) -> None:
        self.name = name
        self.key = name.lower()
        self.arguments = tuple(arguments)
        inner = [argument for argument in self.arguments if isinstance(argument, Call)]
        self.calls: frozenset[str] = frozenset((self.key,)).union(*(call.calls for call in inner))
        """The keys of every function that is called here or further in."""
        self.depth: int = 1 + max((call.depth for call in inner), default=0)
        if self.depth > MAX_DEPTH:
            raise TemplateError(f"The expression is nested more than {MAX_DEPTH} levels deep.")


Expression = Call | str | int


def is_expression(text: str) -> bool:
    """Whether a string of a template is bracketed. That includes `[[text]`, which stands for `[text]`."""
    return text[:1] == "[" and text[-1] == "]"


def escape(text: str) -> str:
    """The string that a template would hold to mean exactly `text`."""
    return "[" + text if is_expression(text) else text


def parse(text: str) -> Expression:
    """The meaning of a string for which `is_expression` holds."""
    if text[1] == "[":
        return text[1:]
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise TemplateError(
            f"The language expression length limit exceeded. Limit: '{MAX_EXPRESSION_LENGTH}', actual: '{len(text)}'."
        )
    return _parse(text[1:-1])


@lru_cache(maxsize=16_384)
def _parse(source: str) -> Expression:
    from lark import UnexpectedInput, UnexpectedToken

    try:
        tree: Expression = _parser().parse(source)  # type: ignore[assignment]  # _Builder decides the type.
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        position = len(source) if ended else error.pos_in_stream or 0
        found = "it ends too early" if ended else f"unexpected '{source[position : position + 12]}'"
        shown = source[max(position - 80, 0) : position + 40]
        raise TemplateError(
            f"Unable to parse language expression '{shown}': {found} at character {position + 2}."
        ) from None
    return tree


class _Builder:
    """Lark calls the method that is named after each rule."""

    def string(self, parts: list[str]) -> str:
        return parts[0][1:-1].replace("''", "'")

    def integer(self, parts: list[str]) -> int:
        if len(parts[0]) > 20 or int(parts[0]) not in INTEGERS:
            raise TemplateError(f"The number {parts[0][:30]} does not fit in 64 bits.")
        return int(parts[0])

    def call(self, parts: list[Expression]) -> Call:
        return Call(str(parts[0]), parts[1:])

    def user_call(self, parts: list[Expression]) -> Call:
        return Call(f"{parts[0]}.{parts[1]}", parts[2:])

    def property(self, parts: list[Expression]) -> Call:
        return Call("[]", (parts[0], str(parts[1])))

    def index(self, parts: list[Expression]) -> Call:
        return Call("[]", parts)


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())
