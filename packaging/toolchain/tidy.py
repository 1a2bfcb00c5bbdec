"""clang-tidy in parallel, skipping each file that was found clean with the same text, headers, flags and checks."""

import hashlib
import json
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from .places import BUILD, LISTS, ROOT, TIDY_RESULTS
from .process import capture, output_of


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: list[str]
    inputs: list[Path]  # empty where the build has not compiled it


def parsing_flags(command: str) -> list[str]:
    """The flags that change what a file means. Clang refuses some of GCC's others."""
    words = shlex.split(command)
    with_value = ("-isystem", "-include")
    prefixes = ("-D", "-U", "-I", "-std=", "-march=", *with_value)

    return [word for before, word in pairwise(words) if word.startswith(prefixes) or before in with_value]


def recorded_inputs() -> dict[Path, list[Path]]:
    """For each object, the files that the compiler read: Ninja lists them indented under its name."""
    inputs: dict[Path, list[Path]] = {}
    current: list[Path] = []
    for line in output_of("ninja", "-C", BUILD, "-t", "deps").splitlines():
        if line.startswith(" "):
            current.append(in_build(line.strip()))
        elif line:
            current = []
            if line.endswith("(VALID)"):
                inputs[in_build(line.partition(": #deps")[0])] = current
    return inputs


@cache
def in_build(name: str) -> Path:
    return (BUILD / name).resolve()


def units(files: list[Path]) -> list[Unit]:
    """One for each file, even if it is compiled for several instruction sets."""
    wanted = {ROOT / file for file in files if file.suffix == ".cpp"}
    inputs = recorded_inputs()
    entries = {in_build(entry["file"]): entry for entry in json.loads((BUILD / "compile_commands.json").read_bytes())}
    return [
        Unit(source, parsing_flags(entry["command"]), inputs.get(in_build(entry["output"]), []))
        for source, entry in entries.items()
        if source in wanted
    ]


@cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def record_of(unit: Unit) -> Path:
    """The file whose presence says that `unit` is clean, under the same name in every clone."""
    settings = [*(folder / ".clang-tidy" for folder in unit.source.parents), LISTS / "wheels-lint.txt"]
    files = [*filter(Path.exists, settings), *unit.inputs]
    text = "\0".join([*unit.flags, *(f"{file} {digest(file)}" for file in files)]).replace(str(ROOT), "")
    return TIDY_RESULTS / hashlib.sha256(os.fsencode(text)).hexdigest()


def check(unit: Unit) -> str:
    record = record_of(unit)
    if record.exists():
        return ""
    result = capture("clang-tidy", "--quiet", unit.source, "--", "-w", *unit.flags)
    if result.returncode != 0:
        return result.stdout or f"{unit.source}: status {result.returncode}\n{result.stderr}"
    if unit.inputs:
        record.touch()
    return ""


def clang_tidy(files: list[Path]) -> str:
    TIDY_RESULTS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return "".join(dict.fromkeys(pool.map(check, units(files))))  # a fault in a header is reported once
