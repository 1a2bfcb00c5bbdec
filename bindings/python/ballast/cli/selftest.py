"""Check each device against exact results, in a process of its own, so that a driver's hang or crash is a report."""

import argparse
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import ballast as bl

from .info import BACKENDS
from .report import Report, Show, duration, styled, verdict

# This process opens no driver: even counting its devices may hang.
_CHILD = """
import sys, ballast
question, name = sys.argv[1:]
try:
    print(ballast.device(name).self_test() if question == "test" else ballast._native.device_count(name))
except ballast.Error as error:
    print(error)
    sys.exit(3 if isinstance(error, ballast.UnavailableError) else 1)
"""
_UNAVAILABLE = 3


def run_child(command: list[str], timeout: float) -> tuple[str, str]:
    """The outcome (passed, unavailable, failed, crashed or hung) and what there is to say about it."""
    package_folder = str(Path(bl.__file__).parents[1])
    path = os.pathsep.join(filter(None, (package_folder, os.environ.get("PYTHONPATH"))))
    try:
        child = subprocess.run(
            command,
            env=os.environ | {"PYTHONPATH": path, "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        return "hung", f"no answer in {timeout:g} s"
    if child.returncode == 0:
        return "passed", child.stdout.strip()
    said = f"{child.stdout}{child.stderr}".strip()
    if child.returncode < 0:
        return "crashed", f"ended by signal {-child.returncode} ({signal.strsignal(-child.returncode)}). {said}".strip()
    return "unavailable" if child.returncode == _UNAVAILABLE else "failed", said


def run(options: argparse.Namespace, show: Show) -> Report:
    results: list[Report] = []

    def ask(question: str, name: str) -> tuple[str, str]:
        return run_child([sys.executable, "-P", "-c", _CHILD, question, name], options.timeout)

    def record(name: str, outcome: str, detail: str, start: float) -> None:
        seconds = time.perf_counter() - start
        results.append({"name": name, "outcome": outcome, "detail": detail, "seconds": seconds})
        label = outcome if outcome == "skipped" else f"{verdict(outcome == 'passed')} in {duration(seconds)}"
        show(f"{styled(name, 'bold')}  {label}\n{textwrap.indent(detail, '  ')}")

    names = list(options.device or ())
    for backend in () if names else BACKENDS:
        start = time.perf_counter()
        outcome, detail = ask("count", backend)
        if outcome != "passed":
            record(backend, "skipped" if outcome == "unavailable" else outcome, detail, start)
        else:
            names += [backend] if backend == "cpu" else [f"{backend}:{n}" for n in range(int(detail.split()[-1]))]
    for name in names:
        start = time.perf_counter()
        record(name, *ask("test", name), start)
    return {"ok": all(result["outcome"] in ("passed", "skipped") for result in results), "devices": results}
