"""Describes an image's storage and a texture's settings to C. The checks are C's."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _raw as raw
from ._calls import Choices, check
from ._dtypes import dtype_code
from ._errors import ArgumentError, ArgumentTypeError
from ._host import as_host
from ._layout import as_integers
from ._numbers import as_numbers

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

KIND = Choices("kind", prefix="GSH_ARRAY_")
FILTER = Choices("filter")
ADDRESS = Choices("address")
COORDS = Choices("coords")
READ = Choices("read")

_AXES_BEFORE_THE_IMAGE = {"plain": 0, "layered": 1, "cubemap": 1, "layered_cubemap": 2}


class Sampling(NamedTuple):
    """The arguments of `Array.texture`."""

    filter: str
    address: str | Sequence[str]
    coords: str
    read: str | None
    border: ArrayLike

    def describe(self, axes: int, dtype: np.dtype[Any], channels: int) -> raw.gsh_texture_desc:
        """Gives the descriptor for an image of so many axes."""
        per_axis = isinstance(self.address, Sequence) and not isinstance(self.address, str)
        modes = self.address if per_axis else [self.address] * axes
        if len(modes) != axes:
            raise ArgumentError(
                f"address needs one mode, or one for each of {axes} axes: {self.address!r}"
            )
        # What does not fit the descriptor belongs to a shape that C refuses.
        desc = raw.gsh_texture_desc(
            struct_size=ctypes.sizeof(raw.gsh_texture_desc),
            filter=FILTER.value(self.filter),
            coords=COORDS.value(self.coords),
            read=READ.value("auto" if self.read is None else self.read),
            address=tuple(map(ADDRESS.value, modes))[:3],
        )
        colour = _as_colour(self.border)
        check(raw.gsh_texture_set_border(desc, dtype_code(dtype), channels, colour, len(colour)))
        return desc


def as_channels(given: object) -> int:
    values = as_integers(given, "channels")
    if len(values) != 1 or not 1 <= values[0] <= 4:
        raise ArgumentError(f"channels must be 1, 2, 3 or 4, not {given!r}")
    return values[0]


def count_image_axes(ndim: int, kind: str, channels: int) -> int:
    """Counts the axes of a shape that are not layers, faces or channels."""
    return max(0, ndim - _AXES_BEFORE_THE_IMAGE[kind] - (channels > 1))


def _as_colour(border: ArrayLike) -> ctypes.Array[raw.gsh_number]:
    try:
        given = as_host(border)
    except ArgumentTypeError as error:
        raise ArgumentTypeError(f"border cannot be {border!r}: {error}") from None
    values = given.tolist() if given.ndim else [given]
    return as_numbers(values, "border needs one number for each channel")
