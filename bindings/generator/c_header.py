"""ballast.h, which is committed in capi/include."""

import textwrap

from .c_types import arguments_of, prototype
from .spec import FOLDER, GROUPS, NOTICE, Enum, Function, Spec

_WIDTH = 120


def generate(spec: Spec) -> dict[str, str]:
    parts = [_enum(enum) for enum in spec.enums.values()]
    parts.append((FOLDER / "types.h").read_text(encoding="utf-8").strip())
    parts += [_declaration(function, documented=True) for function in spec.functions]
    for group, (title, _) in GROUPS.items():
        parts.append(f"/* ---- {title} ---- */")
        for routine in spec.routines:
            if routine.group == group:
                parts += [_declaration(each, documented=each is routine.into) for each in routine.functions]
    body = "\n\n".join(parts)
    return {
        "ballast/ballast.h": f"""/* {NOTICE} */
/* clang-format off */
#ifndef BALLAST_BALLAST_H
#define BALLAST_BALLAST_H

#include <stdint.h>

#ifdef __GNUC__
#define BALLAST_API __attribute__((visibility("default")))
#else
#define BALLAST_API
#endif

#ifdef __cplusplus
extern "C" {{
#endif

{body}

#ifdef __cplusplus
}}
#endif

#endif
"""
    }


def _enum(enum: Enum) -> str:
    members = "\n".join(f"  {member.constant} = {member.value}, /**< {member.doc} */" for member in enum.members)
    return f"/** {enum.doc} */\ntypedef int32_t ballast_{enum.name};\nenum {{\n{members}\n}};"


def _declaration(function: Function, documented: bool) -> str:
    lines = textwrap.wrap(function.doc, _WIDTH - 7)
    for parameter in function.parameters if documented else ():
        if parameter.type not in ("any_stream", "fold"):
            text = f"@param {arguments_of(parameter)[0].name} {parameter.doc}"
            lines += textwrap.wrap(text, _WIDTH - 7, subsequent_indent="  ")
    comment = "/** " + "\n *  ".join(lines) + " */"
    # An argument's type and name stay on one line.
    pieces = f"BALLAST_API {prototype(function)};".replace(" ", "~").replace(",~", ", ")
    code = textwrap.fill(pieces, _WIDTH, subsequent_indent="    ", break_long_words=False).replace("~", " ")
    return f"{comment}\n{code}"
