"""Correlation and ranks in windows of several axes, against SciPy and against NumPy's sort."""

import numpy as np
import pytest
import scipy.ndimage
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

import gpushim as gs
from gpushim import ndimage

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
REALS = ["?", *INTEGERS, "f2", "f4", "f8"]
NUMPY_MODES = {
    "reflect": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "constant": "constant",
}


def any_values(rng, shape, dtype):
    """From the type's whole range, but no NaN."""
    if dtype == "?":
        return rng.random(shape) < 0.5
    bits = rng.integers(0, 256, (*shape, np.dtype(dtype).itemsize), np.uint8)
    values = bits.view(dtype)[..., 0]
    values[np.isnan(values)] = -np.inf if dtype[0] == "f" else 0
    return values


def windows(a, footprint, mode="reflect", cval=0):
    """Each element's members, along a new last axis."""
    margins = [(size // 2, (size - 1) // 2) for size in footprint.shape]
    fill = {"constant_values": np.array(cval, a.dtype)} if mode == "constant" else {}
    padded = np.pad(a, margins, NUMPY_MODES[mode], **fill)
    return sliding_window_view(padded, footprint.shape)[..., footprint]


def ranked(a, rank, footprint, **boundary):
    ordered = np.sort(windows(a, footprint, **boundary))
    return np.where(np.isnan(ordered[..., -1]), ordered[..., -1], ordered[..., rank])


def random_arguments(rng):
    """A shape, a window's shape, and keywords. SciPy reflects far longer windows wrongly."""
    ndim = rng.integers(1, 5)
    shape = rng.integers(2, [70, 40, 12, 6][ndim - 1], ndim)
    axes = rng.permutation(ndim)[: rng.integers(1, ndim + 1)]
    window = rng.integers(1, [40, 8, 5, 4][len(axes) - 1], len(axes))
    window = np.minimum(window, 2 * shape.min())
    least = window.min()
    keywords = {
        "axes": tuple(int(axis - ndim * rng.integers(2)) for axis in axes),
        "mode": str(rng.choice([*NUMPY_MODES, "grid-wrap", "grid-constant", "grid-mirror"])),
        "cval": rng.choice([0, 3, 7.3]),
        "origin": rng.integers(-(least // 2), (least + 1) // 2, len(axes)).tolist(),
    }
    return shape, window, keywords


@pytest.mark.parametrize("name", ["correlate", "convolve"])
def test_sums_are_scipys_to_the_bit_for_random_arguments(name):
    rng = np.random.default_rng(1)
    types = [*INTEGERS, "f4", "f8"]
    for _ in range(200):
        shape, window, keywords = random_arguments(rng)
        a = rng.uniform(-100, 100, shape).astype("i2").astype(rng.choice(["?", *types]))
        weights = rng.normal(size=window) * (rng.random(window) < 0.8)
        keywords["output"] = np.dtype(rng.choice(types))
        expected = getattr(scipy.ndimage, name)(a, weights, **keywords)
        if a.dtype in ("u4", "u8") and expected.dtype.kind != "f":
            continue  # C leaves the cast of such sums to the processor.
        assert_array_equal(getattr(ndimage, name)(a, weights, **keywords), expected, strict=True)


@pytest.mark.parametrize("name", ["minimum", "maximum", "median", "rank", "percentile"])
def test_ranks_are_scipys_for_random_arguments(name):
    rng = np.random.default_rng(2)
    for _ in range(100):
        shape, window, keywords = random_arguments(rng)
        a = rng.uniform(0, 100, shape).astype(rng.choice([*INTEGERS, "f4", "f8"]))
        footprint = rng.random(window) < 0.7
        footprint.flat[-1] = True
        if a.ndim == 1:  # SciPy's own code for one axis ignores holes, and the output's type.
            a, keywords["axes"] = a[None], 1
        if footprint.all() and (name in ("minimum", "maximum") or footprint.size < 3):
            continue
        count = footprint.sum()
        first = {"rank": [rng.integers(-count, count)], "percentile": [rng.uniform(-100, 100)]}
        keywords |= {"footprint": footprint, "output": rng.choice([None, "f8", "i2"])}
        got, expected = (
            getattr(module, name + "_filter")(a, *first.get(name, []), **keywords)
            for module in (ndimage, scipy.ndimage)
        )
        assert_array_equal(got, expected, strict=True)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((35, 21), (3, 3)),
        ((18, 7, 3), (5, 5, 1)),
        ((17, 5, 19), (3, 3, 3)),
        ((2, 33, 6), (1, 3, 9)),
        ((1100,), (7,)),
        ((2, 90), (1, 34)),
        ((9, 21), (4, 8)),
        ((9, 21), (3, 11)),
        ((1, 2, 3), (5, 5, 15)),
    ],
)
def test_ranks_are_exact_over_the_whole_range_of_every_type(dev, dtype, shape, size):
    rng = np.random.default_rng(3)
    footprint = np.ones(size, bool)
    for mode in NUMPY_MODES:
        a = any_values(rng, shape, dtype)
        boundary = {"mode": mode, "cval": a.flat[0].item()}
        if mode == "wrap":
            a = rng.choice(a.flat[:3], shape)
        for rank in footprint.size // 2, 1:
            got = ndimage.rank_filter(dev.upload(a), rank, size, **boundary).download()
            assert_array_equal(got, ranked(a, rank, footprint, **boundary), strict=True)


@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_labels_that_one_double_would_confuse_stay_apart(dtype):
    top = int(np.iinfo(dtype).max)
    a = top - np.random.default_rng(4).integers(0, 9, (9, 11)).astype(dtype)
    cross = scipy.ndimage.generate_binary_structure(2, 1)
    boundary = {"mode": "constant", "cval": top - 4}
    for function, rank in (ndimage.minimum_filter, 0), (ndimage.maximum_filter, 4):
        got = function(a, footprint=cross, **boundary)
        assert_array_equal(got, ranked(a, rank, cross, **boundary), strict=True)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    "size", [(3, 3, 3), (1, 5, 5), (3, 1, 3), (2, 2, 3), (3, 5, 5), (1, 1, 33)]
)
def test_a_nan_gives_nan_just_where_the_footprint_reaches_it(dtype, size):
    a = np.random.default_rng(5).normal(size=(9, 12, 14)).astype(dtype)
    a[4, 5, 6], a[0, 11, 0], a[8, 1, 12], a[8, 9, 3] = np.nan, -np.nan, np.inf, -np.inf
    box = np.ones(size, bool)
    assert_array_equal(ndimage.median_filter(a, size), ranked(a, box.size // 2, box))
    box.flat[1] = False
    assert_array_equal(ndimage.minimum_filter(a, footprint=box), ranked(a, 0, box))
    assert_array_equal(ndimage.maximum_filter(a, footprint=box), ranked(a, -1, box))
    with np.errstate(invalid="ignore"):
        sums = windows(a.astype(float), box).sum(axis=-1)
    assert_allclose(ndimage.correlate(a, box, float), sums, atol=1e-13)


@pytest.mark.parametrize(("shape", "size"), [((12, 13, 18), 15), ((3000,), 1001)])
def test_large_windows_give_the_median(shape, size):
    a = np.random.default_rng(6).normal(size=shape).astype("f4")
    assert_array_equal(ndimage.median_filter(a, size), scipy.ndimage.median_filter(a, size))


@pytest.mark.parametrize("shape", [(67, 401, 311), (1701, 1651, 3), (8_400_001,)])
def test_an_array_of_several_boxes_has_no_seams(shape):
    """Where values rise evenly, each is the median and the mean of its neighbours."""
    rising = np.arange(np.prod(shape)).reshape(shape)
    axes = range(min(2, len(shape)))
    inside = (slice(1, -1),) * len(axes)
    out = ndimage.median_filter(rising, 3, axes=axes)
    assert np.array_equal(out[inside], rising[inside])
    corners = np.zeros([3] * len(axes))
    corners.flat[[0, -1]] = 0.5
    out.fill(-1)
    ndimage.correlate(rising, corners, out, axes=axes)
    assert np.array_equal(out[inside], rising[inside])


def test_eight_axes_are_filtered():
    rng = np.random.default_rng(8)
    a, weights = rng.random((2, 3) * 4), rng.random((2,) * 8)
    assert_array_equal(ndimage.convolve(a, weights), scipy.ndimage.convolve(a, weights))
    assert_array_equal(ndimage.median_filter(a, 2), ranked(a, 128, weights > -1))


@pytest.mark.parametrize("name", ["correlate", "convolve"])
@pytest.mark.parametrize("types", ["DD", "Dd", "dD", "FF", "Ff", "BF"])
def test_complex_sums_are_scipys(name, types):
    rng = np.random.default_rng(9)
    a, weights = (rng.uniform(0, 9, (*shape, 2)).view("D")[..., 0] for shape in [(7, 41), (2, 3)])
    a, weights = (
        (x if t in "FD" else x.real).astype(t) for x, t in zip((a, weights), types, strict=True)
    )
    keywords = {"mode": "constant", "cval": 2 - 3j if types[0] in "FD" else 2}
    expected = getattr(scipy.ndimage, name)(a, weights, **keywords)
    tolerance = 4 * np.finfo(expected.dtype).eps * np.abs(expected).max()
    got = getattr(ndimage, name)(a, weights, **keywords)
    assert_allclose(got, expected, rtol=0, atol=tolerance, strict=True)


def test_float16_is_summed_in_doubles_and_rounded_once():
    rng = np.random.default_rng(10)
    a, weights = rng.normal(size=(9, 40)).astype("f2"), rng.normal(size=(3, 4))
    expected = scipy.ndimage.correlate(a.astype(float), weights).astype("f2")
    assert_array_equal(ndimage.correlate(a, weights), expected, strict=True)


def test_weights_in_small_units_count():
    got = ndimage.correlate(np.ones((4, 4)), np.full((2, 2), 2.0**-70))
    assert_array_equal(got, 2.0**-68)


def test_weights_of_zero_give_zeros():
    assert_array_equal(ndimage.correlate(np.full((4, 4), np.nan), np.zeros((2, 2))), 0)


def test_a_mask_whose_true_is_255_counts_as_ones():
    mask = np.array([[255, 0, 1, 255]], np.uint8).view(bool)
    assert ndimage.correlate(mask, [[1, 1]], int).tolist() == [[2, 1, 1, 2]]
    assert ndimage.median_filter(mask, 3, output=int).tolist() == [[1, 1, 1, 1]]


@pytest.mark.parametrize(
    ("dtype", "cval", "expected"),
    [("u1", -1, 0), ("u1", np.inf, 255), ("i1", -3.7, -3), ("i8", -np.inf, -(2**63)), ("?", 9, 1)],
)
def test_a_cval_that_an_integer_cannot_hold_ranks_as_the_nearest_that_it_can(dtype, cval, expected):
    got = ndimage.median_filter(np.ones((1, 1), dtype), 3, mode="constant", cval=cval)
    assert got.item() == expected


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1, 1)])
def test_arrays_of_one_element_or_none_come_back_as_they_are(shape):
    a = np.full(shape, 5.0)
    assert_array_equal(ndimage.median_filter(a, 3), a, strict=True)
    assert_array_equal(ndimage.correlate(a, np.ones((1,) * a.ndim)), a, strict=True)


def test_a_strided_buffer_is_filtered_in_place_with_a_footprint_on_the_device(dev):
    a = np.random.default_rng(11).random((20, 30), np.float32)
    cross = scipy.ndimage.generate_binary_structure(2, 1)
    on_device = dev.upload(a)
    part = on_device.T[::-2]
    assert ndimage.median_filter(part, footprint=dev.upload(cross), output=part) is part
    a.T[::-2] = scipy.ndimage.median_filter(a.T[::-2], footprint=cross)
    assert_array_equal(on_device.download(), a)


def test_size_is_ignored_beside_a_footprint_with_a_warning():
    with pytest.warns(UserWarning, match="ignoring size") as caught:
        got = ndimage.median_filter([1, 9, 2, 8, 3], 5, [1, 0, 1])
    assert got.tolist() == [9, 2, 9, 3, 8]
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        ({}, "footprint or size"),
        ({"size": 3, "mode": ["wrap", "wrap"]}, "sequence of modes"),
        ({"size": (3, 3, 3)}, "size"),
        ({"size": 3, "origin": 2}, "origin"),
        ({"size": 10**6}, "size"),
        ({"footprint": np.zeros((3, 3))}, "footprint"),
        ({"footprint": np.ones(3)}, "footprint"),
        ({"size": 3, "mode": "constant", "cval": np.nan}, "cval"),
    ],
)
def test_a_bad_argument_is_named_and_the_output_is_left_alone(keywords, named):
    out = np.full((4, 4), 7)
    with pytest.raises(RuntimeError, match=named) as caught:
        ndimage.median_filter(np.ones((4, 4), int), output=out, **keywords)
    assert isinstance(caught.value, gs.ArgumentError)
    assert_array_equal(out, 7)
