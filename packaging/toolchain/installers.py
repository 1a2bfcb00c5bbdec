"""The three sources of tools: wheels, Debian and conda-forge. Each knows what it lacks and how to get it."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .places import LISTS, PYTHON, TOOLS, VENV
from .process import Failure, call, capture, locked, say, spell


def read_list(name: str) -> list[str]:
    lines = (LISTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [entry for line in lines if (entry := line.partition("#")[0].strip())]


def stamp_holds(stamp: Path, lines: Sequence[str]) -> bool:
    return stamp.is_file() and stamp.read_text(encoding="utf-8").splitlines() == list(lines)


def write_stamp(stamp: Path, lines: Sequence[str]) -> None:
    stamp.write_text("\n".join(lines), encoding="utf-8")


class Installer(Protocol):
    @property
    def source(self) -> str:
        """Where the packages come from and go to, in words."""

    def missing(self) -> list[str]: ...

    def obstacle(self, packages: list[str]) -> str | None:
        """Why `packages` cannot be installed from here, and what the user can do."""

    def install(self, packages: list[str]) -> None: ...


@dataclass(frozen=True)
class Wheels:
    purpose: str
    source = f"from PyPI into {VENV}"

    @property
    def stamp(self) -> Path:
        return VENV / f"{self.purpose}.stamp"

    def missing(self) -> list[str]:
        wanted = read_list(f"wheels-{self.purpose}")
        return [] if PYTHON.exists() and stamp_holds(self.stamp, wanted) else wanted

    def obstacle(self, packages: list[str]) -> str | None:
        return None

    def install(self, packages: list[str]) -> None:
        if not (PYTHON.exists() and PYTHON.with_name("pip").exists()):
            call(sys.executable, "-m", "venv", "--clear", VENV)
        # Isolated, or pip would take a package on the caller's PYTHONPATH for installed.
        call(PYTHON, "-I", "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:", *packages)
        write_stamp(self.stamp, packages)


@dataclass(frozen=True)
class Debian:
    packages: Sequence[str]
    source = "from Debian"

    @staticmethod
    def listed(purpose: str) -> "Debian":
        entries = (line.partition(" ") for line in read_list(f"debian-{purpose}"))
        packages = [package for package, _, program in entries if not shutil.which(program.strip())]
        if shutil.which("dpkg-query"):
            return Debian(packages)
        # Another distribution has other names, so CMake is left to judge what is there.
        say(f"without apt I cannot install, or look for, your system's equivalents of Debian's {' '.join(packages)}")
        return Debian([])

    def missing(self) -> list[str]:
        if not self.packages or not shutil.which("dpkg-query"):
            return list(self.packages)
        states = capture("dpkg-query", "-W", "-f", r"${Package} ${db:Status-Status}\n", *self.packages).stdout
        return [package for package in self.packages if f"{package} installed" not in states.splitlines()]

    def obstacle(self, packages: list[str]) -> str | None:
        if not shutil.which("apt-get"):
            return "there is no apt here. Install your system's equivalents."
        if os.geteuid() != 0:
            return f"that needs root. Run: sudo apt-get update && sudo apt-get install {spell(*packages)}"
        return None

    def install(self, packages: list[str]) -> None:
        apt = ("apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300", "-o", "Dpkg::Use-Pty=0")
        capture(*apt, "update")  # one unreachable source need not stop the install, which reports what it lacks
        call(*apt, "install", "--yes", "--no-install-recommends", *packages, DEBIAN_FRONTEND="noninteractive")


@dataclass(frozen=True)
class Conda:
    prefix: Path
    specs: Sequence[str]
    alternative: str = ""

    @property
    def source(self) -> str:
        return f"from conda-forge into {self.prefix}"

    @property
    def stamp(self) -> Path:
        return self.prefix / "specs.stamp"

    @staticmethod
    def client() -> str | None:
        return shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")

    def missing(self) -> list[str]:
        return [] if stamp_holds(self.stamp, self.specs) else list(self.specs)

    def obstacle(self, packages: list[str]) -> str | None:
        if self.client():
            return None
        return f"that needs micromamba, mamba or conda. Put one on PATH (Miniforge brings two){self.alternative}."

    def install(self, packages: list[str]) -> None:
        verb = "install" if (self.prefix / "conda-meta").is_dir() else "create"
        options = ("--quiet", "--yes", "--override-channels", "--channel", "conda-forge")
        call(str(self.client()), verb, *options, "--prefix", self.prefix, *packages)
        write_stamp(self.stamp, packages)


def ensure(installers: Sequence[Installer]) -> None:
    """Says what is missing and installs it; or installs nothing, and names all that the user must get."""
    with locked(TOOLS):
        plan = [(installer, packages) for installer in installers if (packages := installer.missing())]
        obstacles = [
            f"\n  {' '.join(packages)}, {installer.source}: {obstacle}"
            for installer, packages in plan
            if (obstacle := installer.obstacle(packages))
        ]
        if obstacles:
            raise Failure("cannot install" + "".join(obstacles))
        for installer, packages in plan:
            say(f"will install {installer.source}: {' '.join(packages)}")
        for installer, packages in plan:
            installer.install(packages)
