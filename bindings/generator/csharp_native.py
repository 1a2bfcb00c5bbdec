"""For each C function, its P/Invoke declaration, and a method over it that takes objects and throws."""

from .c_types import all_arguments
from .csharp_types import name_of, passed, type_of, variable
from .spec import Function, Spec

_C_TYPES = {
    **{f"ballast_{kind}": "ulong" for kind in ("device", "stream", "event", "array")},
    "uint64_t": "ulong",
    "int64_t": "long",
    "int32_t": "int",
    "double": "double",
    "char": "byte",
    "void": "void",
    "const void*": "void*",
    "const char*": "string",
    "ballast_callback": "delegate* unmanaged<void*, void>",
}

# The C# type of a result, or of the elements of one whose length varies.
_RESULTS = {
    "array_info": "ArrayInfo",
    "int64": "long",
    "bool": "int",
    "real": "double",
    "value": "Value",
    "values": "Value",
    "text": "byte",
}
_RETURNS = {"bool": ("bool", "made != 0"), "pointer": ("nint", "(nint)made")}
_HOLDS_HANDLES = ("device", "stream", "any_stream", "event", "array", "output", "arrays", "values", "fold")


def source(spec: Spec) -> str:
    members = [_declaration(function) for function in spec.exported]
    members += [_method(each) for each in spec.exported if all(p.type != "handle" for p in each.parameters)]
    return "internal static unsafe partial class Native\n{\n" + "\n".join(members) + "}\n"


def _type(c_type: str) -> str:
    if c_type in _C_TYPES:
        return _C_TYPES[c_type]
    if c_type.startswith("const "):
        return f"ReadOnlySpan<{_type(c_type.removeprefix('const ')[:-1])}>"
    return _type(c_type[:-1]) + "*" if c_type.endswith("*") else name_of(c_type.removeprefix("ballast_"))


def _declaration(function: Function) -> str:
    arguments = ", ".join(f"{_type(argument.type)} @{argument.name}" for argument in all_arguments(function))
    return (
        "    [LibraryImport(Loader.Name, StringMarshalling = StringMarshalling.Utf8)]\n"
        f"    internal static partial Status {function.symbol}({arguments});\n"
    )


def _method(function: Function) -> str:
    result = function.result
    element = _RESULTS.get(result or "", "ulong")

    def call(*results: str) -> str:
        text = f"{function.symbol}({', '.join([*map(passed, function.parameters), *results])})"
        if result in ("array", "arrays"):
            return f"for (int attempt = 0; NeedsRetry({text}, attempt); attempt++) {{ }}"
        return f"Check({text});"

    if result is None:
        returns, lines, returned = "void", [call()], ""
    elif result == "text":
        returns, returned = "string", " made"
        fill = call("buffer", "capacity", "&count")
        lines = [f"string made = ReadText((buffer, capacity) => {{ long count; {fill} return count; }});"]
    elif result in ("arrays", "values"):
        returns, returned = f"{element}[]", f" new Span<{element}>(made, (int)count).ToArray()"
        lines = [f"{element}* made = stackalloc {element}[MaxOutputs];", "long count;"]
        lines.append(call("made", "MaxOutputs", "&count"))
    else:
        returns, value = _RETURNS.get(result, (element, "made"))
        lines, returned = [f"{element} made;", call("&made")], f" {value}"

    # No finalizer may release a handle between reading its id and the end of the call.
    lines += [f"GC.KeepAlive({variable(p)});" for p in function.parameters if p.type in _HOLDS_HANDLES]
    lines += [f"GC.KeepAlive({variable(p)}.Array);" for p in function.parameters if p.type == "value"]
    body = "".join(f"        {line}\n" for line in [*lines, f"return{returned};"])
    parameters = ", ".join(f"{type_of(parameter)} {variable(parameter)}" for parameter in function.parameters)
    return f"    internal static {returns} {name_of(function.name)}({parameters})\n    {{\n{body}    }}\n"
