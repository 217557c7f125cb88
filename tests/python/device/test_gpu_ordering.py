"""Order between streams, shown with a slow producer. A control leaves the wait out, and must see
the stale value: that proves that the race is real."""

import ctypes
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import gpushim as gs
from peers import COUNT, FRESH, STALE, SlowStream, ViaDLPack, ViaInterface, import_cupy, ordinal

pytestmark = pytest.mark.gpu

WAIT_OR_CONTROL = [pytest.param(FRESH, id="waits"), pytest.param(STALE, id="control")]


@pytest.fixture(scope="module", autouse=True)
def cupy(dev):
    return import_cupy(dev)


@pytest.fixture
def slow(dev):
    with SlowStream(dev) as stream:
        yield stream


@pytest.fixture
def other(dev):
    with dev.stream(non_blocking=True) as stream:
        yield stream


@pytest.fixture
def buf(dev):
    with dev.zeros(COUNT, "int32") as buffer:
        yield buffer


@pytest.mark.parametrize("on_default", [True, False], ids=["default", "other"])
@pytest.mark.parametrize(
    ("protocol", "forced", "expected"),
    [
        pytest.param(ViaDLPack, {}, FRESH, id="dlpack"),
        pytest.param(ViaDLPack, {"stream": -1}, STALE, id="dlpack-control"),
        pytest.param(ViaInterface, {}, FRESH, id="interface"),
        pytest.param(ViaInterface, {"stream": None}, STALE, id="interface-control"),
    ],
)
def test_a_wrapped_array_is_read_after_its_producer(
    cupy, buf, slow, other, protocol, forced, expected, on_default
):
    theirs, stream = cupy.empty(COUNT, "int32"), None if on_default else other

    def read():
        # Downloading `wrapped` would wait on the host, and hide a stream that does not wait.
        with gs.wrap(protocol(theirs, **forced)) as wrapped:
            buf.copy_from(wrapped, stream=stream)
            return buf.download(stream=stream)

    with slow.theirs:
        assert slow.race(theirs.fill, read, held=expected == STALE) == {expected}


@pytest.mark.parametrize("on_default", [True, False], ids=["default", "other"])
@pytest.mark.parametrize(
    ("route", "expected"),
    [
        ("dlpack", FRESH),
        ("dlpack-control", STALE),
        ("interface", FRESH),
        ("interface-control", STALE),
    ],
)
def test_a_consumer_reads_a_buffer_after_its_stream(cupy, dev, slow, route, expected, on_default):
    buf = dev.empty(COUNT, "int32")
    reader = cupy.cuda.Stream.null if on_default else cupy.cuda.Stream(non_blocking=True)
    streamless = ViaInterface(buf, stream=None)
    take = {
        "dlpack": lambda: cupy.from_dlpack(buf),
        "dlpack-control": lambda: cupy.from_dlpack(ViaDLPack(buf, stream=-1)),
        "interface": lambda: cupy.asarray(buf),
        "interface-control": lambda: cupy.asarray(streamless),
    }[route]
    with reader:
        assert slow.race_buffer(buf, lambda: take().get(), held=expected == STALE) == {expected}


@pytest.mark.parametrize("how", ["event", "stream", "control"])
def test_a_stream_that_waits_runs_after_the_other(cupy, buf, slow, other, how):
    theirs = cupy.empty(COUNT, "int32")
    wrapped = gs.wrap(theirs)

    def read():
        if how != "control":
            other.wait(slow.ours.record() if how == "event" else slow.ours)
        buf.copy_from(wrapped, stream=other)
        return buf.download(stream=other)

    with slow.theirs:
        seen = slow.race(theirs.fill, read, held=how == "control")
    assert seen == {STALE if how == "control" else FRESH}


@pytest.mark.parametrize("expected", WAIT_OR_CONTROL)
def test_the_default_stream_waits_for_a_new_one_unless_it_is_non_blocking(cupy, dev, expected):
    theirs = cupy.empty(COUNT, "int32")
    with dev.stream(non_blocking=expected == STALE) as ours:
        slow = SlowStream(dev, cupy.cuda.Stream.from_external(ours))

        def fill(value):
            with slow.theirs:
                theirs.fill(value)

        assert slow.race(fill, theirs.get, held=expected == STALE) == {expected}


def read_mapped(buf):
    with buf.map("r") as host:
        return host.copy()


@pytest.mark.parametrize("read", [gs.Buffer.download, read_mapped])
@pytest.mark.parametrize("memory", ["pooled", "plain", "pinned"])
def test_the_host_reads_a_buffer_after_every_stream_that_used_it(dev, slow, memory, read):
    with dev.empty(COUNT, "int32", memory) as buf:
        assert slow.race_buffer(buf, lambda: read(buf)) == {FRESH}


def test_numpy_reads_a_pinned_buffer_after_its_stream(dev, slow):
    with dev.empty(COUNT, "int32", "pinned") as buf:
        assert slow.race_buffer(buf, lambda: np.asarray(buf)) == {FRESH}


def test_a_mapping_with_an_event_returns_before_the_data_is_there(buf, slow):
    def scenario():
        slow.delay()
        buf.fill(FRESH, stream=slow.ours)
        mapping = buf.map("r", stream=slow.ours, wait=False)
        return mapping, mapping.ready.query()

    mapping, was_ready = slow.run(scenario, held=True)
    assert (was_ready, mapping.ready.query()) == (False, True)
    with mapping as host:
        assert set(host.tolist()) == {FRESH}


def make_source(kind, value, dev, cupy):
    """Gives a Buffer full of `value` that holds the only reference to its memory."""
    host = np.full(COUNT, value, np.int32)
    if kind == "registered":
        return dev.register(host)
    if kind in ("dlpack", "interface"):
        return gs.wrap((ViaDLPack if kind == "dlpack" else ViaInterface)(cupy.asarray(host)))
    return dev.upload(host, memory=kind)


SOURCES = ["pooled", "pinned", "registered", "dlpack", "interface"]


@pytest.mark.parametrize("kind", [*SOURCES, "plain"])
def test_memory_released_while_a_stream_uses_it_is_not_reused(cupy, dev, buf, slow, kind):
    def scenario():
        source = make_source(kind, FRESH, dev, cupy)
        buf.fill(0)
        dev.synchronize()
        slow.delay()
        buf.copy_from(source, stream=slow.ours)
        del source
        successors = [make_source(kind, STALE, dev, cupy) for _ in range(4)]
        return set(buf.download().tolist()), successors

    assert slow.run(scenario)[0] == {FRESH}


@pytest.mark.parametrize("kind", [kind for kind in SOURCES if kind != "registered"])
def test_releasing_a_source_in_use_neither_blocks_nor_loses_data(cupy, dev, buf, slow, kind):
    def scenario():
        source = make_source(kind, FRESH, dev, cupy)
        buf.fill(0)
        dev.synchronize()
        slow.delay()
        buf.copy_from(source, stream=slow.ours)
        source.close()
        del source
        return slow.busy

    assert slow.run(scenario, held=True)
    assert set(buf.download().tolist()) == {FRESH}


def test_memory_whose_address_was_handed_out_is_not_reused_under_foreign_work(cupy, dev, slow):
    result = cupy.empty(COUNT, "int32")

    def scenario():
        source = make_source("pooled", FRESH, dev, cupy)
        theirs = cupy.from_dlpack(source)
        result.fill(0)
        dev.synchronize()
        slow.delay()
        with slow.theirs:
            result[...] = theirs
        del source, theirs
        successors = [make_source("pooled", STALE, dev, cupy) for _ in range(4)]
        return set(result.get(slow.theirs).tolist()), successors

    assert slow.run(scenario)[0] == {FRESH}


@pytest.mark.parametrize("on", ["stream", "event"])
def test_a_wait_times_out_and_can_be_taken_up_again(slow, on):
    def scenario():
        slow.delay()
        target = slow.ours if on == "stream" else slow.ours.record()
        try:
            target.synchronize(timeout=0.01)
        except gs.WaitTimeoutError:
            return target, "timed out", target.query()
        return target, "finished", target.query()

    target, *outcome = slow.run(scenario, held=True)
    assert outcome == ["timed out", False]
    target.synchronize(timeout=10)
    assert target.query()


def is_interrupted(wait):
    """Sends this process what Ctrl-C sends, and tells whether `wait` was cut short by it."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.03, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    returned = False
    try:
        timer.start()
        try:
            wait()
            returned = True
        finally:
            timer.cancel()
            timer.join()
    except KeyboardInterrupt:
        return not returned
    finally:
        signal.signal(signal.SIGINT, previous)
    return False


@pytest.mark.parametrize("on", ["stream", "event", "device", "download"])
def test_ctrl_c_interrupts_a_wait_and_loses_nothing(dev, buf, slow, on):
    def scenario():
        buf.fill(STALE, stream=slow.ours)
        slow.delay()
        buf.fill(FRESH, stream=slow.ours)
        with slow.ours.record() as event:
            waits = {
                "stream": slow.ours.synchronize,
                "event": event.synchronize,
                "device": dev.synchronize,
                "download": buf.download,
            }
            return is_interrupted(waits[on]), slow.busy

    assert slow.run(scenario, held=True) == (True, True)
    assert set(buf.download().tolist()) == {FRESH}


def test_a_download_on_one_stream_runs_within_an_upload_on_another(dev, slow, other):
    large, small = 256 << 20, 16 << 20
    sent, arrived = dev.empty(large, "uint8", "pinned"), dev.empty(large, "uint8")
    fetched, received = dev.empty(small, "uint8"), dev.empty(small, "uint8", "pinned")
    sent.fill(STALE)
    fetched.fill(FRESH)

    def scenario():
        # The delay lets everything be queued before any of it starts.
        slow.delay()
        up_start = slow.ours.record()
        arrived.copy_from(sent, stream=slow.ours)
        up_end = slow.ours.record()
        other.wait(up_start)
        down_start = other.record()
        received.copy_from(fetched, stream=other)
        down_end = other.record()
        return [event.seconds_since(up_start) for event in (down_start, down_end, up_end)]

    # Another process's turn on the GPU can hold an event back, so one clear case is the proof.
    attempts = [slow.run(scenario) for _ in range(5)]
    assert any(0 <= start < end < up_end for start, end, up_end in attempts), attempts
    assert (arrived[-1].item(), received[-1].item()) == (STALE, FRESH)


def in_new_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def call_driver(name, *arguments):
    assert getattr(ctypes.CDLL("libcuda.so.1"), name)(*arguments) == 0, name


def current_context():
    context = ctypes.c_void_p()
    call_driver("cuCtxGetCurrent", ctypes.byref(context))
    return context.value


@contextmanager
def made_current(kind, dev, cupy):
    private, device = ctypes.c_void_p(), ctypes.c_int()
    if kind == "primary":
        cupy.cuda.runtime.setDevice(ordinal(dev))
        cupy.cuda.runtime.deviceSynchronize()
    elif kind == "private":
        call_driver("cuDeviceGet", ctypes.byref(device), ordinal(dev))
        call_driver("cuCtxCreate_v2", ctypes.byref(private), 0, device)
    try:
        yield current_context()
    finally:
        if private:
            call_driver("cuCtxDestroy_v2", private)


CALLS = {
    "empty": lambda dev, buf: dev.empty(COUNT).close(),
    "plain": lambda dev, buf: dev.zeros(COUNT, memory="plain").close(),
    "pinned": lambda dev, buf: dev.zeros(COUNT, memory="pinned").close(),
    "register": lambda dev, buf: dev.register(np.zeros(COUNT)).close(),
    "download": lambda dev, buf: buf.download(),
    "strided copy": lambda dev, buf: buf[::2].copy().close(),
    "map": lambda dev, buf: read_mapped(buf),
    "stream": lambda dev, buf: dev.stream().record().synchronize(),
    "query": lambda dev, buf: dev.default_stream.query(),
    "dlpack": lambda dev, buf: gs.wrap(ViaDLPack(buf)).close(),
    "interface": lambda dev, buf: gs.wrap(ViaInterface(buf[:])).close(),
    "close": lambda dev, buf: buf[1:].close(),
    "synchronize": lambda dev, buf: dev.synchronize(),
    "trim": lambda dev, buf: dev.trim(),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_new_threads_first_call_works_and_leaves_it_no_context(dev, buf, call):
    def work():
        CALLS[call](dev, buf)
        return current_context()

    assert in_new_thread(work) is None


@pytest.mark.parametrize("kind", ["primary", "private"])
def test_every_call_leaves_the_threads_context_as_it_was(cupy, dev, buf, kind):
    def work():
        with made_current(kind, dev, cupy) as context:
            assert context is not None
            for name, call in CALLS.items():
                call(dev, buf)
                assert current_context() == context, name

    in_new_thread(work)
