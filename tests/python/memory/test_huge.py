"""Counts past 2^31 elements and offsets past 2^32 bytes."""

import numpy as np
import pytest

from arrays import assert_same, random

pytestmark = pytest.mark.gpu

ROWS, COLUMNS = 65_600, 65_521
# Both ends, and the rows that hold bytes 2^31 and 2^32.
PROBES = [0, 2**31 // COLUMNS, 2**32 // COLUMNS, ROWS - 1]


@pytest.fixture(scope="module")
def pattern():
    """Over 4 GiB in which no two rows are equal, held in 128 KiB."""
    line = random(ROWS + COLUMNS - 1, "uint8")
    return np.lib.stride_tricks.sliding_window_view(line, COLUMNS)


def assert_rows_are(buf, expected):
    for row in PROBES:
        assert_same(buf[row].download(), expected[row])
    assert_same(buf[:, -1].download(), expected[:, -1])


def test_every_byte_of_a_huge_array_makes_the_round_trip(dev, pattern):
    with dev.upload(pattern) as buf:
        assert buf.nbytes > 2**32
        assert_rows_are(buf, pattern)
        host = buf.download()
    for start in range(0, ROWS, 64):
        assert_same(host[start : start + 64], pattern[start : start + 64])
    assert_rows_are(dev.upload(host), pattern)


@pytest.mark.parametrize("key", [np.s_[:], np.s_[::-1, ::-1], np.s_[:, ::2]], ids=str)
def test_a_huge_copy_on_the_device_reaches_every_row(dev, pattern, key):
    duplicate = dev.upload(pattern)[key].copy()
    assert duplicate.size > 2**31
    assert_rows_are(duplicate, pattern[key])


@pytest.mark.parametrize(("dtype", "columns"), [("uint8", COLUMNS), ("uint16", COLUMNS // 2 + 1)])
def test_a_huge_fill_reaches_every_row(dev, dtype, columns):
    buf, row = dev.empty((ROWS, columns), dtype), np.empty(columns, dtype)
    assert buf.size > 2**31 and buf.nbytes > 2**32
    for key, value in ((np.s_[:], 7), (np.s_[::2], 201)):
        buf[:, key] = row[key] = value
        assert_rows_are(buf, np.broadcast_to(row, buf.shape))


def test_a_huge_texture_is_resampled_to_its_last_plane(dev):
    shape = (1300, 1290, 1301)
    line = random(11 * shape[0] + 5 * shape[1] + shape[2], "uint8")
    a = np.lib.stride_tricks.as_strided(line, shape, (11, 5, 1))
    assert a.size > 2**31
    with dev.texture(a, "linear") as tex, tex.resample([-1, 1, 1], (shape[0] - 1, 0, 0)) as flipped:
        for plane in (0, 650, shape[0] - 1):
            assert_same(np.rint(flipped[plane].download()).astype("uint8"), a[-1 - plane])
