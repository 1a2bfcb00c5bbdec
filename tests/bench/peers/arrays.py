"""A case in NumPy, for the routines that BLAS lacks. Index arrays and masks are made beforehand."""

from collections.abc import Callable
from typing import Any

import numpy as np
import race
from cases import Case, Placed

Call = Callable[[], Any]


def _had(x: np.ndarray, y: np.ndarray, z: np.ndarray, alpha: float, beta: float) -> Call:
    t = np.empty(z.shape, z.dtype)
    return lambda: np.add(np.multiply(np.multiply(x, y, out=t), alpha, out=t), np.multiply(z, beta, out=z), out=z)


def _stored(n: int, uplo: str) -> np.ndarray:
    """The triangle's mask for the transpose, whose rows are the columns that are packed."""
    return np.tri(n, dtype=bool) if uplo == "upper" else ~np.tri(n, k=-1, dtype=bool)


def _to_packed(a: np.ndarray, out: np.ndarray, uplo: str, order: str) -> Call:
    mask = _stored(len(a), uplo)
    return lambda: np.copyto(out, a.T[mask])


def _from_packed(a: np.ndarray, out: np.ndarray, uplo: str, structure: str, order: str) -> Call:
    mask = _stored(len(out), uplo)
    return lambda: (out.fill(0), out.T.__setitem__(mask, a))


def _diagonals(full: np.ndarray, band: np.ndarray, kl: int, ku: int) -> list[tuple[np.ndarray, np.ndarray]]:
    pairs = [(full.diagonal(k), band[ku - k, max(k, 0) : len(full) + min(k, 0)]) for k in range(-kl, ku + 1)]
    for diagonal, _ in pairs:
        diagonal.flags.writeable = True
    return pairs


def _to_band(a: np.ndarray, out: np.ndarray, kl: int, ku: int) -> Call:
    pairs = _diagonals(a, out, kl, ku)
    return lambda: [np.copyto(row, diagonal) for diagonal, row in pairs]


def _from_band(a: np.ndarray, out: np.ndarray, kl: int, ku: int, m: int) -> Call:
    pairs = _diagonals(out, a, kl, ku)
    return lambda: (out.fill(0), [np.copyto(diagonal, row) for diagonal, row in pairs])


def _set_range(out: np.ndarray, start: float, step: float) -> Call:
    return lambda: np.copyto(out, np.arange(start, start + step * out.size, step, out.dtype))


_CALLS: dict[str, Callable[..., Call]] = {
    "had": _had,
    "to_packed": _to_packed,
    "from_packed": _from_packed,
    "to_band": _to_band,
    "from_band": _from_band,
    "set_range": _set_range,
    "set_identity": lambda out, k: lambda: (out.fill(0), np.fill_diagonal(out, 1)),
    "matmul": lambda a, b, out: lambda: np.matmul(a, b, out=out),
}


def _call(case: Case) -> Call:
    arrays = {name: operand.values for name, operand in case.operands.items()}
    if case.routine.group == "statistics":
        method, out = getattr(arrays["x"], case.name), arrays["out"]
        return lambda: method(axis=0, out=out)
    if case.name not in _CALLS:
        raise race.Skipped(f"{case.name} has no peer in tests/bench/peers")
    return _CALLS[case.name](**arrays, **case.options)


def numpy(placed: Placed) -> race.Runner:
    return race.python(_call(placed.case), placed.result, placed.reset)
