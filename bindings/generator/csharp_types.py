"""What each name and type of the table is in C#."""

import re
from xml.sax.saxutils import escape

from .spec import Parameter, camel_case, pascal_case

_NAMES = {"dtype": "DType", "dtype_mismatch": "DTypeMismatch", "bfloat16": "BFloat16"}
_VARIABLES = {"out": "result", "event": "marker", "keepdims": "keepDims"}

# A type's C# type, and the C arguments that a variable {0} of it becomes.
_TYPES = {
    "device": ("Device", "Id({0})"),
    "stream": ("DeviceStream", "Id({0})"),
    "any_stream": ("DeviceStream?", "{0} is null ? DefaultStream : Id({0})"),
    "event": ("DeviceEvent", "Id({0})"),
    "array": ("DeviceArray", "Id({0})"),
    "output": ("DeviceArray", "Id({0})"),
    "arrays": ("DeviceArray[]", "Ids({0}), {0}.Length"),
    "int64": ("long", "{0}"),
    "bool": ("bool", "{0} ? 1 : 0"),
    "real": ("double", "{0}"),
    "coefficient": ("Complex", "{0}.Real, {0}.Imaginary"),
    "optional_dtype": ("DType?", "{0} ?? AutoDType"),
    "pointer": ("nint", "(ulong){0}"),
    "text": ("string", "Text({0})"),
    "dims": ("ReadOnlySpan<long>", "{0}, {0}.Length"),
    "axes": ("long[]?", "{0}, {0}?.Length ?? AllAxes"),
    "value": ("Operand", "[{0}.Value]"),
    "values": ("Operand[]", "Values({0}), {0}.Length"),
    "fold": (
        "Fold",
        "Text({0}.Map), Text({0}.Combine), Text({0}.Finish), Values({0}.Identity), {0}.Identity.Length, "
        "Values({0}.Captures), {0}.Captures.Length, {0}.DType ?? AutoDType",
    ),
    "host_input": ("HostMemory", "{0}.Start, {0}.Bytes"),
    "host_output": ("HostMemory", "{0}.Start, {0}.Bytes"),
    "callback": ("nint", "{0} == 0 ? null : &Loan.End, (void*){0}"),
}


def name_of(name: str) -> str:
    return _NAMES.get(name, pascal_case(name).replace("Uint", "UInt"))


def variable(parameter: Parameter) -> str:
    return _VARIABLES.get(parameter.name, camel_case(parameter.name))


def type_of(parameter: Parameter) -> str:
    return _TYPES[parameter.type][0] if parameter.type in _TYPES else name_of(parameter.type)


def passed(parameter: Parameter) -> str:
    return _TYPES.get(parameter.type, ("", "{0}"))[1].format(variable(parameter))


def documentation(tag: str, text: str, attributes: str = "") -> str:
    body = re.sub(r"`([^`]*)`", r"<c>\1</c>", escape(text))
    return f"/// <{tag}{attributes}>{body}</{tag}>"
