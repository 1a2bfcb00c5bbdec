"""The extension's functions: each converts Python's arguments with native/arguments.hpp and calls the C ABI."""

import json

from .python_types import NULLABLE, Callable, callables, docstring, is_required, name_of, signature, spellings
from .spec import NOTICE, Enum, Function, Parameter, Spec, pascal_case

# The C arguments of the types that have several, where {0} is the converted value.
_LIST = "{0}.data(), {0}.count()"
_ARGUMENTS = dict.fromkeys(("dims", "axes", "arrays", "values", "host_input", "host_output"), _LIST) | {
    "coefficient": "{0}.real, {0}.imag",
    "value": "&{0}",
    "fold": "{0}.map, {0}.combine, {0}.finish, {0}.identity.data(), {0}.identity.count(), "
    "{0}.captures.data(), {0}.captures.count(), {0}.dtype",
}
_RESULT_TYPES = {"int64": "int64_t", "real": "double", "bool": "int32_t", "pointer": "uint64_t"}


def generate(spec: Spec) -> dict[str, str]:
    entries = callables(spec)
    used = {parameter.type for entry in entries for parameter in entry.parameters}
    parts = [_choices(enum) for enum in spec.enums.values() if enum.name in used]
    parts += [_function(entry, spec) for entry in entries]
    body = "\n\n".join(parts)
    functions = "".join(_row(entry, spec, method=False) for entry in entries)
    methods = "".join(_row(entry, spec, method=True) for entry in entries if entry.is_method)
    return {
        "functions.cpp": f"""// {NOTICE}
#include "arguments.hpp"
#include "array_type.hpp"
#include "results.hpp"

namespace ballast::python {{
namespace {{

{body}

}}  // namespace

const std::span<const Choice> kDtypeChoices = kDtype;

PyMethodDef module_functions[] = {{
{functions}    {{}}}};

PyMethodDef array_methods[] = {{
{methods}    {{}}}};

}}  // namespace ballast::python
"""
    }


def _choices(enum: Enum) -> str:
    members = ", ".join(f'{{"{spellings(enum)[member.name]}", {member.constant}}}' for member in enum.members)
    return f"constexpr Choice k{pascal_case(enum.name)}[] = {{{members}}};"


def _row(entry: Callable, spec: Spec, method: bool) -> str:
    doc = f"{signature(entry, spec, typed=False, method=method)}\n--\n\n{docstring(entry, method=method)}"
    function = f"reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(py_{entry.name}))"
    return f'    {{"{entry.name}", {function}, METH_FASTCALL | METH_KEYWORDS,\n     {json.dumps(doc)}}},\n'


def _function(entry: Callable, spec: Spec) -> str:
    names = ", ".join(f'"{name_of(parameter)}"' for parameter in entry.parameters)
    label = entry.name.removesuffix("_new").removesuffix("_host")
    required = sum(1 << at for at, parameter in enumerate(entry.parameters) if is_required(parameter))
    lines = ["const Arguments given(kSignature, self, values, count, keywords);"]
    lines += [
        f"auto {each.name}_ = {_converted(each, f'given[{at}]', spec)};" for at, each in enumerate(entry.parameters)
    ]
    lines += _routine_call(entry) if entry.routine else _plain_call(entry.function)
    body = "".join(f"    {line}\n" for line in lines)
    return f"""\
PyObject* py_{entry.name}(PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keywords) {{
  static constexpr std::array<const char*, {len(entry.parameters)}> kNames{{{names}}};
  static constexpr Signature kSignature{{"{label}", kNames, {entry.positional}, {required:#b}}};
  return guarded([&] {{
{body}  }});
}}"""


def _converted(parameter: Parameter, given: str, spec: Spec) -> str:
    if parameter.optional:
        return f"{given}.is_none() ? 0 : to_array({given})"
    if parameter.type in spec.enums and parameter.type != "dtype":
        converted = f"to_choice({given}, k{pascal_case(parameter.type)})"
    else:
        converted = f"to_{'array' if parameter.type == 'output' else parameter.type}({given})"
    if parameter.default is None or parameter.type in NULLABLE:
        return converted
    return f"{given}.given() ? {converted} : {_default(parameter, spec)}"


def _default(parameter: Parameter, spec: Spec) -> str:
    if enum := spec.enums.get(parameter.type):
        return next(member.constant for member in enum.members if member.name == parameter.default)
    number = int(parameter.default or 0)
    return f"Py_complex{{{number}, 0}}" if parameter.type == "coefficient" else str(number)


def _arguments(function: Function, *more: str) -> str:
    converted = (_ARGUMENTS.get(each.type, "{0}").format(f"{each.name}_") for each in function.parameters)
    return ", ".join((function.symbol, *converted, *more))


def _plain_call(function: Function) -> list[str]:
    match function.result:
        case None:
            return [f"call({_arguments(function)});", "return share(Py_None);"]
        case "text":
            return [f"return call_for_text({_arguments(function)});"]
        case "arrays" | "values":
            declaration = f"Several<ballast_{function.result[:-1]}>"
            receiver = "result.items.data(), BALLAST_MAX_OUTPUTS, &result.count"
        case _:
            declaration = _RESULT_TYPES.get(function.result, f"ballast_{function.result}")
            receiver = "&result"
    return [
        f"{declaration} result;",
        f"call({_arguments(function, receiver)});",
        f"return from_{function.result}(result);",
    ]


def _when(condition: str, function: Function) -> list[str]:
    return [f"if ({condition}) {{", *(f"  {line}" for line in _plain_call(function)), "}"]


def _routine_call(entry: Callable) -> list[str]:
    routine = entry.routine
    assert routine is not None
    lines = []
    if routine.host:
        if any(each.type == "axes" for each in routine.parameters):
            is_number = "leaves_no_axis(x_, axes_.count(), keepdims_)"
        else:
            is_number = " && ".join(
                f"describe({each.name}_).rank == 1" for each in routine.parameters if each.type == "array"
            )
        lines += _when(f"{routine.returns}_ == 0 && {is_number}", routine.host)
    if routine.new:
        lines += _when(f"{routine.returns}_ == 0", routine.new)
    returned = [f"given[{at}].object" for at, each in enumerate(entry.parameters) if each.name == routine.returns]
    return [*lines, f"call({_arguments(routine.into)});", f"return share({returned[0] if returned else 'Py_None'});"]
