"""Every error is an Error, and also the built-in exception that Python or NumPy would raise in its place."""


class Error(Exception):
    """The base of all of Ballast's errors."""


class ArgumentError(Error, ValueError):
    """An argument has a value that the call does not take."""


class ArgumentTypeError(Error, TypeError):
    """An argument is missing, unknown or of a type that the call does not take."""


class ClosedError(Error, ValueError):
    """An object was used after it was closed."""


class ShapeError(Error, ValueError):
    """The operands' shapes do not fit."""


class DTypeError(Error, TypeError):
    """An operand has a dtype that the call does not take."""


class DeviceMismatchError(Error, ValueError):
    """The operands are on different devices."""


class OutOfRangeError(Error, IndexError, ValueError):
    """An index, an axis or a view lies out of bounds."""


class IndexingError(Error, IndexError, TypeError):
    """An index is not one of NumPy's basic ones."""


class OverlapError(Error, ValueError):
    """An output may overlap itself or another output."""


class ExpressionError(Error, ValueError):
    """An expression does not parse, does not type, or breaks a law."""


class TraceError(ExpressionError, TypeError):
    """A Python lambda does something that an expression cannot."""


class SharingError(Error, BufferError):
    """Memory cannot be shared in the way that was asked for."""


class OutOfMemoryError(MemoryError, Error):  # in the other order, Python refuses MemoryError's __new__
    """Host or device memory ran out."""


class UnavailableError(Error, RuntimeError):
    """A back end, a device or a vendor's library is missing."""


class UnsupportedError(Error, ValueError):
    """The call is past a stated limit or beyond the device."""


class DeviceLostError(Error, RuntimeError):
    """Queued work failed. The device can only be released."""


class BackendError(Error, RuntimeError):
    """A vendor's library reported a failure."""
