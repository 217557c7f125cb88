"""Filters along one axis at a time, against SciPy."""

import os

import numpy as np
import pytest
import scipy.ndimage

import gpushim as gs
from gpushim import ndimage

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
REALS = [*INTEGERS, *["float32", "float64"] * 4]
SHAPES = [(1,), (700,), (20011,), (3, 1), (1, 37), (150, 67), (5, 1301), (301, 9), (2, 3000)]
SHAPES += [(41, 23, 3), (9, 20, 33), (2, 3, 2, 1, 3, 2, 2, 3), (4, 0, 3), (170, 2, 20)]
ROUNDS = int(os.environ.get("GPUSHIM_TEST_ROUNDS", "25"))


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def draw_data(rng, shape, dtype):
    values = rng.uniform(0 if np.dtype(dtype).kind == "u" else -100, 100, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.uniform(-100, 100, shape)
    data = values.astype(dtype)
    return pick(rng, [data, data, np.asfortranarray(data), data[::-1]])


def draw_window(rng):
    size = int(pick(rng, [1, 2, 3, 4, 5, 8, 9, 10, 19, 40, 300]))
    return size, int(rng.integers(-(size // 2), (size + 1) // 2))


def draw_arguments(rng, name, ndim):
    size, origin = draw_window(rng)
    one = {"axis": int(rng.integers(-ndim, ndim)), "mode": pick(rng, MODES)}
    axes = [int(axis) for axis in rng.permutation(ndim)[: rng.integers(1, ndim + 1)]]
    many = {"axes": axes, "mode": [pick(rng, MODES) for _ in axes]}
    sigmas = [pick(rng, [0, 0.4, 1, 2.5, 7]) for _ in axes]
    if name in ("correlate1d", "convolve1d"):
        weights = rng.uniform(-1, 1, size)
        weights = pick(
            rng, [weights, abs(weights), weights + weights[::-1], weights - weights[::-1]]
        )
        return one | {"weights": weights, "origin": origin}
    if name == "gaussian_filter1d":
        return one | {"sigma": pick(rng, [0.3, 1, 4, 40]), "order": int(rng.integers(2))}
    if name.endswith("1d"):
        return one | {"size": size, "origin": origin}
    if name == "gaussian_filter":
        cut = pick(rng, [{}, {"truncate": 2.2}, {"truncate": 0}, {"radius": 3}])
        return many | cut | {"sigma": sigmas, "order": rng.integers(2, size=len(axes))}
    if name == "gaussian_laplace":
        return many | {"sigma": sigmas}
    if name == "gaussian_gradient_magnitude":
        return many | {"sigma": 1.5}
    if name == "uniform_filter":
        sizes, origins = zip(*(draw_window(rng) for _ in axes), strict=True)
        return many | {"size": sizes, "origin": origins}
    return many if name == "laplace" else one | {"mode": [pick(rng, MODES) for _ in range(ndim)]}


def compare(name, data, **arguments):
    with np.errstate(invalid="ignore"):
        expected = getattr(scipy.ndimage, name)(data, **arguments)
    found = getattr(ndimage, name)(data, **arguments)
    note = f"{data.dtype} {data.shape} {arguments}"
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), note
    if found.dtype.kind in "iu" or name.startswith("m"):
        np.testing.assert_array_equal(found, expected, note)
    else:
        scale = max(abs(expected).max(initial=0), 100)
        error = 30 * np.finfo(found.dtype).eps * scale
        np.testing.assert_allclose(found, expected, 0, error, err_msg=note)


LINEAR = ["correlate1d", "convolve1d", "gaussian_filter1d", "gaussian_filter", "sobel", "prewitt"]
LINEAR += ["uniform_filter1d", "uniform_filter", "laplace", "gaussian_laplace"]
EXTREMES = ["minimum_filter1d", "maximum_filter1d"]


@pytest.mark.parametrize("name", [*LINEAR, *EXTREMES, "gaussian_gradient_magnitude"])
def test_random_arguments_give_scipys_result(name):
    rng = np.random.default_rng(list(name.encode()))
    for _ in range(ROUNDS):
        dtype = pick(rng, REALS if name in EXTREMES else [*REALS, "complex64", "complex128"])
        data = draw_data(rng, pick(rng, SHAPES), dtype)
        arguments = draw_arguments(rng, name, data.ndim)
        if data.dtype.kind == "c":
            arguments["cval"] = 2 - 3j
            if "weights" in arguments:
                arguments["weights"] = arguments["weights"] * pick(rng, [1, 0.5 + 2j])
        else:
            arguments["cval"] = pick(rng, [0, 7, 2.5])
            arguments["output"] = pick(rng, [None, None, "float32", "float64", "int16", "int64"])
        output = np.dtype(arguments.get("output") or dtype)
        # What a negative number becomes in these is up to the compiler of SciPy.
        if output in ("uint32", "uint64") and name not in EXTREMES:
            arguments["output"] = "int64"
        # SciPy's running sum rounds, and the square of a term overflows an integer.
        if ("uniform" in name and data.dtype.kind == "f") or "magnitude" in name:
            arguments["output"] = output if output.kind in "fc" else "float64"
        compare(name, data, **arguments)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("shape", [(5000, 1), (7, 3), (1100, 34)])
def test_windows_of_thousands_give_scipys_result(shape, mode):
    rng = np.random.default_rng(1)
    data = rng.integers(-1000, 1000, shape)
    for size in (2049, 2050):
        compare("uniform_filter1d", data.astype("int16"), size=size, axis=0, mode=mode, origin=9)
        compare("maximum_filter1d", data, size=size, axis=0, mode=mode, origin=-1000)
        compare("minimum_filter1d", data.astype("float32"), size=size, axis=0, mode=mode)
    few = data[:200, :2].astype("int32")
    compare("correlate1d", few, weights=rng.random(2100), axis=0, mode=mode)
    for order in (0, 1):
        compare("gaussian_filter1d", few * 1000, sigma=300, order=order, axis=0, mode=mode)


@pytest.mark.parametrize("sigma", [0.5, 1, 1.3, 2, 2.3, 3, 5, 20])
def test_flat_integer_regions_are_truncated_as_in_scipy(sigma):
    levels = np.arange(256, dtype=np.uint8)[:, None, None] * np.ones((3, 3), np.uint8)
    compare("gaussian_filter", levels, sigma=(0, sigma, sigma))
    np.testing.assert_array_equal(ndimage.uniform_filter(levels, (1, 7, 49)), levels)


@pytest.mark.parametrize("order", [2, 3, 6])
def test_higher_derivatives_of_a_gaussian_are_scipys(order):
    compare(
        "gaussian_filter1d", draw_data(np.random.default_rng(0), 99, float), sigma=2, order=order
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("gap", [np.nan, np.inf, float(np.finfo("float32").min)])
@pytest.mark.parametrize(
    ("name", "arguments", "radius"),
    [
        ("gaussian_filter", {"sigma": 1}, 4),
        ("gaussian_laplace", {"sigma": 1}, 4),
        ("uniform_filter", {"size": 5}, 2),
        ("uniform_filter", {"size": 21}, 10),
        ("sobel", {}, 1),
        ("minimum_filter1d", {"size": 11}, 5),
    ],
)
def test_a_gap_spoils_only_the_outputs_within_reach(name, arguments, radius, gap, dtype):
    clean = np.random.default_rng(2).random((40, 90)).astype(dtype)
    spoilt = clean.copy()
    spoilt[15, 30] = gap
    far = np.ones(clean.shape, bool)
    far[15 - radius : 16 + radius, 30 - radius : 31 + radius] = False
    found, expected = (getattr(ndimage, name)(data, **arguments) for data in (spoilt, clean))
    np.testing.assert_array_equal(found[far], expected[far])
    assert not np.isnan(gap) or np.isnan(found[15, 30 + radius])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("weights", [[1, 0, 2], [1, 0, 1], [-1, 0, 1], [1, 0, 0, 0, 1]])
def test_a_weight_of_zero_keeps_a_nan_out(weights, dtype):
    data = np.zeros(9, dtype)
    data[4] = np.nan
    spoilt = np.flatnonzero(np.isnan(ndimage.correlate1d(data, weights)))
    assert spoilt.tolist() == [4 - len(weights) // 2, 4 + len(weights) // 2]


@pytest.mark.parametrize("sigma", [0.6, 1, 2, 3.3, 9])
def test_a_region_of_the_lowest_float_stays_finite(sigma):
    data = np.full((4, 30), np.finfo("float32").min)
    np.testing.assert_allclose(ndimage.gaussian_filter(data, sigma), data, rtol=1e-6)
    np.testing.assert_array_equal(ndimage.uniform_filter(data, 5), data)


def test_derivatives_of_float32_lose_nothing_to_a_large_offset():
    data = (1e6 + np.random.default_rng(3).random(200)).astype("float32")
    for order in (1, 2):
        expected = scipy.ndimage.gaussian_filter1d(data, 2, order=order)
        np.testing.assert_allclose(ndimage.gaussian_filter1d(data, 2, order=order), expected, 1e-5)


@pytest.mark.parametrize("size", [3, 11, 2051])
@pytest.mark.parametrize(("dtype", "base"), [("int64", -(2**62)), ("uint64", 2**63 - 500)])
def test_extremes_keep_64_bit_labels(dtype, base, size):
    labels = np.array([base + int(i) for i in np.random.default_rng(4).permutation(1200)], dtype)
    padded = np.pad(labels, size // 2, constant_values=np.array(base + 601, dtype))
    windows = np.lib.stride_tricks.sliding_window_view(padded, size)
    settings = {"mode": "constant", "cval": base + 601}
    assert (ndimage.maximum_filter1d(labels, size, **settings) == windows.max(1)).all()
    assert (ndimage.minimum_filter1d(labels, size, **settings) == windows.min(1)).all()


def test_masks_and_float16_are_filtered():
    mask = np.random.default_rng(5).random((30, 31)) > 0.8
    compare("maximum_filter1d", mask, size=4)
    compare("gaussian_filter", mask, sigma=1, output="float32")
    halves = (100 * mask).astype("float16")
    expected = scipy.ndimage.gaussian_filter(halves.astype(float), 1)
    np.testing.assert_allclose(ndimage.gaussian_filter(halves, 1), expected, 2e-3, 1e-6)


@pytest.mark.parametrize("name", ["gaussian_filter", "gaussian_laplace", "uniform_filter"])
def test_a_buffer_gives_a_buffer_and_may_be_its_own_output(dev, name):
    data = np.random.default_rng(6).random((12, 13, 14))
    expected = getattr(scipy.ndimage, name)(data, 2)
    with dev.upload(data) as buffer, getattr(ndimage, name)(buffer, 2) as result:
        assert getattr(ndimage, name)(buffer, 2, output=buffer) is buffer
        np.testing.assert_allclose(result.download(), expected, 0, 1e-14)
        np.testing.assert_array_equal(buffer.download(), result.download())


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "words"),
    [
        ("gaussian_filter", {"sigma": -1}, ValueError, "sigma"),
        ("gaussian_filter", {"sigma": np.nan}, ValueError, "sigma"),
        ("gaussian_filter", {"sigma": 1e300}, ValueError, "sigma"),
        ("gaussian_filter", {"sigma": [1, 2, 3]}, RuntimeError, "sigma"),
        ("gaussian_filter", {"sigma": 1, "order": 2**32}, ValueError, "order"),
        ("gaussian_filter", {"sigma": 1, "truncate": -1}, ValueError, "truncate"),
        ("gaussian_filter", {"sigma": 1, "radius": 1.5}, ValueError, "radius"),
        ("gaussian_filter", {"sigma": 1, "axes": (0, -2)}, ValueError, "axes"),
        ("uniform_filter", {"size": 2**40}, RuntimeError, "size"),
        ("uniform_filter", {"origin": 2}, ValueError, "origin"),
        ("uniform_filter", {"cval": 1j}, ValueError, "cval"),
        ("uniform_filter", {"output": np.zeros(3)}, RuntimeError, "output"),
        ("uniform_filter1d", {"size": 0}, RuntimeError, "size"),
        ("correlate1d", {"weights": []}, RuntimeError, "weights"),
        ("correlate1d", {"weights": [1j], "output": np.zeros((3, 4))}, RuntimeError, "output"),
        ("sobel", {"axis": 2}, np.exceptions.AxisError, "axis 2"),
        ("laplace", {"mode": "edge"}, RuntimeError, "mode"),
    ],
)
def test_a_bad_argument_is_named_in_scipys_kind_of_error(name, arguments, kind, words):
    with pytest.raises(kind, match=words) as caught:
        getattr(ndimage, name)(np.ones((3, 4)), **arguments)
    assert isinstance(caught.value, gs.Error)


# The small size keeps this test's own arithmetic checked where there is no GPU.
@pytest.mark.parametrize(
    "shape", [(40, 41, 59), pytest.param((1300, 1290, 1301), marks=pytest.mark.gpu)]
)
def test_a_volume_of_more_than_2_to_the_31_voxels_is_filtered(dev, shape):
    steps = (11, 5, 1)
    line = np.random.default_rng(7).integers(0, 256, np.dot(shape, steps), np.uint8)
    volume = np.lib.stride_tricks.as_strided(line, shape, steps)
    with dev.upload(volume) as source, ndimage.uniform_filter(source, 5) as result:
        for block, corner in [(slice(22), slice(20)), (slice(-22, None), slice(-20, None))]:
            expected = scipy.ndimage.uniform_filter(volume[(block,) * 3], 5)[(corner,) * 3]
            with result[(corner,) * 3] as part:
                np.testing.assert_array_equal(part.download(), expected)


@pytest.mark.parametrize(
    "name", ["gaussian_filter", "gaussian_gradient_magnitude", "uniform_filter"]
)
def test_with_no_axes_to_filter_the_input_is_converted(name):
    data = np.array([[1.75, -2.5]])
    assert getattr(ndimage, name)(data, 3, output="int16", axes=()).tolist() == [[1, -2]]
    assert getattr(ndimage, name)(np.float64(2.5), 3) == 2.5


@pytest.mark.parametrize("sigma", [0.7, 1, 2.5])
def test_smoothing_float32_keeps_the_total_brightness(sigma):
    impulse = np.zeros(41, np.float32)
    impulse[20] = 1
    # The nearest floats to the weights are off by about 1e-8 in all.
    assert abs(ndimage.gaussian_filter(impulse, sigma).sum(dtype=np.float64) - 1) < 1e-9
