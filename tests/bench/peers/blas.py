"""A case as a direct call of OpenBLAS, CLBlast or cuBLAS, which all keep the order of BLAS's arguments."""

import ctypes
import shutil
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import native
import numpy as np
import race
from cases import Case, Placed

import ballast as bl

# Capitals are sizes. The other words are the table's parameters.
_ARGUMENTS = {
    "swap copy dot dotc": "N x y",
    "scal": "N alpha x",
    "axpy": "N alpha x y",
    "nrm2 asum iamax iamin": "N x",
    "rot": "N x y c s",
    "rotm": "N x y param",
    "rotg": "a b c s",
    "rotmg": "d1 d2 x1 y1 param",
    "gemv": "layout op ROWS COLUMNS alpha a x beta y",
    "gbmv": "layout op N N K K alpha a x beta y",
    "symv hemv spmv hpmv": "layout uplo N alpha a x beta y",
    "sbmv hbmv": "layout uplo N K alpha a x beta y",
    "trmv trsv tpmv tpsv": "layout uplo op unit_diagonal N a x",
    "tbmv tbsv": "layout uplo op unit_diagonal N K a x",
    "ger gerc": "layout M N alpha x y a",
    "syr her spr hpr": "layout uplo N alpha x a",
    "syr2 her2 spr2 hpr2": "layout uplo N alpha x y a",
    "gemm": "layout op_a op_b M N K alpha a b beta c",
    "symm hemm": "layout side uplo M N alpha a b beta c",
    "syrk herk": "layout uplo op N K alpha a beta c",
    "syr2k her2k": "layout uplo op N K alpha a b beta c",
    "trmm trsm": "layout side uplo op unit_diagonal M N alpha a b",
    "omatcopy": "layout op ROWS COLUMNS alpha a b",
}
ARGUMENTS = {name: words.split() for names, words in _ARGUMENTS.items() for name in names.split()}

# CBLAS and CLBlast number the flags alike. cuBLAS counts each from 0.
CBLAS = {"none": 111, "transpose": 112, "conjugate_transpose": 113, "upper": 121, "lower": 122}
CBLAS |= {False: 131, "left": 141, "right": 142, "row": 101, "column": 102}
CUBLAS = {"none": 0, "transpose": 1, "conjugate_transpose": 2, "lower": 0, "upper": 1, False: 0, "left": 0, "right": 1}

OPENBLAS = native.LIBRARIES / "ballast_libs" / "libscipy_openblas.so"
CLBLAST = "libclblast.so.1"


def blas_name(name: str, dtype: np.dtype) -> str:
    """Such as "sgemm", "icamax" and "dznrm2"."""
    letter, real = ("sdcz"["fdFD".index(each.char)] for each in (dtype, np.finfo(dtype).dtype))
    if name in ("iamax", "iamin"):
        return f"i{letter}{name[1:]}"
    if letter == real:
        return letter + name
    special = {"nrm2": real + letter + name, "asum": real + letter + name, "rot": letter + real + name}
    special |= {"scal": letter + real + name, "dot": f"{letter}dotu", "ger": f"{letter}geru"}
    return special.get(name, letter + name)


def _capitalised(name: str) -> str:
    return name[0] + name[1:].capitalize() if name[0] == "i" else name.capitalize()


def _walk(placed: Placed) -> Iterator[tuple[str, Any]]:
    """Each argument as a size, a flag, a scalar or an array."""
    case = placed.case
    types = {parameter.name: parameter.type for parameter in case.routine.parameters}
    for word in ARGUMENTS[case.name]:
        if word in ("ROWS", "COLUMNS"):
            yield "size", case.operands["a"].values.shape[word == "COLUMNS"]
        elif word.isupper():
            yield "size", case.sizes[word.lower()]
        elif word == "layout":
            yield "flag", "row" if case.row_major else "column"
        elif word in case.operands:
            yield "array", word
        elif isinstance(case.options[word], float):
            full = types[word] == "coefficient" and case.name != "scal"
            yield "scalar", np.array(case.options[word], case.dtype if full else np.finfo(case.dtype).dtype)
        else:
            yield "flag", case.options[word]


def _spacing(case: Case, name: str) -> list[int]:
    """The increment or the leading dimension, where BLAS takes one."""
    operand = case.operands[name]
    return [] if operand.kind in ("packed", "rotation") or not operand.strides else [max(operand.strides)]


def by_address(scalar: np.ndarray) -> Any:
    return ctypes.create_string_buffer(scalar.tobytes(), 16)


def by_value(scalar: np.ndarray) -> Any:
    return np.ctypeslib.as_ctypes_type(scalar.dtype)(scalar.item())


@cache
def _threaded_openblas() -> Path:
    """Ballast loads its OpenBLAS without threads. A copy of the file is another library, which starts its own."""
    if not OPENBLAS.exists():
        raise race.Skipped("this build has no private OpenBLAS")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(OPENBLAS, folder))
        native.library(copy)
    return copy


def openblas_function(name: str, dtype: np.dtype) -> Any:
    suffix = "_sub" if dtype.kind == "c" and name in ("dot", "dotc") else ""
    return native.symbol(_threaded_openblas(), f"scipy_cblas_{blas_name(name, dtype)}{suffix}")


def openblas(placed: Placed) -> race.Runner:
    case = placed.case
    function = openblas_function(case.name, case.dtype)
    arguments: list[Any] = []
    for role, value in _walk(placed):
        if role == "array" and value == "y1":
            arguments.append(by_value(case.operands[value].values))
        elif role == "array":
            arguments += [case.operands[value].storage.ctypes.data, *_spacing(case, value)]
        elif role == "scalar":
            arguments.append(by_address(value) if value.dtype.kind == "c" else by_value(value))
        else:
            arguments.append(CBLAS[value] if role == "flag" else value)
    result = placed.result
    if out := case.operands.get("out"):
        if out.storage.dtype.kind == "c":
            arguments.append(out.storage.ctypes.data)
        else:
            function.restype = np.ctypeslib.as_ctypes_type(out.storage.dtype)

            def result() -> Any:
                return function(*map(native.as_c, arguments))

    return native.in_c_loop(function, arguments, result, placed.reset)


def queue_of(device: bl.Device) -> Any:
    return (ctypes.c_uint64 * 1)(device.default_stream.native)


def clblast(placed: Placed) -> race.Runner:
    """For real types."""
    case = placed.case
    function = native.symbol(CLBLAST, f"CLBlast{_capitalised(blas_name(case.name, case.dtype))}")
    arguments: list[Any] = []
    for role, value in _walk(placed):
        if role == "array":
            arguments += [placed.storage[value].native_memory, 0, *_spacing(case, value)]
        else:
            arguments.append(by_value(value) if role == "scalar" else CBLAS[value] if role == "flag" else value)
    if "out" in case.operands:
        arguments[1:1] = [placed.storage["out"].native_memory, 0]
    call = native.checked(function, *arguments, queue_of(placed.device), 0)
    return race.python(call, placed.result, placed.reset, placed.device.synchronize)


@cache
def _cublas_library() -> str:
    """The one that is loaded, which is Ballast's once it has run a large product."""
    with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
        paths = [line[line.index("/") :].strip() for line in maps if "/libcublas.so" in line]
    if not paths:
        raise race.Skipped("cuBLAS is not loaded")
    return paths[0]


@cache
def _cublas_handle(device: bl.Device) -> int:
    square = bl.ones((512, 512), "float32", device)
    bl.gemm(square, square)
    native.checked(native.symbol("libcuda.so.1", "cuCtxSetCurrent"), device.native_context)()
    handle = (ctypes.c_uint64 * 1)()
    native.checked(native.symbol(_cublas_library(), "cublasCreate_v2"), handle)()
    native.checked(native.symbol(_cublas_library(), "cublasSetStream_v2"), handle[0], device.default_stream.native)()
    return handle[0]


def cublas_call(device: bl.Device, name: str, *arguments: Any) -> Any:
    """On Ballast's default stream, with scalars on the host."""
    handle = _cublas_handle(device)
    return native.checked(native.symbol(_cublas_library(), name), handle, *arguments)


def cublas(placed: Placed) -> race.Runner:
    """For column-major cases with no scalar result."""
    case = placed.case
    arguments: list[Any] = []
    for role, value in _walk(placed):
        if role == "array":
            arguments += [placed.storage[value].native_memory, *_spacing(case, value)]
        elif value != "column":
            arguments.append(by_address(value) if role == "scalar" else CUBLAS[value] if role == "flag" else value)
    if case.name == "trmm":
        arguments += arguments[-2:]  # cuBLAS names its output apart
    call = cublas_call(placed.device, f"cublas{_capitalised(blas_name(case.name, case.dtype))}_v2", *arguments)
    return race.python(call, placed.result, placed.reset, placed.device.synchronize)
