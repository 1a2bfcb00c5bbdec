import shutil

import pytest

from toolchain.packages import pack

pytest.register_assert_rewrite("contents", "user")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Where the user works: outside the checkout, in a path with a space."""
    folder = tmp_path_factory.mktemp("user") / "with space"
    folder.mkdir()
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def dist(request, home):
    """The folder with the files that the module's PACKER makes."""
    folder = home / "dist"
    folder.mkdir()
    pack(request.module.PACKER, folder)
    return folder
