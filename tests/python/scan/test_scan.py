"""Running sums and differences agree with NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import gpushim as gs
from arrays import INTEGERS, LAYOUTS, WRITABLE_LAYOUTS, assert_same, in_layout, random, zeros_in

FLOATS = ["float32", "float64"]
NUMBERS = [*INTEGERS, *FLOATS]
# Around a difference's tiles, for 8 bytes and for 1, and the CPU's chunks.
LENGTHS = [0, 1, 2, 1023, 2048, 2049, 16384, 16385, 65536, 65537, 200_003]


def exact(count, dtype):
    """Floats are small whole numbers, whose sums are the same in any order."""
    return random(count, "int8").astype(dtype) if dtype in FLOATS else random(count, dtype)


def exclusive_sums(a, dtype=None):
    sums = np.cumsum(a, dtype=dtype)
    return np.concatenate([np.zeros(1, sums.dtype), sums])[:-1]


def adjacent(a):
    return np.concatenate([a[:1], np.diff(a)], dtype=a.dtype.name)


# Each with its reference, for which `dtype` is that of running sums.
OPERATIONS = {
    "cumsum": (gs.cumsum, lambda a, dtype=None: np.cumsum(a, dtype=dtype)),
    "exclusive": (lambda a, **options: gs.cumsum(a, exclusive=True, **options), exclusive_sums),
    "diff": (gs.diff, lambda a, dtype=None: np.diff(a)),
    "diff-2": (lambda a, **options: gs.diff(a, 2, **options), lambda a, dtype=None: np.diff(a, 2)),
    "adjacent": (gs.adjacent_difference, lambda a, dtype=None: adjacent(a)),
}
each_operation = pytest.mark.parametrize(
    ("ours", "numpys"), OPERATIONS.values(), ids=list(OPERATIONS)
)


@each_operation
@pytest.mark.parametrize("dtype", NUMBERS)
def test_values_and_types_are_numpys_at_every_length(dev, ours, numpys, dtype):
    for count in LENGTHS:
        a = exact(count, dtype)
        assert_same(ours(dev.upload(a)).download(), numpys(a))


@pytest.mark.parametrize("dtype", NUMBERS)
@settings(max_examples=15)
@given(data=st.data())
def test_extreme_and_special_values_give_numpys_results(dtype, data):
    if dtype in FLOATS:
        special = [0.0, -0.0, 1.0, -2.5, np.inf, -np.inf, np.nan]
    else:
        special = [0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max]
    a = data.draw(hnp.arrays(dtype, st.integers(0, 70), elements=st.sampled_from(special)))
    with np.errstate(invalid="ignore"):
        for ours, numpys in OPERATIONS.values():
            assert_same(ours(a), numpys(a))


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_leading_negative_zero_keeps_its_sign(dtype):
    a = np.array([-0.0, -0.0, 0.0], dtype)
    assert np.signbit(gs.cumsum(a)).tolist() == [True, True, False]
    assert np.signbit(gs.adjacent_difference(a)).tolist() == [True, False, False]
    assert not np.signbit(gs.cumsum(a, exclusive=True)[0])


@pytest.mark.parametrize("true", [1, 255], ids=["numpy", "pillow"])
def test_running_sums_of_a_mask_count_it(true):
    mask = random(70_001, "bool")
    assert_same(gs.cumsum((mask * np.uint8(true)).view(bool)), np.cumsum(mask))


@pytest.mark.parametrize("dtype", FLOATS)
def test_rounding_errors_do_not_pile_up(dtype):
    a = random(1_000_003, dtype)
    expected = np.cumsum(a, dtype=np.longdouble)
    assert np.max(np.abs(gs.cumsum(a) / expected - 1)) < 200 * np.finfo(dtype).eps


@pytest.mark.parametrize("n", [0, 1, 2, 3, 4, np.int8(5), 5000, 2**62])
@pytest.mark.parametrize("dtype", ["uint16", "float64"])
def test_a_difference_of_any_order_is_numpys(dtype, n):
    a = random(5000, dtype)
    assert_same(gs.diff(a, n), np.diff(a, n) if n < len(a) else a[:0])


@each_operation
@pytest.mark.parametrize("dtype", ["uint8", "float32", "int64"])
def test_either_end_may_start_at_any_element(dev, ours, numpys, dtype):
    a = exact(30_000, dtype)
    buf, room = dev.upload(a), dev.empty(len(a) + 2, dtype)
    for skipped, start in (1, 0), (0, 1), (3, 1):
        room.fill(7)
        expected, result = np.full(room.shape, 7, dtype), numpys(a[skipped:], dtype)
        expected[start : start + len(result)] = result
        ours(buf[skipped:], out=room[start : start + len(result)])
        assert_same(room.download(), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_host_array_of_any_layout_gives_a_host_array(layout):
    a = in_layout(layout, random(1001, "int16"))
    for ours, numpys in OPERATIONS.values():
        assert_same(ours(a), numpys(a))


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
def test_out_may_have_any_layout(layout):
    a = random(1001, "int16")
    for ours, numpys in OPERATIONS.values():
        out = zeros_in(layout, numpys(a))
        assert ours(a, out=out) is out
        assert_same(out, numpys(a))


@each_operation
@pytest.mark.parametrize("dtype", NUMBERS)
def test_the_input_may_take_the_result(dev, ours, numpys, dtype):
    a = exact(140_001, dtype)
    buf, expected = dev.upload(a), numpys(a, dtype)
    assert_same(ours(buf, out=buf[: len(expected)]).download(), expected)


@each_operation
@pytest.mark.parametrize(
    ("source", "target"),
    [
        (np.s_[:-5], np.s_[5:]),
        (np.s_[5:], np.s_[:]),
        (np.s_[:], np.s_[::-1]),
        (np.s_[::2], np.s_[:]),
        (np.s_[::-3], np.s_[::-3]),
    ],
    ids=str,
)
def test_out_may_overlap_the_input_in_any_way(dev, ours, numpys, source, target):
    a = random(140_001, "int32")
    buf, result = dev.upload(a), numpys(a[source], a.dtype)
    ours(buf[source], out=buf[target][: len(result)])
    a[target][: len(result)] = result
    assert_same(buf.download(), a)


def test_sums_may_widen_over_their_own_input():
    sums = random(140_000, "int64")
    a = sums.view("int32")[: len(sums)]
    expected = np.cumsum(a)
    assert_same(gs.cumsum(a, out=sums), expected)


def test_a_scan_in_place_takes_no_copy(dev):
    buf = dev.upload(np.ones(1 << 20, "int32"))
    try:
        dev.memory_limit = dev.memory_stats().live_bytes + buf.nbytes // 16
        gs.cumsum(buf, out=buf)
    finally:
        dev.memory_limit = None
    assert_same(buf.download(), np.arange(1, len(buf) + 1, dtype="int32"))


@each_operation
@pytest.mark.parametrize("step", [1, -2])
def test_running_out_of_scratch_at_any_point_leaves_the_input_whole(dev, ours, numpys, step):
    a = random(10_000, "int64")
    buf, expected = dev.upload(a), numpys(a[::step])
    view, refusals = buf[::step], 0
    try:
        for spare in range(0, 4 * a.nbytes, a.nbytes // 4):
            dev.memory_limit = dev.memory_stats().live_bytes + spare
            try:
                ours(view, out=view[: len(expected)])
                break
            except gs.OutOfMemoryError as error:
                assert "memory limit" in str(error)
                refusals += 1
            assert_same(buf.download(), a)
    finally:
        dev.memory_limit = None
    assert refusals > 0
    assert_same(view.download()[: len(expected)], expected)


def test_work_is_queued_in_the_order_of_its_stream(dev):
    with dev.stream(non_blocking=True) as stream:
        buf = dev.empty(100_000, "int32", stream=stream)
        buf.fill(3, stream=stream)
        sums = gs.cumsum(buf, stream=stream)
        steps = gs.diff(sums, stream=stream)
        buf.close()
        sums.close()
        assert_same(steps.download(), np.full(99_999, 3))


def test_other_shapes_are_refused_by_name():
    for a, shape in (np.ones((2, 3)), r"\(2, 3\)"), (1.0, r"\(\)"):
        with pytest.raises(ValueError, match=f"{shape}.*one-dimensional"):
            gs.adjacent_difference(a)
    with pytest.raises(ValueError, match=r"no axis -1 in shape \(\)"):
        gs.diff(1.0)


@each_operation
def test_an_unfit_out_is_refused_and_left_as_it_was(ours, numpys):
    a = np.arange(5, dtype="int32")
    fit = np.zeros_like(numpys(a))
    for out, error, message in (
        (np.zeros(9, fit.dtype), ValueError, r"out has shape \(9,\)"),
        (fit.astype("float32"), TypeError, "out is float32, but must be int"),
        (in_layout("read-only", fit), ValueError, "read-only"),
    ):
        with pytest.raises(error, match=message):
            ours(a, out=out)
        assert not out.any()


@pytest.mark.parametrize(
    ("n", "error", "message"),
    [(-1, ValueError, "-1.*negative"), (1.5, TypeError, "1.5"), ((1, 2), TypeError, "one integer")],
)
def test_an_order_that_is_no_count_is_refused(n, error, message):
    with pytest.raises(error, match=message):
        gs.diff([1, 2, 3], n)
