"""Configuring and building, with CMake run again only when it might find something new."""

import shutil
from pathlib import Path

from .installers import stamp_holds, write_stamp
from .places import BUILD, PYTHON, ROOT, TOOLS
from .process import call, environment, locked

STAMP = BUILD / "configured.stamp"
CACHE = BUILD / "CMakeCache.txt"


def findable() -> list[str]:
    """Changes whenever an install, ours or the user's, may have changed what CMake finds."""
    records = [*sorted(TOOLS.glob("*/*.stamp")), Path("/var/lib/dpkg/status")]
    path = environment()["PATH"]
    return [
        str(ROOT),
        *(f"{record} {record.stat().st_mtime_ns}" for record in records if record.exists()),
        *(str(shutil.which(program, path=path)) for program in ("dotnet", "javac", "mvn", "swig")),
    ]


def configure(require_all: bool) -> bool:
    """Returns whether CMake had to run."""
    state = findable()
    setting = "ON" if require_all else "OFF"
    # A configuration that found everything also serves a command that asks for less.
    if CACHE.exists() and any(stamp_holds(STAMP, [*state, enough]) for enough in ("ON", setting)):
        return False
    STAMP.unlink(missing_ok=True)
    moved = CACHE.exists() and b"CMAKE_HOME_DIRECTORY:INTERNAL=%b\n" % bytes(ROOT) not in CACHE.read_bytes()
    options = [f"-DPython_EXECUTABLE={PYTHON}", f"-DBALLAST_REQUIRE_ALL={setting}", *(["--fresh"] if moved else [])]
    call("cmake", "-S", ROOT, "--preset", "release", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    write_stamp(STAMP, [*state, setting])
    return True


def build(target: str, *, require_all: bool = False, quiet: bool = False) -> None:
    """With `quiet`, progress is shown only after configuring, when the wait may be long."""
    with locked(BUILD):
        configured = configure(require_all)
        call("ninja", "-C", BUILD, *(["--quiet"] if quiet and not configured else []), target)
