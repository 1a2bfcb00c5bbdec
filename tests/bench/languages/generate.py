"""Writes, for Java and C#, the call of each routine that their runners time: python generate.py FOLDER."""

import sys
from pathlib import Path

from generator import csharp_types, java_routines, spec
from generator.c_types import is_enum
from generator.spec import Parameter, Routine, camel_case, pascal_case

_READERS = {"array": "array", "output": "array", "int64": "integer", "bool": "truth", "axes": "axes"}


def _reader(parameter: Parameter) -> str:
    return "flag" if is_enum(parameter) else _READERS.get(parameter.type, "real")


def _java_value(parameter: Parameter) -> str:
    name = f'"{parameter.name}"'
    if parameter.type == "optional_dtype":
        return "(DType) null"
    if parameter.name == "unit_diagonal":
        return f"given.truth({name}) ? Diag.UNIT : Diag.NON_UNIT"
    return f"given.{_reader(parameter)}({f'{pascal_case(parameter.type)}.class, ' * is_enum(parameter)}{name})"


def _java(routine: Routine) -> str:
    names = [camel_case(parameter.name) for parameter in java_routines.in_blas_order(list(routine.parameters))]
    holder = names.pop(0) if routine.group == "statistics" else "Blas"
    values = "".join(f"var {camel_case(p.name)} = {_java_value(p)}; " for p in routine.parameters)
    return (
        f'case "{routine.name}" -> {{ {values}yield () -> {holder}.{camel_case(routine.name)}({", ".join(names)}); }}'
    )


def _csharp(routine: Routine) -> str:
    result = {"int64": "long", "bool": "bool"}.get(routine.host.result if routine.host else "", "T")

    def declaration(parameter: Parameter) -> str:
        reader = pascal_case(_reader(parameter))
        generic = {"Array": result if parameter.name == "out" else "T", "Flag": csharp_types.type_of(parameter)}
        suffix = f"<{generic[reader]}>" if reader in generic else ""
        return f'var {csharp_types.variable(parameter)} = given.{reader}{suffix}("{parameter.name}"); '

    given = [parameter for parameter in routine.parameters if parameter.type != "optional_dtype"]
    first, *rest = map(csharp_types.variable, given)
    call = f"{first}.{csharp_types.name_of(routine.name)}({', '.join(f'{name}: {name}' for name in rest)})"
    return f'case "{routine.name}": {{ {"".join(map(declaration, given))}return () => {call}; }}'


def main(folder: Path) -> None:
    routines = spec.load().routines
    java, csharp = ("\n".join(map(language, routines)) for language in (_java, _csharp))
    (folder / "Routines.java").write_text(
        f"""// {spec.NOTICE}
import ballast.*;
final class Routines {{ static Runnable prepare(String name, Runner given) {{ return switch (name) {{
{java}
default -> throw new IllegalArgumentException(name); }}; }} }}
"""
    )
    (folder / "Routines.g.cs").write_text(
        f"""// {spec.NOTICE}
namespace Ballast.Bench;
static class Routines {{ internal static Action Prepare<T>(string name, Runner given) where T : unmanaged {{
switch (name) {{
{csharp}
default: throw new ArgumentException(name); }} }} }}
"""
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
