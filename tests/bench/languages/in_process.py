"""A case, through the C ABI and through Python."""

import ctypes
import struct
from typing import Any

import native
import race
from cases import SPEC, Placed
from generator.spec import Parameter

import ballast as bl

_DEFAULT_STREAM = 1
_OPS = {"none": "N", "transpose": "T", "conjugate_transpose": "C"}


def _constant(enum: str, name: str) -> int:
    return next(member.value for member in SPEC.enums[enum].members if member.name == name)


def _c_arguments(parameter: Parameter, placed: Placed) -> list[Any]:
    if parameter.name in placed.arrays:
        return [placed.arrays[parameter.name].handle]
    value = placed.case.options[parameter.name]
    match parameter.type:
        case "coefficient":
            return [ctypes.c_double(value), ctypes.c_double(0)]
        case "real":
            return [ctypes.c_double(value)]
        case "value":
            return [ctypes.create_string_buffer(struct.pack("qqdd", _constant("value_kind", "real"), 0, value, 0))]
        case "axes":
            return [(ctypes.c_int64 * 1)(value), 1]
        case "optional_dtype":
            return [0]
        case enum if enum in SPEC.enums:
            return [_constant(enum, value)]
    return [int(value)]


def from_c(placed: Placed) -> race.Runner:
    routine = placed.case.routine
    function = native.symbol(native.LIBRARIES / "libballast.so.1", routine.into.symbol)
    arguments = [_DEFAULT_STREAM, *(each for p in routine.parameters for each in _c_arguments(p, placed))]
    return native.in_c_loop(function, arguments, placed.result, placed.reset)


def from_python(placed: Placed) -> race.Runner:
    """The call is compiled from text, since unpacking arguments would cost a tenth of a small one."""
    case = placed.case
    words = []
    for parameter in case.routine.parameters:
        value = case.options.get(parameter.name)
        text = parameter.name if parameter.name in placed.arrays else repr(_OPS.get(value, value))
        if parameter.is_operand and not (parameter.optional and parameter.name == "out"):
            words.append(text)
        elif parameter.is_operand or value != parameter.default:
            words.append(f"{'axis' if parameter.type == 'axes' else parameter.name}={text}")
    call = eval(f"lambda: bl.{case.name}({', '.join(words)})", {"bl": bl, **placed.arrays})
    return race.python(call, placed.result, placed.reset, race.nothing if placed.on_host else placed.device.synchronize)
