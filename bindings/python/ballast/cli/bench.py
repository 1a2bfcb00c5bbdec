"""Time the main routines briefly, in float32, beside NumPy on the CPU."""

import argparse
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import ballast as bl

from .report import Report, Show, best_seconds, chosen_devices, duration, heading, verdict

_LONG = 1 << 25


class Row(NamedTuple):
    name: str
    ours: Callable[..., Any]
    numpy: Callable[..., Any]
    repeats: int = 1


def _groups() -> Iterator[tuple[Any, list[Row]]]:
    """Each pair of operands, with the rows that use it."""
    random = np.random.default_rng(0).random
    yield (
        random((2, _LONG), np.float32),
        [
            Row(
                "sum of squares, 32M",
                lambda x, y: bl.reduce(x, map="x => x*x", combine="a, b => a + b"),
                lambda x, y: (x * x).sum(),
            ),
            Row(
                "max |x - y|, 32M",
                lambda x, y: bl.reduce(x, y, map="x, y => abs(x - y)", combine="a, b => max(a, b)"),
                lambda x, y: np.abs(x - y).max(),
            ),
            Row(
                "2x + 3y^2 - xy, 32M",
                lambda x, y: bl.map("x, y => 2*x + 3*y*y - x*y", x, y),
                lambda x, y: 2 * x + 3 * y * y - x * y,
            ),
            Row("running sum, 8M", lambda x, y: bl.cumsum(x[: 1 << 23]), lambda x, y: np.cumsum(x[: 1 << 23])),
        ],
    )
    for n in (4, 8):
        a, b = random((2, (1 << 21) // n**2, n, n), np.float32)
        yield (
            (np.tril(a) + n * np.eye(n, dtype="float32"), b),
            [
                Row(f"{len(a):,} products, {n}x{n}", bl.matmul, np.matmul),
                Row(f"{len(a):,} solves, {n}x{n} *", lambda a, b: bl.trsm(a, b.copy()), np.linalg.solve),
            ],
        )
    yield random((2, 1024, 1024), np.float32), [Row("one product, 1024x1024", bl.matmul, np.matmul)]
    yield random((2, 8, 8), np.float32), [Row("one product, 8x8", lambda a, b: a @ b, lambda a, b: a @ b, 1000)]


def _measure(row: Row, host: Any, device: bl.Device) -> Report:
    operands, arrays = list(host), [bl.asarray(each, device=device) for each in host]
    ours = best_seconds(lambda: row.ours(*arrays), device, row.repeats)
    theirs = best_seconds(lambda: row.numpy(*operands), None, row.repeats)
    # Wide enough for NumPy's running sum, which drifts.
    agree = np.allclose(np.asarray(row.ours(*arrays)), row.numpy(*operands), rtol=5e-3, atol=1e-5)
    return {"device": device.name, "work": row.name, "seconds": ours, "numpy_seconds": theirs, "ok": bool(agree)}


def run(options: argparse.Namespace, show: Show) -> Report:
    results = []
    for device in chosen_devices(options):
        show(f"{heading(device)}\n  {'':<26} {'Ballast':>9} {'NumPy':>9} {'speed-up':>9}  agree")
        for host, rows in _groups():
            for row in rows:
                result = _measure(row, host, device)
                ours, theirs = result["seconds"], result["numpy_seconds"]
                times = f"{duration(ours):>9} {duration(theirs):>9} {theirs / ours:>8.2f}x"
                show(f"  {row.name:<26} {times}  {verdict(result['ok'])}")
                results.append(result)
        show("")
    show("* NumPy has no triangular solve, so it runs its general one.")
    return {"ok": all(result["ok"] for result in results), "numpy": np.__version__, "rows": results}
