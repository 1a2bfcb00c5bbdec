"""The command line. Each command makes a report of plain data, which is shown as text or as JSON."""

import argparse
import json
import sys
from collections.abc import Sequence

import ballast as bl

from . import bench, demo, info, selftest


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ballast", description="Dense linear algebra on CUDA, OpenCL and the CPU.")
    parser.add_argument("--version", action="version", version=f"ballast {bl.__version__}")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    commands = parser.add_subparsers(required=True, title="commands", metavar="COMMAND")
    for module in (info, demo, selftest, bench):
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        command.set_defaults(command=module)
        command.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print the report as JSON")
        if module is not info:
            command.add_argument(
                "--device", action="append", metavar="NAME", help="such as cpu or cuda:0; by default, every device"
            )
        if module is selftest:
            command.add_argument(
                "--timeout", type=float, default=120, metavar="SECONDS", help="for each device (default: 120)"
            )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0, or 1 if a check failed or a device could not be used."""
    options = _parser().parse_args(arguments)
    try:
        report = options.command.run(options, (lambda line: None) if options.json else _show)
    except bl.Error as error:
        report = {"ok": False, "error": str(error)}
        print(f"ballast: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    if options.json:
        print(json.dumps(report, indent=2))
    return 0 if report["ok"] else 1


def _show(line: str) -> None:
    print(line, flush=True)
