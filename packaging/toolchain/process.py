"""Starting other programs. Set-up keeps off stdin and stdout, which belong to the user's own program."""

import fcntl
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .places import DOTNET_ROOT, PYTHON_PACKAGES, ROOT, VENV

Word = str | Path


class Failure(Exception):
    """Ends the command with a message and no traceback."""


def say(message: str) -> None:
    print(f"run: {message}", file=sys.stderr, flush=True)


def spell(*command: Word) -> str:
    return shlex.join(map(str, command))


def environment() -> dict[str, str]:
    """The caller's environment, with our tools first on PATH and the current build importable."""
    env = dict(os.environ)

    def prepend(name: str, folder: Path) -> None:
        env[name] = os.pathsep.join(filter(None, [str(folder), env.get(name)]))

    if DOTNET_ROOT.is_dir():
        env["DOTNET_ROOT"] = str(DOTNET_ROOT)
        env["DOTNET_LTTNG"] = "0"  # conda-forge's runtime comes without the tracing library
        prepend("PATH", DOTNET_ROOT)
    prepend("PATH", VENV / "bin")
    prepend("PYTHONPATH", PYTHON_PACKAGES)
    return env | {
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_NOLOGO": "1",
        # Build servers would outlive the command and hold its pipes and locks open.
        "MSBUILDDISABLENODEREUSE": "1",
        "UseSharedCompilation": "false",
    }


def call(*command: Word, **variables: str) -> None:
    """Runs a step of the set-up in the checkout's root, with its output on stderr."""
    env = environment() | variables
    status = subprocess.call(command, cwd=ROOT, env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if status != 0:
        raise Failure(f"this failed with status {status}: {spell(*command)}")


def capture(*command: Word, **variables: str) -> subprocess.CompletedProcess[str]:
    env = environment() | variables
    return subprocess.run(
        command, cwd=ROOT, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="surrogateescape"
    )


def output_of(*command: Word) -> str:
    result = capture(*command)
    if result.returncode != 0:
        raise Failure(f"this failed with status {result.returncode}: {spell(*command)}\n{result.stdout}{result.stderr}")
    return result.stdout


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes commands that run at the same time take turns at changing `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "run.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
