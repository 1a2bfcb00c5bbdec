"""Every exported function as data, for the tests that try them all. tests/abi/table.hpp describes the records."""

from .c_types import all_arguments, arguments_of, is_enum, result_arguments
from .spec import NOTICE, Function, Parameter, Routine, Spec


def generate(spec: Spec) -> dict[str, str]:
    rows = [_row(spec, function, None) for function in spec.functions]
    rows += [_row(spec, function, routine) for routine in spec.routines for function in routine.functions]
    return {
        "table.cpp": f"""// {NOTICE}
#include "abi/table.hpp"

namespace ballast::test {{

const std::vector<Function>& functions() {{
  static const std::vector<Function> all{{
{"".join(rows)}  }};
  return all;
}}

}}  // namespace ballast::test
"""
    }


def _row(spec: Spec, function: Function, routine: Routine | None) -> str:
    arguments = [record for parameter in function.parameters for record in _records(spec, parameter)]
    arguments += [f'{{"{each.name}", "{each.name}", "", 0, 0}}' for each in result_arguments(function)]
    words = ", ".join(f"from_word<{each.type}>(w[{i}])" for i, each in enumerate(all_arguments(function)))
    dtypes = " | ".join(f"1 << BALLAST_{dtype.upper()}" for dtype in routine.dtypes) if routine else "0"
    return (
        f'    {{"{function.name}", "{routine.name if routine else ""}", "{function.result or ""}", {dtypes},\n'
        f"     {{{', '.join(arguments)}}},\n"
        f"     [](const Word* w) {{ return {function.symbol}({words}); }}}},\n"
    )


def _records(spec: Spec, parameter: Parameter) -> list[str]:
    role, first, last = parameter.type, 0, 0
    if is_enum(parameter):
        members = spec.enums[parameter.type].members
        role, first, last = "enum", members[0].value, members[-1].value
    rest = f'"{parameter.definition}", {first}, {last}'
    return [
        f'{{"{each.name}", "{role}{each.name.removeprefix(parameter.name)}", {rest}}}'
        for each in arguments_of(parameter)
    ]
