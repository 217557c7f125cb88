"""Exchange through DLPack, with NumPy as the partner, and the array interface's rules."""

import gc
import threading
import weakref

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, assert_same, in_layout, random
from peers import PROTOCOLS, ViaDLPack, ViaInterface, read_only

pytestmark = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.2.5", reason="needs a NumPy with full DLPack 1.0"
)

A = random((3, 5, 7))
KEYS = [np.s_[...], np.s_[1:, ::-2, 2:5], np.s_[1, 2, 3, ...], np.s_[:, :0]]
INTERFACE = {"version": 3, "shape": (0, 2), "typestr": "<f4", "data": (0, False)}


@pytest.fixture
def cpu():
    return gs.device("cpu")


class Old(ViaDLPack):
    """A producer from before DLPack 1.0."""

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("key", KEYS, ids=str)
@pytest.mark.parametrize("offer", [np.asarray, ViaDLPack, Old, np.ndarray.__dlpack__])
def test_a_numpy_view_is_wrapped_where_it_lies(cpu, offer, key):
    a = A.copy()[key]
    buf = gs.wrap(offer(a))
    assert (buf.device, buf.memory, buf.readonly) == (cpu, "imported", False)
    assert buf.ptr == (a.ctypes.data if a.size else 0)
    assert_same(buf.download(), A[key])


@pytest.mark.parametrize("key", KEYS, ids=str)
@pytest.mark.parametrize("offer", [ViaDLPack, Old])
def test_numpy_takes_a_view_where_it_lies_and_outlives_it(cpu, offer, key):
    with cpu.upload(A) as buf, buf[key] as view:
        a = np.from_dlpack(offer(view))
        assert a.size == 0 or (a.ctypes.data, a.strides) == (view.ptr, view.strides)
    with cpu.zeros(A.shape, A.dtype):
        assert_same(a, A[key])


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_element_type_makes_the_round_trip(dtype):
    a = random(7, dtype)
    assert_same(np.from_dlpack(gs.wrap(ViaDLPack(a))), a)


def test_read_only_data_stays_so_and_is_refused_to_the_old_capsule():
    buf = gs.wrap(ViaDLPack(in_layout("read-only", A)))
    assert buf.readonly and gs.wrap(buf).readonly
    assert not np.from_dlpack(buf).flags.writeable
    with pytest.raises(gs.ArgumentError, match="read-only"):
        buf.copy().download(buf)
    with pytest.raises(BufferError, match="read-only"):
        buf.__dlpack__()
    assert np.from_dlpack(buf, copy=True).flags.writeable


@pytest.mark.parametrize("layout", ["big-endian", "record-field"])
def test_a_layout_that_dlpack_cannot_describe_goes_only_as_a_copy(layout):
    buf = gs.wrap(in_layout(layout, A))
    with pytest.raises(gs.ExchangeError):
        np.from_dlpack(buf)
    assert_same(np.from_dlpack(buf, copy=True), A)


@pytest.mark.parametrize("memory", ["pooled", "pinned"])
def test_a_consumer_on_the_cpu_gets_a_copy_only_where_it_must(dev, memory):
    buf = dev.upload(A, memory=memory)
    shared = dev.kind == "cpu" or memory == "pinned"
    a = np.from_dlpack(buf, device="cpu")
    assert_same(a, A)
    assert (a.ctypes.data == buf.ptr) == shared
    assert np.from_dlpack(buf, device="cpu", copy=True).ctypes.data != buf.ptr
    if not shared:
        with pytest.raises(BufferError, match="copy=False"):
            np.from_dlpack(buf, device="cpu", copy=False)
    with pytest.raises(BufferError, match="type 10"):
        buf.__dlpack__(dl_device=(10, 0))


@pytest.mark.parametrize(
    ("max_version", "name"),
    [(None, "dltensor"), ((0, 8), "dltensor"), ((2, 0), "dltensor_versioned")],
)
def test_an_unconsumed_capsule_frees_its_memory_in_any_thread(dev, max_version, name):
    held = [dev.upload(A, label="lent").__dlpack__(max_version=max_version)]
    assert f'"{name}"' in repr(held[0]) and "lent" in dev.memory_report()
    thread = threading.Thread(target=held.clear)
    thread.start()
    thread.join()
    dev.synchronize()
    assert "lent" not in dev.memory_report()


def test_a_capsule_dropped_during_an_exception_leaves_it_intact(dev):
    with pytest.raises(ZeroDivisionError):
        print(dev.upload(A).__dlpack__(), 1 / 0)


def test_a_capsule_is_consumed_once(dev):
    capsule = dev.upload(A).__dlpack__()
    buf = gs.wrap(capsule)
    with pytest.raises(BufferError, match="consumed"):
        gs.wrap(capsule)
    del capsule
    assert_same(buf.download(), A)


@pytest.mark.parametrize("offer", [ViaDLPack, np.ndarray.__dlpack__, gs.wrap])
def test_the_source_and_the_owner_live_until_the_buffer_goes(offer):
    a, owner = A.copy(), threading.Event()
    alive = weakref.ref(a), weakref.ref(owner)
    buf = gs.wrap(offer(a), owner)
    del a, owner
    gc.collect()
    assert all(each() is not None for each in alive)
    assert_same(buf.download(), A)
    buf.close()
    assert all(each() is None for each in alive)


class Tensor(ViaDLPack):
    """Behaves as a PyTorch tensor that requires grad."""

    requires_grad = True

    def __dlpack__(self, **options):
        raise BufferError("requires grad")

    def detach(self):
        return ViaDLPack(self.array)


@pytest.mark.parametrize(
    "kind", [Tensor, type("ArrayImpl", (Old,), {"__module__": "jaxlib._jax"})], ids=["grad", "jax"]
)
def test_an_array_that_must_not_change_gives_a_read_only_buffer(dev, kind):
    buf = gs.wrap(kind(dev.upload(A)))
    assert buf.readonly
    assert_same(buf.download(), A)
    with pytest.raises(gs.ArgumentError, match="read-only"):
        buf[0].fill(0)


class Failing(ViaDLPack):
    def __dlpack__(self, **options):
        raise RuntimeError("not today")


def test_what_cannot_be_wrapped_is_refused_with_the_reason():
    with pytest.raises(gs.ExchangeError, match="not today"):
        gs.wrap(Failing(A))
    with pytest.raises(gs.ArgumentTypeError, match="list.*upload"):
        gs.wrap([1.0])
    conjugated = ViaDLPack(A)
    conjugated.is_conj = conjugated.resolve_conj = lambda: True
    with pytest.raises(gs.ExchangeError, match="resolve_conj"):
        gs.wrap(conjugated)


@pytest.mark.gpu
def test_the_interface_serves_where_dlpack_fails(dev):
    buf = dev.upload(A)
    both = Failing(buf)
    both.__cuda_array_interface__ = buf.__cuda_array_interface__
    assert gs.wrap(both).ptr == buf.ptr


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_foreign_array_is_an_input_and_an_output_of_every_call(dev, protocol):
    if protocol is ViaInterface and dev.kind == "cpu":
        pytest.skip("the array interface is for GPUs")
    source, target = dev.upload(A), dev.zeros(A.shape, A.dtype)
    theirs, tex = protocol(source), dev.texture(protocol(source))
    assert_same(dev.upload(theirs).download(), A)
    for write in (
        lambda out: target.copy_from(theirs) or out,
        lambda out: target.__setitem__(..., theirs) or out,
        source.download,
        tex.array.download,
        lambda out: tex.resample([1, 1, 1], output_shape=A.shape, out=out),
    ):
        target.fill(0)
        out = protocol(target)
        assert write(out) is out
        assert_same(target.download(), A)
    fetched = tex.sample(protocol(dev.upload([[2.5, 1.5, 0.5]], "f4")))
    assert isinstance(fetched, gs.Buffer) and fetched.item() == A[0, 1, 2]
    with pytest.raises(gs.ArgumentError, match="read-only"):
        source.download(protocol(read_only(target)))


@pytest.mark.gpu
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_work_comes_after_the_producers_on_any_stream(dev, protocol):
    buf = dev.zeros(1000, "int32")
    with dev.stream(non_blocking=True) as theirs, dev.stream(non_blocking=True) as ours:
        buf.fill(2, stream=theirs)
        assert_same(dev.upload(protocol(buf), stream=ours).download(), np.full(1000, 2, "int32"))
        buf.fill(3, stream=theirs)
        named = ViaInterface(buf, stream=theirs.ptr)
        buf.fill(4, stream=theirs)
        assert_same(dev.upload(named, stream=ours).download(), np.full(1000, 4, "int32"))


@pytest.mark.gpu
def test_memory_lent_through_the_interface_outlasts_close(dev):
    with dev.upload(A) as buf:
        theirs = ViaInterface(buf)
    with dev.zeros(A.shape, A.dtype):
        assert_same(gs.wrap(theirs).download(), A)


def test_a_buffer_on_the_cpu_has_no_cuda_array_interface(cpu):
    assert not hasattr(cpu.empty(3), "__cuda_array_interface__")
    assert cpu.empty(3).__dlpack_device__() == (1, 0)


def test_an_empty_interface_needs_no_address():
    assert_same(gs.wrap(INTERFACE).download(), np.empty((0, 2), "f4"))


def test_an_empty_interface_goes_to_the_device_of_the_stream(cpu):
    assert gs.wrap(INTERFACE, stream=cpu.default_stream).device is cpu


def test_a_numpy_integer_can_say_not_to_wait(dev):
    assert_same(gs.wrap(dev.upload(A).__dlpack__(stream=np.int64(-1))).download(), A)


@pytest.mark.parametrize(
    ("entry", "builtin", "pattern"),
    [
        ({"mask": A}, NotImplementedError, "mask"),
        ({"version": 4}, NotImplementedError, "version 4"),
        ({"shape": [0, 2]}, TypeError, "'shape'.*tuple"),
        ({"typestr": ">f8"}, ValueError, "<f8"),
        ({"typestr": "|O"}, TypeError, "object"),
        ({"typestr": None}, TypeError, "'typestr'"),
        ({"data": 0}, TypeError, "'data'"),
        ({"strides": (4,)}, ValueError, "strides"),
        ({"stream": 0}, ValueError, "'stream'"),
    ],
)
def test_a_bad_interface_is_refused_by_name(entry, builtin, pattern):
    with pytest.raises(builtin, match=pattern) as caught:
        gs.wrap({**INTERFACE, **entry})
    assert isinstance(caught.value, gs.Error)


def test_the_shared_python_api_is_left_as_it_was(run_python):
    result = run_python(
        """
        import ctypes
        np.from_dlpack(gs.wrap(gs.wrap(np.zeros(3)).__dlpack__()))
        used = "Py_IncRef", "Py_DecRef", "PyCapsule_New", "PyCapsule_GetPointer"
        print([getattr(ctypes.pythonapi, name).argtypes for name in used])
        """
    )
    assert (result.stdout, result.stderr) == ("[None, None, None, None]\n", "")


def test_exit_is_silent_with_memory_lent_and_borrowed(run_python):
    result = run_python(
        """
        dev = gs.device()
        registered, capsule = dev.register(np.zeros(3)), dev.zeros(3).__dlpack__()
        chain = np.from_dlpack(gs.wrap(np.from_dlpack(gs.wrap(np.zeros(3))).__dlpack__()))
        array, stream = dev.zeros(3).map("r", wait=False).array, dev.stream()
        """
    )
    assert (result.returncode, result.stderr) == (0, "")
