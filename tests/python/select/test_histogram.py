"""histogram gives NumPy's counts, and its edges bit for bit."""

import numpy as np
import pytest

import gpushim as gs
from arrays import INTEGERS, LAYOUTS, assert_same, in_layout, random
from sort_keys import assert_same_bits, hard_keys

FLOATS = ["float16", "float32", "float64"]
TYPED_RANGES = [np.float32([0.1, 77.7]), (np.float64(0.1), 3), np.int8([-100, 100])]


def check(a, bins=10, limits=None):
    with np.errstate(all="ignore"):
        counts, edges = np.histogram(a, bins, limits)
    got = gs.histogram(a, bins, limits)
    assert_same_bits(got[1], edges)
    assert_same(got[0], counts)


def beside(edges, dtype):
    """The values of a type that lie at each edge, and next to it on both sides."""
    if np.dtype(dtype).kind == "f":
        at = edges.astype(dtype)
        return np.concatenate([at, np.nextafter(at, np.inf), np.nextafter(at, -np.inf)])
    limits = np.iinfo(dtype)
    steps = [-1025, -1024, -513, -512, -129, -128, -1, 0, 1, 128, 129, 512, 513, 1024, 1025]
    near = (int(edge) + step for edge in edges for step in steps)
    return np.array([value for value in near if limits.min <= value <= limits.max], dtype)


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_the_range_is_found_in_the_values(dtype):
    for bins in 1, 10, 255:
        check(random((31, 97), dtype), bins)
    check(np.linspace(-9, 99, 140_001).astype("int8").astype(dtype))
    check(np.full(5, 3, dtype))
    check(np.zeros(0, dtype))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
@pytest.mark.parametrize(
    "limits",
    [(0, 256), (-0.3, 0.7), (-300, 99.9), (2, 2), *TYPED_RANGES],
)
def test_values_at_and_beside_the_edges_fall_as_in_numpy(dtype, limits):
    for bins in 7, 100:
        edges = np.histogram_bin_edges(np.zeros(0, dtype), bins, limits)
        check(np.concatenate([beside(edges, dtype), hard_keys(500, dtype)]), bins, limits)


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_integers_past_53_bits_are_rounded_only_where_numpy_rounds_them(dtype):
    start = 1_700_000_000_000_000_001
    for limits in (start, start + 10**9), (2.0**53 - 8, 2.0**53 + 8), (2.0**62, 2.0**64):
        edges = np.histogram_bin_edges(np.zeros(0, dtype), 4, limits)
        check(beside(edges, dtype), 4, limits)
        check(beside(edges, dtype), edges)
    exact = np.array([start, start + 1, start + 130, np.iinfo(dtype).max], dtype)
    check(beside(exact, dtype), exact)


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_edges_may_be_uneven_repeated_or_infinite(dtype):
    for edges in [0, 1, 2, 100], [-np.inf, -1.5, 0.1, 0.1, 3, np.inf], [1, 1], [5, 6, 6, 6]:
        finite = np.array(edges)[np.isfinite(edges)]
        check(np.concatenate([beside(finite, dtype), hard_keys(500, dtype)]), edges)
    check(random(100, dtype), [1e30, 1e300])
    check(random(3000, dtype), np.sort(random(77, dtype, seed=1)))


@pytest.mark.parametrize("dtype", ["uint16", "float32", "float64"])
@pytest.mark.parametrize("bins", [256, 320, 3412, 3413, 5119, 5120, 65_536])
def test_any_number_of_bins_counts_a_volume_that_is_mostly_background(dtype, bins):
    a = (random(150_001, "float64") * 65_535).astype(dtype)
    a[random(a.size, "float64", seed=1) < 0.8] = 1000
    check(a, bins, (0, 65_536))


@pytest.mark.parametrize("count", [1, 14, 15, 16, 31, 47])
def test_values_before_and_after_the_aligned_ones_are_counted(dev, count):
    counts, edges = gs.histogram(dev.arange(100, dtype="uint8")[1 : 1 + count], 100, (0, 100))
    assert counts.download().tolist() == [0] + [1] * count + [0] * (99 - count)
    assert edges.download().tolist() == list(range(101))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_values_and_edges_may_have_any_layout(layout):
    a = in_layout(layout, random((6, 50)))
    check(a)
    check(a, in_layout(layout, np.array([0.1, 0.2, 0.7])))


def test_any_byte_but_zero_counts_as_one():
    mask = np.array([0, 1, 2, 255], "uint8").view(bool)
    assert gs.histogram(mask, 2, (0, 1))[0].tolist() == [1, 3]
    counts, edges = gs.histogram(mask, 2)
    assert (counts.tolist(), edges.tolist()) == ([1, 3], [0, 0.5, 1])


def test_a_range_and_edges_may_be_on_the_device(dev):
    a = random(1000)
    there, (counts, edges) = dev.upload(a), np.histogram(a)
    for options in {"range": (gs.min(there), gs.max(there))}, {"bins": dev.upload(edges)}:
        got = gs.histogram(there, **options)
        assert_same(got[0].download(), counts)
        assert_same_bits(got[1].download(), edges)


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        (([1, np.nan],), ValueError, "values range from.*nan.*give a range"),
        (([1, np.inf],), ValueError, "values range from 1 to inf"),
        (([1], 2, (0, np.inf)), ValueError, "range is from 0 to inf, which is not finite"),
        (([1], 2, (3, 2)), ValueError, "from 3 to 2, but its lower end comes first"),
        (([1], 2, (-1e308, 1e308)), ValueError, "float64 cannot hold the edges of 2 bins"),
        ((np.ones(1, "f2"), 5000, (0, 1)), ValueError, "float16 cannot hold the edges of 5000"),
        (([1], 2, (1, 2, 3)), TypeError, "range must be a pair"),
        (([1], 2, ("a", 2)), TypeError, "each end of range must be one number"),
        (([1], 2, (0, 1j)), TypeError, "range cannot be complex128"),
        (([1], 0), ValueError, "bins is 0"),
        (([1], 2**40), ValueError, "from 1 to 268435456"),
        (([1], 2.5), TypeError, "bins must be an integer"),
        (([1], "auto"), NotImplementedError, "'auto' is not supported"),
        (([1], [0, 2, 1]), ValueError, "1 follows 2"),
        (([1], [np.nan, 1]), ValueError, "1 follows nan"),
        (([1], [0]), ValueError, "at least 2 elements"),
        (([1], [[0, 1]]), ValueError, r"shape \(1, 2\)"),
        (([1j],), TypeError, "values cannot be complex128"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, kind, message):
    with pytest.raises(kind, match=message) as caught:
        gs.histogram(*arguments)
    assert isinstance(caught.value, gs.Error)
