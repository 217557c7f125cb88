"""Picking elements by index or by mask. The checks are C's."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._axis import as_axis
from ._borrow import buffer_from_view
from ._buffer import Buffer, input_view
from ._calls import check
from ._errors import ArgumentError, IndexingError
from ._layout import check_ndim
from ._operation import DeviceLike, Operation
from ._tracking import caller, site_text

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._stream import StreamLike


def take(
    a: object,
    indices: object,
    axis: int | None = None,
    out: object = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the elements at `indices` along `axis`, or of the flattened `a`, as `numpy.take` does.

    It waits for the indices to be checked. One out of range is an IndexingError that names it.
    """
    with Operation(a, indices, out=out, device=device, stream=stream) as op:
        values, wanted = op.inputs
        along = as_axis(axis, values.shape)
        shape = wanted.shape
        if along != raw.GSH_AXIS_FLAT:
            shape = values.shape[:along] + shape + values.shape[along + 1 :]
        check_ndim(len(shape))
        result, target = op.output(shape, values.dtype)
        views = map(input_view, op.inputs)
        try:
            check(raw.gsh_view_take(op.queue, *views, along, raw.GSH_AXES_C, target))
        except ArgumentError as error:
            if error.status != IndexingError.status:
                raise
            raise IndexingError(str(error)) from None
    return op.scalar(result)


def compress(
    condition: object,
    a: object,
    axis: int | None = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the slices of `a` along `axis` where `condition` is not zero, as `numpy.compress` does.

    The condition may cover several axes from `axis` on, so `axis=0` gives `a[condition]`. With no
    axis it has an element for each of `a`. The call waits for the size of the result.
    """
    with Operation(a, condition, device=device, stream=stream) as op:
        along = as_axis(axis, op.inputs[0].shape)
        return _select(op, raw.gsh_view_compress, along)


def extract(
    condition: object, a: object, *, device: DeviceLike = None, stream: StreamLike = None
) -> Any:
    """Gives the elements of `a` where `condition` is not zero, as `numpy.extract` does."""
    return compress(condition, a, device=device, stream=stream)


def flatnonzero(a: object, *, device: DeviceLike = None, stream: StreamLike = None) -> Any:
    """Gives the int64 indices at which the flattened `a` is not zero. It waits for their count."""
    with Operation(a, device=device, stream=stream) as op:
        return _select(op, raw.gsh_view_find_nonzero, 0)


def _select(op: Operation, call: Callable[..., int], setting: int) -> Any:
    """Makes a call whose result C allocates, since only the data tells its size."""
    desc = raw.gsh_buffer_desc(ctypes.sizeof(raw.gsh_buffer_desc), None, site_text(caller()))
    view = raw.gsh_view(ctypes.sizeof(raw.gsh_view))
    check(call(op.queue, *map(input_view, op.inputs), setting, desc, view))
    result = buffer_from_view(view, op.device)
    if any(isinstance(data, Buffer) for data in op.inputs):
        return result
    with result:
        return result.download(stream=op.stream)
