"""Writes one target's files, or checks that the committed ones are current."""

import argparse
import importlib
import sys
from pathlib import Path

from .spec import load


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m generator", description=__doc__)
    parser.add_argument("target", help="a module of this package, such as c_header")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--check", action="store_true", help="fail where a file differs, and write nothing")
    arguments = parser.parse_args()

    files: dict[str, str] = importlib.import_module(f".{arguments.target}", __package__).generate(load())
    for name, text in files.items():
        path: Path = arguments.folder / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if arguments.check:
            sys.exit(f"{path} is stale. In bindings/, run: python -m generator {arguments.target} {arguments.folder}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


main()
