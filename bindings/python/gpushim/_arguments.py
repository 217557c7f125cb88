"""Describes a kernel's arguments to C, as an array of gsh_argument. The checks are C's.

A launch has about a microsecond to spare, so the array is made by a single `struct` call, in a
function that is generated for the arguments' Python types.
"""

from __future__ import annotations

import ctypes
import numbers
import re
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._array import Array
from ._buffer import Buffer, as_operand
from ._calls import as_float
from ._dtypes import dtype_code
from ._errors import ArgumentError, ArgumentTypeError, ClosedError, Error
from ._layout import INT64_MAX
from ._stream import StreamLike
from ._surface import Surface
from ._texture import Texture
from ._view import View, host_view

if TYPE_CHECKING:
    from ._buffer import Operand
    from ._device import Device

# Gives None for arguments of other types than it was made for, and raises one of MISSES for another
# count, an integer past int64_t, a Buffer that has not been described yet, or a closed object.
Packer = Callable[..., bytes | None]
MISSES = (TypeError, struct.error, AttributeError, ClosedError)

# Takes an array of any library for the launch at hand.
Reader = Callable[[object], "Operand"]

_FIELDS = {"kind": "i", "dtype": "i", "handle": "Q", "integer": "q", "real": "d", "data": "Q"}
_ARGUMENT = struct.Struct("=" + "".join(_FIELDS.values()))
_STRUCTS = (ctypes.Structure, ctypes.Union, ctypes.Array)
_FLOATING = re.compile(r"float|double|half")

# NumPy's ABI puts a scalar's value right after the object's header.
_SCALAR_OFFSET = object.__basicsize__


class Packed(bytes):
    """Arguments, with the objects that they point to."""

    keeps: object


class Signature:
    """A kernel's name and parameter types, by which its refusals are worded."""

    def __init__(self, name: str, parameters: tuple[str, ...], device: Device) -> None:
        self.name = name
        self.device = device
        self.parameters = parameters

    def pack(self, arguments: Sequence[object], stream: StreamLike) -> bytes:
        """Describes arguments of any types, for a launch on `stream`."""
        if len(arguments) != len(self.parameters):
            return bytes(_ARGUMENT.size * len(arguments))  # C refuses the count
        parts = [self.pack_one(index, value, stream) for index, value in enumerate(arguments)]
        return _keeping(b"".join(parts), parts)

    def pack_one(self, index: int, value: object, stream: StreamLike) -> bytes:
        if not 0 <= index < len(self.parameters):
            return bytes(_ARGUMENT.size)  # C refuses the index
        parameter = self.parameters[index]
        try:
            return _describe(value, parameter, partial(as_operand, stream=stream, near=self.device))
        except Error as error:
            place = f'kernel "{self.name}", argument {index + 1} ({parameter or "unknown type"})'
            raise type(error)(f"{place}: {error}", error.status) from error.__cause__


def never(*arguments: object) -> None:
    """The Packer that fits nothing."""


@lru_cache(maxsize=1024)
def packer_for(*types: type) -> Packer:
    layouts = [_layout(kind, f"a{index}") for index, kind in enumerate(types)]
    formats, values = "=", []
    for layout in layouts:
        if layout is None:
            return never
        formats += layout[0]
        values += layout[1]
    names = [f"a{index}" for index in range(len(types))]
    fits = " and ".join(f"type({name}) is {name}_type" for name in names) or "True"
    scope: dict[str, Any] = {f"{name}_type": kind for name, kind in zip(names, types, strict=True)}
    scope.update(pack=struct.Struct(formats).pack, addressof=ctypes.addressof)
    packer: Packer = eval(
        f"lambda {', '.join(names)}: pack({', '.join(values)}) if {fits} else None", scope
    )
    return packer


def _layout(kind: type, name: str) -> tuple[str, list[str]] | None:
    """Gives the `struct` format of the variable `name`, and the expressions that fill it."""
    if issubclass(kind, Buffer):
        return f"{_ARGUMENT.size}s", [f"{name}._argument"]
    if (fields := _fields(kind, name)) is None:
        return None
    formats = (c if field in fields else f"{struct.calcsize(c)}x" for field, c in _FIELDS.items())
    return "".join(formats), [str(fields[field]) for field in _FIELDS if field in fields]


def _fields(kind: type, name: str) -> dict[str, object] | None:
    """Says how to fill a gsh_argument, for the types where that needs no temporary object."""
    # np.float64 is a float too, but has a size of its own.
    if issubclass(kind, (np.generic, ctypes._SimpleCData)):
        from_numpy = issubclass(kind, np.generic)
        data = f"id({name}) + {_SCALAR_OFFSET}" if from_numpy else f"addressof({name})"
        with suppress(TypeError, NotImplementedError):
            if (dtype := _scalar_dtype(kind)).isnative:
                return {"kind": raw.GSH_ARGUMENT_SCALAR, "dtype": dtype_code(dtype), "data": data}
    elif issubclass(kind, _STRUCTS) and not issubclass(kind, ctypes.BigEndianStructure):
        size = ctypes.sizeof(kind)
        return {"kind": raw.GSH_ARGUMENT_BYTES, "integer": size, "data": f"addressof({name})"}
    elif issubclass(kind, int):
        return {"kind": raw.GSH_ARGUMENT_INTEGER, "integer": name}
    elif issubclass(kind, float):
        return {"kind": raw.GSH_ARGUMENT_REAL, "real": name}
    elif issubclass(kind, Texture):
        return {"kind": raw.GSH_ARGUMENT_TEXTURE, "handle": f"{name}.handle"}
    elif issubclass(kind, Surface):
        return {"kind": raw.GSH_ARGUMENT_SURFACE, "handle": f"{name}.handle"}
    elif kind is type(None):
        return {"kind": raw.GSH_ARGUMENT_NULL}
    return None


def _scalar_dtype(kind: type) -> np.dtype[Any]:
    return np.dtype(np.int8 if kind is ctypes.c_char else kind)


def _describe(value: Any, parameter: str, read: Reader) -> bytes:
    if isinstance(value, Buffer):
        return _describe_buffer(value)
    if isinstance(value, int) and not -INT64_MAX - 1 <= value <= INT64_MAX:
        return _describe_large(value, parameter)
    kind: type = type(value)
    if packed := packer_for(kind)(value):
        return _keeping(packed, value)
    if isinstance(value, ctypes._SimpleCData):  # a number here is big-endian
        with suppress(TypeError, NotImplementedError):
            return _describe(np.dtype(kind).type(value.value), parameter, read)
    if isinstance(value, ctypes.BigEndianStructure):
        return _describe(np.frombuffer(bytes(value), np.dtype(kind)), parameter, read)
    if isinstance(value, complex):
        pair = (ctypes.c_double * 2)(value.real, value.imag)
        return _pointing(raw.GSH_ARGUMENT_COMPLEX, pair)
    if isinstance(value, (bytes, bytearray)):
        return _describe((ctypes.c_char * len(value)).from_buffer_copy(value), parameter, read)
    if isinstance(value, numbers.Rational) and not isinstance(value, np.generic):
        number = int(value) if isinstance(value, numbers.Integral) else as_float(value, "it")
        return _describe(number, parameter, read)
    if isinstance(value, (np.void, np.ndarray)) and value.size == 1 and value.dtype.kind == "V":
        if value.dtype.hasobject:
            raise ArgumentTypeError("got a struct that holds Python objects; use numbers")
        native = np.asarray(value).astype(value.dtype.newbyteorder("="))
        return _describe(native.tobytes(), parameter, read)
    return _describe_array(value, parameter, read)


def _describe_array(value: object, parameter: str, read: Reader) -> bytes:
    if isinstance(value, Array):
        raise ArgumentTypeError("got an Array, which is opaque; pass its texture() or surface()")
    if isinstance(value, (list, tuple)) and any(isinstance(item, Buffer) for item in value):
        raise ArgumentTypeError(
            f"got a {type(value).__name__} that holds a Buffer; pass each argument by itself"
        )
    protocols = "__array__", "__dlpack__", "__cuda_array_interface__"
    # An instance's property may raise, which is for the import to report.
    known = any(hasattr(type(value), p) or p in getattr(value, "__dict__", ()) for p in protocols)
    if not (known or isinstance(value, (list, tuple))):
        raise ArgumentTypeError(
            f"got a {type(value).__name__}; pass a Buffer, a GPU array, a Texture, a Surface, a "
            "number, a struct or None"
        )
    data = read(value)
    if isinstance(data, Buffer):
        return _keeping(_describe_buffer(data), data)
    if data.ndim > 0:
        return _pointing(raw.GSH_ARGUMENT_VIEW, host_view(data, output=False))
    dtype_code(data.dtype)  # refuses long double
    return _describe(data[()], parameter, read)


def _describe_buffer(buffer: Buffer) -> bytes:
    """Also leaves the description on the Buffer, whose layout never changes, for the packers."""
    exact = buffer._narrow()
    handle, dtype = exact._open(), buffer._dtype
    if hasattr(buffer, "_argument"):
        return buffer._argument
    if dtype.isnative and not buffer._readonly and (buffer._strides is None or buffer.contiguous):
        packed = _ARGUMENT.pack(
            raw.GSH_ARGUMENT_BUFFER, dtype_code(dtype), handle, exact._offset, 0, 0
        )
    else:
        # A copy has no owner, and so makes no cycle with the Buffer.
        packed = _pointing(raw.GSH_ARGUMENT_VIEW, View.from_buffer_copy(exact._view()))
    # Another thread's launch may point into a description that it has just stored. Nothing here
    # lets go of the GIL between the test and the store, so that one is never replaced.
    try:
        return buffer._argument
    except AttributeError:
        buffer._argument = buffer._launched = packed
        return packed


def _describe_large(value: int, parameter: str) -> bytes:
    if 0 < value < 2**64:
        return _ARGUMENT.pack(raw.GSH_ARGUMENT_UNSIGNED, 0, value, 0, 0, 0)
    if _FLOATING.search(parameter) and "*" not in parameter:
        with suppress(OverflowError):
            return _ARGUMENT.pack(raw.GSH_ARGUMENT_REAL, 0, 0, 0, float(value), 0)
    raise ArgumentError("got an integer beyond 64 bits, which is out of range", "GSH_OUT_OF_RANGE")


def _pointing(kind: int, data: ctypes.Structure | ctypes.Array[Any]) -> bytes:
    return _keeping(_ARGUMENT.pack(kind, 0, 0, 0, 0, ctypes.addressof(data)), data)


def _keeping(arguments: bytes, objects: object) -> bytes:
    packed = Packed(arguments)
    packed.keeps = objects
    return packed
