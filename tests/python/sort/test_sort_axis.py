"""sort and argsort along an axis give NumPy's stable order in each line."""

import numpy as np
import pytest

import gpushim as gs
from arrays import LAYOUTS, assert_same, in_layout, zeros_in
from sort_keys import KEY_DTYPES, ascending, assert_same_bits, hard_keys


def check(dev, keys, axis, descending=False):
    order = np.argsort(ascending(keys, descending), axis, kind="stable")
    expected = np.take_along_axis(keys, order, axis)
    with dev.upload(keys) as there:
        assert_same(gs.argsort(there, None, descending, axis=axis).download(), order)
        assert_same_bits(gs.sort(there, None, descending, axis=axis).download(), expected)
        if axis is not None:
            assert_same_bits(gs.sort(there, there, descending, axis=axis).download(), expected)


@pytest.mark.parametrize("dtype", KEY_DTYPES)
@pytest.mark.parametrize("descending", [False, True])
def test_every_type_is_sorted_along_every_axis(dev, dtype, descending):
    keys = hard_keys(3 * 70 * 19, dtype).reshape(3, 70, 19)
    for axis in 0, 1, -1, None:
        check(dev, keys, axis, descending)


@pytest.mark.parametrize("length", [0, 1, 2, 16, 17, 32, 33, 257, 513, 1023, 1024, 4097])
def test_lines_of_any_length_are_sorted(dev, length):
    for lines in 0, 1, 5:
        check(dev, hard_keys(lines * length, "float32").reshape(lines, length), 1)


@pytest.mark.gpu
@pytest.mark.parametrize("length", [2**19 - 1, 2**19 + 1])
def test_long_lines_are_sorted(dev, length):
    check(dev, hard_keys(2 * length, "int16").reshape(2, length), 1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_keys_and_out_may_have_any_layout(layout):
    keys = in_layout(layout, hard_keys(40 * 6, "int32").reshape(40, 6))
    for axis in 0, 1:
        out = zeros_in("everything", np.empty(keys.shape, "int32"))
        assert_same(gs.sort(keys, out, axis=axis), np.sort(keys, axis))


def test_out_may_be_the_transposed_keys(dev):
    keys = hard_keys(40 * 40, "int64").reshape(40, 40)
    for ours, numpys in (gs.sort, np.sort), (gs.argsort, np.argsort):
        there = dev.upload(keys)
        assert_same(ours(there, there.T, axis=0).download(), numpys(keys, 0, kind="stable"))


@pytest.mark.parametrize("call", [gs.sort, gs.argsort, gs.cumsum])
def test_an_axis_that_is_not_there_is_refused(call):
    for axis in 2, -3, 2**32:
        with pytest.raises(gs.ArgumentError, match=rf"no axis {axis} in shape \(2, 3\)"):
            call(np.ones((2, 3)), axis=axis)
    with pytest.raises(gs.ArgumentTypeError, match="axis must be an integer"):
        call(np.ones((2, 3)), axis=(0, 1))
