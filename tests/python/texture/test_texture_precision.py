"""The linear filter's error, which must stay small beside the differences between neighbours."""

import numpy as np
import pytest

from images import GEOMETRIES

# A type, and the lower of the data's two values, which are 1 apart.
FAINT = [
    ("uint8", 0),
    ("uint8", 254),
    ("int8", -128),
    ("int8", 126),
    ("uint16", 0),
    ("uint16", 65534),
    ("int16", -32768),
    ("int16", -1000),
    ("float16", 100),
    ("float16", 2046),
    ("float32", 1000),
]
each_faint = pytest.mark.parametrize(("dtype", "low"), FAINT)


def faint(shape, dtype, low):
    return (low + np.random.default_rng(0).integers(0, 2, shape)).astype(dtype)


def assert_within_bound(got, expected, ndim):
    np.testing.assert_allclose(got, expected, rtol=0, atol=ndim / 256)


@each_faint
@pytest.mark.parametrize("channels", [1, 3])
def test_faint_data_is_sampled_within_the_bound(dev, channels, dtype, low):
    for geometry in GEOMETRIES.values():
        a = faint(geometry.shape + (channels,) * (channels > 1), dtype, low)
        tex, places = (
            dev.texture(a, "linear", kind=geometry.kind, channels=channels),
            geometry.places(),
        )
        got = tex.sample(geometry.points(places))
        assert_within_bound(got, geometry.interpolate(a, places, 1), geometry.ndim)


@each_faint
@pytest.mark.parametrize("address", ["clamp", "border", "wrap", "mirror"])
@pytest.mark.parametrize(("how", "channels"), [("1d", 1), ("2d", 1), ("3d", 1), ("2d", 2)])
def test_faint_data_is_resampled_within_the_bound(dev, how, channels, address, dtype, low):
    geometry, border = GEOMETRIES[how], low * (address == "border")
    a = faint(geometry.shape + (channels,) * (channels > 1), dtype, low)
    tex = dev.texture(a, "linear", address, "normalized", border=border, channels=channels)
    got = tex.resample([1.7] * geometry.ndim, -2.3).download()
    expected = geometry.interpolate(a, 1.7 * geometry.indices() - 1.8, 1, address, border)
    assert_within_bound(got, expected.reshape(a.shape), geometry.ndim)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
def test_a_normalized_read_of_faint_data_keeps_the_bound(dev, dtype):
    geometry, largest = GEOMETRIES["3d"], np.iinfo(dtype).max
    a, places = faint(geometry.shape, dtype, 100), geometry.places()
    got = dev.texture(a, "linear", read="normalized").sample(places)
    assert_within_bound(got.astype(float) * largest, geometry.interpolate(a, places, 1), 3)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_texel_with_no_weight_has_no_say(dev, gap, dtype):
    a = faint((4, 5, 7), dtype, 1)
    a[2, 3, 4] = gap
    tex = dev.texture(a, "linear", "border", border=gap)
    np.testing.assert_array_equal(tex.resample(np.eye(3)).download(), a)
