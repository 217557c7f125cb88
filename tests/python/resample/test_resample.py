"""Texture.resample against scipy.ndimage.affine_transform."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

import gpushim as gs
from arrays import DTYPES, WRITABLE_LAYOUTS, assert_same, in_layout, random, zeros_in
from images import SCIPY_MODES, exact_tolerance, is_wide, sample_dtype

ROTATION = Rotation.from_euler("xyz", [20, 30, 10], degrees=True).as_matrix()


def about_the_centre(matrix, shape):
    centre = (np.array(shape) - 1) / 2
    return centre - matrix @ centre


def assert_matches_scipy(tex, a, matrix, offset=0, shape=None):
    """The hardware's weights have 8 bits, which allows 1/128 of the data's range."""
    exact, mode = a.astype(np.result_type(a, float)), SCIPY_MODES[tex.address[0]]
    channels = np.moveaxis(exact, -1, 0) if tex.channels > 1 else [exact]
    expected = [
        ndimage.affine_transform(channel, matrix, offset, shape, order=1, mode=mode, cval=colour)
        for channel, colour in zip(channels, tex.border, strict=True)
    ]
    expected = np.stack(expected, -1) if tex.channels > 1 else expected[0]
    got = tex.resample(matrix, offset, shape).download()
    assert (got.shape, got.dtype) == (expected.shape, sample_dtype(a.dtype))
    tolerance = exact_tolerance(a) if is_wide(a.dtype) else np.ptp(exact) / 128
    assert np.abs(got - expected).max() <= tolerance


@pytest.mark.parametrize("address", ["clamp", "border"])
@pytest.mark.parametrize("scan", ["head_phantom_ct_i16", "tooth_ct_u16"])
def test_a_rotated_scan_matches_scipy(dev, shared_data, scan, address):
    with np.load(shared_data / "volumes" / f"{scan}.npz") as file:
        a = file["volume"]
    tex = dev.texture(a, "linear", address)
    assert_matches_scipy(tex, a, ROTATION, about_the_centre(ROTATION, a.shape))


@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_a_rotated_volume_of_every_type_matches_scipy(dev, dtype):
    a = random((19, 23, 37), dtype)
    tex = dev.texture(a, "linear")
    assert_matches_scipy(tex, a, ROTATION, about_the_centre(ROTATION, a.shape))


@pytest.mark.parametrize(
    ("address", "coords"),
    [("clamp", "texel"), ("border", "texel"), *((mode, "normalized") for mode in SCIPY_MODES)],
)
@pytest.mark.parametrize(
    ("dtype", "channels"), [("float32", 1), ("float32", 3), ("float64", 2), ("complex128", 1)]
)
@pytest.mark.parametrize("ndim", [1, 2, 3])
def test_every_address_mode_matches_its_scipy_mode(dev, ndim, dtype, channels, address, coords):
    a = random((9, 14, 37)[-ndim:] + (channels,) * (channels > 1), dtype)
    border = np.linspace(0.25, 0.75, channels) * (address == "border")
    tex = dev.texture(a, "linear", address, coords, border=border, channels=channels)
    assert_matches_scipy(tex, a, 1.3 * ROTATION[:ndim, :ndim], -7.3, (21, 33, 67)[-ndim:])


@pytest.mark.parametrize("seed", range(40))
def test_a_random_map_of_a_random_image_matches_scipy(dev, seed):
    rng = np.random.default_rng(seed)
    ndim, address = rng.integers(1, 4), str(rng.choice(list(SCIPY_MODES)))
    a = random(tuple(rng.integers(8, 20, ndim)), rng.choice(DTYPES[1:]), seed)
    tex = dev.texture(a, "linear", address, "normalized")
    matrix, offset = rng.normal(size=(ndim, ndim)), rng.normal(0, 5, ndim)
    assert_matches_scipy(tex, a, matrix, offset, tuple(rng.integers(1, 40, ndim)))


@pytest.mark.filterwarnings("ignore:The behavior of affine_transform")
@pytest.mark.parametrize(
    ("matrix", "offset"),
    [
        ([[0.9, 0.2], [-0.3, 1.1]], [1.5, -2]),
        (np.array([[0.9, 0.2], [-0.3, 1.1]], ">f4").T, 0.25),
        ([0.5, 2], (1, 2)),
        ([[0.9, 0.2, 1.5], [-0.3, 1.1, -2]], 0),
        ([[0.9, 0.2, 1.5], [-0.3, 1.1, -2], [0, 0, 1]], 0),
        ([[1, 1], [1, 1]], 0),
        (np.zeros((2, 2)), 3.5),
    ],
    ids=["square", "transposed", "diagonal", "n by n+1", "homogeneous", "singular", "zero"],
)
def test_every_form_of_matrix_means_what_it_does_in_scipy(dev, matrix, offset):
    a = random((17, 29))
    assert_matches_scipy(dev.texture(a, "linear"), a, matrix, offset)


@pytest.mark.parametrize("filter", ["point", "linear"])
@pytest.mark.parametrize(
    ("dtype", "coords"), [("float32", "texel"), ("float64", "normalized"), ("complex64", "texel")]
)
def test_maps_between_texel_centres_are_exact_to_the_edges(dev, dtype, coords, filter):
    a = random((5, 9, 35), dtype)
    tex = dev.texture(a, filter, "border", coords)
    assert_same(tex.resample(np.eye(3)).download(), a)
    assert_same(tex.resample([1, -1, 1], [0, 8, 0]).download(), a[:, ::-1])
    assert_same(tex.resample(np.eye(3)[::-1], 0, a.T.shape).download(), a.T)
    assert_same(tex.resample([1, 1, 1], -1, (7, 11, 37)).download(), np.pad(a, 1))


def test_a_point_filter_takes_the_nearest_texel(dev):
    a = random((17, 29), "int16")
    # Thirds never come near a tie between two texels.
    matrix, offset = np.array([[2, 1], [-1, 4]]) / 3, [1 / 3, 2]
    expected = ndimage.affine_transform(a, matrix, offset, order=0, mode="nearest")
    np.testing.assert_array_equal(dev.texture(a).resample(matrix, offset).download(), expected)


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
def test_out_may_be_a_host_array_of_any_layout(dev, layout):
    a = random((5, 9, 35))
    out = zeros_in(layout, a)
    assert dev.texture(in_layout("fortran", a)).resample([1, 1, 1], out=out) is out
    assert_same(out, a)


def test_out_may_be_a_view_of_a_buffer(dev):
    a = random((5, 9))
    buf, expected = dev.zeros((20, 7), "float32"), np.zeros((20, 7), "float32")
    dev.texture(a).resample([1, 1], out=buf[18:0:-2, 1:6].T)
    expected[18:0:-2, 1:6] = a.T
    assert_same(buf.download(), expected)


@pytest.mark.parametrize("shape", [(0, 3, 2), (600_001, 1, 2), (1, 600_001, 2), (2, 1, 600_001)])
def test_an_output_may_be_empty_or_longer_than_any_launch_grid(dev, shape):
    a = random((2, 2, 2))
    expected = a[np.ix_(*(np.minimum(np.arange(n), 1) for n in shape))]
    assert_same(dev.texture(a).resample([1, 1, 1], 0, shape).download(), expected)


@pytest.mark.parametrize("filter", ["point", "linear"])
@pytest.mark.parametrize("address", ["border", ("clamp", "border", "clamp")])
@pytest.mark.parametrize(("dtype", "border"), [("float32", -7.5), ("int16", 0)])
@pytest.mark.parametrize(("coords", "unit"), [("texel", 1), ("normalized", (16, 8, 4))])
def test_outputs_that_see_only_the_border_are_what_a_fetch_gives(
    dev, coords, unit, dtype, border, address, filter
):
    tex = dev.texture(random((4, 8, 16), dtype), filter, address, coords, border=border)
    # Eighths are exact. A thread's run of planes may enter the volume, leave it or jump over it.
    matrix, offset = np.array([[21, 1, 0], [-9, 5, 1], [3, -1, 7]]) / 8, np.array([-12.625, 2, -5])
    indices = np.indices((11, 13, 37)).reshape(3, -1).T @ matrix.T + offset
    expected = tex.sample((indices[:, ::-1] + 0.5) / unit).reshape(11, 13, 37)
    assert min(np.sum(expected == border), np.sum(expected != border)) > 100
    assert_same(tex.resample(matrix, offset, expected.shape).download(), expected)


def test_a_texture_over_a_buffer_may_be_resampled_into_that_buffer(dev):
    a = random((300, 256))
    buf = dev.upload(a)
    buf.texture().resample([-1, -1], (299, 255), out=buf)
    assert_same(buf.download(), a[::-1, ::-1])


def test_linear_memory_is_resampled_with_zeros_outside(dev):
    a = random(9, "int16")
    got = dev.upload(a).texture().resample([1], -2, 13).download()
    assert_same(got, np.pad(a, 2).astype("float32"))


@pytest.mark.parametrize("kind", ["layered", "cubemap"])
def test_layers_and_cubemaps_are_refused(dev, kind):
    with pytest.raises(gs.Error, match=f"a {kind} texture cannot be resampled") as refusal:
        dev.texture(random((6, 4, 4)), kind=kind).resample(np.eye(3))
    assert refusal.value.status == "GSH_NOT_SUPPORTED"


@pytest.mark.parametrize("shape", [(3, 5), (3, 5, 4), (3, 5, 3, 1)], ids=str)
def test_out_must_end_in_the_channels(dev, shape):
    with pytest.raises(gs.ArgumentError, match="2 axes and then 3 channels"):
        dev.texture(random((3, 5, 3)), channels=3).resample([1, 1], out=np.zeros(shape, "float32"))


def test_a_huge_step_along_an_axis_of_one_output_is_never_taken(dev):
    a = random((3, 5))
    assert_same(dev.texture(a).resample([1e300, 1], (2, 0), (1, 5)).download(), a[2:])
