"""Operators and ufuncs on Buffers mean what they mean on NumPy's arrays, or are refused."""

import operator
import sys
from fractions import Fraction

import numpy as np
import pytest
import scipy.special

import gpushim as gs
from arrays import assert_same

A = np.array([[7, 2, 9], [1, 5, 3]], np.int32)
B = np.array([3, 2, 1], np.int32)
ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lshift",
    "rshift",
    "and",
    "or",
    "xor",
]
COMPARISONS = ["lt", "le", "gt", "ge", "eq", "ne"]


def assert_gives(result, expected):
    assert isinstance(result, gs.Buffer)
    assert_same(result.download(), np.asarray(expected))


@pytest.mark.parametrize("name", ARITHMETIC + COMPARISONS)
def test_an_operator_takes_a_buffer_or_a_number_on_either_side(dev, name):
    apply, a = getattr(operator, f"__{name}__"), dev.upload(A)
    assert_gives(apply(a, dev.upload(B)), apply(A, B))
    for number in 3, True, np.int64(3), np.array(3, ">i2"):
        assert_gives(apply(a, number), apply(A, number))
        assert_gives(apply(number, a), apply(number, A))


@pytest.mark.parametrize("name", ARITHMETIC)
def test_an_operator_in_place_changes_the_buffer_and_its_views(dev, name):
    expected, apply = A.astype(float if name == "truediv" else A.dtype), f"__i{name}__"
    a = dev.upload(expected)
    row = a[1]
    assert getattr(operator, apply)(a, dev.upload(B)) is a
    getattr(operator, apply)(expected, B)
    assert_gives(a, expected)
    assert_gives(row, expected[1])


def test_an_operator_in_place_keeps_the_type_and_the_shape(dev):
    a, b = dev.upload(A), dev.upload(B)
    with pytest.raises(gs.ArgumentTypeError):
        a += 0.5
    with pytest.raises(gs.ArgumentError):
        b += a
    a[:, 1:] += a[:, :-1]
    assert_gives(a, np.array([[7, 9, 11], [1, 6, 8]], np.int32))
    assert_gives(b, B)


@pytest.mark.parametrize("apply", [operator.neg, operator.pos, operator.invert, abs])
def test_a_unary_operator(dev, apply):
    assert_gives(apply(dev.upload(A - 4)), apply(A - 4))


@pytest.mark.parametrize("apply", [divmod, np.divmod])
def test_divmod_gives_two_buffers(dev, apply):
    results = *apply(dev.upload(A), -2), *apply(20, dev.upload(A))
    for result, expected in zip(results, (*divmod(A, -2), *divmod(20, A)), strict=True):
        assert_gives(result, expected)


@pytest.mark.parametrize(
    ("dtype", "number", "result"),
    [
        ("float32", 2.0, "float32"),
        ("float32", np.float64(2), "float64"),
        ("float32", 2j, "complex64"),
        ("float32", Fraction(1, 2), "float32"),
        ("uint8", 2, "uint8"),
        ("uint8", np.int8(2), "int16"),
        ("uint64", 2**64 - 1, "uint64"),
        ("int64", -(2**53) - 1, "int64"),
        ("bool", True, "bool"),
    ],
)
def test_pythons_numbers_take_the_arrays_type_and_numpys_keep_theirs(dev, dtype, number, result):
    product = dev.upload([1], dtype) * number
    assert (product.dtype, product.item()) == (result, number)


def test_a_number_that_the_type_cannot_hold_is_refused(dev):
    with pytest.raises(gs.ArgumentError, match="300"):
        dev.zeros(2, np.uint8) + 300


@pytest.mark.parametrize("name", ["add", "iadd", "mul", "lt", "eq", "ne"])
@pytest.mark.parametrize("memory", ["pooled", "pinned"])
def test_a_host_array_beside_a_buffer_is_refused_with_the_cure(dev, memory, name):
    buf, host, apply = dev.upload([1, 2], memory=memory), np.array([3, 4]), getattr(operator, name)
    for other in host, host[:1], [3, 4], (3, 4):
        for operands in (buf, other), (other, buf):
            with pytest.raises(gs.ArgumentTypeError, match="upload"):
                apply(*operands)
    assert (buf.download().tolist(), host.tolist()) == ([1, 2], [3, 4])


def test_what_is_no_array_is_unequal_and_has_no_arithmetic(dev):
    a = dev.upload(A)
    for other in None, "a", object(), np.ndarray:
        assert (a == other, a != other, other in a) == (False, True, False)
        for apply in operator.add, operator.lt:
            with pytest.raises(TypeError):
                apply(a, other)


def test_a_class_that_opts_out_of_ufuncs_gets_to_answer(dev):
    class Unit:
        __array_ufunc__ = None

        def __rmul__(self, other):
            return "answered"

    assert dev.upload(A) * Unit() == "answered"


def test_a_matrix_product_is_refused(dev):
    a = dev.upload(B)
    for operands in (a, a), (a, B), (B, a), ([1], a):
        with pytest.raises(gs.ArgumentTypeError, match="mat"):
            operator.matmul(*operands)


def test_buffers_hash_by_identity_and_only_one_element_is_true_or_false(dev):
    a, twin = dev.upload(A), dev.upload(A)
    assert {a: 1, twin: 2}[twin] == 2 and a not in {twin}
    assert a.sum() == 27 and a[0, :1] > 6 and not a.sum() < 0
    assert 9 in a and 4 not in a
    for many in a == twin, a[:0]:
        with pytest.raises(ValueError, match=r"any\(\) or all\(\)"):
            bool(many)


def test_a_closed_operand_is_refused(dev):
    a = dev.upload(A)
    closed = a + 1
    kept = closed[0]
    closed.close()
    for use in lambda: a + closed, lambda: -closed, lambda: np.add(a, a, out=closed):
        with pytest.raises(gs.ClosedError):
            use()
    assert_gives(kept, A[0] + 1)


def test_a_result_is_reported_with_the_users_line(dev):
    a = dev.upload(A)
    for _ in range(2):  # the second time it is remembered
        line = sys._getframe().f_lineno + 1
        made = a + a, 2 * a, np.sqrt(a), np.sum(a), a.mean(), gs.max(a), gs.evaluate("-a", a=a)
        sites = [each.site for each in dev.allocations()[-len(made) :]]
        assert sites == [f"test_operators.py:{line}"] * len(made)


def test_a_ufunc_gives_a_buffer_or_fills_one(dev):
    a, out = dev.upload(A), dev.empty(A.shape, np.float64)
    assert_gives(np.maximum(a, 4), np.maximum(A, 4))
    assert np.sqrt(a, out=out, where=True, casting="same_kind") is out
    assert_gives(out, np.sqrt(A))
    assert_gives(np.add(1, 2, out), np.full(A.shape, 3.0))
    assert np.allclose(scipy.special.erf(a / 4).download(), scipy.special.erf(A / 4), 1e-14, 0)


def test_a_ufuncs_dtype_is_the_type_that_it_computes_in(dev):
    host = np.array([200, 100], np.uint8)
    a = dev.upload(host)
    assert_gives(np.add(a, a, dtype=np.uint16), np.array([400, 200], np.uint16))
    assert_gives(np.divide(a, 8, dtype=np.float32), np.array([25, 12.5], np.float32))
    assert_gives(np.less(a, 150, dtype=bool), [False, True])
    with pytest.raises(gs.ArgumentTypeError, match="dtype=int32"):
        np.add(a, a / 2, dtype=np.int32)


@pytest.mark.parametrize(
    "name", ["add", "multiply", "minimum", "maximum", "logical_and", "logical_or"]
)
@pytest.mark.parametrize("options", [{}, {"axis": None}, {"axis": -1, "keepdims": True}])
def test_a_ufunc_reduces_along_the_first_axis_unless_told(dev, name, options):
    reduce = getattr(np, name).reduce
    assert_gives(reduce(dev.upload(A - 1), **options), reduce(A - 1, **options))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda a: np.add.accumulate(a), "add.accumulate"),
        (lambda a: np.add.outer(a, a), "add.outer"),
        (lambda a: np.add.at(a, 0, 1), "add.at"),
        (lambda a: np.subtract.reduce(a), "subtract.reduce"),
        (lambda a: np.add.reduce(a, initial=5), "initial="),
        (lambda a: np.minimum.reduce(a, dtype=np.int8), "dtype="),
        (lambda a: np.add(a, a, where=a > 1, out=a), "where="),
        (lambda a: np.add(a, a, casting="unsafe"), "casting="),
        (lambda a: np.add(a, a, order="F"), "order="),
        (lambda a: np.divmod(a, a, out=(a, a)), "out="),
        (lambda a: np.modf(a), "modf"),
        (lambda a: np.isnat(a), "isnat"),
        (lambda a: scipy.special.log1p(a), "log1p"),
        (lambda a: np.add(a, a, out=B.copy()), "output is a host array"),
    ],
)
def test_what_a_ufunc_cannot_do_is_refused_by_name(dev, call, named):
    # NumPy never lets go of the operand of a `reduce` that has raised.
    with dev.upload(B) as a:
        with pytest.raises(gs.ArgumentTypeError, match=named):
            call(a)
        assert_gives(a, B)
