"""Pickles outlive releases: `restore` keeps its name and place, and reads every format that was ever written."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _creation, _native
from ._device import lasting_name
from .errors import UnsupportedError

if TYPE_CHECKING:
    from ._array import Array

# Format 1: the dtype's name, the shape, the device's name, and the elements, row-major and little-endian.
FORMAT = 1


def reduce(array: Array) -> tuple[object, ...]:
    data = bytearray(array.nbytes)
    _native.array_read(array, data)
    return restore, (FORMAT, array.dtype.value, array.shape, lasting_name(array.device), data)


def restore(version: int, *fields: Any) -> Array:
    if version != FORMAT:
        raise UnsupportedError(f"this pickle has format {version}, but this release reads up to {FORMAT}: upgrade")
    dtype, shape, device, data = fields
    array = _creation.empty(shape, dtype, device)
    _native.array_write(array, data)
    return array
