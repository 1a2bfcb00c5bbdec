import os
import subprocess
import sys
import textwrap

import pytest

import ballast as bl


def open_or_skip(name):
    try:
        return bl.device(name)
    except bl.UnavailableError as error:
        if name.partition(":")[0] in os.environ.get("BALLAST_REQUIRE", "").split(","):
            raise
        pytest.skip(str(error).partition(". ")[0])


@pytest.fixture(params=os.environ.get("BALLAST_TEST_DEVICES", "cpu,opencl,cuda").split(","))
def device(request):
    """Each back end in turn. What does not depend on one is tested on the CPU alone, since kernels take time."""
    return open_or_skip(request.param)


@pytest.fixture
def opencl():
    return open_or_skip("opencl")


@pytest.fixture
def cuda():
    return open_or_skip("cuda")


@pytest.fixture(autouse=True)
def cpu_by_default(monkeypatch):
    monkeypatch.setenv("BALLAST_DEVICE", "cpu")


@pytest.fixture
def run_python():
    """Runs code, or else arguments, in a new interpreter, and returns the finished process."""

    def run(code=None, *arguments, **variables):
        command = [sys.executable, "-B", *(["-c", textwrap.dedent(code)] if code else []), *arguments]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=300)

    return run
