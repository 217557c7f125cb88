"""Selection, counting, and work along an axis, over more than 2^32 elements."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same


# The small count tests the test, where there is no GPU.
@pytest.fixture(params=[300, pytest.param(2**24 + 2**12, marks=pytest.mark.gpu)])
def ramps(dev, request):
    """Rows of the bytes 0 to 255, but for a last byte of 7."""
    if dev.properties["total_memory"] < 5 * 256 * request.param:
        pytest.skip("the device is too small")
    with dev.arange(256 * request.param, dtype="uint8") as line, line.reshape(-1, 256) as rows:
        line[-1] = 7
        yield rows


def test_every_element_is_counted(dev, ramps):
    rows = len(ramps)
    expected = np.full(256, rows)
    expected[[7, 255]] += 1, -1
    assert_same(gs.histogram(ramps, 256, (0, 256))[0].download(), expected)
    assert gs.histogram(ramps, 1, (0, 255))[0].download().tolist() == [ramps.size]
    assert gs.histogram(ramps, 2**16, (0, 256))[0].download()[::256].tolist() == expected.tolist()


def test_the_last_elements_are_taken_and_selected(dev, ramps):
    size, rows = ramps.size, len(ramps)
    assert gs.take(ramps, [size - 1, size - 2, -3]).download().tolist() == [7, 254, 253]
    with gs.take(ramps, np.arange(256)[::-1], 1) as mirrored:
        assert mirrored[-2:, :2].download().tolist() == [[255, 254], [7, 254]]
    with gs.extract(ramps, ramps) as selected:
        assert selected.size == 255 * rows
        assert selected[-256:].download().tolist() == [255, *range(1, 255), 7]
    with dev.zeros(size, bool) as mask:
        mask[5], mask[-2] = True, True
        assert gs.flatnonzero(mask).download().tolist() == [5, size - 2]


def test_the_last_lines_are_sorted_and_summed(dev, ramps):
    last = ramps[-2:].download()
    with gs.sort(ramps, descending=True) as out:
        assert_same(out[-2:].download(), np.sort(last)[:, ::-1])
        gs.cumsum(ramps, out, axis=1)
        assert_same(out[-2:].download(), np.cumsum(last, 1, "uint8"))
        gs.cumsum(ramps, out, axis=0)
        assert_same(out[-2].download(), (np.arange(256) * (len(ramps) - 1)).astype("uint8"))
