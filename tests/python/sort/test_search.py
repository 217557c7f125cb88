"""searchsorted gives NumPy's indices, in the order that the sorts give."""

import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpushim as gs
from arrays import LAYOUTS, assert_same, in_layout, random
from peers import import_cupy
from sort_keys import KEY_DTYPES, ascending, hard_keys, key_arrays, special_keys, stable_order

SIDES = ["left", "right"]


def check_search(dev, keys, queries, descending=False, skip=0):
    """`skip` moves the keys off the alignment of their allocation."""
    keys = keys[stable_order(keys, descending)]
    buf = dev.upload(np.append(np.zeros(skip, keys.dtype), keys))[skip:]
    for side in SIDES:
        expected = np.searchsorted(
            ascending(keys, descending), ascending(queries, descending), side
        )
        got = gs.searchsorted(buf, queries, side, descending=descending)
        assert_same(got.download(), expected)


@pytest.mark.parametrize("dtype", KEY_DTYPES)
@settings(max_examples=20)
@given(data=st.data(), descending=st.booleans())
def test_short_arrays_are_searched_as_in_numpy(dev, dtype, data, descending):
    keys = data.draw(key_arrays(dtype))
    check_search(dev, keys, np.append(keys, special_keys(dtype)), descending)


@pytest.mark.parametrize("descending", [False, True], ids=["up", "down"])
@pytest.mark.parametrize("queries", [30, 9000], ids=["bisection", "tree"])
@pytest.mark.parametrize("dtype", KEY_DTYPES)
def test_long_arrays_are_searched_as_in_numpy(dev, dtype, queries, descending):
    keys = hard_keys(20_011, dtype)
    wanted = np.append(keys[:queries], hard_keys(queries, dtype, seed=1))
    check_search(dev, keys, wanted, descending, skip=3)


@pytest.mark.parametrize("count", [4095, 4096, 8177, 8191, 8192, 8193, 8209, 65_537])
@pytest.mark.parametrize("skip", [0, 1, 15])
def test_every_place_is_found_however_the_keys_fill_the_tree(dev, count, skip):
    keys = 2 * np.arange(count, dtype="int32")
    check_search(dev, keys, np.arange(-1, 2 * count, dtype="int32"), skip=skip)


@pytest.mark.parametrize("value", [0, 7, 255])
def test_equal_keys_lie_all_to_one_side(dev, value):
    check_search(dev, np.full(9000, value, "uint8"), np.arange(256, dtype="uint8"))


def test_unsorted_keys_give_indices_in_range():
    found = gs.searchsorted(hard_keys(8193, "float32"), hard_keys(9000, "float32", seed=1))
    assert found.min() >= 0 and found.max() <= 8193


@pytest.mark.parametrize("layout", LAYOUTS)
def test_keys_and_queries_may_have_any_layout(layout):
    keys, queries = in_layout(layout, np.sort(random(301))), in_layout(layout, random((3, 4, 5)))
    assert_same(gs.searchsorted(keys, queries), np.searchsorted(keys, queries))


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (1, 7)], ids=str)
def test_the_result_has_the_shape_of_the_queries(dev, shape):
    keys, queries = np.sort(random(50)), random(shape, seed=1)
    got = gs.searchsorted(keys, dev.upload(queries)).download()
    assert_same(got, np.asarray(np.searchsorted(keys, queries)))


@pytest.mark.parametrize("which", [0, 1], ids=["keys", "queries"])
def test_the_result_may_replace_an_input(dev, which):
    keys, queries = np.sort(random(9000, "int64")), random(9000, "int64", seed=1)
    pair = dev.upload(keys), dev.upload(queries)
    assert gs.searchsorted(*pair, out=pair[which]) is pair[which]
    assert_same(pair[which].download(), np.searchsorted(keys, queries))


@pytest.mark.parametrize(
    ("keys", "dtype", "query", "index"),
    [
        ([1, 2, 3], "uint8", 2.0, 1),
        ([0.25, 0.5, np.nan], "float16", float("nan"), 2),
        ([0.25, 0.5, np.inf], "float32", 1, 2),
        ([0.05, 0.1, 0.2], "float32", np.float32(0.1), 1),
        ([2**64 - 3, 2**64 - 2, 2**64 - 1], "uint64", 2**64 - 2, 1),
        ([1, 1e30], "float64", 2**70, 1),
        ([1, 2, 3], "int8", np.int64(3), 2),
    ],
)
def test_a_number_is_converted_to_the_keys_type(keys, dtype, query, index):
    found = gs.searchsorted(np.array(keys, dtype), query)
    assert (found, type(found)) == (index, np.int64)


def test_a_list_is_converted_with_no_detour_through_floats():
    keys = np.array([2**62, 2**62 + 1], "int64")
    assert gs.searchsorted(keys, [[2**62 + 1, 1.0]]).tolist() == [[1, 0]]
    assert gs.searchsorted(keys, [2**62 + 1, 1.0] * 9).tolist() == [1, 0] * 9
    assert gs.searchsorted([1, 3], [1.5, np.int8(4)] * 9).tolist() == [1, 2] * 9
    assert gs.searchsorted(keys, []).tolist() == []


@pytest.mark.parametrize("descending", [False, True], ids=["up", "down"])
@pytest.mark.parametrize("dtype", KEY_DTYPES)
def test_a_number_that_the_keys_type_cannot_hold_is_compared_exactly(dev, dtype, descending):
    sizes = [0, 1e-320, 1e-46, 0.1, 0.5, 1, 2.5, 127.5, 128, 255.5, 256, 65_510, 2**53 + 1]
    sizes += [2**63, 2.0**64, 2**64 - 1, 1e39, 2**1024, float("inf")]
    numbers = [*sizes, *(-size for size in sizes)]
    close = np.array([0.1, -0.1, 2, 3] if "float" in dtype else [2, 3]).astype(dtype)
    keys = np.append(special_keys(dtype), close)
    keys = keys[stable_order(keys, descending)]
    before = {"left": (operator.lt, operator.gt), "right": (operator.le, operator.ge)}
    for side in SIDES:
        is_before = before[side][descending]
        expected = [sum(is_before(key, number) for key in keys.tolist()) for number in numbers]
        assert gs.searchsorted(keys, numbers, side, descending=descending).tolist() == expected
        found = gs.searchsorted(dev.upload(keys), [numbers], side, descending=descending)
        assert found.download().tolist() == [expected]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("query", [0.1, np.float64(0.1), [np.array(0.1)], 2.5, -1, 256, np.nan])
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_a_lone_number_has_numpys_place(dev, dtype, query, side):
    keys = np.array([0, 0.1, 2, 3, 255]).astype(dtype)
    expected = np.asarray(np.searchsorted(keys.astype("float64"), query, side))
    assert_same(np.asarray(gs.searchsorted(keys, query, side)), expected)
    with dev.stream() as stream, dev.empty(expected.shape, "int64") as out:
        gs.searchsorted(dev.upload(keys), query, side, out=out, stream=stream)
        assert_same(out.download(), expected)


def test_nan_is_after_all_descending_integers():
    assert gs.searchsorted([3, 2, 1], np.nan, descending=True) == 3


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ((np.zeros((2, 3)), 1), ValueError, "one axis"),
        (([1], 1, "middle"), ValueError, "'left', 'right', not 'middle'"),
        (([1], ["1"]), TypeError, "real number"),
        (([1], [[1], [1, 2]]), TypeError, "real number"),
        (([1j], 1), TypeError, "no order"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, kind, message):
    with pytest.raises(kind, match=message) as caught:
        gs.searchsorted(*arguments)
    assert isinstance(caught.value, gs.Error)


def test_queries_of_another_type_are_taken_from_the_host_alone(dev):
    keys, queries = np.arange(9000, dtype="float32") / 7, np.arange(-50, 9050).reshape(2, -1).T / 7
    assert_same(gs.searchsorted(keys, queries), np.searchsorted(keys, queries))
    with dev.upload(queries) as there, pytest.raises(TypeError, match=r"float64.*keys are float32"):
        gs.searchsorted(keys, there)


def test_a_search_that_lacks_its_scratch_changes_nothing(dev):
    keys, out = dev.upload(np.arange(9000)), dev.zeros(9000, "int64")
    dev.synchronize()
    dev.memory_limit = dev.memory_stats().live_bytes
    try:
        with pytest.raises(gs.OutOfMemoryError):
            gs.searchsorted(keys, keys, out=out)
    finally:
        dev.memory_limit = None
    assert not out.download().any()


@pytest.mark.gpu
def test_cupy_arrays_are_searched_where_they_are(dev):
    cupy, keys, queries = import_cupy(dev), np.sort(random(50_000)), random(9000, seed=1)
    found = gs.searchsorted(cupy.asarray(keys), cupy.asarray(queries))
    assert_same(found.download(), np.searchsorted(keys, queries))
