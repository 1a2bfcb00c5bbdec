"""Runs Netlib's twelve BLAS testers on every device of one back end, through the adapter.

The testers exit with 0 whatever they find, so their reports are read, and their counts of calls are compared with the
adapter's.
"""

import argparse
import ctypes
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
UNAVAILABLE = 10
# For devices on which every call is a round trip.
SHORT_VALUES = {"N": ["0", "1", "5"], "K": ["0", "2"], "INCX AND INCY": ["1", "-2"]}


def count_devices(adapter: Path, backend: str) -> int:
    library = ctypes.CDLL(str(adapter))
    library.ballast_last_error.restype = ctypes.c_char_p
    count = ctypes.c_int64()
    status = library.ballast_device_count(backend.encode(), ctypes.byref(count))
    if status != 0:
        print(library.ballast_last_error().decode())
        required = backend in os.environ.get("BALLAST_REQUIRE", "").split(",")
        sys.exit(SKIPPED if status == UNAVAILABLE and not required else 1)
    return count.value


def adapted_input(text: str, short: bool) -> str:
    """Ballast returns a status where BLAS calls XERBLA, so the tests of error exits are switched off."""
    text = re.sub(r"^T(?=.*TO TEST ERROR EXITS)", "F", text, flags=re.MULTILINE)
    for name, values in SHORT_VALUES.items() if short else ():
        lines = f"{len(values)}\n{' '.join(values)}"
        text = re.sub(rf"^.*NUMBER OF VALUES OF {name}\n.*", lines, text, flags=re.MULTILINE)
    return text


def faults_in(report: str, tester_input: str) -> list[str]:
    faults = [line for line in report.splitlines() if re.search("FAIL|FATAL|SUSPECT|ABANDONED", line)]
    served = {name.upper(): int(calls) for name, calls in re.findall(r"adapter: (\w+)_ (\d+)", report)}
    if tester_input:
        wanted = re.findall(r"^(\w+) +T PUT F", tester_input, flags=re.MULTILINE)
        passed = dict(re.findall(r"(\w+) +PASSED THE COMPUTATIONAL TESTS \( *(\d+) CALLS", report))
    else:
        wanted = re.findall(r"Test of subprogram number +\d+ +(\w+)", report)
        passed = dict.fromkeys(re.findall(r"number +\d+ +(\w+)\s+-+ PASS", report), "")
    if not wanted:
        faults.append("no routine was tested")
    for name in wanted:
        if name not in passed:
            faults.append(f"{name} did not pass")
        elif name not in served or passed[name] not in ("", str(served[name])):
            faults.append(f"{name} was called {passed[name]} times, but the adapter served {served.get(name, 0)}")
    return faults


def run_tester(adapter: Path, testers: Path, level: int, letter: str, device: str, short: bool) -> bool:
    tester_input = adapted_input((testers / f"{letter}blat{level}.in").read_text(), short) if level > 1 else ""
    preload = f"{os.environ.get('LD_PRELOAD', '')} ./adapter.so"
    with tempfile.TemporaryDirectory() as folder:
        # LD_PRELOAD splits at spaces, so it gets a name without any.
        Path(folder, "adapter.so").symlink_to(adapter)
        search = os.pathsep.join(filter(None, (str(adapter.parent), os.environ.get("LD_LIBRARY_PATH"))))
        result = subprocess.run(
            [testers / f"xblat{level}{letter}"],
            input=tester_input,
            cwd=folder,
            env={**os.environ, "LD_PRELOAD": preload, "LD_LIBRARY_PATH": search, "BALLAST_DEVICE": device},
            capture_output=True,
            text=True,
            check=False,
        )
        report = "".join(summary.read_text() for summary in Path(folder).glob("*.out")) + result.stdout + result.stderr
    faults = faults_in(report, tester_input)
    if result.returncode != 0:
        faults.append(f"the exit status is {result.returncode}")
    calls = [int(count) for count in re.findall(r"adapter: \w+ (\d+)", report)]
    verdict = "FAILED" if faults else "passed"
    print(f"{device} xblat{level}{letter} {verdict}: {len(calls)} routines, {sum(calls)} calls", flush=True)
    if faults:
        print(report, *faults, sep="\n")
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", type=Path, help="libnetlib_adapter.so")
    parser.add_argument("testers", type=Path, help="the folder of xblat1s and the others, and of their input files")
    parser.add_argument("backend", choices=("cpu", "opencl", "cuda"))
    parser.add_argument("--short", action="store_true", help="fewer sizes and increments")
    args = parser.parse_args()
    adapter, testers = args.adapter.resolve(), args.testers.resolve()
    count = count_devices(adapter, args.backend)
    devices = ["cpu"] if args.backend == "cpu" else [f"{args.backend}:{ordinal}" for ordinal in range(count)]
    results = [
        run_tester(adapter, testers, level, letter, device, args.short)
        for device in devices
        for level in (1, 2, 3)
        for letter in "sdcz"
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
