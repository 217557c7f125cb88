"""Differences and reductions. Result types and refusals are C's."""

from __future__ import annotations

import builtins
import ctypes
from functools import cache
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._buffer import input_view
from ._calls import check
from ._dtypes import dtype_code, dtype_from_code
from ._errors import ArgumentTypeError
from ._layout import as_integers
from ._operation import DeviceLike, Operation

if TYPE_CHECKING:
    import numpy as np

    from ._stream import StreamLike


def diff(
    a: object,
    n: int = 1,
    *,
    out: object = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives `a[1:] - a[:-1]` of a one-dimensional array, taken `n` times, as `numpy.diff` does."""
    orders = as_integers(n, "n")
    if len(orders) != 1:
        raise ArgumentTypeError(f"n must be one integer, not {n!r}")
    with Operation(a, out=out, device=device, stream=stream) as op:
        (values,) = op.inputs
        count = builtins.max(values.size - abs(orders[0]), 0)
        result, target = op.output((count,), values.dtype)
        check(raw.gsh_view_diff(op.queue, input_view(values), orders[0], target))
    return result


def adjacent_difference(
    a: object, out: object = None, *, device: DeviceLike = None, stream: StreamLike = None
) -> Any:
    """Gives `a[0]` followed by `diff(a)`, which keeps the length and undoes `cumsum`."""
    with Operation(a, out=out, device=device, stream=stream) as op:
        (values,) = op.inputs
        result, target = op.output(values.shape, values.dtype)
        check(raw.gsh_view_diff_adjacent(op.queue, input_view(values), target))
    return result


def sum(
    a: object, *, out: object = None, device: DeviceLike = None, stream: StreamLike = None
) -> Any:
    """Gives the sum of all elements. Integers and bools widen to 64 bits."""
    return _reduce(raw.GSH_REDUCE_SUM, a, out, device, stream)


def min(
    a: object, *, out: object = None, device: DeviceLike = None, stream: StreamLike = None
) -> Any:
    """Gives the least element, or NaN if there is one. An empty array is refused."""
    return _reduce(raw.GSH_REDUCE_MIN, a, out, device, stream)


def max(
    a: object, *, out: object = None, device: DeviceLike = None, stream: StreamLike = None
) -> Any:
    """Gives the greatest element, or NaN if there is one. An empty array is refused."""
    return _reduce(raw.GSH_REDUCE_MAX, a, out, device, stream)


def norm(
    a: object, *, out: object = None, device: DeviceLike = None, stream: StreamLike = None
) -> Any:
    """Gives the root of the sum of all elements' squares; for integers, as float64."""
    return _reduce(raw.GSH_REDUCE_NORM, a, out, device, stream)


def dot(
    a: object,
    b: object,
    *,
    out: object = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the sum of `a * b`, which have one shape and type, in that type, as `numpy.vdot`."""
    with Operation(a, b, out=out, device=device, stream=stream) as op:
        left, right = op.inputs
        result, target = op.output((), left.dtype)
        check(raw.gsh_view_dot(op.queue, input_view(left), input_view(right), target))
    return op.scalar(result)


def _reduce(reduction: int, a: object, out: object, device: DeviceLike, stream: StreamLike) -> Any:
    with Operation(a, out=out, device=device, stream=stream) as op:
        (values,) = op.inputs
        result, target = op.output((), _result_dtype(reduction, values.dtype))
        check(raw.gsh_view_reduce(op.queue, input_view(values), reduction, target))
    return op.scalar(result)


@cache
def _result_dtype(reduction: int, dtype: np.dtype[Any]) -> np.dtype[Any]:
    code = ctypes.c_int32()
    check(raw.gsh_reduction_get_dtype(reduction, dtype_code(dtype), code))
    return dtype_from_code(code.value)
