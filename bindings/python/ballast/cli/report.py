"""What the commands share: choosing devices, timing, and how figures are written."""

import argparse
import os
import sys
import textwrap
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import ballast as bl

Report: TypeAlias = dict[str, Any]
Show: TypeAlias = Callable[[str], None]

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32}


def chosen_devices(options: argparse.Namespace) -> list[bl.Device]:
    return [bl.device(name) for name in options.device] if options.device else bl.devices()


def best_seconds(work: Callable[[], object], device: bl.Device | None = None, repeats: int = 1) -> float:
    """The best time of one call, in about a fifth of a second, after a first that may compile."""
    times: list[float] = []
    while len(times) < 3 or (sum(times[1:]) < 0.2 and len(times) < 30):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        if device is not None:
            device.synchronize()
        times.append(time.perf_counter() - start)
    return min(times[1:]) / repeats


def duration(seconds: float) -> str:
    units = (("s", 1.0), ("ms", 1e3), ("us", 1e6))
    unit, scale = next(((unit, scale) for unit, scale in units if seconds * scale >= 1), ("ns", 1e9))
    value = seconds * scale
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def styled(text: str, style: str) -> str:
    return f"\033[{_STYLES[style]}m{text}\033[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def verdict(ok: bool) -> str:
    return styled("ok", "green") if ok else styled("FAILED", "red")


def heading(device: bl.Device) -> str:
    software = textwrap.shorten(device.software, 48, placeholder=" ...")
    return f"{styled(device.name, 'bold')}  {device.model} {styled(f'({software})', 'dim')}"
