"""New arrays."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _array, _device, _host_data, _native, _sharing
from ._device import Device, DeviceLike, Stream
from ._dtypes import Dims, DType, DTypeLike, Number, dtype_of, host_number
from .errors import ArgumentError, ArgumentTypeError, SharingError

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["arange", "asarray", "empty", "empty_like", "eye", "full", "ones", "zeros", "zeros_like"]


def asarray(
    data: Any, dtype: DTypeLike | None = None, device: DeviceLike = None, *, stream: Stream | None = None
) -> Array:
    """A copy of numbers, lists, a NumPy array or any library's tensor. An Array that fits is returned as it is.

    Args:
        data: The values, in any layout. int8, int16 and uint16 are widened to 32 bits.
        dtype: The type to convert to. By default that of the data, as NumPy infers it.
        device: By default the stream's, else the one that holds the data if that is no host, else `device()`.
        stream: The stream that copies.
    """
    wanted = None if dtype is None else dtype_of(dtype)
    if isinstance(data, _array.Array):
        target = data.device if device is None and stream is None else _target(device, stream)
        fits = target == data.device and (wanted is None or wanted is data.dtype)
        return data if fits else _converted(data, wanted, target, stream)

    if (shared := _share_foreign(data)) is not None:
        stays = device is None and stream is None and shared.device.backend != "cpu"
        copied = _converted(shared, wanted, shared.device if stays else _target(device, stream), stream)
        copied.synchronize()  # the owner may write to its memory as soon as we return
        return copied

    host = _host_data.to_numpy(data, wanted)
    found = dtype_of(host.dtype)
    if wanted is None or wanted is found:
        array = empty(host.shape, found, _target(device, stream))
        _native.array_write(array, host.view("uint16") if found is DType.bfloat16 else host, stream)
        return array
    lent = _sharing.borrow(host.ctypes.data, host.shape, found, "cpu", read_only=True, owner=host)
    return _converted(lent, wanted, _target(device, stream), stream)


def empty(
    shape: Dims, dtype: DTypeLike | None = None, device: DeviceLike = None, *, stream: Stream | None = None
) -> Array:
    """A row-major array whose elements are not set. The default dtype is float64."""
    return _native.array_create(_target(device, stream), "float64" if dtype is None else dtype, shape)


def full(
    shape: Dims,
    fill_value: Array | Number,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    *,
    stream: Stream | None = None,
) -> Array:
    """An array filled with a value, whose type is the default dtype."""
    if dtype is None:
        dtype = (
            fill_value if isinstance(fill_value, _native.ArrayBase) else _host_data.to_numpy(fill_value, None)
        ).dtype
    array = empty(shape, dtype, device, stream=stream)
    array.assign(fill_value, stream=stream)
    return array


def zeros(
    shape: Dims, dtype: DTypeLike | None = None, device: DeviceLike = None, *, stream: Stream | None = None
) -> Array:
    """An array of zeros. The default dtype is float64."""
    return full(shape, 0.0, "float64" if dtype is None else dtype, device, stream=stream)


def ones(
    shape: Dims, dtype: DTypeLike | None = None, device: DeviceLike = None, *, stream: Stream | None = None
) -> Array:
    """An array of ones. The default dtype is float64."""
    return full(shape, 1.0, "float64" if dtype is None else dtype, device, stream=stream)


def empty_like(array: Array, dtype: DTypeLike | None = None) -> Array:
    """A row-major array of the same shape on the same device, whose elements are not set."""
    device = _native.array_device(array)
    return empty(array.shape, array.dtype if dtype is None else dtype, device)


def zeros_like(array: Array, dtype: DTypeLike | None = None, *, stream: Stream | None = None) -> Array:
    """Zeros of the same shape on the same device."""
    result = empty_like(array, dtype)
    result.assign(0.0, stream=stream)
    return result


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    *,
    stream: Stream | None = None,
) -> Array:
    """start, start + step, ... up to but not including stop. With one argument, from 0 up to it."""
    given = (0, start, step) if stop is None else (start, stop, step)
    bounds: list[Any] = [host_number(value) for value in given]
    if not all(isinstance(value, int | float) for value in bounds):
        raise ArgumentTypeError(f"arange: start, stop and step are {given}, but must be real numbers")
    first, last, stride = bounds
    whole = all(isinstance(value, int) for value in bounds)
    try:
        count = -((first - last) // stride) if whole else math.ceil((last - first) / stride)
    except (ArithmeticError, ValueError):
        raise ArgumentError(f"arange: start, stop and step are {given}, which give no finite length") from None
    if dtype is None:
        dtype = "int64" if whole else "float64"
    return _native.set_range(empty(max(count, 0), dtype, device, stream=stream), first, stride, stream=stream)


def eye(
    rows: int,
    columns: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    *,
    stream: Stream | None = None,
) -> Array:
    """A matrix with ones on diagonal `k` and zeros elsewhere. The default dtype is float64."""
    matrix = empty((rows, rows if columns is None else columns), dtype, device, stream=stream)
    return _native.set_identity(matrix, k=k, stream=stream)


def _target(device: DeviceLike, stream: Stream | None) -> Device:
    return _native.stream_device(stream) if device is None and stream is not None else _device.device(device)


def _converted(source: Array, dtype: DType | None, target: Device, stream: Stream | None) -> Array:
    if source.device == target:
        return source.astype(dtype or source.dtype, stream=stream)
    if dtype is not None and dtype is not source.dtype:
        source = source.astype(dtype)
    return source.to_device(target, stream=stream)


def _share_foreign(data: Any) -> Array | None:
    """A view of another library's tensor, or None where NumPy should read it."""
    if isinstance(data, np.ndarray | np.generic):
        return None
    if hasattr(data, "__dlpack__"):
        try:
            return _sharing.from_dlpack(data)
        except SharingError:
            if not hasattr(data, "__array__"):
                raise
            return None
    return _sharing.from_cuda_array_interface(data) if hasattr(data, "__cuda_array_interface__") else None
