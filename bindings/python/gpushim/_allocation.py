"""Makes new Buffers."""

from __future__ import annotations

import ctypes
from ctypes import c_uint64
from math import prod
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._array import int64s
from ._borrow import buffer_from_view
from ._buffer import Buffer, as_operand
from ._calls import c_text, check, failure
from ._dtypes import as_dtype, dtype_code
from ._errors import ArgumentError, ArgumentTypeError
from ._layout import INT64_MAX, Shape, ShapeLike, as_integers, as_shape
from ._library import declare_unconverted, unconverted
from ._stream import StreamLike, as_stream, stream_handle
from ._tracking import MEMORY, by_site

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, DTypeLike

    from ._device import Device

_OneHandle = c_uint64 * 1
_allocate = declare_unconverted("gsh_buffer_allocate")


def as_alignment(given: object) -> int:
    values = as_integers(given, "alignment")
    if len(values) != 1 or isinstance(given, (tuple, list)):
        raise ArgumentTypeError(f"alignment must be one integer, not {given!r}")
    if values[0] < 1:
        raise ArgumentError(f"alignment must be a positive number of bytes, not {given}")
    return values[0]


@by_site
def _plan(
    site: bytes, dtype: DTypeLike, memory: str, label: str | None, alignment: int | None
) -> tuple[np.dtype[Any], int, object]:
    """Gives the element type, its size and the descriptor."""
    element = as_dtype(dtype)
    boundary = 0 if alignment is None else as_alignment(alignment)
    size, kind = ctypes.sizeof(raw.gsh_buffer_desc), MEMORY.value(memory)
    desc = raw.gsh_buffer_desc(size, c_text(label, "label"), site, kind, 0, boundary)
    return element, element.itemsize, ctypes.byref(desc)


def allocate(
    self: Device,
    shape: ShapeLike,
    dtype: DTypeLike = float,
    memory: str = "pooled",
    *,
    alignment: int | None = None,
    label: str | None = None,
    stream: StreamLike = None,
) -> Buffer:
    """Allocates an uninitialized, C-contiguous Buffer.

    `memory` is "pooled", "plain" (from cudaMalloc) or "pinned" (page-locked, on the host).
    The address is a multiple of `alignment`, any positive number of bytes, by default 512.
    `label` names the Buffer in memory reports.
    """
    # This is Device.empty. It runs in users' inner loops, so it avoids every call that it can.
    element, itemsize, desc = _plan(1, (dtype, memory, label, alignment))
    if type(shape) is int and 0 <= shape <= INT64_MAX:
        extents: tuple[int, ...] = (shape,)
        nbytes = shape * itemsize
    else:
        extents = as_shape(shape)
        nbytes = prod(extents) * itemsize
    return _allocate_dense(self, extents, element, nbytes, desc, stream)


def _allocate_dense(
    device: Device,
    extents: Shape,
    element: np.dtype[Any],
    nbytes: int,
    desc: object,
    stream: StreamLike,
) -> Buffer:
    if nbytes > INT64_MAX:
        raise ArgumentError(
            f"the size of shape {extents} of {element} overflows 64 bits", "GSH_OUT_OF_RANGE"
        )
    if stream is None:
        queue = device._default_queue
    else:
        held = stream_handle(stream, device)  # a foreign stream is adopted while this lives
        queue = unconverted(held)
    handle = _OneHandle()
    if status := _allocate(queue, unconverted(nbytes), desc, handle):
        raise failure(status)
    return Buffer(handle[0], device, extents, element)


def allocate_pitched(
    device: Device,
    shape: ShapeLike,
    dtype: DTypeLike,
    memory: str,
    label: str | None,
    stream: StreamLike,
) -> Buffer:
    extents = as_shape(shape)
    element, _, desc = _plan(2, (dtype, memory, label, None))
    code = dtype_code(element)
    queue, view = stream_handle(stream, device), raw.gsh_view(ctypes.sizeof(raw.gsh_view))
    check(raw.gsh_view_allocate_pitched(queue, code, len(extents), int64s(extents), desc, view))
    return buffer_from_view(view, device)


def upload(
    self: Device,
    a: Buffer | ArrayLike,
    dtype: DTypeLike | None = None,
    memory: str = "pooled",
    *,
    alignment: int | None = None,
    label: str | None = None,
    stream: StreamLike = None,
) -> Buffer:
    """Copies a host or GPU array of any layout to a new C-contiguous Buffer.

    `dtype` converts as `astype` would, without a whole second copy of a host array, but refuses to
    drop an imaginary part or to wrap a value around an integer type's range.
    """
    # This is Device.upload.
    if stream is not None:
        stream = as_stream(stream, self)
    data = as_operand(a, stream, self, None if dtype is None else as_dtype(dtype))
    wanted = data.dtype if dtype is None else dtype
    element, itemsize, desc = _plan(1, (wanted, memory, label, alignment))
    buffer = _allocate_dense(self, data.shape, element, data.size * itemsize, desc, stream)
    try:
        buffer._store(data, stream)
    except BaseException:  # as closed_on_error, without the cost of its calls
        buffer.close()
        raise
    return buffer
