"""What a small call costs on the CPU."""

from collections.abc import Iterator
from functools import partial

import data
import race
from cases import Case, Placed
from languages import LANGUAGES
from languages.managed import Arena
from peers import blas
from peers.batches import module

import ballast as bl

from .row import LEVEL, Contest, Row, Target, faster

_MARGIN = Target(
    "at most 150 ns over OpenBLAS",
    lambda ours, peers, floor: ours <= peers["OpenBLAS"] + 150e-9 if peers else None,
)


def _gemm(device: bl.Device, language: str) -> Contest:
    case = Case("gemm", "float32", "row-major", dict.fromkeys("mnk", 8), Arena().allocate, alpha=1.0, beta=0.0)
    placed = Placed(case, device)
    return Contest(LANGUAGES[language](placed), {"OpenBLAS": partial(blas.openblas, placed)}, rounds=30)


def _operator(device: bl.Device) -> Contest:
    host = data.random(8, 8), data.random(8, 8, salt=1)

    def product(convert: object) -> race.Runner:
        a, b = map(convert, host)
        return race.python(lambda: a @ b)

    peers = {"NumPy": lambda: product(lambda x: x), "PyTorch": lambda: product(module("torch").from_numpy)}
    return Contest(product(partial(bl.asarray, device=device)), peers, rounds=30)


def rows(device: bl.Device) -> Iterator[Row]:
    for language in ("C", "Java", "C#"):
        yield Row(f"call of gemm 8×8, from {language}", partial(_gemm, device, language), [_MARGIN])
    yield Row("call of a @ b, 8×8, from Python", partial(_operator, device), [faster(LEVEL, "NumPy")], "8×8 a @ b")
