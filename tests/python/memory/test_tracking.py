"""What is alive, who made it, and what happens when memory runs out."""

import gc
import sys

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same, random
from matrices import poisson


def here():
    return f"test_tracking.py:{sys._getframe(1).f_lineno}"


def live(dev):
    dev.synchronize()
    stats = dev.memory_stats()
    return np.array([stats.live_count, stats.live_bytes])


def test_the_totals_follow_allocations_and_not_handles(dev):
    before = live(dev)
    buf, arr = dev.empty(1001, "uint8"), dev.empty_array((3, 5), "float32")
    view, tex = buf[1:2], arr.texture()
    buf.close()
    arr.close()
    assert list(live(dev) - before) == [2, 1001 + 60]
    view.close()
    assert list(live(dev) - before) == [1, 60]
    tex.close()
    assert list(live(dev) - before) == [0, 0]


def test_the_peak_is_the_most_that_was_ever_alive():
    # The CPU device takes no page until it is touched, so passing an earlier peak costs nothing.
    cpu = gs.device("cpu")
    before = cpu.memory_stats()
    cpu.empty(before.peak_bytes + 1, "uint8").close()
    cpu.empty(1, "uint8").close()
    assert cpu.memory_stats().peak_bytes == before.live_bytes + before.peak_bytes + 1


def test_each_way_to_allocate_records_its_size_kind_label_and_calling_line(dev):
    a = random((3, 5))
    buf, tex = dev.upload(a), dev.texture(a)
    made = [
        (dev.empty(7, "int16", label="a"), (14, "pooled", "a", here())),
        (dev.zeros(7, "int16", "plain"), (14, "plain", "", here())),
        (dev.upload(a, "float64", "pinned", label="c"), (120, "pinned", "c", here())),
        (buf.copy(label="d"), (60, "pooled", "d", here())),
        (dev.array(a, label="e"), (60, "array", "e", here())),
        (dev.empty_array(9, "uint8", label="f"), (9, "array", "f", here())),
        (dev.texture(a, dtype="float16", label="g"), (30, "array", "g", here())),
        (tex.resample([1, 1], label="h"), (60, "pooled", "h", here())),
        (tex.sample(buf[:, :2]), (12, "pooled", "", here())),
    ]
    dev.synchronize()
    assert dev.allocations()[-len(made) :] == [gs.Allocation(*record) for _, record in made]


def test_one_line_can_allocate_under_many_labels(dev):
    labels = ["rho", "ρ, густина", '%s %n "x"', "long " * 300, "rho"]  # noqa: RUF001
    buffers = [dev.empty(1, label=label) for label in labels]
    assert [each.label for each in dev.allocations()[-len(buffers) :]] == labels


def test_the_report_lists_every_allocation_largest_first(dev):
    buffers = [dev.empty(1000 * n, "uint8", label=f"field-{n}-") for n in range(1, 41)]
    report = dev.memory_report()
    positions = [report.index(f"field-{n}-") for n in range(len(buffers), 0, -1)]
    assert positions == sorted(positions)
    assert report.count(dev.allocations()[-1].site) == 40


@pytest.mark.parametrize("memory", ["pooled", "plain"])
def test_out_of_memory_names_the_request_and_the_largest_holder(dev, memory):
    a = random(1 << 20)
    held, site = dev.upload(a, label="rho"), here()
    before = live(dev)
    with pytest.raises(MemoryError) as caught:
        dev.empty(500 << 40, "uint8", memory)
    assert caught.value.status == "GSH_OUT_OF_MEMORY"
    for fact in ("500.0 TiB", dev.id, "free", '"rho"', site):
        assert fact in str(caught.value)
    assert list(live(dev)) == list(before)
    assert_same(held.copy().download(), a)


LEAKY = """
    dev = gs.device()
    kept = dev.empty(1000, "uint8", label="forgotten")
    texture = dev.texture(np.zeros(5, "float32"), label="image")
    dev.empty(1000, "uint8", label="tidy").close()
"""


def test_gpushim_leaks_lists_what_is_alive_at_exit(run_python):
    done = run_python(LEAKY, GPUSHIM_LEAKS="1")
    assert (done.returncode, done.stdout) == (0, "")
    for fact in ("forgotten", "<string>:3", "image", "<string>:4"):
        assert fact in done.stderr
    assert "tidy" not in done.stderr


def test_gpushim_leaks_is_silent_when_nothing_is_left(run_python):
    done = run_python(LEAKY + "    del kept, texture", GPUSHIM_LEAKS="1")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_matrix_and_a_solver_hold_memory_under_their_label_and_site(dev):
    def holders():
        return {(each.label, each.site) for each in dev.allocations()} - before

    before = {(each.label, each.site) for each in dev.allocations()}
    arrays = [2.0, 1.0, 2.0, 4.0], [0, 0, 1, 1], [0, 2, 4]
    line = sys._getframe().f_lineno
    matrix = gs.sparse.csr(*arrays, (2, 2), label="stiffness", device=dev)
    solver = gs.sparse.Solver(matrix, preconditioner="amg", label="pressure")
    plain = gs.sparse.Solver(matrix, preconditioner="jacobi")
    sites = [f"test_tracking.py:{line + step}" for step in (1, 2, 3)]
    assert ("inverse diagonal", sites[2]) in holders()
    plain.close()
    matrix.close()
    solver.update([1.0, 1.0, 1.0, 1.0], order="given")
    assert holders() == {("stiffness", sites[0]), ("pressure", sites[1])}
    solver.close()
    assert holders() == set()


@pytest.mark.parametrize("what", ["solve", "launch"])
def test_a_caught_error_frees_its_buffers_without_the_collector(dev, what):
    solver = gs.sparse.Solver(poisson(2))
    kernel = dev.compile("__global__ void put(double *x, float a) { *x = a; }").kernel("put")
    calls = {
        "solve": lambda x: solver.solve(x, maxiter=0),
        "launch": lambda x: kernel(x, 1e300, threads=1),
    }
    gc.collect()
    gc.disable()
    try:
        before = dev.memory_stats().live_count
        with pytest.raises(gs.Error):
            calls[what](dev.upload(np.ones(solver.shape[0])))
        assert dev.memory_stats().live_count == before
    finally:
        gc.enable()
