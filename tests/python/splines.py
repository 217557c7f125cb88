"""SciPy's results for resampling, and the comparison with them."""

import itertools

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

MODES = [
    "constant",
    "grid-constant",
    "nearest",
    "mirror",
    "reflect",
    "grid-mirror",
    "wrap",
    "grid-wrap",
]
ORDERS = [0, 1, 3]
TOLERANCES = {"float32": 1e-4, "complex64": 1e-4, "float64": 1e-10, "complex128": 1e-10}
TILT = Rotation.from_euler("xyz", (20, 30, 10), degrees=True).as_matrix()

every_mode = pytest.mark.parametrize("mode", MODES)
every_order = pytest.mark.parametrize("order", ORDERS)


def about_centre(matrix, shape, output_shape=None):
    """Gives the offset that takes the output's centre to the input's."""
    return (np.array(shape) - 1) / 2 - matrix @ (np.array(output_shape or shape) - 1) / 2


def quarter_turn(turns, axes):
    cos, sin = np.cos(turns * np.pi / 2), np.sin(turns * np.pi / 2)
    matrix = np.eye(3)
    matrix[np.ix_(axes, axes)] = [[cos, sin], [-sin, cos]]
    return matrix


def whole_voxel_moves(a):
    """Yields a matrix, and what it makes of `a` about its centre."""
    yield np.eye(3), a
    for axis in range(3):
        yield np.diag(np.where(np.arange(3) == axis, -1.0, 1)), np.flip(a, axis)
    for turns, axes in itertools.product((1, 2, 3), itertools.combinations(range(3), 2)):
        yield quarter_turn(turns, axes), np.rot90(a, turns, axes)


def affine_points(matrix, offset, shape):
    grid = np.indices(shape).reshape(len(shape), -1)
    return (matrix @ grid + np.reshape(offset, (-1, 1))).reshape(len(matrix), *shape)


def expected_at(a, points, order=3, mode="constant", **options):
    """Gives SciPy's values, by default before they are rounded to the data's type."""
    options.setdefault("output", np.result_type(a, np.float64))
    if order > 1 and mode in ("reflect", "grid-mirror") and options.get("prefilter", True):
        # Before 1.18, SciPy's reflecting prefilter is off on short axes. Whole reflected copies
        # make them longer, and leave the spline as it is.
        a = np.pad(a, [(0, n * ((11 if order < 4 else 19) // n)) for n in a.shape], "symmetric")
    return ndimage.map_coordinates(a, points, order=order, mode=mode, **options)


def is_clear(points):
    """Which points lie more than 1e-3 from every border and tie, which are multiples of a half."""
    return (np.abs(2 * points - np.round(2 * points)) > 2e-3).all(axis=0)


def assert_close(got, expected, data_range=1.0):
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, 0, TOLERANCES[got.dtype.name] * data_range)


def assert_rounded(got, exact):
    """Integers are the nearest that the type holds, or either one close to a tie: within 1e-3, or
    for 16 bits, whose sums are in float32, within a millionth of their range."""
    limits, doubt = np.iinfo(got.dtype), 1e-6 * np.ptp(exact) if got.itemsize == 2 else 0
    assert np.abs(got - np.clip(exact, limits.min, limits.max)).max() <= 0.5 + max(doubt, 1e-3)
