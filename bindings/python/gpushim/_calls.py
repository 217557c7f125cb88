"""The C API's conventions for statuses, text, sized structs and named constants."""

import ctypes
import numbers
from collections.abc import Callable
from typing import TypeVar

from . import _raw as raw
from ._errors import ERROR_CLASSES, ArgumentError, ArgumentTypeError, DeviceError, Error
from ._library import library

StructT = TypeVar("StructT", bound=ctypes.Structure)

_raise_what_a_callback_raised = ctypes.PYFUNCTYPE(None)(("gsh_python_raise", library))


def check(status: int) -> None:
    if status:
        raise failure(status)


def failure(status: int) -> Error:
    """Gives the exception for the call that has just failed on this thread."""
    _raise_what_a_callback_raised()
    message = ctypes.create_string_buffer(raw.gsh_error_get_message(None, 0) + 1)
    raw.gsh_error_get_message(message, len(message))
    name = read_text(raw.gsh_status_get_name, status)
    return ERROR_CLASSES.get(name, DeviceError)(message.value.decode(errors="replace"), name)


def read_handle(function: Callable[..., int], *arguments: object) -> int:
    """Calls a function whose last parameter is an out-handle."""
    handle = ctypes.c_uint64()
    check(function(*arguments, handle))
    return handle.value


def read_pointer(function: Callable[..., int], *arguments: object) -> int:
    """Calls a function whose last parameter is an out-pointer."""
    pointer = ctypes.c_void_p()
    check(function(*arguments, pointer))
    return pointer.value or 0


def read_struct(kind: type[StructT], function: Callable[..., int], *arguments: object) -> StructT:
    """Calls a function whose last parameter is a struct that it fills."""
    struct = kind(ctypes.sizeof(kind))
    check(function(*arguments, struct))
    return struct


def read_text(function: Callable[..., int], *arguments: object) -> str:
    """Calls a function that ends in (text, capacity, length)."""
    length = ctypes.c_int64(255)
    # A report can grow between two calls, while other threads allocate.
    while True:
        text = ctypes.create_string_buffer(2 * length.value + 1)
        check(function(*arguments, text, len(text), length))
        if length.value < len(text):
            return text.value.decode(errors="replace")


def c_text(text: object, what: str) -> bytes | None:
    """Encodes a string for C, where None is the null pointer."""
    if text is None:
        return None
    if not isinstance(text, str):
        raise ArgumentTypeError(f"{what} must be a string, not {type(text).__name__}")
    if "\0" in text:
        raise ArgumentError(f"{what} {text!r} holds a zero character, which C cannot carry")
    return text.encode(errors="backslashreplace")


def as_address(given: object, what: str) -> int:
    """Reads an integer or a c_void_p. ctypes would wrap one that is out of range around."""
    if isinstance(given, ctypes.c_void_p):
        return given.value or 0
    # An array of one integer has __index__ too.
    if isinstance(given, bool) or not isinstance(given, numbers.Integral):
        raise ArgumentTypeError(f"{what} must be an integer address, not {type(given).__name__}")
    address = int(given)
    if not 0 <= address < 2**64:
        raise ArgumentError(f"{what} cannot have the address {address}", "GSH_OUT_OF_RANGE")
    return address


def as_float(given: object, what: str) -> float:
    if not isinstance(given, numbers.Real):
        raise ArgumentTypeError(f"{what} must be a real number, not {given!r}")
    try:
        return float(given)
    except OverflowError:
        raise ArgumentError(f"{what} is out of range for float64", "GSH_OUT_OF_RANGE") from None


class Choices:
    """The constants that share a prefix, by their Python names: "linear" is GSH_FILTER_LINEAR."""

    def __init__(self, what: str, without: tuple[str, ...] = (), prefix: str = "") -> None:
        prefix = prefix or f"GSH_{what.upper()}_"
        self._what = what
        self.names: dict[int, str] = {
            value: name.removeprefix(prefix).lower()
            for name, value in vars(raw).items()
            if name.startswith(prefix)
        }
        self._values = {name: value for value, name in self.names.items() if name not in without}

    def value(self, name: object) -> int:
        if not isinstance(name, str) or name not in self._values:
            known = ", ".join(map(repr, self._values))
            raise ArgumentError(f"{self._what} must be one of {known}, not {name!r}")
        return self._values[name]
