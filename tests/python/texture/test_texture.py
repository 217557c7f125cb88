"""Texture fetches, against an H100's recorded answers and against indexing."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

import gpushim as gs
from arrays import ARRAY_DTYPES, DTYPES, LAYOUTS, assert_same, in_layout, random

RECORDED_MODES = [
    *product(["texel"], ["clamp", "border"]),
    *product(["normalized"], ["clamp", "border", "wrap", "mirror"]),
]


@pytest.fixture(scope="module")
def recorded():
    with np.load(Path(__file__).parents[2] / "data" / "h100_texture_fetches.npz") as file:
        return dict(file)


def centres(shape):
    """Every texel's centre, in C order, with columns x, y, z."""
    return np.indices(shape).reshape(len(shape), -1).T[:, ::-1] + 0.5


@pytest.mark.parametrize("filter", ["point", "linear"])
@pytest.mark.parametrize(("coords", "address"), RECORDED_MODES)
@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("ndim", [1, 2, 3])
def test_fetches_match_the_recorded_hardware(dev, recorded, ndim, dtype, coords, address, filter):
    name = f"{ndim}d_{dtype}"
    data = recorded[f"{name}/data"]
    read, unit = ("normalized", 255) if dtype == "uint8" else (None, 1)
    points = recorded[f"{name}/{coords}/xyz"]
    got = dev.texture(data, filter, address, coords, read).sample(points)
    expected = recorded[f"{name}/{coords}/{address}/{filter}"]
    if (ndim, address, filter) == (1, "border", "linear"):
        # To the hardware a 1D texture is one row, read at y = 0. The recording had a border along y
        # too, which halves every value; gpushim clamps the axes that an array lacks.
        row = dev.texture(data[None], filter, address, coords, read)
        halved = row.sample(np.pad(points, [(0, 0), (0, 1)]))
        np.testing.assert_allclose(halved, expected, rtol=0, atol=np.ptp(data) / unit / 128)
        expected = 2 * expected
    if filter == "linear":
        np.testing.assert_allclose(got, expected, rtol=0, atol=np.ptp(data) / unit / 128)
    elif dtype == "uint8":
        np.testing.assert_array_max_ulp(got, expected, 1)
    else:
        assert_same(got, expected)


@pytest.mark.parametrize("address", ["wrap", "mirror", ("clamp", "wrap"), ("mirror", "border")])
def test_wrap_and_mirror_are_refused_with_texel_coordinates(dev, address):
    with pytest.raises(gs.ArgumentError, match="normalized"):
        dev.texture(random((3, 5)), address=address)


@pytest.mark.parametrize("dtype", [None, "int16"])
@pytest.mark.parametrize(
    ("setting", "cause"), [({"filter": "cubic"}, "cubic"), ({"address": "wrap"}, "normalized")]
)
def test_a_bad_setting_is_refused_before_the_data_is_read(dev, setting, cause, dtype):
    # Converting this would be refused, and uploading it would run out of memory.
    a = np.broadcast_to(np.float32(1e9), (5,) if dtype else (16384,) * 3)
    with pytest.raises(gs.ArgumentError, match=cause):
        dev.texture(a, dtype=dtype, **setting)


def test_a_list_of_large_and_small_integers_is_stored_exactly(dev):
    values = [2**63 + 1, 5]
    assert dev.texture(values, dtype="uint64").array.download().tolist() == values


def test_a_linear_filter_cannot_read_integers_as_elements(dev):
    with pytest.raises(gs.ArgumentError, match="linear"):
        dev.texture(random(5, "uint8"), "linear", read="element")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_fetch_at_xyz_reads_a_zyx_whatever_the_layout(dev, layout):
    a = in_layout(layout, random((3, 5, 7)))
    assert_same(dev.texture(a).sample(centres(a.shape)), a.ravel())


@pytest.mark.parametrize("shape", [(13,), (1, 11), (6, 1), (1, 1, 1), (3, 5, 7)], ids=str)
@pytest.mark.parametrize("dtype", ARRAY_DTYPES)
def test_a_point_filter_gives_every_type_exactly(dev, dtype, shape):
    a = random(shape, dtype)
    tex = dev.texture(dev.upload(a.T).T)
    assert tex.scale == 1
    np.testing.assert_array_equal(tex.sample(centres(shape)), a.ravel())


@pytest.mark.parametrize("dtype", ARRAY_DTYPES)
def test_a_linear_filter_blends_in_the_datas_own_units(dev, dtype):
    a = random(41, dtype)
    tex, exact = dev.texture(a, "linear"), a.astype(float)
    assert tex.scale == (np.iinfo(dtype).max if a.dtype.kind in "iu" else 1)
    expected = 0.75 * exact[:-1] + 0.25 * exact[1:]
    got = tex.sample(np.arange(40) + 0.75)
    np.testing.assert_allclose(got, expected, rtol=0, atol=np.ptp(exact) / 128)


@pytest.mark.parametrize("dtype", ["int8", "int16", "uint8", "uint16"])
def test_a_normalized_read_divides_by_the_types_largest_value(dev, dtype):
    limits = np.iinfo(dtype)
    a = np.array([limits.min, limits.min + 1, 0, 100, limits.max], dtype)
    got = dev.texture(a, read="normalized").sample(centres(a.shape))
    np.testing.assert_allclose(got, np.maximum(a / limits.max, -1), rtol=0, atol=2**-15)


def test_each_axis_has_its_own_address_mode_slowest_first(dev):
    a = random((3, 5))
    tex = dev.texture(a, address=("border", "clamp"))
    assert tex.address == ("border", "clamp")
    assert list(tex.sample([[-3, 1.5], [2.5, -3]])) == [a[1, 0], 0]


@pytest.mark.parametrize("axis", range(3))
def test_a_border_colour_lies_beyond_the_bordered_axis_alone(dev, axis):
    a, address = np.ones((3, 5, 7), "float32"), ["clamp"] * 3
    address[axis] = "border"
    beyond_z_y_x = 0.5 - 9 * np.eye(3)[::-1]
    got = dev.texture(a, address=address, border=-2.5).sample(beyond_z_y_x)
    assert got.tolist() == [-2.5 if each == axis else 1 for each in range(3)]


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if dtype != "bool"])
def test_each_channel_of_every_type_has_its_own_border_colour(dev, dtype):
    colours = {"i": [-100, 3, 127], "u": [200, 3, 255], "f": [-0.375, 3, 1e3], "c": [1 - 2j, 3j]}
    colour = colours[np.dtype(dtype).kind][: 16 // np.dtype(dtype).itemsize]
    a = np.zeros((3, 5, len(colour)), dtype).squeeze()
    channels, border = len(colour), np.squeeze(colour)
    tex = dev.texture(a, address="border", border=border, channels=channels)
    assert tex.border == tuple(colour)
    assert tex.sample([[-3, 1.5]]).ravel().tolist() == colour


@pytest.mark.parametrize(
    ("dtype", "border", "normalized"),
    [("uint8", 51, 0.2), ("int8", -128, -1), ("int16", -32767, -1), ("uint16", 65535, 1)],
)
def test_a_border_colour_is_normalized_as_the_data_is(dev, dtype, border, normalized):
    tex = dev.texture(np.zeros((3, 5), dtype), "linear", "border", read="normalized", border=border)
    got = tex.sample([[-3, 1.5], [0, 1.5]])
    np.testing.assert_allclose(got, [normalized, normalized / 2], rtol=0, atol=2**-8)


def test_nan_can_mark_what_lies_outside(dev):
    tex = dev.texture(np.ones((3, 5), "float32"), address="border", border=np.nan)
    assert_same(tex.sample([[2.5, 1.5], [5.5, 1.5]]), np.float32([1, np.nan]))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_points_may_have_any_layout(dev, dtype, layout):
    a = random((7, 7, 7))
    points = in_layout(layout, centres((3, 5, 7)).astype(dtype))
    x, y, z = points.astype(int).T
    assert_same(dev.texture(a).sample(points), a[z, y, x])


def test_points_may_be_integers_or_none_at_all(dev):
    a = random((3, 5))
    tex = dev.texture(a)
    assert_same(tex.sample([[4, 2], [0, 1]]), a[[2, 1], [4, 0]])
    assert tex.sample(np.empty((0, 2))).shape == (0,)


def test_points_in_a_buffer_give_a_buffer(dev):
    a = random((30, 50, 70))
    got = dev.texture(a).sample(dev.upload(centres(a.shape).T).T)
    assert isinstance(got, gs.Buffer)
    assert_same(got.download(), a.ravel())


def test_sample_writes_to_a_strided_out_on_either_side(dev):
    a = random(9)
    tex, host, buf = dev.texture(a), np.zeros(18, ">f4"), dev.zeros(18, "f4")
    expected = np.zeros(18, "f4")
    expected[::-2] = a
    tex.sample(dev.upload(np.arange(9) + 0.5), out=host[::-2])
    tex.sample(np.arange(9) + 0.5, out=buf[::-2])
    assert_same(host, expected)
    assert_same(buf.download(), expected)


@pytest.mark.parametrize(("coords", "address"), RECORDED_MODES)
def test_wild_coordinates_do_not_disturb_other_points(dev, coords, address):
    a = np.full((3, 5), 2, "float32")
    points = [[np.nan, 0.5], [np.inf, -np.inf], [3e38, -1e300], [0.5, 0.5]]
    for filter in ("point", "linear"):
        assert dev.texture(a, filter, address, coords).sample(points)[-1] == 2


def test_a_texture_keeps_its_array_alive_and_shows_later_writes(dev):
    first, second = random((3, 5), seed=1), random((3, 5), seed=2)
    with dev.array(first) as arr:
        tex = arr.texture()
    before = tex.resample([1, 1])
    with tex.array as again:
        again.copy_from(second)
    assert_same(tex.resample([1, 1]).download(), second)
    assert_same(before.download(), first)


def test_a_texture_and_its_array_describe_themselves(dev):
    tex = dev.texture(random((3, 5), "uint16"), "linear", "mirror", "normalized", "normalized")
    assert (tex.filter, tex.coords, tex.read) == ("linear", "normalized", "normalized")
    assert (tex.shape, tex.address, tex.sample_dtype) == ((3, 5), ("mirror",) * 2, np.float32)
    arr = tex.array
    assert (arr.shape, arr.dtype, arr.nbytes, arr.device) == ((3, 5), np.uint16, 30, dev)
    assert arr.ptr and tex.ptr


def test_an_array_downloads_from_an_origin_to_its_end(dev):
    a = random((3, 5, 7))
    assert_same(dev.array(a).download(origin=(1, 0, 4)), a[1:, :, 4:])


@pytest.mark.parametrize(
    ("border", "cause"),
    [
        (None, "border cannot be None"),
        ("red", "border cannot be 'red'"),
        ((1, 0, 0, 0), r"border needs one number for one channel, not 4"),
    ],
)
def test_a_border_that_is_no_colour_is_refused_by_name(dev, border, cause):
    with pytest.raises(gs.Error, match=cause):
        dev.texture([1.0, 2.0], address="border", border=border)
