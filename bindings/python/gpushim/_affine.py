"""Reads an affine map in the forms that scipy.ndimage.affine_transform takes."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._array import int64s
from ._buffer import Buffer, as_operand
from ._calls import check
from ._errors import ArgumentError, ArgumentTypeError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from ._layout import Shape


def as_affine(
    matrix: ArrayLike, offset: ArrayLike, n: int, shape: Shape = ()
) -> tuple[list[float], list[float]]:
    """Gives the n by n matrix, row by row, and the n offsets. `shape` is the output's."""
    linear, shift = as_real(matrix, "matrix"), as_real(offset, "offset")
    if shift.shape not in ((), (n,)):
        raise ArgumentError(
            f"offset must be one number or {n}, not shape {shift.shape}", "GSH_SHAPE_MISMATCH"
        )
    if linear.shape == (n,):
        linear = np.diag(linear)
    elif linear.shape in ((n, n + 1), (n + 1, n + 1)):
        if len(linear) > n:
            last_row = (ctypes.c_double * (n + 1))(*linear[n])
            check(raw.gsh_affine_check_last_row(n, last_row, int64s(shape + (1,) * n)))
        if shift.any():
            raise ArgumentError("a homogeneous matrix holds its own offset; leave `offset` out")
        linear, shift = linear[:n, :n], linear[:n, n]
    elif linear.shape != (n, n):
        raise ArgumentError(
            f"for {n} axes, matrix must have shape {(n, n)}, {(n,)}, {(n, n + 1)} or "
            f"{(n + 1, n + 1)}, not {linear.shape}",
            "GSH_SHAPE_MISMATCH",
        )
    return linear.ravel().tolist(), shift.tolist() if shift.ndim else [shift.item()] * n


def lists_device_arrays(given: object) -> bool:
    """Tells whether `given` is a list or a tuple with an item that NumPy may be unable to read."""
    return isinstance(given, (list, tuple)) and any(
        hasattr(item, "shape") and not isinstance(item, (np.ndarray, np.generic)) for item in given
    )


def as_real(given: Any, what: str) -> NDArray[np.float64]:
    """Reads a few numbers, which CuPy's users keep on the GPU."""
    if lists_device_arrays(given):
        given = [as_real(item, what) for item in given]
    data = as_operand(given, None)
    array = data.download() if isinstance(data, Buffer) else data
    if array.dtype.kind == "c":
        raise ArgumentTypeError(f"{what} must be real, not {array.dtype.name}")
    return array.astype(np.float64)
