import shutil

from user import expect_command_line, new_environment

from toolchain.places import ROOT

# No CMake, Ninja, SWIG, JDK or dotnet. The cache only saves time.
PROGRAMS = ("ar", "as", "c++", "cc", "ccache", "env", "git", "ld", "ranlib", "sh", "strip", "uname")


def test_pip_builds_the_last_commit_with_only_a_compiler(home):
    path = home / "bin"
    path.mkdir()
    for program in PROGRAMS:
        if found := shutil.which(program):
            (path / program).symlink_to(found)
    expect_command_line(new_environment(home / "venv", f"git+{ROOT.as_uri()}", PATH=str(path)))
