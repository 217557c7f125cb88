"""Texture.sample of every kind, channel count and element type."""

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, assert_same, random
from images import GEOMETRIES, addressings, filter_tolerance, is_wide, sample_dtype

TEXELS = [
    (dtype, channels)
    for dtype in DTYPES[1:]
    for channels in (1, 2, 3, 4)
    if np.dtype(dtype).itemsize * channels <= 16
]


@pytest.mark.parametrize(("dtype", "channels"), TEXELS)
def test_a_point_filter_gives_every_texel_of_every_kind(dev, dtype, channels):
    for geometry in GEOMETRIES.values():
        a = geometry.data(dtype, channels)
        tex = dev.texture(a, kind=geometry.kind, channels=channels)
        got = tex.sample(geometry.points(geometry.centres()))
        assert_same(got.reshape(a.shape), a.astype(sample_dtype(dtype)))


@pytest.mark.parametrize(
    ("dtype", "channels"),
    [("float32", 3), ("int16", 2), ("uint32", 4), ("int64", 1), ("float64", 2), ("complex64", 2)],
)
@pytest.mark.parametrize("geometry", GEOMETRIES.values(), ids=GEOMETRIES)
def test_both_filters_match_scipy_in_every_address_mode(dev, geometry, dtype, channels):
    a, places = geometry.data(dtype, channels), geometry.places()
    arr = dev.array(a, geometry.kind, channels)
    for address, coords in addressings(geometry):
        border = np.arange(channels) % 2 if address == "border" and is_wide(dtype) else 0
        for order, filter in enumerate(["point", "linear"]):
            tex = arr.texture(filter, address, coords, border=border)
            got = tex.sample(geometry.points(places, coords))
            expected = geometry.interpolate(a, places, order, address, border)
            np.testing.assert_allclose(
                got, expected, 0, order * filter_tolerance(a), err_msg=address
            )


def test_float64_is_filtered_at_its_own_precision_in_values_and_in_points(dev):
    tex = dev.texture(1 + np.array([0, 2.0**-20]), "linear")
    assert tex.sample([0.5 + 2.0**-30]).tolist() == [1 + 2.0**-50]


def test_in_software_a_texels_centre_gives_its_bits_whatever_its_neighbours(dev):
    a = np.array([1, np.nan, -0.0, np.inf, 5e-324, -np.inf, 1.7e308])
    got = dev.texture(a, "linear", "border", border=np.nan).sample(np.arange(7) + 0.5)
    assert np.isnan(got[1])
    assert np.delete(got, 1).tobytes() == np.delete(a, 1).tobytes()


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("clamp", [1, 4, 1, 4, 4]),
        ("border", [1, 0, 0, 0, 0]),
        ("wrap", [1, 1, 1, 1, 2]),
        ("mirror", [1, 1, 1, 1, 3]),
    ],
)
def test_in_software_nan_is_zero_and_far_points_keep_their_phase(dev, address, expected):
    tex = dev.texture([1.0, 2.0, 3.0, 4.0], "point", address, "normalized")
    assert tex.sample([np.nan, np.inf, -np.inf, 2.0**80, 2.0**40 + 1.375]).tolist() == expected


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("how", ["layered 1d", "layered 2d", "layered cubemap"])
def test_a_layer_is_rounded_down_clamped_and_never_blended(dev, how, dtype):
    geometry, layers = GEOMETRIES[how], [-1e300, -1, 0.99, 1.5, 2, 3, 1e10, np.inf, np.nan]
    a = np.broadcast_to(np.arange(3, dtype=dtype), geometry.shape[::-1]).T
    points = geometry.points(geometry.centres()[: len(layers)])
    points[:, -1] = layers
    got = dev.texture(a, "linear", kind=geometry.kind).sample(points)
    np.testing.assert_allclose(got, [0, 0, 0, 1, 2, 2, 2, 2, 0], rtol=1e-6)


def test_in_software_a_cubes_tie_goes_to_z_then_y_and_a_filter_stays_on_its_face(dev):
    a = random((6, 3, 3), "float64")
    got = dev.texture(a, "linear", kind="cubemap").sample([[1, 1, 1], [1, -1, 0], [-1, 0.99, 0]])
    np.testing.assert_allclose(got, [a[4, 0, 2], a[3, 1, 2], a[1, 0, 1]], rtol=1e-14)


@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_linear_memory_gives_its_texels_and_zero_outside(dev, dtype):
    a = random(9, dtype)
    got = dev.upload(a).texture().sample([-1e30, -0.5, *np.arange(9) + 0.9, 9, 2**32 + 1])
    assert_same(got, np.pad(a, 2).astype(sample_dtype(dtype)))


def test_linear_memory_may_be_read_as_normalized_values(dev):
    a = np.array([-128, -127, 0, 50, 127], "int8")
    got = dev.upload(a).texture(read="normalized").sample(np.arange(5))
    assert_same(got, np.maximum(a / 127, -1).astype("float32"))


def test_linear_memory_is_exact_past_the_indices_that_float32_holds(dev):
    buf = dev.zeros(2**24 + 3, "uint8")
    buf[2**24 + 1] = 7
    assert buf.texture().sample(2**24 + np.arange(3)).tolist() == [0, 7, 0]


def test_out_may_be_the_buffer_that_the_texture_reads(dev):
    a = random(100_000)
    buf = dev.upload(a)
    buf.texture().sample(np.arange(a.size)[::-1], out=buf)
    assert_same(buf.download(), a[::-1])


@pytest.mark.parametrize(
    ("how", "columns"),
    [
        ("2d", r"\(n, 2\): x, y$"),
        ("layered 1d", r"\(n, 2\): x and the layer"),
        ("cubemap", r"\(n, 3\): a direction$"),
        ("layered cubemap", r"\(n, 4\): a direction and the layer"),
    ],
)
def test_points_of_another_width_are_refused_with_the_columns_needed(dev, how, columns):
    geometry = GEOMETRIES[how]
    with pytest.raises(gs.ArgumentError, match=columns):
        dev.texture(geometry.data("float32"), kind=geometry.kind).sample(np.zeros((4, 5)))


@pytest.mark.parametrize(
    ("shape", "dtype", "cause"),
    [
        ((4, 2), "float32", "float64"),
        ((4,), "float64", r"\(4, 2\)"),
        ((4, 3), "float64", r"\(4, 2\)"),
    ],
)
def test_out_needs_the_channels_and_the_sample_type(dev, shape, dtype, cause):
    out = np.zeros(shape, dtype)
    with pytest.raises(gs.Error, match=cause):
        dev.texture(random((3, 2), "int32"), channels=2).sample(np.zeros(4), out=out)
    assert not out.any()
