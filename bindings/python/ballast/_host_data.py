"""Host data, as users have it, made into a NumPy array that the C ABI can read."""

import functools
import sys
from typing import Any

import numpy as np
import numpy.typing as npt

from ._dtypes import DType
from .errors import ArgumentError, DTypeError, Error, OutOfMemoryError

_WIDENED = {"int8": "int32", "int16": "int32", "uint16": "uint32"}
_NAMES = {dtype.value for dtype in DType}


def to_numpy(data: object, wanted: DType | None) -> npt.NDArray[Any]:
    """Row-major, aligned, in the machine's byte order and of one of our dtypes, with no value changed."""
    if _hides_values(data):
        raise ArgumentError("asarray: data has masked elements, and an array has no mask: call filled() first")
    try:
        host = np.asarray(data)
        # NumPy infers float64 or object for large Python integers, and refuses those that a given dtype cannot hold.
        if wanted is not None and isinstance(data, list | tuple | range | int) and host.dtype.kind in "iufO":
            host = _from_python_numbers(data, host, wanted)
        dtype = _stored_as(host.dtype)
        if dtype is None:
            raise DTypeError(f"asarray: data of type {type(data).__name__} holds {host.dtype}, which no dtype can")
        if dtype.kind == "b":  # NumPy lets any byte stand for true
            return host.view("uint8").astype(bool, order="C")
        return host.astype(dtype, order="C", copy=not host.flags.aligned)
    except Error:
        raise
    except MemoryError as error:
        raise OutOfMemoryError(f"asarray: {error}") from None
    except (ValueError, OverflowError) as error:
        raise ArgumentError(f"asarray: {error}") from None
    except TypeError as error:
        raise DTypeError(f"asarray: {error}") from None


@functools.lru_cache(64)
def _stored_as(dtype: np.dtype[Any]) -> np.dtype[Any] | None:
    name = _WIDENED.get(dtype.name, dtype.name)
    if name == "bfloat16":  # NumPy has none, but other packages add it
        return dtype
    return np.dtype(name) if name in _NAMES else None


def _from_python_numbers(data: object, inferred: npt.NDArray[Any], wanted: DType) -> npt.NDArray[Any]:
    if inferred.dtype == object and not all(isinstance(each, int | float) for each in inferred.flat):
        return inferred
    if "int" in wanted:
        return np.asarray(data, wanted.value)
    return inferred.astype("float64") if inferred.dtype == object else inferred


def _hides_values(data: object) -> bool:
    if type(data) is np.ndarray or "numpy.ma" not in sys.modules:
        return False
    pending, seen = [data], set()
    while pending:
        item = pending.pop()
        if isinstance(item, list | tuple) and id(item) not in seen:
            seen.add(id(item))
            if not {int, float}.issuperset(map(type, item)):
                pending += item
        elif isinstance(item, np.ma.MaskedArray) and item.mask.any():
            return True
    return False
