"""Streams, events and waits, as far as every device can show them."""

import gc
import math
import signal
import time
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same, random
from gpushim import _raw, _waiting


class WithProtocol:
    def __init__(self, address, version=0):
        self.answer = version, address

    def __cuda_stream__(self):
        return self.answer


FOREIGN = {
    "address": int,
    "numpy integer": np.uint64,
    "protocol": WithProtocol,
    "cupy": lambda address: SimpleNamespace(ptr=address),
    "torch": lambda address: SimpleNamespace(cuda_stream=address),
}


@pytest.mark.parametrize("non_blocking", [False, True])
@pytest.mark.parametrize("through", ["event", "stream"])
def test_a_stream_that_waits_sees_the_others_work(dev, non_blocking, through):
    source, target = dev.zeros(1000, "int32"), dev.zeros(1000, "int32")
    with dev.stream(non_blocking) as first, dev.stream(non_blocking) as second:
        source.fill(7, stream=first)
        second.wait(first.record() if through == "event" else first)
        target.copy_from(source, stream=second)
    assert_same(target.download(), np.full(1000, 7, "int32"))


def test_streams_and_events_are_done_once_they_were_waited_for(dev):
    with dev.stream() as stream, dev.zeros(1000, stream=stream), stream.record() as event:
        for each in (event, stream):
            each.synchronize(timeout=60)
            assert each.query() is True
            assert each.device is dev
        assert stream.__cuda_stream__() == (0, stream.ptr)
        assert bool(stream.ptr) == bool(event.ptr) == (dev.kind == "cuda")


def test_the_time_between_events_changes_sign_with_their_order(dev):
    stream = dev.stream()
    start = stream.record()
    dev.zeros(1 << 20, stream=stream)
    end = stream.record()
    assert end.seconds_since(start) > 0 > start.seconds_since(end)


def test_closing_the_default_stream_does_nothing(dev):
    dev.default_stream.close()
    assert dev.default_stream.ptr == 0
    assert dev.zeros(1).item() == 0


@pytest.mark.parametrize("address", [0, 1])
@pytest.mark.parametrize("spelling", FOREIGN)
def test_cudas_legacy_stream_is_the_default_stream(dev, spelling, address):
    assert dev.adopt_stream(FOREIGN[spelling](address)) is dev.default_stream


@pytest.mark.parametrize("spelling", FOREIGN)
def test_the_per_thread_stream_is_one_of_its_own_on_a_gpu(dev, spelling):
    with dev.adopt_stream(FOREIGN[spelling](2)) as adopted:
        assert adopted.ptr == (0 if dev.kind == "cpu" else 2)


@pytest.mark.parametrize("spelling", FOREIGN)
def test_every_call_takes_a_foreign_stream(dev, spelling):
    a = random((3, 5))
    with dev.stream(non_blocking=True) as real:
        s = FOREIGN[spelling](real.ptr)
        buf = dev.zeros(a.shape, a.dtype, stream=s)
        buf.copy_from(dev.upload(a, stream=s).copy(stream=s), stream=s)
        with buf.map("r", stream=s) as host:
            assert_same(host, a)
        tex = dev.texture(buf, stream=s)
        assert_same(tex.resample([1, 1], stream=s).download(stream=s), a)
        del buf, host, tex


@pytest.mark.gpu
def test_an_adopted_stream_keeps_its_source_alive_until_it_is_closed(dev):
    with dev.stream() as real:
        source = WithProtocol(real.ptr)
        alive, adopted = weakref.ref(source), dev.adopt_stream(source)
        del source
        gc.collect()
        assert alive() is not None and adopted.ptr == real.ptr
        adopted.close()
        assert alive() is None


@pytest.mark.parametrize(
    ("make", "builtin", "pattern"),
    [
        (lambda dev: "default", TypeError, "not str"),
        (lambda dev: True, TypeError, "not bool"),
        (lambda dev: dev.empty(1), TypeError, "not Buffer"),
        (lambda dev: dev.default_stream.record(), TypeError, "not Event"),
        (lambda dev: dev.texture(np.ones(3, "float32")), TypeError, "not Texture"),
        (lambda dev: type("TextureObject", (), {"ptr": 4096})(), TypeError, "not TextureObject"),
        (lambda dev: -1, ValueError, "-1"),
        (lambda dev: 2**64, ValueError, str(2**64)),
        (lambda dev: WithProtocol(0, version=1), NotImplementedError, "__cuda_stream__"),
    ],
)
def test_what_is_no_stream_is_refused(dev, make, builtin, pattern):
    with pytest.raises(builtin, match=pattern):
        dev.adopt_stream(make(dev))


@pytest.mark.parametrize("use", ["record", "query", "synchronize", "__cuda_stream__"])
def test_a_closed_stream_says_so(dev, use):
    with dev.stream() as stream:
        pass
    with pytest.raises(gs.ClosedError, match="Stream"):
        getattr(stream, use)()


@pytest.mark.parametrize(
    ("timeout", "error"),
    [(-1, gs.ArgumentError), (math.nan, gs.ArgumentError), ("1", gs.ArgumentTypeError)],
)
def test_a_time_out_must_be_a_length_of_time(dev, timeout, error):
    for each in (dev, dev.default_stream, dev.default_stream.record()):
        with pytest.raises(error, match="time"):
            each.synchronize(timeout)


@pytest.fixture
def stall(monkeypatch):
    """Makes every poll find work under way, and gives the slices of time that they asked for."""

    def install(during=time.sleep):
        slices = []

        def poll(handle, seconds, done):
            slices.append(seconds)
            during(seconds)
            return 0

        for kind in ("device", "stream", "event", "buffer"):
            monkeypatch.setattr(_raw, f"gsh_{kind}_poll", poll)
        return slices

    yield install
    monkeypatch.undo()


def test_a_wait_that_runs_out_of_time_raises_a_timeout_error(dev, stall):
    waited = dev, dev.default_stream, dev.default_stream.record()
    slices = stall()
    for each in waited:
        with pytest.raises(TimeoutError, match=type(each).__name__) as caught:
            each.synchronize(timeout=0.06)
        assert isinstance(caught.value, gs.WaitTimeoutError)
    assert max(slices) == _waiting.SLICE_SECONDS


@pytest.mark.parametrize("on", ["device", "stream", "event", "map", "array", "sample"])
def test_ctrl_c_ends_a_wait(dev, stall, on):
    buf, tex = dev.zeros(3), dev.texture(random(3))
    call = {
        "device": dev.synchronize,
        "stream": dev.default_stream.synchronize,
        "event": dev.default_stream.record().synchronize,
        "map": buf.map,
        "array": tex.array.download,
        "sample": lambda: tex.sample([0.5]),
    }[on]
    stall(lambda seconds: signal.raise_signal(signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.signal(signal.SIGINT, previous)


def test_a_registered_array_is_ready_after_its_block(dev):
    host = np.zeros(1000, np.int32)
    with dev.stream(non_blocking=True) as stream, dev.register(host) as buf:
        buf.fill(7, stream=stream)
    assert (host == 7).all()


def test_a_download_into_pinned_memory_waits_for_other_streams(dev):
    buf, pinned = dev.zeros(1000, "int32"), dev.zeros(1000, "int32", "pinned")
    writer, reader = dev.stream(non_blocking=True), dev.stream(non_blocking=True)
    buf.fill(7, stream=writer)
    buf.download(out=pinned, stream=reader)
    assert (np.asarray(pinned) == 7).all()


@pytest.mark.parametrize("ending", ["close", "a view's close", "an error"])
def test_a_registered_array_is_ready_however_its_buffer_ends(dev, ending):
    host = np.zeros(1 << 22, np.float32)
    with dev.stream(non_blocking=True) as stream:
        buf = dev.register(host)
        buf.fill(7, stream=stream)
        if ending == "an error":
            with pytest.raises(gs.NoCompilerError), buf:
                raise gs.NoCompilerError("the device itself is well")
        else:
            (buf if ending == "close" else buf[1:]).close()
        assert (host == 7).all()


def test_an_arrays_download_to_a_buffer_waits_for_every_stream(dev):
    array = dev.array(np.zeros((1024, 1024), np.float32))
    sevens = dev.upload(np.full(array.shape, 7, np.float32))
    dev.synchronize()
    with dev.stream(non_blocking=True) as stream:
        array.copy_from(sevens, stream=stream)
        assert (array.download(dev.empty(array.shape, np.float32)).download() == 7).all()
