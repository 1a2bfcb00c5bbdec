"""The exported functions: each checks its C arguments with capi/src/arguments.hpp and calls core."""

from .c_types import arguments_of, is_enum, prototype, result_arguments
from .spec import GROUPS, NOTICE, Enum, Function, Parameter, Routine, Spec, pascal_case

# Core's own enumerations, whose values must equal the ABI's. The others stay plain integers.
_CORE_ENUMS = {
    "status": "Status",
    "dtype": "DType",
    "op": "blas::Op",
    "uplo": "Uplo",
    "side": "blas::Side",
    "order": "blas::Order",
    "structure": "Structure",
    "precision": "Precision",
}


def generate(spec: Spec) -> dict[str, str]:
    parts = [_enum(enum) for enum in spec.enums.values()]
    for function in spec.functions:
        parts.append(_thunk(function, _call(function, f"api::{function.name}", function.parameters), []))
    for routine in spec.routines:
        parts += [_routine_thunk(routine, function) for function in routine.functions]
    body = "\n\n".join(parts)
    return {
        "thunks.cpp": f"""// {NOTICE}
#include "arguments.hpp"
#include "blas/blas.hpp"
#include "boundary.hpp"
#include "expr/statistics.hpp"
#include "functions.hpp"
#include "results.hpp"

using namespace ballast;

{body}
"""
    }


def _enum(enum: Enum) -> str:
    first, last = enum.members[0], enum.members[-1]
    assert [member.value for member in enum.members] == list(range(first.value, last.value + 1))
    lines = [
        f"[[maybe_unused]] constexpr api::EnumRange k{pascal_case(enum.name)}Range"
        f'{{{first.value}, {last.value}, "a ballast_{enum.name}, from {first.constant} to {last.constant}"}};'
    ]
    if core := _CORE_ENUMS.get(enum.name):
        for member in enum.members:
            name = "boolean" if member.name == "bool" else member.name
            lines.append(f"static_assert(static_cast<int>({core}::{name}) == {member.constant});")
    return "\n".join(lines)


def _routine_thunk(routine: Routine, function: Function) -> str:
    target = f"{GROUPS[routine.group][1]}::{routine.name}"
    if function is routine.host:
        call = _call(function, target, routine.into.parameters, missing="number")
        return _thunk(function, "number", ["Scalar number;", f"{call};"])
    call = _call(function, target, routine.into.parameters)
    # A routine whose result may go to the host gives an array only if it made one.
    return _thunk(function, f"*{call}" if routine.host and function.result else call, [])


def _call(function: Function, target: str, core_parameters: tuple[Parameter, ...], missing: str = "nullptr") -> str:
    """`missing` stands for the output that the function leaves out."""
    arguments = (
        f"{'&' if each.optional else ''}{each.name}_arg.get()" if each in function.parameters else missing
        for each in core_parameters
    )
    return f"{target}({', '.join(arguments)})"


def _thunk(function: Function, value: str, before: list[str]) -> str:
    lines = [_adapter(parameter) for parameter in function.parameters]
    if function.result:
        names = ", ".join(argument.name for argument in result_arguments(function))
        lines.append(f"const api::{pascal_case(function.result)}Result receiver({names});")
        value = f"receiver.set({value})"
    body = "".join(f"    {line}\n" for line in [*lines, *before, f"{value};"])
    return f'{prototype(function)} {{\n  return api::boundary("{function.name}", [&] {{\n{body}  }});\n}}'


def _adapter(parameter: Parameter) -> str:
    arguments = [f'"{parameter.name}"', *(argument.name for argument in arguments_of(parameter))]
    adapter = f"{pascal_case(parameter.type)}Argument"
    if is_enum(parameter):
        adapter = f"EnumArgument<{_CORE_ENUMS.get(parameter.type, 'int32_t')}>"
        arguments.append(f"k{pascal_case(parameter.type)}Range")
    return f"const api::{adapter} {parameter.name}_arg({', '.join(arguments)});"
