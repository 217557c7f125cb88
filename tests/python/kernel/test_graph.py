"""Graphs: steps that are recorded once and replayed."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpushim as gs

SOURCE = """
__global__ void affine(int *data, int a, int b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] = a * data[i] + b;
}
"""
HOST = np.arange(35, dtype=np.int32).reshape(5, 7)


@pytest.fixture(scope="module")
def affine(dev):
    with dev.compile(SOURCE) as module, module.kernel("affine") as kernel:
        yield kernel


def test_steps_run_in_order_at_each_replay_and_not_before(dev, affine):
    data, before, graph = dev.upload(HOST), dev.zeros((7, 5), "int32"), dev.graph()
    graph.copy(before, data.T)
    graph.launch(affine, data, 2, 1, 35, threads=35)
    graph.fill(data[:, ::3], -4)
    graph.launch(affine, data, 3, 0, 35, grid=2, block=32)
    assert_array_equal(data.download(), HOST)
    expected = HOST
    for stream in None, dev.stream(), dev.stream(non_blocking=True):
        graph(stream=stream)
        assert_array_equal(before.download(), expected.T)
        expected = 3 * (2 * expected + 1)
        expected[:, ::3] = -12
        assert_array_equal(data.download(), expected)


def test_a_bound_launch_is_added_with_its_arguments_as_they_are(dev, affine):
    data, graph = dev.upload(HOST), dev.graph()
    step = affine.bind(data, 1, 10, 35, threads=35)
    graph.add(step)
    step.set(2, 200)
    graph.add(step)
    step.set(2, 3000)
    graph()
    assert_array_equal(data.download(), HOST + 210)


def test_a_graph_keeps_what_it_names_alive_until_it_is_closed(dev, affine):
    out, graph = dev.zeros((5, 7), "int32", "pinned"), dev.graph()
    live = dev.memory_stats().live_count
    with dev.upload(HOST) as data:
        graph.launch(affine, data, 1, 1, 35, threads=35)
        graph.copy(out, data)
    dev.zeros((5, 7), "int32").close()
    graph()
    graph()
    graph.close()
    assert_array_equal(out.download(), HOST + 2)
    dev.synchronize()
    assert dev.memory_stats().live_count == live
    with pytest.raises(gs.ClosedError, match="Graph has been closed"):
        graph()


def test_a_copy_between_overlapping_views_reads_before_it_writes(dev):
    data, graph = dev.upload(np.arange(1000)), dev.graph()
    graph.copy(data[1:], data[:-1])
    graph()
    assert_array_equal(data.download(), [0, *range(999)])


def test_steps_with_no_work_do_nothing(dev, affine):
    data, graph = dev.upload(HOST), dev.graph()
    graph.launch(affine, data, 0, 0, 35, threads=0)
    graph.fill(data[:0], 1)
    graph.copy(data[:0], data[5:])
    graph()
    assert_array_equal(data.download(), HOST)


def test_a_refused_step_leaves_the_graph_as_it_was(dev, affine):
    data, graph = dev.upload(HOST), dev.graph()
    graph.launch(affine, data, 1, 1, 35, threads=35)
    for kind, cause, add in [
        (TypeError, "argument 2", lambda: graph.launch(affine, data, 0.5, 1, 35, threads=35)),
        (TypeError, "Kernel", lambda: graph.launch("affine", data, threads=35)),
        (TypeError, "Kernel.bind", lambda: graph.add(affine)),
        (ValueError, "host memory", lambda: graph.copy(data, HOST)),
        (ValueError, "host memory", lambda: graph.copy(HOST.copy(), data)),
        (ValueError, "shape", lambda: graph.copy(data, data.T)),
        (TypeError, "float32", lambda: graph.copy(data, dev.zeros((5, 7), "float32"))),
        (ValueError, "cannot hold", lambda: graph.fill(data, 2**31)),
    ]:
        with pytest.raises(kind, match=cause):
            add()
    graph()
    assert_array_equal(data.download(), HOST + 1)


def test_a_graph_that_has_run_takes_no_more_steps(dev):
    graph = dev.graph()
    graph()
    with pytest.raises(ValueError, match="has run"):
        graph.fill(dev.zeros(3), 1)


@pytest.mark.gpu
def test_a_step_of_another_device_is_refused(dev, affine):
    graph, data = gs.device("cpu").graph(), dev.upload(HOST)
    with pytest.raises(ValueError, match="graph is on cpu"):
        graph.launch(affine, data, 1, 1, 35, threads=35)
    with pytest.raises(ValueError, match="graph is on cpu"):
        graph.fill(data, 1)
