"""Where things live. Tools are kept outside the checkout, so that a fresh clone finds them installed."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "release"
PYTHON_PACKAGES = BUILD / "python"
DIST = ROOT / "dist"
LISTS = Path(__file__).resolve().parent / "lists"

TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "ballast-dev"
VENV = TOOLS / "venv"
PYTHON = VENV / "bin" / "python"
DOTNET = TOOLS / "dotnet"
DOTNET_ROOT = DOTNET / "lib" / "dotnet"
PEERS = TOOLS / "peers"
TIDY_RESULTS = TOOLS / "clang-tidy"
