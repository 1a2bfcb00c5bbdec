"""Dense linear algebra on CUDA, OpenCL and the CPU: all of BLAS, strided arrays, and your own map, reduce and scan.

>>> import ballast as bl
>>> x = bl.asarray([1, -7, 3], dtype="float32")
>>> bl.iamax(x), bl.reduce(x, map=lambda x: x * x, combine="a, b => a + b", identity=0)
(1, 59.0)
"""

# Each module's __all__ says what is public.
# ruff: noqa: F403
from . import _array, _device, _dtypes, _native
from ._array import *
from ._creation import *
from ._device import *
from ._dtypes import *
from ._elementwise import *
from ._expressions import *
from ._routines import *
from ._sharing import *
from ._tracing import *
from .errors import *

_native.connect(_array.Array, _device.Device, _device.Stream, _device.Event, _dtypes.dtype_of, _dtypes.host_number)

# Pickles and messages then use the public names, which last.
for _class in (_array.Array, _device.Device, _device.Stream, _device.Event, _dtypes.DType):
    _class.__module__ = __name__

__version__ = ".".join(str(_native.version() // unit % 1000) for unit in (1_000_000, 1000, 1))
