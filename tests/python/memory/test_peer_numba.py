"""Buffers go to and come from Numba without a copy, and its kernels take them as arguments."""

import gc
import weakref

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same
from peers import (
    COUNT,
    EMPTY_SHAPE,
    FORWARD_VIEWS,
    FRESH,
    HOST,
    STALE,
    SlowStream,
    assert_is_view,
    layout_of,
    ordinal,
    read_only,
)

pytestmark = [pytest.mark.gpu, pytest.mark.filterwarnings("ignore:.*Grid size")]


@pytest.fixture(scope="module")
def cuda(dev):
    with pytest.MonkeyPatch.context() as patch:
        # Numba's CUDA compiler refers to this alias, which NumPy 2.5 lacks.
        patch.setattr(np, "row_stack", np.vstack, raising=False)
        cuda = pytest.importorskip("numba.cuda")
        cuda.select_device(ordinal(dev))
        yield cuda


def address_of(theirs):
    return theirs.__cuda_array_interface__["data"][0]


@pytest.mark.parametrize("view", ["whole", "planes", "strided"])
def test_a_numba_view_is_wrapped_where_it_lies(cuda, dev, view):
    theirs = cuda.to_device(HOST)
    with gs.wrap(FORWARD_VIEWS[view](theirs)) as buf:
        assert buf.device is dev
        assert_is_view(buf, view, address_of(theirs))


def test_a_fortran_ordered_numba_array_is_wrapped_where_it_lies(cuda):
    theirs = cuda.to_device(HOST.T)
    assert_is_view(gs.wrap(theirs), "transposed", address_of(theirs))


@pytest.mark.parametrize("view", ["whole", "planes", "strided", "transposed"])
def test_numba_takes_a_view_where_it_lies(cuda, dev, view):
    buf = dev.upload(HOST)
    theirs = cuda.as_cuda_array(FORWARD_VIEWS[view](buf))
    assert (address_of(theirs), theirs.shape, theirs.strides) == layout_of(view, buf.ptr)


@pytest.mark.parametrize("converted", [True, False], ids=["as_cuda_array", "directly"])
def test_a_numba_kernel_writes_to_a_strided_view(cuda, dev, converted):
    @cuda.jit
    def double(a):
        for i in range(a.shape[0]):
            for j in range(a.shape[1]):
                a[i, j] *= 2

    buf, expected = dev.upload(HOST), HOST.copy()
    view = buf[1, ::2, 1:]
    double[1, 1](cuda.as_cuda_array(view) if converted else view)
    cuda.synchronize()
    expected[1, ::2, 1:] *= 2
    assert_same(buf.download(), expected)


def test_an_empty_numba_array_is_wrapped(cuda, dev):
    buf = gs.wrap(cuda.device_array(0, np.float32))
    assert (buf.device, buf.ptr) == (dev, 0)
    assert_same(buf.download(), np.empty(0, np.float32))


def test_numba_takes_an_empty_buffer(cuda, dev):
    theirs = cuda.as_cuda_array(dev.empty(EMPTY_SHAPE, "float32"))
    assert (theirs.shape, theirs.dtype) == (EMPTY_SHAPE, np.float32)


def test_numba_reads_a_read_only_buffer(cuda, dev):
    buf = read_only(dev.upload(HOST))
    theirs = cuda.as_cuda_array(buf)
    assert address_of(theirs) == buf.ptr
    assert_same(theirs.copy_to_host(), HOST)


def test_a_buffer_holds_a_numba_array_until_its_last_view_goes(cuda, dev):
    theirs = cuda.to_device(HOST)
    alive, view = weakref.ref(theirs), gs.wrap(theirs)[1:]
    del theirs
    gc.collect()
    assert alive() is not None
    assert_same(view.download(), HOST[1:])
    del view
    dev.synchronize()
    gc.collect()
    assert alive() is None


def test_a_numba_array_outlives_the_buffer_that_it_took(cuda, dev):
    theirs = cuda.as_cuda_array(dev.upload(HOST, label="lent to Numba"))
    gc.collect()
    dev.zeros(HOST.shape, HOST.dtype).close()
    assert "lent to Numba" in dev.memory_report()
    assert_same(theirs.copy_to_host(), HOST)


@pytest.mark.parametrize(("bound", "expected"), [(True, FRESH), (False, STALE)])
def test_a_wrapped_array_is_read_after_the_stream_that_it_is_bound_to(cuda, dev, bound, expected):
    with SlowStream(dev) as slow:
        stream = cuda.external_stream(slow.theirs.ptr) if bound else 0
        theirs = cuda.device_array(COUNT, np.int32, stream=stream)
        alias = slow.cupy.asarray(theirs)
        with slow.theirs:
            seen = slow.race(alias.fill, lambda: gs.wrap(theirs).download(), held=not bound)
        assert seen == {expected}


def test_numba_reads_a_buffer_after_its_stream(cuda, dev):
    buf = dev.empty(COUNT, "int32")
    with SlowStream(dev) as slow:
        assert slow.race_buffer(buf, lambda: cuda.as_cuda_array(buf).copy_to_host()) == {FRESH}


@pytest.mark.parametrize("part", [np.s_[...], np.s_[5::2]], ids=["whole", "view"])
def test_a_mapped_array_is_the_gpus_memory_and_follows_its_stream(cuda, dev, part):
    with SlowStream(dev) as slow:
        mapped = cuda.mapped_array(COUNT, np.int32, stream=cuda.external_stream(slow.theirs.ptr))
        alias = slow.cupy.asarray(gs.wrap(mapped.__cuda_array_interface__, owner=mapped))
        view = mapped if part is ... else mapped[part]
        assert gs.wrap(view).device is dev
        with slow.theirs:
            assert slow.race(alias.fill, lambda: gs.sort(view).download()) == {FRESH}
        gs.wrap(view).fill(7)
        assert set(view.tolist()) == {7}
