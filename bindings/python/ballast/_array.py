"""The array. Its operators, indexing, buffer and named reductions are in the extension."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, SupportsIndex

import numpy as np
import numpy.typing as npt

from . import _creation, _device, _elementwise, _native, _pickling, _sharing
from ._device import Device, DeviceLike, Stream
from ._dtypes import Dims, DType, DTypeLike, host_number
from .errors import ArgumentError, ArgumentTypeError, DTypeError, OutOfMemoryError

__all__ = ["Array", "broadcast_to"]

_COMPLEX = frozenset((DType.complex64, DType.complex128))


class Array(_native.ArrayBase):
    """A strided view of a device's memory. Indexing, `T`, `reshape` and the like alias it, and keep it alive.

    Make one with `asarray`, `zeros`, `from_dlpack` and their kin. Its memory is freed when the last view is closed or
    collected.
    """

    __slots__ = ("__weakref__",)

    @property
    def device(self) -> Device:
        """The device that holds it."""
        return _native.array_device(self)

    @property
    def nbytes(self) -> int:
        """The bytes that a copy of it would take."""
        return self.size * self.dtype.itemsize

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return _native.array_permute(self, range(self.ndim - 1, -1, -1))

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        return _native.array_transpose(self)

    @property
    def real(self) -> Array:
        """A view of the real parts."""
        return _native.array_complex_part(self, 0) if self.dtype in _COMPLEX else self[...]

    @property
    def imag(self) -> Array:
        """A view of the imaginary parts of a complex array."""
        return _native.array_complex_part(self, 1)

    def reshape(self, *shape: Dims) -> Array:
        """A view of another shape, in which one length may be -1. Refused where only a copy could do it."""
        return _native.array_reshape(self, _dims(shape))

    def transpose(self, *axes: Dims) -> Array:
        """A view with the axes in the order given, or else reversed."""
        return _native.array_permute(self, _dims(axes)) if axes else self.T

    def diagonal(self, k: SupportsIndex = 0) -> Array:
        """A view of a diagonal of the last two axes: above the main one if `k` is positive."""
        return _native.array_diagonal(self, k)

    def as_strided(self, shape: Dims, strides: Dims, offset: int = 0, *, dtype: DTypeLike | None = None) -> Array:
        """Any view of its storage, with strides and an offset from its first element in elements. Bounds are proved."""
        return _native.array_view(self, self.dtype if dtype is None else dtype, shape, strides, offset)

    def copy(self, *, stream: Stream | None = None) -> Array:
        """A new row-major array of the same values."""
        return _native.array_copy(self, self.dtype, stream)

    def astype(self, dtype: DTypeLike, *, stream: Stream | None = None) -> Array:
        """A new row-major array, converted as a cast would."""
        return _native.array_copy(self, dtype, stream)

    def to_device(self, device: DeviceLike, *, stream: Stream | None = None) -> Array:
        """A new row-major array of the same values on any device. The stream may be of either."""
        return _native.array_to_device(self, _device.device(device), stream)

    def assign(self, source: Any, *, stream: Stream | None = None) -> None:
        """`self[...] = source`, on a stream. The source is a number, an array or host data, and is broadcast."""
        if not isinstance(source, Array) and host_number(source) is None:
            source = _creation.asarray(source, self.dtype, self.device, stream=stream)
        while isinstance(source, Array) and source.ndim > self.ndim and len(source) == 1:
            source = source[0]  # NumPy's assignment drops such axes
        _native.array_assign(self, source, stream)

    def numpy(self, *, stream: Stream | None = None) -> npt.NDArray[Any]:
        """A new NumPy array of its values, which it waits for. bfloat16 comes as float32."""
        dtype = self.dtype
        try:
            host = np.empty(self.shape, "uint16" if dtype is DType.bfloat16 else dtype.value)
        except MemoryError as error:
            raise OutOfMemoryError(f"numpy: {error}") from None
        _native.array_read(self, host, stream)
        if dtype is DType.bfloat16:
            host = host.astype("uint32")
            host <<= 16
            return host.view("float32")
        return host

    def item(self, *, stream: Stream | None = None) -> Any:
        """The Python number in an array of one element, which it waits for."""
        return _native.array_item(self, stream)

    def tolist(self) -> Any:
        """Its values as nested lists."""
        return self.numpy().tolist()

    def synchronize(self) -> None:
        """Waits for all work on its storage."""
        _native.array_synchronize(self)

    def hand_over(self, stream: Stream | None = None) -> None:
        """Makes a stream wait for all work on its storage, and later work wait for that stream. Call it before and
        after foreign code uses the memory on that stream."""
        _native.array_hand_over(self, stream)

    def __iter__(self) -> Iterator[Array]:
        return (self[position] for position in range(len(self)))

    def __reversed__(self) -> Iterator[Array]:
        return iter(self[::-1])

    def __contains__(self, value: object) -> bool:
        equal = self == value
        return isinstance(equal, Array) and bool(equal.any())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ArgumentError(f"the truth of an array of shape {self.shape} is ambiguous: use any() or all()")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._number("int", refuse_complex=True))

    def __float__(self) -> float:
        return float(self._number("float", refuse_complex=True))

    def __complex__(self) -> complex:
        return complex(self._number("complex", refuse_complex=False))

    def __index__(self) -> int:
        if self.ndim != 0 or "int" not in self.dtype:
            raise ArgumentTypeError(f"an index needs an integer of rank 0, not {self.dtype} of shape {self.shape}")
        return int(self.item())

    def _number(self, target: str, *, refuse_complex: bool) -> Any:
        if self.size != 1:
            raise ArgumentTypeError(f"{target}() needs one element, but the array has shape {self.shape}")
        if refuse_complex and self.dtype in _COMPLEX:
            raise DTypeError(f"{target}() would drop the imaginary part of {self.dtype}")
        return self.item()

    def __str__(self) -> str:
        return repr(self) if self.closed else _native.array_format(self)

    def __repr__(self) -> str:
        if self.closed:
            return "<closed Array>"
        values = "\n".join(line and f"      {line}" for line in str(self).splitlines()).lstrip()
        shape = f", shape={self.shape}" if self.size == 0 or "..." in values else ""
        return f"Array({values}{shape}, dtype={self.dtype!r}, device={self.device.name!r})"

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else str(self)

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> npt.NDArray[Any]:
        # NumPy shares an array on the CPU through its buffer, and so comes here only for the others.
        if copy is False:
            raise ArgumentError(f"NumPy cannot share {self.dtype} on {self.device}, and copy=False forbids a copy")
        return np.asarray(self.numpy(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _elementwise.apply_ufunc(ufunc, method, inputs, options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _sharing.dlpack_device(self.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _sharing.to_dlpack(self, stream, max_version, dl_device, copy)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _sharing.cuda_array_interface(self)

    def __reduce__(self) -> tuple[object, ...]:
        return _pickling.reduce(self)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()


def broadcast_to(array: Array, shape: Dims) -> Array:
    """A view that repeats an array to fill a shape."""
    return _native.array_broadcast(array, shape)


def _dims(arguments: tuple[Any, ...]) -> Any:
    """Both f(2, 3) and f((2, 3))."""
    return arguments[0] if len(arguments) == 1 else arguments
