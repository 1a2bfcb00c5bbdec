"""What a row is, and how it is judged."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import race
from cases import Case, Placed
from languages.in_process import from_python

import ballast as bl
from ballast.cli.report import duration

OURS = "Ballast"
LEVEL = 0.95


@dataclass(frozen=True)
class Contest:
    ours: race.Runner
    peers: Mapping[str, Callable[[], race.Runner]]  # making one may raise Skipped
    bytes_moved: float = 0
    operations: float = 0  # in float32, or twice as many for float64
    tolerance: float = 1e-4
    rounds: int = 31


@dataclass(frozen=True)
class Target:
    text: str
    # From our time, each peer's and the floor. None where what it needs was not measured.
    met: Callable[[float, Mapping[str, float], float], bool | None]


@dataclass(frozen=True)
class Row:
    name: str
    prepare: Callable[[], Contest]
    targets: list[Target] = field(default_factory=list)  # without any, the rule
    chart: str = ""  # its label, if it is in the chart


def faster(factor: float, *names: str) -> Target:
    """Than the fastest of the named peers."""

    def met(ours: float, peers: Mapping[str, float], floor: float) -> bool | None:
        times = [peers[name] for name in names if name in peers]
        return min(times) / ours >= factor if times else None

    return Target(f"{'level with' if factor == LEVEL else f'{factor:g}×'} {', '.join(names)}", met)


def near_floor(factor: float) -> Target:
    return Target(f"within {factor:g}× the floor", lambda ours, peers, floor: ours <= factor * floor)


def under(seconds: float) -> Target:
    return Target(f"under {duration(seconds)}", lambda ours, peers, floor: ours < seconds)


def rule(peers: Mapping[str, float], floor: float) -> Target:
    """Twice the fastest peer where that takes over twice the floor, and else level with it."""
    fastest = min(peers, key=peers.__getitem__, default="a peer")
    return faster(2 if peers.get(fastest, 0) > 2 * floor else LEVEL, fastest)


RULE = Target("the rule", lambda ours, peers, floor: rule(peers, floor).met(ours, peers, floor))


def blas_contest(case: Case, device: bl.Device, name: str, peer: Callable[[Placed], race.Runner]) -> Contest:
    placed = Placed(case, device)
    width = case.dtype.itemsize // (8 if case.dtype.kind == "c" else 4)
    return Contest(from_python(placed), {name: lambda: peer(placed)}, case.bytes_moved, case.operations * width, 1e-3)


@cache
def rates(device: bl.Device) -> tuple[float, float]:
    """Bytes a second, the better of reading and copying; and float32 operations a second, in a large GEMM."""
    elements, n = (1 << 28, 8192) if device.is_gpu else (1 << 25, 2048 if device.backend == "cpu" else 1024)
    x, y, total = (bl.ones(shape, "float32", device) for shape in (elements, elements, ()))
    a, c = (bl.ones((n, n), "float32", device) for _ in range(2))
    work = {"read": lambda: bl.dot(x, y, out=total), "copy": lambda: bl.copy(x, y), "gemm": lambda: bl.gemm(a, a, c)}
    runners = {name: race.python(call, wait=device.synchronize) for name, call in work.items()}
    times = race.turns(runners, 5, patience=0.8, on_gpu=device.is_gpu)
    return 2 * x.nbytes / min(times["read"] + times["copy"]), 2 * n**3 / min(times["gemm"])


def measure(row: Row, device: bl.Device) -> dict[str, Any]:
    contest = row.prepare()
    runners, skipped = {OURS: contest.ours}, []
    for name, make in contest.peers.items():
        try:
            runners[name] = make()
        except race.Skipped as reason:
            skipped.append(f"{name}: {reason}")
    dissenters = race.dissenters(runners, contest.tolerance)
    # An OpenCL device on the processor needs every core for its workers.
    with race.threads_apart() if device.backend == "cpu" else nullcontext():
        peers = race.compared(race.turns(runners, contest.rounds, patience=0.8, on_gpu=device.is_gpu), OURS)
        bandwidth, gemm_rate = rates(device)
    ours = peers.pop(OURS)
    floor = max(contest.bytes_moved / bandwidth, contest.operations / gemm_rate)
    targets = [rule(peers, floor) if target is RULE else target for target in row.targets or [RULE]]
    verdicts = {target.text: target.met(ours, peers, floor) for target in targets}
    if contest.ours.allocated:
        verdicts["no managed allocation"] = contest.ours.allocated() == 0
    return {
        "device": device.name,
        "work": row.name,
        "chart": row.chart,
        "seconds": ours,
        "floor": floor or None,
        "peers": peers,
        "targets": verdicts,
        "disagree": dissenters,
        "skipped": skipped,
    }
