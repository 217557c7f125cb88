"""Describes an affine map to C, which knows its forms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._buffer import Buffer, as_operand, input_view
from ._raw import GSH_AXES_C

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from ._view import View


def describe_map(matrix: ArrayLike, offset: ArrayLike) -> tuple[View, View | None, int]:
    """Gives the `matrix`, `offset` and `axes` of gsh_view_transform."""
    shift = (
        None
        if isinstance(offset, (int, float)) and not offset
        else input_view(read_numbers(offset))
    )
    return input_view(read_numbers(matrix)), shift, GSH_AXES_C


def lists_device_arrays(given: object) -> bool:
    """Tells whether `given` is a list or a tuple with an item that NumPy may be unable to read."""
    return isinstance(given, (list, tuple)) and any(
        hasattr(item, "shape") and not isinstance(item, (np.ndarray, np.generic)) for item in given
    )


def read_numbers(given: Any) -> NDArray[Any]:
    """Reads a few numbers, which CuPy's users keep on the GPU."""
    if lists_device_arrays(given):
        given = [read_numbers(item) for item in given]
    data = as_operand(given, None)
    array = data.download() if isinstance(data, Buffer) else data
    return array.astype(np.float64) if array.dtype == np.longdouble else array
