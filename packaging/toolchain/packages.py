"""The packages, made from what the build has already compiled. packaging/cmake says which files each holds."""

import re
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from .places import BUILD, PYTHON, ROOT
from .process import Failure, output_of

# Runs this short are quicker without the optimising compiler.
MAVEN = ("env", "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1", "mvn", "--batch-mode", "--quiet")

# Each takes an empty folder to work in, and the folder for its files.
Packer = Callable[[Path, Path], None]


def version() -> str:
    found = re.search(r"^CMAKE_PROJECT_VERSION:STATIC=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    if not found:
        raise Failure(f"{BUILD} is not configured")
    return found[1]


def install(prefix: Path, *components: str) -> Path:
    for component in components:
        output_of("cmake", "--install", BUILD, "--strip", "--component", component, "--prefix", prefix)
    return prefix


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def archive(scratch: Path, output: Path) -> None:
    name = f"ballast-{version()}-linux-x86_64"
    with tarfile.open(output / f"{name}.tar.gz", "w:gz", compresslevel=6) as tar:
        tar.add(install(scratch / name, "c"), name, filter=without_owner)


def wheel(scratch: Path, output: Path) -> None:
    package = install(scratch / "installed", "python") / "ballast"
    settings = (f"-Cwheel.{setting}" for setting in ("cmake=false", "platlib=true", f"packages={package}"))
    output_of(PYTHON, "-I", "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", *settings, "-w", scratch, ROOT)
    output_of("auditwheel", "repair", "--wheel-dir", output, *scratch.glob("*.whl"))


def jar(scratch: Path, output: Path) -> None:
    pom, maven = ROOT / "bindings" / "java" / "pom.xml", scratch / "maven"
    folders = {
        "natives": install(scratch, "natives", "jni") / "natives",
        "generated": BUILD / "bindings" / "java" / "generated",
        "output": maven,
    }
    properties = (f"-Dballast.{name}={folder}" for name, folder in folders.items())
    output_of(*MAVEN, "--file", pom, "-Prelease", *properties, "package")
    for suffix in (".jar", "-sources.jar", "-javadoc.jar"):
        shutil.copyfile(maven / f"ballast{suffix}", output / f"ballast-{version()}{suffix}")
    shutil.copyfile(pom, output / f"ballast-{version()}.pom")


def nuget(scratch: Path, output: Path) -> None:
    # Publishing flattens a package's natives, and .NET asks for a library by its plain name.
    flat = scratch / "flat"
    flat.mkdir()
    for file in install(scratch, "natives").glob("natives/**/*.*"):
        shutil.copy(file, flat / file.name.removesuffix(".1"))
    build = scratch / "csharp"
    shutil.copytree(BUILD / "bindings" / "csharp" / "generated", build / "generated")
    project = ROOT / "bindings" / "csharp" / "Ballast"
    properties = (f"-p:BallastBuild={build}", f"-p:BallastNatives={flat}", "-p:RunAnalyzers=false")
    output_of("dotnet", "pack", project, "--configuration", "Release", "--output", output, *properties)


def pack(packer: Packer, output: Path) -> None:
    with TemporaryDirectory(prefix="ballast-") as scratch:
        packer(Path(scratch), output)


def pack_all(output: Path) -> list[Path]:
    if output.exists():
        shutil.rmtree(output)
    output.mkdir()
    for packer in (archive, wheel, jar, nuget):
        pack(packer, output)
    return sorted(output.iterdir())
