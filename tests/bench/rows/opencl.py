"""An OpenCL device's rows, in float32, beside CLBlast on the same queue and buffers."""

import ctypes
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import data
import native
import race
from cases import Case
from peers import blas

import ballast as bl

from .row import LEVEL, Contest, Row, blas_contest, faster, under

_ONE, _ZERO = ctypes.c_float(1), ctypes.c_float(0)

_FIRST_CALL = """
import sys, time
import numpy as np, ballast as bl
a, b = (bl.asarray(np.tri(8, dtype="float32") + np.zeros((2048, 1, 1), "float32"), device=sys.argv[1]) for _ in "ab")
a.device.synchronize()
start = time.perf_counter()
{call}
a.device.synchronize()
print(time.perf_counter() - start)
"""


def _routine(device: bl.Device, name: str, n: int, **choices: str) -> Contest:
    case = Case(name, "float32", "column-major", {"m": n, "n": n, "k": 16 if name == "gbmv" else n}, **choices)
    return blas_contest(case, device, "CLBlast", blas.clblast)


def _batched_gemm(device: bl.Device, n: int) -> Contest:
    count = 16384
    a, b, c = (bl.asarray(data.random(count, n, n, salt=salt), device=device) for salt in range(3))

    def clblast() -> race.Runner:
        flags = (blas.CBLAS[flag] for flag in ("row", "none", "none"))
        first, second, third = ([x.native_memory, 0, n, n * n] for x in (a, b, c))
        function = native.symbol(blas.CLBLAST, "CLBlastSgemmStridedBatched")
        operands = (_ONE, *first, *second, _ZERO, *third)
        call = native.checked(function, *flags, n, n, n, *operands, count, blas.queue_of(device), 0)
        return race.python(call, c.numpy, wait=device.synchronize)

    ours = race.python(partial(bl.gemm, a, b, c), wait=device.synchronize)
    return Contest(ours, {"CLBlast": clblast}, 3 * a.nbytes, 2 * count * n**3)


def _batched_trsm(device: bl.Device, n: int) -> Contest:
    count = 128
    a, b = (bl.asarray(each, device=device) for each in (data.triangles(count, n), data.random(count, n, n)))
    x = b.copy()
    reset = partial(bl.copy, b, x)

    def clblast() -> race.Runner:
        flags = [blas.CBLAS[flag] for flag in ("row", "left", "lower", "none", False)]
        solve = partial(native.checked, native.symbol(blas.CLBLAST, "CLBlastStrsm"), *flags, n, n, _ONE)
        queue = blas.queue_of(device)
        calls = [solve(a.native_memory, i * n * n, n, x.native_memory, i * n * n, n, queue, 0) for i in range(count)]
        return race.python(lambda: [call() for call in calls], x.numpy, reset, device.synchronize)

    ours = race.python(partial(bl.trsm, a, x), x.numpy, reset, device.synchronize)
    return Contest(ours, {"CLBlast": clblast}, 3 * b.nbytes)


def _first_call(device: bl.Device, call: str) -> Contest:
    """The run that would check the result fills the disk cache."""
    command = [sys.executable, "-c", _FIRST_CALL.format(call=call), device.name]

    def run(calls: int) -> float:
        return sum(float(subprocess.check_output(command)) for _ in range(calls))

    return Contest(race.Runner(run, lambda: []), {}, rounds=1)


def rows(device: bl.Device) -> Iterator[Row]:
    twice, level = [faster(2, "CLBlast")], [faster(LEVEL, "CLBlast")]
    for name in ("dot", "nrm2", "asum", "iamax"):
        yield Row(f"{name}, 8M", partial(_routine, device, name, 1 << 23), twice)
    for n in (4, 8):
        yield Row(f"batched gemm, 16,384 of {n}×{n}", partial(_batched_gemm, device, n), twice)
    yield Row("batched trsm, 128 of 8×8", partial(_batched_trsm, device, 8), twice)
    for name in ("axpy", "scal", "copy", "swap"):
        yield Row(f"{name}, 8M", partial(_routine, device, name, 1 << 23), level)
    yield Row("gbmv, 33 diagonals of 4000", partial(_routine, device, "gbmv", 4000), level)
    for names, n in (("gemv symv spmv trmv ger syr", 2000), ("gemm symm syrk trmm trsm", 512)):
        for name in names.split():
            yield Row(f"{name} {n}", partial(_routine, device, name, n), level)
    for name in ("gemv", "omatcopy"):
        yield Row(f"{name} 2000, transposed", partial(_routine, device, name, 2000, op="transpose"), level)
    for name, call in (("iamax", "bl.iamax(a.reshape(-1))"), ("batched trsm", "bl.trsm(a, b)")):
        yield Row(f"first {name} of a process", partial(_first_call, device, call), [under(0.2)])
