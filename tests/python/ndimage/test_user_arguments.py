"""Masks, arrays in place of numbers, and bad arrays, as they come from code written for SciPy."""

import numpy as np
import pytest
import scipy.ndimage

import gpushim as gs
from gpushim import ndimage

A = np.random.default_rng(0).random((6, 7, 9)) * 100


@pytest.mark.parametrize("data", [A > 50, A[0] > 50, (A // 30).astype(np.uint8)])
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("sobel", ()),
        ("prewitt", (0,)),
        ("laplace", ()),
        ("uniform_filter", (2,)),
        ("gaussian_filter", (0.7,)),
        ("gaussian_laplace", (0.7,)),
    ],
)
def test_a_bool_result_is_scipys(name, arguments, data):
    expected = getattr(scipy.ndimage, name)(data, *arguments, output=bool).view(np.uint8) != 0
    result = getattr(ndimage, name)(data, *arguments, output=bool)
    assert np.array_equal(result.view(np.uint8), expected)


def test_the_edges_of_a_mask_are_where_its_slope_is_not_zero():
    mask = gs.device().upload(A > 50)
    ndimage.sobel(mask[::-1], output=mask[::-1])
    assert np.array_equal(mask.download(), scipy.ndimage.sobel((A > 50) * 1.0) != 0)


@pytest.mark.parametrize("wrap", [np.array, lambda x: gs.device().upload(np.array(x))])
@pytest.mark.parametrize(
    ("name", "numbers", "others"),
    [
        ("gaussian_filter", {"sigma": 1.5, "truncate": 2}, {}),
        ("gaussian_filter1d", {"sigma": 2}, {}),
        ("gaussian_laplace", {"sigma": 0.8}, {}),
        ("gaussian_gradient_magnitude", {"sigma": 0.8}, {}),
        ("uniform_filter", {"size": 3.0}, {}),
        ("percentile_filter", {"percentile": 30.5}, {"size": 3}),
    ],
)
def test_an_array_with_no_axes_is_a_number(name, numbers, others, wrap):
    arrays = {key: wrap(value) for key, value in numbers.items()}
    expected = getattr(scipy.ndimage, name)(A, **numbers, **others)
    assert np.allclose(getattr(ndimage, name)(A, **arrays, **others), expected, 0, 1e-10)


@pytest.mark.parametrize(
    ("name", "keywords", "culprit"),
    [
        ("sobel", {"input": A.astype(object)}, "input"),
        ("zoom", {"input": A.astype(object), "zoom": 2}, "input"),
        ("sobel", {"output": object}, "output"),
        ("sobel", {"cval": 1j}, "cval"),
        ("shift", {"shift": 1, "output": 3}, "output"),
        ("correlate1d", {"weights": "a"}, "weights"),
        ("median_filter", {"footprint": "a"}, "footprint"),
        ("minimum_filter", {"footprint": np.ones((3, 3))}, "footprint"),
        ("map_coordinates", {"coordinates": [[1, 2], [1], [2]]}, "coordinates"),
        ("affine_transform", {"matrix": None}, "matrix"),
        ("affine_transform", {"matrix": [1, 1, 1], "output_shape": (-1, 2, 3)}, "output_shape"),
    ],
)
def test_a_bad_array_is_named_in_scipys_kind_of_error(name, keywords, culprit):
    keywords = {"input": A} | keywords
    with pytest.raises((RuntimeError, TypeError, ValueError)) as theirs:
        getattr(scipy.ndimage, name)(**keywords)
    with pytest.raises(theirs.type, match=f"^{culprit}") as ours:
        getattr(ndimage, name)(**keywords)
    assert isinstance(ours.value, gs.Error)
