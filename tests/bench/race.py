"""Timing rivals in turns, and checking that they agree."""

import math
import operator
import os
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

REST = 0.002
LONGEST_REST = 0.5
SHORTEST_SAMPLE = 2e-4
# Starting and awaiting a GPU takes some 14 us, which has to be lost in a sample.
SHORTEST_GPU_SAMPLE = 3e-3
SAMPLES_IN_A_TURN = 3
# Routines that work in place stay finite for a turn of samples this long.
MOST_CALLS = 1000


# The Java and C# processes.
children: list[int] = []


class Skipped(Exception):
    """A peer, a language or a device is missing."""


def nothing() -> None:
    pass


@dataclass(frozen=True)
class Runner:
    """One way to do a piece of work."""

    run: Callable[[int], float]  # the seconds that so many calls take
    result: Callable[[], Any]  # what the last call gave
    reset: Callable[[], object] = nothing  # restores what is updated in place
    allocated: Callable[[], int] | None = None  # the managed bytes that the last run took


def python(
    call: Callable[[], Any],
    result: Callable[[], Any] | None = None,
    reset: Callable[[], object] = nothing,
    wait: Callable[[], object] = nothing,
) -> Runner:
    """Without `result`, it is what the call returns."""

    def run(calls: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return time.perf_counter() - start

    return Runner(run, result or call, reset)


def _running_threads() -> int:
    count = 0
    for thread in Path("/proc/self/task").iterdir():
        with suppress(OSError):  # it has ended
            count += (thread / "stat").read_bytes().rpartition(b") ")[2].startswith(b"R")
    return count


def rest() -> None:
    """Until the last runner's workers have stopped spinning."""
    deadline = time.perf_counter() + LONGEST_REST
    time.sleep(REST)
    while _running_threads() > 1 and time.perf_counter() < deadline:
        time.sleep(REST)


@contextmanager
def threads_apart() -> Iterator[None]:
    """Keeps workers off the core that calls. On a busy machine Linux often wakes a worker on its caller's core."""
    cores = os.sched_getaffinity(0)
    own = {min(cores)}

    def place(this: set[int], others: set[int]) -> None:
        for process in (os.getpid(), *children):
            for thread in Path(f"/proc/{process}/task").iterdir():
                with suppress(OSError):  # it has ended
                    thread_id = int(thread.name)
                    is_worker = (
                        (thread / "comm").read_text() == "ballast\n" if process in children else thread_id != process
                    )
                    os.sched_setaffinity(thread_id, others if is_worker else this)

    place(own, cores - own or own)
    try:
        yield
    finally:
        place(cores, cores)


def _turn(runner: Runner, best: float, patience: float, sample: float) -> tuple[float, float]:
    """The best time of one call in a few samples, and the time that they all took."""
    runner.reset()
    rest()
    own, used = math.inf, 0.0
    for _ in range(SAMPLES_IN_A_TURN):
        calls = min(int(sample / min(best, own)) + 1, MOST_CALLS)
        seconds = runner.run(calls)
        own, used = min(own, seconds / calls), used + seconds
        if used > patience:
            break
    return own, used


def turns(runners: Mapping[str, Runner], rounds: int, patience: float, on_gpu: bool = False) -> dict[str, list[float]]:
    """Each runner's time for one call, round by round. A runner stops once it has used `patience` seconds."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    left = dict.fromkeys(runners, patience)
    sample = SHORTEST_GPU_SAMPLE if on_gpu else SHORTEST_SAMPLE
    for number in range(rounds):
        for name in reversed(list(runners)) if number % 2 else runners:
            if left[name] > 0:
                seconds, used = _turn(runners[name], min(times[name], default=math.inf), left[name], sample)
                times[name].append(seconds)
                left[name] -= used
    return times


def compared(times: Mapping[str, list[float]], reference: str) -> dict[str, float]:
    """The reference's best time, and for the others that times the median of their ratios to it within a round.

    On a shared machine memory speeds up and slows down by a third, so two best times may come from different spells.
    """
    own = times[reference]
    return {name: min(own) * statistics.median(map(operator.truediv, each, own)) for name, each in times.items()}


def first_result(runner: Runner) -> list[np.ndarray]:
    runner.reset()
    runner.run(1)
    found = runner.result()
    return [np.array(part) for part in (found if isinstance(found, list) else [found])]


def agree(found: np.ndarray, expected: np.ndarray, tolerance: float) -> bool:
    """Floats agree within a fraction of the largest, and integers exactly."""
    found, expected = found.ravel(), expected.ravel()
    if found.size != expected.size or expected.dtype.kind not in "fc":
        return np.array_equal(found, expected)
    return bool(np.abs(found - expected).max() <= tolerance * np.abs(expected).max())


def dissenters(runners: Mapping[str, Runner], tolerance: float) -> list[str]:
    """Those whose result is not the first runner's. This also lets each compile what it needs."""
    first, *others = runners
    expected = first_result(runners[first])
    return [
        name
        for name in others
        if not all(agree(*pair, tolerance) for pair in zip(first_result(runners[name]), expected, strict=True))
    ]
