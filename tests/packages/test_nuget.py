import shutil

import pytest
from contents import expect_oldest_system, expect_self_contained, needs_old_host, unzip
from user import DEVICES, PROJECTS, expect_private_openblas, run, tool

from toolchain.packages import nuget, version
from toolchain.places import ROOT
from toolchain.process import environment

PACKER = nuget
DOTNET = shutil.which("dotnet", path=environment()["PATH"])
RUNTIME = {name: value for name, value in environment().items() if name.startswith("DOTNET_")}


@pytest.fixture(scope="module")
def unpacked(dist, home):
    return unzip(dist / f"Ballast.{version()}.nupkg", home / "unpacked")


def test_contents(unpacked):
    expect_self_contained(unpacked)
    assert (unpacked / "runtimes" / "linux-x64" / "native" / "libballast.so").is_file()
    assert "Trsm" in (unpacked / "lib" / "net8.0" / "Ballast.xml").read_text()


@needs_old_host
def test_symbol_versions(unpacked):
    expect_oldest_system(unpacked)


def test_new_project(dist, home):
    project = shutil.copytree(PROJECTS / "dotnet", home / "project")
    shutil.copy(ROOT / "bindings" / "csharp" / "examples" / "FiveJobs.cs", project)
    program, cache = home / "program", home / "cache"
    options = ("--source", dist, "--output", program, f"-p:Wanted={version()}")
    tool("dotnet", "publish", *options, cwd=project, NUGET_PACKAGES=str(cache))
    shutil.rmtree(cache)
    assert run(DOTNET, program / "User.dll", *DEVICES, **RUNTIME).count("the five jobs are right") == len(DEVICES)
    expect_private_openblas(DOTNET, program / "User.dll", "cpu", folder=program, **RUNTIME)
