"""The reference page, which is committed in docs/."""

from .spec import DTYPE_SETS, GROUPS, NOTICE, Parameter, Routine, Spec

_DTYPES = {
    "blas": "float32, float64, complex",
    "real": "real floats",
    "floats": "all floats",
    "ordered": "all but complex",
    "all": "all",
}


def generate(spec: Spec) -> dict[str, str]:
    lines = [
        f"<!-- {NOTICE} -->",
        "# Routines",
        "",
        "Every routine takes any view and a stream. A vector is an array's last axis and a matrix its last two;",
        "leading axes batch, and those of inputs broadcast. An output in brackets may be left out, and is then made.",
        'A routine marked "host" returns a number when it has one result and no output is given. "All floats" includes',
        "float16, bfloat16 and complex. [Numerics](numerics.md) has the rules that all of them follow.",
    ]
    for group, (title, _) in GROUPS.items():
        lines += ["", f"## {title}", "", "| Routine | What it does | Dtypes |", "|---|---|---|"]
        lines += [_row(routine) for routine in spec.routines if routine.group == group]
    lines += ["", "## Parameters", "", "| Parameter | Meaning | Routines |", "|---|---|---|"]
    users: dict[tuple[str, str], list[str]] = {}
    for routine in spec.routines:
        for parameter in routine.parameters:
            users.setdefault((parameter.name, _meaning(parameter, spec)), []).append(routine.name)
    lines += [f"| `{name}` | {doc} | {', '.join(names)} |" for (name, doc), names in sorted(users.items())]
    return {"routines.md": "\n".join(lines) + "\n"}


def _row(routine: Routine) -> str:
    parameters = ", ".join(_spelling(parameter) for parameter in routine.parameters)
    dtypes = next(_DTYPES[name] for name, members in DTYPE_SETS.items() if members == routine.dtypes)
    doc = routine.doc.replace("|", "\\|").replace("*", "\\*")
    return f"| `{routine.name}({parameters})`{' host' if routine.host else ''} | {doc} | {dtypes} |"


def _spelling(parameter: Parameter) -> str:
    if parameter.optional:
        return f"[{parameter.name}]"
    return parameter.name if parameter.default is None else f"{parameter.name}={str(parameter.default).lower()}"


def _meaning(parameter: Parameter, spec: Spec) -> str:
    if enum := spec.enums.get(parameter.type):
        return f"{parameter.doc} One of {', '.join(f'`{member.name}`' for member in enum.members)}."
    return parameter.doc
