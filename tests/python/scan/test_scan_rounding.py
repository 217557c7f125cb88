"""Running sums of floats repeat to the bit, and step only as their terms do."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same
from native import ROOT

TILE_BYTES = 32768
# Past a second level of a GPU's tiles, and past four of the CPU's chunks.
COUNT = 270_001

SOURCE = """
#include <kernels/scan/scan_tree.cuh>

#define KERNEL(name, T) \\
    __global__ void name(const T *from, T *to, int64_t count, bool exclusive, void *nodes) { \\
        scan_tile(from, to, count, exclusive, tree(nodes)); \\
    }
KERNEL(float32, float)
KERNEL(float64, double)
"""

each_float = pytest.mark.parametrize("dtype", ["float32", "float64"])


@pytest.fixture(scope="module", params=["built in", "the GPU's on the CPU"])
def cumsum(dev, request):
    """Gives a function like gs.cumsum, from a Buffer into a Buffer."""
    if request.param == "built in":
        yield gs.cumsum
        return
    if dev.kind != "cpu":
        pytest.skip("a GPU has this code built in")

    def run(a, out, exclusive):
        tiles = -(-a.nbytes // TILE_BYTES)
        with module.kernel(a.dtype.name) as kernel:
            kernel(a, out, len(a), exclusive, dev.zeros(2 * tiles, "u8"), grid=tiles, block=256)
        return out

    with dev.compile(SOURCE, ["-O1"], [ROOT]) as module:
        yield run


@pytest.fixture
def sums_of(dev, cumsum):
    def run(a, exclusive=False):
        return cumsum(dev.upload(a), dev.empty(len(a), a.dtype), exclusive=exclusive).download()

    return run


def assert_same_bits(got, expected):
    assert_same(got.view(f"u{got.itemsize}"), expected.view(f"u{got.itemsize}"))


def with_gaps(a, rng):
    """Puts in runs of zeros, from single ones to several tiles."""
    for length in 1, 3, 40, 1500, 20_000:
        for start in rng.integers(0, len(a), len(a) // (8 * length)):
            a[start : start + length] = 0
    return a


def near_half_a_unit(rng, count, info):
    """Each term is about the least that can move the sum, so every rounding shows."""
    return np.append(1, info.eps * rng.random(count - 1) ** 4)


WEIGHTS = {
    "skewed": lambda rng, count, info: rng.random(count) ** 8,
    "any size": lambda rng, count, info: 2 ** rng.uniform(info.minexp - 30, 100, count),
    "growing": lambda rng, count, info: 2 ** (np.linspace(-90, 0, count) + 70 * rng.random(count)),
    "denormal": lambda rng, count, info: info.smallest_subnormal * rng.integers(0, 500, count),
    "faint": near_half_a_unit,
    "rare": lambda rng, count, info: rng.random(count) * (rng.random(count) < 0.01),
}


def weights(kind, dtype, count=COUNT):
    rng = np.random.default_rng(count)
    return with_gaps(WEIGHTS[kind](rng, count, np.finfo(dtype)).astype(dtype), rng)


def assert_steps_follow_terms(sums, a):
    steps = np.sign(np.diff(sums, prepend=0))
    assert np.flatnonzero((steps != 0) & (steps != np.sign(a))).size == 0


def assert_accurate(sums, a):
    """float32 is rounded once. The CPU adds 65536 terms of float64 in turn."""
    exact, sizes = np.cumsum(a, dtype=np.longdouble), np.cumsum(abs(a), dtype=np.longdouble)
    allowed = np.spacing(abs(sums)).astype(np.longdouble) / 2 + sizes * 2**-37
    assert np.flatnonzero(~(abs(sums - exact) <= allowed)).size == 0


@each_float
@pytest.mark.parametrize("kind", WEIGHTS)
def test_no_step_goes_against_its_term_and_a_zero_makes_none(sums_of, kind, dtype):
    a = weights(kind, dtype)
    signs = np.random.default_rng(0).choice(np.array([-1, 1], dtype), len(a))
    for terms in a, -a, a * signs:
        sums = sums_of(terms)
        assert_steps_follow_terms(sums, terms)
        assert_accurate(sums, terms)


def test_that_holds_with_three_levels_of_tiles(sums_of):
    a = weights("skewed", "float64", 1060 * TILE_BYTES // 8 + 1)
    sums = sums_of(a)
    assert_steps_follow_terms(sums, a)
    assert_accurate(sums, a)


@each_float
def test_a_search_in_the_sums_never_picks_a_weight_of_zero(sums_of, dtype):
    a = weights("skewed", dtype)
    sums = sums_of(a)
    draws = np.append(0, sums[sums < sums[-1]]).astype(dtype)
    assert a[gs.searchsorted(sums, draws, side="right")].all()


@each_float
def test_the_bits_depend_on_nothing_but_the_terms_so_far(dev, cumsum, sums_of, dtype):
    a = weights("skewed", dtype)
    expected, tile = sums_of(a), TILE_BYTES // a.itemsize
    for count in 1, 33, tile // 8 + 1, tile - 1, tile, tile + 1, 32 * tile, 32 * tile + 1, COUNT:
        assert_same_bits(sums_of(a[:count]), expected[:count])
    assert_same_bits(sums_of(a, exclusive=True), np.append(a.dtype.type(0), expected[:-1]))
    for source, target in (1, 0), (0, 1):
        padded, room = dev.upload(np.pad(a, (source, 0))), dev.zeros(COUNT + 2, dtype)
        cumsum(padded[source:], room[target : target + COUNT], exclusive=False)
        assert_same_bits(room.download(), np.pad(expected, (target, 2 - target)))
    own = dev.upload(a)
    assert_same_bits(cumsum(own, own, exclusive=False).download(), expected)


@each_float
@pytest.mark.parametrize("place", [0, 4095, 8192, 140_000, COUNT - 10_000])
def test_an_infinity_or_a_nan_reaches_only_the_sums_from_it_on(sums_of, place, dtype):
    all_ones = np.array(-1, f"i{np.dtype(dtype).itemsize}").view(dtype)
    for first, second in (np.inf, -np.inf), (all_ones, np.inf), (np.finfo(dtype).max,) * 2:
        a = np.ones(COUNT, dtype)
        a[place], a[place + 9000] = first, second
        with np.errstate(all="ignore"):
            assert_same(sums_of(a), np.cumsum(a))


def test_float32_terms_that_cancel_do_not_overflow_on_the_way(sums_of):
    a = np.resize(np.finfo("float32").max * np.array([-1, 1, 1, -1], "float32"), COUNT + 1)[1:]
    a[0] = 0
    assert_same(sums_of(a), np.cumsum(a))


@each_float
def test_negative_zeros_add_up_to_negative_zero(sums_of, dtype):
    assert np.signbit(sums_of(np.full(COUNT, -0.0, dtype))).all()


def test_the_number_of_threads_has_no_say(run_python):
    code = """
    import hashlib
    a = np.random.default_rng(0).standard_normal(1_000_003)
    for terms in a, a.astype("float32"):
        print(hashlib.sha256(gs.cumsum(terms)).hexdigest())
    """
    one, five = (run_python(code, GPUSHIM_DEVICE="cpu", GPUSHIM_THREADS=n) for n in "15")
    assert len(one.stdout.split()) == 2 and one.stdout == five.stdout


@pytest.mark.gpu
@each_float
def test_a_gpu_full_of_tiles_gives_the_same_bits_each_time(dev, dtype):
    a = weights("skewed", dtype, 1 << 24)
    buf = dev.upload(a)
    first = gs.cumsum(buf).download()
    assert_steps_follow_terms(first, a)
    for _ in range(10):
        assert_same_bits(gs.cumsum(buf).download(), first)
