"""Resampling in tiles gives what it gives in one piece, to within rounding."""

import numpy as np
import pytest
from scipy import ndimage as scipy_ndimage
from scipy.spatial.transform import Rotation

from arrays import assert_same, in_layout, random
from gpushim import ndimage
from tiling import MODES, room_for

IMAGE = random((310, 370))
VOLUME = random((29, 37, 43))
TURN = Rotation.from_euler("xyz", (20, 30, 10), degrees=True).as_matrix()

# For data from 0 to 1. High orders in three axes need the rest of what the manual allows.
PRECISION = {"float32": 2e-6, "float64": 1e-12}


def assert_close_in_tiles(dev, room, run):
    expected = run()
    with room_for(dev, room):
        got = run()
    assert got.dtype == expected.dtype
    np.testing.assert_allclose(got, expected, rtol=0, atol=PRECISION[got.dtype.name])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_a_turn_that_reaches_several_copies_of_the_input(dev, order, mode):
    matrix, offset = [[3.1, 1.9], [-2.3, 2.9]], (-400.37, -70.93)
    assert_close_in_tiles(
        dev,
        IMAGE.nbytes // 2,
        lambda: ndimage.affine_transform(IMAGE, matrix, offset, (170, 190), None, order, mode, 0.5),
    )


@pytest.mark.parametrize("mode", MODES)
def test_ties_and_seams_of_order_0_fall_as_in_scipy(dev, mode):
    labels = random((41, 53), "int32")
    settings = {"output_shape": (480, 150), "order": 0, "mode": mode}
    with room_for(dev, 4000):
        got = ndimage.affine_transform(labels, [0.5, -1.5], (-130, 120), **settings)
    expected = scipy_ndimage.affine_transform(labels, np.diag([0.5, -1.5]), (-130, 120), **settings)
    assert_same(got, expected)


@pytest.mark.parametrize("grid_mode", [False, True])
def test_a_zoom_of_labels_takes_the_same_elements(dev, grid_mode):
    labels = random((61, 150), "uint64")
    settings = {"order": 0, "mode": "nearest", "grid_mode": grid_mode}
    expected = ndimage.zoom(labels, (3.3, 0.6), **settings)
    with room_for(dev, 9000):
        assert_same(ndimage.zoom(labels, (3.3, 0.6), **settings), expected)


CALLS = {
    "oblique": lambda: ndimage.affine_transform(VOLUME, TURN, 3, order=1, mode="reflect"),
    "shrinking": lambda: ndimage.affine_transform(VOLUME, 9 * TURN, 3, (5, 6, 7), order=1),
    "singular": lambda: ndimage.affine_transform(VOLUME, TURN[:, :2], 5, (40, 50), order=1),
    "far away": lambda: ndimage.shift(VOLUME, (1e6 + 0.25, -1e6, 0), order=1, mode="mirror"),
    "rotate": lambda: ndimage.rotate(VOLUME, 31, (0, 2)),
    "four axes": lambda: ndimage.affine_transform(
        VOLUME[:28].reshape(4, 7, 37, 43), np.eye(4) + 0.1, -2, order=1, mode="grid-wrap"
    ),
    "zoom": lambda: ndimage.zoom(IMAGE, (0.37, 1.3)),
    "shift": lambda: ndimage.shift(IMAGE, (0.4, -150.2), mode="grid-wrap"),
    "coefficients": lambda: ndimage.shift(IMAGE, (0, 0.5), prefilter=False),
}


@pytest.mark.parametrize("name", CALLS)
def test_each_kind_of_map(dev, name):
    assert_close_in_tiles(dev, VOLUME.nbytes // 2, CALLS[name])


@pytest.mark.parametrize("mode", MODES)
def test_spline_coefficients(dev, mode):
    room = IMAGE.nbytes // 2
    assert_close_in_tiles(dev, room, lambda: ndimage.spline_filter(IMAGE, mode=mode))
    assert_close_in_tiles(dev, 9000, lambda: ndimage.spline_filter1d(IMAGE[:9], 5, mode=mode))


def test_a_quarter_turn_in_float32_keeps_its_edges_in_every_tile(dev):
    tiny = np.float32(np.cos(np.float32(np.pi / 2)))
    matrix, offset = np.float32([[tiny, 1], [-1, tiny]]), (0, 369)
    with room_for(dev, 9000):
        got = ndimage.affine_transform(IMAGE, matrix, offset, (370, 310), order=0, cval=-1)
    assert_same(got, np.rot90(IMAGE))


def test_gaps_spoil_the_same_outputs(dev):
    holed = np.where(random(IMAGE.shape, seed=1) < 0.01, np.float32("nan"), IMAGE)
    holed[100:190, 50:200] = np.nan
    assert_close_in_tiles(dev, IMAGE.nbytes // 2, lambda: ndimage.rotate(holed, 17))


@pytest.mark.parametrize("layout", ["fortran", "memory-mapped", "everything"])
def test_a_rotation_in_place(dev, layout):
    data = in_layout(layout, VOLUME)
    with room_for(dev, VOLUME.nbytes // 4):
        ndimage.rotate(data, 180, output=data, order=1)
    assert_same(data, VOLUME[::-1, ::-1])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", [0, 1, 3])
def test_scattered_points_with_seams_ties_and_no_numbers_among_them(dev, order, mode):
    points = (random((2, 900), "float64") - 0.5) * 3000
    points[:, :300] = np.round(points[:, :300] * 2) / 2
    points[0, :18] = np.outer([309, 310], np.arange(-4, 5)).ravel()
    points[1, 20:25] = np.nan, np.inf, -np.inf, 1e300, -1e17
    assert_close_in_tiles(
        dev,
        IMAGE.nbytes // 2,
        lambda: ndimage.map_coordinates(IMAGE, points, order=order, mode=mode, cval=0.5),
    )


def test_a_field_of_points_may_be_a_buffer_of_any_type_or_the_output_itself(dev):
    field = np.indices(VOLUME.shape) + 2 * random((3, *VOLUME.shape)) - 1
    field = field.astype(np.float32)
    expected = scipy_ndimage.map_coordinates(VOLUME, field, order=1)
    out = np.empty_like(VOLUME)
    with dev.upload(field) as points, room_for(dev, VOLUME.nbytes // 2):
        ndimage.map_coordinates(VOLUME, points, out, order=1)
        ndimage.map_coordinates(VOLUME, field, field[0, ::-1], order=1)
    np.testing.assert_allclose(out, expected, rtol=0, atol=PRECISION["float32"])
    assert_same(field[0, ::-1], out)
