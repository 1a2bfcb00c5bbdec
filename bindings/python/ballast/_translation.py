"""Python lambdas as expression text."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from . import _native
from ._tracing import Accumulator, Parameter, Traced
from .errors import ArgumentTypeError, TraceError

Lambda: TypeAlias = str | Callable[..., Any]

# Core limits both. Past them, numbers are written as literals and subexpressions get names.
_MAX_CAPTURES = 24
_MAX_DEPTH = 32


class Translator:
    """Translates the lambdas of one call, which share one list of captures."""

    def __init__(self, captures: Sequence[Any]) -> None:
        self.captures = list(captures)
        self.result_width: int | None = None
        """The components of the last lambda's result, if that was traced."""

    def text(self, function: Lambda, role: str, widths: Sequence[int | None]) -> str:
        """`widths` has an entry for each parameter: how many components it has, where that is known."""
        self.result_width = None
        if isinstance(function, str):
            return function
        parameters = [
            (Parameter if width == 1 else Accumulator)(name)
            for name, width in zip(_names(role, len(widths)), widths, strict=True)
        ]
        arguments = [
            tuple(parameter[at] for at in range(width)) if width and width > 1 else parameter
            for parameter, width in zip(parameters, widths, strict=True)
        ]
        result = _call(function, role, arguments)
        self.result_width = _width(result)
        literals = _law_constants(function) if role == "combine" else set()
        body = self._body(Traced("{}", result), parameters, literals)
        return f"({', '.join(parameter.form for parameter in parameters)}) => {body}"

    def _body(self, root: Traced, parameters: list[Parameter], literals: set[float]) -> str:
        nodes = _operands_first(root)
        uses = Counter(id(operand) for node in nodes for operand in node.operands)
        own = set(map(id, parameters))
        texts: dict[int, str] = {}
        depths: dict[int, int] = {}
        statements: list[str] = []
        for node in nodes:
            if isinstance(node, Parameter) and id(node) not in own:
                raise TraceError("a traced value is used outside the lambda that it belongs to")
            text = node.form.format(*(texts.get(id(each)) or self._leaf(each, literals) for each in node.operands))
            depth = 1 + max((depths.get(id(operand), 0) for operand in node.operands), default=0)
            if node.operands and (uses[id(node)] > 1 or depth > _MAX_DEPTH):
                name = f"t{len(statements)}"
                statements.append(f"{name} = {text}; ")
                text, depth = name, 0
            texts[id(node)], depths[id(node)] = text, depth
        return "".join(statements) + texts[id(root)]

    def _leaf(self, value: Any, literals: set[float]) -> str:
        if isinstance(value, _native.ArrayBase):
            for position, captured in enumerate(self.captures):
                if captured is value:
                    return f"${position}"
        elif not isinstance(value, complex) and (value in literals or len(self.captures) >= _MAX_CAPTURES):
            return f"({repr(value).lower()})"
        self.captures.append(value)
        return f"${len(self.captures) - 1}"


def _names(role: str, count: int) -> list[str]:
    if role != "map":
        return ["a", "b"][:count]
    return ["x", "y", "z"][:count] if count <= 3 else [f"x{position}" for position in range(count)]


def _call(function: Callable[..., Any], role: str, arguments: list[Any]) -> Any:
    if not callable(function):
        raise ArgumentTypeError(f"{role} is of type {type(function).__name__}, but must be a text or a function")
    try:
        return function(*arguments)
    except TraceError:
        raise
    except (TypeError, AttributeError) as error:
        name = getattr(function, "__name__", repr(function))
        raise TraceError(f"{role}: {name} cannot be traced with {len(arguments)} arguments: {error}") from error


def _law_constants(combiner: Callable[..., Any]) -> set[float]:
    """The laws are tried with arbitrary captures, so the constants that they may rest on stay in the text."""
    written: Iterable[object] = combiner.__code__.co_consts if inspect.isfunction(combiner) else ()
    return {0, 1, *(constant for constant in written if isinstance(constant, int | float))}


def _width(result: Any) -> int:
    return sum(map(_width, result)) if isinstance(result, tuple) else 1


def _operands_first(root: Traced) -> list[Traced]:
    """Each node once. A loop in a lambda makes a chain too long for recursion."""
    ordered: list[Traced] = []
    seen: set[int] = set()
    pending = [(root, False)]
    while pending:
        node, expanded = pending.pop()
        if expanded:
            ordered.append(node)
        elif id(node) not in seen:
            seen.add(id(node))
            pending.append((node, True))
            pending += [(operand, False) for operand in reversed(node.operands) if isinstance(operand, Traced)]
    return ordered
