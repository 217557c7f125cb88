"""Running sums along an axis, and of float16 and complex numbers."""

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, INTEGERS, LAYOUTS, assert_same, in_layout, random, zeros_in
from sort_keys import assert_same_bits

SHAPES = [(3, 1000), (700, 2, 3), (2, 257), (0, 4), (1, 600, 1)]


def exact_terms(shape, dtype):
    """Floats are small whole numbers, so that their sums in float64 are exact in any order."""
    if np.dtype(dtype).kind in "biu":
        return random(shape, dtype)
    return np.round(random(shape, dtype) * 9).astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_is_summed_along_every_axis(dev, dtype):
    for shape in SHAPES:
        a = exact_terms(shape, dtype)
        wide = {"f": "float64", "c": "complex128"}.get(a.dtype.kind)
        for axis in None, *range(-1, a.ndim - 1):
            expected = np.cumsum(a, axis, wide).astype(np.cumsum(a[:0]).dtype)
            assert_same(gs.cumsum(dev.upload(a), axis=axis).download(), expected)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_sums_in_place_wrap_around(dev, dtype):
    a = random((600, 520), dtype)
    for axis in 0, 1:
        there = dev.upload(a)
        assert_same(gs.cumsum(there, there, axis=axis).download(), np.cumsum(a, axis, dtype))


def test_very_many_lines_are_summed():
    a = random((2**16, 9), "int16")
    assert_same(gs.cumsum(a, axis=1), np.cumsum(a, 1))


def test_any_byte_but_zero_counts_as_one():
    assert gs.cumsum(np.array([[2, 0, 255]] * 2, "u1").view(bool), axis=1)[1].tolist() == [1, 1, 2]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("axis", [0, 1])
def test_no_step_goes_against_its_term_and_exclusive_sums_are_the_same_moved_along(dtype, axis):
    rng = np.random.default_rng(0)
    terms = rng.choice([-1, 0, 1], (3, 5000)) * 10.0 ** rng.uniform(-17, 2, (3, 5000))
    terms = terms.astype(dtype)
    inclusive, exclusive = (
        np.moveaxis(gs.cumsum(np.moveaxis(terms, 1, axis), axis=axis, exclusive=kind), axis, 1)
        for kind in (False, True)
    )
    steps = np.sign(np.diff(inclusive))
    assert ((steps == 0) | (steps == np.sign(terms[:, 1:]))).all() and steps.any()
    assert_same(exclusive[:, 1:], inclusive[:, :-1])
    assert_same_bits(exclusive[:, 0], np.zeros(3, dtype))


def test_a_negative_zero_stays_one():
    zeros = np.full((2, 600), -0.0)
    assert_same_bits(gs.cumsum(zeros, axis=1), zeros)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_has_no_say_in_the_rounding(layout):
    a = in_layout(layout, random((600, 5), "float64"))
    out = zeros_in("everything", np.empty(a.shape))
    assert_same_bits(gs.cumsum(a, out, axis=0), gs.cumsum(np.array(a, "f8", order="C"), axis=0))
    np.testing.assert_allclose(out, np.cumsum(a, 0), rtol=600 * 2.0**-53)
