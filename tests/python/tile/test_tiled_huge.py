"""A volume of 2 GiB is rotated and smoothed in an eighth of that."""

import numpy as np
import pytest
from scipy import ndimage as scipy_ndimage

from arrays import random
from gpushim import ndimage
from tiling import room_for


# The small size keeps these tests' own arithmetic checked where there is no GPU.
@pytest.fixture(
    scope="module",
    params=[(70, 81, 59), pytest.param((790, 810, 840), marks=pytest.mark.gpu)],
    ids=["small", "huge"],
)
def volume(request):
    shape, steps = request.param, np.array([11, 5, 1])
    line = random(np.dot(shape, steps))
    return np.lib.stride_tricks.as_strided(line, shape, steps * line.itemsize).copy()


def test_smoothing_has_the_untiled_bits(dev, volume):
    with room_for(dev, min(volume.nbytes // 8, 256 << 20)):
        smooth = ndimage.gaussian_filter(volume, 1.5)
    assert all(map(np.array_equal, smooth, ndimage.gaussian_filter(volume, 1.5)))
    expected = scipy_ndimage.gaussian_filter(volume[-20:, -20:], 1.5)
    np.testing.assert_allclose(smooth[-14:, -14:], expected[-14:, -14:], rtol=0, atol=1e-6)


def test_a_rotation_has_the_untiled_values(dev, volume):
    with room_for(dev, min(volume.nbytes // 8, 256 << 20)):
        turned = ndimage.rotate(volume, 30, reshape=False)
    whole = ndimage.rotate(volume, 30, reshape=False)
    assert all(abs(a - b).max() <= 2e-6 for a, b in zip(turned, whole, strict=True))
    expected = scipy_ndimage.rotate(volume[..., -1], 30, reshape=False)
    np.testing.assert_allclose(turned[..., -1], expected, rtol=0, atol=1e-5)
