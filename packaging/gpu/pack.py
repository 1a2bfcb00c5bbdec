"""Packs the current build, with what its tests need, into one archive. It is laid out as the checkout is."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from toolchain.places import BUILD, PYTHON, ROOT
from toolchain.process import Failure, output_of

ARCHIVE = ROOT / "build" / "ballast-gpu.tar.gz"
LIMIT = 60 << 20

PROGRAMS = ("conformance", "cuda_test", "expressions", "five_jobs")
TARGETS = (*PROGRAMS, "netlib_adapter", "ballast_python")
BUILT = (
    *(f"bin/{program}" for program in PROGRAMS),
    "lib/libballast.so.1",
    "lib/libnetlib_adapter.so",
    "lib/ballast_libs",
    "python/ballast",
    "bindings/python/functions.cpp",
)


def netlib_testers() -> Iterator[tuple[Path, str]]:
    """With Fortran's run-time libraries, which a GPU host may lack."""
    found = re.search(r"^BALLAST_NETLIB_TESTERS:PATH=(/.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    if not found:
        raise Failure("Netlib's testers were not found: install libblas-test")
    folder = Path(found[1])
    for file in [*folder.glob("xblat[123]?"), *folder.glob("?blat[23].in")]:
        yield file, f"netlib/{file.name}"
    for name, path in re.findall(r"(lib(?:gfortran|quadmath)\S*) => (\S+)", output_of("ldd", folder / "xblat3z")):
        yield Path(path), f"netlib/{name}"


def contents() -> Iterator[tuple[Path, str]]:
    yield Path(__file__).with_name("check.py"), "run"
    for name in BUILT:
        yield BUILD / name, f"build/release/{name}"
    # Tests read the docs and the routine table, and the host may have to compile the Python binding.
    for name in output_of("git", "ls-files", "-z", ":!run").split("\0")[:-1]:
        yield ROOT / name, name
    yield Path(output_of(PYTHON, "-c", "import pybind11; print(pybind11.get_include(), end='')")), "pybind11"
    yield from netlib_testers()


def without_bytecode(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if entry.name.endswith("__pycache__") else entry


def pack() -> str:
    """Returns what to tell the user."""
    with tarfile.open(ARCHIVE, "w:gz", compresslevel=6, dereference=True) as archive:
        for path, name in contents():
            archive.add(path, f"ballast-gpu/{name}", filter=without_bytecode)
    size = ARCHIVE.stat().st_size
    if size > LIMIT:
        raise Failure(f"{ARCHIVE} has {size >> 20} MiB, over the limit of {LIMIT >> 20}")
    return f"{ARCHIVE} ({size / 2**20:.1f} MiB). On the GPU host:\n  tar xf {ARCHIVE.name} && ballast-gpu/run"
