"""Buffers, their views and their lifetimes."""

import copy
import ctypes
import itertools
import pickle
import weakref
from functools import partial

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, assert_same, random
from gpushim import _raw


@pytest.mark.parametrize("memory", ["pooled", "plain", "pinned"])
def test_a_new_buffer_is_described_as_numpy_would_describe_it(dev, memory):
    buf, a = dev.empty((3, 5, 7), "int16", memory), np.empty((3, 5, 7), "int16")
    for name in ("shape", "dtype", "strides", "nbytes", "ndim", "size"):
        assert getattr(buf, name) == getattr(a, name)
    assert (len(buf), buf.device, buf.memory) == (3, dev, memory)
    assert buf.ptr > 0 and buf.ptr % 512 == 0
    assert repr(buf) == f"<gpushim.Buffer (3, 5, 7) int16 on {dev.id}>"


@pytest.mark.parametrize(
    "shape", [4, np.int8(4), np.array(4), [4], (np.uint64(2), 3), np.array([2, 3])], ids=repr
)
def test_a_shape_may_be_spelled_as_for_numpy(dev, shape):
    assert dev.empty(shape).shape == np.empty(shape).shape


def test_small_numpy_integers_in_a_shape_do_not_wrap_around(dev):
    assert dev.empty((np.uint8(200), np.uint8(200)), "float32").nbytes == 160_000


@pytest.mark.parametrize("dtype", [np.float32, "f4", "float32", ">f4", np.dtype("f4")], ids=repr)
def test_an_element_type_may_be_spelled_as_for_numpy(dev, dtype):
    assert dev.empty(3, dtype).dtype == np.float32


@pytest.mark.parametrize("dtype", DTYPES)
def test_zeros_are_zero_in_reused_memory(dev, dtype):
    with dev.empty(1001, dtype) as used:
        used.fill(1)
        assert_same(used.download(), np.ones(1001, dtype))
    assert_same(dev.zeros(1001, dtype).download(), np.zeros(1001, dtype))


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("uint64", 2**64 - 1),
        ("int64", -(2**63)),
        ("int8", 2.0),
        ("float32", 0.1),
        ("float16", -np.inf),
        ("float64", np.nan),
        ("float64", -0.0),
        ("complex64", 1 - 2j),
        ("uint8", np.int64(255)),
    ],
)
def test_fill_stores_the_same_bits_as_numpy(dev, dtype, value):
    buf = dev.empty(37, dtype)
    buf.fill(value)
    assert buf.download().tobytes() == np.full(37, value, dtype).tobytes()


def test_a_copy_is_contiguous_and_has_its_own_memory(dev):
    a = random((3, 5, 7))
    buf = dev.upload(a)
    duplicate = buf.T[::2].copy()
    buf.fill(0)
    assert duplicate.contiguous
    assert_same(duplicate.download(), a.T[::2])


def test_a_view_has_the_address_and_strides_that_numpy_gives_it(dev):
    a = random((3, 5, 7))
    buf, key = dev.upload(a), np.s_[1:, ::-2, 3]
    assert buf[key].strides == a[key].strides
    assert buf[key].ptr - buf.ptr == a[key].ctypes.data - a.ctypes.data
    assert buf[3:].ptr == dev.empty(0).ptr == 0


def test_the_host_can_read_pinned_memory_at_its_address(dev):
    a = random(100)
    buf = dev.upload(a, memory="pinned")
    dev.synchronize()
    assert ctypes.string_at(buf.ptr, buf.nbytes) == a.tobytes()


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))), ids=str)
@pytest.mark.parametrize(
    "key", [np.s_[::2], np.s_[:, :, ::2], np.s_[::-1, ::-1], np.s_[:, 1:2, :4]], ids=str
)
def test_reshape_gives_a_view_exactly_where_numpy_does(dev, key, axes):
    a = random((4, 2, 6))
    view, expected = dev.upload(a)[key].transpose(axes), a[key].transpose(axes)
    for shape in itertools.product([1, 2, 3, 4, 6], [1, 2, 4], [-1]):
        if expected.size % (shape[0] * shape[1]):
            continue
        if np.shares_memory(expected.reshape(shape), a):
            assert_same(view.reshape(shape).download(), expected.reshape(shape))
        else:
            with pytest.raises(gs.ArgumentError, match="copy"):
                view.reshape(shape)


def test_a_shape_or_axes_may_be_separate_arguments(dev):
    a = random((2, 3, 4), "int32")
    buf = dev.upload(a)
    assert_same(buf.reshape(4, -1).download(), a.reshape(4, -1))
    assert_same(buf.transpose(1, 0, 2).download(), a.transpose(1, 0, 2))


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float64", "complex128"])
def test_a_view_of_another_type_has_the_same_bytes(dev, dtype):
    a = np.arange(60, dtype=np.float32).reshape(3, 5, 4)
    assert_same(dev.upload(a)[::-1, 1::2].view(dtype).download(), a[::-1, 1::2].view(dtype))


@pytest.mark.parametrize("key", [np.s_[::2], np.s_[:3], 0], ids=["gaps", "odd", "no axes"])
def test_a_view_in_wider_elements_needs_whole_dense_rows(dev, key):
    with dev.zeros(8, "float32") as buf, pytest.raises(ValueError, match="last axis must be dense"):
        buf[key].view("float64")


def test_one_element_converts_to_a_number_and_compares_by_its_value(dev):
    buf = dev.upload([0.0, 2.5])
    assert (bool(buf[0]), bool(buf[1]), int(buf[1]), float(buf[1])) == (False, True, 2, 2.5)
    assert complex(dev.upload(1 + 2j)) == 1 + 2j
    assert buf in [None, buf] and buf in {buf}
    assert buf[0] == 0 and buf[1] != 0
    with pytest.raises(gs.ArgumentError, match="neither true nor false"):
        bool(buf)
    with pytest.raises(gs.ArgumentTypeError, match="no real number"):
        float(dev.upload(1j))


def test_reshape_and_transpose_share_the_memory(dev):
    a = random((4, 6))
    buf = dev.upload(a)
    for x in (a, buf):
        x[1:].reshape((3, -1, 2)).transpose((-1, 0, 1))[1, 2] = 9
    assert_same(buf.download(), a)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ((1, 2), 1.5),
        ((np.int8(-1), np.uint64(0)), np.float64(3)),
        (np.s_[:, ::2], 7),
        (np.s_[1:], [1, 2, 3, 4, 5]),
        (np.s_[:, :2], np.array([[1], [2], [3]], ">f4")),
        (..., np.array(4)),
    ],
    ids=str,
)
def test_assignment_converts_and_broadcasts_as_numpy_does(dev, key, value):
    a = random((3, 5))
    buf = dev.upload(a)
    a[key] = buf[key] = value
    assert_same(buf.download(), a)


def test_a_buffer_can_be_assigned_to_a_part_of_itself(dev):
    buf = dev.upload(np.arange(3_000_001))
    buf[1:] = buf[:-1]
    assert_same(buf.download(), np.r_[0, np.arange(3_000_000)])


def test_item_gives_a_python_number(dev):
    buf = dev.upload([[1, 2, 3], [4, 5, 6]], dtype="int16")
    assert type(buf[1, 2].item()) is int
    assert [row[-1:].item() for row in buf] == [3, 6]


def test_buffers_copy_between_the_device_and_the_cpu(dev):
    a, cpu = random((3, 5, 7)), gs.device("cpu")
    on_cpu = cpu.upload(dev.upload(a).T)
    assert on_cpu.device is cpu
    assert_same(on_cpu.download(), a.T)
    assert_same(dev.upload(on_cpu.T).download(), a)


def test_every_call_that_queues_work_takes_a_stream(dev):
    a = random((3, 5))
    with dev.default_stream as s:
        buf = dev.zeros((3, 5), "float32", stream=s)
        buf.copy_from(dev.upload(a, stream=s).copy(stream=s), stream=s)
        buf[0].fill(2, stream=s)
        a[0] = 2
        arr = dev.empty_array((3, 5), "float32", stream=s)
        arr.copy_from(buf, stream=s)
        tex = dev.texture(arr.download(stream=s), stream=s)
        s.synchronize()
    assert tex.sample([[0.5, 0.5]], stream=s) == buf[0, 0].item(stream=s) == 2
    assert_same(tex.resample([1, 1], stream=s).download(stream=s), a)


def test_a_view_outlives_its_closed_parent(dev):
    a = random((30, 50))
    with dev.upload(a) as buf:
        view = buf[5:, ::-2].T
    with dev.zeros(a.shape, a.dtype):
        assert_same(view.download(), a[5:, ::-2].T)


def test_a_parent_outlives_its_closed_view(dev):
    a = random((3, 5))
    buf = dev.upload(a)
    buf[...].close()
    assert_same(buf.download(), a)


@pytest.mark.parametrize("kind", ["upload", "array", "texture"])
def test_an_object_is_released_by_close_by_with_and_by_collection(dev, kind):
    make, a, before = getattr(dev, kind), random(5), gs.count_handles()
    first = make(a)
    assert gs.count_handles() == before + 1
    first.close()
    first.close()
    assert first.closed and "closed" in repr(first)
    with make(a) as second:
        assert not second.closed
    make(a)
    assert gs.count_handles() == before


@pytest.mark.parametrize(
    ("kind", "use"),
    [
        ("upload", lambda x: x.download()),
        ("upload", lambda x: x.fill(0)),
        ("upload", lambda x: x.copy()),
        ("upload", lambda x: x.ptr),
        ("upload", lambda x: x[:0]),
        ("upload", lambda x: x.device.array(x)),
        ("upload", lambda x: x.device.upload(x)),
        ("array", lambda x: x.download()),
        ("array", lambda x: x.texture()),
        ("texture", lambda x: x.array),
        ("texture", lambda x: x.sample([0.5])),
        ("texture", lambda x: x.resample([1])),
    ],
)
def test_using_a_closed_object_says_that_it_is_closed(dev, kind, use):
    thing = getattr(dev, kind)(random(5))
    thing.close()
    with pytest.raises(ValueError, match=f"{type(thing).__name__} has been closed") as caught:
        use(thing)
    assert caught.value.status == "GSH_INVALID_HANDLE"


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_handle_cannot_gain_a_second_owner(dev, duplicate):
    with pytest.raises(gs.ArgumentTypeError, match="download"):
        duplicate(dev.empty_array(3, np.float32))


def test_a_buffer_with_no_axes_does_not_iterate(dev):
    buf = dev.upload([1.0, 2.0])
    with pytest.raises(gs.ArgumentTypeError, match=r"item\(\)"):
        list(buf[0])
    assert [each.item() for each in buf] == [1, 2]
    assert weakref.WeakValueDictionary({id(buf): buf})[id(buf)] is buf


def test_a_closed_buffer_is_refused_though_its_views_keep_the_memory(dev):
    source = "__global__ void mark(float *y) { y[0] = 7; }"
    mark = partial(dev.compile(source).kernel("mark"), grid=1, block=1)
    whole = dev.zeros(4, np.float32)
    kept, closed = whole[2:], whole[1:]
    for each in whole, closed:
        mark(each)
        each.download()
        each.close()
        for use in mark, gs.Buffer.download, gs.sum, lambda b: b[0], lambda b: b.handle:
            with pytest.raises(gs.ClosedError):
                use(each)
    mark(kept)
    assert kept.download().tolist() == [7, 0]
    live = dev.memory_stats().live_count
    kept.close()
    assert dev.memory_stats().live_count == live - 1


def test_the_handle_of_a_view_covers_just_its_bytes(dev):
    whole = dev.zeros(10, np.float32)
    part = whole[2:9][4:1:-1]
    info, start = _raw.gsh_buffer_info(ctypes.sizeof(_raw.gsh_buffer_info)), ctypes.c_void_p()
    assert _raw.gsh_buffer_get_info(part.handle, info) == 0
    assert _raw.gsh_buffer_get_pointer(part.handle, start) == 0
    assert (start.value - whole.ptr, info.nbytes, part.ptr - whole.ptr) == (16, 12, 24)
