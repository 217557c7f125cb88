"""Formulas of more than 2^32 elements. The smaller sizes test the tests, where there is no GPU."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same, random

WIDTH = 65_521
HEIGHTS = [23, pytest.param(2**32 // WIDTH + 1000, marks=pytest.mark.gpu)]


@pytest.mark.parametrize("height", HEIGHTS)
def test_every_element_is_written_and_reduced(dev, height):
    if dev.properties["total_memory"] < 3 * height * WIDTH:
        pytest.skip("the device is too small for two such arrays")
    column, row = random((height, 1), "uint8") // 4, random(WIDTH, "uint8", 1) // 4
    operands = {"c": dev.upload(column), "r": dev.upload(row)}
    with gs.evaluate("c + r", **operands) as a:
        assert_same(a[-2:].download(), column[-2:] + row)
        by_row = WIDTH * column[:, 0].astype(np.uint64) + row.sum()
        assert gs.evaluate("sum(a)", a=a).item() == by_row.sum()
        assert_same(gs.evaluate("sum(a, axis=1)", a=a).download(), by_row)
        by_column = height * row.astype(np.uint64) + column.sum()
        assert_same(gs.evaluate("sum(a, axis=0)", a=a).download(), by_column)

        with gs.evaluate("2 * a + 1", a=a[::-1, 1:]) as b:
            assert_same(b[-2:].download(), 2 * (column[1::-1] + row[1:]) + 1)
            gs.evaluate("b - 2 * r", b=b, r=operands["r"][1:], out=b)
            assert gs.evaluate("all(b == 2 * c + 1)", b=b, c=operands["c"][::-1]).item()

        a[-2, 5] = a[-1, 7] = 200
        assert gs.evaluate("argmax(a)", a=a).item() == (height - 2) * WIDTH + 5
        assert gs.evaluate("argmax(a)", a=a[:, 1:]).item() == (height - 2) * (WIDTH - 1) + 4
        assert gs.evaluate("argmin(-float64(a))", a=a).item() == (height - 2) * WIDTH + 5
    dev.trim()


def test_elements_may_lie_more_than_4_gib_apart(dev):
    """The CPU device touches only the pages that hold them."""
    with dev.empty((5, 2**30 + 3), "uint8") as whole:
        corner, values = whole[::-1, -1100:], random((5, 1100), "uint8")
        corner.copy_from(values)
        gs.evaluate("a * 3 + 1", a=corner, out=corner)
        assert_same(corner.download(), values * 3 + 1)
        for axis in None, 0, 1:
            got = gs.evaluate(f"argmax(a, axis={axis})", a=corner)
            assert_same(got.download(), np.argmax(values * 3 + 1, axis))
    dev.trim()
