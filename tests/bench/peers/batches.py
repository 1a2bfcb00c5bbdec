"""The CPU libraries that have batched routines. Products are row-major, in float32."""

import ctypes
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import native
import numpy as np
import race

from .blas import CBLAS, blas_name, by_value

_MKL = Path(sys.prefix, "lib", "libmkl_rt.so.2")
_ONE, _ZERO = ctypes.c_float(1), ctypes.c_float(0)


def module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise race.Skipped(f"{name} is not installed") from error


def _strided(batch: np.ndarray) -> list[int]:
    return [batch.ctypes.data, max(batch.strides[1:]) // batch.itemsize, batch[0].size]


def _procedure(name: str, *arguments: Any) -> Any:
    function = native.symbol(_MKL, name)
    function.restype = None
    return native.checked(function, *arguments)


def mkl_gemm(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> race.Runner:
    count, m, n = c.shape
    flags = (CBLAS[flag] for flag in ("row", "none", "none"))
    operands = (_ONE, *_strided(a), *_strided(b), _ZERO, *_strided(c))
    call = _procedure("cblas_sgemm_batch_strided", *flags, m, n, a.shape[2], *operands, count)
    return race.python(call, lambda: c)


def mkl_trsm(a: np.ndarray, b: np.ndarray, reset: Any) -> race.Runner:
    count, m, n = b.shape
    flags = (CBLAS[flag] for flag in ("row" if b.flags.c_contiguous else "column", "left", "lower", "none", False))
    name, one = f"cblas_{blas_name('trsm', b.dtype)}_batch_strided", by_value(np.ones((), b.dtype))
    call = _procedure(name, *flags, m, n, one, *_strided(a), *_strided(b), count)
    return race.python(call, lambda: b, reset)


def xsmm_gemm(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> race.Runner:
    function = native.symbol(native.LIBRARIES / "libbench_xsmm.so", "bench_xsmm")
    count, m, n = c.shape
    return race.python(
        native.checked(function, *(x.ctypes.data for x in (a, b, c)), m, n, a.shape[2], count), lambda: c
    )
