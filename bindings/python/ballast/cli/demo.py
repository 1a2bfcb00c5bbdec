"""Run the five jobs on every device, on small known inputs and at real sizes, checking each result."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import asdict

import ballast as bl

from .info import missing_backends
from .jobs import JOBS, Check
from .report import Report, Show, chosen_devices, duration, heading, styled, verdict


def _checks(job: Callable[[bl.Device], Iterator[Check]], device: bl.Device) -> Iterator[Check]:
    try:
        yield from job(device)
    except bl.Error as error:
        yield Check(type(error).__name__, str(error), False)


def _line(check: Check) -> str:
    timing = "" if check.seconds is None else f"{duration(check.seconds):>8} {check.rate:>14}"
    return f"     {check.case:<35} {f'{check.result:<30} {timing}'.rstrip():<54}  {verdict(check.ok)}"


def run(options: argparse.Namespace, show: Show) -> Report:
    devices = chosen_devices(options)
    rows = []
    show(f"Ballast {bl.__version__}: five jobs that went wrong in other libraries, in float32.")
    for device in devices:
        show(f"\n{heading(device)}")
        for number, job in enumerate(JOBS, 1):
            show(f"  {styled(f'{number}  {job.__doc__}', 'bold')}")
            for check in _checks(job, device):
                rows.append({"device": device.name, "job": number, **asdict(check)})
                show(_line(check))
    missing = {} if options.device else missing_backends()
    passed = sum(row["ok"] for row in rows)
    show(f"\n{passed} of {len(rows)} checks passed on {', '.join(device.name for device in devices)}.")
    if missing:
        show(f"Not available: {', '.join(missing)}. `python -m ballast info` says why, and what to do.")
    return {"ok": passed == len(rows), "version": bl.__version__, "checks": rows, "missing": missing}
