"""Host arrays: accepting them as users bring them, and converting their element type."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._calls import check
from ._dtypes import require_numeric
from ._errors import ArgumentError, ArgumentTypeError, Error, OutOfMemoryError
from ._layout import Shape, check_ndim
from ._raw import GSH_MAX_NDIM
from ._view import host_view

if TYPE_CHECKING:
    from numpy.typing import NDArray


def as_host(given: object, dtype: np.dtype[Any] | None = None) -> NDArray[Any]:
    """Gives `given` as a plain NumPy array of numbers. An array is never copied.

    `dtype` is what it will be converted to, if it will be.
    """
    if type(given) is np.ndarray and given.dtype.kind in "biufc" and given.ndim <= GSH_MAX_NDIM:
        return given
    # Importing numpy.ma is slow, and no masked array exists until someone has done it.
    masked = getattr(sys.modules.get("numpy.ma"), "MaskedArray", None)
    if masked and _holds(given, masked):
        raise ArgumentTypeError(
            "masked arrays are not supported, since the mask would be lost; pass a.filled(value)"
        )
    try:
        array = np.asarray(without_grad(given))
    except Error:
        raise
    except (TypeError, ValueError) as error:
        kind = ArgumentTypeError if isinstance(error, TypeError) else ArgumentError
        raise kind(f"cannot read this {type(given).__name__} as an array: {error}") from None
    # NumPy wraps whatever it cannot read, and the caller gave no object array.
    if array.dtype == object and not array.ndim and not isinstance(given, np.ndarray | int):
        dense = "; pass its toarray()" if hasattr(given, "toarray") else ""
        raise ArgumentTypeError(f"expected an array of numbers, not {type(given).__name__}{dense}")
    require_numeric(array.dtype)
    check_ndim(array.ndim)
    rounded = isinstance(given, Sequence) and array.dtype == np.float64
    if rounded and (dtype is None or dtype.kind in "iu") and (abs(array) >= 2**53).any():
        return _with_exact_integers(given, array, truncate=dtype is not None)
    return array


def _with_exact_integers(given: object, rounded: NDArray[Any], truncate: bool) -> NDArray[Any]:
    """NumPy reads a list as float64 if it mixes large integers with signed ones or with floats."""
    items = np.array(given, object).ravel().tolist()
    if truncate:
        if not np.isfinite(rounded).all():
            return rounded  # for the conversion to refuse
    elif not all(np.asarray(item).dtype.kind in "biu" for item in items):
        return rounded
    integers = [int(item) for item in items]
    low, high = min(integers), max(integers)
    for kind in np.iinfo(np.int64), np.iinfo(np.uint64):
        if kind.min <= low and high <= kind.max:
            return np.array(integers, kind.dtype).reshape(rounded.shape)
    raise ArgumentError(
        f"no integer type holds values from {low} to {high}; to round them, pass a float array",
        "GSH_OUT_OF_RANGE",
    )


def _holds(given: object, kind: type, depth: int = GSH_MAX_NDIM) -> bool:
    """Tells whether `given` is of that kind, or is nested lists with such an item."""
    if not isinstance(given, (list, tuple)):
        return isinstance(given, kind)
    # A row of numbers is gone through at C's speed.
    nests = depth > 0 and any(issubclass(t, (list, tuple, kind)) for t in set(map(type, given)))
    return nests and any(_holds(item, kind, depth - 1) for item in given)


def without_grad(given: Any) -> Any:
    """Gives a PyTorch tensor that requires grad in the form that will share its memory."""
    tracked = getattr(given, "requires_grad", False) is True and hasattr(given, "detach")
    return given.detach() if tracked else given


def empty_host(shape: Shape, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Gives an untouched array, so that the threads which fill it share its page faults."""
    try:
        return np.empty(shape, dtype)
    except MemoryError as error:
        raise OutOfMemoryError(f"out of host memory: {error}") from None
    except ValueError:
        raise ArgumentError(
            f"the size of shape {shape} of {dtype} overflows 64 bits", "GSH_OUT_OF_RANGE"
        ) from None


def convert(
    source: NDArray[Any], dtype: np.dtype[Any], function: Callable[..., int], *target: object
) -> None:
    """Has `function`, which is gsh_view_convert or its like, store `source` as `dtype`."""
    if source.dtype.char in "gG":
        source = _without_long_doubles(source, dtype)
    overflowed = ctypes.c_int32()
    check(function(*target, host_view(source, output=False), ctypes.byref(overflowed)))
    if overflowed.value:
        # NumPy then warns or raises as it would have, by the user's np.errstate.
        np.array(sys.float_info.max).astype(np.float32)


def _without_long_doubles(source: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if source.dtype.kind == "c" and dtype.kind != "c":
        return source.astype(np.complex128)  # for C to refuse
    with np.errstate(invalid="ignore"):
        narrow = source.astype(dtype)
    if dtype.kind in "iu" and (narrow != np.trunc(source)).any():
        raise ArgumentError(
            f"{dtype} cannot hold values from {source.min()} to {source.max()}", "GSH_OUT_OF_RANGE"
        )
    return narrow
