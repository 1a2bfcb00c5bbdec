"""A case, called from a Java or C# process that maps the memory of its operands.

A request is a line. "ROUTINE name value name value ..." prepares a call, with an array as "dtype:offset:shape:strides".
"run COUNT" makes it so many times, and is answered by the nanoseconds and the managed bytes that this took.
"""

import ctypes
import mmap
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import race
from cases import Operand, Placed
from data import ALIGNMENT
from native import BUILD, LIBRARIES

_JAVA_CLASSES = BUILD / "tests" / "bench" / "java"
_JAR = BUILD / "bindings" / "java" / "maven" / "ballast.jar"
_ASSEMBLY = BUILD / "bindings" / "csharp" / "bin" / "Ballast.Bench" / "release" / "Ballast.Bench.dll"
_ARENA_BYTES = 1 << 28
_CALLS_TO_COMPILE = 20_000


@cache
def _shared() -> tuple[int, np.ndarray]:
    file = ctypes.CDLL(None).memfd_create(b"operands", 0)  # conda-forge builds Python without it
    os.ftruncate(file, _ARENA_BYTES)
    return file, np.frombuffer(mmap.mmap(file, _ARENA_BYTES), np.uint8)


class Arena:
    """Hands out the shared memory from its start, so a new one ends the life of the last."""

    def __init__(self) -> None:
        self._free = _shared()[1]

    def allocate(self, size: int) -> np.ndarray:
        block, self._free = self._free[:size], self._free[size + -size % ALIGNMENT :]
        return block


def _describe(operand: Operand) -> str:
    offset = (operand.storage.ctypes.data - _shared()[1].ctypes.data) // operand.storage.itemsize
    shape, strides = (",".join(map(str, each)) for each in (operand.values.shape, operand.strides))
    return f"{operand.storage.dtype}:{offset}:{shape}:{strides}"


@cache
def _process(built: Path, program: str, *arguments: str) -> subprocess.Popen[str]:
    """It ends with its input."""
    if not built.exists() or not shutil.which(program):
        raise race.Skipped(f"the binding was not built, since {program} or another of its tools is missing")
    file = _shared()[0]
    search = os.pathsep.join(filter(None, [str(LIBRARIES), os.environ.get("LD_LIBRARY_PATH")]))
    process = subprocess.Popen(
        [program, *arguments, f"/dev/fd/{file}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[file],
        env=os.environ | {"LD_LIBRARY_PATH": search},
        text=True,
        bufsize=1,
    )
    race.children.append(process.pid)
    return process


def _runner(process: subprocess.Popen[str], placed: Placed) -> race.Runner:
    case, allocated = placed.case, 0
    arguments = {name: _describe(operand) for name, operand in case.operands.items()} | case.options
    print(case.name, *(word for pair in arguments.items() for word in pair), file=process.stdin)

    def run(calls: int) -> float:
        nonlocal allocated
        print("run", calls, file=process.stdin)
        nanoseconds, allocated = map(int, process.stdout.readline().split())
        return nanoseconds / 1e9

    return race.Runner(run, placed.result, placed.reset, lambda: allocated)


def from_java(placed: Placed) -> race.Runner:
    path = os.pathsep.join(map(str, (_JAR, _JAVA_CLASSES)))
    process = _process(_JAVA_CLASSES, "java", "-Xbatch", f"-Dballast.natives={LIBRARIES}", "-cp", path, "Runner")
    runner = _runner(process, placed)
    if min(runner.run(1) for _ in range(3)) < 2e-5:
        for _ in range(_CALLS_TO_COMPILE // race.MOST_CALLS):
            runner.reset()
            runner.run(race.MOST_CALLS)
    return runner


def from_csharp(placed: Placed) -> race.Runner:
    return _runner(_process(_ASSEMBLY, "dotnet", str(_ASSEMBLY)), placed)
