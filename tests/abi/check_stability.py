"""Fails if the C ABI has lost or changed anything in baseline.txt, or if the library exports or needs too much."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BASELINE = Path(__file__).with_name("baseline.txt")
INCLUDE = Path(__file__).parents[2] / "capi" / "include"
SYSTEM_LIBRARIES = re.compile(r"(lib(c|m|dl|pthread|gcc_s|stdc\+\+)|ld-linux[-\w]*)\.so\.\d+")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def measured(header: str, compiler: str) -> list[str]:
    """Constants and layouts as a compiler sees them, in a program that also shows the header to be strict C99."""
    names = re.findall(r"^  (BALLAST_\w+) = ", header, re.M) + re.findall(r"^#define (BALLAST_\w+) [(\d]", header, re.M)
    facts = [(f"constant {name} =", name) for name in names]
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.S):
        facts.append((f"struct {struct} has size", f"sizeof({struct})"))
        for c_type, field, extent in re.findall(r"(\w+) (\w+)(\[\w+\])?;", body):
            facts.append((f"field {c_type} {struct}.{field}{extent} at", f"offsetof({struct}, {field})"))
    statements = "".join(f'printf("{words} %ld\\n", (long)({value}));\n' for words, value in facts)
    includes = "".join(f"#include <{name}>\n" for name in ("ballast/ballast.h", "stddef.h", "stdio.h"))
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "facts.c"), Path(folder, "facts")
        source.write_text(f"{includes}int main(void) {{\n{statements}return 0;\n}}\n")
        strict = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Wstrict-prototypes", "-Werror"]
        output_of(compiler, *strict, "-I", INCLUDE, source, "-o", program)
        return output_of(program).splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--compiler", default="cc")
    parser.add_argument("--add", action="store_true", help="append what is new to the baseline")
    arguments = parser.parse_args()

    header = re.sub(r"/\*.*?\*/", "", (INCLUDE / "ballast" / "ballast.h").read_text(encoding="utf-8"), flags=re.S)
    prototypes = [" ".join(text.split()) for text in re.findall(r"^BALLAST_API (.*?);", header, re.M | re.S)]
    dynamic = output_of("readelf", "--dynamic", arguments.library)
    current = [
        *(f"soname {name}" for name in re.findall(r"\(SONAME\).*\[(.*)\]", dynamic)),
        *re.findall(r"^(typedef (?!struct).*);", header, re.M),
        *measured(header, arguments.compiler),
        *(f"function {prototype}" for prototype in prototypes),
    ]
    baseline = BASELINE.read_text(encoding="utf-8").splitlines()
    new = [line for line in current if line not in baseline]
    declared = set(re.findall(r"(ballast_\w+)\(", " ".join(prototypes)))
    exported = set(output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", arguments.library).split())
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)

    faults = [f"removed or changed: {line}" for line in baseline if line not in current]
    faults += [f"declared but not exported: {name}" for name in sorted(declared - exported)]
    faults += [f"exported but not declared: {name}" for name in sorted(exported - declared)]
    faults += [f"linked, but must be opened on use: {name}" for name in needed if not SYSTEM_LIBRARIES.fullmatch(name)]
    if arguments.add and not faults:
        BASELINE.write_text("".join(f"{line}\n" for line in baseline + new), encoding="utf-8")
    else:
        faults += [f"new, so run this with --add: {line}" for line in new]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(current)} facts hold, and exactly the header's {len(declared)} functions are exported")


if __name__ == "__main__":
    main()
