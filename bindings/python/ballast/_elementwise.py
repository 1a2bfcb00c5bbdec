"""The functions of the expression language, on arrays and on traced values, under our names and NumPy's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _expressions, _native, _tracing
from ._device import Device, Stream
from ._dtypes import host_number
from .errors import ArgumentTypeError, TraceError

if TYPE_CHECKING:
    from ._array import Array

__all__ = [
    "abs",
    "acos",
    "asin",
    "atan",
    "atan2",
    "cbrt",
    "ceil",
    "clip",
    "conj",
    "copysign",
    "cos",
    "cosh",
    "erf",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "fmod",
    "hypot",
    "imag",
    "isfinite",
    "isinf",
    "isnan",
    "ldexp",
    "log",
    "log1p",
    "log2",
    "log10",
    "logb",
    "make_complex",
    "maximum",
    "minimum",
    "pow",
    "real",
    "round",
    "rsqrt",
    "sign",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
    "where",
]  # fmt: skip


class Elementwise:
    """A function of each element: a map on arrays, part of the expression in a lambda, and a number on numbers."""

    def __init__(self, name: str, form: str, doc: str | None = None) -> None:
        self.__name__, self.__doc__ = name, doc
        self._form = form
        self._parameters = "xyz"[: form.count("{}")]
        self._text = f"{', '.join(self._parameters)} => {form.format(*self._parameters)}"

    def __call__(self, *operands: Any, out: Array | None = None, stream: Stream | None = None) -> Any:
        if len(operands) != len(self._parameters):
            raise ArgumentTypeError(f"{self.__name__}: takes {len(self._parameters)} operands, not {len(operands)}")
        if _is_traced(operands):
            if out is not None or stream is not None:
                raise TraceError(f"{self.__name__}: inside a lambda, `out` and `stream` mean nothing")
            return self._traced(*operands)
        if out is None and isinstance(operands[0], _native.ArrayBase):
            return _native.map_new(self._text, operands, (), stream)
        if out is None and all(host_number(operand) is not None for operand in operands):
            return _native.map_new(self._text, operands, (), Device("cpu").default_stream).item()
        return _expressions.map(self._text, *operands, out=out, stream=stream)

    def _traced(self, *operands: Any) -> Any:
        branches = operands[1:]
        if self.__name__ == "where" and all(isinstance(branch, tuple) for branch in branches):
            if len(branches[0]) != len(branches[1]):
                raise TraceError(f"where: the branches have {len(branches[0])} and {len(branches[1])} components")
            return tuple(self._traced(operands[0], *pair) for pair in zip(*branches, strict=True))
        return _tracing.Traced(self._form, *operands)

    def __repr__(self) -> str:
        return f"ballast.{self.__name__}"


abs = Elementwise("abs", "abs({})", "The magnitude.")
sign = Elementwise("sign", "sign({})", "-1, 0 or 1; for a complex value, its direction.")
sqrt = Elementwise("sqrt", "sqrt({})", "The square root.")
rsqrt = Elementwise("rsqrt", "rsqrt({})", "1 / sqrt(x).")
cbrt = Elementwise("cbrt", "cbrt({})", "The cube root.")
floor = Elementwise("floor", "floor({})", "Rounds down.")
ceil = Elementwise("ceil", "ceil({})", "Rounds up.")
trunc = Elementwise("trunc", "trunc({})", "Rounds towards zero.")
round = Elementwise("round", "round({})", "Rounds to the nearest whole number, and halves to even.")
isnan = Elementwise("isnan", "isnan({})", "Whether it is NaN.")
isinf = Elementwise("isinf", "isinf({})", "Whether it is infinite.")
isfinite = Elementwise("isfinite", "isfinite({})", "Whether it is neither NaN nor infinite.")
real = Elementwise("real", "real({})", "The real part.")
imag = Elementwise("imag", "imag({})", "The imaginary part.")
conj = Elementwise("conj", "conj({})", "The complex conjugate.")
exp = Elementwise("exp", "exp({})", "e ** x.")
exp2 = Elementwise("exp2", "exp2({})", "2 ** x.")
expm1 = Elementwise("expm1", "expm1({})", "exp(x) - 1, accurate near 0.")
log = Elementwise("log", "log({})", "The natural logarithm.")
log2 = Elementwise("log2", "log2({})", "The logarithm to base 2.")
log10 = Elementwise("log10", "log10({})", "The logarithm to base 10.")
log1p = Elementwise("log1p", "log1p({})", "log(1 + x), accurate near 0.")
logb = Elementwise("logb", "logb({})", "The binary exponent.")
sin = Elementwise("sin", "sin({})", "The sine.")
cos = Elementwise("cos", "cos({})", "The cosine.")
tan = Elementwise("tan", "tan({})", "The tangent.")
asin = Elementwise("asin", "asin({})", "The inverse sine.")
acos = Elementwise("acos", "acos({})", "The inverse cosine.")
atan = Elementwise("atan", "atan({})", "The inverse tangent.")
sinh = Elementwise("sinh", "sinh({})", "The hyperbolic sine.")
cosh = Elementwise("cosh", "cosh({})", "The hyperbolic cosine.")
tanh = Elementwise("tanh", "tanh({})", "The hyperbolic tangent.")
erf = Elementwise("erf", "erf({})", "The error function.")
maximum = Elementwise("maximum", "max({}, {})", "The larger of two. NaN wins.")
minimum = Elementwise("minimum", "min({}, {})", "The smaller of two. NaN wins.")
copysign = Elementwise("copysign", "copysign({}, {})", "The magnitude of x with the sign of y.")
fmod = Elementwise("fmod", "fmod({}, {})", "The remainder that has the sign of x.")
pow = Elementwise("pow", "pow({}, {})", "x ** y.")
hypot = Elementwise("hypot", "hypot({}, {})", "sqrt(x*x + y*y), without overflow.")
atan2 = Elementwise("atan2", "atan2({}, {})", "The angle of the point with ordinate x and abscissa y.")
ldexp = Elementwise("ldexp", "ldexp({}, {})", "x * 2 ** y.")
make_complex = Elementwise("make_complex", "complex({}, {})", "x + y * 1j.")
clip = Elementwise("clip", "clamp({}, {}, {})", "clip(x, low, high) is x, kept between the two.")
where = Elementwise(
    "where", "({} ? {} : {})", "where(c, a, b) is a where c is true, else b. In a lambda, a and b may be tuples."
)

_NUMPY_OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//", "remainder": "%",
    "bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^", "left_shift": "<<", "right_shift": ">>",
    "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "==", "not_equal": "!=",
    "logical_and": "&&", "logical_or": "||",
}  # fmt: skip
_NUMPY_FORMS = {name: f"({{}} {symbol} {{}})" for name, symbol in _NUMPY_OPERATORS.items()} | {
    "negative": "(-{})", "positive": "(+{})", "invert": "(~{})", "logical_not": "(!{})", "square": "({} ** 2)",
    "logical_xor": "(bool({}) != bool({}))",
}  # fmt: skip
_NUMPY_FUNCTIONS = (
    {name: Elementwise(name, form) for name, form in _NUMPY_FORMS.items()}
    | {name: globals()[name] for name in __all__}
    | {"absolute": abs, "fabs": abs, "rint": round, "conjugate": conj, "power": pow}
    | {"arcsin": asin, "arccos": acos, "arctan": atan, "arctan2": atan2}
)


def apply_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return apply_numpy(ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}", inputs, options)


def apply_numpy(name: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """NumPy's function of that name, on the device. No array moves to the host without being asked."""
    function: Any = _native.matmul if name == "matmul" else _NUMPY_FUNCTIONS.get(name)
    (out,) = options.pop("out", (None,))[:1]
    if function is not None and not options:
        return function(*inputs, out=out)
    call = f"numpy.{name}" + "".join(f" with {option}=" for option in options)
    if _is_traced(inputs):
        raise TraceError(f"{call} cannot be traced: expressions have no such function")
    raise ArgumentTypeError(f"{call} does not run on a device: call numpy() on the array first")


def _is_traced(operands: tuple[Any, ...]) -> bool:
    for operand in operands:  # noqa: SIM110 (a generator would take as long as a small map)
        if isinstance(operand, _tracing.Traced):
            return True
    return False
