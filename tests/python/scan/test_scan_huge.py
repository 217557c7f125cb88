"""Running sums, differences and reductions of more than 2^32 elements."""

import math

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same

BACKGROUND = 3


# The small size keeps these tests' own arithmetic checked where there is no GPU.
@pytest.fixture(params=[2**18, pytest.param(2**32, marks=pytest.mark.gpu)], ids=["small", "huge"])
def marked(dev, request):
    """Gives equal bytes but for a few marks, which an index that wrapped around would miss."""
    edge = request.param
    marks = {5: 10, edge // 2 + 1: 20, edge + 7: 200, edge + 70_000: 1}
    with dev.empty(edge + 70_001, "uint8") as buf:
        buf.fill(BACKGROUND)
        for place, value in marks.items():
            buf[place] = value
        yield buf, marks
    dev.trim()


def sum_before(end, marks):
    return BACKGROUND * end + sum(v - BACKGROUND for place, v in marks.items() if place < end)


def test_reductions_reach_every_element(marked):
    buf, marks = marked
    squares = BACKGROUND**2 * (len(buf) - len(marks)) + sum(v * v for v in marks.values())
    assert gs.sum(buf).item() == sum_before(len(buf), marks)
    assert (gs.min(buf).item(), gs.max(buf).item()) == (1, 200)
    assert gs.norm(buf).item() == math.sqrt(squares)
    assert gs.dot(buf, buf).item() == squares % 256


@pytest.mark.parametrize("exclusive", [False, True])
def test_running_sums_reach_every_element(marked, exclusive):
    buf, marks = marked
    with gs.cumsum(buf, exclusive=exclusive) as sums:
        for place in marks:
            near = range(place - 5, min(place + 5, len(buf)))
            expected = [sum_before(i + 1 - exclusive, marks) for i in near]
            assert sums[near.start : near.stop].download().tolist() == expected
        # An element counts once in every sum that follows it.
        n = len(buf) - exclusive
        extra = sum((v - BACKGROUND) * (n - place) for place, v in marks.items())
        assert gs.sum(sums).item() == (BACKGROUND * n * (n + 1) // 2 + extra) % 2**64


def test_differences_undo_running_sums_made_in_place(marked):
    buf, marks = marked
    gs.cumsum(buf, out=buf)
    for undo, lost in (gs.adjacent_difference, 0), (gs.diff, 1):
        with undo(buf) as back:
            for place, value in marks.items():
                assert_same(back[place - lost].download(), np.uint8(value))
                back[place - lost] = BACKGROUND
            assert gs.min(back).item() == gs.max(back).item() == BACKGROUND


@pytest.mark.parametrize(
    "count", [2**18 + 70_001, pytest.param(2**32 + 70_001, marks=pytest.mark.gpu)]
)
def test_running_sums_of_floats_reach_every_element_and_never_fall(dev, count):
    with dev.empty(count, "float32") as buf:
        buf.fill(BACKGROUND)
        gs.cumsum(buf, out=buf)
        for end in 1000, count // 2 + 1000, count - 60_000, count:
            near = np.arange(max(end - 40_000, 0), end)
            assert_same(buf[near[0] : end].download(), (BACKGROUND * (near + 1)).astype("float32"))
        with gs.diff(buf) as steps:
            assert gs.min(steps).item() >= 0
            assert gs.sum(steps).item() == np.float32(buf[-1].item() - BACKGROUND)
    dev.trim()
