"""Cooperative groups, and the barriers and bit search that go with them."""

from pathlib import Path

import numpy as np
import pytest

import gpushim as gs

SOURCE = Path(__file__).parents[2] / "kernels" / "groups.cu"
TILE_SIZES = [4, 32, 64, 256]
X = np.random.default_rng(1).integers(0, 100, 512, dtype=np.int32)


@pytest.fixture(scope="module")
def groups(dev):
    with dev.compile(SOURCE, instances=[f"tiles<{size}>" for size in TILE_SIZES]) as module:
        yield module


@pytest.fixture
def rows_of(dev, groups):
    def run(name, count, x, block, grid=1):
        rows = dev.zeros((count, x.size), x.dtype)
        groups.kernel(name)(rows, dev.upload(x), grid=grid, block=block)
        return rows.download()

    return run


def assert_rows(rows, shape, expected):
    assert len(rows) == len(expected)
    for number, (row, want) in enumerate(zip(rows, expected, strict=True)):
        np.testing.assert_array_equal(row.reshape(shape), np.broadcast_to(want, shape), str(number))


def test_a_block_and_its_tiles_pass_as_any_group(rows_of):
    x = X[:432].reshape(6, 72)
    rows = rows_of("blocks", 4, x, block=(6, 4, 3), grid=(2, 3))
    eights = x.reshape(6, 9, 8).sum(2).repeat(8, 1)
    assert_rows(
        rows, x.shape, [np.arange(72), np.arange(6)[:, None] // 2, x.sum(1)[:, None], eights]
    )


def test_lanes_that_call_one_helper_from_two_branches_are_two_groups(rows_of):
    x = X[:72]
    lists = x[x % 3 == 0], -x[x % 3 != 0]
    for row, expected in zip(rows_of("two_lists", 2, x, block=72), lists, strict=True):
        assert sorted(row[1 : 1 + row[0]]) == sorted(expected)


@pytest.mark.parametrize("size", TILE_SIZES)
def test_tiles_vote_reduce_and_scan(rows_of, size):
    x = X.reshape(-1, size)
    parts = 256 // size
    whole = [np.arange(len(x)) % parts, np.full(len(x), parts), x[:, -3], (x > 97).any(1)]
    whole += [(x > 1).all(1), x.sum(1), x.min(1)]
    scans = [np.maximum.accumulate(x, 1), x.cumsum(1) - x]
    rows = rows_of(f"tiles<{size}>", 10, x, block=(16, 16), grid=2)
    assert_rows(rows, x.shape, [np.arange(size), *(each[:, None] for each in whole), *scans])


def test_a_tile_of_a_tile_shuffles_within_itself(rows_of):
    x, rank = X[:64].reshape(8, 8), np.arange(8)
    moved = [x[:, [3, 4, 5, 6, 7, 5, 6, 7]], x[:, [0, 1, 0, 1, 2, 3, 4, 5]], x[:, rank ^ 5]]
    masks = [(x & 1) @ (1 << rank)[:, None], (x[:, :, None] % 3 == x[:, None] % 3) @ (1 << rank)]
    assert_rows(
        rows_of("shuffles", 7, x, block=64), x.shape, [rank[:, None] % 4, *moved, *masks, 7]
    )


def test_floats_are_added_in_the_gpus_order(rows_of):
    x = np.random.default_rng(2).standard_normal(32, np.float32)
    total, scan = x.copy(), x.copy()
    for step in (16, 8, 4, 2, 1):
        total = total + total[np.arange(32) ^ step]
    for step in (1, 2, 4, 8, 16):
        scan[step:] = scan[step:] + scan[:-step]
    assert_rows(rows_of("float_sums", 2, x, block=32), x.shape, [total, scan])


@pytest.mark.parametrize(
    ("kernel", "parts"),
    [("branches", [[0]]), ("halves", [[0], [1, 2]]), ("labels", [[0], [1], [2]])],
)
def test_scattered_lanes_make_a_group(rows_of, kernel, parts):
    rows = rows_of(kernel, 7, X[:64], block=64)
    for warp in (0, 1):
        for remainders in parts:
            chosen = np.isin(X[:64] % 3, remainders) & (np.arange(64) // 32 == warp)
            x, rank = X[:64][chosen], np.arange(chosen.sum())
            expected = [x.size, rank, x[-1], [*x[1:], x[-1]], (x > 50) @ (1 << rank), x.sum()]
            assert_rows(rows[:, chosen], x.shape, [*expected, x.cumsum() - x])


def test_fns_finds_the_nth_set_bit(dev, groups):
    rng = np.random.default_rng(3)
    masks = rng.integers(0, 2**32, 512, dtype=np.uint32)
    bases, offsets = rng.integers([[0], [-9]], [[32], [10]], (2, 512), dtype=np.int32)
    expected = []
    for mask, base, offset in zip(masks.tolist(), bases.tolist(), offsets.tolist(), strict=True):
        places = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
        found = [place for place in places if mask >> place & 1][max(abs(offset) - 1, 0) :]
        expected.append(found[0] if found else 2**32 - 1)
    out = dev.zeros(512, np.uint32)
    groups.kernel("set_bits")(out, *map(dev.upload, (masks, bases, offsets)), grid=1, block=512)
    assert out.download().tolist() == expected


def test_numbered_barriers_hold_only_their_own_warps(dev, groups):
    x = dev.upload(X[:128])
    if dev.kind == "cpu":
        with pytest.raises(gs.KernelError, match="a barrier can never complete"):
            groups.kernel("numbered_barriers")(x, 96, grid=1, block=128)
    groups.kernel("numbered_barriers")(x, 64, grid=1, block=128)
    np.testing.assert_array_equal(x.download(), X[:128][::-1])


def test_a_thread_that_sleeps_lets_the_others_run(dev, groups):
    out = dev.zeros(96, np.int32)
    groups.kernel("wait_for_last")(out, grid=1, block=96)
    assert out.download().tolist() == [5] * 96


def test_a_texture_passes_under_the_drivers_name_for_it(dev, groups):
    x, out = X[:8].astype(np.float32), dev.zeros(8, np.float32)
    groups.kernel("fetch")(out, dev.texture(x), grid=1, block=8)
    np.testing.assert_array_equal(out.download(), x)


def test_a_grid_wide_sync_is_refused_by_name(dev, groups):
    if dev.kind != "cpu":
        pytest.skip("a GPU traps there, which ends its use in this process")
    with pytest.raises(gs.KernelError, match="grid-wide sync needs a cooperative launch"):
        groups.kernel("whole_grid")(grid=2, block=32)
