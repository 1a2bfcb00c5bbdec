"""The values that a Python lambda is called with, once, to find out what it computes."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from . import _elementwise, _native
from ._dtypes import DTypeLike, Number, dtype_of, host_number
from .errors import TraceError

if TYPE_CHECKING:
    import numpy as np

    from ._array import Array

__all__ = ["Traced", "count", "index"]

Operand: TypeAlias = "Traced | Array | Number"

_serials = itertools.count()


def _binary(symbol: str, *, swapped: bool = False) -> Callable[[Traced, Operand], Traced]:
    form = f"({{}} {symbol} {{}})"
    return lambda self, other: Traced(form, other, self) if swapped else Traced(form, self, other)


def _unary(form: str) -> Callable[[Traced], Traced]:
    return lambda self: Traced(form, self)


def _refusal(what: str, remedy: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object, **options: object) -> NoReturn:
        raise TraceError(f"{what} cannot be traced, because the lambda runs once for all elements: {remedy}")

    return refuse


class Traced:
    """Stands for every element at once. Operators and Ballast's or NumPy's elementwise functions work on it."""

    __slots__ = ("form", "operands", "serial")

    def __init__(self, form: str, *operands: object) -> None:
        self.form = form
        for operand in operands:
            if type(operand) not in _PLAIN_OPERANDS:
                operands = tuple(map(checked_operand, operands))
                break
        self.operands: tuple[Any, ...] = operands
        self.serial = next(_serials)  # after those of its operands

    __add__, __radd__ = _binary("+"), _binary("+", swapped=True)
    __sub__, __rsub__ = _binary("-"), _binary("-", swapped=True)
    __mul__, __rmul__ = _binary("*"), _binary("*", swapped=True)
    __truediv__, __rtruediv__ = _binary("/"), _binary("/", swapped=True)
    __floordiv__, __rfloordiv__ = _binary("//"), _binary("//", swapped=True)
    __mod__, __rmod__ = _binary("%"), _binary("%", swapped=True)
    __and__, __rand__ = _binary("&"), _binary("&", swapped=True)
    __or__, __ror__ = _binary("|"), _binary("|", swapped=True)
    __xor__, __rxor__ = _binary("^"), _binary("^", swapped=True)
    __lshift__, __rlshift__ = _binary("<<"), _binary("<<", swapped=True)
    __rshift__, __rrshift__ = _binary(">>"), _binary(">>", swapped=True)
    __rpow__ = _binary("**", swapped=True)
    __lt__, __le__, __gt__, __ge__ = _binary("<"), _binary("<="), _binary(">"), _binary(">=")
    __eq__, __ne__ = _binary("=="), _binary("!=")  # type: ignore[assignment]
    __neg__, __pos__, __invert__, __abs__ = _unary("(-{})"), _unary("(+{})"), _unary("(~{})"), _unary("abs({})")
    __floor__, __ceil__, __trunc__ = _unary("floor({})"), _unary("ceil({})"), _unary("trunc({})")
    conjugate = conj = _unary("conj({})")

    __bool__ = _refusal(
        "`if`, `while`, `and`, `or`, `not`, `in`, a chained comparison, or the builtin `max`, `min` or `sorted`",
        "use ballast.where(c, a, b), the operators &, | and ~, or ballast.maximum and ballast.minimum",
    )
    __float__ = __complex__ = _refusal(
        "`float()`, `complex()` or a function of `math`, such as `math.sqrt`,",
        "use ballast.sqrt and its kin, or x.astype(dtype)",
    )
    __int__ = __index__ = _refusal("`int()`, `range()` or indexing by a value", "use x.astype(dtype) or ballast.where")
    __hash__ = _refusal("Looking a value up in a set or a dict", "use ballast.where")
    __array__ = _refusal("Putting a value in a NumPy array", "use a tuple")
    __iter__ = __len__ = _refusal("Unpacking a value not known to be a tuple", "index it, or give a tuple as identity")
    __matmul__ = __rmatmul__ = __divmod__ = __rdivmod__ = _refusal("`@` or `divmod`", "use *, // and %")

    def __pow__(self, exponent: Operand) -> Traced:
        number = host_number(exponent)
        # In the text, core can turn a small whole exponent into products.
        if type(number) is int and abs(number) <= 9:
            return Traced(f"({{}} ** {number})", self)
        return Traced("({} ** {})", self, exponent)

    def __round__(self, digits: None = None) -> Traced:
        if digits is not None:
            raise TraceError("`round` with digits cannot be traced: scale the value, round it and scale it back")
        return Traced("round({})", self)

    def __getitem__(self, component: int) -> Traced:
        raise TraceError("Indexing cannot be traced, because the value is one element: pass a view as another input")

    @property
    def real(self) -> Traced:
        """The real part."""
        return Traced("real({})", self)

    @property
    def imag(self) -> Traced:
        """The imaginary part."""
        return Traced("imag({})", self)

    def astype(self, dtype: DTypeLike) -> Traced:
        """A cast."""
        return Traced(f"{dtype_of(dtype)}({{}})", self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _elementwise.apply_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: object, inputs: tuple[Any, ...], options: Any) -> Any:
        return _elementwise.apply_numpy(function.__name__, inputs, options)

    def __reduce__(self) -> tuple[Any, ...]:
        # A serial means nothing in another process.
        return type(self), (self.form, *self.operands)

    def __repr__(self) -> str:
        return "<a traced value>"


class Parameter(Traced):
    """Its form is its name."""

    __slots__ = ()


class Accumulator(Parameter):
    """A parameter that may be a tuple."""

    __slots__ = ()

    def __getitem__(self, component: int) -> Traced:
        if type(component) is not int:
            raise TraceError(f"a tuple's component must be chosen by an int, not by {type(component).__name__}")
        return Traced(f"{{}}[{component}]", self)


class Index(Traced):
    """The element's row-major position: in a reduction among the reduced axes, and in a scan along its axis."""

    __slots__ = ()

    def __call__(self, axis: int) -> Traced:
        """The element's coordinate on one axis."""
        return Traced(f"index({axis:d})")


def checked_operand(value: Any) -> Any:
    """A traced value, an array or a Python number. A tuple becomes one traced value."""
    if isinstance(value, Traced | _native.ArrayBase):
        return value
    if isinstance(value, tuple) and value:
        return checked_operand(value[0]) if len(value) == 1 else Traced(f"({', '.join(['{}'] * len(value))})", *value)
    number = host_number(value)
    if number is None:
        raise TraceError(f"a lambda can use numbers, tuples and arrays of rank 0, but not {type(value).__name__}")
    return number


_PLAIN_OPERANDS = frozenset((Traced, Parameter, Accumulator, Index, int, float))

index = Index("index")
"""In a lambda, the element's position; `index(k)` is its coordinate on axis k."""

count = Traced("count")
"""In a finish, how many elements were reduced."""
