"""Includes point one way, and a vendor's or the system's headers stand only where they belong."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SUFFIXES = {".c", ".cpp", ".h", ".hpp", ".i"}

# From the bottom up. Each layer may include its own headers and those of the layers before it.
STACK = ["core/base", "core/backend", "core/runtime", "core/array", "core/expr", "core/blas", "capi"]
BELOW_BACKENDS = ["core/base", "core/backend", "core/kernels"]
# What each folder or file may include besides its own headers. The longest match applies.
ALLOWED = {
    **{layer: STACK[:height] for height, layer in enumerate(STACK)},
    "core/kernels": BELOW_BACKENDS,
    **{f"core/backends/{name}": BELOW_BACKENDS for name in ("cpu", "cuda", "opencl")},
    **{folder: ["capi/include"] for folder in ("bindings/java", "bindings/python", "capi/examples")},
    "capi/include": [],
}

# Headers from outside the project, and where each may stand. One that is not listed may stand nowhere.
OUTSIDE = {
    r"(limits|stdbool|stddef|stdint|stdio|stdlib|string)\.h": "",
    r"(?!csignal$|clocale$)[a-z_]+": "",
    r"(sys|linux)/.*|(cpuid|dirent|dlfcn|fcntl|pthread|sched|unistd)\.h|csignal|clocale": "core/base/platform.cpp",
    r"cblas\.h|[a-z]+intrin\.h": "core/backends/cpu/",
    r"(cuda|cublas_v2|nvrtc)\.h": "core/backends/cuda/",
    r"CL/.*|clblast(_c)?\.h": "core/backends/opencl/",
    r"Python\.h|pybind11/.*": "bindings/python/",
    r"jni\.h": "bindings/java/",
    # A binding cannot reach platform.cpp, and this one must open its unpacked libraries before it deletes them.
    r"dlfcn\.h": "bindings/java/native/runtime.c",
}


def layer_of(file):
    return max((layer for layer in ALLOWED if file.is_relative_to(layer)), key=len, default=None)


def may_include(file, header):
    folders = (file.parent, "core", "capi/include", "capi/src")
    target = next((path for folder in folders if (path := (ROOT / folder / header).resolve()).is_file()), None)
    if target is None:
        return any(re.fullmatch(name, header) and str(file).startswith(home) for name, home in OUTSIDE.items())
    layer = layer_of(file)
    return layer is not None and any(target.is_relative_to(ROOT / folder) for folder in (layer, *ALLOWED[layer]))


def includes():
    for top in ("bindings", "capi", "core"):
        for file in (ROOT / top).rglob("*"):
            if file.suffix in SUFFIXES:
                for header in re.findall(r'^\s*#\s*include\s*[<"](.+?)[>"]', file.read_text("utf-8"), re.MULTILINE):
                    yield file.relative_to(ROOT), header


def test_every_include_is_allowed():
    found = list(includes())
    assert len(found) > 500
    assert [f"{file} includes {header}" for file, header in found if not may_include(file, header)] == []


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("core/base/text.cpp", "runtime/device.hpp"),
        ("core/expr/tree.cpp", "blas/blas.hpp"),
        ("core/array/views.cpp", "../expr/expr.hpp"),
        ("core/blas/call.cpp", "backends/cpu/isa.hpp"),
        ("core/blas/call.cpp", "ballast/ballast.h"),
        ("core/backends/cpu/isa.cpp", "runtime/device.hpp"),
        ("core/backends/cuda/queue.cpp", "backends/opencl/backlog.hpp"),
        ("core/backends/opencl/backlog.cpp", "cuda.h"),
        ("core/kernels/kernel_cache.cpp", "CL/cl.h"),
        ("core/runtime/pool.cpp", "sys/mman.h"),
        ("core/base/platform.hpp", "unistd.h"),
        ("core/runtime/pool.cpp", "windows.h"),
        ("bindings/python/native/calls.cpp", "base/error.hpp"),
        ("bindings/python/native/calls.cpp", "handles.hpp"),
    ],
)
def test_a_stray_include_would_be_found(file, header):
    assert not may_include(Path(file), header)


# The linker would silently merge the inline members of two such types.
def test_no_two_headers_define_one_type():
    homes = defaultdict(list)
    for header in (file for top in ("capi", "core") for file in (ROOT / top).rglob("*.hpp")):
        namespace = ""
        for line in header.read_text("utf-8").splitlines():
            if opened := re.match(r"namespace (\S+) \{", line):
                namespace = opened[1]
            elif defined := re.match(r"(?:struct|class|enum class) (\w+) .*\{", line):
                homes[namespace, defined[1]].append(header.name)
    assert len(homes) > 100
    assert {name: headers for name, headers in homes.items() if len(headers) > 1} == {}
