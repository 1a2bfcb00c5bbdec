"""The five jobs of the demo. Each runs on the input that was once reported against another library, then at size."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

import ballast as bl

from .report import best_seconds

_LONG = 1 << 24
_EPSILON = float(np.finfo("float32").eps)


@dataclass(frozen=True)
class Check:
    case: str
    result: str
    ok: bool
    seconds: float | None = None
    rate: str = ""


def _random(*shape: int) -> npt.NDArray[np.float32]:
    return np.random.default_rng(sum(shape)).random(shape, np.float32) - np.float32(0.5)


def _timed(case: str, result: str, ok: bool, seconds: float, amount: float, unit: str) -> Check:
    return Check(case, result, bool(ok), seconds, f"{amount / seconds / 1e9:.1f} {unit}")


def _error(found: npt.NDArray[Any], exact: npt.NDArray[Any]) -> float:
    return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))


def _triangle(n: int) -> npt.NDArray[np.float32]:
    """Well conditioned in either triangle, with its own diagonal or a unit one."""
    return (_random(n, n) / n + 2 * np.eye(n)).astype("float32")


def largest_magnitude(device: bl.Device) -> Iterator[Check]:
    """Index of the largest magnitude, to the host or into device memory"""
    x, index = bl.asarray([1, -7, 3], "float32", device), bl.empty((), "int64", device)
    found = bl.iamax(x), bl.iamax(x, out=index).item()
    yield Check("iamax [1, -7, 3]", "{} on the host, {} on the device".format(*found), found == (1, 1))

    host = _random(_LONG)
    host[12_345_678] = -2
    x = bl.asarray(host, device=device)
    seconds = best_seconds(lambda: bl.iamax(x, out=index), device)
    yield _timed("16M floats", f"{index:,}", index.item() == np.abs(host).argmax(), seconds, x.nbytes, "GB/s")


def triangular_solve(device: bl.Device) -> Iterator[Check]:
    """Triangular solve, in every layout"""
    a = bl.asarray([[1, 0, 0], [2, -1, 0], [3, -2, 1]], "float32", device)
    solution = bl.trsm(a, bl.asarray([[-1], [-1], [0.5]], "float32", device), uplo="lower")[:, 0].tolist()
    yield Check("3x3 lower, b = [-1, -1, 0.5]", str(solution), solution == [-1, -1, 1.5])

    errors = list(_solve_errors(device, 40))
    yield Check(
        f"{len(errors)} layouts, sides, triangles, ops",
        f"error {np.max(errors):.0e}",
        all(error < 8 * _EPSILON for error in errors),
    )

    n = 1024
    matrix, sides = _triangle(n), _random(n, n)
    a, b = bl.asarray(matrix, device=device), bl.asarray(sides, device=device)
    seconds = best_seconds(lambda: bl.trsm(a, b.copy()), device)
    error = _error(np.tril(matrix).astype("float64") @ bl.trsm(a, b).numpy(), sides)
    yield _timed(
        f"{n}x{n}, {n} right-hand sides", f"residual {error:.0e}", error < 32 * _EPSILON, seconds, n**3, "GFLOP/s"
    )


def _solve_errors(device: bl.Device, n: int) -> Iterator[float]:
    matrix, sides = _triangle(n), _random(n, n)
    variants: Any = itertools.product("CF", ("left", "right"), ("lower", "upper"), "NT", (False, True))
    for order, side, uplo, op, unit in variants:
        a, b = (
            bl.asarray(each, device=device) if order == "C" else bl.asarray(each.T, device=device).T
            for each in (matrix, sides)
        )
        x = bl.trsm(a, b, side=side, uplo=uplo, op=op, unit_diagonal=unit).numpy()
        used = (np.tril if uplo == "lower" else np.triu)(matrix).astype("float64")
        if unit:
            np.fill_diagonal(used, 1)
        used = used.T if op == "T" else used
        yield _error(used @ x if side == "left" else x @ used, sides)


def shrink_and_assign(device: bl.Device) -> Iterator[Check]:
    """Shrink an array to some of its rows, then assign"""
    a = bl.asarray([[row] * 5 for row in range(5)], "float32", device)
    a = a[0:4]
    a[0, 0] = 1234
    right = a.tolist() == [[1234, 0, 0, 0, 0], [1] * 5, [2] * 5, [3] * 5]
    yield Check("a = a[0:4]; a[0, 0] = 1234", f"a[0, 0] is {a[0, 0]:g}", right)

    host = _random(4096, 4096)
    parent = bl.asarray(host, device=device)
    view = parent[1::2]
    seconds = best_seconds(lambda: view.assign(7), device)
    host[1::2] = 7
    same = np.array_equal(parent.numpy(), host)
    yield _timed("4096x4096, a[1::2] = 7", "as in NumPy" if same else "differs", same, seconds, view.nbytes, "GB/s")


def sum_of_squares(device: bl.Device) -> Iterator[Check]:
    """A reduction of your own, in one pass, with the same bits on every device"""

    def squares(x: bl.Array) -> Any:
        return bl.reduce(x, map="x => x*x", combine="a, b => a + b", identity=0)

    x = bl.asarray([0, 1, 2, 3], "float32", device)
    total = squares(x)
    yield Check("sum of squares of [0, 1, 2, 3]", f"{total:g}", total == 14 and x.tolist() == [0, 1, 2, 3])

    faulty = "a, b => a + b*b"
    try:
        yield Check(f"combiner {faulty}", f"gave {bl.reduce(x, combine=faulty, identity=0)}", False)
    except bl.ExpressionError as error:
        example = str(error).partition("commutative: ")[2].partition(". ")[0]
        yield Check(f"combiner {faulty}", f"refused: {example}", bool(example))

    host = _random(_LONG)
    x = bl.asarray(host, device=device)
    seconds = best_seconds(lambda: squares(x))
    total, exact = squares(x), float(np.square(host).sum(dtype="float64"))
    same = total == squares(bl.asarray(host, device="cpu"))
    promised = device.rounds_correctly and device.keeps_subnormals
    right = abs(total - exact) < 8 * _EPSILON * exact and (same or not promised)
    yield _timed(
        "16M floats", f"{total:,.3f} (bits {np.float32(total).view('uint32'):08x})", right, seconds, x.nbytes, "GB/s"
    )


def products(device: bl.Device) -> Iterator[Check]:
    """GEMM and batched GEMM on any strides, at full precision"""
    scaled = bl.asarray(1024.5 * np.eye(256), "float32", device)
    product = (scaled @ bl.eye(256, dtype="float32", device=device)).numpy()
    yield Check("1024.5 I times I, 256x256", f"{product[0, 0]:g}", np.array_equal(product, 1024.5 * np.eye(256)))

    for case, shape in (("1024x1024, a @ b.T", (1024, 1024)), ("100,000 of 8x8, a @ b.mT", (100_000, 8, 8))):
        left, right = _random(2, *shape)
        yield _product(case, left, right, device)


def _product(case: str, left: npt.NDArray[Any], right: npt.NDArray[Any], device: bl.Device) -> Check:
    a, b = bl.asarray(left, device=device), bl.asarray(right, device=device)
    c = bl.empty_like(a)
    seconds = best_seconds(lambda: bl.gemm(a, b.mT, c), device)
    error = _error(c.numpy(), left.astype("float64") @ right.swapaxes(-1, -2))
    return _timed(case, f"error {error:.0e}", error < 32 * _EPSILON, seconds, 2 * a.size * a.shape[-1], "GFLOP/s")


JOBS: tuple[Callable[[bl.Device], Iterator[Check]], ...] = (
    largest_magnitude,
    triangular_solve,
    shrink_and_assign,
    sum_of_squares,
    products,
)
