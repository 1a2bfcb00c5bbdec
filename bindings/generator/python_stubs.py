"""The extension's type stub, with the docs that an editor shows, and the module that makes the routines public."""

import textwrap

from .python_types import Callable, callables, docstring, signature
from .spec import NOTICE, Spec

_RESULTS = {
    None: "None",
    "device": "Device",
    "stream": "Stream",
    "event": "Event",
    "array": "Array",
    "int64": "int",
    "pointer": "int",
    "text": "str",
    # Whether these are one or a tuple, and of what type, depends on the data.
    "value": "Any",
    "values": "Any",
    "arrays": "Any",
}

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift")

_PROPERTIES = {
    "shape": ("tuple[int, ...]", "The length of each axis."),
    "strides": ("tuple[int, ...]", "The step along each axis, in elements."),
    "ndim": ("int", "The number of axes."),
    "size": ("int", "The number of elements."),
    "dtype": ("DType", "The type of the elements."),
    "native_memory": ("int", "The storage's host pointer, CUdeviceptr or cl_mem."),
    "offset": ("int", "How many elements lie between the start of native_memory and the first."),
    "is_contiguous": ("bool", "Whether it is row-major with no gaps."),
    "is_read_only": ("bool", "Whether writing to it is refused."),
}

_HEAD = '''from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any, Literal, Self, SupportsFloat, SupportsIndex, TypeAlias

from ._array import Array
from ._device import Device, Event, Stream
from ._dtypes import Dims, DType, DTypeLike, Number

_Fold: TypeAlias = tuple[str, str, str, Sequence[Number], Sequence[Array | Number], DTypeLike | None]
_Hook: TypeAlias = Callable[[object], object]
_Index: TypeAlias = SupportsIndex | slice | EllipsisType | None

def connect(
    array: type, device: type, stream: type, event: type, dtype_of: _Hook, host_number: _Hook, /
) -> None: ...
def borrow(device: Device, memory: int, size: int, dtype: DTypeLike, read_only: bool, owner: object, /) -> Array: ...
def export_dlpack(array: Array, device: tuple[int, int], versioned: bool, copied: bool, /) -> Any: ...
def import_dlpack(capsule: object, /) -> tuple[object, int, int, str, list[int], list[int], bool]: ...

class Handle:
    def close(self) -> None:
        """Releases it now, neither waiting for work nor cancelling it. Twice is harmless."""
    @property
    def closed(self) -> bool:
        """Whether it has been closed."""
    @property
    def handle(self) -> int:
        """Its handle in the C ABI, which it owns."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

class ArrayBase(Handle):
    def __len__(self) -> int: ...
    def __getitem__(self, key: _Index | tuple[_Index, ...], /) -> Array: ...
    def __setitem__(self, key: _Index | tuple[_Index, ...], value: object, /) -> None: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __matmul__(self, other: Array, /) -> Array: ...
    def __imatmul__(self, other: Array, /) -> Array: ...
    def __eq__(self, other: object, /) -> Array: ...  # type: ignore[override]
    def __ne__(self, other: object, /) -> Array: ...  # type: ignore[override]
'''


def generate(spec: Spec) -> dict[str, str]:
    entries = callables(spec)
    binary = [form + name for name in _ARITHMETIC for form in ("", "r", "i")] + ["lt", "le", "gt", "ge"]
    members = [f"def __{name}__(self, other: Array | Number, /) -> Array: ..." for name in binary]
    members += [f"def __{name}__(self) -> Array: ..." for name in ("neg", "pos", "invert", "abs")]
    members += [f'@property\ndef {name}(self) -> {kind}:\n    """{doc}"""' for name, (kind, doc) in _PROPERTIES.items()]
    members += [_stub(entry, spec, method=True) for entry in entries if entry.is_method]
    functions = "\n\n".join(_stub(entry, spec, method=False) for entry in entries)
    names = sorted(routine.name for routine in spec.routines)
    imports = "".join(f"    {name},\n" for name in names)
    return {
        "_native.pyi": f"# {NOTICE}\n{_HEAD}" + textwrap.indent("\n".join(members), "    ") + f"\n\n{functions}\n",
        "_routines.py": f"# {NOTICE}\nfrom ._native import (\n{imports})\n\n__all__ = {names}\n",
    }


def _stub(entry: Callable, spec: Spec, method: bool) -> str:
    if entry.routine is None:
        result = _RESULTS[entry.function.result]
    else:
        result = "Any" if entry.routine.host else "Array" if entry.routine.returns else "None"
    doc = textwrap.indent(f'"""{docstring(entry, method=method)}\n"""', "    ")
    return f"def {signature(entry, spec, typed=True, method=method)} -> {result}:\n{doc}"
