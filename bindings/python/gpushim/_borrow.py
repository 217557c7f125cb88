"""Buffers over memory that someone else allocated, given its address."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from . import _cpython as cpython
from . import _raw as raw
from ._buffer import Buffer
from ._calls import as_address, failure
from ._dtypes import as_stored_dtype
from ._errors import ArgumentError, ArgumentTypeError
from ._host import as_host
from ._layout import ShapeLike, as_integers, as_shape
from ._stream import Stream
from ._view import LAYOUT_START, View, make_view, read_layout

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._device import Device


def pointer_view(
    ptr: object, shape: ShapeLike, dtype: DTypeLike, strides: ShapeLike | None, readonly: bool
) -> View:
    extents = as_shape(shape)
    steps = None if strides is None else as_integers(strides, "strides")
    if steps is not None and len(steps) != len(extents):
        raise ArgumentError(f"strides {steps} do not fit shape {extents}", "GSH_SHAPE_MISMATCH")
    view = make_view(None, as_stored_dtype(dtype), extents, steps)
    view.host = as_address(ptr, "a pointer")
    if readonly:
        view.flags |= raw.GSH_VIEW_READ_ONLY
    return view


def array_view(given: object) -> View:
    """Describes a NumPy array's own memory, which is writable if the array is."""
    # Anything else would be converted, and the Buffer would be over the temporary.
    if not isinstance(given, np.ndarray):
        raise ArgumentTypeError(f"expected a NumPy array, not {type(given).__name__}")
    array = as_host(given)
    address, readonly = array.__array_interface__["data"]
    return pointer_view(address, array.shape, array.dtype, array.strides, readonly)


def borrow(
    stream: Stream, view: View, owner: object, call: Callable[..., int] = raw.gsh_view_import
) -> Buffer:
    """Imports or registers memory. C keeps `owner` alive until its queued work is done with it."""
    queue = stream.handle
    desc = raw.gsh_import_desc(ctypes.sizeof(raw.gsh_import_desc))
    desc.deleter, desc.context = cpython.OBJECT_DELETER, id(owner)
    out = raw.gsh_view(ctypes.sizeof(raw.gsh_view))
    # ctypes would pass what an owner's `_as_parameter_` names in its place.
    reference = ctypes.py_object(owner)
    cpython.incref(reference)
    if status := call(queue, view, desc, out):
        cpython.decref(reference)
        raise failure(status)
    return buffer_from_view(out, stream.device)


def buffer_from_view(view: raw.gsh_view, device: Device, readonly: bool = False) -> Buffer:
    """Takes over the buffer handle in a view that C has filled."""
    shape, dtype, strides, locked = read_layout(bytes(view)[LAYOUT_START:])
    return Buffer(view.buffer, device, shape, dtype, strides, view.offset, readonly or locked)
