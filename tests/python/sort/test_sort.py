"""sort, argsort and sort_by_key give NumPy's stable order, bit for bit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpushim as gs
from arrays import DTYPES, LAYOUTS, WRITABLE_LAYOUTS, assert_same, in_layout, random, zeros_in
from peers import import_cupy, read_only
from sort_keys import KEY_DTYPES, assert_same_bits, hard_keys, key_arrays, stable_order

both_directions = pytest.mark.parametrize("descending", [False, True], ids=["up", "down"])

# More than a GPU's block sorts alone, and than one of the CPU's threads takes.
MANY = 70_001


def check_all_sorts(keys, descending=False):
    order = stable_order(keys, descending)
    assert_same_bits(gs.sort(keys, descending=descending), keys[order])
    assert_same(gs.argsort(keys, descending=descending), order)
    got_keys, got_values = gs.sort_by_key(keys, np.arange(len(keys)), descending=descending)
    assert_same_bits(got_keys, keys[order])
    assert_same(got_values, order)


@pytest.mark.parametrize("dtype", KEY_DTYPES)
@settings(max_examples=25)
@given(data=st.data(), descending=st.booleans())
def test_short_arrays_sort_as_in_numpy(dtype, data, descending):
    check_all_sorts(data.draw(key_arrays(dtype)), descending)


@both_directions
@pytest.mark.parametrize("dtype", KEY_DTYPES)
def test_long_arrays_sort_as_in_numpy_in_place_or_not(dev, dtype, descending):
    keys = hard_keys(MANY, dtype)
    expected = keys[stable_order(keys, descending)]
    check_all_sorts(keys, descending)
    buf = dev.upload(keys)
    assert_same_bits(gs.sort(buf, descending=descending).download(), expected)
    assert_same_bits(buf.download(), keys)
    assert gs.sort(buf, out=buf, descending=descending) is buf
    assert_same_bits(buf.download(), expected)


@pytest.mark.parametrize("count", [0, 1, 2, 1025, 4096, 4097, 4864, 4865, 32768, 32769])
@pytest.mark.parametrize("dtype", ["int8", "float32", "int64"])
def test_lengths_on_both_sides_of_each_change_of_method_sort(dtype, count):
    check_all_sorts(hard_keys(count, dtype))


@both_directions
@pytest.mark.parametrize("bits", [0, 0xFF, 0xFF00, 0xFF00FFFF], ids=hex)
def test_keys_that_differ_in_only_some_bytes_sort(bits, descending):
    check_all_sorts(random(MANY, "uint32") & np.uint32(bits), descending)


def test_nan_of_either_sign_comes_last_and_zeros_keep_their_order():
    keys = np.array([-np.nan, 0.0, np.inf, -0.0, np.nan, -np.inf, 0.0], np.float32)
    assert gs.argsort(keys).tolist() == [5, 1, 3, 6, 2, 0, 4]
    assert gs.argsort(keys, descending=True).tolist() == [2, 1, 3, 6, 5, 0, 4]
    assert np.signbit(gs.sort(keys)).tolist() == [True, False, True, False, False, True, False]


@pytest.mark.parametrize("values_dtype", DTYPES)
@pytest.mark.parametrize("dtype", ["int16", "float32", "uint64"])
def test_values_of_any_type_follow_their_keys(dev, dtype, values_dtype):
    keys, values = hard_keys(9001, dtype), random(9001, values_dtype)
    order, pair = stable_order(keys), (dev.upload(keys), dev.upload(values))
    for out in None, pair:
        got_keys, got_values = gs.sort_by_key(*pair, out=out)
        assert_same_bits(got_keys.download(), keys[order])
        assert_same(got_values.download(), values[order])


@pytest.mark.parametrize("which", [0, 1], ids=["keys", "values"])
def test_one_of_a_pair_can_be_sorted_in_place_and_the_other_left(dev, which):
    hosts = hard_keys(MANY, "float32"), random(MANY, "float64")
    pair = [dev.upload(each) for each in hosts]
    results = gs.sort_by_key(*pair, out=[pair[i] if i == which else None for i in range(2)])
    assert results[which] is pair[which]
    for result, each in zip(results, hosts, strict=True):
        assert_same_bits(result.download(), each[stable_order(hosts[0])])
    assert_same_bits(pair[1 - which].download(), hosts[1 - which])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_host_array_of_any_layout_sorts_as_its_clean_copy(layout):
    keys = in_layout(layout, hard_keys(301, "float32"))
    before = np.array(keys, "float32")
    check_all_sorts(keys)
    assert_same_bits(keys, before)


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
def test_a_host_array_of_any_layout_takes_the_result(layout):
    clean = random(301, "int32")
    keys, indices = in_layout(layout, clean), zeros_in(layout, np.arange(301))
    assert gs.argsort(keys, out=indices) is indices
    assert gs.sort(keys, out=keys) is keys
    assert_same(keys, np.sort(clean))
    assert_same(indices, stable_order(clean))


def test_a_list_sorts():
    assert gs.sort([3, 1, 2]).tolist() == [1, 2, 3]
    assert gs.argsort([]).tolist() == []


@pytest.mark.parametrize("part", [np.s_[1:-2], np.s_[::-1], np.s_[5::3], np.s_[-2::-7]], ids=str)
def test_part_of_a_buffer_sorts_in_place_and_the_rest_stays(dev, part):
    expected = random(MANY, "int16")
    buf = dev.upload(expected)
    gs.sort(buf[part], out=buf[part])
    expected[part].sort()
    assert_same(buf.download(), expected)


def test_two_columns_of_a_table_sort_together_in_place(dev):
    table = random((5001, 3), "int32")
    buf = dev.upload(table)
    gs.sort_by_key(buf[:, 2], buf[:, 0], out=(buf[:, 2], buf[:, 0]))
    table[:, ::2] = table[stable_order(table[:, 2]), ::2]
    assert_same(buf.download(), table)


@pytest.mark.parametrize("count", [100, MANY])
def test_an_output_may_overlap_any_input(dev, count):
    a, b = random(count + 1, "int64"), random(count + 1, "int64", seed=1)
    buf = dev.upload(a)
    assert_same(gs.sort(buf[1:], out=buf[:-1]).download(), np.sort(a[1:]))
    buf = dev.upload(a)
    assert_same(gs.argsort(buf, out=buf).download(), stable_order(a))
    keys, values = dev.upload(a), dev.upload(b)
    gs.sort_by_key(keys, values, out=(values, keys))
    assert_same(values.download(), np.sort(a))
    assert_same(keys.download(), b[stable_order(a)])
    keys = dev.upload(a)
    for result in gs.sort_by_key(keys, keys, out=(keys, None)):
        assert_same(result.download(), np.sort(a))


def test_a_sort_on_a_stream_follows_that_streams_work_and_precedes_a_download(dev):
    keys = random(MANY)
    source, buf = dev.upload(keys), dev.zeros(MANY, "float32")
    dev.synchronize()
    with dev.stream(non_blocking=True) as stream:
        buf.copy_from(source, stream=stream)
        gs.sort(buf, out=buf, stream=stream)
        assert_same(buf.download(), np.sort(keys))


SHORT_OF_MEMORY = {
    "sort": lambda k, v, i: gs.sort(k, out=k),
    "strided": lambda k, v, i: gs.sort(k[::2], out=k[::2]),
    "argsort": lambda k, v, i: gs.argsort(k, out=i),
    "few indices": lambda k, v, i: gs.argsort(k[:4000], out=i[:4000]),
    "by key": lambda k, v, i: gs.sort_by_key(k, i, out=(k, i)),
    "gathered": lambda k, v, i: gs.sort_by_key(k, v, out=(k, v)),
}


@pytest.mark.parametrize("call", SHORT_OF_MEMORY.values(), ids=SHORT_OF_MEMORY)
def test_a_sort_that_lacks_any_of_its_scratch_changes_nothing(dev, call):
    arrays = random(10_000), random(10_000, "int16"), random(10_000, "int64")
    buffers = [dev.upload(each) for each in arrays]
    dev.synchronize()
    live, refusals = dev.memory_stats().live_bytes, 0
    try:
        for room in range(0, 1 << 20, 8000):
            dev.memory_limit = live + room
            try:
                call(*buffers)
                break
            except gs.OutOfMemoryError:
                refusals += 1
            dev.memory_limit = None
            for buf, before in zip(buffers, arrays, strict=True):
                assert_same(buf.download(), before)
        else:
            pytest.fail("no amount of memory was enough")
    finally:
        dev.memory_limit = None
    assert refusals > 1


LINE = np.arange(6, dtype="int32")
REFUSALS = {
    "matrix": (lambda: gs.searchsorted(LINE.reshape(2, 3), 1), ValueError, r"\(2, 3\).*one axis"),
    "scalar": (lambda: gs.argsort(5), ValueError, r"no axis -1 in shape \(\)"),
    "complex": (lambda: gs.sort([1j]), TypeError, "complex128.*no order"),
    "strings": (lambda: gs.sort(["b", "a"]), TypeError, "string"),
    "masked": (lambda: gs.sort(np.ma.array([1])), TypeError, "masked"),
    "out type": (lambda: gs.sort(LINE, out=np.zeros(6)), TypeError, "out is float64.*int32"),
    "out length": (lambda: gs.sort(LINE, out=LINE[:5].copy()), ValueError, r"\(5,?\).*\(6,?\)"),
    "index type": (lambda: gs.argsort(LINE, out=LINE.copy()), TypeError, "int32.*int64"),
    "direction": (lambda: gs.sort(LINE, descending="no"), TypeError, "True or False"),
    "few values": (lambda: gs.sort_by_key(LINE, LINE[:5]), ValueError, r"values.*\(5,?\)"),
    "one out": (lambda: gs.sort_by_key(LINE, LINE, out=LINE), TypeError, "pair"),
    "same outs": (lambda: gs.sort_by_key(LINE, LINE, out=[LINE.copy()] * 2), ValueError, "overlap"),
}


@pytest.mark.parametrize(("call", "kind", "message"), REFUSALS.values(), ids=REFUSALS)
def test_bad_input_is_refused_by_name(call, kind, message):
    with pytest.raises(kind, match=message) as caught:
        call()
    assert isinstance(caught.value, gs.Error)


def test_a_read_only_buffer_sorts_but_not_in_place(dev):
    buf = read_only(dev.upload(LINE[::-1]))
    with pytest.raises(gs.Error, match="read-only"):
        gs.sort(buf, out=buf)
    assert_same(gs.sort(buf).download(), LINE)
    assert_same(buf.download(), LINE[::-1])


@pytest.mark.gpu
def test_a_sort_is_not_misled_by_an_earlier_failure(dev):
    with pytest.raises(gs.OutOfMemoryError):
        dev.empty(1 << 45, "uint8", memory="plain")
    check_all_sorts(hard_keys(MANY, "float32"))


@pytest.mark.gpu
def test_a_cupy_array_sorts_in_place(dev):
    keys = hard_keys(MANY, "float32")
    theirs = import_cupy(dev).asarray(keys)
    assert gs.sort(theirs, out=theirs) is theirs
    assert_same_bits(theirs.get(), keys[stable_order(keys)])


@pytest.mark.gpu
def test_pytorch_tensors_sort_by_key_in_place(dev):
    torch = pytest.importorskip("torch")
    keys, values = random(MANY, "int16"), random(MANY)
    pair = tuple(torch.from_numpy(each).to(dev.id) for each in (keys, values))
    gs.sort_by_key(*pair, out=pair)
    for tensor, host in zip(pair, (keys, values), strict=True):
        assert_same(tensor.cpu().numpy(), host[stable_order(keys)])
