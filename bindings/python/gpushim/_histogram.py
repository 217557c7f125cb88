"""Histograms. NumPy's promotion gives the type of the edges, and the rest is C's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._buffer import Buffer, input_view
from ._calls import check
from ._errors import ArgumentError, ArgumentTypeError, NotSupportedError
from ._layout import as_integer
from ._operation import DeviceLike, Operation
from ._sequences import as_pair, as_scalar

if TYPE_CHECKING:
    from ._stream import StreamLike


def histogram(
    a: object,
    bins: object = 10,
    range: object = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> tuple[Any, Any]:
    """Gives the int64 counts of all of `a`, and the bins' edges, as `numpy.histogram` does.

    `bins` is a number of equal bins over `range`, by default from the least value to the greatest.
    Or it lists the edges. Each bin includes its lower edge, and the last its upper one too.
    """
    if isinstance(bins, str):
        raise NotSupportedError(
            f"bins={bins!r} is not supported; give a number of bins, or their edges"
        )
    if isinstance(bins, (int, float, np.generic)) or getattr(bins, "shape", None) == ():
        return _with_equal_bins(a, as_integer(bins, "bins"), range, device, stream)
    with Operation(a, bins, outs=(None, None), device=device, stream=stream) as op:
        given = op.inputs[1]
        counts, target = op.output((max(given.size - 1, 0),), np.int64)
        edges, copy = op.output(given.shape, given.dtype, 1)
        check(raw.gsh_view_copy(op.queue, copy, input_view(given)))
        check(raw.gsh_view_histogram_between(op.queue, *map(input_view, op.inputs), target))
    return counts, edges


def _with_equal_bins(
    a: object, bins: int, limits: Any, device: DeviceLike, stream: StreamLike
) -> tuple[Any, Any]:
    if not 1 <= bins <= raw.GSH_HISTOGRAM_MAX_BINS:
        raise ArgumentError(
            f"bins is {bins}, but must be from 1 to {raw.GSH_HISTOGRAM_MAX_BINS}",
            "GSH_OUT_OF_RANGE",
        )
    ends = [] if limits is None else _read_range(limits, stream)
    with Operation(a, outs=(None, None), device=device, stream=stream) as op:
        (values,) = op.inputs
        dtype = np.result_type(*ends, values.dtype)
        edges, edges_view = op.output((bins + 1,), dtype if dtype.kind == "f" else np.float64)
        counts, target = op.output((bins,), np.int64, 1)
        pair = input_view(as_pair(*ends)) if ends else None
        check(raw.gsh_view_histogram(op.queue, input_view(values), pair, edges_view, target))
    return counts, edges


def _read_range(given: Any, stream: StreamLike) -> list[Any]:
    try:
        first, last = given.download(stream=stream) if isinstance(given, Buffer) else given
    except (TypeError, ValueError):
        raise ArgumentTypeError(f"range must be a pair of numbers, not {given!r}") from None
    return [as_scalar(end, "each end of range", stream) for end in (first, last)]
