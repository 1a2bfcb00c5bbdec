from user import expect_command_line, new_environment

from toolchain.places import ROOT


def test_pip_installs_the_last_commit_from_its_url(home):
    expect_command_line(new_environment(home / "venv", f"ballast-blas @ git+{ROOT.as_uri()}"))
