"""Host arrays that are converted on their way to the device, beside NumPy's astype."""

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, INTEGERS, LAYOUTS, assert_same, in_layout, random


def values_for_both(source, target):
    """More than two blocks' worth, which both types hold."""
    a = random(1100, source)
    if np.dtype(target).kind in "iu" and a.dtype.kind in "iu":
        ours, theirs = np.iinfo(source), np.iinfo(target)
        low, high = max(ours.min, theirs.min), min(ours.max, theirs.max)
        return np.random.default_rng(0).integers(low, high, a.shape, source, endpoint=True)
    if a.dtype.kind in "fc":
        a = a * 127 if np.dtype(target).kind == "u" else a * 255 - 128
    a[::7] = 0
    return a


@pytest.mark.parametrize("source", DTYPES)
def test_every_pair_of_types_converts_as_astype_does(dev, source):
    for target in DTYPES[-2:] if "complex" in source else DTYPES:
        a = values_for_both(source, target)
        with np.errstate(over="ignore"):
            for layout in "c", "big-endian":
                assert_same(dev.upload(in_layout(layout, a), target).download(), a.astype(target))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_converting_store_reaches_a_strided_target_and_nothing_else(dev, layout):
    a = in_layout(layout, random((30, 50, 70), "float64") * 200)
    expected = np.zeros((70, 100, 30), np.uint8)
    buf = dev.upload(expected)
    buf.T[:, ::-2] = expected.T[:, ::-2] = a
    assert_same(buf.download(), expected)


def test_texels_of_three_channels_are_converted(dev):
    a = random((40, 50, 3), "float64")
    assert_same(dev.array(a, dtype="float32", channels=3).download(), a.astype("float32"))


def test_float16_rounds_to_the_nearest_even_at_every_tie(dev):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float64)
    ties = (halves[1:] + halves[:-1]) / 2
    a = np.concatenate([halves, ties, np.nextafter(ties, 0), -np.nextafter(ties, np.inf)])
    assert_same(dev.upload(a, "float16").download().view("u2"), a.astype("float16").view("u2"))


@pytest.mark.parametrize("source", ["int64", "uint64"])
def test_a_long_integer_is_rounded_once(dev, source):
    just_past_a_tie = np.array([2**60 + 2**36 + 1], source)
    assert dev.upload(just_past_a_tie, "float32").item() == 2**60 + 2**37


@pytest.mark.parametrize("target", INTEGERS)
def test_an_integer_type_takes_its_limits_and_nothing_past_them(dev, target):
    limits = np.iinfo(target)
    for source in "int64", "uint64", "float64", "longdouble":
        for value in limits.min - 1, limits.min, limits.max, limits.max + 1:
            if source in INTEGERS and not np.iinfo(source).min <= value <= np.iinfo(source).max:
                continue
            a = np.array([0, value], source)
            if limits.min <= int(a[1]) <= limits.max:
                assert dev.upload(a, target).download().tolist() == [0, int(a[1])]
            else:
                with pytest.raises(gs.ArgumentError, match=f"{target} cannot hold values from"):
                    dev.upload(a, target)


def test_a_fraction_is_dropped_before_the_range_counts(dev):
    assert dev.upload([-0.9, 255.9], "uint8").download().tolist() == [0, 255]


@pytest.mark.parametrize(
    ("last", "words"), [(256, "from 1 to 256"), (-np.inf, "-inf"), (np.nan, "NaN"), (1j, "imag")]
)
def test_a_refusal_for_the_last_element_leaves_the_buffer_as_it_was(dev, last, words):
    a = np.append(np.ones(700_000), last)
    buf = dev.zeros(a.shape, "uint8")
    with pytest.raises(gs.Error, match=words):
        buf[...] = a.astype(a.dtype.newbyteorder())
    assert not buf.download().any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", ["upload", "array"])
@pytest.mark.parametrize("target", ["float16", "float32"])
def test_a_value_that_becomes_infinite_gets_numpys_warning(dev, make, target):
    special = np.array([np.inf, -np.inf, np.nan, 1])
    assert_same(getattr(dev, make)(special, dtype=target).download(), special.astype(target))
    with pytest.warns(RuntimeWarning, match="overflow"):
        stored = getattr(dev, make)(np.array([1, -1e39]), dtype=target)
    assert stored.download().tolist() == [1, -np.inf]
