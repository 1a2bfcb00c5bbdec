"""What each type of the table is in C. Every other target builds on these arguments."""

from dataclasses import dataclass

from .spec import Function, Parameter

# A type's C arguments, as (C type, suffix of the name). An enumeration is one int32_t under its own name.
_PARAMETERS = {
    "handle": [("uint64_t", "")],
    "device": [("ballast_device", "")],
    "stream": [("ballast_stream", "")],
    "any_stream": [("ballast_stream", "")],
    "event": [("ballast_event", "")],
    "array": [("ballast_array", "")],
    "output": [("ballast_array", "")],
    "arrays": [("const ballast_array*", ""), ("int64_t", "_count")],
    "int64": [("int64_t", "")],
    "bool": [("int32_t", "")],
    "real": [("double", "")],
    "coefficient": [("double", "_real"), ("double", "_imag")],
    "optional_dtype": [("ballast_dtype", "")],
    "pointer": [("uint64_t", "")],
    "text": [("const char*", "")],
    "dims": [("const int64_t*", ""), ("int64_t", "_count")],
    "axes": [("const int64_t*", ""), ("int64_t", "_count")],
    "value": [("const ballast_value*", "")],
    "values": [("const ballast_value*", ""), ("int64_t", "_count")],
    "fold": [
        ("const char*", "_map"),
        ("const char*", "_combine"),
        ("const char*", "_finish"),
        ("const ballast_value*", "_identity"),
        ("int64_t", "_identity_count"),
        ("const ballast_value*", "_captures"),
        ("int64_t", "_captures_count"),
        ("ballast_dtype", "_dtype"),
    ],
    "host_input": [("const void*", ""), ("int64_t", "_bytes")],
    "host_output": [("void*", ""), ("int64_t", "_bytes")],
    "callback": [("ballast_callback", ""), ("void*", "_context")],
}

_RESULTS = {
    "device": [("ballast_device*", "")],
    "stream": [("ballast_stream*", "")],
    "event": [("ballast_event*", "")],
    "array": [("ballast_array*", "")],
    "array_info": [("ballast_array_info*", "")],
    "int64": [("int64_t*", "")],
    "bool": [("int32_t*", "")],
    "real": [("double*", "")],
    "pointer": [("uint64_t*", "")],
    "value": [("ballast_value*", "")],
    "text": [("char*", ""), ("int64_t", "_capacity"), ("int64_t*", "_count")],
    "arrays": [("ballast_array*", ""), ("int64_t", "_capacity"), ("int64_t*", "_count")],
    "values": [("ballast_value*", ""), ("int64_t", "_capacity"), ("int64_t*", "_count")],
}


@dataclass(frozen=True)
class Argument:
    type: str
    name: str


def is_enum(parameter: Parameter) -> bool:
    return parameter.type not in _PARAMETERS


def arguments_of(parameter: Parameter) -> list[Argument]:
    parts = _PARAMETERS.get(parameter.type, [(f"ballast_{parameter.type}", "")])
    return [Argument(c_type, parameter.name + suffix) for c_type, suffix in parts]


def result_arguments(function: Function) -> list[Argument]:
    return [Argument(c_type, "result" + suffix) for c_type, suffix in _RESULTS.get(function.result or "", [])]


def all_arguments(function: Function) -> list[Argument]:
    inputs = [argument for parameter in function.parameters for argument in arguments_of(parameter)]
    return inputs + result_arguments(function)


def prototype(function: Function) -> str:
    arguments = ", ".join(f"{argument.type} {argument.name}" for argument in all_arguments(function))
    return f"ballast_status {function.symbol}({arguments})"
