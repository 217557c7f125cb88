"""Reductions agree with NumPy, round less than it does, and repeat to the bit."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import gpushim as gs
from arrays import INTEGERS, LAYOUTS, assert_same, in_layout, random

FLOATS = ["float32", "float64"]
NUMBERS = [*INTEGERS, *FLOATS]
# Around a pack, a thread's share and a block's.
LENGTHS = [1, 3, 31, 32, 33, 257, 8192, 65_537, 300_007]

REDUCTIONS = {
    "sum": gs.sum,
    "min": gs.min,
    "max": gs.max,
    "norm": gs.norm,
    "dot": lambda a, **options: gs.dot(a, a, **options),
}
each_reduction = pytest.mark.parametrize("reduce", REDUCTIONS.values(), ids=list(REDUCTIONS))


def assert_exact_results_are_numpys(a, b):
    with np.errstate(invalid="ignore"):
        for ours, numpys in (gs.sum, np.sum), (gs.min, np.min), (gs.max, np.max):
            assert_same(ours(a), numpys(a))
        assert_same(gs.dot(a, b), np.sum(a * b, dtype=a.dtype))


def assert_norm_is_right(a):
    norm = gs.norm(a)
    assert norm.dtype == (a.dtype if a.dtype.kind == "f" else "float64")
    expected = np.sqrt(np.sum(a.astype(np.longdouble) ** 2))
    np.testing.assert_allclose(norm, expected, rtol=4 * np.finfo(norm.dtype).eps)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_values_and_types_are_numpys_at_every_length(dtype):
    for count in LENGTHS:
        # Small whole numbers have the same sums in any order.
        a, b = (
            (random(count, "int8", seed) // 8).astype(dtype)
            if dtype in FLOATS
            else random(count, dtype, seed)
            for seed in (1, 2)
        )
        assert_exact_results_are_numpys(a, b)
        assert_norm_is_right(a)


@pytest.mark.parametrize("dtype", NUMBERS)
@settings(max_examples=15)
@given(data=st.data())
def test_extreme_and_special_values_give_numpys_results(dtype, data):
    if dtype in FLOATS:
        special = [0.0, -0.0, 1.0, -2.5, np.inf, -np.inf, np.nan]
    else:
        special = [0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max]
    shape = data.draw(hnp.array_shapes(min_dims=0, max_dims=3, max_side=7))
    a, b = (data.draw(hnp.arrays(dtype, shape, elements=st.sampled_from(special))) for _ in "ab")
    assert_exact_results_are_numpys(a, b)
    assert_norm_is_right(a)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("value", [-3.0, 3.0, np.nan, -np.nan])
def test_one_odd_element_is_found_wherever_it_is(dtype, value):
    for place in 0, 1, 5, 4097, 20_000, 20_002:
        a = np.ones(20_003, dtype)
        a[place] = value
        assert_exact_results_are_numpys(a, a)


def test_more_elements_than_the_threads_first_shares_are_all_counted():
    a = random(4_500_001, "int64")
    assert_exact_results_are_numpys(a, a)


@pytest.mark.parametrize("true", [1, 255], ids=["numpy", "pillow"])
def test_the_sum_of_a_mask_is_its_count(true):
    mask = random((70, 11), "bool")
    assert_same(gs.sum((mask * np.uint8(true)).view(bool)), np.sum(mask))


def test_float32_sums_are_rounded_once():
    a = (random(1_000_003) - np.float32(0.499)) * 1000
    assert gs.sum(a) == np.float32(math.fsum(a.tolist()))
    assert gs.dot(a, a) == np.float32(math.fsum((a.astype("float64") ** 2).tolist()))


def test_float64_rounding_errors_do_not_pile_up():
    # Adding these one by one is wrong in the eleventh digit.
    assert gs.sum(np.full(1_000_000, 0.1)) == pytest.approx(100_000, rel=1e-15, abs=0)


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_norm_is_right_at_every_scale(dtype):
    limits = np.finfo(dtype)
    lowest = limits.minexp - limits.nmant
    for exponent in [*range(lowest, limits.maxexp - 3, 29), limits.maxexp - 3]:
        three, four, five = np.ldexp(np.array([3, -4, 5], dtype), exponent)
        assert gs.norm([three, four]) == five
    assert gs.norm(np.full(2, limits.max)) == np.inf


@pytest.mark.parametrize("exponent", [-1000, -450, 0, 450, 1000])
def test_a_norm_joins_elements_of_neighbouring_scales(exponent):
    a = 2 * random(1000, "float64")
    expected = math.ldexp(math.sqrt(math.fsum(a * a)), exponent)
    assert gs.norm(np.ldexp(a, exponent)) == pytest.approx(expected, rel=1e-15, abs=0)


@each_reduction
@pytest.mark.parametrize("dtype", ["int8", *FLOATS])
def test_the_bits_are_the_same_on_every_run_and_at_every_address(dev, reduce, dtype):
    a = np.random.default_rng(0).normal(0, 30, 300_007).astype(dtype)
    room, results = dev.empty(len(a) + 3, dtype), set()
    for start in 0, 0, 1, 2, 3:
        view = room[start : start + len(a)]
        view.copy_from(a)
        results.add(reduce(view).download().tobytes())
    assert results == {reduce(a).tobytes()}


def test_the_cpus_bits_do_not_depend_on_its_thread_count(run_python):
    code = """
        import zlib
        a = np.random.default_rng(0).normal(size=1_000_003)
        print(gs.sum(a).hex(), gs.dot(a, a).hex(), gs.norm(a).hex(), zlib.crc32(gs.cumsum(a)))
    """
    one, five = (run_python(code, GPUSHIM_DEVICE="cpu", GPUSHIM_THREADS=n) for n in "15")
    assert (one.returncode, one.stderr) == (0, "")
    assert one.stdout == five.stdout


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_bits_of_its_clean_copy(layout):
    a = in_layout(layout, random((5, 7, 33), "float64") - 0.5)
    clean = np.array(a, "float64", order="C")
    for reduce in REDUCTIONS.values():
        assert reduce(a) == reduce(clean)
    assert gs.dot(a, clean) == gs.dot(clean, clean)


@each_reduction
def test_a_buffer_gives_a_buffer_and_a_host_array_a_scalar(dev, reduce):
    a = random((4, 6), "float32")
    result = reduce(dev.upload(a).T[::2])
    assert isinstance(result, gs.Buffer) and result.shape == ()
    assert isinstance(reduce(a), np.float32)
    assert result.item() == reduce(a.T[::2])


@each_reduction
def test_out_may_be_an_element_of_the_input(dev, reduce):
    a = random(50_000, "float64")
    buf = dev.upload(a)
    reduce(buf, out=buf[7])
    a[7] = reduce(a)
    assert_same(buf.download(), a)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_nothing_sums_to_zero_and_has_no_extremes(dev, dtype):
    a = np.ones((3, 0), dtype)
    for ours, expected in (
        (gs.sum, np.sum(a)),
        (gs.norm, np.linalg.norm(a)),
        (REDUCTIONS["dot"], np.vdot(a, a)),
    ):
        out = dev.upload(np.ones_like(expected))
        assert_same(ours(dev.upload(a), out=out).download(), expected)
    for ours, name in (gs.min, "minimum"), (gs.max, "maximum"):
        with pytest.raises(ValueError, match=rf"{name} of an empty array.*\(3, 0\)"):
            ours(a)


@each_reduction
def test_running_out_of_scratch_changes_nothing(dev, reduce):
    a = random(1000, "float32")
    buf = dev.upload(a)
    try:
        dev.memory_limit = dev.memory_stats().live_bytes
        with pytest.raises(gs.OutOfMemoryError, match="memory limit"):
            reduce(buf, out=buf[0])
    finally:
        dev.memory_limit = None
    assert_same(buf.download(), a)


@each_reduction
def test_an_out_has_one_element_of_a_type_that_holds_the_result(reduce):
    history = np.zeros((2, 3))
    reduce([1.0], out=history[1:, 1:2])
    assert history.tolist() == [[0, 0, 0], [0, 1, 0]]
    with pytest.raises(TypeError, match=r"out is int32, but .* float64"):
        reduce([1.0], out=np.zeros((), "int32"))
    with pytest.raises(ValueError, match=r"out has shape \(2,\)"):
        reduce([1.0], out=np.zeros(2))


def test_a_number_is_reduced_as_an_array_of_it():
    assert gs.max(2**63) == np.uint64(2**63)


def test_the_factors_of_a_dot_product_must_match():
    with pytest.raises(TypeError, match="b is float32, but must be float64"):
        gs.dot(np.ones(3), np.ones(3, "float32"))
    with pytest.raises(ValueError, match=r"b has shape \(3, 2\), but must have shape \(2, 3\)"):
        gs.dot(np.ones((2, 3)), np.ones((3, 2)))
