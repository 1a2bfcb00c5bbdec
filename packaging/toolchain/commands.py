"""Usage: ./run COMMAND

  demo                        the five jobs, checked and timed, on every device found
  python [ARGS]               Python, with the current build importable
  test [--long] [CTEST ARGS]  every suite, in every language; --long adds slow ones, sanitizers and fuzzers
  bench [--sweep] [FILTER]    Ballast beside its peers; --sweep times every routine from every language
  package                     the wheel, the jar, the NuGet package and the C archive, in dist/
  gpu-bundle                  one archive that tests and times this build on a GPU host with no network
  lint                        formatting and static checks

Each command says what it will install, builds what it needs, and is quick when nothing has changed.
Tools go in ${XDG_CACHE_HOME:-~/.cache}/ballast-dev, and the build in build/release.
"""

import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from gpu import pack

from . import needs
from .build import build
from .installers import ensure
from .lint import run_linters
from .packages import pack_all
from .places import BUILD, DIST, PEERS, PYTHON, ROOT
from .process import Failure, Word, environment, say


def become(env: dict[str, str], *command: Word) -> NoReturn:
    """Hands the process over, so that signals, the working directory and the exit status are the program's own."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
    os.execvpe(command[0], command, env)


def python(args: list[str]) -> None:
    ensure(needs.to_build())
    build("ballast_python", quiet=True)
    become(environment(), PYTHON, *args)


def demo(args: list[str]) -> None:
    python(["-P", "-m", "ballast", "demo", *args])


def ctest_selection(args: list[str]) -> list[str]:
    """Leaves out the label `long` unless asked. CTest intersects repeated -LE options, so the user's is widened."""
    if "--long" in args:
        return [arg for arg in args if arg != "--long"]
    excludes = [before in ("-LE", "--label-exclude") for before in ["", *args][:-1]]
    if not any(excludes):
        return ["-LE", "^long$", *args]
    return [f"^long$|{arg}" if exclude else arg for arg, exclude in zip(args, excludes, strict=True)]


def test(args: list[str]) -> None:
    ensure(needs.to_test_long() if "--long" in args else needs.to_test())
    build("all", require_all=True)
    env = {"BALLAST_REQUIRE": "cpu,opencl"} | environment()
    become(env, "ctest", "--test-dir", BUILD, "--output-on-failure", "--no-tests=error", "-j2", *ctest_selection(args))


def bench(args: list[str]) -> None:
    ensure(needs.to_bench())
    build("ballast_bench", quiet=True)
    # These override OpenBLAS's own choice of kernels, which can halve its speed, for us and for the peers.
    env = {
        name: value for name, value in environment().items() if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    }
    become(env, PEERS / "bin" / "python", "-s", ROOT / "tests" / "bench" / "main.py", *args)


def package(args: list[str]) -> None:
    if args:
        raise Failure("package takes no arguments")
    ensure(needs.to_test())
    build("ballast_packaged", require_all=True, quiet=True)
    print(*pack_all(DIST), sep="\n")


def gpu_bundle(args: list[str]) -> None:
    if args:
        raise Failure("gpu-bundle takes no arguments")
    ensure(needs.to_test())
    for target in pack.TARGETS:
        build(target, require_all=True, quiet=True)
    print(pack.pack())


def lint(args: list[str]) -> None:
    if args:
        raise Failure("lint takes no arguments")
    ensure(needs.to_lint())
    build("all", require_all=True, quiet=True)  # the linters read generated headers and modules
    run_linters()


COMMANDS: dict[str, Callable[[list[str]], None]] = {
    command.__name__.replace("_", "-"): command for command in (demo, python, test, bench, package, gpu_bundle, lint)
}


def main(args: list[str]) -> int:
    name = args[0] if args else None
    if name in ("help", "-h", "--help"):
        print(__doc__, end="")
        return 0
    if name not in COMMANDS:
        print(__doc__, end="", file=sys.stderr)
        return 2
    try:
        COMMANDS[name](args[1:])
    except (Failure, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
