"""A launch reads what was bound when it was queued, on any stream and however late it runs."""

from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import numpy as np
import pytest

import simulated

SOURCE = """
texture<float> t;
__global__ void read(float *o) {
#ifndef GSH_CPU
    for (long long start = clock64(); clock64() - start < 1000000;) {}
    __threadfence();
#endif
    *o = tex1Dfetch(t, 0);
}
"""
ONCE = {"grid": 1, "block": 1}


class Reader:
    def __init__(self, dev):
        self.dev, self.module = dev, dev.compile(SOURCE)
        self.kernel = self.module.kernel("read")
        self.values = [dev.upload(np.float32([value])) for value in range(8)]
        self.outs = [dev.zeros(1, np.float32) for _ in range(8)]
        dev.synchronize()

    def bind(self, value):
        self.module.bind_texture("t", self.values[value])

    def launch(self, index, stream=None):
        self.kernel(self.outs[index], **ONCE, stream=stream)

    def results(self, count):
        """The last first, since a simulated GPU runs only what is waited for."""
        return [self.outs[i].item() for i in reversed(range(count))][::-1]


@pytest.fixture
def reader(dev):
    made = Reader(dev)
    yield made
    for each in made.module, made.kernel, *made.values, *made.outs:
        each.close()


@pytest.mark.parametrize("route", ["0000", "1111", "1212", "1021", "2101"])
@pytest.mark.parametrize("values", [[1, 2, 3, 4], [1, 1, 2, 2]])
def test_rebinding_between_launches_reaches_only_the_later(dev, reader, route, values):
    streams = [None, dev.stream(non_blocking=True), dev.stream(non_blocking=True)]
    for i, value in enumerate(values):
        if i == 0 or value != values[i - 1]:
            reader.bind(value)
        reader.launch(i, streams[int(route[i])])
    assert reader.results(4) == values


@pytest.mark.skipif(not simulated.IS_SIMULATED, reason="needs work that runs only when waited for")
def test_streams_do_not_wait_for_each_other_while_the_binding_stays(dev, reader):
    first, second = dev.stream(non_blocking=True), dev.stream(non_blocking=True)
    reader.bind(1)
    reader.launch(0, first)
    done = first.record()
    reader.launch(1, second)
    second.synchronize()
    assert not done.query()


def test_a_bound_launch_reads_the_binding_of_each_run(reader):
    step = reader.kernel.bind(reader.outs[0], **ONCE)
    for value in 3, 5:
        reader.bind(value)
        step()
        assert reader.results(1) == [value]


def test_a_graph_keeps_the_bindings_of_its_steps_and_leaves_the_modules_alone(dev, reader):
    graph = dev.graph()
    with pytest.raises(ValueError, match='"t", which is unbound'):
        graph.launch(reader.kernel, reader.outs[1], **ONCE)
    for i in 1, 2:
        reader.bind(i)
        graph.launch(reader.kernel, reader.outs[i], **ONCE)
        reader.values[i].close()
    reader.bind(7)
    streams = [dev.stream(non_blocking=True) for _ in range(3)]
    reader.launch(0, streams[0])
    graph(stream=streams[1])
    reader.launch(3, streams[2])
    assert reader.results(4) == [7, 1, 2, 7]


@pytest.mark.skipif(not simulated.IS_SIMULATED, reason="captures by the simulated GPUs' controls")
def test_another_librarys_graph_keeps_the_binding_that_it_captured(dev, reader):
    stream, gpu = dev.stream(non_blocking=True), int(dev.id.removeprefix("cuda:"))
    reader.bind(1)
    reader.launch(0, stream)
    simulated.begin_capture(gpu, stream.ptr)
    reader.launch(1, stream)
    graph = simulated.end_capture(gpu, stream.ptr)
    reader.bind(2)
    reader.launch(2)
    simulated.run_graph(gpu, stream.ptr, graph)
    reader.launch(3)
    assert reader.results(4) == [1, 1, 2, 2]


def test_all_may_be_closed_in_any_order_while_a_launch_is_queued(dev):
    for order in permutations(range(4)):
        module, array = dev.compile(SOURCE), dev.upload(np.float32([9]))
        texture, kernel = array.texture(), module.kernel("read")
        module.bind_texture("t", texture)
        out, stream = dev.zeros(1, np.float32), dev.stream(non_blocking=True)
        step = kernel.bind(out, **ONCE)
        things = [module, array, texture, kernel]
        for i in order[:2]:
            things[i].close()
        step(stream=stream)
        for each in step, *(things[i] for i in order[2:]):
            each.close()
        dev.upload(np.float32([-1])).close()
        assert out.item() == 9


def test_unbinding_frees_the_memory(dev, reader):
    before = dev.memory_stats().live_count
    reader.module.bind_texture("t", dev.upload(np.float32([1])))
    assert dev.memory_stats().live_count == before + 1
    reader.module.unbind("t")
    dev.synchronize()
    assert dev.memory_stats().live_count == before


def test_threads_that_rebind_at_once_each_read_some_bound_texture(dev, reader):
    def work(i):
        with dev.stream(non_blocking=True) as stream:
            for _ in range(20):
                with dev.upload(np.float32([i + 1]), stream=stream) as data:
                    stream.synchronize()
                    reader.module.bind_texture("t", data)
                reader.launch(i, stream)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert set(reader.results(4)) <= {1, 2, 3, 4}
