"""Products, solves, maps and reductions over Dask arrays.

Dask schedules, moves and recomputes the blocks, which are NumPy arrays between tasks. Each task runs on its worker's
default device, so a cluster has one worker a device, each with its own BALLAST_DEVICE. Every function first runs on
empty operands on this process's CPU, which finds the result's dtype and raises most mistakes before any task starts.
"""

import functools
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import dask.array
import distributed
import numpy as np
import numpy.typing as npt

import ballast as bl

from ._dtypes import Dims, DTypeLike, Number
from ._expressions import Identity, fold_of
from ._translation import Lambda, Translator

__all__ = ["local_cluster", "map", "matmul", "reduce", "trsm"]

# Dask has few annotations.
da: Any = dask.array
DaskArray = Any
Block = npt.NDArray[Any]


def local_cluster(devices: Sequence[bl.Device | str] | None = None) -> Any:
    """A cluster on loopback, with no dashboard and one worker process for each device: by default each GPU, else the
    CPU. A worker that dies is started again on its device."""
    chosen = devices or [device for device in bl.devices() if device.is_gpu] or ["cpu"]
    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    workers = {
        number: {"cls": distributed.Nanny, "options": local | {"nthreads": 1, "env": {"BALLAST_DEVICE": str(device)}}}
        for number, device in enumerate(chosen)
    }
    cluster: Any = distributed.SpecCluster
    return cluster(workers=workers, scheduler={"cls": distributed.Scheduler, "options": local})


def matmul(a: DaskArray, b: DaskArray) -> DaskArray:
    """The blocked product of two matrices, or of batches that broadcast. Each block of it is summed on one device."""
    a, b = da.asarray(a), da.asarray(b)
    dtype = bl.gemm(*_stand_ins(a, b)).numpy().dtype
    i, j, k = -1, -2, -3
    batch = range(max(a.ndim, b.ndim) - 3, -1, -1)
    operands = a, (*batch[len(batch) + 2 - a.ndim :], i, k), b, (*batch[len(batch) + 2 - b.ndim :], k, j)
    return da.blockwise(_sum_of_products, (*batch, i, j), *operands, concatenate=False, meta=np.empty(0, dtype))


def _sum_of_products(row: list[Block], column: list[Block]) -> Block:
    dtype = row[0].dtype
    shape = (*np.broadcast_shapes(row[0].shape[:-2], column[0].shape[:-2]), row[0].shape[-2], column[0].shape[-1])
    total = bl.zeros(shape, "float32" if dtype.itemsize == 2 else dtype)
    for a, b in zip(row, column, strict=True):
        bl.gemm(bl.asarray(a), bl.asarray(b), total, beta=1)
    return total.numpy().astype(dtype, copy=False)


def trsm(a: DaskArray, b: DaskArray, **options: Any) -> DaskArray:
    """A batch of triangular solves, as a new array, with the options of `ballast.trsm`. Only the batch is split."""
    a, b = da.asarray(a), da.asarray(b)
    dtype = bl.trsm(*_stand_ins(a, b), **options).numpy().dtype
    batch = range(b.ndim - 3, -1, -1)
    i, j, k, m = -1, -2, -3, -4
    operands = a, (*batch[b.ndim - a.ndim :], k, m), b.rechunk({-2: -1, -1: -1}), (*batch, i, j)
    solve = functools.partial(_run, functools.partial(bl.trsm, **options))
    return da.blockwise(solve, (*batch, i, j), *operands, concatenate=True, meta=np.empty(0, dtype))


def map(function: Lambda, /, *inputs: DaskArray, captures: Sequence[Number] = ()) -> Any:
    """`ballast.map` on each block. A lambda that returns a tuple gives a tuple of arrays."""
    translator = Translator(captures)
    text = _checked(translator.text(function, "map", (1,) * len(inputs)))
    work = functools.partial(bl.map, text, captures=translator.captures)
    arrays = _aligned(inputs)
    meta = _run(work, *(np.empty(0, array.dtype) for array in arrays), device="cpu")
    return _unpacked(da.map_blocks(functools.partial(_run, work), *arrays, meta=meta.reshape((0,) * arrays[0].ndim)))


def reduce(
    *inputs: DaskArray,
    map: Lambda | None = None,
    combine: Lambda,
    identity: Identity = None,
    finish: Lambda | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    captures: Sequence[Number] = (),
) -> Any:
    """`ballast.reduce` on each block, then a tree of the combiner. The bits depend on the chunks alone."""
    arrays = _aligned(inputs)
    shape, chunks = arrays[0].shape, arrays[0].chunks
    map_text, combine, finish, identity, values, _ = fold_of(
        len(arrays), map, combine, finish, identity, captures, dtype
    )
    merge = functools.partial(bl.reduce, combine=combine, identity=identity, captures=values, dtype=dtype, axis=axis)
    start = functools.partial(merge, map=_checked(map_text), keepdims=True)
    sample = _run(start, *(np.ones((1,) * len(shape), array.dtype) for array in arrays), device="cpu")

    axes = range(len(shape)) if axis is None else [each % len(shape) for each in np.array(axis, ndmin=1).tolist()]
    partial_chunks = [(1,) * len(sizes) if at in axes else sizes for at, sizes in enumerate(chunks)]
    partials = da.map_blocks(functools.partial(_run, start), *arrays, chunks=partial_chunks, meta=sample)
    total = f"int64({math.prod(shape[each] for each in axes)})"
    between = functools.partial(_merge, functools.partial(merge, keepdims=True))
    last = functools.partial(
        _merge, functools.partial(merge, finish=re.sub(r"\bcount\b", total, finish), keepdims=True)
    )
    meta = last(sample, device="cpu")
    result = da.reduction(
        partials, _as_it_is, last, axis=tuple(axes), keepdims=True, combine=between, dtype=meta.dtype, meta=meta
    )
    return _unpacked(result if keepdims else result.squeeze(tuple(axes)))


def _stand_ins(*arrays: DaskArray) -> list[bl.Array]:
    """Empty batches of the same matrices."""
    rank = max(array.ndim for array in arrays)
    if any(array.ndim < 2 for array in arrays):
        raise bl.ShapeError(f"the operands have shapes {[array.shape for array in arrays]}, but must be matrices")
    return [bl.empty((0, *(1,) * (rank - array.ndim), *array.shape), array.dtype, "cpu") for array in arrays]


def _aligned(inputs: Sequence[DaskArray]) -> list[DaskArray]:
    """One shape and one chunking, with no empty block that would pad a reduction with its identity."""
    arrays = da.broadcast_arrays(*inputs)
    chunks = [tuple(filter(None, sizes)) or (0,) for sizes in arrays[0].chunks] if arrays[0].size else -1
    return [array.rechunk(chunks) for array in arrays]


def _checked(text: str) -> str:
    if re.search(r"\bindex\b", text):
        raise bl.UnsupportedError("`index` would count within a block: pass dask.array.arange as an input instead")
    return text


def _run(work: Callable[..., Any], *blocks: Block, device: str | None = None) -> Block:
    """Several results travel as the fields of one record array."""
    results = work(*(bl.asarray(block, device=device) for block in blocks))
    if isinstance(results, tuple):
        return np.asarray(np.rec.fromarrays([result.numpy() for result in results]))
    block: Block = results.numpy()
    return block


def _merge(work: Callable[..., Any], partials: Block, device: str | None = None, **ignored: object) -> Block:
    return _run(work, *([partials[name] for name in partials.dtype.names or ()] or [partials]), device=device)


def _as_it_is(block: Block, **ignored: object) -> Block:
    return block


def _unpacked(array: DaskArray) -> Any:
    return tuple(array[name] for name in array.dtype.names) if array.dtype.names else array
