"""A CUDA device's rows, in float32, beside cuBLAS, CuPy and PyTorch on the same memory."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import data
import numpy as np
import race
from cases import Case
from peers import blas
from peers.batches import module

import ballast as bl

from .row import LEVEL, RULE, Contest, Row, Target, blas_contest, faster, near_floor

ELEMENTS = 1 << 26
_ONE, _ZERO = (blas.by_address(np.float32(value)) for value in (1, 0))
_BARE = "bare launch"
_CHEAP = Target(
    "2× CuPy and PyTorch, or within 1.3× a bare launch",
    lambda ours, peers, floor: faster(2, "CuPy", "PyTorch").met(ours, peers, floor) or ours <= 1.3 * peers[_BARE],
)

# Takes the library and the operands as its tensors, and gives the call to time.
Recipe = Callable[..., Callable[[], Any]]


def _random(device: bl.Device, *shape: int, salt: int = 0) -> bl.Array:
    return bl.asarray(data.random(*shape, salt=salt), device=device)


def _on_host(result: Any) -> Any:
    return result.get() if hasattr(result, "get") else result.cpu() if hasattr(result, "cpu") else result


def _ours(device: bl.Device, call: Callable[[], Any]) -> race.Runner:
    return race.python(call, wait=device.synchronize)


def _libraries(device: bl.Device, *arrays: bl.Array, **recipes: Recipe) -> dict[str, Callable[[], race.Runner]]:
    def make(name: str, recipe: Recipe) -> race.Runner:
        library = module({"CuPy": "cupy", "PyTorch": "torch"}[name])
        if not library.cuda.is_available():
            raise race.Skipped("it has no CUDA")
        if name == "CuPy":
            library.cuda.Device(device.ordinal).use()
            wait = library.cuda.runtime.deviceSynchronize
        else:
            wait = partial(library.cuda.synchronize, device.ordinal)
        device.synchronize()
        call = recipe(library, *map(library.from_dlpack, arrays))
        return race.python(call, lambda: _on_host(call()), wait=wait)

    return {name: partial(make, name, recipe) for name, recipe in recipes.items()}


def _cublas(device: bl.Device, result: bl.Array, name: str, *arguments: Any, reset: Any = race.nothing) -> Any:
    def make() -> race.Runner:
        return race.python(blas.cublas_call(device, name, *arguments), result.numpy, reset, device.synchronize)

    return {"cuBLAS": make}


def _sum_of_squares(device: bl.Device, shape: tuple[int, ...], axis: int) -> Contest:
    x = _random(device, *shape)
    out = bl.empty(shape[:axis] + shape[axis + 1 :], "float32", device)
    peers = _libraries(
        device,
        x,
        CuPy=lambda cp, x: partial(cp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = a", "0"), x, axis=axis),
        PyTorch=lambda torch, x: lambda: torch.linalg.vector_norm(x, dim=axis).square_(),
    )
    ours = partial(bl.reduce, x, map="x => x*x", combine="a, b => a + b", axis=axis, out=out)
    return Contest(_ours(device, ours), peers, x.nbytes + out.nbytes, tolerance=1e-2)


def _polynomial(device: bl.Device) -> Contest:
    x, y, out = (_random(device, ELEMENTS, salt=salt) for salt in range(3))
    peers = _libraries(
        device,
        x,
        y,
        out,
        CuPy=lambda cp, *arrays: partial(cp.ElementwiseKernel("T x, T y", "T z", "z = 2*x + 3*y*y - x*y"), *arrays),
        PyTorch=lambda torch, x, y, out: (
            lambda: torch.mul(x, 2, out=out).addcmul_(y, y, value=3).addcmul_(x, y, value=-1)
        ),
    )
    return Contest(_ours(device, partial(bl.map, "x, y => 2*x + 3*y*y - x*y", x, y, out=out)), peers, 3 * x.nbytes)


def _running_sum(device: bl.Device) -> Contest:
    x, out = (_random(device, ELEMENTS, salt=salt) for salt in range(2))

    def recipe(library: Any, x: Any, out: Any) -> Any:
        return partial(library.cumsum, x, 0, out=out)

    peers = _libraries(device, x, out, CuPy=recipe, PyTorch=recipe)
    return Contest(_ours(device, partial(bl.cumsum, x, out=out)), peers, 2 * x.nbytes, tolerance=1e-2)


def _products(device: bl.Device, count: int, m: int, n: int, k: int, transposed: bool = False) -> Contest:
    """cuBLAS sees a row-major c = a b as the column-major c' = b' a'."""
    a = _random(device, count, k, m).mT if transposed else _random(device, count, m, k)
    b, c = _random(device, count, k, n, salt=1), bl.empty((count, m, n), "float32", device)
    first, second = (b.native_memory, n, k * n), (a.native_memory, m if transposed else k, m * k)
    flags = blas.CUBLAS["none"], blas.CUBLAS["transpose" if transposed else "none"]
    arguments = (*flags, n, m, k, _ONE, *first, *second, _ZERO, c.native_memory, n, m * n, count)
    peers = _cublas(device, c, "cublasSgemmStridedBatched", *arguments)
    peers |= _libraries(device, a, b, c, PyTorch=lambda torch, a, b, c: partial(torch.bmm, a, b, out=c))
    moved = a.nbytes + b.nbytes + c.nbytes
    return Contest(_ours(device, partial(bl.gemm, a, b, c)), peers, moved, 2 * count * m * n * k, 1e-3)


def _solves(device: bl.Device, n: int) -> Contest:
    """cuBLAS sees a row-major solve from the left with a lower triangle as one from the right with an upper."""
    count = ELEMENTS // 4 // n**2
    a, b = bl.asarray(data.triangles(count, n), device=device), _random(device, count, n, n)
    x = b.copy()
    tables = [bl.asarray(each.native_memory + 4 * n * n * np.arange(count), device=device) for each in (a, x)]

    def reset(_kept_alive: object = tables) -> None:
        bl.copy(b, x)

    flags = (blas.CUBLAS[flag] for flag in ("right", "upper", "none", False))
    arguments = (*flags, n, n, _ONE, tables[0].native_memory, n, tables[1].native_memory, n, count)
    peers = _cublas(device, x, "cublasStrsmBatched", *arguments, reset=reset)
    return Contest(race.python(partial(bl.trsm, a, x), x.numpy, reset, device.synchronize), peers, 3 * b.nbytes)


def _routine(device: bl.Device, name: str, n: int, k: int) -> Contest:
    return blas_contest(Case(name, "float32", "column-major", {"m": n, "n": n, "k": k}), device, "cuBLAS", blas.cublas)


@cache
def _bare_launch(device: bl.Device) -> race.Runner:
    """cuBLAS's cheapest kernel."""
    x = bl.ones(1, "float32", device)
    call = blas.cublas_call(device, "cublasSscal_v2", 1, _ZERO, x.native_memory, 1)
    return race.python(call, lambda _kept_alive=x: None, wait=device.synchronize)


def _small_call(device: bl.Device, shape: tuple[int, ...], ours: Any, theirs: Any, waits: bool) -> Contest:
    def recipe(library: Any, x: Any, y: Any) -> Any:
        return partial(theirs, x, y)

    def bare() -> race.Runner:
        run = _bare_launch(device).run
        return race.Runner((lambda calls: sum(run(1) for _ in range(calls))) if waits else run, partial(ours, x, y))

    x, y = _random(device, *shape), _random(device, *shape, salt=1)
    peers = _libraries(device, x, y, CuPy=recipe, PyTorch=recipe) | {_BARE: bare}
    return Contest(_ours(device, partial(ours, x, y)), peers, rounds=30)


def rows(device: bl.Device) -> Iterator[Row]:
    for shape, axis in (((ELEMENTS,), 0), ((8192, 8192), 0), ((8192, 8192), 1), ((1 << 22, 16), 1)):
        name = f"sum of squares, {'×'.join(map(str, shape))}, axis {axis}"
        yield Row(name, partial(_sum_of_squares, device, shape, axis), [near_floor(1.1)])
    yield Row("2x + 3y² − xy, 64M", partial(_polynomial, device), [near_floor(1.1)])
    yield Row("running sum, 64M", partial(_running_sum, device), [near_floor(1.6)])
    for m, n, k in (*((n, n, n) for n in (3, 4, 8, 16, 32)), (19, 13, 23), (8, 1, 8), (32, 1, 32)):
        prepare = partial(_products, device, ELEMENTS // 2 // (m * k), m, n, k)
        yield Row(f"batched gemm, {m}×{k} by {k}×{n}", prepare, [near_floor(1.15), RULE])
    for n in (4, 8, 16, 32):
        yield Row(f"batched trsm, {n}×{n}", partial(_solves, device, n), [near_floor(1.3), RULE])
    for width in (4, 32):
        tall, targets = ELEMENTS // width, [near_floor(1.25)]
        yield Row(
            f"skinny gemm, {tall}×{width} by a square", partial(_products, device, 1, tall, width, width), targets
        )
        prepare = partial(_products, device, 1, width, width, tall, transposed=True)
        yield Row(f"skinny gemm, {width}×{tall} by a tall one", prepare, targets)
    for names, n, k, targets in (
        ("gbmv sbmv tbmv", 1 << 20, 16, [RULE]),
        ("symv spmv tpmv spr", 8192, 0, [RULE]),
        ("axpy scal", ELEMENTS, 0, [faster(LEVEL, "cuBLAS")]),
        ("gemv ger trsv", 8192, 0, [faster(LEVEL, "cuBLAS")]),
        ("symm syrk trmm trsm", 4096, 4096, [faster(LEVEL, "cuBLAS")]),
        ("gemm", 4096, 4096, [faster(LEVEL, "cuBLAS"), faster(2, "cuBLAS")]),
    ):
        for name in names.split():
            yield Row(f"{name} {n}", partial(_routine, device, name, n, k), targets)
    for name, shape, ours, theirs in (
        ("x + y", (1024,), lambda x, y: x + y, lambda x, y: x + y),
        ("a @ b", (8, 8), lambda a, b: a @ b, lambda a, b: a @ b),
        ("dot to the host", (1024,), bl.dot, lambda x, y: x.dot(y).item()),
        ("iamax to the host", (1024,), lambda x, y: bl.iamax(x), lambda x, y: abs(x).argmax().item()),
    ):
        yield Row(f"call of {name}", partial(_small_call, device, shape, ours, theirs, "host" in name), [_CHEAP])
