"""Mappings, and a Buffer as a NumPy array."""

import gc

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same, random

A = random((3, 5, 7))
KEYS = [np.s_[...], np.s_[1:, ::-2, 2:5], np.s_[1, 2, 3, ...], np.s_[:, :0]]


@pytest.fixture(params=["pooled", "pinned"])
def buf(dev, request):
    with dev.upload(A, memory=request.param) as buffer:
        yield buffer


def in_place(buf):
    return buf.device.kind == "cpu" or buf.memory == "pinned"


@pytest.mark.parametrize("wait", [True, False])
@pytest.mark.parametrize("key", KEYS, ids=str)
def test_each_mode_reads_and_writes_just_the_view(buf, key, wait):
    expected = A.copy()
    with buf[key].map("r", wait=wait) as host:
        assert_same(host, A[key])
        assert not host.flags.writeable
    with buf[key].map(wait=wait) as host:
        host += 1
    expected[key] += 1
    assert_same(buf.download(), expected)
    with buf[key].map("w", wait=wait) as host:
        host[...] = expected[key] = 9
    assert_same(buf.download(), expected)


def test_mapping_and_unmapping_give_events_only_when_they_do_not_wait(dev, buf):
    blocking = buf.map("r")
    assert blocking.ready is None and blocking.unmap() is None
    with dev.stream(non_blocking=True) as stream:
        mapping = buf.map(stream=stream, wait=False)
        mapping.array[...] *= 2
        assert mapping.ready.query()
        mapping.unmap(wait=False).synchronize()
    assert_same(buf.download(), A * 2)


def test_a_mapping_outlives_its_stream_its_event_and_its_buffer(dev, buf):
    with dev.stream(non_blocking=True) as stream, buf[...] as view:
        mapping = view.map(stream=stream, wait=False)
        mapping.ready.close()
    with mapping as host:
        host += 1
    assert_same(buf.download(), A + 1)


def test_an_array_that_outlives_everything_still_holds_its_values(dev):
    with dev.upload(A) as buffer, buffer.map() as host:
        part = host[1:]
        host.base.close()
    del buffer, host
    gc.collect()
    with dev.zeros(A.shape, A.dtype) as other, other.map():
        assert_same(part, A[1:])


def test_memory_is_mapped_in_place_where_it_can_be_and_a_spent_copy_is_read_only(buf):
    with buf.map() as host:
        assert (host.ctypes.data == buf.ptr) == in_place(buf)
    assert host.flags.writeable == in_place(buf)


def test_an_exception_in_a_discarding_block_writes_no_garbage(buf):
    with pytest.raises(ZeroDivisionError), buf.map("w"):
        raise ZeroDivisionError
    assert_same(buf.download(), A)


def test_an_exception_in_an_updating_block_keeps_what_was_written(buf):
    with pytest.raises(ZeroDivisionError), buf.map("rw") as host:
        host += 1
        raise ZeroDivisionError
    assert_same(buf.download(), A + 1)


def test_a_mapping_that_writes_warns_if_it_is_dropped_while_mapped(buf):
    with pytest.warns(RuntimeWarning, match="unmap"):
        buf.map()


def test_misuse_of_a_mapping_is_refused_by_name(dev, buf):
    with pytest.raises(gs.ArgumentError, match="'rw', not 'x'"):
        buf.map("x")
    frozen = dev.from_pointer(buf.ptr, buf.shape, buf.dtype, readonly=True, owner=buf)
    with pytest.raises(gs.ArgumentError, match="read-only"):
        frozen.map("w")
    mapping = buf.map()
    mapping.unmap()
    with pytest.raises(gs.ArgumentError, match="already"):
        mapping.unmap()
    with pytest.raises(gs.ArgumentError, match="already"), mapping:
        pass
    mapping.close()
    with pytest.raises(gs.ClosedError):
        mapping.unmap()


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_numpy_takes_pinned_memory_without_a_copy_after_its_work(dev, key):
    with dev.stream(non_blocking=True) as stream, dev.empty(A.shape, A.dtype, "pinned") as pinned:
        pinned.copy_from(dev.upload(A), stream=stream)
        host = np.asarray(pinned[key])
        assert host.size == 0 or host.ctypes.data == pinned[key].ptr
    assert_same(host, A[key])


def test_numpy_gets_a_copy_where_it_asks_for_one(dev):
    pinned = dev.upload(A, memory="pinned")
    np.array(pinned)[...] = 0
    assert_same(np.asarray(pinned, "float64"), A.astype("float64"))


@pytest.mark.gpu
def test_gpu_memory_never_becomes_a_numpy_array_unasked(dev):
    for convert in (np.asarray, np.array):
        with pytest.raises(gs.ArgumentTypeError, match="download"):
            convert(dev.upload(A))
