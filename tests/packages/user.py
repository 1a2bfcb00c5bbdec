"""Running programs as someone who has a package, but neither the checkout nor its tools."""

import functools
import json
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

from toolchain.packages import version
from toolchain.places import ROOT, VENV
from toolchain.process import environment

PROJECTS = Path(__file__).with_name("projects")
DEVICES = ("cpu", "opencl:0")
NAMESPACE = ("unshare", "--map-root-user", "--mount")


def _output(command, **options):
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def tool(*command, cwd=None, **variables):
    """Runs an installer or a compiler."""
    env = {name: value for name, value in environment().items() if name != "PYTHONPATH"}
    return _output(command, cwd=cwd, env=env | variables)


@functools.cache
def can_hide():
    probe = (*NAMESPACE, "mount", "-t", "tmpfs", "none", ROOT)
    if shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0:
        return True
    warnings.warn("there are no mount namespaces here, so the build tree stays visible", stacklevel=1)
    return False


def run(*command, hide=(), **variables):
    """Runs an installed program in a bare environment. Hidden folders are empty, and forbid execution."""
    env = {name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME") if name in os.environ}
    if can_hide():
        for folder in (*hide, VENV, ROOT):
            command = ("sh", "-c", 'mount -t tmpfs -o noexec none "$0" && exec "$@"', folder, *command)
        command = (*NAMESPACE, *command)
    return _output(command, cwd="/", env=env | {"PATH": os.defpath + ":/usr/sbin"} | variables)


def expect_private_openblas(*command, folder, **options):
    """The command must run one large product on the CPU, and check it."""
    log = run(*command, BALLAST_LOG="1", LD_DEBUG="files", **options)
    assert "kernel=openblas" in log
    loaded = [line for line in log.splitlines() if "calling init:" in line and line.endswith("/libscipy_openblas.so")]
    assert len(loaded) == 1 and str(folder) in loaded[0], loaded


def new_environment(folder, requirement, **variables):
    tool(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = (sys.executable, "-m", "pip", "--python", folder / "bin" / "python")
    tool(*pip, "install", "--no-compile", requirement, **variables)
    return folder


def expect_command_line(environment):
    ballast = environment / "bin" / "ballast"
    info = json.loads(run(ballast, "info", "--json"))
    assert info["version"] == version()
    assert {device["name"] for device in info["devices"]} >= set(DEVICES)
    assert "this build has no" not in str(info["missing"])
    for device in DEVICES:
        demo = json.loads(run(ballast, "demo", "--json", "--device", device))
        assert {check["job"] for check in demo["checks"]} == {1, 2, 3, 4, 5}
        assert all(check["ok"] for check in demo["checks"])
    product = "import ballast as bl; a = bl.ones((300, 300), device='cpu'); assert (a @ a)[7, 9].item() == 300"
    expect_private_openblas(environment / "bin" / "python", "-c", product, folder=environment)
