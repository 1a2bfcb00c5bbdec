"""The routines, as extension methods of DeviceArray<T>."""

from collections.abc import Iterator

from .csharp_types import documentation, name_of, type_of, variable
from .spec import Function, Parameter, Routine, Spec

_FIXED_RESULTS = {"int64": "long", "bool": "bool"}
_WIDE_FLOATS = {"Half": "float", "BFloat16": "float"}
_ACCUMULATORS = _WIDE_FLOATS | {"byte": "long", "bool": "long"}
_MEANS = _WIDE_FLOATS | dict.fromkeys(("int", "long", "uint", "ulong", "byte", "bool"), "double")
_REAL_PARTS = {"Complex32": "float", "Complex": "double"}


def source(spec: Spec) -> str:
    def holder(name: str, doc: str, blas: bool) -> str:
        chosen = [routine for routine in spec.routines if (routine.group != "statistics") == blas]
        methods = "\n".join(method for routine in chosen for method in _methods(routine))
        return f"{documentation('summary', doc)}\npublic static class {name}\n{{\n{methods}}}\n"

    return "\n".join(
        [
            holder("Blas", "BLAS and its extensions, on any views. Levels 2 and 3 batch over leading axes.", True),
            holder("Statistics", "The named reductions and scans.", False),
        ]
    )


def _result_types(routine: Routine) -> dict[str, str]:
    """The result's element type for operands of T, and for each operand type where it is another."""
    host = routine.host.result if routine.host else None
    if host in _FIXED_RESULTS:
        return {"T": _FIXED_RESULTS[host]}
    if any(parameter.type == "optional_dtype" for parameter in routine.parameters):
        return {"T": "T"} | (_MEANS if routine.name == "mean" else _ACCUMULATORS)
    return {"T": "T"} | (_WIDE_FLOATS if host else {}) | (_REAL_PARTS if host == "real" else {})


def _methods(routine: Routine) -> Iterator[str]:
    name = name_of(routine.name)
    has_axes = any(parameter.type == "axes" for parameter in routine.parameters)
    yield _into(routine)
    for element, result in _result_types(routine).items():
        if routine.new:
            # Required axes tell this form from the one that returns a number. Without them, its name must.
            title = f"{name}OnDevice" if routine.host and not has_axes else name
            head = f"DeviceArray<{result}> {title}"
            body = f"DeviceArray.Adopt<{result}>({_call(routine.new)}, stream)"
            yield _method(routine, routine.new, head, element, f"=> {body};", "A new array.")
        if routine.host and (element == "T" or routine.host.result == "value"):
            body = _call(routine.host, {"axes": "null", "keepdims": "false"})
            kind = routine.host.result or ""
            returns = result if kind == "value" else _FIXED_RESULTS.get(kind, "double")
            body += f".To<{result}>()" if kind == "value" else ""
            yield _method(routine, routine.host, f"{returns} {name}", element, f"=> {body};", "The result, waited for.")


def _into(routine: Routine) -> str:
    name, call = name_of(routine.name), _call(routine.into)
    output = next((parameter for parameter in routine.parameters if parameter.name == routine.returns), None)
    if output is None:
        return _method(routine, routine.into, f"void {name}", None, f"=> {call};", None)
    # Where 16-bit operands are taken, the output may be wider.
    element = _result_types(routine)["T"]
    if element == "T" and output.optional and "float16" in routine.dtypes:
        element = "TResult"
    body = f"{{ {call}; return {variable(output)}; }}"
    head = f"DeviceArray<{element}> {name}"
    return _method(routine, routine.into, head, "T", body, f"`{variable(output)}`.", element)


def _call(function: Function, fixed: dict[str, str] | None = None) -> str:
    def argument(parameter: Parameter) -> str:
        default = f" ?? new Complex({parameter.default}, 0)" if parameter.type == "coefficient" else ""
        return (fixed or {}).get(parameter.name, variable(parameter) + default)

    return f"Native.{name_of(function.name)}({', '.join(map(argument, function.parameters))})"


def _method(
    routine: Routine,
    function: Function,
    head: str,
    element: str | None,
    body: str,
    returns: str | None,
    output: str | None = None,
) -> str:
    def declared(parameter: Parameter) -> str:
        kind, name = type_of(parameter), variable(parameter)
        if kind == "DeviceArray" and element:
            kind += f"<{output if parameter.name == routine.returns else element}>"
        if parameter.type == "axes" and function is routine.new:
            return f"{kind} {name}"
        if parameter.type in ("coefficient", "axes", "optional_dtype", "any_stream"):
            return f"{kind.rstrip('?')}? {name} = null"
        if isinstance(parameter.default, str):
            return f"{kind} {name} = {kind}.{name_of(parameter.default)}"
        return f"{kind} {name}" + ("" if parameter.default is None else f" = {str(parameter.default).lower()}")

    def described(parameter: Parameter) -> str:
        default = f" By default, {parameter.default}." if parameter.type == "coefficient" else ""
        return documentation("param", parameter.doc + default, f' name="{variable(parameter)}"')

    stream, *rest = function.parameters
    hidden = ("axes", "keepdims") if function is routine.host else ()
    parameters = [*(parameter for parameter in rest if parameter.name not in hidden), stream]
    generics = [name for name in ("T", "TResult") if name in (element, output)]
    lines = [documentation("summary", routine.doc), *map(described, parameters)]
    lines += [documentation("returns", returns)] if returns else []
    lines.append(documentation("remarks", f"Takes {', '.join(routine.dtypes)}."))
    head += f"<{', '.join(generics)}>" if generics else ""
    lines.append(f"public static {head}(this {', '.join(map(declared, parameters))})")
    lines += [f"    where {name} : unmanaged" for name in generics]
    return "".join(f"    {line}\n" for line in [*lines, f"    {body}"])
