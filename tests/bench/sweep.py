"""Every routine of the table, from every language, beside OpenBLAS called from C, or else NumPy."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import race
import record
import table
from cases import ROUTINES, SCALAR_ROUTINES, Case, Placed
from generator.spec import Routine
from languages import LANGUAGES
from languages.managed import Arena
from peers import arrays, blas

import ballast as bl
from ballast.cli.report import duration

DTYPES = ("float32", "float64", "complex64", "complex128")
LIMIT = 1.25
SHOWN = 25


class Entry(NamedTuple):
    routine: Routine
    dtype: str
    variant: str  # small, medium, large, or awkward, which is large too
    languages: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.routine.name} {self.dtype} {self.variant}"


def _has_peer(routine: Routine, dtype: str) -> bool:
    if routine.name not in blas.ARGUMENTS:
        return True
    try:
        blas.openblas_function(routine.name, np.dtype(dtype))
    except race.Skipped:
        return False
    return True


def _entries() -> Iterator[Entry]:
    """A binding does the same for every dtype, so it is timed with the first."""
    for routine in ROUTINES.values():
        first, *others = (dtype for dtype in DTYPES if dtype in routine.dtypes and _has_peer(routine, dtype))
        yield Entry(routine, first, "small", tuple(LANGUAGES))
        if routine.name not in SCALAR_ROUTINES:
            yield from (Entry(routine, dtype, "medium", ("C",)) for dtype in (first, *others))
            for variant in ("large", "awkward"):
                yield Entry(routine, first, variant, tuple(LANGUAGES))
                yield from (Entry(routine, dtype, variant, ("C",)) for dtype in others)


def _sizes(entry: Entry, seed: int) -> dict[str, int]:
    """Large operands take about 16 MB whatever their dtype, but for level 3."""
    draw = random.Random(f"{seed} {entry}").uniform
    kinds = {parameter.definition.removesuffix("_out") for parameter in entry.routine.parameters}
    elements = 16e6 / np.dtype(entry.dtype).itemsize
    if "a" not in (parameter.name for parameter in entry.routine.parameters) and "matrix" not in kinds:
        small, medium, large = 1000, 30_000, elements
    elif entry.routine.group == "level3" or entry.routine.name == "matmul":
        small, medium, large = 12, 60, elements**0.5 / 2.5
    else:
        small, medium, large = 16, 170, elements**0.5
    typical = {"small": small, "medium": medium}.get(entry.variant, large)
    sizes = {letter: round(typical * draw(0.7, 1.3)) for letter in "mnk"}
    if kinds & {"band", "half_band"}:
        sizes["k"] = round(draw(1, 4) if entry.variant == "small" else draw(4, 60))
        if typical == large and "matrix" not in kinds:
            sizes["n"] = round(elements / 2 / sizes["k"])
    return sizes


def _measure(entry: Entry, seed: int, skipped: list[str]) -> dict[str, Any]:
    layout = "awkward" if entry.variant == "awkward" else "row-major"
    case = Case(entry.routine.name, entry.dtype, layout, _sizes(entry, seed), Arena().allocate)
    placed = Placed(case, bl.device("cpu"))
    peer, make = ("OpenBLAS", blas.openblas) if case.name in blas.ARGUMENTS else ("NumPy", arrays.numpy)
    runners = {peer: make(placed)}
    for language in entry.languages:
        try:
            runners[language] = LANGUAGES[language](placed)
        except race.Skipped as reason:
            skipped.append(f"{language}: {reason}")
    dissenters = race.dissenters(runners, 2e-3)
    with race.threads_apart():
        times = race.compared(race.turns(runners, rounds=9, patience=0.1), peer)
    theirs = times.pop(peer)
    return {
        "case": str(entry),
        "shapes": case.shapes,
        "peer": peer,
        "peer_seconds": theirs,
        "ratios": {language: seconds / theirs for language, seconds in times.items()},
        "disagree": dissenters,
    }


def _table(results: list[table.Result]) -> str:
    def cells(result: table.Result) -> list[str]:
        ratios = (f"{result['ratios'][each]:.2f}" if each in result["ratios"] else "" for each in LANGUAGES)
        return [result["case"], result["shapes"], f"{result['peer']} {duration(result['peer_seconds'])}", *ratios]

    return table.markdown(["Case", "Shapes", "Peer", *LANGUAGES], map(cells, results))


def run(pattern: str, seed: int, folder: Path) -> bool:
    results: list[table.Result] = []
    skipped: list[str] = []
    for entry in record.chosen(list(_entries()), str, pattern):
        try:
            results.append(_measure(entry, seed, skipped))
        except race.Skipped as reason:
            skipped.append(f"{entry}: {reason}")
    results.sort(key=lambda result: -min(result["ratios"].values()))
    small, medium, large = (
        [result for result in results if result["case"].endswith(variants)]
        for variants in ("small", "medium", ("large", "awkward"))
    )
    slow = sum(min(result["ratios"].values()) > LIMIT for result in large)
    notes = [
        f"Figures are our time over the peer's. {slow} of {len(large)} large cases take over {LIMIT} times as long."
    ]
    notes += [
        f"**{each['case']} disagrees** from {', '.join(each['disagree'])}." for each in results if each["disagree"]
    ]
    notes += [f"Skipped {each}." for each in dict.fromkeys(skipped)]

    def text(count: int) -> str:
        sections = (
            f"## {title}\n\n{_table(each[:count])}"
            for title, each in (("Large", large), ("Medium", medium), ("Small", small))
            if each
        )
        return "\n\n".join([*sections, *notes])

    summary = record.machine() | {"seed": seed, "skipped": list(dict.fromkeys(skipped))}
    record.save(folder / "sweep", text(len(results)), summary, results)
    print(f"{text(SHOWN)}\n\nAll {len(results)} cases, and their JSON, are in {folder}")
    return not any(result["disagree"] for result in results)
