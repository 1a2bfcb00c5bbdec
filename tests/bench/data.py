"""Random operands. Their values follow from their shape alone."""

import math
from functools import cache

import numpy as np

ALIGNMENT = 4096


def aligned_bytes(size: int) -> np.ndarray:
    raw = np.empty(size + ALIGNMENT, np.uint8)
    return raw[-raw.ctypes.data % ALIGNMENT :][:size]


def empty(*shape: int) -> np.ndarray:
    return aligned_bytes(4 * math.prod(shape)).view(np.float32).reshape(shape)


@cache
def _noise() -> np.ndarray:
    """Drawn once, since drawing takes longer than most of the work that is timed. Its length is a prime."""
    return np.random.default_rng(0).random(4_194_301, np.float32) - np.float32(0.5)


def fill(flat: np.ndarray, salt: int) -> None:
    """With values from -0.5 to 0.5."""
    reals, noise = flat.view(flat.real.dtype), _noise()
    start = (salt * 1_000_003 + flat.size) % noise.size
    while reals.size:
        piece = noise[start : start + reals.size]
        reals[: piece.size] = piece
        reals, start = reals[piece.size :], 0


def random(*shape: int, salt: int = 0) -> np.ndarray:
    values = empty(*shape)
    fill(values.reshape(-1), salt)
    return values


def triangles(count: int, n: int) -> np.ndarray:
    """Lower ones, near enough to the identity that a solve can be repeated in place."""
    values = random(count, n, n, salt=9)
    values *= np.tri(n, k=-1, dtype=np.float32) / n
    values += np.eye(n, dtype=np.float32)
    return values
