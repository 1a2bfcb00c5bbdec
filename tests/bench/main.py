"""Times Ballast beside its peers, on every device found. The exit status is 1 if any results disagree."""

import argparse
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help='a regular expression, such as "cpu.*trsm"')
    parser.add_argument("--sweep", action="store_true", help="every routine and language, on the CPU, worst first")
    parser.add_argument("--seed", type=int, default=1, help="draws the sweep's shapes (default: 1)")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "bench", help="the folder for the results")
    options = parser.parse_args()

    # Idle workers would otherwise spin for 0.1 to 0.2 s, into a rival's turn. These make it about a millisecond, and
    # are read when a library is loaded.
    os.environ.update(OPENBLAS_THREAD_TIMEOUT="21", KMP_BLOCKTIME="1")
    sys.path.append(str(ROOT / "bindings"))
    sys.dont_write_bytecode = True
    import sweep
    import targets

    options.out.mkdir(parents=True, exist_ok=True)
    if options.sweep:
        return 0 if sweep.run(options.filter, options.seed, options.out) else 1
    return 0 if targets.run(options.filter, options.out) else 1


if __name__ == "__main__":
    sys.exit(main())
