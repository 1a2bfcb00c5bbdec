"""What a run says as it goes, and what it leaves behind."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import ballast as bl

T = TypeVar("T")


def chosen(items: Sequence[T], name: Callable[[T], str], pattern: str) -> Iterator[T]:
    """Those whose name matches, with progress on stderr."""
    try:
        matching = [item for item in items if re.search(pattern, name(item), re.IGNORECASE)]
    except re.error as error:
        sys.exit(f"the filter {pattern!r} is not a regular expression: {error}")
    if not matching:
        sys.exit(f"nothing matches {pattern!r}: names are like {name(items[0])!r}")
    start, end = ("\r\033[K", "") if sys.stderr.isatty() else ("", "\n")
    for done, item in enumerate(matching):
        print(f"{start}[{done + 1}/{len(matching)}] {name(item)}", end=end, file=sys.stderr, flush=True)
        yield item
    print(start, end="", file=sys.stderr, flush=True)


def machine() -> dict[str, Any]:
    cpu = bl.device("cpu")
    loaded = (sys.modules[name] for name in ("torch", "numexpr", "cupy") if name in sys.modules)
    return {
        "processor": f"{cpu.model}, {cpu.software}",
        "versions": {module.__name__: module.__version__ for module in (bl, np, *loaded)},
    }


def save(stem: Path, text: str, summary: dict[str, Any], results: Sequence[Any]) -> None:
    """Markdown, and JSON with a result on each line and times to four digits."""
    stem.with_suffix(".md").write_text(text + "\n", encoding="utf-8")
    rounded = json.loads(json.dumps(results), parse_float=lambda digits: float(f"{float(digits):.4g}"))
    lines = ",\n".join(f"    {json.dumps(result, ensure_ascii=False)}" for result in rounded)
    head = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in summary.items())
    stem.with_suffix(".json").write_text(f'{{\n{head}  "results": [\n{lines}\n  ]\n}}\n', encoding="utf-8")
