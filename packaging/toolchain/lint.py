"""Every linter, each run even when an earlier one has complained."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from .places import PYTHON_PACKAGES, ROOT
from .process import Failure, Word, capture, output_of
from .tidy import clang_tidy

C_FAMILY = {".c", ".h", ".cpp", ".hpp", ".cl", ".cu"}


def sources() -> list[Path]:
    """Tracked files and those about to be, relative to the root."""
    names = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    return [Path(name) for name in names if (ROOT / name).is_file()]


def complaints(*command: Word, **variables: str) -> str:
    result = capture(*command, **variables)
    if result.returncode == 0:
        return ""
    return result.stdout + result.stderr or f"{command[0]} ended with status {result.returncode}\n"


def clang_format(files: list[Path]) -> str:
    return complaints("clang-format", "--dry-run", "--Werror", *(file for file in files if file.suffix in C_FAMILY))


def ruff(files: list[Path]) -> str:
    return complaints("ruff", "check") + complaints("ruff", "format", "--diff")


def mypy(files: list[Path]) -> str:
    """One run for each package or folder of scripts, since their module names may clash."""
    units: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        if file.suffix == ".py" and "tests" not in file.parts:
            packages = [folder for folder in file.parents if (ROOT / folder / "__init__.py").exists()]
            units[packages[-1] if packages else file.parent].append(file)

    def targets(unit: Path) -> list[Path]:
        assembled = PYTHON_PACKAGES / unit.name  # only there does a package have its generated modules
        return [assembled] if (assembled / "__init__.py").exists() else units[unit]

    return "".join(complaints("mypy", *targets(unit), MYPYPATH=str(PYTHON_PACKAGES), PYTHONPATH="") for unit in units)


def dotnet_format(files: list[Path]) -> str:
    solutions = (file for file in files if file.suffix == ".sln")
    # The benchmarks' runner is in no solution. Its analyzers run when it is built.
    targets: list[list[Word]] = [["whitespace", "tests/bench", "--folder"]]
    targets.extend([solution] for solution in solutions)
    return "".join(complaints("dotnet", "format", *target, "--verify-no-changes") for target in targets)


LINTERS: tuple[Callable[[list[Path]], str], ...] = (clang_format, ruff, mypy, dotnet_format, clang_tidy)


def run_linters() -> None:
    files = sources()
    failed = []
    for linter in LINTERS:
        name = linter.__name__.replace("_", "-")
        start = time.monotonic()
        found = linter(files)
        print(f"{found}{name}: {'FAILED' if found else 'clean'} ({time.monotonic() - start:.1f} s)", flush=True)
        if found:
            failed.append(name)
    if failed:
        raise Failure(f"lint failed: {', '.join(failed)}")
