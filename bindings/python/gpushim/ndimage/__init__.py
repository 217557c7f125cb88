"""Filters and interpolation with the arguments and results of scipy.ndimage, on any device."""

from .._ndimage import affine_transform, map_coordinates

__all__ = [
    "affine_transform",
    "map_coordinates",
]
