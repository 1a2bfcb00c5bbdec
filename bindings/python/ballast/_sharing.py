"""Memory shared with other libraries: by address, by DLPack and by __cuda_array_interface__."""

from __future__ import annotations

import inspect
import math
import operator
import traceback
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _device, _native
from ._device import Device, DeviceLike, address_of
from ._dtypes import DType, DTypeLike, dtype_of
from .errors import ArgumentError, ArgumentTypeError, DeviceMismatchError, Error, SharingError

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["borrow", "from_cuda_array_interface", "from_dlpack"]

_DLPACK_TYPES = {"cpu": 1, "cuda": 2, "opencl": 4}
# Pinned host memory (3) is the CPU's, and managed memory (13) is CUDA's.
_BACKENDS = {code: backend for backend, code in _DLPACK_TYPES.items()} | {3: "cpu", 13: "cuda"}
# Both protocols spell CUDA's legacy default stream as 1, and forbid 0.
_LEGACY_STREAM = 1
_NO_SYNCHRONIZATION = -1


def borrow(
    memory: object,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    device: DeviceLike,
    *,
    strides: Sequence[int] | None = None,
    offset: int = 0,
    read_only: bool = False,
    owner: object = None,
) -> Array:
    """An array over your memory, with no copy. A device checks the size of its buffers; a host address is trusted.

    Args:
        memory: A PyOpenCL buffer, a CuPy memory pointer, or a cl_mem, CUdeviceptr or host pointer as an int.
        shape: The length of each axis.
        dtype: The type of the elements.
        device: The device whose context holds the memory.
        strides: The step along each axis, in elements. By default row-major.
        offset: Where the first element is, in elements.
        read_only: Whether writing to it is refused.
        owner: Kept alive, as `memory` is, until no view or queued work uses the memory.
    """
    target, found = _device.device(device), dtype_of(dtype)
    lengths = [operator.index(length) for length in (shape if isinstance(shape, Iterable) else [shape])]
    if min(lengths, default=1) <= 0:
        return _native.array_create(target, found, lengths)
    if strides is None:
        strides = [math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]
    reaches = [(length - 1) * operator.index(stride) for length, stride in zip(lengths, strides, strict=False)]
    # A cl_mem is no pointer, so its loan starts where the buffer does.
    start = 0 if target.backend == "opencl" else offset + sum(min(reach, 0) for reach in reaches)
    end = offset + sum(max(reach, 0) for reach in reaches) + 1
    address = address_of(memory, "memory") + start * found.itemsize
    span = _native.borrow(target, address, (end - start) * found.itemsize, found, read_only, (memory, owner))
    return span.as_strided(lengths, strides, offset - start)


def from_dlpack(tensor: Any, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """An array that shares the memory of any library's tensor. The producer's queued work comes first.

    Args:
        tensor: An object with `__dlpack__`.
        device: The device that holds it, needed only where that was borrowed. Any other needs `copy=True`.
        copy: Whether to return a copy instead.
    """
    if not hasattr(tensor, "__dlpack__"):
        raise ArgumentTypeError(f"from_dlpack: tensor is of type {type(tensor).__name__}, which has no __dlpack__")
    target = None if device is None else _device.device(device)
    array: Array = tensor[...] if isinstance(tensor, _native.ArrayBase) else _import_dlpack(tensor, target)
    if target is not None and target != array.device:
        if not copy:
            raise DeviceMismatchError(f"from_dlpack: tensor is on {array.device}, so {target} needs copy=True")
        return array.to_device(target)
    if copy:
        array = array.copy()
        array.synchronize()
    return array


def _import_dlpack(tensor: Any, preferred: Device | None) -> Array:
    code, ordinal = (int(number) for number in tensor.__dlpack_device__())
    backend = _BACKENDS.get(code)
    if backend is None:
        raise SharingError(f"from_dlpack: DLPack's device type {code} is not the CPU, CUDA or OpenCL")
    if preferred is not None and preferred.backend == backend and (backend == "opencl" or preferred.ordinal == ordinal):
        home = preferred
    else:
        home = Device("cpu" if backend == "cpu" else f"{backend}:{ordinal}")
    stream = {"stream": home.default_stream.native or _LEGACY_STREAM} if backend == "cuda" else {}
    try:
        try:
            capsule = tensor.__dlpack__(max_version=(1, 0), **stream)
        except TypeError:  # a producer from before DLPack 1.0
            capsule = tensor.__dlpack__(**stream)
    except BufferError as error:
        raise SharingError(f"from_dlpack: {error}") from error
    owner, memory, byte_offset, name, shape, strides, read_only = _native.import_dlpack(capsule)
    if getattr(tensor, "is_neg", bool)():  # PyTorch exports a lazily negated view without its sign
        raise SharingError("from_dlpack: the tensor's memory holds its negative: call resolve_neg() first")
    dtype = dtype_of(name)
    offset, remainder = divmod(byte_offset, dtype.itemsize)
    if remainder and backend == "opencl":
        raise SharingError(f"from_dlpack: the offset of {byte_offset} bytes is no whole number of {dtype} elements")
    try:
        array = borrow(
            memory + remainder,
            shape,
            dtype,
            home,
            strides=strides or None,
            offset=offset,
            read_only=read_only,
            owner=owner,
        )
    except Error as error:
        raise SharingError(f"from_dlpack: {error}") from None
    if stream:
        array.hand_over()  # the producer made only the default stream wait
    return array


def dlpack_device(device: Device) -> tuple[int, int]:
    return _DLPACK_TYPES[device.backend], device.ordinal


def to_dlpack(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    copied = bool(copy)
    if dl_device is not None and tuple(dl_device) != dlpack_device(array.device):
        if copy is False or tuple(dl_device) != (_DLPACK_TYPES["cpu"], 0):
            raise SharingError(f"__dlpack__: the array is on {array.device}, and can only be copied to the CPU")
        array, copied = array.to_device("cpu"), True
    elif copy:
        array = array.copy()
    elif _is_reversed(array) and _called_by_pytorch():
        raise SharingError("__dlpack__: PyTorch has no negative strides: copy a reversed view first")
    device = array.device
    if device.backend != "cuda":
        if stream not in (None, _NO_SYNCHRONIZATION):
            raise ArgumentError(f"__dlpack__: stream is {stream}, but must be None for {device}")
        array.synchronize()
    elif stream == 0:
        raise ArgumentError("__dlpack__: stream is 0, which is ambiguous: 1 is the legacy default and 2 the per-thread")
    elif stream != _NO_SYNCHRONIZATION:
        # By way of our own stream, so that the storage does not remember one that the consumer may destroy.
        array.hand_over()
        device.borrow_stream(stream or _LEGACY_STREAM).wait(device.default_stream.record())
    return _native.export_dlpack(array, dlpack_device(device), max_version is not None and max_version[0] >= 1, copied)


def _is_reversed(array: Array) -> bool:
    return any(stride < 0 and length > 1 for stride, length in zip(array.strides, array.shape, strict=True))


def _called_by_pytorch() -> bool:
    """It aborts the process on a tensor that others take, and the protocol does not name the consumer."""
    callers = traceback.walk_stack(inspect.currentframe())
    return any(frame.f_globals.get("__name__") == "torch.utils.dlpack" for frame, _ in callers)


def cuda_array_interface(array: Array) -> dict[str, Any]:
    device, dtype = array.device, array.dtype
    if device.backend != "cuda" or dtype is DType.bfloat16:
        raise AttributeError(f"{dtype} on {device} has no __cuda_array_interface__")
    array.hand_over()
    return {
        "version": 3,
        "shape": array.shape,
        "typestr": np.dtype(dtype.value).str,
        "data": (array.native_memory + array.offset * dtype.itemsize if array.size else 0, array.is_read_only),
        "strides": None if array.is_contiguous else tuple(stride * dtype.itemsize for stride in array.strides),
        "stream": device.default_stream.native or _LEGACY_STREAM,
    }


def from_cuda_array_interface(tensor: Any, *, device: DeviceLike = None) -> Array:
    """An array that shares the memory of an object with `__cuda_array_interface__`, and keeps that object alive.

    Args:
        tensor: The object. The work queued on the stream that it names comes first.
        device: The device that holds it. By default, whichever CUDA device does.
    """
    interface = getattr(tensor, "__cuda_array_interface__", None)
    if interface is None:
        raise ArgumentTypeError(f"tensor is of type {type(tensor).__name__}, which has no __cuda_array_interface__")
    element = np.dtype(interface["typestr"])
    strides = interface.get("strides")
    if interface.get("mask") is not None:
        raise SharingError("from_cuda_array_interface: the tensor has a mask, and an array has none")
    if not element.isnative or any(stride % element.itemsize for stride in strides or ()):
        raise SharingError(f"from_cuda_array_interface: {element.str} with strides {strides} in bytes has no view")
    address, read_only = interface["data"]
    steps = [stride // element.itemsize for stride in strides] if strides else None

    def borrow_on(candidate: DeviceLike) -> Array:
        return borrow(address, interface["shape"], element, candidate, strides=steps, read_only=read_only, owner=tensor)

    # The interface names no device, but borrowing checks the memory's.
    *others, last = [device] if device is not None else [f"cuda:{n}" for n in range(_native.device_count("cuda"))]
    for candidate in others:
        try:
            array = borrow_on(candidate)
            break
        except DeviceMismatchError:
            continue
    else:
        array = borrow_on(last)
    if interface.get("stream") is not None:
        array.device.default_stream.wait(array.device.borrow_stream(interface["stream"]).record())
        array.hand_over()
    return array
