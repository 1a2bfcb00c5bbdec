"""The overloads of a routine in Java, which has neither keywords nor defaults.

Arguments stand in BLAS's order. Each overload takes one more tier of the optional ones than the overload before it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from .c_types import is_enum
from .java_calls import java_type, result_type
from .java_source import javadoc, method
from .spec import Function, Parameter, Routine, camel_case

_LEADING = ("side", "uplo", "op", "op_a", "op_b", "unit_diagonal", "structure", "kl", "ku", "alpha")
_RARE = ("precision", "order", "dtype", "m")
_REQUIRED, _NUMBERS, _FLAGS, _EVERYTHING = _TIERS = range(4)


@dataclass(frozen=True)
class _Overload:
    routine: Routine
    function: Function
    given: tuple[Parameter, ...]
    wide: bool  # complex coefficients, and values that stay on the device
    receiver: Parameter | None  # the operand that is `this`


def overloads(routine: Routine, *, on_array: bool = False) -> list[str]:
    """Static methods, or methods of the first operand."""
    receiver = routine.parameters[0] if on_array else None
    found: dict[str, str] = {}
    for function in routine.functions:
        for given, wide in _choices(routine, function):
            for stream in ((), function.parameters[:1]):
                overload = _Overload(
                    routine, function, stream + tuple(p for p in given if p != receiver), wide, receiver
                )
                signature = _signature(overload)
                found.setdefault(signature, _documentation(overload) + method(signature, *_body(overload)))
    return list(found.values())


def _tier(parameter: Parameter) -> int:
    if parameter.default is None:
        return _REQUIRED
    if parameter.name in _RARE:
        return _EVERYTHING
    return _FLAGS if is_enum(parameter) or parameter.type == "bool" else _NUMBERS


def _choices(routine: Routine, function: Function) -> Iterator[tuple[list[Parameter], bool]]:
    # A new output held nothing to scale, and the host receives one number.
    pointless = {"beta"} if function is routine.new else {"axes", "keepdims"} if function is routine.host else set()
    parameters = in_blas_order([p for p in function.parameters[1:] if p.name not in pointless])
    # Without axes, the call would be the one that goes to the host.
    first = _NUMBERS if any(p.type == "axes" for p in parameters) else _REQUIRED
    for tier in _TIERS[first:]:
        yield [p for p in parameters if _tier(p) <= tier], False
    yield [p for p in parameters if _tier(p) <= _FLAGS], True
    yield parameters, True


def in_blas_order(parameters: list[Parameter]) -> list[Parameter]:
    leading = sorted((p for p in parameters if p.name in _LEADING), key=lambda p: _LEADING.index(p.name))
    operands = [p for p in parameters if p.is_operand]
    operands[-1:-1] = [p for p in parameters if p.name == "beta"]
    others = [p for p in parameters if p not in leading + operands]
    return leading + operands + sorted(others, key=lambda p: p.type == "axes")


def _name(parameter: Parameter) -> str:
    return "diag" if parameter.name == "unit_diagonal" else camel_case(parameter.name)


def _type(parameter: Parameter, wide: bool) -> str:
    special = {
        "coefficient": "Complex" if wide else "double",
        "value": "NDArray" if wide else "Number",
        "axes": "long...",
    }
    return "Diag" if parameter.name == "unit_diagonal" else special.get(parameter.type) or java_type(parameter)


def _returned(overload: _Overload) -> Parameter | None:
    """The output that is given, and given back."""
    return next((p for p in overload.function.parameters if p.name == overload.routine.returns), None)


def _signature(overload: _Overload) -> str:
    routine, function = overload.routine, overload.function
    name = camel_case(routine.name)
    if function is routine.new and routine.host and not any(p.type == "axes" for p in function.parameters):
        name += "OnDevice"
    modifiers = "public final" if overload.receiver else "public static"
    result = "NDArray" if _returned(overload) else result_type(function)
    declarations = ", ".join(f"{_type(p, overload.wide)} {_name(p)}" for p in overload.given)
    return f"{modifiers} {result} {name}({declarations})"


def _default(parameter: Parameter) -> str:
    if is_enum(parameter):
        return f"{java_type(parameter)}.{str(parameter.default).upper()}"
    absent = {"any_stream": "null", "optional_dtype": "null", "axes": "Marshal.ALL_AXES"}
    return absent.get(parameter.type, str(parameter.default).lower())


def _argument(parameter: Parameter, overload: _Overload) -> str:
    if parameter == overload.receiver:
        return "(NDArray) this"
    given = parameter in overload.given
    value = _name(parameter) if given else _default(parameter)
    if parameter.type == "coefficient":
        return f"{value}.real(), {value}.imag()" if given and overload.wide else f"{value}, 0"
    return "diag.isUnit()" if given and parameter.name == "unit_diagonal" else value


def _body(overload: _Overload) -> list[str]:
    function = overload.function
    call = f"Calls.{camel_case(function.name)}({', '.join(_argument(p, overload) for p in function.parameters)});"
    if returned := _returned(overload):
        return [call, f"return {_name(returned)};"]
    return [f"return {call}" if function.result else call]


def _documentation(overload: _Overload) -> str:
    routine, function = overload.routine, overload.function
    assumed = [
        f"`{_name(p)}` is `{'Diag.NON_UNIT' if p.name == 'unit_diagonal' else _default(p)}`"
        for p in function.parameters[1:]
        if p not in overload.given and p.default is not None and p.type not in ("axes", "optional_dtype")
    ]
    notes = f"Takes {', '.join(routine.dtypes)}." + (f" Here {', '.join(assumed)}." if assumed else "")
    tags = [f"@param {_name(p)} {p.doc}" for p in overload.given]
    if returned := _returned(overload):
        tags.append(f"@return `{_name(returned)}`")
    elif function is routine.new:
        tags.append(f"@return `{routine.returns}`, as a new array; the call does not wait for it")
    elif function is routine.host:
        tags.append("@return the result, for which the call waits")
    return javadoc(routine.doc, notes, tags=tags)
