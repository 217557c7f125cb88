"""The one axis along which an operation goes."""

from __future__ import annotations

from math import prod

from . import _raw as raw
from ._errors import ArgumentError
from ._layout import Shape, as_integer


def as_axis(given: object, shape: Shape) -> int:
    """Gives C's number for an axis that may count from the end, or be None for all as one."""
    if given is None:
        return raw.GSH_AXIS_FLAT
    axis = as_integer(given, "axis")
    if not -len(shape) <= axis < len(shape):
        raise ArgumentError(f"there is no axis {axis} in shape {shape}", "GSH_OUT_OF_RANGE")
    return axis % len(shape)


def shape_along(shape: Shape, axis: int) -> Shape:
    """Gives the shape of a result that has an element for each of the input's."""
    return (prod(shape),) if axis == raw.GSH_AXIS_FLAT else shape
