"""The run of every row that has a target."""

from collections import Counter
from pathlib import Path

import chart
import race
import record
import table
from rows import calls, cpu, cuda, opencl
from rows.row import measure, rates

import ballast as bl

ROWS = {"cpu": (cpu.rows, calls.rows), "opencl": (opencl.rows,), "cuda": (cuda.rows,)}


def _section(device: bl.Device, results: list[table.Result]) -> str:
    bandwidth, gemm_rate = rates(device)
    floors = f"Floors are from {bandwidth / 1e9:.0f} GB/s and {gemm_rate / 1e9:.0f} GFLOP/s."
    return f"## {device.name}\n\n{device.model}. {floors}\n\n{table.of_rows(results)}"


def run(pattern: str, folder: Path) -> bool:
    devices = bl.devices()
    skipped = [f"{backend}: there is no device" for backend in ROWS if all(d.backend != backend for d in devices)]
    rows = [(device, row) for device in devices for group in ROWS[device.backend] for row in group(device)]
    by_device: dict[bl.Device, list[table.Result]] = {}
    for device, row in record.chosen(rows, lambda each: f"{each[0].name} {each[1].name}", pattern):
        try:
            result = measure(row, device)
        except race.Skipped as reason:
            skipped.append(f"{row.name}: {reason}")
        else:
            skipped += result.pop("skipped")
            by_device.setdefault(device, []).append(result)
    results = [result for each in by_device.values() for result in each]
    machine = record.machine()

    if charted := [result for result in results if result["chart"] and result["peers"]]:
        try:
            chart.draw(charted, f"float32, {machine['processor']}", folder / "speed.svg")
        except race.Skipped as reason:
            skipped.append(f"the chart: {reason}")
    verdicts = Counter(met for result in results for met in result["targets"].values())
    parts = [_section(device, each) for device, each in by_device.items()]
    parts.append(f"Targets: {verdicts[True]} met, {verdicts[False]} missed, {verdicts[None]} not measured.")
    parts += [f"Skipped {each}." for each in dict.fromkeys(skipped)]
    text = "\n\n".join(parts)
    record.save(folder / "speed", text, machine | {"skipped": list(dict.fromkeys(skipped))}, results)
    print(f"{text}\n\nThe table, its JSON and the chart are in {folder}")
    return not any(result["disagree"] for result in results)
