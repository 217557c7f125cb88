"""Zooms, shifts, rotations and spline filters, at every order and with any number of axes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import gpushim as gs
from arrays import assert_same, random
from splines import MODES, TILT, about_centre, affine_points, assert_close, expected_at, is_clear

LOWEST = float(np.finfo("float32").min)
every_spline = pytest.mark.parametrize("order", [2, 3, 4, 5])


@st.composite
def cases(draw):
    """The long extents take several of the prefilter's segments."""
    mode = draw(st.sampled_from(MODES))
    most = 5 if mode in ("constant", "mirror", "wrap", "grid-wrap") else 3  # the rest are padded
    shape = draw(st.lists(st.sampled_from([1, 2, 3, 6]), min_size=1, max_size=most))
    shape[draw(st.integers(0, len(shape) - 1))] = draw(st.sampled_from([1, 5, 33, 70, 290]))
    seed = draw(st.integers(0, 2**16))
    a = random(shape, draw(st.sampled_from(["float32", "float64", "complex64"])), seed)
    options = {"order": draw(st.integers(0, 5)), "mode": mode, "cval": 0.75}
    options["prefilter"] = draw(st.sampled_from([True, True, False]))
    return a, options, np.random.default_rng(seed)


@settings(max_examples=150)
@given(cases(), st.booleans())
def test_a_map_that_leaves_any_axes_alone_is_scipys(case, is_diagonal):
    a, options, rng = case
    moved = rng.random(a.ndim) < 0.7
    changes = rng.uniform(-2, 1, (a.ndim, a.ndim)) * np.outer(moved, moved)
    matrix = np.eye(a.ndim) + changes * (np.eye(a.ndim) + (0 if is_diagonal else 0.1))
    offset = about_centre(matrix, a.shape) + moved * rng.uniform(-3, 3, a.ndim)
    points = affine_points(matrix, offset, a.shape)
    got, clear = gs.affine_transform(a, matrix, offset, **options), is_clear(points[moved])
    assert_close(got[clear], expected_at(a, points, **options)[clear])


@pytest.mark.parametrize("order", [0, 1, 3, 4])
@pytest.mark.parametrize("shape", [(16, 190, 180), (190, 3, 180), (1, 190, 180, 2)], ids=str)
def test_large_slices_are_turned_and_zoomed_as_if_one_by_one(shape, order):
    a, axes = random(shape), (shape.index(190), shape.index(180))
    factors = [0.9 if axis in axes else 1 for axis in range(a.ndim)]
    turned = gs.ndimage.rotate(a, 20, axes, False, order=order)
    zoomed = gs.ndimage.zoom(a, factors, order=order)
    planes, turned, zoomed = (np.moveaxis(x, axes, (0, 1)) for x in (a, turned, zoomed))
    for end in (0, -1):
        at = (..., *[end] * (a.ndim - 2))
        assert_close(turned[at], ndimage.rotate(planes[at], 20, reshape=False, order=order))
        assert_close(zoomed[at], ndimage.zoom(planes[at], 0.9, order=order))


@pytest.mark.parametrize("mode", ["mirror", "grid-wrap", "grid-constant"])
@pytest.mark.parametrize(("dtype", "order"), [("float32", 3), ("float64", 5)])
def test_lines_of_many_segments_are_filtered_in_place(dtype, order, mode):
    a = random((530, 519), dtype)
    options = {"order": order, "mode": mode, "cval": 2}
    assert_close(
        gs.ndimage.shift(a, (3.3, -20.6), **options), ndimage.shift(a, (3.3, -20.6), **options)
    )


@every_spline
def test_one_channel_takes_nothing_from_another(order):
    a = random((20, 30, 3))
    a[..., 0] *= 1e20
    a[..., 2] = np.nan
    alone = a[..., 1]
    assert_close(
        gs.ndimage.rotate(a, 33, order=order)[..., 1], ndimage.rotate(alone, 33, order=order)
    )
    got = gs.ndimage.shift(a, (0.3, 2.4, 0), order=order)
    assert_close(got[..., 1], ndimage.shift(alone, (0.3, 2.4), order=order))


@pytest.mark.parametrize("grid_mode", [False, True])
def test_a_zoom_of_labels_is_exact_and_has_scipys_ties(grid_mode):
    options = {"order": 0, "mode": "nearest", "grid_mode": grid_mode}
    for n in range(5, 40):
        a, factors = np.arange(14 * n).reshape(14, n), (1.5, 23 / n)
        got = gs.ndimage.zoom(a + 2**62, factors, **options)
        assert_same(got, ndimage.zoom(a, factors, **options) + 2**62)


@pytest.mark.parametrize("order", range(6))
def test_what_lies_outside_is_exactly_cval(order):
    for mode in ("constant", "grid-constant"):
        got = gs.ndimage.shift(
            np.ones((40, 40), "int64"), (20.5, -20.5), None, order, mode, 2**62 + 1
        )
        assert (got[:5] == 2**62 + 1).all()
        assert (got[:, -5:] == 2**62 + 1).all()


@pytest.mark.parametrize("order", range(6))
def test_quarter_turns_are_numpys_and_a_mask_keeps_its_size(order):
    a = random((7, 4, 9), "int16")
    for turns in (-1, 2, 5):
        assert_same(
            gs.ndimage.rotate(a, 90 * turns, (-1, 0), order=order), np.rot90(a, turns, (0, 2))
        )
    assert gs.ndimage.zoom(np.ones((15, 28), bool), 1.7, order=order).all()


@pytest.mark.parametrize("gap", [np.nan, -np.inf, LOWEST])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@every_spline
def test_a_gap_reaches_the_outputs_that_it_does_at_order_1(order, dtype, gap):
    a, rng = random((40, 300), dtype), np.random.default_rng(order)
    gaps = rng.random(a.shape) < 0.02
    gaps[10:25, 130:270] = True
    a[gaps] = gap
    assert_close(gs.map_coordinates(a, np.indices(a.shape), order=order), a)
    moved = gs.ndimage.shift(a, (1, 0.5), order=order)
    reached = ndimage.shift(gaps, (1, 0.5), float, 1) > 0
    np.testing.assert_array_equal(moved[reached], gap)
    assert np.abs(moved[~reached]).max() < 2
    coefficients = gs.ndimage.spline_filter(a, order)
    np.testing.assert_array_equal(coefficients[gaps], gap)
    assert np.abs(coefficients[~gaps]).max() < 60


def test_a_weight_that_is_a_rounding_error_lets_no_gap_in():
    a = random((9, 12, 3))
    a[4, 5] = np.nan
    got = gs.ndimage.shift(a, (1 + 1e-9, 0, 0), order=1)
    assert_close(got[1:], a[:-1])


@every_spline
@pytest.mark.parametrize("mode", MODES)
def test_the_coefficients_are_scipys(order, mode):
    a = random((33, 1, 40), "uint8")
    expected = ndimage.spline_filter(a, order, mode=mode)
    assert_close(gs.ndimage.spline_filter(a, order, mode=mode), expected, 255)
    got = gs.ndimage.spline_filter1d(a, order, 0, "float32", mode)
    assert_close(got, ndimage.spline_filter1d(a, order, 0, mode=mode), 255)


def test_a_filter_and_a_shift_work_in_place_on_the_device(dev):
    a = random((30, 40), "float64")
    with dev.upload(a) as data:
        assert gs.ndimage.spline_filter(data, output=data) is data
        gs.ndimage.shift(data, 0.4, data, mode="mirror", prefilter=False)
        assert_close(data.download(), ndimage.shift(a, 0.4, mode="mirror"))


@pytest.mark.parametrize(
    ("shape", "move"),
    [
        ((128,) * 3, lambda a, out: gs.affine_transform(a, TILT, output=out)),
        ((144,) * 3, lambda a, out: gs.ndimage.shift(a, 0.3, out)),
        ((200, 200, 24), lambda a, out: gs.ndimage.rotate(a, 10, reshape=False, output=out)),
        ((2, 100, 100, 100), lambda a, out: gs.ndimage.shift(a, (0, 0.3, 0.3, 0.3), out)),
    ],
)
def test_cubic_uint16_needs_no_more_than_four_and_a_half_times_its_input(dev, shape, move):
    a, limit = np.full(shape, 7, "uint16"), dev.memory_limit
    before = dev.memory_stats().live_bytes
    with dev.upload(a) as data, dev.empty(shape, "uint16") as out:
        try:
            dev.memory_limit = before + int(4.5 * a.nbytes)
            move(data, out)
        finally:
            dev.memory_limit = limit
        assert set(np.unique(out.download())) == {0, 7}


A = random((4, 5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gs.ndimage.zoom(A, -1), "zoom has -1"),
        (lambda: gs.ndimage.zoom(A, 1e300), "zoom makes an axis"),
        (lambda: gs.ndimage.zoom(A, (1, 2, 3)), "zoom has 3 values"),
        (lambda: gs.ndimage.zoom(A, "2"), "zoom must be a real number"),
        (lambda: gs.ndimage.zoom(A, 2, A.copy()), r"output has shape \(4, 5\).*\(8, 10\)"),
        (lambda: gs.ndimage.zoom(1.0, 2), "input has 0 dimensions"),
        (lambda: gs.ndimage.shift(A, (0, np.nan)), "shift has -?nan"),
        (lambda: gs.ndimage.shift(A, 1j), "shift must be a real number"),
        (lambda: gs.ndimage.shift(A, 1, A.T.copy()), "output"),
        (lambda: gs.ndimage.rotate(A[0], 1), "a rotation needs 2 or more"),
        (lambda: gs.ndimage.rotate(A, np.inf), "angle is inf"),
        (lambda: gs.ndimage.rotate(A, [1, 2]), "angle must be one"),
        (lambda: gs.ndimage.rotate(A, 1, (0, -2)), "axes name one axis twice"),
        (lambda: gs.ndimage.rotate(A, 1, (0, 2)), "axes 2 is out of range"),
        (lambda: gs.ndimage.rotate(A, 1, (0, 0.5)), "axes must be integers"),
        (lambda: gs.ndimage.rotate(A, 90, output=A.copy()), "output has shape"),
        (lambda: gs.ndimage.spline_filter(A, 1), "order 1"),
        (lambda: gs.ndimage.spline_filter1d(A, 6), "order 6"),
        (lambda: gs.ndimage.spline_filter1d(A, axis=2), "axis 2 is out of range"),
    ],
)
def test_a_bad_argument_is_refused_by_name_with_scipys_kinds_of_error(call, message):
    with pytest.raises(RuntimeError, match=message) as caught:
        call()
    assert isinstance(caught.value, ValueError)
