import shutil
import zipfile
from pathlib import Path

import pytest
from contents import expect_oldest_system, expect_self_contained, needs_old_host, unzip
from user import DEVICES, PROJECTS, can_hide, expect_private_openblas, run, tool

from toolchain.packages import MAVEN, jar, version
from toolchain.places import ROOT

PACKER = jar
JAVA = (shutil.which("java"), "-XX:TieredStopAtLevel=1")


@pytest.fixture(scope="module")
def unpacked(dist, home):
    return unzip(dist / f"ballast-{version()}.jar", home / "unpacked")


@pytest.fixture(scope="module")
def class_path(dist, home):
    """A new project's classes, and the jar in a local repository of its own that shares only Maven's plugins."""
    repository = home / "repository"
    repository.mkdir()
    for group in Path.home().glob(".m2/repository/*"):
        if group.name != "ballast":
            (repository / group.name).symlink_to(group)
    project = shutil.copytree(PROJECTS / "java", home / "project")
    shutil.copy(ROOT / "bindings" / "java" / "examples" / "FiveJobs.java", project)
    name = f"ballast-{version()}"
    install = ("install:install-file", f"-Dfile={dist / name}.jar", f"-DpomFile={dist / name}.pom")
    tool(*MAVEN, f"-Dmaven.repo.local={repository}", f"-Dwanted={version()}", *install, "compile", cwd=project)
    return [project / "target" / "classes", repository / "ballast" / "ballast" / version() / f"{name}.jar"]


def java(class_path, *arguments):
    return (*JAVA, "-cp", ":".join(map(str, class_path)), *arguments)


def test_contents(dist, unpacked):
    expect_self_contained(unpacked)
    for kind, entry in (("sources", "ballast/Blas.java"), ("javadoc", "index.html")):
        with zipfile.ZipFile(dist / f"ballast-{version()}-{kind}.jar") as archive:
            assert entry in archive.namelist()


@needs_old_host
def test_symbol_versions(unpacked):
    expect_oldest_system(unpacked)


def test_five_jobs(class_path):
    assert run(*java(class_path, "FiveJobs", *DEVICES)).count("the five jobs are right") == len(DEVICES)


def test_two_class_loaders_share_one_openblas(class_path, home):
    command = java(class_path[:1], f"-Djava.io.tmpdir={home}", "TwoLoaders", *class_path)
    expect_private_openblas(*command, folder=home)
    assert list(home.glob("ballast-*")) == []


def test_temporary_folder_forbids_execution(class_path, home):
    if not can_hide():
        pytest.skip("mounting needs a namespace")
    temporary, fallback = home / "temporary", home / "fallback"
    temporary.mkdir()
    fallback.mkdir()
    command = java(class_path, f"-Djava.io.tmpdir={temporary}", f"-Duser.home={fallback}", "LargeProduct")
    expect_private_openblas(*command, folder=fallback, hide=[temporary])
