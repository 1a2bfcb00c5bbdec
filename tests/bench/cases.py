"""One call of a routine of the table, with its operands made from the parameters' definitions."""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import data
import numpy as np
from generator import spec

import ballast as bl

SPEC = spec.load()
ROUTINES = {routine.name: routine for routine in SPEC.routines}

# "awkward" is column-major with odd padding, vectors in steps of two, and the other choice of every flag.
Layout = Literal["row-major", "column-major", "awkward"]

# Operands that are not n or n by n. The letters are sizes, and an op transposes the operand that it is for.
_SHAPES = {
    "gemm matmul": {"a": "mk", "b": "kn", "c": "mn", "out": "mn"},
    "gemv ger gerc": {"a": "mn"},
    "ger gerc": {"x": "m"},
    "gemv": {"y": "m"},
    "symm hemm trmm trsm": {"b": "mn", "c": "mn"},
    "syrk herk syr2k her2k": {"a": "nk", "b": "nk"},
    "omatcopy": {"a": "mn", "b": "mn"},
}
SCALAR_ROUTINES = ("rotg", "rotmg")
_COEFFICIENTS = {"alpha": 0.75, "factor": -1.0, "beta": 0.5, "cosine": 0.6, "sine": 0.8, "start": 1.0, "step": 0.5}


@dataclass(frozen=True)
class Operand:
    kind: str  # its definition, less "_out"
    written: bool
    storage: np.ndarray
    values: np.ndarray  # a view of the storage, from its start

    @property
    def strides(self) -> list[int]:
        return [stride // self.values.itemsize for stride in self.values.strides]


class Case:
    """`sizes` gives m, n and k. For a band, k is the number of diagonals on a side."""

    def __init__(
        self,
        name: str,
        dtype: str,
        layout: Layout,
        sizes: Mapping[str, int],
        allocate: Callable[[int], np.ndarray] = data.aligned_bytes,
        **choices: Any,
    ) -> None:
        self.routine, self.dtype, self.layout, self.sizes = ROUTINES[name], np.dtype(dtype), layout, dict(sizes)
        self._allocate = allocate
        parameters = self.routine.parameters
        kinds = {p.name: p.definition.removesuffix("_out") for p in parameters if p.type in ("array", "output")}
        # BLAS gives bands and packed triangles another meaning in its row-major form.
        self.row_major = layout == "row-major" and not {"band", "half_band", "packed"} & set(kinds.values())
        self.options = {p.name: self._option(p) for p in parameters if p.name not in kinds} | choices
        self.operands = {p.name: self._operand(p, kinds[p.name]) for p in parameters if p.name in kinds}
        self._condition()
        self.initial = {name: each.storage.copy() for name, each in self.operands.items() if each.written}

    @property
    def name(self) -> str:
        return self.routine.name

    @property
    def is_triangular(self) -> bool:
        return "unit_diagonal" in self.options

    def _option(self, parameter: spec.Parameter) -> Any:
        awkward = self.layout == "awkward"
        if parameter.name in ("kl", "ku"):
            return self.sizes["k"]
        if parameter.name == "alpha" and self.name in ("trmm", "trsm"):
            return 1.0
        if awkward and parameter.definition == "op":
            return "conjugate_transpose" if self.name.startswith("her") else "transpose"
        if awkward and parameter.name in ("uplo", "side"):
            return {"uplo": "upper", "side": "right"}[parameter.name]
        if parameter.name == "axes":
            return 0
        return _COEFFICIENTS.get(parameter.definition.removeprefix("real_"), parameter.default)

    def _shape(self, name: str, kind: str) -> tuple[int, ...]:
        n, k = self.sizes["n"], self.sizes["k"]
        if self.name in SCALAR_ROUTINES and kind == "operand":
            return ()
        if self.routine.group == "statistics":
            whole = (n // 256 + 3, min(n, 253)) if self.layout == "awkward" else (n,)
            return whole if name == "x" or "axis" in self.options else whole[1:]
        letters = next(
            (each[name] for names, each in _SHAPES.items() if self.name in names.split() and name in each), ""
        )
        if letters:
            shape = tuple(self.sizes[letter] for letter in letters)
            op = self.options.get(f"op_{name}", self.options.get("op", "none"))
            return shape[::-1] if op != "none" and (name == "a" or (name == "b" and "2k" in self.name)) else shape
        order = self.sizes["m"] if self.options.get("side") == "left" else n
        return {
            "matrix": (n, n),
            "square": (order, order),
            "band": (2 * k + 1, n),
            "half_band": (k + 1, n),
            "packed": (n * (n + 1) // 2,),
            "result": (),
            "index_result": (),
            "rotation": (5,),
        }.get(kind, (n,))

    def _element_type(self, name: str, kind: str) -> np.dtype:
        if kind.endswith("result") and self.routine.host and self.routine.host.result != "value":
            return {"real": np.finfo(self.dtype).dtype}.get(self.routine.host.result) or np.dtype(
                self.routine.host.result
            )
        return np.finfo(self.dtype).dtype if (self.name, name) == ("rotg", "c") else self.dtype

    def _operand(self, parameter: spec.Parameter, kind: str) -> Operand:
        shape, dtype = self._shape(parameter.name, kind), self._element_type(parameter.name, kind)
        awkward = self.layout == "awkward"
        if len(shape) < 2:
            strides = [2 if awkward and kind in ("vector", "operand") else 1] * len(shape)
        elif self.row_major or self.routine.group == "statistics":
            strides = [shape[1] + 2 * awkward, 1]
        else:
            strides = [1, (shape[0] + 2) | 1 if awkward else shape[0]]
        length = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
        storage = self._allocate(length * dtype.itemsize).view(dtype)
        if dtype.kind in "fc":
            data.fill(storage, sum(parameter.name.encode()))
        else:
            storage[:] = 0
        values = np.ndarray(shape, dtype, storage, strides=[stride * dtype.itemsize for stride in strides])
        return Operand(kind, parameter.type == "output", storage, values)

    def _condition(self) -> None:
        """Keeps repeated calls finite and normal, and gives a search one winner and no early exit."""
        first = next(iter(self.operands.values())).values
        if self.is_triangular:
            self._near_identity(self.operands["a"])
        elif self.name == "prod":
            first[...] = np.copysign(1, first.real)
            first[0] *= 1.5
        elif self.name in ("iamax", "iamin"):
            first += np.copysign(1, first.real)
            first[first.size // 3] = 4 if self.name == "iamax" else 0.25
        elif self.name == "any":
            first[...] = 0
        elif self.name in ("all", "sum", "mean", "dot", "dotc", "rotmg"):
            for name in self.operands.keys() - {"out"}:
                self.operands[name].storage[:] += 0.75
        elif self.name == "rotm":
            self.operands["param"].values[:] = [-1, 0.6, -0.8, 0.8, 0.6]

    def _near_identity(self, a: Operand) -> None:
        n, lower = self.sizes["n"], self.options["uplo"] == "lower"
        a.storage[:] /= n
        if a.kind == "square":
            np.fill_diagonal(a.values, 1)
        elif a.kind == "half_band":
            a.values[0 if lower else -1] = 1
        else:
            j = np.arange(n)
            a.values[j * n - j * (j - 1) // 2 if lower else j * (j + 3) // 2] = 1

    @property
    def shapes(self) -> str:
        shapes = ("×".join(map(str, operand.values.shape)) for operand in self.operands.values())
        return ", ".join(filter(None, dict.fromkeys(shapes))) or "scalars"

    @property
    def bytes_moved(self) -> float:
        in_place = self.options.get("beta", self.name not in ("copy", "omatcopy")) != 0
        return sum(
            each.values.nbytes * (0.5 if each.kind == "square" else 1) * (2 if each.written and in_place else 1)
            for each in self.operands.values()
        )

    @property
    def operations(self) -> float:
        """Those of level 3, where they set the floor."""
        if self.routine.group != "level3":
            return 0
        m, n, k = (self.sizes[letter] for letter in "mnk")
        if "side" in self.options:
            real = (1 if self.is_triangular else 2) * m * n * len(self.operands["a"].values)
        else:
            real = math.prod({"gemm": (2, m, n, k)}.get(self.name, (2 if "2k" in self.name else 1, n, n, k)))
        return real * (4 if self.dtype.kind == "c" else 1)


class Placed:
    """A case's operands on a device. On the CPU they are the case's own memory."""

    def __init__(self, case: Case, device: bl.Device) -> None:
        self.case, self.device = case, device
        self.on_host = device.backend == "cpu"
        place = bl.from_dlpack if self.on_host else functools.partial(bl.asarray, device=device)
        self.storage = {name: place(operand.storage) for name, operand in case.operands.items()}
        self.arrays = {
            name: self.storage[name].as_strided(operand.values.shape, operand.strides)
            for name, operand in case.operands.items()
        }

    def reset(self) -> None:
        for name, values in self.case.initial.items():
            if self.on_host:
                self.case.operands[name].storage[:] = values
            else:
                self.storage[name][...] = bl.asarray(values, device=self.device)

    def result(self) -> list[np.ndarray]:
        return [np.asarray(self.storage[name]) for name in self.case.initial]
