"""What each command needs on this machine."""

import ctypes
import importlib.util
import os
import shutil
import sys
import sysconfig
from pathlib import Path

from .installers import Conda, Debian, Installer, Wheels, read_list
from .places import DOTNET, PEERS, PYTHON
from .process import capture, output_of


def has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def has_cuda_toolkit() -> bool:
    roots = filter(None, [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda", "/usr"])
    headers = ("cuda.h", "cublas_v2.h", "nvrtc.h")
    return any(all(Path(root, "include", header).exists() for header in headers) for root in roots)


def has_own_dotnet_sdk() -> bool:
    dotnet = shutil.which("dotnet")
    sdks = capture(dotnet, "--list-sdks").stdout.splitlines() if dotnet else []
    return any(sdk.startswith("8.") for sdk in sdks)  # a newer one would fetch net8.0's packs from NuGet


def prerequisites() -> Debian:
    """A compiler, and the parts of Python that distributions package apart."""
    python = f"python3.{sys.version_info.minor}"
    present = {
        "g++": bool(os.environ.get("CXX")) or any(map(shutil.which, ("c++", "g++", "clang++"))),
        f"{python}-venv": PYTHON.exists() or importlib.util.find_spec("ensurepip") is not None,
        f"{python}-dev": PYTHON.exists() or Path(sysconfig.get_path("include"), "Python.h").exists(),
    }
    return Debian([package for package, found in present.items() if not found])


def to_build(*, cuda_without_driver: bool = False) -> list[Installer]:
    needs: list[Installer] = [prerequisites(), Wheels("build")]
    if not has_cuda_toolkit() and (cuda_without_driver or has_cuda_driver()):
        needs.append(Wheels("cuda"))
    return needs


def to_test() -> list[Installer]:
    """Also what the packages need, since tests install them."""
    needs = [*to_build(cuda_without_driver=True), Wheels("test"), Wheels("package"), Debian.listed("test")]
    if DOTNET.is_dir() or not has_own_dotnet_sdk():
        needs.append(Conda(DOTNET, read_list("conda-dotnet"), ", or install Microsoft's .NET SDK 8"))
    return needs


def to_test_long() -> list[Installer]:
    return [*to_test(), Debian.listed("sanitizers")]


def to_lint() -> list[Installer]:
    return [*to_test(), Wheels("lint")]


def to_bench() -> list[Installer]:
    # The peers' Python must load our extension, which is built for the virtual environment's.
    minor = output_of(PYTHON if PYTHON.exists() else sys.executable, "-c", "import sys; print(sys.version_info.minor)")
    peers = Conda(PEERS, [f"python=3.{minor.strip()}", *read_list("conda-bench")])
    return [*to_build(), Debian.listed("bench"), peers]
