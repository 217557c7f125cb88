"""Filters and interpolation with the arguments and results of scipy.ndimage, on any device."""

from .._ndimage import affine_transform, map_coordinates
from ._footprints import (
    convolve,
    correlate,
    maximum_filter,
    median_filter,
    minimum_filter,
    percentile_filter,
    rank_filter,
)

__all__ = [
    "affine_transform",
    "convolve",
    "correlate",
    "map_coordinates",
    "maximum_filter",
    "median_filter",
    "minimum_filter",
    "percentile_filter",
    "rank_filter",
]
