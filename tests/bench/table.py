"""Results as Markdown tables, which read well in a terminal too."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ballast.cli.report import duration

Result = Mapping[str, Any]


def markdown(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    cells = [[cell.replace("|", r"\|") for cell in line] for line in (header, *lines)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)


def fastest_peer(result: Result) -> tuple[str, float] | None:
    return min(result["peers"].items(), key=lambda peer: peer[1], default=None)


def _cells(result: Result) -> list[str]:
    peers = sorted(result["peers"].items(), key=lambda peer: peer[1])
    verdicts = {True: "met", False: "**missed**", None: "not measured"}
    notes = [f"{text}: {verdicts[met]}" for text, met in result["targets"].items()]
    notes += [f"**{name} disagrees**" for name in result["disagree"]]
    return [
        result["work"],
        duration(result["seconds"]),
        duration(result["floor"]) if result["floor"] else "",
        ", ".join(
            f"{name} {seconds / result['seconds']:.{1 if seconds > 2 * result['seconds'] else 2}f}×"
            for name, seconds in peers
        ),
        "; ".join(notes),
    ]


def of_rows(results: Iterable[Result]) -> str:
    return markdown(["Work", "Ballast", "Floor", "Speed-up over each peer", "Target"], map(_cells, results))
