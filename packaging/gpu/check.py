#!/usr/bin/env python3
"""Tests and times this bundle's Ballast on cuda:0, within 8 minutes. Logs go to $OUT, or else to ./ballast-gpu-logs."""

import argparse
import contextlib
import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / "build" / "release"
PROGRAMS = BUILD / "bin"
LIBRARY = BUILD / "lib" / "libballast.so.1"
LOGS = Path(os.environ.get("OUT") or "ballast-gpu-logs").absolute()
DEVICE = "cuda:0"
CORES = len(os.sched_getaffinity(0))
PYTHON = (sys.executable, "-B")

Command = Sequence[str | Path]
running: set[int] = set()


@dataclass
class Outcome:
    command: str
    verdict: str
    output: str
    seconds: float


def stop(group: int) -> None:
    running.discard(group)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def interrupt(number: int, frame: object) -> None:
    for group in list(running):
        stop(group)
    os._exit(128 + number)


def run(command: Command, deadline: float, **variables: str) -> Outcome:
    """At the deadline, the command ends with all that it started."""
    start = time.monotonic()
    text = shlex.join([*(f"{name}={value}" for name, value in variables.items()), *map(str, command)])
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        try:
            child = subprocess.Popen(
                command, cwd=ROOT, env=os.environ | variables, stdout=output, stderr=output, start_new_session=True
            )
        except OSError as error:
            return Outcome(text, "FAILED", f"{error}\n", 0)
        running.add(child.pid)
        try:
            status = child.wait(max(deadline - start, 0))
            all_skipped = "pytest" in command and status == 5
            verdict = "passed" if status == 0 else "skipped" if all_skipped else "FAILED"
        except subprocess.TimeoutExpired:
            verdict = "OUT OF TIME"
        stop(child.pid)
        output.seek(0)
        return Outcome(text, verdict, output.read(), time.monotonic() - start)


def together(*steps: Callable[[], Outcome]) -> list[Outcome]:
    with ThreadPoolExecutor(len(steps)) as threads:
        return list(threads.map(lambda step: step(), steps))


def shards(suite: Command, deadline: float) -> list[Callable[[], Outcome]]:
    """Most of a suite's time goes into compiling kernels, which takes one core."""
    count = max(CORES // 4, 1)
    return [
        partial(run, suite, deadline, GTEST_TOTAL_SHARDS=str(count), GTEST_SHARD_INDEX=str(i)) for i in range(count)
    ]


def conformance(deadline: float) -> list[Outcome]:
    with tempfile.NamedTemporaryFile() as calls:
        return together(
            partial(run, [PROGRAMS / "five_jobs", DEVICE], deadline),
            partial(run, [PROGRAMS / "cuda_test"], deadline),
            partial(
                run, [PROGRAMS / "conformance", "--gtest_filter=*Rules.*:Largest.*"], deadline, BALLAST_LOG=calls.name
            ),
            *shards([PROGRAMS / "conformance", "--gtest_filter=-*Rules.*:Largest.*"], deadline),
        )


def expressions(deadline: float) -> list[Outcome]:
    return together(*shards([PROGRAMS / "expressions"], deadline))


def netlib(deadline: float) -> list[Outcome]:
    testers = ROOT / "netlib"
    command: Command = [*PYTHON, "tests/netlib/run_testers.py", LIBRARY.with_name("libnetlib_adapter.so"), testers]
    search = os.pathsep.join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), str(testers)]))
    return [run([*command, "cuda", "--short"], deadline, LD_LIBRARY_PATH=search)]


def sanitizer(deadline: float) -> list[Outcome]:
    program = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
    if program is None:
        return [Outcome("compute-sanitizer", "skipped", "It is not installed.\n", 0)]

    def under(tool: str, selection: str, *more: str, tests: str = "conformance") -> Outcome:
        options = ["--error-exitcode", "1", *more]
        suite: Command = [PROGRAMS / tests, f"--gtest_filter={selection}"]
        return run([program, "--tool", tool, *options, *suite], deadline, BALLAST_TEST_EFFORT="20")

    only_ours = ("--kernel-name", "kns=ballast_kernel")
    return together(
        partial(under, "memcheck", "FiveJobs.*:Routines.*", "--report-api-errors", "no"),
        partial(under, "racecheck", "FiveJobs.*:Routines.Reductions/*:Routines.Matrix*", *only_ours),
        partial(under, "memcheck", "Kernels.*", "--report-api-errors", "no", tests="cuda_test"),
        partial(under, "racecheck", "Kernels.*", *only_ours, tests="cuda_test"),
    )


def build_extension(deadline: float) -> list[Outcome]:
    """Compiles the Python binding, unless the packed one is for this Python."""
    extension = BUILD / "python" / "ballast" / f"_native{sysconfig.get_config_var('EXT_SUFFIX')}"
    if extension.exists():
        return []
    version = ctypes.c_int64()
    ctypes.CDLL(str(LIBRARY)).ballast_version(ctypes.byref(version))
    folders = ("bindings/python/native", "capi/include", "pybind11", sysconfig.get_path("include"))
    compiler = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-DNDEBUG", "-fPIC", "-fvisibility=hidden"]
    compiler += ["-DPY_SSIZE_T_CLEAN", f"-DBALLAST_VERSION_NUMBER={version.value}", *(f"-I{each}" for each in folders)]
    sources = [*ROOT.glob("bindings/python/native/*.cpp"), BUILD / "bindings" / "python" / "functions.cpp"]
    objects = [source.with_suffix(".o") for source in sources]
    with ThreadPoolExecutor(CORES) as threads:
        outcomes = list(
            threads.map(lambda source, to: run([*compiler, "-c", source, "-o", to], deadline), sources, objects)
        )
    link: Command = [*compiler, "-shared", *objects, LIBRARY, "-Wl,-rpath,$ORIGIN/../../lib", "-o", extension]
    return [*outcomes, run(link, deadline)]


def python(deadline: float) -> list[Outcome]:
    pytest = [*PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "not long", "bindings/python/tests"]
    return build_extension(deadline) + together(
        partial(run, [*pytest, "-o", "python_files=test_gpu_*.py"], deadline),
        partial(run, [*pytest, "--ignore-glob=*/test_gpu_*.py"], deadline),
    )


def bench(deadline: float) -> list[Outcome]:
    return [*build_extension(deadline), run([*PYTHON, "tests/bench/main.py", f"^{DEVICE} ", "--out", LOGS], deadline)]


Stage = Callable[[float], list[Outcome]]
TESTS: tuple[Stage, ...] = (conformance, expressions, netlib, sanitizer, python)


def describe_device() -> None:
    """Runs in a child, so that a driver that hangs or crashes yields a report."""
    library = ctypes.CDLL(str(LIBRARY))
    library.ballast_last_error.restype = ctypes.c_char_p
    device, length, text = ctypes.c_uint64(), ctypes.c_int64(), ctypes.create_string_buffer(1000)
    if library.ballast_device_open(DEVICE.encode(), ctypes.byref(device)) != 0:
        sys.exit(library.ballast_last_error().decode())
    for label in (3, 4):  # BALLAST_DEVICE_MODEL and BALLAST_DEVICE_SOFTWARE
        library.ballast_device_get_label(device, label, text, ctypes.c_int64(len(text)), ctypes.byref(length))
        print(text.value.decode())


def prepare_environment() -> None:
    os.environ.update(BALLAST_TEST_DEVICES=DEVICE, BALLAST_REQUIRE="cuda", PYTHONUNBUFFERED="1")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(BUILD / "python"), os.environ.get("PYTHONPATH")]))
    # The test programs are not beside this Python's wheels, whose cuBLAS and NVRTC its PyTorch will load.
    parts = ("cu13", "cublas", "cuda_nvrtc")
    wheels = [
        str(folder) for root in sys.path for part in parts if (folder := Path(root, "nvidia", part, "lib")).is_dir()
    ]
    if all(any(any(Path(folder).glob(f"{name}.so.*")) for folder in wheels) for name in ("libcublas", "libnvrtc")):
        os.environ.setdefault("BALLAST_CUDA_PATH", os.pathsep.join(wheels))


def report(stage: Stage, deadline: float) -> str:
    """Runs a stage, writes its log, and returns its line of the summary."""
    start = time.monotonic()
    outcomes = stage(deadline)
    entries = (f"$ {each.command}\n{each.output}{each.verdict} in {each.seconds:.0f} s\n\n" for each in outcomes)
    (LOGS / f"{stage.__name__}.log").write_text("".join(entries))
    for each in outcomes:
        if each.verdict not in ("passed", "skipped"):
            print(f"{each.verdict}: {each.command}\n{each.output[-1000:]}", flush=True)
    verdicts = [f"{count} {verdict}" for verdict, count in Counter(each.verdict for each in outcomes).items()]
    return f"{stage.__name__:12}{time.monotonic() - start:5.0f} s  {', '.join(verdicts)}"


def main() -> int:
    names = [stage.__name__ for stage in (*TESTS, bench)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="STAGE", help=", ".join(names))
    parser.add_argument("--seconds", type=float, default=465, help="for everything (default: 465)")
    parser.add_argument("--describe", action="store_true", help="only name the device")
    options = parser.parse_args()
    if options.describe:
        describe_device()
        return 0

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    end = time.monotonic() + options.seconds
    LOGS.mkdir(parents=True, exist_ok=True)
    prepare_environment()
    device = run([*PYTHON, Path(__file__).resolve(), "--describe"], min(end, time.monotonic() + 60))
    lines = [device.output.strip()]
    if device.verdict != "passed":
        lines.append("FAILED: THERE IS NO USABLE CUDA DEVICE, SO NOTHING WAS TESTED.")
    else:
        # The tests share the machine for up to two thirds of the time. The benchmarks then have it to themselves.
        timing = "bench" in options.only
        deadline = end - options.seconds / 3 if timing else end
        with ThreadPoolExecutor(len(TESTS)) as threads:
            chosen = (stage for stage in TESTS if stage.__name__ in options.only)
            lines += threads.map(lambda stage: report(stage, deadline), chosen)
        if timing:
            lines.append(report(bench, end))
    summary = "\n".join(lines)
    (LOGS / "summary.txt").write_text(summary + "\n")
    print(f"{summary}\nThe logs are in {LOGS}")
    return 1 if "FAILED" in summary or "OUT OF TIME" in summary else 0


if __name__ == "__main__":
    sys.exit(main())
