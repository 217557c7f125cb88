"""kernel.cuh's gsh::texture and gsh::surface, against NumPy and SciPy."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from scipy import ndimage

import gpushim as gs
from arrays import assert_same, random
from images import (
    GEOMETRIES,
    KINDS,
    addressings,
    exact_tolerance,
    filter_tolerance,
    is_wide,
    padded,
    sample_dtype,
)

SOURCE = Path(__file__).parents[2] / "kernels" / "typed_images.cu"


class Case(NamedTuple):
    texel: str
    dtype: str
    channels: int
    how: str

    @property
    def geometry(self):
        return GEOMETRIES[self.how]

    @property
    def position(self):
        return np.finfo(sample_dtype(self.dtype)).dtype

    def instance(self, kernel):
        arguments = [self.texel, self.geometry.ndim, KINDS.index(self.geometry.kind)]
        if kernel == "interpolate":
            arguments.append("float" if self.position == np.float32 else "double")
        return f"{kernel}<{', '.join(map(str, arguments))}>"

    def data(self, seed=0):
        return self.geometry.data(self.dtype, self.channels, seed)

    def texture(self, dev, a, *settings, **more):
        return dev.texture(a, *settings, kind=self.geometry.kind, channels=self.channels, **more)


# Every element type and every kind, but not every pair, each of which costs a compilation.
CASES = {
    case.texel: case
    for case in [
        Case("float", "float32", 1, "3d"),
        Case("float3", "float32", 3, "layered 2d"),
        Case("double", "float64", 1, "2d"),
        Case("double2", "float64", 2, "layered cubemap"),
        Case("half", "float16", 1, "layered 1d"),
        Case("signed char", "int8", 1, "1d"),
        Case("uchar4", "uint8", 4, "cubemap"),
        Case("short2", "int16", 2, "layered 1d"),
        Case("unsigned short", "uint16", 1, "2d"),
        Case("int4", "int32", 4, "1d"),
        Case("unsigned", "uint32", 1, "1d"),
        Case("long long", "int64", 1, "1d"),
        Case("ulonglong2", "uint64", 2, "1d"),
        Case("float2", "complex64", 1, "2d"),
        Case("std::complex<double>", "complex128", 1, "1d"),
    ]
}
HALF4 = Case("float4", "float16", 3, "1d")
RGB = Case("uchar4", "uint8", 3, "cubemap")
INSTANCES = [
    *(c.instance(kernel) for c in CASES.values() for kernel in ("interpolate", "load", "exchange")),
    HALF4.instance("load"),
]
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@pytest.fixture(scope="module")
def module(dev):
    with dev.compile(SOURCE, ["-O1"], instances=INSTANCES) as compiled:
        yield compiled


def launch(module, kernel, case, values, image, at):
    dev = module.device
    out, at = dev.upload(values), padded(at, case.position if kernel == "interpolate" else "int32")
    module.kernel(case.instance(kernel))(out, image, dev.upload(at), grid=len(at), block=1)
    return out.download()


def texels(case, *count, dtype=None):
    return np.zeros(count + (case.channels,) * (case.channels > 1), dtype or case.dtype)


def load(module, case, tex, indices):
    return launch(module, "load", case, texels(case, len(indices)), tex, indices)


def interpolate(module, case, tex, points):
    """Gives the values of fetch, linear and cubic."""
    out = texels(case, len(points), 3, dtype=sample_dtype(case.dtype))
    return launch(module, "interpolate", case, out, tex, points).swapaxes(0, 1)


@each_case
def test_loads_and_stores_are_exact_and_a_store_shows_in_the_next_launch(dev, module, case):
    old, new, indices = case.data(0), case.data(1), case.geometry.indices()
    arr = dev.array(old, case.geometry.kind, case.channels, writable=True)
    tex = arr.texture("linear")
    assert load(module, case, tex, indices).tobytes() == old.tobytes()
    assert_same(launch(module, "exchange", case, new, arr.surface(), indices), old)
    assert load(module, case, tex, indices).tobytes() == new.tobytes()
    assert_same(arr.download(), new)


@each_case
def test_outside_a_surface_a_load_gives_zero_and_a_store_does_nothing(dev, module, case):
    a, ends = case.data(), np.diag(case.geometry.shape[::-1])
    outside = np.vstack([ends, -np.sign(ends), 2**30 * np.sign(ends)])
    arr = dev.array(a, case.geometry.kind, case.channels, writable=True)
    ones = texels(case, len(outside)) + 1
    assert not launch(module, "exchange", case, ones, arr.surface(), outside).any()
    assert_same(arr.download(), a)


@each_case
def test_loads_and_interpolation_match_scipy_in_every_address_mode(dev, module, case):
    geometry, a, places = case.geometry, case.data(), case.geometry.places()
    # What the hardware makes of a narrow type's colour is for the recorded answers to say.
    colour = case.data(seed=2).reshape(-1, case.channels)[0] * (a.itemsize > 2)
    if a.dtype.kind in "iu":
        colour &= ~a.dtype.type(0) << 11 * (a.itemsize == 8)  # a colour keeps 53 bits
    for address, coords in addressings(geometry):
        border = colour if address == "border" else 0
        tex = case.texture(dev, a, "linear", address, coords, border=border)
        own, linear, cubic = interpolate(module, case, tex, geometry.points(places, coords))
        nearest = load(module, case, tex, np.floor(places))
        for got, order, tolerance in [
            (nearest.astype(own.dtype), 0, 0),
            (own, 1, filter_tolerance(a)),
            (linear, 1, exact_tolerance(a)),
            (cubic, 3, exact_tolerance(a)),
        ]:
            expected = geometry.interpolate(a, places, order, address, border)
            np.testing.assert_allclose(got, expected, 0, tolerance, err_msg=f"{address} {order}")


@each_case
def test_fetch_gives_what_sample_gives(dev, module, case):
    a, points = case.data(), case.geometry.points(case.geometry.places()).astype(case.position)
    tex = case.texture(dev, a)
    assert_same(interpolate(module, case, tex, points)[0], tex.sample(points))
    if not is_wide(case.dtype):
        tex = case.texture(dev, a, "linear")
        assert_same(interpolate(module, case, tex, points)[0], tex.sample(points))


@pytest.mark.parametrize(
    ("texel", "low"),
    [
        ("signed char", -128),
        ("uchar4", 254),
        ("short2", -32768),
        ("unsigned short", 65534),
        ("half", 2000),
    ],
)
def test_fetch_keeps_faint_detail(dev, module, texel, low):
    case, places = CASES[texel], CASES[texel].geometry.places()
    a = (low + np.random.default_rng(0).integers(0, 2, case.data().shape)).astype(case.dtype)
    got = interpolate(module, case, case.texture(dev, a, "linear"), case.geometry.points(places))[0]
    expected = case.geometry.interpolate(a, places, 1)
    np.testing.assert_allclose(got, expected, rtol=0, atol=case.geometry.ndim / 256)


def test_a_narrow_integers_border_colour_is_exact_in_software(dev, module):
    case, a = CASES["signed char"], np.array([10, 20], "int8")
    tex = case.texture(dev, a, "linear", "border", border=-128)
    assert load(module, case, tex, [[-1], [0], [2]]).tolist() == [-128, 10, -128]
    assert interpolate(module, case, tex, [[0], [-9]])[1].tolist() == [-59, -128]


def test_the_cubic_spline_of_prefiltered_data_is_scipys_interpolation(dev, module):
    case = CASES["double"]
    a, places = case.data(), case.geometry.places()
    tex = dev.texture(ndimage.spline_filter(a, mode="grid-wrap"), "point", "wrap", "normalized")
    got = interpolate(module, case, tex, case.geometry.points(places, "normalized"))[2]
    expected = ndimage.map_coordinates(a, places[:, ::-1].T - 0.5, order=3, mode="grid-wrap")
    np.testing.assert_allclose(got, expected, rtol=0, atol=1e-12)


def test_a_normalized_read_gives_normalized_values_from_every_filter(dev, module):
    case, a = CASES["signed char"], np.array([-128, -127, 127, 50, -128, 3], "int8")
    tex, x = case.texture(dev, a, "linear", read="normalized"), np.arange(0, 6, 0.25)
    own, linear, cubic = interpolate(module, case, tex, x[:, None])
    for got, order, tolerance in [(own, 1, 2 / 128), (linear, 1, 1e-6), (cubic, 3, 1e-6)]:
        expected = case.geometry._replace(shape=a.shape).interpolate(
            np.maximum(a / 127, -1), x[:, None], order
        )
        np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("texel", ["signed char", "long long"])
def test_a_texture_over_linear_memory_reads_zero_outside(dev, module, texel):
    case = CASES[texel]
    a, indices = case.data(), np.arange(-2, 15)[:, None]
    tex, expected = dev.upload(a).texture(), np.pad(a, 2)
    assert_same(load(module, case, tex, indices), expected)
    own, linear, _ = interpolate(module, case, tex, indices + 0.5)
    assert_same(own, expected.astype(own.dtype))
    assert_same(linear, own)


def test_a_layer_is_rounded_down_and_clamped(dev, module):
    case, a = CASES["half"], np.array([[1], [2], [3]], "float16")
    points = [[0.5, layer] for layer in (-1e9, -1, 0.9, 1.9, 2, 3, np.inf, np.nan)]
    for values in interpolate(module, case, case.texture(dev, a, "linear"), points):
        np.testing.assert_allclose(values, [1, 1, 1, 2, 3, 3, 3, 1], rtol=1e-6)


def test_four_floats_take_three_channels_of_float16(dev, module):
    a, out = HALF4.data(), np.ones((13, 4), "float32")
    got = launch(module, "load", HALF4, out, HALF4.texture(dev, a), HALF4.geometry.indices())
    assert_same(got, padded(a, "float32"))


def test_the_padding_of_three_channels_stays_zero(dev, module):
    surface = dev.array(RGB.data(), "cubemap", 3, writable=True).surface()
    values = np.array([[1, 2, 3, 4]], "uint8")
    launch(module, "exchange", RGB, values, surface, [[1, 2, 3]])
    assert launch(module, "exchange", RGB, values, surface, [[1, 2, 3]]).tolist() == [[1, 2, 3, 0]]


@pytest.mark.parametrize("declared", [None, "double *, gsh::texture<float2, 2, gsh::layered> t"])
def test_a_texture_carries_its_extents_and_modes(dev, module, declared):
    a, out = random((3, 5, 7, 2)), dev.zeros(11, "float64")
    settings = "linear", ("border", "mirror"), "normalized"
    tex = dev.texture(a, *settings, border=(4, 9), kind="layered", channels=2)
    module.kernel("describe", declared)(out, tex, grid=1, block=1)
    assert out.download() == pytest.approx(
        [7, 5, 1, 3, 2, 1, 1, 1, 1, 9, a[1, 2, 3, 0]], abs=1 / 128
    )


@pytest.mark.parametrize(
    ("shape", "dtype", "storage", "found", "needed"),
    [
        ((3, 5), "float64", {}, "plain 2D {} of float64 with 1 channel", "<double, 2>"),
        ((3, 5), "int32", {}, "plain 2D {} of int32 with 1 channel", "<int, 2>"),
        ((3, 5), "complex64", {}, "plain 2D {} of complex64 with 1 channel", "<float2, 2>"),
        (
            (3, 5, 3),
            "uint8",
            {"channels": 3},
            "plain 2D {} of uint8 with 3 channels",
            "<uchar3, 2>",
        ),
        ((3, 5, 2), "float32", {"channels": 2}, "of float32 with 2 channels", "<float2, 2>"),
        ((2, 3, 5), "float32", {}, "plain 3D {}", "<float, 3>"),
        ((2, 3, 5), "float32", {"kind": "layered"}, "layered 2D {}", "<float, 2, gsh::layered>"),
        ((6, 5, 5), "float32", {"kind": "cubemap"}, "cubemap 2D {}", "<float, 2, gsh::cubemap>"),
    ],
)
def test_a_launch_refuses_an_image_of_another_type_and_says_what_would_take_it(
    dev, module, shape, dtype, storage, found, needed
):
    a = random((3, 5))
    good, bad = dev.array(a, writable=True), dev.empty_array(shape, dtype, writable=True, **storage)
    for number, noun, arguments in [
        (1, "surface", (bad.surface(), good.texture())),
        (2, "texture", (good.surface(), bad.texture())),
    ]:
        message = f"argument {number} .*{found.format(noun)}.*needs a gsh::{noun}{needed}"
        with pytest.raises(gs.Error, match=message):
            module.kernel("copy")(*arguments, grid=1, block=(5, 3))
    assert_same(good.download(), a)


def test_a_launch_refuses_a_texture_for_a_surface_and_float16_for_its_floats(dev, module):
    copy, arr = module.kernel("copy"), dev.array(random((3, 5)), writable=True)
    halves = dev.array(random((3, 5), "float16"), writable=True)
    for arguments, message in [
        ((arr.texture(), arr.texture()), "argument 1 .*got a texture"),
        ((arr.surface(), arr.surface()), "argument 2 .*got a surface"),
        ((halves.surface(), arr.texture()), "needs a gsh::surface<half, 2>"),
    ]:
        with pytest.raises(gs.ArgumentTypeError, match=message):
            copy(*arguments, grid=1, block=(5, 3))
    copy(arr.surface(), halves.texture(), grid=1, block=(8, 4))
    assert_same(arr.download(), halves.download().astype("float32"))


def test_data_or_a_number_given_for_a_typed_image_is_told_to_be_one(dev, module):
    a = random((3, 5))
    copy, surface = module.kernel("copy"), dev.array(a, writable=True).surface()
    for given in (a, dev.upload(a), surface.ptr):
        with pytest.raises(gs.ArgumentTypeError, match=r"argument 1 .*pass a surface$"):
            copy(given, dev.texture(a), grid=1, block=1)
        with pytest.raises(gs.ArgumentTypeError, match=r"argument 2 .*pass a texture$"):
            copy(surface, given, grid=1, block=1)


def test_the_headers_constants_are_not_the_modules_variables(module):
    with pytest.raises(gs.Error) as refusal:
        module.variable("gsh::detail::count_of<float>")
    assert refusal.value.status == "GSH_NOT_FOUND"
