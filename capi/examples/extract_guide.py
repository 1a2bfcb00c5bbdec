"""Writes one program that runs each C block of the guides."""

import re
import sys
from pathlib import Path

*guides, target = map(Path, sys.argv[1:])
text = "".join(guide.read_text(encoding="utf-8") for guide in guides)
blocks = "".join(f"{{\n{block}}}\n" for block in re.findall(r"(?s)```c\n(.*?)```", text))
start = '#include "example.h"\nint main(int argc, char** argv) {\nballast_device device = open_device(argc, argv);\n'
target.write_text(f"{start}{blocks}return 0;\n}}\n", encoding="utf-8")
