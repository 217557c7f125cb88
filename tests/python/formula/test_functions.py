"""Each function and operator alone, in every type, beside NumPy."""

import itertools

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES
from numpy_model import CALLS, OPERATORS, assert_right, predict, spell
from samples import draw, edges, pool, seeded

NUMBERS = [
    True,
    0,
    2,
    3,
    -1,
    200,
    300,
    2**31,
    2**63,
    -(2**63),
    0.5,
    -1.0,
    2.0,
    0.1,
    1e300,
    0.1 - 0.3j,
]


def with_arity(arity):
    return [name for name, (count, _) in CALLS.items() if count == arity]


def check(dev, name, *arguments):
    expected = predict(name, arguments)
    operands = dict(zip("abc", arguments, strict=False))
    if expected is None:
        with pytest.raises(gs.Error):
            gs.evaluate(spell(name), device=dev, **operands)
    else:
        got = np.asarray(gs.evaluate(spell(name), device=dev, **operands))
        assert_right(name, arguments, got, expected)


@pytest.mark.parametrize("name", with_arity(1))
def test_a_function_of_one_array(dev, name):
    for dtype in DTYPES:
        sample = draw(seeded(name, dtype), pool(dtype), (300,))
        check(dev, name, np.concatenate([edges(dtype), sample]))


@pytest.mark.parametrize("name", with_arity(2))
def test_a_function_of_two_arrays_of_one_type(dev, name):
    rng = seeded(name)
    for dtype in DTYPES:
        check(dev, name, edges(dtype)[:, None], edges(dtype))
        a, b = draw(rng, pool(dtype), (2, 300))
        check(dev, name, a, b)
        if np.dtype(dtype).kind == "i":  # Else no power or shift is of a valid exponent.
            check(dev, name, a, b & np.iinfo(dtype).max)


@pytest.mark.parametrize("name", ["+", "/", "//", "**", "<<", "|", "<", "==", "hypot", "maximum"])
def test_every_two_types_have_numpys_common_one(dev, name):
    for first, second in itertools.permutations(DTYPES, 2):
        b = edges(second)
        check(dev, name, edges(first)[::3, None], b[b.real >= 0] if name == "**" else b)


@pytest.mark.parametrize("name", [*OPERATORS, "power", "arctan2", "minimum"])
def test_a_python_number_takes_the_type_of_the_array(dev, name):
    rng = seeded(name)
    for dtype, number in itertools.product(DTYPES, NUMBERS):
        arguments = [edges(dtype), number]
        check(dev, name, *(arguments if rng.random() < 0.6 else arguments[::-1]))


@pytest.mark.parametrize("name", with_arity(3))
def test_a_function_of_three(dev, name):
    rng = seeded(name)
    for _ in range(200):
        arrays = [draw(rng, pool(rng.choice(DTYPES)), (50,)) for _ in range(3)]
        check(dev, name, arrays[0], *(rng.choice([x, rng.choice(NUMBERS)]) for x in arrays[1:]))


def test_three_types_are_promoted_together(dev):
    for dtypes in itertools.permutations(
        ["int8", "uint8", "int16", "uint16", "float16", "complex64"], 3
    ):
        check(dev, "clip", *(np.arange(3).astype(dtype) for dtype in dtypes))


@pytest.mark.parametrize(
    "alias",
    "abs conj pow mod asin acos atan atan2 asinh acosh atanh deg2rad rad2deg true_divide".split(),  # noqa: SIM905
)
def test_a_function_has_numpys_other_names(dev, alias):
    a, b, function = np.array([0.25, -0.75, 1.5]), np.array([2.0, 0.5, -3.0]), getattr(np, alias)
    with np.errstate(invalid="ignore"):
        expected = function(*(a, b)[: function.nin])
    got = gs.evaluate(f"np.{alias}({'a, b'[: 3 * function.nin - 2]})", a=a, b=b, device=dev)
    np.testing.assert_allclose(got, expected, rtol=1e-14)


def test_any_byte_but_zero_is_true(dev):
    a = np.array([0, 1, 2, 255], np.uint8).view(bool)
    assert gs.evaluate("a + 0", a=a, device=dev).tolist() == [0, 1, 1, 1]
    assert gs.evaluate("a == b", a=a, b=a[3, ...], device=dev).tolist() == [0, 1, 1, 1]
    assert gs.evaluate("sum(a)", a=a, device=dev) == 3


def test_a_float_that_an_integer_cannot_hold_gives_the_same_on_every_device(dev):
    a = np.array([np.nan, np.inf, -1e30, 300.5, -1.5])
    for source in "float32", "float64":
        got = [gs.evaluate(f"{to}({source}(a))", a=a, device=dev) for to in ("uint8", "int32")]
        assert [x.tolist() for x in got] == [[0, 0, 0, 44, 255], [-(2**31)] * 3 + [300, -1]]
