"""take, and selection by a mask, give NumPy's elements bit for bit."""

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, INTEGERS, LAYOUTS, assert_same, in_layout, random, zeros_in
from sort_keys import assert_same_bits


@pytest.mark.parametrize("dtype", DTYPES)
def test_take_gives_numpys_elements_along_every_axis(dev, dtype):
    a = random((5, 7, 16), dtype)
    with dev.upload(a) as there:
        for axis in None, 0, 1, 2, -1:
            length = a.size if axis is None else a.shape[axis]
            for shape in (), (0,), (1500,), (2, 3):
                indices = np.random.default_rng(1).integers(-length, length, shape)
                expected = np.asarray(np.take(a, indices, axis))
                assert_same_bits(gs.take(there, indices, axis).download(), expected)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_indices_have_any_integer_type_even_one_narrower_than_the_length(dev, dtype):
    a = np.arange(70_000)
    wanted = [-70_000, -32_768, -128, -1, 0, 127, 255, 32_767, 65_535, 69_999]
    limits = np.iinfo(dtype)
    indices = np.array([i for i in wanted if limits.min <= i <= limits.max], dtype)
    assert gs.take(a, dev.upload(indices)).download().tolist() == [int(i) % 70_000 for i in indices]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_operand_may_have_any_layout(layout):
    a = in_layout(layout, random((6, 5), "float32"))
    indices = in_layout(layout, np.array([[4, -1], [0, 2]], "int16"))
    mask = in_layout(layout, random((6, 5), "int16") // 20_000)
    expected = np.take(a, indices, 1)
    out = zeros_in("everything", expected.astype("float32"))
    assert gs.take(a, indices, 1, out) is out
    assert_same(out, expected)
    assert_same(gs.extract(mask, a), a[mask != 0])


def test_rows_move_whole_from_an_address_that_is_not_a_multiple_of_their_size(dev):
    a = np.arange(1 + 6 * 16, dtype="uint8")
    rows = dev.upload(a)[1:].reshape(6, 16)
    assert_same(gs.take(rows, [5, 0], 0).download(), a[1:].reshape(6, 16)[[5, 0]])
    assert_same(gs.compress([0, 1, 0, 0, 0, 1], rows, 0).download(), a[1:].reshape(6, 16)[[1, 5]])


def test_out_may_be_the_values_or_the_indices(dev):
    order = np.random.default_rng(0).permutation(5000)
    for which in 0, 1:
        operands = dev.upload(order * 3), dev.upload(order)
        assert_same(gs.take(*operands, out=operands[which]).download(), order[order] * 3)


def test_a_number_or_an_empty_list_is_taken_as_in_numpy():
    assert gs.take([4, 5, 6], -1) == 6 and isinstance(gs.take([4, 5, 6], -1), np.integer)
    assert gs.take(np.ones((2, 3)), [], 1).shape == (2, 0)
    assert gs.take(np.ones((0, 3)), [2], 1).shape == (0, 1)


@pytest.mark.parametrize(
    ("bad", "dtype"),
    [(7, "uint8"), (-8, "int8"), (2**32, "int64"), (-(2**63), "int64"), (2**64 - 1, "uint64")],
)
def test_the_first_index_out_of_range_is_named_and_nothing_is_written(dev, bad, dtype):
    indices = np.zeros((40, 100), dtype)
    indices[31, 2], indices[39, 50] = bad, 100
    out = dev.zeros((40, 100, 2), "int64")
    with pytest.raises(gs.IndexingError, match=rf"indices\[31, 2\] is {bad},.* from -7 to 6"):
        gs.take(np.ones((7, 2), "int64"), dev.upload(indices), 0, out)
    assert not out.download().any()


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_mask_selects_as_numpy_does_over_any_run_of_axes(dev, dtype):
    a = random((9, 37, 4), dtype)
    with dev.upload(a) as there:
        for axis, covered in (0, 1), (0, 2), (0, 3), (1, 1), (1, 2), (2, 1):
            for share in 0, 0.4, 1:
                mask = random(a.shape[axis : axis + covered], "float64") < share
                got = gs.compress(dev.upload(mask), there, axis).download()
                assert_same_bits(got, a[(slice(None),) * axis + (mask,)])


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_mask_of_any_type_is_true_where_it_is_not_zero(dtype):
    mask = random(1000, dtype) * random(1000, "bool", seed=1)
    if mask.dtype.kind in "fc":
        mask[:3] = -0.0, np.nan, np.finfo(dtype).smallest_subnormal
    if mask.dtype.kind == "c":
        mask[3:5] = 1j, complex(-0.0, -0.0)
    assert_same(gs.flatnonzero(mask), np.flatnonzero(mask))


@pytest.mark.parametrize("offset", [0, 3])
def test_any_byte_but_zero_is_true(dev, offset):
    raw = np.tile(np.arange(256, dtype="uint8"), 300) * random(76_800, "bool")
    mask = dev.upload(raw)[offset:].view(bool)
    assert_same(gs.flatnonzero(mask).download(), np.flatnonzero(raw[offset:]))


def test_a_mask_may_select_from_nothing_or_from_one_number():
    assert gs.extract([], []).shape == gs.flatnonzero([]).shape == (0,)
    assert gs.compress([1, 0, 1], np.ones((0, 3)), 1).shape == (0, 2)
    assert gs.extract(True, 2.5).tolist() == [2.5]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: gs.take([1, 2], [0.0]), TypeError, "indices are float64, but must be integers"),
        (lambda: gs.take([1, 2], [True, False]), TypeError, "bool.*use compress"),
        (lambda: gs.take([1, 2], [0], 1), ValueError, r"no axis 1 in shape \(2,\)"),
        (lambda: gs.take([], 0), IndexError, "the index is 0, but there is nothing to take"),
        (lambda: gs.take([1, 2], [0], out=np.zeros(2, int)), ValueError, r"must have shape \(1,\)"),
        (lambda: gs.take([1, 2], [0], out=np.zeros(1)), TypeError, "out is float64"),
        (lambda: gs.take(np.ones((1,) * 8), [[0]], 0), ValueError, "9 axes"),
        (lambda: gs.compress([1], [1, 2]), ValueError, "has 1 elements.* the 2 values"),
        (lambda: gs.compress([1, 0], np.ones((2, 3)), 1), ValueError, r"\(2,\).*\(2, 3\)"),
        (lambda: gs.compress([[1]], [1], 0), ValueError, r"\(1, 1\).*\(1,\)"),
    ],
)
def test_bad_input_is_refused_by_name(call, kind, message):
    with pytest.raises(kind, match=message) as caught:
        call()
    assert isinstance(caught.value, gs.Error)
