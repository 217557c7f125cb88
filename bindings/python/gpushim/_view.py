"""Describes data to C as a gsh_view, in whatever layout it has."""

from __future__ import annotations

import ctypes
import struct
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._dtypes import dtype_code, dtype_from_code
from ._layout import Shape

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SIZE = ctypes.sizeof(raw.gsh_view)

# A packed view is the bytes of a gsh_view, which are far quicker to make than a ctypes struct. The
# first part says where the data is. The rest is its layout, of which a program has few.
_PLACE = struct.Struct("=qQQq")
LAYOUT_START = _PLACE.size
EMPTY_VIEW = _PLACE.pack(_SIZE, 0, 0, 0).ljust(_SIZE, b"\0")

# NumPy's ABI puts an array's address right after the object's header.
_ADDRESS_OFFSET = object.__basicsize__
_read_address = ctypes.c_size_t.from_address


class View(raw.gsh_view):
    """A gsh_view that keeps the object it describes alive."""

    owner: object


def unpack_view(packed: bytes, owner: object) -> View:
    view = View.from_buffer_copy(packed)
    view.owner = owner
    return view


@lru_cache(maxsize=1024)
def _pack_layout(
    dtype: np.dtype[Any], shape: Shape, strides: Shape | None, readonly: bool
) -> bytes:
    view = raw.gsh_view(dtype=dtype_code(dtype), ndim=len(shape), shape=shape)
    if strides is not None:
        view.strides = strides
        view.flags = raw.GSH_VIEW_STRIDED
    if not dtype.isnative:
        view.flags |= raw.GSH_VIEW_BYTE_SWAPPED
    if readonly:
        view.flags |= raw.GSH_VIEW_READ_ONLY
    return bytes(view)[LAYOUT_START:]


@lru_cache(maxsize=1024)
def read_layout(packed: bytes) -> tuple[Shape, np.dtype[Any], Shape | None, bool]:
    """Gives the shape, element type, strides and read-only flag in the last part of a view."""
    view = raw.gsh_view.from_buffer_copy(bytes(LAYOUT_START) + packed)
    dtype = dtype_from_code(view.dtype)
    return (
        tuple(view.shape[: view.ndim]),
        dtype.newbyteorder() if view.flags & raw.GSH_VIEW_BYTE_SWAPPED else dtype,
        tuple(view.strides[: view.ndim]) if view.flags & raw.GSH_VIEW_STRIDED else None,
        bool(view.flags & raw.GSH_VIEW_READ_ONLY),
    )


def pack_view(
    handle: int,
    offset: int,
    dtype: np.dtype[Any],
    shape: Shape,
    strides: Shape | None,
    readonly: bool,
) -> bytes:
    """Describes part of a buffer, which is dense if `strides` is None."""
    return _PLACE.pack(_SIZE, handle, 0, offset) + _pack_layout(dtype, shape, strides, readonly)


def pack_host(array: NDArray[Any], output: bool) -> bytes:
    """Describes a NumPy array, which the caller keeps alive."""
    flags = array.flags
    strides = None if flags.c_contiguous else array.strides
    # Merely reading `writeable` warns on the results of np.broadcast_arrays, which are fine inputs.
    layout = _pack_layout(array.dtype, array.shape, strides, not (output and flags.writeable))
    return _PLACE.pack(_SIZE, 0, _read_address(id(array) + _ADDRESS_OFFSET).value, 0) + layout


def make_view(owner: object, dtype: np.dtype[Any], shape: Shape, strides: Shape | None) -> View:
    """Gives a view with no address yet. It is dense if `strides` is None."""
    return unpack_view(pack_view(0, 0, dtype, shape, strides, False), owner)


def host_view(array: NDArray[Any], output: bool) -> View:
    return unpack_view(pack_host(array, output), array)
