"""Resampling of data with gaps: NaN, infinity, and huge numbers that mark no data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import gpushim as gs
from arrays import assert_same, random
from splines import (
    MODES,
    TILT,
    about_centre,
    affine_points,
    assert_close,
    every_mode,
    every_order,
    expected_at,
    is_clear,
    whole_voxel_moves,
)

LOWEST = float(np.finfo("float32").min)
each_real = pytest.mark.parametrize("dtype", ["float32", "float64"])
each_gap = pytest.mark.parametrize("gap", [np.nan, np.inf])


def at_its_samples(a, **options):
    """The identity as a matrix would only copy them."""
    return gs.map_coordinates(a, np.indices(a.shape), **options)


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize(
    ("dtype", "marker"),
    [("float32", LOWEST), ("float32", 1e20), ("float64", LOWEST), ("int32", -(2**31))],
)
@pytest.mark.parametrize("shape", [(512,), (256, 256)], ids=str)
def test_a_border_of_markers_spoils_only_what_its_weights_reach(shape, dtype, marker, order):
    inner = (500 + 100 * random(np.subtract(shape, 16))).astype(dtype)
    a, middle = np.pad(inner, 8, constant_values=marker), (slice(108, -108),) * len(shape)
    points, output = np.indices(shape) + 0.3, "float32" if dtype == "float32" else "float64"
    expected = expected_at(a, points, order)[middle]
    assert_close(gs.map_coordinates(a, points, output, order)[middle], expected, 100)
    got = gs.affine_transform(a, np.eye(a.ndim), 0.3, None, output, order)
    assert_close(got[middle], expected, 100)


MARKERS = [
    *[(dtype, marker) for dtype in ("float32", "float64") for marker in (-3.4e38, LOWEST, 3.4e38)],
    ("float64", -1.797e308),
    ("float64", np.finfo("float64").max),
]


@pytest.mark.parametrize(("dtype", "marker"), MARKERS)
@pytest.mark.parametrize("shape", [(300,), (100, 100), (9, 40, 12)], ids=str)
def test_a_spline_passes_through_the_samples_within_a_border_of_markers(shape, dtype, marker):
    a = np.pad(200 + 100 * random(np.subtract(shape, 4), dtype), 2, constant_values=marker)
    got, marks = at_its_samples(a), a == a.flat[0]
    assert_close(got[~marks], a[~marks], 100)
    assert_same(got[marks], a[marks])


@pytest.mark.parametrize(("dtype", "marker"), MARKERS)
@every_mode
def test_a_marker_reaches_the_outputs_that_a_nan_does_and_changes_no_other(mode, dtype, marker):
    a = random((40, 90), dtype)
    a[7, 50], a[20:, :30] = np.nan, np.nan
    marked = np.nan_to_num(a, nan=marker)
    points = affine_points(np.eye(2) * 1.3, (-14.17, -20.17), (50, 100))
    expected = gs.map_coordinates(a, points, mode=mode, cval=np.nan)
    got, gaps = gs.map_coordinates(marked, points, mode=mode, cval=marker), np.isnan(expected)
    assert_close(got[~gaps], expected[~gaps])
    np.testing.assert_array_equal(got[gaps], marked[7, 50])


@each_real
def test_a_lone_marker_is_found_at_any_place_in_a_line(dtype):
    for place in range(100):
        a = random(100, dtype)
        a[place] = -3.4e38
        assert_close(at_its_samples(a), a)


def test_a_marker_as_cval_leaves_integer_data_right():
    a = random((30, 30), "uint8")
    assert_close(
        at_its_samples(a, output="f", mode="grid-constant", cval=LOWEST), a.astype("f"), 255
    )


def test_in_data_of_its_own_size_the_limit_of_float32_is_a_value():
    a = 1e39 * random((50, 50), "float64")
    a[20, 20] = 3.4e38
    expected = ndimage.affine_transform(a, np.eye(2), 0.3)
    assert_close(gs.affine_transform(a, [1, 1], 0.3), expected, 1e39)


@pytest.mark.parametrize("marker", [LOWEST, 1e30, np.nan])
@pytest.mark.parametrize("start", [1000, 40_000, 99_600])
def test_a_little_data_anywhere_among_markers_keeps_its_precision(start, marker):
    a, data = np.full(100_000, marker, "float32"), random(256) + np.float32(2000)
    a[start : start + 256] = data
    got = gs.affine_transform(a, [1], start + 100.3, (50,))
    assert_close(got, expected_at(data, [np.arange(50) + 100.3]))


def test_a_region_of_the_lowest_float_stays_finite():
    a = np.full((100, 100), LOWEST, "float32")
    a[:5] = 1
    np.testing.assert_allclose(gs.affine_transform(a, [1, 1], 0.3)[30:-1, :-1], LOWEST, rtol=1e-5)


@pytest.mark.parametrize("zoom", [3, 5, 7])
def test_a_zoom_that_lands_on_a_sample_takes_nothing_from_a_marker_beside_it(zoom):
    a = random((20, 20))
    a[::2, ::2] = LOWEST
    got = gs.affine_transform(a, [1 / zoom] * 2, 0, (19 * zoom,) * 2, order=1)
    assert_same(got[::zoom, ::zoom], a[:-1, :-1])


def test_a_cval_too_large_for_float32_is_no_gap():
    a, points = random(400), [[-0.5, 200.5]]
    got = gs.map_coordinates(a, points, mode="grid-constant", cval=-1e39)
    assert_close(got[1:], expected_at(a, points)[1:])
    assert got[0] == -np.inf


@every_mode
@every_order
@each_real
def test_flips_and_quarter_turns_move_gaps_and_make_none(dtype, order, mode):
    a = random((5, 18, 11), dtype)
    a[2, 3, 4], a[0, 0], a[3:, 9:15, 5:], a[1, 17, 10] = np.nan, np.nan, np.inf, -np.inf
    options = {"order": order, "mode": mode, "cval": np.nan}
    for matrix, expected in whole_voxel_moves(a):
        offset = about_centre(matrix, a.shape, expected.shape)
        assert_close(gs.affine_transform(a, matrix, offset, expected.shape, **options), expected)
        points = affine_points(matrix, offset, expected.shape)
        assert_close(gs.map_coordinates(a, points, **options), expected)


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from([1, 2, 7, 17, 70]), min_size=1, max_size=3),
    st.sampled_from(["float32", "float64", "complex64"]),
    st.sampled_from(MODES),
    st.sampled_from([np.nan, np.inf]),
    st.sampled_from([0.01, 0.3, 0.9]),
    st.integers(0, 2**16),
)
def test_a_spline_passes_through_the_samples_and_has_the_linear_results_gaps(
    shape, dtype, mode, gap, share, seed
):
    a, rng = random(shape, dtype, seed), np.random.default_rng(seed)
    a[rng.random(shape) < share] = gap
    same = at_its_samples(a, mode=mode)
    assert_close(same.view(a.real.dtype), a.view(a.real.dtype))
    points = np.array([rng.uniform(-3, n + 2, 500) for n in shape])
    points = points[:, is_clear(points)]
    weights = expected_at(~np.isfinite(a), points, 1, mode)
    for order in (1, 3):
        got = gs.map_coordinates(a, points, order=order, mode=mode).real
        np.testing.assert_array_equal(got[weights > 0], gap)
        assert np.isfinite(got[weights == 0]).all()


@each_gap
@each_real
def test_a_gap_has_no_effect_on_a_spline_far_from_it(dtype, gap):
    clean = random((70, 150), dtype)
    a, far = clean.copy(), np.ones(clean.shape, bool)
    a[30:33, 60:70], far[10:53, 40:90] = gap, False
    expected = ndimage.affine_transform(clean, np.eye(2), 0.3)
    assert_close(gs.affine_transform(a, [1, 1], 0.3)[far], expected[far])


@pytest.mark.parametrize("axis", range(3))
def test_a_spline_meets_a_wide_gap_as_it_meets_an_edge_in_the_nearest_mode(axis):
    data, widths = random((9, 40, 13), "float64"), [(0, 0)] * 3
    widths[axis] = (0, 45)
    points = np.indices(np.subtract(data.shape, 1)) + 0.4
    got = gs.map_coordinates(np.pad(data, widths, constant_values=np.nan), points, mode="nearest")
    assert_close(got, expected_at(data, points, mode="nearest"))


def test_smooth_data_stays_right_beside_gaps_of_any_shape():
    z, y, x = np.indices((30, 40, 50))
    clean = (1000 + z + 2 * y - x).astype("float32")
    a = np.where((z - 15) ** 2 + (y - 20) ** 2 + (x - 25) ** 2 < 300, clean, np.nan)
    a[:, 20, 20:24] = np.nan
    offset = about_centre(TILT, a.shape)
    error = gs.affine_transform(a, TILT, offset) - ndimage.affine_transform(clean, TILT, offset)
    assert np.isfinite(error).sum() > 10_000
    assert np.nanmax(np.abs(error)) < 1  # half the steepest step between neighbours


def test_without_the_prefilter_a_gap_reaches_the_outputs_that_give_it_weight():
    a = np.ones((9, 9), "float32")
    a[4, 4] = np.nan
    expected = np.ones_like(a)
    expected[3:6, 2:6] = np.nan
    got = gs.affine_transform(a, [1, 1], (0, 0.5), mode="mirror", prefilter=False)
    assert_close(got, expected)


def test_a_gap_gives_zero_in_an_integer_result_and_leaves_the_rest():
    a = np.array([5, 6, np.nan, 8, 9], "float16")
    assert at_its_samples(a, output="int16").tolist() == [5, 6, 0, 8, 9]


@each_gap
@every_order
@pytest.mark.parametrize("dtype", ["float64", "uint8"])
@pytest.mark.parametrize("mode", ["constant", "grid-constant", "nearest"])
def test_a_cval_that_is_not_finite_marks_only_what_lies_outside(mode, dtype, order, gap):
    a, points = random((9, 12), dtype), affine_points(np.eye(2) * 1.3, (-2.17, -20.17), (12, 40))
    got = gs.map_coordinates(a, points, "float64", order, mode, gap)
    inside = expected_at(np.ones(a.shape), points, min(order, 1), mode) > 1 - 1e-9
    np.testing.assert_array_equal(got[~inside], gap)
    like = "nearest" if mode == "grid-constant" else mode
    assert_close(got[inside], expected_at(a, points, order, like)[inside], np.ptp(a))
