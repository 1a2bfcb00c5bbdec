"""Calls.java: each C function on Java's own types, keeping its objects alive until it returns."""

from .c_types import is_enum
from .java_source import block, method, source_file
from .spec import Function, Parameter, Spec, camel_case, pascal_case

# A type in Java, and the arguments of the native method that a value of it gives.
_PARAMETERS = {
    "handle": ("long", "{0}"),
    "device": ("Device", 'Resource.handle({0}, "{0}")'),
    "stream": ("DeviceStream", 'Resource.handle({0}, "{0}")'),
    "any_stream": ("DeviceStream", "DeviceStream.handleOrDefault({0})"),
    "event": ("Event", 'Resource.handle({0}, "{0}")'),
    "array": ("NDArray", 'Resource.handle({0}, "{0}")'),
    "output": ("NDArray", 'Resource.handle({0}, "{0}")'),
    "arrays": ("NDArray[]", 'Marshal.handles({0}, "{0}"), {0}.length'),
    "int64": ("long", "{0}"),
    "bool": ("boolean", "{0} ? 1 : 0"),
    "real": ("double", "{0}"),
    "optional_dtype": ("DType", "Marshal.optional({0})"),
    "pointer": ("long", "{0}"),
    "text": ("String", "Marshal.text({0})"),
    "dims": ("long[]", 'requireNonNull({0}, "{0}"), {0}.length'),
    "axes": ("long[]", 'requireNonNull({0}, "{0}"), Marshal.axesCount({0})'),
    "value": ("Object", 'Marshal.values(new Object[] {{{0}}}, "{0}")'),
    "values": ("Object[]", 'Marshal.values({0}, "{0}"), {0}.length'),
    "fold": (
        "Marshal.FoldParts",
        (
            "{0}.map(), {0}.combine(), {0}.finish(), "
            'Marshal.values({0}.identity(), "identity"), {0}.identity().length, '
            'Marshal.values({0}.captures(), "captures"), {0}.captures().length, Marshal.optional({0}.dtype())'
        ),
    ),
    "callback": ("Runnable", "{0}"),
}
_HOLD_HANDLES = {"device", "stream", "any_stream", "event", "array", "output", "arrays", "value", "values", "fold"}

# A result in Java, and the statements that get it. The call's arguments end in "{call}", so that more can follow.
_RESULTS = {
    None: ("void", ["{call});"]),
    "device": ("Device", ["return new Device({call}));"]),
    "stream": ("DeviceStream", ["return new DeviceStream({call}));"]),
    "event": ("Event", ["return new Event({call}));"]),
    "array": ("NDArray", ["return new NDArray({call}));"]),
    "int64": ("long", ["return {call});"]),
    "pointer": ("long", ["return {call});"]),
    "bool": ("boolean", ["return {call}) != 0;"]),
    "real": ("double", ["return Double.longBitsToDouble({call}));"]),
    "text": ("String", ["return Marshal.readText(result -> {call}result, result.length));"]),
    "array_info": (
        "Layout",
        ["long[] result = new long[Layout.WORDS];", "{call}result);", "return Layout.of(result);"],
    ),
    "value": ("Number", ["long[] result = Marshal.room(1);", "{call}result);", "return Marshal.number(result, 0);"]),
    "arrays": (
        "NDArray[]",
        ["long[] result = new long[Marshal.MAX_OUTPUTS];", "return Marshal.arrays(result, {call}result));"],
    ),
    "values": (
        "Number[]",
        [
            "long[] result = Marshal.room(Marshal.MAX_OUTPUTS);",
            "return Marshal.numbers(result, {call}result, Marshal.MAX_OUTPUTS));",
        ],
    ),
}


def generate(spec: Spec) -> dict[str, str]:
    imports = "import static java.lang.ref.Reference.reachabilityFence;\n"
    imports += "import static java.util.Objects.requireNonNull;\n\n"
    return source_file(
        "Calls", imports + block("final class Calls", ["private Calls() {}", *map(_call, spec.exported)])
    )


def enum_name(name: str) -> str:
    return "DType" if name == "dtype" else pascal_case(name)


def java_type(parameter: Parameter) -> str:
    return enum_name(parameter.type) if is_enum(parameter) else _PARAMETERS[parameter.type][0]


def result_type(function: Function) -> str:
    return _RESULTS[function.result][0]


def _crossing(parameter: Parameter) -> tuple[str, str]:
    """A parameter's declaration, and its arguments."""
    name = camel_case(parameter.name)
    if parameter.type == "coefficient":
        return f"double {name}, double {name}Imag", f"{name}, {name}Imag"
    if parameter.type in ("host_input", "host_output"):
        return f"long {name}, long {name}Bytes", f"{name}, {name}Bytes"
    arguments = 'requireNonNull({0}, "{0}").code' if is_enum(parameter) else _PARAMETERS[parameter.type][1]
    return f"{java_type(parameter)} {name}", arguments.format(name)


def _allocates(function: Function) -> bool:
    """A function that starts from an array, with no stream, only makes a view."""
    return function.result in ("array", "arrays") and function.parameters[0].type != "array"


def _call(function: Function) -> str:
    crossings = [_crossing(parameter) for parameter in function.parameters]
    call = f"Native.{function.name}(" + "".join(f"{arguments}, " for _, arguments in crossings)
    statements = [line.format(call=call).replace(", )", ")") for line in _RESULTS[function.result][1]]
    if _allocates(function):
        statements[-1] = f"return Reclaimer.account({statements[-1].removeprefix('return ').removesuffix(';')});"
        retry = method(" catch (BallastException.OutOfMemory failure)", "Reclaimer.makeRoom(failure, retried);")
        statements = [method("for (boolean retried = false;; retried = true)", method("try", *statements) + retry)]
    fences = [f"reachabilityFence({camel_case(p.name)});" for p in function.parameters if p.type in _HOLD_HANDLES]
    if fences:
        statements = [method("try", *statements) + method(" finally", *fences)]
    declarations = ", ".join(declaration for declaration, _ in crossings)
    return method(f"static {result_type(function)} {camel_case(function.name)}({declarations})", *statements)
