"""C functions as runners."""

import ctypes
import struct
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from race import Runner, Skipped, nothing

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "release"
LIBRARIES = BUILD / "lib"


@cache
def library(name: str | Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(name))
    except OSError as error:
        raise Skipped(f"{Path(name).name} cannot be loaded") from error


def symbol(name: str | Path, function: str) -> Any:
    try:
        return library(name)[function]
    except AttributeError as error:
        raise Skipped(f"{Path(name).name} has no {function}") from error


def as_c(argument: Any) -> Any:
    """Every integer travels in 64 bits, which also serves a narrower parameter."""
    return ctypes.c_int64(argument) if isinstance(argument, int) else argument


def checked(function: Any, *arguments: Any) -> Callable[[], None]:
    """A call of a function that returns a status."""
    converted = [as_c(argument) for argument in arguments]

    def call() -> None:
        if status := function(*converted):
            raise RuntimeError(f"{function.__name__} returned {status}")

    return call


def in_c_loop(
    function: Any, arguments: Sequence[Any], result: Callable[[], Any], reset: Callable[[], object] = nothing
) -> Runner:
    """The arguments are integers, c_float, c_double, and ctypes arrays, which stand for their addresses."""
    repeat = symbol(LIBRARIES / "libbench_repeat.so", "bench_repeat")
    floats = (ctypes.c_float, ctypes.c_double)
    reals = struct.pack("64s", b"".join(bytes(each).ljust(8, b"\0") for each in arguments if isinstance(each, floats)))
    integers = (ctypes.c_int64 * 16)(
        *(
            each if isinstance(each, int) else ctypes.addressof(each)
            for each in arguments
            if not isinstance(each, floats)
        )
    )

    def run(calls: int, _kept_alive: object = arguments) -> float:
        count = ctypes.c_int64(calls)
        start = time.perf_counter()
        repeat(function, integers, reals, count)
        return time.perf_counter() - start

    return Runner(run, result, reset)
