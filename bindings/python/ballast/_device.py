"""Devices, streams and events."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

from . import _native
from .errors import ArgumentTypeError

__all__ = ["Device", "Event", "MemoryStatistics", "Stream", "device", "devices"]


@dataclass(frozen=True)
class MemoryStatistics:
    """A device's use of memory so far."""

    bytes_in_use: int
    """Under live arrays and running calls."""
    bytes_cached: int
    """Freed, and kept for reuse."""
    peak_bytes_in_use: int
    """The most that was ever in use."""
    cache_limit_bytes: int
    """The most that is kept for reuse."""
    allocations: int
    """How often the driver was asked for memory."""
    staging_copies: int
    """How often an operand was copied for its layout or an overlap."""


class Device(_native.Handle):
    """A processor and its memory. Closing it leaves its arrays and streams usable."""

    __slots__ = ("__weakref__", "_lenders")
    _lenders: object

    def __new__(cls, name: str = "") -> Device:
        return _native.device_open(name)

    @staticmethod
    def borrow_opencl(queue: object) -> Device:
        """A device in the context of your in-order queue (PyOpenCL's, or an address), which is its default stream."""
        borrowed = _native.device_borrow("opencl", 0, address_of(queue, "queue"))
        borrowed._lenders = queue
        return borrowed

    @staticmethod
    def borrow_cuda(context: object, stream: object) -> Device:
        """A device in your CUcontext, with your CUstream as its default stream. Both must outlive its arrays."""
        borrowed = _native.device_borrow("cuda", address_of(context, "context"), address_of(stream, "stream"))
        borrowed._lenders = context, stream
        return borrowed

    @property
    def name(self) -> str:
        """Such as "cpu", "cuda:0" or "opencl:0"."""
        return _native.device_get_label(self, "name")

    @property
    def backend(self) -> str:
        """One of "cpu", "cuda" and "opencl"."""
        return _native.device_get_label(self, "backend")

    @property
    def model(self) -> str:
        """The hardware's name."""
        return _native.device_get_label(self, "model")

    @property
    def software(self) -> str:
        """The driver and its version."""
        return _native.device_get_label(self, "software")

    @property
    def ordinal(self) -> int:
        """Its position among its back end's devices."""
        return _native.device_get_figure(self, "ordinal")

    @property
    def memory_bytes(self) -> int:
        """All of its memory."""
        return _native.device_get_figure(self, "memory_bytes")

    @property
    def max_allocation_bytes(self) -> int:
        """The largest array that it can hold."""
        return _native.device_get_figure(self, "max_allocation_bytes")

    @property
    def is_gpu(self) -> bool:
        """Whether it is a GPU."""
        return bool(_native.device_get_figure(self, "is_gpu"))

    @property
    def has_float64(self) -> bool:
        """Whether it computes in float64."""
        return bool(_native.device_get_figure(self, "has_float64"))

    @property
    def rounds_correctly(self) -> bool:
        """Whether division and square root round correctly."""
        return bool(_native.device_get_figure(self, "rounds_correctly"))

    @property
    def keeps_subnormals(self) -> bool:
        """Whether subnormal numbers are kept, and not flushed to zero."""
        return bool(_native.device_get_figure(self, "keeps_subnormals"))

    @property
    def native_context(self) -> int:
        """Its CUcontext or cl_context."""
        return _native.device_get_figure(self, "native_context")

    @property
    def default_stream(self) -> Stream:
        """The stream that all threads share, and that a call without `stream=` runs on."""
        return _native.device_default_stream(self)

    def stream(self) -> Stream:
        """A new stream."""
        return _native.stream_create(self)

    def borrow_stream(self, queue: object) -> Stream:
        """A stream over a queue of this device's context: PyOpenCL's, CuPy's, PyTorch's, or an address."""
        borrowed = _native.stream_borrow(self, address_of(queue, "queue"))
        borrowed._lender = queue
        return borrowed

    def synchronize(self) -> None:
        """Waits for the work of all of its streams."""
        _native.device_synchronize(self)

    def memory_statistics(self) -> MemoryStatistics:
        """Its use of memory so far."""
        figures: Any = MemoryStatistics.__dataclass_fields__
        return MemoryStatistics(*(_native.device_get_figure(self, figure) for figure in figures))

    def trim(self) -> None:
        """Gives the memory that is kept for reuse back to the driver."""
        _native.device_trim(self)

    def set_cache_limit(self, size: int) -> None:
        """Sets how many bytes of freed memory may be kept for reuse."""
        _native.device_set_cache_limit(self, size)

    def self_test(self) -> str:
        """Checks the main routines against exact results, and says what it checked. A wrong result raises."""
        return _native.device_self_test(self)

    def __del__(self) -> None:
        self.close()  # while its lenders still live

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Device):
            return NotImplemented
        return _native.device_get_figure(self, "id") == _native.device_get_figure(other, "id")

    def __hash__(self) -> int:
        return _native.device_get_figure(self, "id")

    def __reduce__(self) -> tuple[object, ...]:
        return Device, (lasting_name(self),)

    def __str__(self) -> str:
        return repr(self) if self.closed else self.name

    def __repr__(self) -> str:
        return "<closed Device>" if self.closed else f"Device({self.name!r})"


class Stream(_native.Handle):
    """Runs work in order. Work on an array waits for what other streams have queued on it."""

    __slots__ = ("__weakref__", "_lender")
    _lender: object

    @property
    def device(self) -> Device:
        """The device that it runs on."""
        return _native.stream_device(self)

    @property
    def native(self) -> int:
        """Its CUstream or cl_command_queue, which lives as long as it does."""
        return _native.stream_native(self)

    def synchronize(self) -> None:
        """Waits for its work, and raises any failure in it."""
        _native.stream_synchronize(self)

    def record(self) -> Event:
        """An event that is reached when its work so far is complete."""
        return _native.stream_record(self)

    def wait(self, event: Event) -> None:
        """Makes its later work wait for an event. The host waits only if the event is of another device."""
        _native.stream_wait(self, event)

    def __del__(self) -> None:
        self.close()  # while its lender still lives

    def __reduce__(self) -> NoReturn:
        raise ArgumentTypeError("a Stream cannot be pickled or copied")

    def __repr__(self) -> str:
        return "<closed Stream>" if self.closed else f"<Stream on {self.device}>"


class Event(_native.Handle):
    """A point in a stream's work."""

    __slots__ = ("__weakref__",)

    def synchronize(self) -> None:
        """Waits until it is reached, and raises any failure before it."""
        _native.event_synchronize(self)

    def query(self) -> bool:
        """Whether it is reached. Never waits."""
        return bool(_native.event_query(self))

    def __reduce__(self) -> NoReturn:
        raise ArgumentTypeError("an Event cannot be pickled or copied")


DeviceLike: TypeAlias = Device | str | None


def device(name: DeviceLike = None) -> Device:
    """Opens "cpu", "cuda:0", "opencl:1" and so on. The default is BALLAST_DEVICE, else CUDA, else an OpenCL GPU, else
    the CPU."""
    return name if isinstance(name, Device) else _native.device_open("" if name is None else name)


def devices() -> list[Device]:
    """Every usable device. This opens every back end."""
    return [Device(name) for name in _native.device_names().splitlines()]


def lasting_name(device: Device) -> str:
    """The name that opens the same hardware in another process, where no borrowed context exists."""
    return device.name.removesuffix(" (borrowed)")


def address_of(native: Any, argument: str) -> int:
    """The address inside another library's object, by the attribute that PyOpenCL, CuPy or PyTorch gives it."""
    for attribute in ("int_ptr", "ptr", "cuda_stream"):
        if hasattr(native, attribute):
            return int(getattr(native, attribute))
    if hasattr(native, "__cuda_stream__"):
        return int(native.__cuda_stream__()[1])
    if isinstance(native, _native.Handle) or not hasattr(native, "__index__"):
        raise ArgumentTypeError(f"{argument} is of type {type(native).__name__}, but must be an address or hold one")
    return operator.index(native)
