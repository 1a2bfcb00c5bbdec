"""Element types, and the host's numbers."""

import builtins
import enum
import numbers
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from .errors import DTypeError

__all__ = [
    "DType",
    "bfloat16",
    "bool_",
    "complex64",
    "complex128",
    "float16",
    "float32",
    "float64",
    "int32",
    "int64",
    "uint8",
    "uint32",
    "uint64",
]

DTypeLike: TypeAlias = str | type | np.dtype[Any]
Number: TypeAlias = complex | np.number[Any] | np.bool_
Dims: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


class DType(enum.StrEnum):
    """The type of an array's elements. It equals its name and NumPy's dtype, and NumPy takes it as one."""

    float16 = "float16"
    bfloat16 = "bfloat16"
    float32 = "float32"
    float64 = "float64"
    complex64 = "complex64"
    complex128 = "complex128"
    int32 = "int32"
    int64 = "int64"
    uint32 = "uint32"
    uint64 = "uint64"
    uint8 = "uint8"
    bool = "bool"

    @property
    def itemsize(self) -> int:
        """The bytes in one element."""
        return 2 if self is DType.bfloat16 else np.dtype(self.value).itemsize

    def __eq__(self, other: object) -> builtins.bool:
        return _find(other) is self

    def __ne__(self, other: object) -> builtins.bool:
        return _find(other) is not self

    def __hash__(self) -> int:
        return str.__hash__(self)

    def __repr__(self) -> str:
        return repr(self.value)


float16, bfloat16, float32, float64, complex64, complex128, int32, int64, uint32, uint64, uint8, bool_ = DType

_BY_NAME = {dtype.value: dtype for dtype in DType}
_BY_NUMPY = {np.dtype(dtype.value): dtype for dtype in DType if dtype is not bfloat16}


def _find(spelling: Any) -> DType | None:
    if isinstance(spelling, DType):
        return spelling
    if isinstance(spelling, str) and spelling in _BY_NAME:
        return _BY_NAME[spelling]
    if spelling is None:  # NumPy reads it as float64
        return None
    try:
        dtype = np.dtype(spelling)
    except (TypeError, ValueError, SyntaxError):
        return None
    return _BY_NUMPY.get(dtype) or _BY_NAME.get(dtype.name)


def dtype_of(spelling: object) -> DType:
    dtype = _find(spelling)
    if dtype is None:
        raise DTypeError(f"dtype is {spelling!r}, but must be one of {', '.join(DType)}")
    return dtype


def host_number(value: object) -> complex | None:
    """The Python number for any kind of scalar, or None."""
    if type(value) is float or type(value) is int:
        return value
    if type(value) is np.ndarray and value.ndim == 0:
        value = value[()]
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.timedelta64):  # NumPy counts it among the integers
        return None
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    return complex(value) if isinstance(value, numbers.Complex) else None
