"""The chart for the README: each of the chosen rows against its fastest peer."""

from collections.abc import Sequence
from pathlib import Path

from peers.batches import module
from table import Result, fastest_peer

_AHEAD, _LEVEL, _BEHIND, _INK = "#1f6fb2", "#9db4c8", "#d9822b", "#24292f"


def draw(results: Sequence[Result], subtitle: str, path: Path) -> None:
    peers = [fastest_peer(result) for result in results]
    ratios = [seconds / result["seconds"] for result, (_, seconds) in zip(results, peers, strict=True)]
    style = {"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 10, "text.color": _INK, "ytick.color": _INK}
    with module("matplotlib").rc_context(style):
        figure = module("matplotlib.figure").Figure(figsize=(7.5, 1.1 + 0.28 * len(results)), layout="constrained")
        axes = figure.subplots()
        colours = [_AHEAD if ratio > 1.05 else _LEVEL if ratio >= 0.95 else _BEHIND for ratio in ratios]
        bars = axes.barh([result["chart"] for result in results], ratios, 0.68, color=colours)
        labels = [f"{ratio:.{1 if ratio >= 2 else 2}f}× {name}" for ratio, (name, _) in zip(ratios, peers, strict=True)]
        for bar, label in zip(bars, labels, strict=True):
            axes.annotate(
                label, (max(bar.get_width(), 1), bar.get_center()[1]), (5, 0), textcoords="offset points", va="center"
            )
        axes.axvline(1, color=_INK, linewidth=0.8)
        axes.set(xlim=(0, 1.22 * max(*ratios, 1)), ylim=(len(results) - 0.4, -0.6))
        axes.set_xticks([1], ["level"])
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set_title(subtitle, loc="left", fontsize=9, color="#57606a")
        figure.suptitle("Ballast's speed over the fastest peer for each job", fontweight="bold")
        figure.savefig(path, metadata={"Date": None, "Creator": None, "Type": None, "Format": None})
