"""Python lambdas as expression text."""

import functools
import inspect
import operator
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, TypeAlias

from . import _native
from ._tracing import Accumulator, Parameter, Traced
from .errors import ArgumentTypeError, TraceError

Lambda: TypeAlias = str | Callable[..., Any]

# Core limits both. Past them, numbers are written as literals and subexpressions get names.
_MAX_CAPTURES = 24
_MAX_DEPTH = 32
_SERIAL = operator.attrgetter("serial")


class Translator:
    """Translates the lambdas of one call, which share one list of captures."""

    def __init__(self, captures: Sequence[Any]) -> None:
        self.captures = list(captures)
        self.result_width: int | None = None
        """The components of the last lambda's result, if that was traced."""

    def text(self, function: Lambda, role: str, widths: tuple[int | None, ...]) -> str:
        """`widths` has an entry for each parameter: how many components it has, where that is known."""
        self.result_width = None
        if isinstance(function, str):
            return function
        head, kinds = _signature(role, widths)
        texts: dict[int, str] = {}
        arguments: list[Any] = []
        for kind, name, width in kinds:
            parameter = kind(name)
            texts[parameter.serial] = name
            arguments.append(tuple(parameter[at] for at in range(width)) if width > 1 else parameter)
        result = _call(function, role, arguments)
        self.result_width = _width(result)
        literals = _law_constants(function) if role == "combine" else ()
        return head + self._body(result if type(result) is Traced else Traced("{}", result), texts, literals)

    def _body(self, root: Traced, texts: dict[int, str], literals: Container[float]) -> str:
        """`texts` has those of the parameters, by their serials."""
        nodes, shared = _operands_first(root, texts)
        statements: list[str] = []
        for node in nodes:
            parts = [
                texts[each.serial] if isinstance(each, Traced) else self._leaf(each, literals) for each in node.operands
            ]
            text = node.form.format(*parts)
            if parts and (node.serial in shared or text.count("(") > _MAX_DEPTH):
                name = f"t{len(statements)}"
                statements.append(f"{name} = {text}; ")
                text = name
            texts[node.serial] = text
        return "".join(statements) + text

    def _leaf(self, value: Any, literals: Container[float]) -> str:
        if isinstance(value, _native.ArrayBase):
            for position, captured in enumerate(self.captures):
                if captured is value:
                    return f"${position}"
        elif not isinstance(value, complex) and (value in literals or len(self.captures) >= _MAX_CAPTURES):
            return f"({repr(value).lower()})"
        self.captures.append(value)
        return f"${len(self.captures) - 1}"


@functools.cache
def _signature(role: str, widths: tuple[int | None, ...]) -> tuple[str, list[tuple[type[Parameter], str, int]]]:
    """The text before the body, and each parameter's class, name and known components."""
    letters = "xyz" if role == "map" else "ab"
    names = letters[: len(widths)] if len(widths) <= len(letters) else [f"x{at}" for at in range(len(widths))]
    kinds = [
        (Parameter if width == 1 else Accumulator, name, width or 0) for name, width in zip(names, widths, strict=True)
    ]
    return f"({', '.join(names)}) => ", kinds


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


def _operands_first(root: Traced, parameters: Container[int]) -> tuple[list[Traced], set[int]]:
    """Each node but the parameters once, and the serials of those used twice. A chain may be too long for recursion."""
    nodes = [root]
    seen: set[int] = set()
    shared: set[int] = set()
    for node in nodes:
        for operand in node.operands:
            if not isinstance(operand, Traced) or operand.serial in parameters:
                continue
            if operand.serial in seen:
                shared.add(operand.serial)
            elif isinstance(operand, Parameter):
                raise TraceError("a traced value is used outside the lambda that it belongs to")
            else:
                seen.add(operand.serial)
                nodes.append(operand)
    nodes.sort(key=_SERIAL)
    return nodes, shared
