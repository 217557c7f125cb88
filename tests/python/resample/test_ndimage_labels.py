"""Resampling of labels and masks, which must come back with the values that they had."""

import numpy as np
import pytest
from scipy import ndimage

import gpushim as gs
from arrays import INTEGERS, assert_same, random
from splines import TILT, about_centre, affine_points, every_mode, every_order, is_clear


@every_mode
@pytest.mark.parametrize(("dtype", "cval"), [("int64", -(2**62) - 1), ("uint64", 2**64 - 2)])
@pytest.mark.parametrize("ndim", [1, 2, 3])
def test_order_0_moves_64_bit_labels_exactly(ndim, dtype, cval, mode):
    a, matrix = random((5, 9, 11)[-ndim:], dtype) | 1, 1.7 * TILT[:ndim, :ndim]
    offset = about_centre(matrix, a.shape) + 0.1
    points = affine_points(matrix, offset, a.shape)
    indices = ndimage.map_coordinates(
        np.arange(a.size).reshape(a.shape), points, order=0, mode=mode, cval=-1
    )
    clear, options = is_clear(points), {"order": 0, "mode": mode, "cval": cval}
    expected = np.append(a, a.dtype.type(cval))[indices][clear]
    assert_same(gs.affine_transform(a, matrix, offset, **options)[clear], expected)
    assert_same(gs.map_coordinates(a, points, **options)[clear], expected)


@pytest.mark.parametrize("output", INTEGERS)
@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_a_label_is_kept_by_any_integer_type_that_holds_it_and_clipped_by_others(dtype, output):
    given, wanted = np.iinfo(dtype), np.iinfo(output)
    labels = [given.min, given.min + 1, 0, 77, 2**53 + 1, 2**63 - 1, given.max - 1, given.max]
    got = gs.affine_transform(np.array(labels, dtype), [1], output=output, order=0)
    assert got.tolist() == [min(max(label, wanted.min), wanted.max) for label in labels]


@every_order
@pytest.mark.parametrize("cval", [2**52 + 1, 2**63 - 2, np.int64(-(2**60) - 1), -(2**63)])
def test_a_64_bit_cval_is_exact(cval, order):
    got = gs.map_coordinates(np.ones((3, 3)), [[1, -5], [1, 1]], "int64", order, cval=cval)
    assert got.tolist() == [1, cval]


def test_a_large_whole_float_becomes_the_same_integer():
    values = [2**52 + 1, -(2**53) + 1]
    got = gs.affine_transform(np.array(values, float), [1], output="int64", order=0)
    assert got.tolist() == values


@every_order
@pytest.mark.parametrize("dtype", ["bool", "uint8"])
def test_a_mask_is_true_where_its_value_is_at_least_a_half(dtype, order):
    mask, offset = random((12, 15, 17), "bool"), (0.3, 0.41, -0.27)
    exact = ndimage.affine_transform(mask.astype(float), TILT, offset, order=order)
    assert_same(
        gs.affine_transform(mask.astype(dtype), TILT, offset, None, bool, order), exact >= 0.5
    )


def test_a_masks_overshoot_below_zero_is_false():
    signs = np.array([-1, 1, -1, 1, 1, -1, 1, -1])
    mask = np.einsum("i,j,k->ijk", signs, signs, signs) < 0
    assert ndimage.map_coordinates(mask.astype(float), [[3.5]] * 3)[0] < -1
    assert not gs.map_coordinates(mask, [[3.5]] * 3)[0]


@pytest.mark.parametrize("order", [1, 3])
def test_a_straight_edge_moved_by_a_half_stays_straight(order):
    mask = np.broadcast_to(np.arange(100) >= 50, (60, 100))
    got = gs.affine_transform(mask, [1, 1], (0.37, 0.5), order=order, mode="nearest")
    assert_same(got, np.broadcast_to(np.arange(100) >= 49, (60, 100)))


def test_a_negative_label_is_true():
    got = gs.affine_transform([-7, -1, 0, 1], [1], output=bool, order=0)
    assert got.tolist() == [True, True, False, True]
