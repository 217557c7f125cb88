"""Work that names no stream is in order with all other work on its operands.

Every test has a control, in which gpushim cannot know of the other work. That must see the stale
value, which proves that the race is real.
"""

import sys
from contextlib import nullcontext

import numpy as np
import pytest

import gpushim as gs
from foreign import (
    PER_THREAD,
    SHARINGS,
    Delay,
    InterfaceLibrary,
    Shared,
    copy_unseen,
    host_array,
    require_gpu,
    wait_unseen,
)
from operations import (
    KEEPER,
    NEW,
    OLD,
    ONE,
    READERS,
    SHAPE,
    WRITERS,
    Bench,
    N,
    alias_of,
    as_buffer,
    values_of,
    written_by,
)

require_gpu()

with_control = pytest.mark.parametrize("control", [False, True], ids=["waits", "control"])


@pytest.fixture(scope="module")
def bench(dev):
    return Bench(dev)


@pytest.fixture(scope="module")
def delay(dev):
    return Delay(dev)


@pytest.fixture
def side(dev):
    with dev.stream(non_blocking=True) as stream:
        yield stream


def on_a_stream_that_closes(bench, x, side):
    with bench.dev.adopt_stream(side.ptr) as adopted:
        x.copy_from(bench.new, stream=adopted)


# Ways to queue x[...] = NEW on a stream.
IN_FLIGHT = {
    "copy": lambda b, x, s: x.copy_from(b.new, stream=s),
    "launch": lambda b, x, s: b.launch(x, b.new, stream=s),
    "bound launch": lambda b, x, s: b.launch_bound(x, b.new, stream=s),
    "graph": lambda b, x, s: b.run_graph("copy", x, b.new, stream=s),
    "operation": lambda b, x, s: gs.sort(b.new, x, stream=s),
    "view": lambda b, x, s: x[::-1].copy_from(b.new[::-1], stream=s),
    "closed stream": on_a_stream_that_closes,
    "alias": lambda b, x, s: alias_of(x).copy_from(b.new, stream=s),
}


def expected_of(read, bench, control):
    old, new = (values_of(read(bench, bench.dev.upload(host))) for host in (OLD, NEW))
    assert old != new
    return old if control else new


@pytest.mark.parametrize("way", [*IN_FLIGHT, "control"])
@pytest.mark.parametrize("reader", READERS)
def test_every_operation_reads_after_work_on_another_stream(dev, bench, delay, side, reader, way):
    x, read = dev.upload(OLD), READERS[reader]
    addresses = (x.ptr, bench.new.ptr) if way == "control" else ()

    def scenario():
        x.copy_from(OLD)
        if way != "control":  # so that neither stream is new to it
            x.copy(stream=side)
            x.download()
        dev.synchronize()
        delay(side.ptr)
        if way == "control":
            copy_unseen(dev, side.ptr, *addresses, x.nbytes)
        else:
            IN_FLIGHT[way](bench, x, side)
        return values_of(read(bench, x))

    expected = expected_of(read, bench, way == "control")
    assert delay.run(scenario, held=way == "control") == expected


@with_control
@pytest.mark.parametrize("writer", WRITERS)
def test_every_operation_writes_after_another_stream_has_read(
    dev, bench, delay, side, writer, control
):
    x, seen = dev.empty(N, np.float32), dev.empty(N, np.float32)
    addresses = (seen.ptr, x.ptr) if control else ()

    def scenario():
        x.copy_from(OLD)
        dev.synchronize()
        delay(side.ptr)
        if control:
            copy_unseen(dev, side.ptr, *addresses, x.nbytes)
        else:
            seen.copy_from(x, stream=side)
        WRITERS[writer](bench, x)
        return values_of(x)

    written = delay.run(scenario, held=control)
    assert values_of(seen) == (written if control else OLD.tolist())
    assert written == written_by(WRITERS[writer], bench)


@with_control
@pytest.mark.parametrize("sharing", SHARINGS)
@pytest.mark.parametrize("reader", READERS)
def test_every_operation_reads_after_a_librarys_current_stream(
    dev, bench, delay, side, monkeypatch, reader, sharing, control
):
    shared, old = Shared(dev, sharing, monkeypatch, OLD), dev.upload(OLD)
    expected = expected_of(READERS[reader], bench, control)

    def scenario():
        copy_unseen(dev, side.ptr, shared.address, old.ptr, old.nbytes)
        dev.synchronize()
        delay(side.ptr)
        copy_unseen(dev, side.ptr, shared.address, bench.new.ptr, old.nbytes)
        with nullcontext() if control else shared.library.using(side):
            return values_of(READERS[reader](bench, shared.operand))

    assert delay.run(scenario, held=control) == expected


@with_control
@pytest.mark.parametrize("sharing", SHARINGS)
@pytest.mark.parametrize("writer", WRITERS)
def test_every_operation_writes_before_a_librarys_later_work(
    dev, bench, delay, side, monkeypatch, writer, sharing, control
):
    shared, old = Shared(dev, sharing, monkeypatch, OLD), dev.upload(OLD)
    seen = dev.empty(N, np.float32, "pinned")

    def scenario():
        copy_unseen(dev, side.ptr, shared.address, old.ptr, old.nbytes)
        dev.synchronize()
        delay(0)
        with nullcontext() if control else shared.library.using(side):
            WRITERS[writer](bench, shared.operand)
        copy_unseen(dev, side.ptr, seen.ptr, shared.address, old.nbytes)
        wait_unseen(dev, side.ptr)
        return host_array(seen).tolist()

    expected = OLD.tolist() if control else written_by(WRITERS[writer], bench)
    assert delay.run(scenario, held=control) == expected


def read_mapped(x, stream, seen):
    with x.map("r", stream=stream) as host:
        return host.tolist()


def read_exported(x, stream, seen):
    x.__dlpack__(stream=stream.ptr)
    copy_unseen(x.device, stream.ptr, seen.ptr, x.ptr, x.nbytes)
    wait_unseen(x.device, stream.ptr)
    return host_array(seen).tolist()


# Ways to read a Buffer that wait for all of its work, though they name a stream. `seen` is pinned.
THOROUGH_READERS = {
    "download": lambda x, s, seen: x.download(stream=s).tolist(),
    "map": read_mapped,
    "export": read_exported,
}


@with_control
@pytest.mark.parametrize("sharing", SHARINGS)
@pytest.mark.parametrize("reader", THOROUGH_READERS)
def test_a_download_or_export_on_a_named_stream_comes_after_a_librarys_current_stream(
    dev, bench, delay, side, monkeypatch, reader, sharing, control
):
    shared, old = Shared(dev, sharing, monkeypatch, OLD), dev.upload(OLD)
    x, named = as_buffer(shared.operand), dev.stream(non_blocking=True)
    seen = dev.empty(N, np.float32, "pinned")

    def scenario():
        copy_unseen(dev, side.ptr, shared.address, old.ptr, old.nbytes)
        dev.synchronize()
        delay(side.ptr)
        copy_unseen(dev, side.ptr, shared.address, bench.new.ptr, old.nbytes)
        with nullcontext() if control else shared.library.using(side):
            return THOROUGH_READERS[reader](x, named, seen)

    assert delay.run(scenario, held=control) == (OLD if control else NEW).tolist()


@with_control
def test_an_export_comes_after_a_library_that_works_on_the_default_stream(
    dev, bench, delay, side, monkeypatch, control
):
    # Exported memory is in order with these too, and their current stream is the default one.
    for name in "cupy", "torch":
        monkeypatch.delitem(sys.modules, name, raising=False)
    library, old, seen = InterfaceLibrary(dev), dev.upload(OLD), dev.empty(N, np.float32, "pinned")
    theirs, address = library.array(OLD)
    with library.using(side):  # so that the Buffer has never met the default stream
        x = gs.wrap(
            theirs.__cuda_array_interface__ if control else theirs, owner=theirs, stream=side
        )

    def scenario():
        copy_unseen(dev, 0, address, old.ptr, old.nbytes)
        dev.synchronize()
        delay(0)
        copy_unseen(dev, 0, address, bench.new.ptr, old.nbytes)
        return read_exported(x, side, seen)

    assert delay.run(scenario, held=control) == (OLD if control else NEW).tolist()


@with_control
@pytest.mark.parametrize("sharing", SHARINGS)
def test_a_buffer_that_is_wrapped_with_an_owner_still_follows_its_library(
    dev, bench, delay, side, monkeypatch, sharing, control
):
    shared, old = Shared(dev, sharing, monkeypatch, OLD), dev.upload(OLD)
    x = gs.wrap(as_buffer(shared.operand), owner=object())

    def scenario():
        copy_unseen(dev, side.ptr, shared.address, old.ptr, old.nbytes)
        dev.synchronize()
        delay(side.ptr)
        copy_unseen(dev, side.ptr, shared.address, bench.new.ptr, old.nbytes)
        with nullcontext() if control else shared.library.using(side):
            return values_of(x)

    assert delay.run(scenario, held=control) == (OLD if control else NEW).tolist()


@pytest.mark.parametrize("end", ["close", "drop", "control"])
def test_a_registered_buffer_waits_at_its_end_for_the_library_that_took_it(
    dev, bench, delay, side, end
):
    def scenario():
        host = OLD.copy()
        buf = dev.register(host)
        taken, address = buf.__dlpack__(), buf.ptr
        delay(side.ptr)
        copy_unseen(dev, side.ptr, address, bench.new.ptr, host.nbytes)
        if end == "close":
            buf.close()
        elif end == "drop":
            buf = None
        return host.tolist(), taken, buf

    assert (
        delay.run(scenario, held=end == "control")[0] == (OLD if end == "control" else NEW).tolist()
    )


@with_control
def test_an_array_that_was_used_on_a_named_stream_is_read_after_it(
    dev, bench, delay, side, control
):
    theirs, address = InterfaceLibrary(dev).array(OLD)

    def scenario():
        gs.wrap(theirs).copy_from(OLD)
        dev.synchronize()
        delay(side.ptr)
        if control:
            copy_unseen(dev, side.ptr, address, bench.new.ptr, NEW.nbytes)
        else:
            bench.launch(theirs, bench.new, stream=side)
        return gs.max(theirs).item()

    assert delay.run(scenario, held=control) == (OLD if control else NEW).max()


STORAGE_READERS = {
    "sample": lambda b, tex, **s: tex.sample(b.ramp, **s),
    "resample": lambda b, tex, **s: tex.resample(ONE, **s),
}


@with_control
@pytest.mark.parametrize("reader", STORAGE_READERS)
def test_a_texture_is_read_after_a_write_to_its_array(dev, bench, delay, side, reader, control):
    array, other = dev.array(OLD), dev.stream(non_blocking=True)
    texture, stream = array.texture(), other if control else None

    def scenario():
        array.copy_from(OLD)
        dev.synchronize()
        delay(side.ptr)
        array.copy_from(bench.new, stream=side)
        result = STORAGE_READERS[reader](bench, texture, stream=stream)
        return result.download(stream=stream).tolist()

    assert delay.run(scenario, held=control) == (OLD if control else NEW).tolist()


@with_control
def test_a_kernel_reads_its_modules_variable_after_another_stream(dev, bench, delay, side, control):
    module, y, old = dev.compile(KEEPER), bench.empty(), dev.upload(OLD)
    stream = dev.stream(non_blocking=True) if control else None
    keep, give = module.kernel("keep"), module.kernel("give")

    def scenario():
        keep(old, **SHAPE)
        dev.synchronize()
        delay(side.ptr)
        keep(bench.new, **SHAPE, stream=side)
        give(y, **SHAPE, stream=stream)
        return y.download(stream=stream).tolist()

    assert delay.run(scenario, held=control) == (OLD if control else NEW).tolist()


def test_the_default_stream_does_not_wait_for_work_on_other_operands(dev, bench, delay, side):
    x, y, old = dev.empty(N, np.float32, "pinned"), bench.empty(), dev.upload(OLD)

    def scenario():
        x.copy_from(OLD)
        delay(side.ptr)
        bench.launch(x, bench.new, stream=side)
        return values_of(bench.launch(y, old)), host_array(x).tolist()

    assert delay.run(scenario, held=True) == (OLD.tolist(), OLD.tolist())


class MappedArray(np.ndarray):
    """As Numba's, whose views have its type but no interface."""

    @property
    def __cuda_array_interface__(self):
        return self.entries


def make_mapped(dev):
    memory = dev.upload(OLD, memory="pinned")
    mapped = host_array(memory).view(MappedArray)
    mapped.entries, mapped.memory = dict(memory.__cuda_array_interface__), memory
    return mapped


def as_registered(dev):
    host = OLD.copy()
    return host, lambda: dev.register(host)


def as_mapped(dev):
    mapped = make_mapped(dev)
    return mapped, lambda: mapped


def as_pinned(to_numpy):
    def make(dev):
        memory = [dev.upload(OLD, memory="pinned")]
        return to_numpy(memory[0]), memory.pop

    return make


# Each gives an array of the host, and a function that gives its memory to gpushim, once.
HOST_MEMORIES = {
    "registered": as_registered,
    "mapped": as_mapped,
    "asarray": as_pinned(np.asarray),
    "dlpack": as_pinned(lambda buf: np.from_dlpack(buf, device="cpu")),
}


@pytest.mark.parametrize("named", [False, True], ids=["default", "named"])
@pytest.mark.parametrize("writer", ["launch", "bound launch", "graph's launch", "fill", "cumsum"])
@pytest.mark.parametrize("memory", HOST_MEMORIES)
@with_control
def test_host_memory_has_no_work_in_flight_once_its_last_buffer_is_gone(
    dev, bench, delay, side, memory, writer, named, control
):
    stream = side if named else dev.default_stream

    def scenario():
        host, give = HOST_MEMORIES[memory](dev)
        operands = [gs.wrap(give()) if control else give()]
        kept = operands[0] if control else None
        dev.synchronize()
        delay(stream.ptr)
        WRITERS[writer](bench, operands.pop(), stream=stream)
        return host.tolist(), kept, host

    expected = OLD.tolist() if control else written_by(WRITERS[writer], bench)
    assert delay.run(scenario, held=control)[0] == expected


def test_a_launch_that_outlives_a_registered_buffer_returns_when_it_is_done(dev, bench, delay):
    host = OLD.copy()
    launch = bench.assign.bind(dev.register(host), bench.new, **SHAPE)

    def scenario():
        host[...] = OLD
        delay(0)
        launch()
        return host.tolist()

    assert delay.run(scenario) == NEW.tolist()


@pytest.mark.parametrize("part", [slice(None), slice(5, None, 2), slice(None, None, -1)])
def test_a_mapped_array_and_its_views_are_the_gpus_memory(dev, bench, delay, side, part):
    mapped = make_mapped(dev)
    mapped.entries["stream"] = side.ptr
    view = mapped if part == slice(None) else mapped[part][...]

    def scenario():
        mapped[...] = OLD
        delay(side.ptr)
        copy_unseen(dev, side.ptr, mapped.memory.ptr, bench.new.ptr, NEW.nbytes)
        wrapped = gs.wrap(view)
        return wrapped.device, wrapped.ptr, values_of(gs.cumsum(view))[0]

    assert delay.run(scenario) == (dev, view.ctypes.data, NEW[part][0])
    assert gs.wrap(mapped.copy()).device.kind == "cpu"


@with_control
@pytest.mark.parametrize("blocking", [False, True], ids=["non-blocking", "blocking"])
def test_a_consumer_on_the_per_thread_stream_reads_after_ours(dev, bench, delay, blocking, control):
    x, seen = bench.empty(), dev.empty(N, np.float32, "pinned")
    ours = dev.stream(non_blocking=not blocking)

    def scenario():
        x.copy_from(OLD)
        dev.synchronize()
        delay(ours.ptr)
        x.copy_from(bench.new, stream=ours)
        x.__dlpack__(stream=-1 if control else PER_THREAD)
        copy_unseen(dev, PER_THREAD, seen.ptr, x.ptr, x.nbytes)
        wait_unseen(dev, PER_THREAD)
        return host_array(seen).tolist()

    assert delay.run(scenario, held=control) == (OLD if control else NEW).tolist()


@with_control
def test_work_on_the_per_thread_stream_is_in_order_with_it_alone(dev, bench, delay, control):
    x, y, seen = bench.empty(), bench.empty(), dev.empty(N, np.float32, "pinned")
    stream = dev.stream() if control else dev.adopt_stream(PER_THREAD)

    def scenario():
        x.copy_from(OLD)
        y.copy_from(x, stream=stream)
        dev.synchronize()
        delay(PER_THREAD)
        copy_unseen(dev, PER_THREAD, x.ptr, bench.new.ptr, x.nbytes)
        y.copy_from(x, stream=stream)
        if control:
            return y.download(stream=stream).tolist()
        copy_unseen(dev, PER_THREAD, seen.ptr, y.ptr, x.nbytes)
        wait_unseen(dev, PER_THREAD)
        return host_array(seen).tolist()

    assert delay.run(scenario, held=control) == (OLD if control else NEW).tolist()


def test_a_large_copy_on_the_per_thread_stream_is_whole(dev):
    host = np.arange(3 << 20, dtype=np.float64)
    assert np.array_equal(dev.upload(host, stream=PER_THREAD).download(stream=PER_THREAD), host)


@pytest.mark.parametrize("raised", [KeyboardInterrupt, LookupError])
def test_what_a_library_raises_when_asked_for_its_stream_reaches_the_caller(dev, raised):
    library = InterfaceLibrary(dev)
    theirs, _ = library.array(OLD)
    wrapped = gs.wrap(theirs)

    class Failing:
        def __bool__(self):
            raise raised

    library.current = Failing()
    with pytest.raises(raised):
        wrapped.fill(0)
    library.current = 0
    assert values_of(wrapped) == OLD.tolist()
