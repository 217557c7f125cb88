"""Reads other libraries' `__cuda_array_interface__`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._calls import as_address
from ._dtypes import as_stored_dtype
from ._errors import ArgumentError, ArgumentTypeError, NotSupportedError

INTERFACE = "__cuda_array_interface__"


def interface_of(obj: Any) -> Any:
    """Gives the object's interface, or None."""
    interface = getattr(obj, INTERFACE, None)
    if interface is not None or not isinstance(obj, np.ndarray):
        return interface
    # A view of Numba's mapped array has its type, but not what its interface needs.
    if not isinstance(obj.base, np.ndarray) or (whole := interface_of(obj.base)) is None:
        return None
    own, start = obj.__array_interface__, obj.base.__array_interface__["data"][0]
    address, readonly = own["data"]
    layout = {key: own[key] for key in ("shape", "strides", "typestr")}
    return {**whole, **layout, "data": (whole["data"][0] + address - start, readonly)}


def stream_of(obj: object) -> int:
    """Gives the stream that the object's interface names now."""
    return as_address(interface_of(obj).get("stream") or 0, f"'stream' of {INTERFACE}")


def check_interface(interface: Any) -> None:
    if not isinstance(interface, Mapping):
        raise ArgumentTypeError(f"{INTERFACE} must be a dict, not {type(interface).__name__}")
    for key in ("shape", "typestr", "data"):
        if key not in interface:
            raise ArgumentError(f"{INTERFACE} has no {key!r}")
    if (version := interface.get("version", 0)) not in range(4):
        raise NotSupportedError(f"{INTERFACE} has version {version!r}; 0 to 3 are supported")
    if interface.get("mask") is not None:
        raise NotSupportedError(f"{INTERFACE} has a 'mask'; masked arrays are not supported")
    if not isinstance(shape := interface["shape"], tuple):
        raise ArgumentTypeError(f"'shape' of {INTERFACE} must be a tuple, not {shape!r}")
    if not isinstance(data := interface["data"], tuple) or len(data) != 2:
        raise ArgumentTypeError(f"'data' of {INTERFACE} must be (address, read-only): {data!r}")
    if interface["typestr"] is None:  # NumPy would read it as float64
        raise ArgumentTypeError(f"'typestr' of {INTERFACE} must name a type, such as '<f4'")
    if not (dtype := as_stored_dtype(interface["typestr"])).isnative:
        raise ArgumentError(
            f"'typestr' of {INTERFACE} is {dtype.str!r}, which is big-endian, and GPUs are not; "
            f"did you mean {dtype.newbyteorder().str!r}?"
        )
    stream = interface.get("stream")
    if stream is not None and as_address(stream, f"'stream' of {INTERFACE}") == 0:
        raise ArgumentError(
            f"'stream' of {INTERFACE} cannot be 0; use None, or 1 or 2 for a default stream"
        )
