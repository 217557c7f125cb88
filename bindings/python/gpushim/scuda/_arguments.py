"""Reads arguments in the forms that programs pass to a C function through ctypes."""

import ctypes
from typing import Any, NamedTuple

import numpy as np

from .._errors import ArgumentError, ArgumentTypeError
from .._host import as_host
from .._layout import as_integers

_BYREF = type(ctypes.byref(ctypes.c_int()))
_NUMPY_CTYPES = type(np.empty(0).ctypes)


class Pointer(NamedTuple):
    """An address. `room` is the bytes from there to the end of its host object, if known."""

    address: int
    room: int | None = None
    readonly: bool = False

    def check(self, nbytes: int, what: str, output: bool) -> None:
        if not self.address:
            raise ArgumentError(f"{what} is a null pointer, or memory that has been freed")
        if output and self.readonly:
            raise ArgumentError(f"{what} is read-only", "GSH_READ_ONLY")
        if self.room is not None:
            check_room(nbytes, self.room, what)


def check_room(nbytes: int, room: int, what: str) -> None:
    if nbytes > room:
        raise ArgumentError(f"{what} has {room} bytes, but {nbytes} are needed", "GSH_OUT_OF_RANGE")


def as_integer(given: Any, what: str) -> int:
    value = given.value if isinstance(given, ctypes._SimpleCData) else given
    if not hasattr(value, "__index__") or np.ndim(value):
        raise ArgumentTypeError(f"{what} must be an integer, not {type(given).__name__}")
    return as_integers(value, what)[0]


def as_size(given: object, what: str) -> int:
    size = as_integer(given, what)
    if size < 0:
        raise ArgumentError(f"{what} must not be negative, but is {size}")
    return size


def array_pointer(array: np.ndarray[Any, Any], what: str) -> Pointer:
    """Points at an array's raw bytes, which may be those of records."""
    if array.dtype.hasobject:
        raise ArgumentTypeError(f"{what} is an object array, whose bytes mean nothing elsewhere")
    if array.dtype.kind in "biufc" and type(array) is not np.ndarray:
        array = as_host(array)
    if not (array.flags.c_contiguous or array.flags.f_contiguous):
        raise ArgumentError(
            f"{what} is not contiguous (shape {array.shape}, strides {array.strides}), and raw "
            "bytes are copied; go through np.ascontiguousarray"
        )
    return Pointer(array.ctypes.data, array.nbytes, not array.flags.writeable)


def as_pointer(given: Any, what: str) -> Pointer:
    if given is None:
        return Pointer(0)
    if isinstance(given, np.ndarray):
        return array_pointer(given, what)
    if isinstance(given, (bytes, bytearray)):
        return array_pointer(np.frombuffer(given, np.uint8), what)
    if isinstance(given, (_BYREF, ctypes.Array)):
        address = _cast(given)
        return Pointer(address, _room(getattr(given, "_obj", given), address))
    if isinstance(given, (ctypes.c_void_p, ctypes.c_char_p, ctypes._Pointer, _NUMPY_CTYPES)):
        return _numpy_pointer(_cast(given), getattr(given, "_arr", None))
    if hasattr(given, "_as_parameter_"):
        return as_pointer(given._as_parameter_, what)
    if isinstance(given, (int, np.integer, ctypes.c_uint64, ctypes.c_int64)):
        return Pointer(as_size(given, what))
    raise ArgumentTypeError(
        f"{what} must be an address, such as mem.gptr or byref(x), not {type(given).__name__}"
    )


def as_output(given: object, kind: Any, what: str) -> Any:
    """Gives the C variable of type `kind` that `given` points at."""
    pointer = as_pointer(given, what)
    pointer.check(ctypes.sizeof(kind), what, output=True)
    return kind.from_address(pointer.address)


def referent(given: Any) -> object:
    """Gives x for byref(x) or pointer(x), and anything else as it is."""
    if isinstance(given, ctypes._Pointer):
        return given.contents if given else None
    return getattr(given, "_obj", given)


def _numpy_pointer(address: int, array: object) -> Pointer:
    """NumPy leaves the array on what `a.ctypes` gives. As in C, that stands for all of its base."""
    owner = _whole(array)
    if owner is not None:
        offset = address - owner.ctypes.data
        if 0 <= offset <= owner.nbytes:
            return Pointer(address, owner.nbytes - offset, not owner.flags.writeable)
    return Pointer(address)


def _whole(array: Any) -> np.ndarray[Any, Any] | None:
    """Gives all the memory that an array is part of, such as a mapped file, if that is known."""
    while isinstance(array, np.ndarray) and array.base is not None:
        array = array.base
    if isinstance(array, np.ndarray):
        return array if array.flags.owndata else None
    try:
        return np.frombuffer(array, np.uint8)
    except (TypeError, ValueError, BufferError):
        return None


def _cast(given: Any) -> int:
    return ctypes.cast(given, ctypes.c_void_p).value or 0


def _room(target: Any, address: int) -> int | None:
    # As in C, the address of a first element or field stands for the whole of what holds it.
    while target._b_base_ is not None:
        target = target._b_base_
        if isinstance(target, ctypes._Pointer):
            return None
    if not target._b_needsfree_:
        return None
    offset = address - ctypes.addressof(target)
    return max(ctypes.sizeof(target) - offset, 0) if offset >= 0 else 0
