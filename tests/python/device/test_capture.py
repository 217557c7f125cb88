"""Another library's stream capture takes our launches, and nothing that we do breaks it."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpushim as gs
from foreign import (
    PER_THREAD,
    SHARINGS,
    Capture,
    CuPy,
    Delay,
    PyTorch,
    Shared,
    copy_unseen,
    host_array,
    require_gpu,
    wait_unseen,
)
from operations import (
    CAPTURABLE_WRITERS,
    KEEPER,
    NEW,
    OLD,
    OTHER_WRITERS,
    READERS,
    SHAPE,
    SOURCE,
    Bench,
    N,
    alias_of,
    as_buffer,
    values_of,
    written_by,
)

require_gpu()

REFUSED = OTHER_WRITERS | {
    "new result": lambda b, y, **s: gs.evaluate("y + 1", y=y, **s),
    "upload": lambda b, y, **s: as_buffer(y).copy_from(NEW, **s),
    "download": lambda b, y, **s: as_buffer(y).download(**s),
    "overlapping copy": lambda b, y, **s: as_buffer(y)[1:].copy_from(as_buffer(y)[:-1], **s),
    "map": lambda b, y, **s: as_buffer(y).map("r", **s),
    "texture": lambda b, y, **s: b.dev.texture(y, **s),
    "solve": lambda b, y, **s: b.solver.solve(y, **s),
}


@pytest.fixture(scope="module")
def bench(dev):
    return Bench(dev)


@pytest.fixture(params=["non-blocking", "blocking"])
def theirs(dev, request):
    with dev.stream(non_blocking=request.param == "non-blocking") as stream:
        yield stream


@pytest.fixture(autouse=True)
def graphs_are_gone(dev, nothing_is_left_alive):
    """CUDA tells of a graph's end on a thread of its own. Until then, others' arrays are held."""
    before = dev.memory_stats().live_count
    yield
    wait_until(dev, lambda: dev.memory_stats().live_count <= before, seconds=0.05)


def wait_until(dev, condition, seconds=5):
    deadline = time.monotonic() + seconds
    while dev.synchronize() or not (condition() or time.monotonic() > deadline):
        time.sleep(0.001)
    return condition()


@pytest.mark.parametrize("named_as", ["stream", "address"])
@pytest.mark.parametrize("writer", CAPTURABLE_WRITERS)
def test_launches_fills_and_copies_run_only_with_the_graph(dev, bench, theirs, writer, named_as):
    y, write = dev.upload(OLD), CAPTURABLE_WRITERS[writer]
    with Capture(dev, theirs.ptr) as capture:
        write(bench, y, stream=theirs if named_as == "stream" else theirs.ptr)
    assert values_of(y) == OLD.tolist()
    capture.run_once()
    assert values_of(y) == written_by(write, bench)


@pytest.mark.parametrize("sharing", SHARINGS)
@pytest.mark.parametrize("writer", CAPTURABLE_WRITERS)
def test_work_that_names_no_stream_joins_its_librarys_capture(
    dev, bench, theirs, monkeypatch, writer, sharing
):
    shared, write = Shared(dev, sharing, monkeypatch, OLD), CAPTURABLE_WRITERS[writer]
    with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
        write(bench, shared.operand)
    assert values_of(as_buffer(shared.operand)) == OLD.tolist()
    capture.run_once()
    assert values_of(as_buffer(shared.operand)) == written_by(write, bench)


@pytest.mark.parametrize("sharing", SHARINGS)
@pytest.mark.parametrize("writer", CAPTURABLE_WRITERS)
def test_work_on_our_own_buffers_joins_the_capture_that_has_used_one(
    dev, bench, theirs, monkeypatch, writer, sharing
):
    shared, write = Shared(dev, sharing, monkeypatch, OLD), CAPTURABLE_WRITERS[writer]
    t, u = dev.zeros(N, np.float32), dev.upload(OLD)
    with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
        t.copy_from(shared.operand)
        write(bench, t)
        u.copy_from(t)
        as_buffer(shared.operand).copy_from(u)
    assert values_of(u) == OLD.tolist()
    capture.run_once()
    assert values_of(as_buffer(shared.operand)) == written_by(write, bench)


def test_a_kernel_joins_the_capture_that_has_written_its_modules_variable(dev, theirs, monkeypatch):
    shared, module = Shared(dev, ("interface", "array"), monkeypatch, NEW), dev.compile(KEEPER)
    keep, give, y = module.kernel("keep"), module.kernel("give"), dev.upload(OLD)
    with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
        keep(shared.operand, **SHAPE)
        give(y, **SHAPE)
    capture.run_once()
    assert values_of(y) == NEW.tolist()


@pytest.mark.parametrize("call", REFUSED)
def test_other_work_on_a_buffer_that_an_open_capture_has_used_is_refused(
    dev, bench, theirs, monkeypatch, call
):
    shared, t = Shared(dev, ("like-cupy", "array"), monkeypatch, NEW), dev.upload(OLD)
    with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
        t.copy_from(shared.operand)
        with pytest.raises(gs.NotSupportedError, match="capturing"):
            REFUSED[call](bench, t)
    capture.run_once()
    assert values_of(t) == NEW.tolist()


@pytest.mark.parametrize("reader", [name for name in READERS if name != "export"])
def test_work_that_cannot_find_the_open_capture_of_its_operand_is_refused(dev, bench, reader):
    theirs, t = dev.stream(non_blocking=True), dev.upload(OLD)
    expected = values_of(READERS[reader](bench, bench.new))
    with Capture(dev, theirs.ptr) as capture:
        t.copy_from(bench.new.copy(), stream=theirs.ptr)
        with pytest.raises(gs.NotSupportedError, match="capturing"):
            READERS[reader](bench, t)
    capture.run_once()
    assert values_of(READERS[reader](bench, t)) == expected


def test_another_thread_does_not_join_a_capture_through_our_buffer(dev, monkeypatch):
    shared, t = Shared(dev, ("interface", "array"), monkeypatch, NEW), dev.upload(OLD)
    theirs = dev.stream(non_blocking=True)
    with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
        t.copy_from(shared.operand)
        with ThreadPoolExecutor(1) as pool, pytest.raises(gs.NotSupportedError, match="capturing"):
            pool.submit(t.fill, 0).result()
    capture.run_once()
    assert values_of(t) == NEW.tolist()


@pytest.mark.parametrize("named", [True, False], ids=["named", "current"])
def test_a_buffer_may_be_exported_in_the_capture_that_has_used_it(dev, monkeypatch, named):
    shared, t = Shared(dev, ("like-cupy", "array"), monkeypatch, NEW), dev.upload(OLD)
    theirs, new = dev.stream(non_blocking=True), dev.upload(NEW)
    with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
        t.copy_from(new if named else shared.operand, stream=theirs if named else None)
        for _ in range(2):
            assert t.__cuda_array_interface__["data"][0] == t.ptr
            shared.library.take(t)
    capture.run_once()
    assert values_of(t) == NEW.tolist()


with_control = pytest.mark.parametrize("control", [False, True], ids=["waits", "control"])


REPLAY_READERS = {
    "download": lambda y, side: y.download().tolist(),
    "named download": lambda y, side: y.download(stream=side).tolist(),
    "operation": lambda y, side: values_of(gs.sort(y)),
}


@with_control
@pytest.mark.parametrize("named", [True, False], ids=["named", "current"])
@pytest.mark.parametrize("reader", REPLAY_READERS)
def test_our_buffer_is_read_after_a_replay(dev, monkeypatch, reader, named, control):
    shared, y = Shared(dev, ("like-cupy", "wrapped"), monkeypatch, NEW), dev.upload(OLD)
    theirs, side = dev.stream(non_blocking=True), dev.stream(non_blocking=True)
    delay, seen, read = Delay(dev), alias_of(y) if control else y, REPLAY_READERS[reader]

    def scenario():
        y.copy_from(OLD)
        with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
            y.copy_from(shared.operand, stream=theirs if named else None)
        capture.launch_once(delay)
        return read(seen, side)

    assert delay.run(scenario, held=control) == read(dev.upload(OLD if control else NEW), side)


@with_control
def test_a_replay_reads_our_buffer_after_earlier_work_on_it(dev, control):
    x, new, y = dev.upload(OLD), dev.upload(NEW), dev.empty(N, np.float32, "pinned")
    theirs, delay = dev.stream(non_blocking=True), Delay(dev)
    written, seen = alias_of(x) if control else x, host_array(y)

    def scenario():
        x.copy_from(OLD)
        with Capture(dev, theirs.ptr) as capture:
            y.copy_from(x, stream=theirs)
        delay(0)
        written.copy_from(new)
        capture.run_once()
        return seen.tolist()

    assert delay.run(scenario, held=control) == (OLD if control else NEW).tolist()


def test_the_per_thread_stream_is_captured_too(dev, bench):
    y = dev.upload(OLD)
    with Capture(dev, PER_THREAD) as capture:
        bench.launch(y, bench.new, stream=PER_THREAD)
    assert values_of(y) == OLD.tolist()
    capture.run_once()
    assert values_of(y) == NEW.tolist()


@pytest.mark.parametrize("named", [True, False], ids=["named", "current"])
@pytest.mark.parametrize("call", REFUSED)
def test_other_work_is_refused_and_adds_nothing_to_the_capture(
    dev, bench, theirs, monkeypatch, call, named
):
    shared, z = Shared(dev, ("like-cupy", "wrapped"), monkeypatch, OLD), dev.upload(OLD)
    with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
        with pytest.raises(gs.NotSupportedError, match="capturing") as refusal:
            REFUSED[call](bench, shared.operand, stream=theirs if named else None)
        bench.launch(z, bench.new, stream=theirs)
    assert refusal.value.status == "GSH_CAPTURING"
    capture.run_once()
    assert (values_of(shared.operand), values_of(z)) == (OLD.tolist(), NEW.tolist())


WAITS = {
    "allocate": lambda dev, stream: dev.empty(N, stream=stream),
    "record": lambda dev, stream: stream.record(),
    "query": lambda dev, stream: stream.query(),
    "synchronize": lambda dev, stream: stream.synchronize(),
    "device": lambda dev, stream: dev.synchronize(),
    "trim": lambda dev, stream: dev.trim(),
}


@pytest.mark.parametrize("call", WAITS)
def test_waits_and_allocations_are_refused_too(dev, theirs, call):
    with Capture(dev, theirs.ptr) as capture, pytest.raises(gs.Error, match="capturing"):
        WAITS[call](dev, theirs)
    capture.run_once()


def used_on(stream, buf):
    buf.fill(1, stream=stream)
    return buf


def exported(buf):
    return buf, buf.__dlpack__()


COLLECTED = {
    "small": lambda dev, s: dev.zeros(N),
    "many": lambda dev, s: [dev.zeros(N + i) for i in range(20)],
    "large": lambda dev, s: dev.zeros(1 << 20),
    "exported": lambda dev, s: exported(dev.zeros(N)),
    "exported and plain": lambda dev, s: exported(dev.zeros(N, memory="plain")),
    "pinned": lambda dev, s: dev.zeros(N, memory="pinned"),
    "registered": lambda dev, s: used_on(None, dev.register(np.zeros(N))),
    "used on that stream": lambda dev, s: used_on(s, dev.zeros(N)),
    "made on that stream": lambda dev, s: dev.zeros(N, stream=s),
    "adopted": lambda dev, s: (adopted := dev.adopt_stream(s.ptr), dev.zeros(N, stream=adopted)),
    "texture": lambda dev, s: dev.texture(OLD),
    "module": lambda dev, s: dev.compile(SOURCE),
}


@pytest.mark.parametrize("kind", COLLECTED)
def test_an_object_may_be_collected_during_a_capture(dev, bench, theirs, kind):
    y, doomed = dev.upload(OLD), COLLECTED[kind](dev, theirs)
    with Capture(dev, theirs.ptr) as capture:
        del doomed
        bench.launch(y, bench.new, stream=theirs)
    capture.run_once()
    assert values_of(y) == NEW.tolist()


def test_other_streams_work_on_beside_a_capture(dev, bench):
    theirs, x = dev.stream(non_blocking=True), dev.upload(OLD)
    x.copy_from(bench.new, stream=theirs)
    with Capture(dev, theirs.ptr) as capture:
        assert gs.max(x).item() == NEW.max()
        assert values_of(dev.texture(x).resample(np.eye(1))) == NEW.tolist()
    capture.run_once()


def test_the_default_stream_is_refused_while_a_blocking_one_is_captured(dev, bench):
    theirs, x = dev.stream(), dev.upload(OLD)
    with Capture(dev, theirs.ptr) as capture:
        for work in lambda: x.fill(0), x.download, lambda: bench.launch(x, bench.new):
            with pytest.raises(gs.NotSupportedError, match="capturing"):
                work()
    capture.run_once()
    assert values_of(x) == OLD.tolist()


def test_captured_work_comes_after_earlier_work_on_its_operands(dev, bench, theirs):
    delay, side, x, y = Delay(dev), dev.stream(non_blocking=True), bench.empty(), bench.empty()

    def scenario():
        x.copy_from(OLD)
        dev.synchronize()
        delay(side.ptr)
        x.copy_from(bench.new, stream=side)
        with Capture(dev, theirs.ptr) as capture:
            bench.launch(y, x, stream=theirs)
        capture.run_once()
        return values_of(y)

    assert delay.run(scenario) == NEW.tolist()


@pytest.mark.parametrize("busy_end", ["source", "target"])
@pytest.mark.parametrize("busy_on", ["a named stream", "the default stream"])
@pytest.mark.parametrize("how", ["copy", "launch"])
def test_work_that_joins_a_capture_comes_after_another_librarys_work_on_its_operands(
    dev, bench, monkeypatch, how, busy_on, busy_end
):
    theirs = dev.stream(non_blocking=True)
    side = dev.stream(non_blocking=True) if busy_on == "a named stream" else dev.default_stream
    capturing = Shared(dev, ("like-cupy", "wrapped"), monkeypatch, OLD)
    busy = Shared(dev, ("like-torch-elsewhere", "wrapped"), monkeypatch, OLD)
    y, x = (capturing, busy) if busy_end == "source" else (busy, capturing)
    assign = gs.Buffer.copy_from if how == "copy" else bench.launch
    delay, new = Delay(dev), bench.new.ptr

    def scenario():
        busy.operand.copy_from(OLD)
        dev.synchronize()
        delay(side.ptr)
        copy_unseen(dev, side.ptr, busy.address, new, NEW.nbytes)
        with (
            busy.library.using(side),
            capturing.library.using(theirs),
            Capture(dev, theirs.ptr) as capture,
        ):
            assign(y.operand, x.operand)
        capture.run_once()
        dev.synchronize()
        return values_of(y.operand)

    assert delay.run(scenario) == (NEW if busy_end == "source" else OLD).tolist()


def test_an_export_comes_after_what_a_library_queued_before_its_capture(dev, bench, monkeypatch):
    theirs, side = dev.stream(non_blocking=True), dev.stream(non_blocking=True)
    shared, delay = Shared(dev, ("like-cupy", "wrapped"), monkeypatch, OLD), Delay(dev)
    new, seen = bench.new.ptr, dev.empty(N, np.float32, "pinned")
    host = host_array(seen)

    def scenario():
        shared.operand.copy_from(OLD)
        dev.synchronize()
        delay(theirs.ptr)
        copy_unseen(dev, theirs.ptr, shared.address, new, NEW.nbytes)
        with shared.library.using(theirs), Capture(dev, theirs.ptr) as capture:
            shared.operand.__dlpack__(stream=side.ptr)
        copy_unseen(dev, side.ptr, host.ctypes.data, shared.address, NEW.nbytes)
        wait_unseen(dev, side.ptr)
        values = host.tolist()
        capture.run_once()
        return values

    assert delay.run(scenario) == NEW.tolist()


@pytest.mark.parametrize("memory", ["pooled", "plain", "pinned"])
def test_the_graph_keeps_what_it_uses_and_then_lets_it_go(dev, theirs, memory):
    y, x, lent = dev.upload(OLD), dev.upload(NEW, memory=memory), dev.upload(NEW, label="lent")
    kernel, wrapped = dev.compile(SOURCE).kernel("assign"), gs.wrap(lent.__dlpack__())
    with Capture(dev, theirs.ptr) as capture:
        kernel(y, wrapped, **SHAPE, stream=theirs)
        kernel(y, x, **SHAPE, stream=theirs)
    del kernel, x, lent, wrapped
    dev.synchronize()
    successors = [dev.zeros(N, np.float32, memory) for _ in range(4)]
    dev.synchronize()
    assert "lent" in dev.memory_report()
    capture.run_once()
    assert (values_of(y), values_of(successors[0])) == (NEW.tolist(), [0] * N)
    assert wait_until(dev, lambda: "lent" not in dev.memory_report())


ADD = "__global__ void add(float *y, const float *x) { y[threadIdx.x] += x[threadIdx.x]; }"


@pytest.mark.gpu
def test_pytorchs_own_graph_replays_a_kernel_between_its_operations(dev):
    torch = PyTorch(dev).torch
    x, graph = torch.ones(N, device=dev.id), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = x * 2
        dev.compile(ADD).kernel("add")(y, x, **SHAPE)
        z = y * 10
    for value in 1, 2:
        x.fill_(value)
        graph.replay()
        assert z.tolist() == [30 * value] * N


@pytest.mark.gpu
@pytest.mark.parametrize("non_blocking", [True, False])
def test_cupys_own_graph_replays_a_kernel_between_its_operations(dev, non_blocking):
    cupy, add = CuPy(dev).cupy, dev.compile(ADD).kernel("add")
    x, y = cupy.ones(N, "f"), cupy.zeros(N, "f")
    dev.synchronize()
    with cupy.cuda.Stream(non_blocking=non_blocking) as stream:
        stream.begin_capture()
        add(y, x, **SHAPE)
        y *= 2
        graph = stream.end_capture()
        for expected in 2, 6:
            graph.launch(stream)
            assert gs.max(y).item() == expected
