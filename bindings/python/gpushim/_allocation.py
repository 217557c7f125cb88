"""Makes new Buffers."""

from __future__ import annotations

import ctypes
from ctypes import c_uint64
from functools import lru_cache
from math import prod
from sys import _getframe
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._array import int64s
from ._borrow import buffer_from_view
from ._buffer import Buffer, as_operand
from ._calls import c_text, check, failure
from ._dtypes import as_dtype, dtype_code
from ._errors import ArgumentError, ArgumentTypeError
from ._layout import INT64_MAX, ShapeLike, as_integers, as_shape
from ._library import declare_unconverted, unconverted
from ._resource import closed_on_error
from ._stream import StreamLike, as_stream, stream_handle
from ._tracking import MEMORY, caller, in_package, site_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike

    from ._device import Device

_REMEMBERED = 1024
_OneHandle = c_uint64 * 1
_allocate = declare_unconverted("gsh_buffer_allocate")

# For a user's call instruction and its options: the element type, its size, the descriptor, and the
# code object, which is held so that no other can take its id.
_plans: dict[object, tuple[np.dtype[Any], int, object, object]] = {}


def as_alignment(given: object) -> int:
    values = as_integers(given, "alignment")
    if len(values) != 1 or isinstance(given, (tuple, list)):
        raise ArgumentTypeError(f"alignment must be one integer, not {given!r}")
    if values[0] < 1:
        raise ArgumentError(f"alignment must be a positive number of bytes, not {given}")
    return values[0]


@lru_cache(maxsize=_REMEMBERED)
def _descriptor(site: tuple[str, int], memory: int, label: bytes | None, alignment: int) -> object:
    size = ctypes.sizeof(raw.gsh_buffer_desc)
    return ctypes.byref(raw.gsh_buffer_desc(size, label, site_text(site), memory, 0, alignment))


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
    key: object = None
    try:
        frame = _getframe(1)
        key = id(frame.f_code), frame.f_lasti, dtype, memory, label, alignment
        element, itemsize, desc, _ = _plans[key]
    except (KeyError, TypeError, ValueError) as miss:
        plannable = isinstance(miss, KeyError) and not in_package(frame.f_code)
        desc = None
    if desc is None:
        element = as_dtype(dtype)
        itemsize = element.itemsize
        boundary = 0 if alignment is None else as_alignment(alignment)
        desc = _descriptor(caller(), MEMORY.value(memory), c_text(label, "label"), boundary)
        if plannable:
            if len(_plans) >= _REMEMBERED:
                _plans.clear()
            _plans[key] = element, itemsize, desc, frame.f_code

    if type(shape) is int and 0 <= shape <= INT64_MAX:
        extents: tuple[int, ...] = (shape,)
        nbytes = shape * itemsize
    else:
        extents = as_shape(shape)
        nbytes = prod(extents) * itemsize
    if nbytes > INT64_MAX:
        raise ArgumentError(
            f"the size of shape {extents} of {element} overflows 64 bits", "GSH_OUT_OF_RANGE"
        )
    if stream is None:
        queue = self._default_queue
    else:
        held = stream_handle(stream, self)  # a foreign stream is adopted while this lives
        queue = unconverted(held)
    handle = _OneHandle()
    if status := _allocate(queue, unconverted(nbytes), desc, handle):
        raise failure(status)
    return Buffer(handle[0], self, extents, element)


def allocate_pitched(
    device: Device,
    shape: ShapeLike,
    dtype: DTypeLike,
    memory: str,
    label: str | None,
    stream: StreamLike,
) -> Buffer:
    extents, code = as_shape(shape), dtype_code(as_dtype(dtype))
    desc = _descriptor(caller(), MEMORY.value(memory), c_text(label, "label"), 0)
    queue, view = stream_handle(stream, device), raw.gsh_view(ctypes.sizeof(raw.gsh_view))
    check(raw.gsh_view_allocate_pitched(queue, code, len(extents), int64s(extents), desc, view))
    return buffer_from_view(view, device)


def upload(
    device: Device,
    source: object,
    dtype: DTypeLike | None,
    memory: str,
    alignment: int | None,
    label: str | None,
    stream: StreamLike,
) -> Buffer:
    if stream is not None:
        stream = as_stream(stream, device)
    data = as_operand(source, stream, device, None if dtype is None else as_dtype(dtype))
    dtype = data.dtype if dtype is None else dtype
    buffer = allocate(
        device, data.shape, dtype, memory, alignment=alignment, label=label, stream=stream
    )
    with closed_on_error(buffer):
        buffer._store(data, stream)
    return buffer
