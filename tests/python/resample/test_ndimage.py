"""The values of affine_transform and map_coordinates, against SciPy's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import gpushim as gs
from arrays import INTEGERS, assert_same, random
from splines import (
    MODES,
    TILT,
    TOLERANCES,
    about_centre,
    affine_points,
    assert_close,
    assert_rounded,
    every_mode,
    every_order,
    expected_at,
    is_clear,
    whole_voxel_moves,
)


@st.composite
def cases(draw):
    """Data, options and a generator. The extents fall on both sides of every chunk and tile."""
    extents = st.sampled_from([1, 2, 3, 5, 9, 15, 16, 17, 33])
    shape = draw(st.lists(extents, min_size=1, max_size=3))
    if draw(st.booleans()):
        shape[draw(st.integers(0, len(shape) - 1))] = draw(st.sampled_from([64, 101, 130]))
    seed, dtype = draw(st.integers(0, 2**16)), draw(st.sampled_from(list(TOLERANCES)))
    options = {
        "order": draw(st.sampled_from([3, 1, 0, 3])),
        "mode": draw(st.sampled_from(MODES)),
        "cval": 0.75 - 0.25j if "complex" in dtype else 0.75,
        "prefilter": draw(st.sampled_from([True, True, False])),
    }
    return random(shape, dtype, seed), options, np.random.default_rng(seed)


@settings(max_examples=300)
@given(cases(), st.lists(st.sampled_from([1, 2, 7, 19, 37]), min_size=1, max_size=3))
def test_any_affine_transform_is_scipys(case, output_shape):
    a, options, rng = case
    spread = rng.choice([0.4, 3]) * np.divide.outer(a.shape, output_shape)
    matrix = rng.uniform(-1, 1, spread.shape) * spread
    offset = about_centre(matrix, a.shape, output_shape) + rng.uniform(-0.4, 0.4, a.ndim)
    points = affine_points(matrix, offset, output_shape)
    got = gs.affine_transform(a, matrix, offset, output_shape, **options)
    assert got.dtype == a.dtype
    clear = is_clear(points)
    assert_close(got[clear], expected_at(a, points, **options)[clear])


@settings(max_examples=300)
@given(cases(), st.sampled_from(["float32", "float64"]))
def test_the_values_at_any_points_are_scipys(case, points_dtype):
    a, options, rng = case
    reaches = [rng.choice([0, 2, 15, 4 * n], (2, 5, 1, 31)) for n in a.shape]
    points = [rng.uniform(-r, n - 0.9 + r) for r, n in zip(reaches, a.shape, strict=True)]
    points = np.array(points, points_dtype)
    clear = is_clear(points)
    got = gs.map_coordinates(a, points, **options)
    assert_close(got[clear], expected_at(a, points, **options)[clear])


@every_mode
@every_order
def test_exact_borders_and_ties_fall_on_scipys_side(order, mode):
    points = np.arange(-30, 30, 0.25)[None]
    for n in (1, 2, 3, 4, 7):
        a, options = random(n, "float64"), {"order": order, "mode": mode, "cval": -2}
        expected = expected_at(a, points, **options)
        assert_close(gs.map_coordinates(a, points, **options), expected)
        assert_close(gs.affine_transform(a, [0.25], -30, (240,), **options), expected)


@pytest.mark.parametrize("name", ["head_phantom_ct_i16", "tooth_ct_u16"])
@every_order
def test_a_rotated_scan_is_scipys(shared_data, name, order):
    with np.load(shared_data / "volumes" / f"{name}.npz") as file:
        scan = file["volume"]
    offset = about_centre(TILT, scan.shape)
    some = np.s_[::3, ::2, ::3]
    points = affine_points(TILT, offset, scan.shape)[(slice(None), *some)]
    clear, low, high = is_clear(points), float(scan.min()), float(scan.max())
    exact = expected_at(scan, points, order, cval=low)[clear]
    for output in (None, "float32"):
        got = gs.affine_transform(scan, TILT, offset, None, output, order, cval=low)[some][clear]
        if output:
            assert_close(got, exact, high - low)
        else:
            assert got.dtype == scan.dtype
            assert_rounded(got, exact)


@every_mode
@every_order
@pytest.mark.parametrize("dtype", ["float32", "float64", "int16"])
def test_flips_and_quarter_turns_lose_no_edge_voxel(dtype, order, mode):
    a = random((5, 18, 11), dtype)
    check = assert_same if order == 0 or dtype == "int16" else assert_close
    for matrix, expected in whole_voxel_moves(a):
        offset = about_centre(matrix, a.shape, expected.shape)
        options = {"order": order, "mode": mode, "cval": -9}
        check(gs.affine_transform(a, matrix, offset, expected.shape, **options), expected)
        points = affine_points(matrix, offset, expected.shape)
        check(gs.map_coordinates(a, points, **options), expected)


@every_order
def test_a_quarter_turn_computed_in_float32_loses_no_edge_voxel(order):
    a, angle = random((300, 170)) + 1, np.float32(np.pi / 2)
    matrix = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    offset = about_centre(matrix, a.shape, (170, 300))
    assert_close(gs.affine_transform(a, matrix, offset, (170, 300), order=order), np.rot90(a))


@pytest.mark.parametrize("dtype", ["float32", "float64", "bool"])
@every_order
def test_a_whole_voxel_shift_keeps_all_that_stays_inside(order, dtype):
    a = random((6, 7, 9), dtype)
    expected = np.ones_like(a)
    expected[:-2, 3:] = a[2:, :-3]
    got = gs.affine_transform(a, np.eye(3), (2, -3, 0), order=order, cval=1)
    (assert_close if order == 3 and dtype != "bool" else assert_same)(got, expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_zoom_from_corner_to_corner_keeps_its_last_row(dtype):
    for n in range(20, 70):
        got = gs.affine_transform(np.ones((15, 28), dtype), [14 / n, 27 / n], 0, (n + 1, n + 1))
        assert_close(got, np.ones((n + 1, n + 1)))


def test_a_point_that_is_really_outside_gets_cval():
    got = gs.map_coordinates(np.ones(500), [[-1e-9, 499 + 1e-9, 0, 499]], order=1, cval=5)
    assert got.tolist() == [5, 5, 1, 1]


@pytest.mark.parametrize(("order", "prefilter"), [(1, True), (3, True), (3, False)])
def test_a_large_constant_costs_float32_no_precision(order, prefilter):
    a = random((20, 24, 90)) + np.float32(2000)
    offset, options = about_centre(TILT, a.shape), {"mode": "mirror", "prefilter": prefilter}
    expected = expected_at(a, affine_points(TILT, offset, a.shape), order, **options)
    assert_close(gs.affine_transform(a, TILT, offset, order=order, **options), expected)


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("shape", [(300_000,), (4, 300_000), (300_000, 1)])
def test_a_long_axis_costs_float32_no_precision(shape, order):
    a, matrix = random(shape), np.eye(len(shape)) * 0.9999
    expected = ndimage.affine_transform(a, matrix, 0.3, order=order, mode="mirror")
    assert_close(gs.affine_transform(a, matrix, 0.3, order=order, mode="mirror"), expected)


@every_order
@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, "float16"])
def test_every_real_type_is_read_exactly(dtype, order):
    a = random((7, 80, 5), dtype)
    offset, wide = about_centre(TILT, a.shape), a.astype(np.float64)
    points = affine_points(TILT, offset, a.shape)
    clear, expected = is_clear(points), expected_at(wide, points, order, "grid-wrap")
    for output in ("float32", "float64"):
        got = gs.affine_transform(a, TILT, offset, None, output, order, "grid-wrap")
        assert_close(got[clear], expected[clear], np.ptp(wide))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16", "int32", "uint32"])
def test_a_spline_that_overshoots_an_integer_type_is_clipped(dtype):
    a = random((30, 41), dtype)
    exact = ndimage.affine_transform(a, np.eye(2) * 0.7, 0.1, output="float64")
    assert exact.max() > np.iinfo(dtype).max + 1
    assert_rounded(gs.affine_transform(a, [0.7, 0.7], 0.1), exact)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_halves_are_rounded_as_scipy_does(dtype):
    a, points = np.array([-4.0, 4.0]), [np.arange(33) / 32]
    expected = ndimage.map_coordinates(a, points, np.dtype(dtype), order=1)
    assert_same(gs.map_coordinates(a, points, dtype, order=1), expected)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_what_an_integer_cannot_hold_saturates_and_nan_is_zero(dtype):
    got = gs.affine_transform([np.inf, 1e30, -np.inf, -1e30, np.nan], [1], output=dtype, order=0)
    assert got.tolist() == [np.iinfo(dtype).max] * 2 + [np.iinfo(dtype).min] * 2 + [0]


def test_float16_is_rounded_once():
    a = random((9, 11), "float16")
    exact = ndimage.affine_transform(a.astype(float), np.eye(2), 0.25, order=1)
    assert_same(gs.affine_transform(a, [1, 1], 0.25, order=1), exact.astype("float16"))


@every_mode
@every_order
def test_coordinates_that_are_not_finite_read_nothing(order, mode):
    a = np.array([[1.0, 2, 3], [4, 5, 6]])
    got = gs.map_coordinates(a, [[1] * 3, [np.nan, np.inf, -np.inf]], None, order, mode, cval=9)
    if order and mode in ("nearest", "grid-constant"):
        assert np.isnan(got).all()
    else:
        assert got.tolist() == ([4, 6, 4] if mode == "nearest" else [9, 9, 9])


@every_order
@pytest.mark.parametrize(
    ("mode", "period"), [("mirror", 12), ("reflect", 14), ("wrap", 6), ("grid-wrap", 7)]
)
def test_huge_coordinates_repeat_exactly(mode, period, order):
    a, far = random((7, 7)), [3e9, -3e9, 2.0**63, -(2.0**70), 1e300, -1e300]
    for at in far:
        near = int(at) % period + (2 if at > 0 else -2) * period
        expected = expected_at(a, [[2.25], [near]], order, mode)
        assert_close(gs.map_coordinates(a, [[2.25], [at]], None, order, mode), expected)
        got = gs.affine_transform(a, [1, 1], (2.25, at), (1, 1), None, order, mode)
        assert_close(got[0], expected)


@every_order
@pytest.mark.parametrize(("mode", "ends"), [("nearest", [1, 4]), ("grid-constant", [9, 9])])
def test_huge_coordinates_reach_the_right_end(mode, ends, order):
    got = gs.map_coordinates([1.0, 2, 3, 4], [[-1e300, 1e300]], None, order, mode, cval=9)
    np.testing.assert_allclose(got, ends, rtol=1e-6)
