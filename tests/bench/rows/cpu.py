"""The CPU's rows. Every rival reads the same memory, and writes to an output that exists."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import data
import numpy as np
import race
from cases import Case
from peers import batches, blas
from peers.batches import module

import ballast as bl

from .row import LEVEL, RULE, Contest, Row, blas_contest, faster

LONG = 1 << 25
BATCH_ELEMENTS = 1 << 23


@cache
def _vectors() -> tuple[np.ndarray, ...]:
    """Two inputs, an output and a temporary."""
    return tuple(data.random(LONG, salt=salt) for salt in range(4))


def _torch(call: Callable[..., Any], *arrays: np.ndarray) -> Callable[[], race.Runner]:
    def make() -> race.Runner:
        torch = module("torch")
        return race.python(partial(call, torch, *map(torch.from_numpy, arrays)))

    return make


def _numexpr(text: str, **operands: Any) -> Callable[[], race.Runner]:
    out = operands.pop("out", None)
    return lambda: race.python(partial(module("numexpr").evaluate, text, operands, out=out))


def _plain(call: Callable[[], Any]) -> Callable[[], race.Runner]:
    return lambda: race.python(call)


def sum_of_squares() -> Contest:
    x, _, t, _ = _vectors()
    peers = {
        "NumPy": _plain(lambda: np.square(x, out=t).sum()),
        "np.dot": _plain(lambda: np.dot(x, x)),
        "PyTorch": _torch(lambda torch, x, t: torch.square(x, out=t).sum(), x, t),
    }
    ours = partial(bl.reduce, bl.from_dlpack(x), map="x => x*x", combine="a, b => a + b", identity=0)
    return Contest(race.python(ours), peers, x.nbytes, tolerance=1e-2)  # np.dot's sum drifts


def largest_difference() -> Contest:
    x, y, t, _ = _vectors()
    peers = {
        "NumPy": _plain(lambda: np.abs(np.subtract(x, y, out=t), out=t).max()),
        "PyTorch": _torch(lambda torch, x, y, t: torch.sub(x, y, out=t).abs_().max(), x, y, t),
        "numexpr": _numexpr("max(abs(x - y))", x=x, y=y),
    }
    operands = map(bl.from_dlpack, (x, y))
    ours = partial(bl.reduce, *operands, map="x, y => abs(x - y)", combine="a, b => max(a, b)", identity=0)
    return Contest(race.python(ours), peers, 2 * x.nbytes)


def polynomial() -> Contest:
    x, y, out, t = _vectors()

    def in_numpy() -> np.ndarray:
        np.multiply(np.subtract(np.multiply(y, 3, out=t), x, out=t), y, out=t)
        return np.add(np.multiply(x, 2, out=out), t, out=out)

    def in_torch(torch: Any, x: Any, y: Any, out: Any) -> Any:
        return torch.mul(x, 2, out=out).addcmul_(y, y, value=3).addcmul_(x, y, value=-1)

    peers = {
        "NumPy": _plain(in_numpy),
        "PyTorch": _torch(in_torch, x, y, out),
        "numexpr": _numexpr("2*x + 3*y*y - x*y", x=x, y=y, out=out),
    }
    ours = partial(bl.map, "x, y => 2*x + 3*y*y - x*y", *map(bl.from_dlpack, (x, y)), out=bl.from_dlpack(out))
    return Contest(race.python(ours), peers, 3 * x.nbytes)


def running_sum() -> Contest:
    x, _, out, _ = _vectors()
    peers = {
        "NumPy": _plain(lambda: np.cumsum(x, out=out)),
        "PyTorch": _torch(lambda torch, x, out: torch.cumsum(x, 0, out=out), x, out),
    }
    ours = partial(bl.cumsum, bl.from_dlpack(x), out=bl.from_dlpack(out))
    return Contest(race.python(ours), peers, 2 * x.nbytes, tolerance=1e-2)  # NumPy's drifts


def byte_mask() -> Contest:
    x, y, out, t = (each.view(np.uint8)[:LONG] for each in _vectors())
    out, t = out.view(bool), t.view(bool)

    def in_torch(torch: Any, x: Any, y: Any, out: Any, t: Any) -> Any:
        return torch.gt(x, 40, out=out).logical_and_(torch.lt(x, y, out=t))

    peers = {
        "NumPy": _plain(lambda: np.logical_and(np.greater(x, 40, out=out), np.less(x, y, out=t), out=out)),
        "PyTorch": _torch(in_torch, x, y, out, t),
    }
    ours = partial(bl.map, "x, y => x > 40 && x < y", *map(bl.from_dlpack, (x, y)), out=bl.from_dlpack(out))
    return Contest(race.python(ours), peers, 3 * x.nbytes)


def byte_search(dtype: type) -> Contest:
    """The winner is the last element, so nothing ends the search early."""
    x = (np.arange(LONG) == LONG - 1).astype(dtype)
    return Contest(race.python(partial(bl.argmax, bl.from_dlpack(x))), {"NumPy": _plain(x.argmax)}, x.nbytes)


def batched_gemm(m: int, n: int, k: int) -> Contest:
    count = BATCH_ELEMENTS // max(m * k, k * n, m * n)
    a, b, c = data.random(count, m, k), data.random(count, k, n, salt=1), data.empty(count, m, n)
    peers = {
        "NumPy": _plain(lambda: np.matmul(a, b, out=c)),
        "PyTorch": _torch(lambda torch, a, b, c: torch.bmm(a, b, out=c), a, b, c),
        "MKL": partial(batches.mkl_gemm, a, b, c),
        "LIBXSMM": partial(batches.xsmm_gemm, a, b, c),
    }
    ours = race.python(partial(bl.gemm, *map(bl.from_dlpack, (a, b, c))))
    return Contest(ours, peers, a.nbytes + b.nbytes + c.nbytes, 2 * count * m * n * k)


def batched_trsm(n: int, with_numpy: bool = False, as_in_fortran: bool = False, columns: int | None = None) -> Contest:
    count, shape = BATCH_ELEMENTS // n**2, (n, columns or n)
    a, b, x = data.triangles(count, n), data.random(count, *shape), data.empty(count, *shape)
    if as_in_fortran:
        a, b, x = (each.mT.astype(np.float64, order="C").mT for each in (a, b, b))
    reset = partial(np.copyto, x, b)

    def in_torch(torch: Any, a: Any, b: Any, x: Any) -> Any:
        return torch.linalg.solve_triangular(a, b, upper=False, out=x)

    peers = {"MKL": partial(batches.mkl_trsm, a, x, reset), "PyTorch": _torch(in_torch, a, b, x)}
    if with_numpy:  # it has only a general solve
        peers["NumPy"] = _plain(partial(np.linalg.solve, a, b))
    ours = race.python(partial(bl.trsm, bl.from_dlpack(a), bl.from_dlpack(x)), lambda: x, reset)
    return Contest(ours, peers, a.nbytes + 2 * b.nbytes, n * b.nbytes / 4)


def beside_array_libraries(
    shapes: list[tuple[int, ...]], ours: str, in_numpy: str, in_torch: str, operations: int = 0
) -> Contest:
    """Each statement reads a, and perhaps b, and writes out, whose shape is the last."""
    arrays = [data.random(*shape, salt=salt) for salt, shape in enumerate(shapes)]
    if "argmax" in ours:
        arrays[-1] = np.empty(shapes[-1], np.int64)

    def runner(statement: str, convert: Callable[[np.ndarray], Any], **modules: Any) -> race.Runner:
        operands = dict(zip([*"ab"[: len(arrays) - 1], "out"], map(convert, arrays), strict=True))
        return race.python(
            eval(f"lambda: {statement}", operands | modules), lambda: arrays[-1], partial(arrays[-1].fill, 0)
        )

    peers = {
        "NumPy": lambda: runner(in_numpy, np.asarray, np=np),
        "PyTorch": lambda: runner(in_torch, module("torch").from_numpy, torch=module("torch")),
    }
    return Contest(runner(ours, bl.from_dlpack, bl=bl), peers, sum(each.nbytes for each in arrays), operations)


def _awkward_shapes() -> Iterator[Row]:
    """Work that the vendor runs far from the floor, or lacks."""

    def row(name: str, shapes: list[tuple[int, ...]], *statements: str, operations: int = 0) -> Row:
        return Row(name, partial(beside_array_libraries, shapes, *statements, operations))

    matvecs = ("bl.gemv(a, b, out)", "np.matvec(a, b, out=out)", "torch.bmm(a, b[..., None], out=out[..., None])")
    for n in (8, 13):
        count = 2 * BATCH_ELEMENTS // n**2
        yield row(f"batched gemv, {n}×{n}", [(count, n, n), (count, n), (count, n)], *matvecs)
    products = ("bl.gemm(a, b, out)", "np.matmul(a, b, out=out)", "torch.mm(a, b, out=out)")
    for m, n, k in ((2_000_000, 6, 6), (6, 6, 2_000_000), (4000, 8, 4000)):
        yield row(f"gemm, {m:,}×{k:,} by {k:,}×{n}", [(m, k), (k, n), (m, n)], *products, operations=2 * m * n * k)
    sums = ("bl.gemv(a, b, out, op='T')", "np.matmul(b, a, out=out)", "torch.mv(a.T, b, out=out)")
    yield row("gemv, 1,000,000×40, transposed", [(1_000_000, 40), (1_000_000,), (40,)], *sums)
    copies = ("out.assign(a.T)", "np.copyto(out, a.T)", "out.copy_(a.T)")
    yield row("transposing copy, 4000×3000", [(4000, 3000), (3000, 4000)], *copies)
    for name, shape, axis in (("sum", (100_000, 170), 1), ("sum", (100_000, 170), 0), ("argmax", (4000, 4000), 0)):
        calls = (f"{library}.{name}(a, axis={axis}, out=out)" for library in ("bl", "np", "torch"))
        yield row(f"{name} along axis {axis} of {shape[0]:,}×{shape[1]:,}", [shape, (shape[1 - axis],)], *calls)


def _large(device: bl.Device, name: str, dtype: str, layout: Any, n: int) -> Contest:
    return blas_contest(Case(name, dtype, layout, dict.fromkeys("mnk", n)), device, "OpenBLAS", blas.openblas)


def rows(device: bl.Device) -> Iterator[Row]:
    yield Row("sum of squares, 32M", sum_of_squares, [faster(4, "NumPy"), RULE], "Sum of squares")
    yield Row("max |x − y|, 32M", largest_difference, [faster(3, "NumPy"), RULE], "max |x − y|")
    yield Row("2x + 3y² − xy, 32M", polynomial, [faster(3, "numexpr"), RULE], "2x + 3y² − xy")
    yield Row("running sum, 32M", running_sum, [faster(2, "PyTorch")], "Running sum")
    yield Row("40 < x < y, 32M of uint8", byte_mask)
    for name, dtype in (("uint8", np.uint8), ("bool", np.bool_)):
        yield Row(f"argmax, 32M of {name}", partial(byte_search, dtype))
    for m, n, k in (*((n, n, n) for n in (3, 4, 8, 16, 32)), (5, 7, 6), (19, 13, 23), (27, 26, 4)):
        shape = f"{n}×{n}" if m == n == k else f"{m}×{k} by {k}×{n}"
        targets = [faster(2, "NumPy", "PyTorch", "MKL")] * (m <= 8) + [faster(LEVEL, "LIBXSMM")]
        chart = f"Batched GEMM {shape}" * (m in (4, 8, 32))
        yield Row(f"batched gemm, {shape}", partial(batched_gemm, m, n, k), targets, chart)
    for n in (3, 4, 8, 13, 16, 32):
        targets = [faster(2, "MKL"), *[faster(2, "NumPy", "PyTorch")] * (n in (4, 8))]
        chart = f"Batched TRSM {n}×{n}" * (n in (4, 8, 32))
        yield Row(f"batched trsm, {n}×{n}", partial(batched_trsm, n, n in (4, 8)), targets, chart)
    for n, columns in ((17, 1), (24, 3)):
        yield Row(
            f"batched trsm, {n}×{n} into {n}×{columns}", partial(batched_trsm, n, columns=columns), [faster(2, "MKL")]
        )
    for n in (6, 8, 9, 32):
        prepare = partial(batched_trsm, n, as_in_fortran=True)
        yield Row(f"batched trsm, {n}×{n}, float64, column-major", prepare, [faster(2, "MKL")])
    yield from _awkward_shapes()
    for names, n in (("gemv symv trsv ger", 4000), ("gemm symm syrk trmm trsm", 1500)):
        for name in names.split():
            for dtype, layout in (("float32", "row-major"), ("float64", "column-major")):
                chart = f"{name.upper()} {n}×{n}" * (dtype == "float32" and name in ("gemv", "gemm", "trsm"))
                prepare = partial(_large, device, name, dtype, layout, n)
                yield Row(f"{name} {n}, {dtype}, {layout}", prepare, [faster(LEVEL, "OpenBLAS")], chart)
