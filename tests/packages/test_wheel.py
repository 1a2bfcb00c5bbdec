import re
import shutil
import tomllib

import pytest
from contents import expect_oldest_system, expect_self_contained, needs_old_host, unzip
from user import expect_command_line, new_environment, run

from toolchain.installers import read_list
from toolchain.packages import version, wheel
from toolchain.places import BUILD, ROOT

PACKER = wheel


@pytest.fixture(scope="module")
def file(dist):
    (found,) = dist.glob(f"ballast_blas-{version()}-*manylinux*.whl")
    return found


@pytest.fixture(scope="module")
def unpacked(file, home):
    return unzip(file, home / "unpacked")


@pytest.fixture(scope="module")
def environment(file, home):
    return new_environment(home / "venv", file)


def test_contents(unpacked):
    expect_self_contained(unpacked)
    for name in ("py.typed", "_native.pyi", "dask.py", "LICENSE-pybind11.txt"):
        assert (unpacked / "ballast" / name).is_file()
    (metadata,) = unpacked.glob("*.dist-info/METADATA")
    assert re.findall("Provides-Extra: (.*)", metadata.read_text()) == ["cuda12", "cuda13", "dask"]


@needs_old_host
def test_symbol_versions(file, unpacked):
    assert file.name.endswith("manylinux_2_34_x86_64.whl")
    expect_oldest_system(unpacked)


def test_pip_builds_with_the_versions_that_are_tested():
    requires = tomllib.loads((ROOT / "pyproject.toml").read_text())["build-system"]["requires"]
    assert set(requires) <= {pin for purpose in ("build", "cuda", "package") for pin in read_list(f"wheels-{purpose}")}


def test_command_line(environment):
    expect_command_line(environment)


def search_for_nvrtc(home, environment, package_parent, **variables):
    """With the stand-in for a driver, and no NVRTC anywhere, the error lists every place that was tried."""
    driver = home / "driver"
    driver.mkdir(exist_ok=True)
    shutil.copy(BUILD / "cuda-standin" / "libcuda.so.1", driver)
    program = """if True:
        import ballast as bl
        try:
            bl.map("x => x * x", bl.empty(3, device="cuda:0"))
        except bl.Error as error:
            print(error)
        """
    variables |= {"LD_LIBRARY_PATH": str(driver), "PYTHONPATH": str(package_parent), "XDG_CACHE_HOME": str(home)}
    message = run(environment / "bin" / "python", "-c", program, **variables)
    if not message:
        pytest.skip("this machine has a CUDA toolkit")
    return message


def test_looks_for_cuda_in_wheels_beside_it_and_in_the_active_environment(home, environment, unpacked):
    message = search_for_nvrtc(home, environment, unpacked, VIRTUAL_ENV=str(environment))
    for folder in (unpacked, *environment.glob("lib/python3*/site-packages")):
        assert f"{folder}/nvidia/cu13/lib/libnvrtc.so.13" in message
        assert f"{folder}/nvidia/cuda_nvrtc/lib/libnvrtc.so.12" in message


def test_does_not_look_for_cuda_where_every_user_can_write(home, environment, file):
    public = unzip(file, home / "public")
    public.chmod(0o1777)
    message = search_for_nvrtc(home, environment, public)
    assert "/usr/local/cuda" in message
    assert str(public) not in message
