"""The pieces of a Java source file."""

import html
import textwrap
from collections.abc import Iterable

from .spec import NOTICE


def source_file(name: str, declaration: str) -> dict[str, str]:
    return {f"{name}.java": f"// {NOTICE}\npackage ballast;\n\n{declaration}\n"}


def block(header: str, members: Iterable[str], separator: str = "\n\n") -> str:
    return f"{header} {{\n{textwrap.indent(separator.join(members), '  ')}\n}}"


def method(signature: str, *statements: str) -> str:
    return block(signature, statements, "\n")


def javadoc(*paragraphs: str, tags: Iterable[str] = ()) -> str:
    """Takes plain text, with `code` in backticks."""
    lines = [*textwrap.wrap(_markup(paragraphs[0]), 112)]
    for paragraph in paragraphs[1:]:
        lines += ["", *textwrap.wrap("<p>" + _markup(paragraph), 112)]
    if wrapped := [line for tag in tags for line in textwrap.wrap(_markup(tag), 112, subsequent_indent="    ")]:
        lines += ["", *wrapped]
    if len(lines) == 1:
        return f"/** {lines[0]} */\n"
    return "/**\n" + "".join(f" * {line}".rstrip() + "\n" for line in lines) + " */\n"


def _markup(text: str) -> str:
    pieces = html.escape(text, quote=False).replace(" @ ", " &#64; ").split("`")
    return "".join(f"<code>{piece}</code>" if at % 2 else piece for at, piece in enumerate(pieces))
