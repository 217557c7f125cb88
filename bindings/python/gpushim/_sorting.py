"""Sorting and searching. The order and the checks are C's."""

from __future__ import annotations

import numbers
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._array import int64s
from ._axis import as_axis, shape_along
from ._buffer import input_view
from ._calls import Choices, check
from ._errors import ArgumentTypeError
from ._numbers import as_numbers
from ._operation import DeviceLike, Operation

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._stream import StreamLike

_SIDE = Choices("side")

# Below 2**53, a double holds each of their values.
_DOUBLES = int, float, np.integer, np.float16, np.float32


def sort(
    a: object,
    out: object = None,
    descending: bool = False,
    *,
    axis: int | None = -1,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Sorts along `axis`, stably and with NaN last. `out=a` sorts in place.

    With `axis=None` it sorts the flattened array.
    """
    with Operation(a, out=out, device=device, stream=stream) as op:
        (keys,) = op.inputs
        along = as_axis(axis, keys.shape)
        result, target = op.output(shape_along(keys.shape, along), keys.dtype)
        check(raw.gsh_view_sort_axis(op.queue, input_view(keys), _order(descending), along, target))
    return result


def argsort(
    a: object,
    out: object = None,
    descending: bool = False,
    *,
    axis: int | None = -1,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the int64 indices along `axis` that put `a` in the order of `sort`."""
    with Operation(a, out=out, device=device, stream=stream) as op:
        (keys,) = op.inputs
        along, order = as_axis(axis, keys.shape), _order(descending)
        result, target = op.output(shape_along(keys.shape, along), np.int64)
        check(raw.gsh_view_argsort_axis(op.queue, input_view(keys), order, 0, along, target))
    return result


def sort_by_key(
    keys: object,
    values: object,
    out: tuple[object, object] | None = None,
    descending: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> tuple[Any, Any]:
    """Gives the sorted keys, and the values in their keys' new order.

    `out=(keys, values)` sorts in place. Either of the pair may be None, for a new array.
    """
    outs = (None, None) if out is None else out
    if not isinstance(outs, (tuple, list)) or len(outs) != 2:
        raise ArgumentTypeError("out must be a pair of arrays, such as out=(keys, values)")
    with Operation(keys, values, outs=tuple(outs), device=device, stream=stream) as op:
        results, targets = zip(
            *(op.output(data.shape, data.dtype, i) for i, data in enumerate(op.inputs)), strict=True
        )
        sources = map(input_view, op.inputs)
        check(raw.gsh_view_sort_by_key(op.queue, *sources, _order(descending), *targets))
    return results[0], results[1]


def searchsorted(
    a: object,
    v: object,
    side: str = "left",
    *,
    out: object = None,
    descending: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives, for each of `v`, the int64 index at which it would keep the sorted `a` in order.

    `v` is a number, or has any shape. Numbers and host arrays are compared with the keys exactly,
    whatever their type. A Buffer or a GPU array has the element type of `a`.
    """
    settings = _order(descending), _SIDE.value(side), 0
    v, listed = _read_queries(v)
    given = (a, v) if listed is None else (a,)
    with Operation(*given, out=out, device=device, stream=stream) as op:
        shape = (op.inputs[1] if listed is None else listed).shape
        result, target = op.output(shape, np.int64)
        views = map(input_view, op.inputs)
        if listed is None:
            check(raw.gsh_view_searchsorted(op.queue, *views, *settings, target))
        else:
            exact = as_numbers(listed.ravel().tolist(), "a query must be a real number")
            queries = exact, len(shape), int64s(shape)
            check(raw.gsh_view_search_numbers(op.queue, *views, *queries, *settings, target))
    return op.scalar(result)


def _read_queries(v: object) -> tuple[object, NDArray[Any] | None]:
    """Gives an operand, or else Python's own numbers, which NumPy would round to a common type."""
    if not isinstance(v, (int, float, list, tuple, range, numbers.Number)):
        return v, None
    try:
        listed = np.array(v, object)
    except (TypeError, ValueError) as error:
        raise ArgumentTypeError(f"cannot read the queries as an array: {error}") from None
    # Many numbers are quicker to pass as an array.
    if listed.size > 8 and all(issubclass(t, _DOUBLES) for t in set(map(type, listed.flat))):
        with suppress(OverflowError):
            if (abs(reals := listed.astype(float)) < 2**53).all():
                return reals, None
    return None, listed


def _order(descending: object) -> int:
    if not isinstance(descending, (bool, np.bool_)):
        raise ArgumentTypeError(f"descending must be True or False, not {descending!r}")
    return raw.GSH_ORDER_DESCENDING if descending else raw.GSH_ORDER_ASCENDING
