"""Map, reduce and scan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._device import Stream
from ._dtypes import Dims, DTypeLike, Number
from ._translation import Lambda, Translator

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["map", "reduce", "scan"]

Outputs: TypeAlias = "Array | Sequence[Array]"
Identity: TypeAlias = Number | Sequence[Number] | None


def map(
    function: Lambda,
    /,
    *inputs: Array | Number,
    out: Outputs | None = None,
    captures: Sequence[Array | Number] = (),
    stream: Stream | None = None,
) -> Any:
    """Applies a lambda to each element, in one pass.

    Args:
        function: Text such as "x, y => 2*x + y", or a Python function, which is traced.
        inputs: Its arguments: arrays, which broadcast, and numbers.
        out: The array that is written, or one for each component of a tuple. Left out, new ones are made.
        captures: The values of $0, $1, ... in a text: numbers or arrays of rank 0.
        stream: The stream to run on.

    Returns:
        An array, or a tuple of them where the lambda returns a tuple.
    """
    if not isinstance(function, str):
        translator = Translator(captures)
        function = translator.text(function, "map", (1,) * len(inputs))
        captures = translator.captures
    if out is None:
        return _native.map_new(function, inputs, captures, stream)
    _native.map(function, inputs, captures, _several(out), stream)
    return out


def reduce(
    *inputs: Array | Number,
    map: Lambda | None = None,
    combine: Lambda,
    identity: Identity = None,
    finish: Lambda | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Outputs | None = None,
    captures: Sequence[Array | Number] = (),
    stream: Stream | None = None,
) -> Any:
    """Maps and combines, in one pass with no temporary, and with the same bits on every device.

    Args:
        inputs: The map's arguments: arrays, which broadcast, and numbers.
        map: Makes an accumulator of one element. Left out, the inputs are taken as they are.
        combine: Merges two accumulators. It must be associative and commutative, which is checked on samples.
        identity: The result for an empty input, with a number for each component. Without it, that is refused.
        finish: Makes the result of the last accumulator.
        axis: The axis or axes to reduce. By default, all of them.
        keepdims: Whether the reduced axes stay, with length 1.
        dtype: The accumulator's dtype. By default the map's, with narrow types widened.
        out: The array that is written, or one for each component. The call then does not wait.
        captures: The values of $0, $1, ... in the texts.
        stream: The stream to run on.

    Returns:
        A number; with `axis`, `keepdims` or `out`, an array. A tuple of those where the result is a tuple.
    """
    fold = fold_of(len(inputs), map, combine, finish, identity, captures, dtype)
    if out is not None:
        _native.reduce(fold, inputs, axis, keepdims, _several(out), stream)
        return out
    if axis is None and not keepdims:
        return _native.reduce_host(fold, inputs, stream)
    return _native.reduce_new(fold, inputs, axis, keepdims, stream)


def scan(
    *inputs: Array | Number,
    map: Lambda | None = None,
    combine: Lambda,
    identity: Identity = None,
    finish: Lambda | None = None,
    axis: int = 0,
    exclusive: bool = False,
    dtype: DTypeLike | None = None,
    out: Outputs | None = None,
    captures: Sequence[Array | Number] = (),
    stream: Stream | None = None,
) -> Any:
    """Maps and combines each prefix along an axis, in order, with the same bits on every device.

    Args:
        inputs: The map's arguments: arrays, which broadcast, and numbers.
        map: Makes an accumulator of one element. Left out, the inputs are taken as they are.
        combine: Merges an earlier accumulator with a later. It must be associative, which is checked on samples.
        identity: The first item of an exclusive scan, with a number for each component.
        finish: Makes a result of each accumulator.
        axis: The axis to run along.
        exclusive: Whether each result leaves out its own element.
        dtype: The accumulator's dtype. By default the map's, with narrow types widened.
        out: The array that is written, or one for each component. Left out, new ones are made.
        captures: The values of $0, $1, ... in the texts.
        stream: The stream to run on.

    Returns:
        An array, or a tuple of them where the result is a tuple.
    """
    fold = fold_of(len(inputs), map, combine, finish, identity, captures, dtype)
    if out is None:
        return _native.scan_new(fold, inputs, axis, exclusive, stream)
    _native.scan(fold, inputs, axis, exclusive, _several(out), stream)
    return out


def _several(values: Any) -> Any:
    return values if isinstance(values, (tuple, list)) else (values,)


def fold_of(
    inputs: int,
    map: Lambda | None,
    combine: Lambda,
    finish: Lambda | None,
    identity: Identity,
    captures: Sequence[Array | Number],
    dtype: DTypeLike | None,
) -> _native._Fold:
    identities = () if identity is None else _several(identity)
    if type(map) is str and type(combine) is str and finish is None:
        return map, combine, "", identities, tuple(captures), dtype
    translator = Translator(captures)
    map_text = "" if map is None else translator.text(map, "map", (1,) * inputs)
    width = len(identities) or (translator.result_width if map_text else inputs)
    combine_text = translator.text(combine, "combine", (width, width))
    finish_text = "" if finish is None else translator.text(finish, "finish", (width,))
    return map_text, combine_text, finish_text, identities, translator.captures, dtype
