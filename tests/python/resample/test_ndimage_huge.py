"""Resampling of more than 2^31 voxels."""

import numpy as np
import pytest

import gpushim as gs
from arrays import random
from splines import ORDERS, affine_points, assert_close, assert_rounded, expected_at

SIDE = 12  # of the cubes that are compared
REACH = 20  # beyond which a sample has no effect on the spline
MATRIX = np.diag([-1.0, 1, 1])


# The small size keeps these tests' own arithmetic checked where there is no GPU.
@pytest.fixture(
    scope="module",
    params=[(70, 41, 59), pytest.param((1300, 1290, 1301), marks=pytest.mark.gpu)],
    ids=["small", "huge"],
)
def volume(request):
    """Every voxel is line[11 z + 5 y + x], so any part of the volume is at hand on the host."""
    shape, steps = request.param, (11, 5, 1)
    return np.lib.stride_tricks.as_strided(random(np.dot(shape, steps), "uint8"), shape, steps)


def expected_near(volume, points, order):
    low = np.maximum(points.min(axis=(1, 2, 3)).astype(int) - REACH, 0)
    part = volume[tuple(slice(start, start + SIDE + 2 * REACH) for start in low)]
    return expected_at(part, points - low.reshape(3, 1, 1, 1), order, "mirror")


@pytest.mark.parametrize("order", ORDERS)
def test_a_flipped_volume_is_right_at_both_ends(dev, volume, order):
    """A flip reads the end of the input for the start of the output, and the other way round."""
    offset, last = np.array([len(volume) - 1.3, 0.2, -0.4]), np.subtract(volume.shape, SIDE)
    options = {"order": order, "mode": "mirror"}
    with (
        dev.upload(volume) as source,
        gs.affine_transform(source, MATRIX, offset, **options) as flipped,
    ):
        for corner in (0 * last, last // 2, last):
            points = affine_points(MATRIX, offset + MATRIX @ corner, (SIDE,) * 3)
            exact = expected_near(volume, points, order)
            assert_rounded(flipped[tuple(slice(i, i + SIDE) for i in corner)].download(), exact)
            assert_rounded(gs.map_coordinates(source, points, **options).download(), exact)
    dev.trim()


@pytest.mark.parametrize("order", [1, 3])
def test_a_zoom_of_floats_is_right_at_both_ends(dev, volume, order):
    """A small input of floats takes the quick kernels, whose output may still be of any size."""
    a, last = random((9, 11, 13)), np.subtract(volume.shape, SIDE)
    matrix = np.diag(np.subtract(a.shape, 5) / volume.shape)
    with gs.affine_transform(dev.upload(a), matrix, 2, volume.shape, order=order) as zoomed:
        for corner in (0 * last, last // 2, last):
            exact = expected_at(a, affine_points(matrix, 2 + matrix @ corner, (SIDE,) * 3), order)
            assert_close(zoomed[tuple(slice(i, i + SIDE) for i in corner)].download(), exact)
    dev.trim()
