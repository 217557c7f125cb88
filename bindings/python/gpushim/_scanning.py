"""Differences and dot products. Result types and refusals are C's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._axis import as_axis
from ._buffer import input_view
from ._calls import check
from ._errors import ArgumentTypeError
from ._layout import as_integer, as_integers
from ._operation import DeviceLike, Operation

if TYPE_CHECKING:
    from ._stream import StreamLike


def diff(
    a: object,
    n: int = 1,
    axis: int = -1,
    *,
    out: object = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives `a[1:] - a[:-1]` along `axis`, taken `n` times, as `numpy.diff` does."""
    orders = as_integers(n, "n")
    if len(orders) != 1:
        raise ArgumentTypeError(f"n must be one integer, not {n!r}")
    with Operation(a, out=out, device=device, stream=stream) as op:
        (values,) = op.inputs
        along, shape = as_axis(as_integer(axis, "axis"), values.shape), list(values.shape)
        shape[along] = max(shape[along] - abs(orders[0]), 0)
        result, target = op.output(tuple(shape), values.dtype)
        check(raw.gsh_view_diff_axis(op.queue, input_view(values), orders[0], along, target))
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
