import shlex
import shutil

import pytest
from contents import expect_oldest_system, expect_self_contained, needs_old_host
from user import DEVICES, PROJECTS, expect_private_openblas, run, tool

from toolchain.packages import archive, version
from toolchain.places import ROOT

PACKER = archive


@pytest.fixture(scope="module")
def prefix(dist, home):
    name = f"ballast-{version()}-linux-x86_64"
    tool("tar", "-xf", dist / f"{name}.tar.gz", "-C", home)
    return home / name


@pytest.fixture(scope="module")
def project(home):
    folder = shutil.copytree(PROJECTS / "c", home / "project")
    for name in ("five_jobs.c", "example.h"):
        shutil.copy(ROOT / "capi" / "examples" / name, folder)
    return folder


def expect_five_jobs(program):
    for device in DEVICES:
        assert run(program, device).count("ok: ") >= 5


def test_contents(prefix):
    expect_self_contained(prefix)


@needs_old_host
def test_symbol_versions(prefix):
    expect_oldest_system(prefix)


def test_cmake_project(prefix, project):
    build = project / "build"
    tool("cmake", "-GNinja", "-S", project, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DWANTED={version()}")
    tool("cmake", "--build", build)
    expect_five_jobs(build / "five_jobs")
    expect_private_openblas(build / "large_product", "cpu", folder=prefix)


def test_pkg_config(prefix, project):
    (description,) = prefix.rglob("ballast.pc")

    def ask(*options):
        return shlex.split(tool("pkg-config", *options, "ballast", PKG_CONFIG_PATH=str(description.parent)))

    assert ask("--modversion") == [version()]
    (libdir,) = ask("--variable=libdir")
    tool("cc", "five_jobs.c", "-o", "five_jobs", *ask("--cflags", "--libs"), f"-Wl,-rpath,{libdir}", cwd=project)
    expect_five_jobs(project / "five_jobs")
