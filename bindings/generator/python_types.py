"""How the table's functions, parameters and types read in Python."""

from dataclasses import dataclass

from .spec import Enum, Function, Parameter, Routine, Spec

_OPS = {"none": "N", "transpose": "T", "conjugate_transpose": "C"}

_ANNOTATIONS = {
    "device": "Device",
    "stream": "Stream",
    "any_stream": "Stream | None",
    "event": "Event",
    "array": "Array",
    "output": "Array",
    "arrays": "Sequence[Array]",
    "int64": "SupportsIndex",
    "bool": "bool",
    "real": "SupportsFloat",
    "coefficient": "Number",
    "dtype": "DTypeLike",
    "optional_dtype": "DTypeLike | None",
    "pointer": "int",
    "text": "str",
    "dims": "Dims",
    "axes": "Dims | None",
    "value": "Array | Number",
    "values": "Sequence[Array | Number]",
    "fold": "_Fold",
    "host_input": "object",
    "host_output": "object",
}

# Left out, these are None.
NULLABLE = ("any_stream", "axes", "optional_dtype")


@dataclass(frozen=True)
class Callable:
    """A Python function: a routine, or one of the C functions under the hand-written classes."""

    name: str
    doc: str
    parameters: tuple[Parameter, ...]  # in Python's order
    positional: int
    function: Function  # takes every parameter
    routine: Routine | None = None

    @property
    def is_method(self) -> bool:
        """Named reductions are methods of an array too, as in NumPy."""
        return self.routine is not None and self.routine.group == "statistics"


def callables(spec: Spec) -> list[Callable]:
    plain = [_plain(function) for function in spec.functions if not _is_hand_written(function)]
    return plain + [_routine(routine) for routine in spec.routines]


def name_of(parameter: Parameter) -> str:
    return "axis" if parameter.type == "axes" else parameter.name


def is_required(parameter: Parameter) -> bool:
    return parameter.default is None and not parameter.optional and parameter.type not in NULLABLE


def spellings(enum: Enum) -> dict[str, str]:
    """Each member's name in the table, and its spelling in Python."""
    return {member.name: _OPS[member.name] if enum.name == "op" else member.name for member in enum.members}


def annotation(parameter: Parameter, spec: Spec) -> str:
    if parameter.type not in _ANNOTATIONS:
        return f"Literal[{', '.join(map(repr, spellings(spec.enums[parameter.type]).values()))}]"
    return _ANNOTATIONS[parameter.type] + (" | None" if parameter.optional else "")


def signature(entry: Callable, spec: Spec, *, typed: bool, method: bool) -> str:
    parts = []
    for position, parameter in enumerate(entry.parameters):
        part = name_of(parameter) + (f": {annotation(parameter, spec)}" if typed else "")
        if not any(map(is_required, entry.parameters[position : max(entry.positional, position + 1)])):
            part += (" = " if typed else "=") + _default(parameter, spec)
        parts.append(part)
    if entry.positional < len(parts):
        parts.insert(entry.positional, "*")
    if method:
        parts[0] = "self" if typed else "$self"
    return f"{entry.name}({', '.join(parts)})"


def docstring(entry: Callable, *, method: bool) -> str:
    if entry.routine is None:
        return entry.doc
    lines = [entry.doc, "", "Args:"]
    for parameter in entry.parameters[1:] if method else entry.parameters:
        note = " Left out, a new one is made." if parameter.optional and not entry.routine.host else ""
        lines.append(f"    {name_of(parameter)}: {parameter.doc}{note}")
    if entry.routine.host:
        lines += ["", "Returns:", f"    `{entry.routine.returns}`. Without it, a number at rank 0, else a new array."]
    elif entry.routine.returns:
        lines += ["", "Returns:", f"    `{entry.routine.returns}`."]
    return "\n".join(lines)


def _default(parameter: Parameter, spec: Spec) -> str:
    if parameter.optional or parameter.type in NULLABLE:
        return "None"
    if enum := spec.enums.get(parameter.type):
        return repr(spellings(enum)[str(parameter.default)])
    return repr(parameter.default)


def _is_hand_written(function: Function) -> bool:
    return function.result == "array_info" or any(each.type in ("handle", "callback") for each in function.parameters)


def _plain(function: Function) -> Callable:
    parameters = tuple(sorted(function.parameters, key=lambda parameter: parameter.type == "any_stream"))
    return Callable(function.name, function.doc, parameters, len(parameters), function)


def _routine(routine: Routine) -> Callable:
    if routine.group == "statistics":  # sum(x, 0) means an axis, as in NumPy
        leading = [each for each in routine.parameters if each.type == "array" or name_of(each) == "axis"]
    else:
        leading = [each for each in routine.parameters if each.is_operand]
    others = [each for each in routine.parameters if each not in leading]
    stream = routine.into.parameters[0]
    return Callable(routine.name, routine.doc, (*leading, *others, stream), len(leading), routine.into, routine)
