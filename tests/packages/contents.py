"""What must hold of the files of every package."""

import platform
import re
import zipfile

import pytest
from user import tool

from toolchain.places import ROOT, TOOLS

# What systems with glibc 2.34 have, by the manylinux_2_34 policy. docs/install.md states it.
NEWEST = {"GLIBC": (2, 34), "GLIBCXX": (3, 4, 29), "CXXABI": (1, 3, 13), "GCC": (7, 0, 0)}
SYSTEM = {"ld-linux-x86-64.so.2", "libc.so.6", "libgcc_s.so.1", "libm.so.6", "libpthread.so.0", "libstdc++.so.6"}


def numbers(version):
    return tuple(map(int, version.split(".")))


needs_old_host = pytest.mark.skipif(
    numbers(platform.libc_ver()[1]) > (2, 36), reason="packages built on a newer system than Debian 12 may need it"
)


def unzip(archive, folder):
    with zipfile.ZipFile(archive) as contents:
        contents.extractall(folder)
    return folder


def libraries(folder):
    found = list(folder.rglob("*.so*"))
    assert len(found) >= 2
    return found


def expect_self_contained(folder):
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        data = file.read_bytes()
        # The compiler may store a string in pieces of 16 bytes.
        assert [path for path in (ROOT, TOOLS) if f"{path}/".encode()[:16] in data] == [], file
    for library in libraries(folder):
        section = tool("readelf", "--dynamic", library, LC_ALL="C")
        assert set(re.findall(r"NEEDED.*\[(.*)\]", section)) <= SYSTEM | {"libballast.so.1"}, library
        assert set(re.findall(r"PATH\).*\[(.*)\]", section)) <= {"$ORIGIN"}, library

    (openblas,) = folder.rglob("libscipy_openblas.so")
    notice = openblas.with_name("LICENSE-OpenBLAS.txt").read_text()
    for part in ("OpenBLAS", "LAPACK", "GCC RUNTIME LIBRARY EXCEPTION"):
        assert part in notice


def expect_oldest_system(folder):
    for library in libraries(folder):
        needs = tool("readelf", "--version-info", library, LC_ALL="C").partition("Version needs section")[2]
        versions = re.findall(r"Name: ([A-Z]+)_([\d.]+)", needs)
        assert versions
        assert [(name, each) for name, each in versions if numbers(each) > NEWEST[name]] == [], library
