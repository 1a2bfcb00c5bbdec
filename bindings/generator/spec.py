"""The routine table, read into plain records."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[2] / "capi" / "spec"
NOTICE = "Generated from capi/spec. Do not edit."

# Each table of routines, with its title and the C++ namespace that implements it.
GROUPS = {
    "level1": ("Level 1", "blas"),
    "level2": ("Level 2", "blas"),
    "level3": ("Level 3", "blas"),
    "extensions": ("Beyond BLAS", "blas"),
    "statistics": ("Named reductions", "expr"),
}

_BLAS = ("float32", "float64", "complex64", "complex128")
_REAL = ("float16", "bfloat16", "float32", "float64")
_EXACT = ("int32", "int64", "uint32", "uint64", "uint8", "bool")
DTYPE_SETS = {
    "blas": _BLAS,
    "real": _REAL,
    "floats": _REAL[:2] + _BLAS,
    "ordered": _REAL + _EXACT,
    "all": _REAL[:2] + _BLAS + _EXACT,
}


@dataclass(frozen=True)
class Member:
    name: str
    constant: str
    value: int
    doc: str


@dataclass(frozen=True)
class Enum:
    name: str
    doc: str
    members: tuple[Member, ...]


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    doc: str
    default: str | int | bool | None = None  # None where it is required; an enum's default is a member's name
    optional: bool = False  # an output that the routine can make
    definition: str = ""  # its row in parameters.toml

    @property
    def is_operand(self) -> bool:
        """Operands come first, in BLAS order; all else goes by keyword where a language has keywords."""
        return self.type in ("array", "output", "value")


@dataclass(frozen=True)
class Function:
    """One exported C function, which returns a status and puts its `result`, if any, in its last arguments."""

    name: str
    doc: str
    parameters: tuple[Parameter, ...]
    result: str | None

    @property
    def symbol(self) -> str:
        return f"ballast_{self.name}"


@dataclass(frozen=True)
class Routine:
    """One row of the table: a method in each binding, over one to three C functions."""

    name: str
    group: str
    doc: str
    dtypes: tuple[str, ...]
    parameters: tuple[Parameter, ...]  # without the stream
    returns: str | None
    into: Function  # takes every parameter
    new: Function | None  # makes the optional output
    host: Function | None  # waits for the optional output's one element

    @property
    def functions(self) -> tuple[Function, ...]:
        return tuple(function for function in (self.into, self.new, self.host) if function)


@dataclass(frozen=True)
class Spec:
    enums: dict[str, Enum]
    functions: tuple[Function, ...]  # those that are not a routine's
    routines: tuple[Routine, ...]

    @property
    def exported(self) -> tuple[Function, ...]:
        return self.functions + tuple(function for routine in self.routines for function in routine.functions)


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def load() -> Spec:
    definitions = _table("parameters")
    return Spec(
        enums={name: _enum(name, row) for name, row in _table("constants").items()},
        functions=tuple(
            Function(name, row["doc"], _parameters(row["parameters"], definitions), row.get("result"))
            for name, row in _table("functions").items()
        ),
        routines=tuple(
            _routine(name, group, row, definitions) for group in GROUPS for name, row in _table(group).items()
        ),
    )


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def _enum(name: str, row: dict[str, Any]) -> Enum:
    members = (
        Member(member, "_".join(filter(None, ("ballast", row["prefix"], member))).upper(), value, doc)
        for member, (value, doc) in row["members"].items()
    )
    return Enum(name, row["doc"], tuple(members))


def _parameters(entries: list[str], definitions: dict[str, Any]) -> tuple[Parameter, ...]:
    parameters = []
    for entry in entries:
        name, _, definition = entry.partition(":")
        row = definition or name
        parameters.append(Parameter(name.rstrip("?"), optional=name.endswith("?"), definition=row, **definitions[row]))
    return tuple(parameters)


def _routine(name: str, group: str, row: dict[str, Any], definitions: dict[str, Any]) -> Routine:
    everything = _parameters(["stream", *row["parameters"]], definitions)
    given = tuple(parameter for parameter in everything if not parameter.optional)
    new = host = None
    if given != everything:
        new = Function(f"{name}_new", f"ballast_{name}, into a new array.", given, "array")
    if "host" in row:
        host = Function(f"{name}_host", f"ballast_{name}, to the host, waiting for its one result.", given, row["host"])
    into = Function(name, row["doc"], everything, None)
    return Routine(
        name, group, row["doc"], DTYPE_SETS[row["dtypes"]], everything[1:], row.get("returns"), into, new, host
    )
