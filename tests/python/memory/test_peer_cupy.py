"""Buffers go to and come from CuPy without a copy, by DLPack and by the CUDA array interface."""

import gc
import weakref

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, assert_same, random
from peers import (
    EMPTY_SHAPE,
    HOST,
    PROTOCOLS,
    VIEWS,
    ViaDLPack,
    ViaInterface,
    assert_is_view,
    import_cupy,
    layout_of,
    ordinal,
    read_only,
)

pytestmark = pytest.mark.gpu

ADD_ONE = """
extern "C" __global__ void add_one(int *data, long long first) { data[first + threadIdx.x] += 1; }
"""


@pytest.fixture(scope="module")
def cupy(dev):
    return import_cupy(dev)


@pytest.fixture(params=["from_dlpack", "asarray"])
def to_cupy(cupy, request):
    return getattr(cupy, request.param)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_cupy_view_is_wrapped_where_it_lies(cupy, dev, protocol, view):
    theirs = cupy.asarray(HOST)
    with gs.wrap(protocol(VIEWS[view](theirs))) as buf:
        assert (buf.device, buf.readonly) == (dev, False)
        assert_is_view(buf, view, theirs.data.ptr)


@pytest.mark.parametrize("view", VIEWS)
def test_cupy_takes_a_view_where_it_lies(dev, to_cupy, view):
    buf = dev.upload(HOST)
    theirs = to_cupy(VIEWS[view](buf))
    assert (theirs.data.ptr, theirs.shape, theirs.strides) == layout_of(view, buf.ptr)
    assert_same(theirs.get(), VIEWS[view](HOST))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_element_type_makes_the_round_trip(dev, to_cupy, dtype):
    a = random(7, dtype)
    theirs = to_cupy(dev.upload(a))
    assert_same(theirs.get(), a)
    assert_same(gs.wrap(theirs).download(), a)


def test_each_side_sees_what_the_other_writes(dev, to_cupy):
    buf = dev.zeros(4, "float32")
    theirs = to_cupy(buf)
    theirs[:2].fill(5)
    gs.wrap(theirs)[3:].fill(7)
    assert buf.download().tolist() == theirs.get().tolist() == [5, 5, 0, 7]


def test_a_cupy_array_is_a_source_or_an_output_as_it_stands(cupy, dev):
    out = cupy.empty(HOST.shape, HOST.dtype)
    dev.upload(cupy.asarray(HOST)).download(out=out)
    assert_same(out.get(), HOST)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_broadcast_cupy_array_is_read(cupy, protocol):
    theirs = cupy.broadcast_to(cupy.asarray(HOST[0]), HOST.shape)
    assert_same(gs.wrap(protocol(theirs)).download(), np.broadcast_to(HOST[0], HOST.shape))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_empty_cupy_array_is_wrapped(cupy, dev, protocol):
    buf = gs.wrap(protocol(cupy.empty(EMPTY_SHAPE, "float32")))
    assert (buf.device, buf.ptr) == (dev, 0)
    assert_same(buf.download(), np.empty(EMPTY_SHAPE, "float32"))


def test_cupy_takes_an_empty_buffer(dev, to_cupy):
    theirs = to_cupy(dev.empty(EMPTY_SHAPE, "float32"))
    assert (theirs.data.ptr, theirs.shape, theirs.dtype) == (0, EMPTY_SHAPE, np.float32)


def test_cupy_reads_a_read_only_buffer(dev, to_cupy):
    buf = read_only(dev.upload(HOST))
    theirs = to_cupy(buf)
    assert theirs.data.ptr == buf.ptr
    assert_same(theirs.get(), HOST)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_buffer_holds_cupys_memory_until_its_last_view_goes(cupy, dev, protocol):
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        view = gs.wrap(protocol(cupy.asarray(HOST)))[1:]
    gc.collect()
    dev.synchronize()
    assert pool.used_bytes() >= HOST.nbytes
    assert_same(view.download(), HOST[1:])
    del view
    dev.synchronize()
    assert pool.used_bytes() == 0


def test_a_cupy_array_holds_a_buffers_memory_until_it_goes(dev, to_cupy):
    with dev.upload(HOST, label="lent to CuPy") as buf:
        theirs = to_cupy(buf)
    del buf
    gc.collect()
    dev.zeros(HOST.shape, HOST.dtype).close()
    assert "lent to CuPy" in dev.memory_report()
    assert_same(theirs.get(), HOST)
    del theirs
    dev.synchronize()
    assert "lent to CuPy" not in dev.memory_report()


def test_a_producer_that_knows_only_the_old_capsule_is_wrapped(cupy):
    class Old(ViaDLPack):
        def __dlpack__(self, stream=None):
            return self.array.__dlpack__(stream=stream)

    theirs = cupy.asarray(HOST)
    assert_is_view(gs.wrap(Old(theirs)), "whole", theirs.data.ptr)


def test_cupy_can_ask_for_a_copy_of_its_own(cupy, dev):
    buf = dev.upload(HOST)
    theirs = cupy.from_dlpack(buf, copy=True)
    buf.fill(0)
    assert_same(theirs.get(), HOST)


@pytest.mark.parametrize(
    "strides", [{}, {"strides": None}, {"strides": HOST.strides}], ids=["absent", "none", "given"]
)
@pytest.mark.parametrize("version", range(4))
def test_every_version_of_the_interface_is_read(cupy, version, strides):
    theirs = cupy.asarray(HOST)
    entries = {"shape": HOST.shape, "typestr": "<f4", "data": (theirs.data.ptr, False)}
    buf = gs.wrap({**entries, **strides, "version": version}, owner=theirs)
    assert_is_view(buf, "whole", theirs.data.ptr)


@pytest.mark.parametrize("stream", [None, 1, 2])
def test_the_interface_may_name_no_stream_or_a_default_one(cupy, dev, stream):
    theirs = cupy.asarray(HOST)
    dev.synchronize()
    assert_is_view(gs.wrap(ViaInterface(theirs, stream=stream)), "whole", theirs.data.ptr)


@pytest.mark.parametrize(
    ("entry", "error", "named"),
    [
        ({"stream": 0}, ValueError, "stream"),
        ({"mask": object()}, NotImplementedError, "mask"),
        ({"shape": list(HOST.shape)}, gs.Error, "shape"),
        ({"typestr": ">f4"}, gs.Error, "<f4"),
    ],
    ids=["stream", "mask", "shape", "typestr"],
)
def test_a_bad_interface_is_refused_by_name_and_not_held(cupy, entry, error, named):
    source = ViaInterface(cupy.asarray(HOST), **entry)
    with pytest.raises(error, match=named):
        gs.wrap(source)
    alive = weakref.ref(source)
    del source
    gc.collect()
    assert alive() is None


def test_an_interface_that_points_at_ordinary_host_memory_is_refused(cupy):
    with pytest.raises(gs.Error):
        gs.wrap(ViaInterface(cupy.asarray(HOST), data=(HOST.ctypes.data, False)))


def test_read_only_memory_is_an_input_but_no_output_and_is_passed_on_as_such(cupy):
    theirs = cupy.asarray(HOST)
    buf = gs.wrap(ViaInterface(theirs, data=(theirs.data.ptr, True)))
    assert_same(buf.copy().download(), HOST)
    for passed_on in buf, buf[1:], gs.wrap(ViaInterface(buf)), gs.wrap(ViaDLPack(buf)):
        assert passed_on.readonly
        with pytest.raises(ValueError, match="read-only"):
            passed_on.fill(0)
    assert_same(theirs.get(), HOST)


def test_the_exported_interface_spells_out_strides_only_where_they_matter(cupy, dev):
    buf = dev.upload(HOST)
    assert buf.__cuda_array_interface__["version"] == 3
    assert buf.__cuda_array_interface__["strides"] is None
    assert buf[::3].__cuda_array_interface__["strides"] is None
    assert buf.T.__cuda_array_interface__["strides"] == HOST.T.strides
    assert buf[1:, :0].__cuda_array_interface__["data"] == (0, False)


def test_a_kernel_works_on_a_registered_array_in_place(cupy, dev):
    a = np.arange(100, dtype=np.int32)[3:]
    with dev.register(a) as buf:
        assert buf.ptr == a.ctypes.data
        cupy.RawKernel(ADD_ONE, "add_one")((1,), (a.size,), (np.uint64(buf.ptr), np.int64(0)))
        buf[::2].fill(-1)
        dev.synchronize()
        assert a.tolist() == [i + 4 if i % 2 else -1 for i in range(a.size)]


def test_the_checker_names_the_buffer_that_a_foreign_kernel_overran(cupy, run_python):
    result = run_python(
        f"""
        import cupy
        dev = gs.device()
        add_one = cupy.RawKernel({ADD_ONE!r}, "add_one")
        for label, first in ("rho", 0), ("sigma", 1), ("omega", -1):
            with dev.zeros(100, "int32", label=label) as buf:
                add_one((1,), (100,), (np.uint64(buf.ptr), np.int64(first)))
                try:
                    dev.synchronize()
                    print(label, "is clean")
                except gs.OverrunError as error:
                    print(label, "is named" if label in str(error) else error)
        """,
        GPUSHIM_CHECK="1",
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == ["rho is clean", "sigma is named", "omega is named"]


def test_a_5_gib_buffer_goes_up_across_and_down_unchanged(cupy, dev):
    host = np.arange((5 << 30) // 8, dtype=np.int64)
    try:
        with dev.upload(host) as original, original.copy() as duplicate:
            assert_same(cupy.from_dlpack(duplicate)[-3:].get(), host[-3:])
            assert np.array_equal(duplicate.download(), host)
    finally:
        dev.trim()


@pytest.fixture
def core_device(dev):
    device = pytest.importorskip("cuda.core").Device(ordinal(dev))
    device.set_current()
    return device


def test_cuda_core_takes_a_stream(core_device, dev):
    with dev.stream() as ours:
        theirs = core_device.create_stream(ours)
        assert int(theirs.handle) == ours.ptr != 0
        theirs.close()


def test_a_stream_of_cuda_core_is_adopted_and_takes_work(core_device, dev):
    theirs = core_device.create_stream()
    with dev.adopt_stream(theirs) as ours, dev.upload(HOST, stream=theirs) as buf:
        assert ours.ptr == int(theirs.handle)
        assert_same(buf.download(stream=ours), HOST)
    theirs.close()
