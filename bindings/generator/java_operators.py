"""The operators and functions of the expression language, as methods of an array and of a traced value."""

import re

from .java_source import javadoc, method

_OPERAND = re.compile(r"\b[ab]\b")

# A method's name, and what it is in an expression. `a` is the receiver.
_ARITHMETIC = {
    "plus": "a + b",
    "minus": "a - b",
    "times": "a * b",
    "div": "a / b",
    "floorDiv": "a // b",
    "mod": "a % b",
    "pow": "a ** b",
    "minimum": "min(a, b)",
    "maximum": "max(a, b)",
    "and": "a & b",
    "or": "a | b",
    "xor": "a ^ b",
    "shiftLeft": "a << b",
    "shiftRight": "a >> b",
    "atan2": "atan2(a, b)",
    "hypot": "hypot(a, b)",
    "copySign": "copysign(a, b)",
    "negate": "-a",
    "invert": "~a",
} | {
    name: f"{name}(a)"
    for name in (
        *("abs", "sign", "conj", "floor", "ceil", "trunc", "round", "sqrt", "rsqrt", "cbrt", "erf"),
        *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p"),
        *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    )
}
_TESTS = {
    "lessThan": "a < b",
    "atMost": "a <= b",
    "greaterThan": "a > b",
    "atLeast": "a >= b",
    "equalTo": "a == b",
    "notEqualTo": "a != b",
    "isNaN": "isnan(a)",
    "isInfinite": "isinf(a)",
    "isFinite": "isfinite(a)",
    "not": "!a",
}


def array_operators() -> list[str]:
    methods = []
    for name, formula in (_ARITHMETIC | _TESTS).items():
        summary = f"Computes `{formula}` for each element `a` of this array."
        for operand in _operands(formula, "NDArray"):
            text, inputs = (f"a, b => {formula}", "this, b") if operand else (f"a => {formula}", "this")
            body = f'return Lambda.of("{text}").map({inputs});'
            methods.append(_method("NDArray", name, operand, summary, "a new array", body))
    return methods


def expression_operators() -> list[str]:
    methods = []
    for result, table in (("Expr", _ARITHMETIC), ("Condition", _TESTS)):
        for name, formula in table.items():
            summary = f"Stands for `{formula}`, where `a` is this value."
            pattern = _OPERAND.sub("#", formula)
            for operand in _operands(formula, "Expr"):
                inputs = {"Expr": "this, b", "Number": "this, Expr.of(b)", None: "this"}[operand]
                body = f'return new {result}("{pattern}", {inputs});'
                methods.append(_method(result, name, operand, summary, "the result", body))
    return methods


def _operands(formula: str, own_type: str) -> list[str | None]:
    return [own_type, "Number"] if "b" in _OPERAND.findall(formula) else [None]


def _method(result: str, name: str, operand: str | None, summary: str, returned: str, body: str) -> str:
    tags = [*(["@param b the other operand"] if operand else []), f"@return {returned}"]
    declaration = f"{operand} b" if operand else ""
    return javadoc(summary, tags=tags) + method(f"public final {result} {name}({declaration})", body)
