"""Reductions beside NumPy's types, and exact or long-double values."""

import hashlib
import itertools
import math
import warnings

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, assert_same, random
from numpy_model import agree
from samples import Placed, draw, edges, pool, seeded

EXTREMES = ["min", "max", "argmin", "argmax"]
NAMES = ["sum", "prod", "mean", "var", "std", "norm", "any", "all", *EXTREMES]

# Each way in which a device shares the lines out.
SHARINGS = {
    "one long line": ((150_001,), None),
    "a few long lines": ((3, 70_003), 1),
    "many short lines": ((20_011, 3), 1),
    "lines of a few registers": ((67, 1031), 1),
    "lines of under a warp": ((1300, 37), 1),
    "a few long columns": ((70_003, 3), 0),
    "columns of over half a warp": ((9001, 17), 0),
    "long columns, wider than a register": ((301, 523), 0),
    "many short columns": ((3, 20_011), 0),
    "the middle axis": ((7, 301, 33), 1),
    "the axes around the middle": ((61, 7, 211), (0, 2)),
    "every other axis": ((5, 19, 7, 41), (0, 2)),
}


def norm(a, axis, keepdims):
    a = a if a.dtype.kind in "fc" else a.astype(float)
    return np.sqrt(np.sum(abs(a) ** 2, axis, keepdims=keepdims))


def position(name):
    """Over several axes, a position counts through them in C order."""

    def find(a, axis, keepdims):
        axes = sorted(np.arange(a.ndim)[... if axis is None else list(np.ravel(axis))])
        moved = np.moveaxis(a, axes, range(len(axes)))
        lines = moved.reshape(math.prod(moved.shape[: len(axes)]), *moved.shape[len(axes) :])
        found = getattr(np, name)(lines, 0)
        return np.expand_dims(found, tuple(axes)) if keepdims else found

    return find


MODELS = {name: position(name) if "arg" in name else getattr(np, name, norm) for name in NAMES}


def model(name, a, axis, **options):
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return np.asarray(MODELS[name](a, axis=axis, **{"keepdims": False, **options}))


def write(name, axis, operand="a", **options):
    given = "".join(f", {option}={value}" for option, value in options.items())
    return f"{name}({operand}, axis={axis}{given})"


@np.errstate(all="ignore")
def assert_reduced(got, name, a, axis, **options):
    """Floats are added up in float64, and the result is rounded once."""
    expected, text = model(name, a, axis, **options), f"{write(name, axis, **options)}, {a.dtype}"
    assert (got.dtype.name, got.shape) == (expected.dtype.name, expected.shape), text
    if name in EXTREMES or got.dtype.kind not in "fc":
        ties = np.isnan(got) & np.isnan(expected)
        assert (ties | agree(got, expected, signed_zeros=False)).all(), text
        return
    dtype = options.pop("dtype", None)
    a = a.astype(dtype) if dtype and name in ("sum", "prod") else a
    wide = a.astype("D").astype("G") if a.dtype.kind == "c" else a.astype("d").astype("g")
    if name in ("var", "std"):  # So that the mean's own rounding does not count.
        wide = wide - model("mean", wide, axis, keepdims=True)
    true = model(name, wide, axis, **options)
    size = model(name, abs(wide), axis, **options) if name in ("sum", "mean") else abs(true)
    length = a.size / max(got.size, 1)
    # A product's errors all add up. The others add in runs of a few thousand at most.
    steps = 4 + (2 * length if name == "prod" else min(length, 64))
    limits = np.finfo(got.dtype)
    allowed = abs(true) * limits.eps / 2 + size * steps * 2.0**-53 + limits.smallest_subnormal
    is_close = abs(got - true) <= allowed * math.sqrt(2 if got.dtype.kind == "c" else 1)
    assert (is_close | agree(got, true.astype(got.dtype)) | np.isnan(got) & np.isnan(true)).all(), (
        text
    )


def values_for(name, shape, dtype, seed=0):
    """Values on which the result depends, all of them, and which tie where that matters."""
    a, kind = random(shape, dtype, seed), np.dtype(dtype).kind
    if name in ("any", "all"):
        is_rare = random(shape, "float32", seed) < 1 / max((*shape, 2))
        return (is_rare == (name == "any")).astype(dtype)
    if name == "prod" and kind != "b":
        return np.asarray(a | 1 if kind in "iu" else 1 + (a - a.dtype.type(0.5)) / 512)
    if name in EXTREMES and kind in "fc":
        return np.asarray(np.round(a * 300) - 150)
    return a


@pytest.mark.parametrize("name", NAMES)
def test_every_type_along_every_set_of_axes(dev, name):
    rng = seeded(name)
    sets = [None, (), -1, 0, 1, (2, 0), (0, 1), (-1, 1), (0, 1, 2)]
    for dtype in DTYPES:
        shape = tuple(rng.choice([1, 2, 3, 5, 9, 17]) for _ in range(3))
        a = values_for(name, shape, dtype, rng.randrange(99))
        buffer = Placed(rng, dev, a).buffer
        for axis in sets:
            options = {"keepdims": rng.random() < 0.3}
            if name in ("var", "std"):
                options["ddof"] = rng.choice([0, 1, 1, 0.5, 3])
            got = gs.evaluate(write(name, axis, **options), a=buffer).download()
            assert_reduced(got, name, a, axis, **options)


@pytest.mark.parametrize("sharing", SHARINGS)
def test_every_way_of_sharing_out_gives_the_same_bits_in_any_layout(dev, sharing):
    """An array alone and a formula may go through different kernels on a GPU."""
    rng, (shape, axis) = seeded(sharing), SHARINGS[sharing]
    cases = [("sum", "float32"), ("sum", "float64"), ("argmax", "float32"), ("std", "float64")]
    cases += [(rng.choice(NAMES), dtype) for dtype in ("uint8", "complex64", rng.choice(DTYPES))]
    for name, dtype in cases:
        a = values_for(name, shape, dtype)
        first = gs.evaluate(write(name, axis), a=dev.upload(a)).download()
        assert_reduced(first, name, a, axis)
        placed = Placed(rng, dev, a).buffer
        for operand in "a", "where(True, a, a)":
            out = Placed(rng, dev, np.zeros_like(first))
            gs.evaluate(write(name, axis, operand), a=placed, out=out.buffer)
            assert agree(out.fetch(), first, signed_zeros=False).all(), (name, dtype, operand)


def test_the_number_of_threads_changes_no_bit(dev, run_python):
    code = f"""
        import hashlib
        digest = hashlib.sha256()
        for shape, axis in {list(SHARINGS.values())}:
            a = np.random.default_rng(0).normal(size=shape)
            for name in "sum", "var", "norm":
                result = gs.evaluate(f"{{name}}(a, axis={{axis}})", a=a, device=gs.device("cpu"))
                digest.update(result.tobytes())
        print(digest.hexdigest(), end="")
    """
    one, five = (run_python(code, GPUSHIM_THREADS=count) for count in "15")
    assert len(one.stdout) == 2 * hashlib.sha256().digest_size, one.stderr
    assert one.stdout == five.stdout


@pytest.mark.parametrize("name", NAMES)
def test_a_reduction_of_a_formula_is_that_of_its_result(dev, name):
    rng = seeded(name)
    for text, dtype in itertools.product(
        ["a - b", "abs(a) * b", "a < b"], rng.sample(DTYPES[1:], 4)
    ):
        a, b = random((3, 1, 131), dtype), random((5, 131), rng.choice(DTYPES[1:]), 1)
        operands = {"a": Placed(rng, dev, a).buffer, "b": Placed(rng, dev, b).buffer}
        axis = rng.choice([0, 1, (0, 1)] if name == "prod" else [None, 0, 1, 2, (0, 2)])
        got = gs.evaluate(write(name, axis, text), **operands).download()
        assert_reduced(got, name, gs.evaluate(text, **operands).download(), axis)


@pytest.mark.parametrize("name", ["any", "all", *EXTREMES])
def test_the_ends_of_each_type_and_nan_are_ordered_as_in_numpy(dev, name):
    rng = seeded(name)
    for dtype, axis in itertools.product(DTYPES, (0, 1)):
        few = draw(rng, edges(dtype), (200, 3))
        for a in few, draw(rng, pool(dtype), (9, 700)), np.repeat(few[:, :1], 40, axis=1):
            assert_reduced(gs.evaluate(write(name, axis), a=a, device=dev), name, a, axis)


@pytest.mark.parametrize("sharing", SHARINGS)
def test_the_first_nan_or_the_first_of_equals_is_found_wherever_it_lies(dev, sharing):
    rng, (shape, axis) = seeded(sharing), SHARINGS[sharing]
    for planted in 9, np.nan:
        a = np.zeros(shape, np.float32)
        a.flat[[rng.randrange(a.size) for _ in range(20)] + [-1]] = planted
        buffer = dev.upload(a)
        for name in "argmax", "argmin", "max", "sum":
            expected = model(name, a, axis)
            assert_same(gs.evaluate(write(name, axis), a=buffer).download(), expected)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "std", "norm"])
def test_infinities_and_nan_spread_as_in_numpy(dev, name):
    values = [1, 0, np.inf, -np.inf, np.nan]
    for dtype in "float16", "float32", "float64":
        a = np.array(list(itertools.product(values, repeat=3)), dtype)
        for lines, axis in (a, 1), (a.T, 0):
            assert_reduced(gs.evaluate(write(name, axis), a=lines, device=dev), name, lines, axis)


@pytest.mark.parametrize("name", NAMES)
def test_no_elements_give_the_identity_or_an_error(dev, name):
    rng = seeded(name)
    cases = [((0,), None), ((0, 3), 0), ((0, 3), 1), ((40, 0), 1), ((0, 3, 2, 3), (0, 1))]
    cases += [((2, 3, 0, 5), (2, 3)), ((5, 0, 9, 7), (0, 1))]
    for (shape, axis), dtype in itertools.product(cases, ["uint8", "float32", "complex128"]):
        a = np.zeros(shape, dtype)
        if name in EXTREMES and (shape, axis) != ((0, 3), 1):
            with pytest.raises(gs.Error, match=f"cannot take the {name[-3:]}imum of an empty"):
                gs.evaluate(write(name, axis), a=a, device=dev)
            continue
        out = Placed(rng, dev, np.full_like(model(name, a, axis), 7))
        gs.evaluate(write(name, axis), a=dev.upload(a), out=out.buffer)
        assert_reduced(out.fetch(), name, a, axis)


@pytest.mark.parametrize("name", NAMES)
def test_one_element_with_no_axes_is_reduced_too(dev, name):
    a = np.array(-2.5, np.float32)
    for operand in a, dev.upload(a):
        got = gs.evaluate(f"{name}(a)", a=operand, device=dev)
        assert_reduced(np.asarray(got) if operand is a else got.download(), name, a[None], None)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "std"])
def test_dtype_sets_the_type_of_the_result(dev, name):
    for source, dtype in itertools.product(DTYPES, DTYPES):
        kinds = np.dtype(source).kind + np.dtype(dtype).kind
        is_total = name in ("sum", "prod")
        if kinds[0] == "c" != kinds[1] or not (
            is_total or kinds[1] == "f" or (name == "mean" and kinds[1] == "c")
        ):
            continue
        a = (random((4, 5), "float32") * 9).astype(source)
        got = gs.evaluate(write(name, 1, dtype=dtype), a=a, device=dev)
        assert_reduced(got, name, a, 1, dtype=dtype)


def test_a_reduction_is_converted_to_the_type_of_out(dev):
    rng = seeded()
    for name, source in itertools.product(["sum", "max", "argmin", "any", "mean"], DTYPES):
        a = (random((4, 9), "float32") * 99).astype(np.int8).astype(source)[:, :8]
        expected = gs.evaluate(write(name, 1), a=a, device=dev)
        for dtype in DTYPES:
            if np.can_cast(expected.dtype, dtype, "same_kind") and source != "float16":
                out = Placed(rng, dev, np.zeros(4, dtype))
                gs.evaluate(write(name, 1), a=dev.upload(a), out=out.buffer)
                assert_same(out.fetch(), model(name, a, 1).astype(dtype))


def test_a_reduction_may_overwrite_its_input(dev):
    a = random((300, 300), "int64")
    for axis, place in (0, np.s_[0]), (0, np.s_[:, 0]), (1, np.s_[-1]), (None, np.s_[7, 7, ...]):
        buffer, expected = dev.upload(a), a.copy()
        gs.evaluate(write("sum", axis), a=buffer, out=buffer[place])
        expected[place] = a.sum(axis)
        assert_same(buffer.download(), expected)


def test_sums_of_float16_and_of_small_integers_do_not_overflow_on_the_way(dev):
    halves = np.repeat(np.array([60000, -60000, 1], np.float16), 3000)
    assert gs.evaluate("sum(a)", a=halves, device=dev) == 3000
    assert gs.evaluate("mean(a)", a=halves[:3000], device=dev) == 60000
    for dtype in "int8", "uint8", "int16", "uint16", "int32", "uint32":
        a = np.full(70_001, np.iinfo(dtype).max, dtype)
        assert gs.evaluate("sum(a)", a=a, device=dev) == 70_001 * np.iinfo(dtype).max
    for dtype in "int64", "uint64":
        a = np.full(1000, 2**62, dtype)
        assert gs.evaluate("mean(a)", a=a, device=dev) == 2**62


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64"])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_the_spread_of_values_near_1e8_is_right(dev, dtype, axis):
    steps = random((301, 300), "int8") // 32 * 8
    a = (10**8 + steps.astype(np.int32)).astype(dtype)
    got = gs.evaluate(write("std", axis), a=a, device=dev)
    np.testing.assert_allclose(got, steps.std(axis), rtol=max(np.finfo(got.dtype).eps, 1e-14))


@pytest.mark.parametrize("dtype", DTYPES)
def test_differences_of_every_type_along_every_axis(dev, dtype):
    a = random((3, 5, 133), dtype)
    buffer = Placed(seeded(dtype), dev, a).buffer
    for n, axis in itertools.product((1, 3), (0, 1, -1)):
        assert_same(gs.diff(buffer, n, axis).download(), np.diff(a, n, axis))
