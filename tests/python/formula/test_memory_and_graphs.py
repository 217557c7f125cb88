"""What a formula allocates, and formulas as steps of a graph."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same, random

SHAPE = (1500, 1501)
MIB = 2**20


def run_within(dev, nbytes, text, **operands):
    before = dev.memory_limit
    dev.synchronize()
    dev.memory_limit = dev.memory_stats().live_bytes + nbytes
    try:
        return gs.evaluate(text, **operands)
    finally:
        dev.memory_limit = before


def test_a_formula_allocates_nothing_but_its_result(dev):
    a, b = dev.zeros(SHAPE, "float32"), dev.zeros(SHAPE[::-1], "uint8").T[::-1]
    text = "where(a > b, a * b + 2 * c, sqrt(float64(a) + 4) - (b + c) * (a - c))"
    operands = {"a": a, "b": b, "c": a[0, 0, ...].copy()}
    result = run_within(dev, 8 * a.size, text, **operands)
    with pytest.raises(MemoryError):
        run_within(dev, 8 * a.size - 1, text, **operands)
    run_within(dev, 0, text, out=a, **operands)
    assert result[-1, -1].item() == a[-1, -1].item() == 2


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_a_reduction_needs_only_a_few_mib(dev, axis):
    a, b = dev.zeros((4000, 1), "float64"), dev.upload(np.full(4001, 3.0))
    total = run_within(dev, 4 * MIB, f"sum((a - b) ** 2, axis={axis})", a=a, b=b)
    assert total.download().sum() == 9 * 4000 * 4001


def test_formulas_in_a_graph_run_in_order_on_the_values_of_the_moment(dev):
    host = random((70, 3001), "int64")
    a, totals, mean = dev.upload(host), dev.empty(3001, "int64"), dev.empty((), "float64")
    largest, powers = dev.empty((), "int64"), dev.upload(np.arange(70, dtype=np.uint8)[:, None])
    with dev.graph() as graph:
        graph.evaluate("a * k + 1", a=a, k=3, out=a)
        graph.evaluate("a - b", a=a[:, 1:], b=a[:, :-1], out=a[:, 1:])
        graph.evaluate("sum(a ** n, axis=0)", a=a, n=powers, out=totals)
        graph.evaluate("max(a)", a=a, out=largest)
        graph.evaluate("sum(a < m // 2)", a=a, m=largest, out=mean)
        assert_same(a.download(), host)
        for _ in range(3):
            graph()
            host = np.diff(host * 3 + 1, prepend=0)
            assert_same(totals.download(), (host ** np.arange(70)[:, None]).sum(0))
            assert mean.item() == (host < host.max() // 2).sum()


def test_a_graph_refuses_a_power_that_it_could_not_check_and_goes_on(dev):
    a = dev.upload(np.arange(5, dtype=np.int32))
    with dev.graph() as graph:
        with pytest.raises(gs.Error, match="convert the exponent to an unsigned type"):
            graph.evaluate("a ** a", a=a, out=a)
        graph.evaluate("a ** uint8(a) + a ** (a > 2)", a=a, out=a)
        graph()
    assert a.download().tolist() == [2, 2, 5, 30, 260]
