"""Resampling at every orientation and scale, each of which shapes the work in its own way."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

import gpushim as gs
from arrays import assert_same, random
from splines import MODES, about_centre, affine_points, assert_close, expected_at, is_clear

QUARTER_TURNS = np.rint(Rotation.create_group("O").as_matrix())
NARROW = ["uint8", "int8", "uint16", "int16"]


def make_maps(ndim, count):
    """Yields a turn, mirrored or not, with a scale for each axis."""
    rng = np.random.default_rng(ndim)
    for _ in range(count):
        yield np.linalg.qr(rng.normal(size=(ndim, ndim)))[0] * rng.choice([0.2, 1, 1, 1, 2.3], ndim)


@pytest.mark.parametrize("shape", [(19, 21, 35), (67, 45)], ids=str)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("order", [0, 1, 3])
def test_floats_are_scipys_at_any_turn_and_scale(order, dtype, shape):
    a = random(shape, dtype)
    for matrix, mode in zip(make_maps(a.ndim, len(MODES)), MODES, strict=True):
        offset, options = about_centre(matrix, shape) + 0.1, {"order": order, "mode": mode}
        points = affine_points(matrix, offset, shape)
        clear, expected = is_clear(points), expected_at(a, points, cval=2, **options)
        assert_close(
            gs.affine_transform(a, matrix, offset, cval=2, **options)[clear], expected[clear]
        )
        assert_close(gs.map_coordinates(a, points, cval=2, **options)[clear], expected[clear])


@pytest.mark.parametrize("shape", [(19, 21, 35), (67, 45)], ids=str)
@pytest.mark.parametrize("dtype", [*NARROW, "int32", "int64"])
@pytest.mark.parametrize("order", [0, 1])
def test_integers_are_scipys_to_the_last_unit(order, dtype, shape):
    a, options = (
        random(shape, "int32" if dtype == "int64" else dtype).astype(dtype),
        {"order": order, "cval": 7},
    )
    for matrix in make_maps(a.ndim, 4):
        offset = about_centre(matrix, shape) + 0.1
        points = affine_points(matrix, offset, shape)
        expected = ndimage.map_coordinates(a, points, **options)
        assert_same(gs.affine_transform(a, matrix, offset, **options), expected)
        assert_same(gs.map_coordinates(a, points, **options), expected)


@pytest.mark.parametrize("dtype", ["float32", *NARROW])
@pytest.mark.parametrize(
    "shift", [(0, 0, 0), (0.5, 0, 0), (0, 0.25, 0.5), (0.5, 0.75, 0.5)], ids=str
)
def test_each_quarter_turn_is_exact_at_and_between_the_samples(shift, dtype):
    a = random((17, 19, 21), "uint8" if dtype == "float32" else dtype).astype(dtype)
    for matrix in QUARTER_TURNS:
        offset = about_centre(matrix, a.shape) + shift
        expected = ndimage.affine_transform(a, matrix, offset, order=1)
        assert_same(gs.affine_transform(a, matrix, offset, order=1), expected)


# The large size keeps a GPU's runs at their full length.
@pytest.mark.parametrize("count", [2**13, pytest.param(2**24, marks=pytest.mark.gpu)])
@pytest.mark.parametrize("rest", [(), (3,), (45,), (2, 37), (45, 37)], ids=str)
@pytest.mark.parametrize(
    ("dtype", "order"), [("uint8", 0), ("uint16", 1), ("float32", 1), ("float32", 3)]
)
def test_an_output_of_any_shape_is_filled(dtype, order, rest, count):
    a, rng = random((23, 29, 31), dtype), np.random.default_rng(0)
    shape = (count // int(np.prod(rest)) + 1, *rest)
    matrix = rng.uniform(-1, 1, (3, len(shape))) * 30 / shape
    offset, some = (
        about_centre(matrix, a.shape, shape),
        rng.integers(shape, size=(5000, len(shape))).T,
    )
    some[:, 0] = np.subtract(shape, 1)
    points = matrix @ some + offset[:, None]
    expected = ndimage.map_coordinates(a, points, order=order, cval=1)
    got = gs.affine_transform(a, matrix, offset, shape, order=order, cval=1)[tuple(some)]
    clear = is_clear(points)
    (assert_close if dtype == "float32" else assert_same)(got[clear], expected[clear])


@pytest.mark.parametrize("filter", ["point", "linear"])
@pytest.mark.parametrize(("address", "coords"), [("border", "texel"), ("wrap", "normalized")])
@pytest.mark.parametrize(
    ("dtype", "read"),
    [("float32", None), ("float16", None), ("int8", "normalized"), ("uint16", None)],
)
@pytest.mark.parametrize("ndim", [1, 2, 3])
def test_a_resampled_texture_is_what_its_fetches_give(
    dev, ndim, dtype, read, address, coords, filter
):
    a = random((8, 16, 64)[-ndim:], dtype)
    if a.dtype.kind == "f":
        a.flat[5::50], a.flat[9::70] = np.nan, np.inf
    tex = dev.texture(a, filter, address, coords, **({"read": read} if read else {}))
    # Float32 holds these positions, and some lie halfway between two of the hardware's steps.
    matrix, shape = np.rint(1024 * next(make_maps(ndim, 1))) / 1024, (9, 18, 70)[-ndim:]
    offset = np.rint(about_centre(matrix, a.shape, shape))
    points = affine_points(matrix, offset, shape).reshape(ndim, -1).T + 0.5
    points /= a.shape if coords == "normalized" else 1
    expected = tex.sample(points[:, ::-1]).reshape(shape)
    np.testing.assert_array_equal(tex.resample(matrix, offset, shape).download(), expected)
