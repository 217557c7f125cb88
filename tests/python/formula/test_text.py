"""What a formula's text may hold, and how the rest is refused."""

import re

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same

A, B = np.array([1, -2, 3, 0], np.int16), np.array([0.5, 4, -1, 2], np.float32)


@pytest.fixture
def run(dev):
    return lambda text, **more: gs.evaluate(text, device=dev, **{"a": A, "b": B, **more})


@pytest.mark.parametrize(
    "text",
    [
        *("-a ** 2", "2 ** -b", "b ** 2 ** 3", "a - 1 - 2", "b / 2 / 4 * 3", "--a + -+a", "~a + 1"),
        *("a + 1 << 2 & 12 | 1 ^ a", "a * 7 // 2 % 3", "a & 3 == 1", "(a > 0) & (b < 1)"),
        *("a + 0x1F + 0o17 + 0b101 + 1_000", "b * 1. + .5 + 1e3 + 1E-3 + 1_0.2_5", "b + 2.5j + 1J"),
        *("a * (1 / 3)", "b * (1 / 3)", "b * 2 ** -1", "a + 2 ** 14", "a + (-7 // 2 + -7 % 2)"),
        *(
            "b + (-7.5 // 2 + 7.5 % -2)",
            "a + (1 << 70 >> 68)",
            "a + (10 ** 25 + 1) % 7",
            "b * 10 ** 30",
        ),
        *("a + (True + True)", "a * (2 < 3)", "a + (~5 & 12 | 1 ^ 3)", "b * (1 + 2j) ** 2 / 4"),
        *("b * (1j / (1 + 1j))", "a + (2 ** 64 + 1 > 2 ** 64)", "a + -True", "a + (-1) ** 1001"),
        *(
            "b * np.pi",
            "b * np.e",
            "b - np.inf",
            "b * np.sqrt(4)",
            "a + np.float32(2)",
            "np.abs(a,)",
        ),
        *("np.sum(a, 0)", "np.var(a, ddof=1, axis=(-1,))", "np.sum(a, dtype=np.int8, keepdims=1)"),
    ],
)
def test_a_formula_means_what_python_and_numpy_take_it_to(run, text):
    assert_same(np.asarray(run(text)), np.asarray(eval(text, {"a": A, "b": B, "np": np})))


def test_comparisons_chain_and_the_logical_words_work_on_each_element(run):
    assert_same(run("-2 < a <= b + 1 != 3"), (A > -2) & (A <= B + 1) & (B + 1 != 3))
    assert_same(run("not a > 0 and b > 2 or a == 3"), ~(A > 0) & (B > 2) | (A == 3))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffa+b*2",
        " a\t+ b\r\n * 2\n",
        "a\u00a0+\u202fb * 2",
        "(a) + ((b) * 2d0)",
        "a  # first (\n + b * 2  # twice",
        "a \u2212 b * \u22122",
    ],
)
def test_pasted_text_gives_what_clean_text_does(run, text):
    assert_same(run(text), A + B * 2)


@pytest.mark.parametrize("kind", [int, float, complex])
def test_the_names_of_pythons_types_are_casts_as_in_numpy(run, kind):
    assert_same(run(f"{kind.__name__}(b)"), B.astype(kind))


def test_an_operand_may_have_any_name(run):
    operands = {"Δt": 2, "e": A, "sum": 1, "a_1": 3, "np": 4, "unused": np.zeros(7)}
    assert_same(run("Δt * e + sum + a_1 + np", **operands), 2 * A + 8)


def test_an_option_may_be_an_operand(run):
    a = np.arange(6.0).reshape(2, 3)
    assert_same(run("var(a, axis=k, ddof=d)", a=a, k=np.int64(1), d=1), a.var(1, ddof=1))


# The mark stands before the character that the message points at.
@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("§", "the formula ends"),
        ("a + §", "the formula ends"),
        ("(a + b§", "expected an operator or `)`"),
        ("a + b§)", "not `)`"),
        ("a + §* b", "not `*`"),
        ("2§a", "expected an operator"),
        ("a §&& b", "write `and`"),
        ("a §= b", "written =="),
        ("a§[0]", "slice the array first"),
        ("a§.sum()", "no methods"),
        ("a * §not b", "not `not`"),
        ("a §\u2217 b", "not `\u2217`"),
        ("b §\N{MULTIPLICATION SIGN} 2", "not `\N{MULTIPLICATION SIGN}`"),
        ("a + §c", "unknown name `c`; the operands are a, b"),
        ("§__import__('os')", "unknown function `__import__`; the functions are add, subtract"),
        ("1 + §sqrt(a, b)", "sqrt takes 1 argument, not 2"),
        ("a - §mean(a)", "mean is a reduction, so it must be the whole formula"),
        ("§sum(a) / 2", "sum is a reduction"),
        ("§max(a, 0)", "write maximum(a, b)"),
        ("1 + §min(a, b)", "write minimum(a, b)"),
        ("b §^ 2", "a power is written **"),
        ("a > 0 §& b < 1", "in parentheses"),
        ("§-(a > 0)", "use ~"),
        ("§floor(b * 1j)", "floor does not take complex64"),
        ("uint8(a) §+ 300", "uint8 cannot hold the number 300"),
        ("§int32(2j)", "int32 cannot hold"),
        ("a §** -1", "negative integer power"),
        ("sum(a, axis=§1)", "no axis 1 in the shape (4,)"),
        ("sum(a, axis=(0, §-1))", "named twice"),
        ("sum(a, axis=§0.5)", "one integer"),
        ("sum(a, axis=0, §axis=0)", "once each"),
        ("max(a, §ddof=1)", "this reduction's options"),
        ("sum(a, dtype=§real)", "an element type"),
        ("var(a, ddof=§b)", "one real number"),
    ],
)
def test_an_error_shows_its_cause_and_its_place(run, marked, cause):
    text, place = marked.replace("§", ""), marked.index("§")
    with pytest.raises(gs.Error, match=re.escape(cause)) as caught:
        run(text)
    shown = f"at character {place + 1} of the formula:\n    {text}\n    {' ' * place}^"
    assert shown in str(caught.value)


def test_an_error_in_a_long_formula_shows_the_text_around_it(run):
    with pytest.raises(gs.Error, match="at character 501 ") as caught:
        run("Δt + " * 100 + "? " + "+ Δt " * 100, Δt=B)
    *_, line, mark = str(caught.value).splitlines()
    assert len(line) < 120
    assert line[mark.index("^")] == "?"


def test_shapes_that_do_not_broadcast_are_both_named(run):
    with pytest.raises(gs.Error, match=re.escape("a has shape (4,) and c has shape (2, 3)")):
        run("a + d * c", c=np.zeros((2, 3)), d=np.zeros((2, 1)))


@pytest.mark.parametrize(
    ("text", "out", "cause"),
    [
        ("a + 1", np.full(3, 7), "out has shape (3,), but the result has shape (4,)"),
        ("sum(a)", np.full(1, 7), "out has shape (1,), but the result has shape ()"),
        ("a * b", np.full(4, 7), "out is int64, but the result is float32"),
        ("a", np.full(4, 7, np.uint64), "out is uint64, but the result is int16"),
        ("300", np.full(4, 7, np.uint8), "uint8 cannot hold the number 300"),
        ("2 ** a", np.full(4, 7), "an exponent is -2"),
        ("mean(a, dtype=int32)", np.full((), 7), "cannot have the dtype int32"),
    ],
)
def test_a_refused_formula_leaves_out_as_it_was(run, text, out, cause):
    with pytest.raises(gs.Error, match=re.escape(cause)):
        run(text, out=out)
    assert (out == 7).all()


LIMITS = {
    "16384 bytes": (16384, lambda n: "a".ljust(n)),
    "deeper than 100": (100, lambda n: "(" * n + "a" + ")" * n),
    "nests deeper": (100, lambda n: "0 + 1 * (" * n + "a" + ")" * n),
    "100 levels": (100, lambda n: "-" * n + "a"),
    "than 100 levels": (100, lambda n: "a" + " ** 1" * n),
    "nests deeper than": (100, lambda n: "conj(" * n + "a" + ")" * n),
}


@pytest.mark.parametrize("cause", LIMITS)
def test_a_formula_at_a_limit_runs_and_one_past_it_is_refused(run, cause):
    limit, write = LIMITS[cause]
    assert_same(run(write(limit)), A)
    with pytest.raises(gs.Error, match=cause):
        run(write(limit + 1))
    with pytest.raises(gs.Error, match=f"{cause}|16384 bytes"):
        run(write(limit * 25))


def test_a_formula_may_have_64_operands_in_any_layout(dev):
    whole = np.arange(65 * 3**5, dtype=np.float32).reshape(65, *[3] * 5)
    operands = {f"x{i}": whole[i].T for i in range(65)}
    with pytest.raises(gs.Error, match="65 operands; it may have up to 64"):
        gs.evaluate("x0", device=dev, **operands)
    del operands["x64"]
    assert_same(gs.evaluate("+".join(operands), device=dev, **operands), whole[:64].sum(0).T)


def test_a_formula_may_have_hundreds_of_operations_but_not_thousands(run):
    assert_same(run("b" + " + b" * 800), 801 * B)
    assert_same(run("a" + " + 1" * 200), A + 200)
    for text in "b" + "+b" * 1000, "b" + "+1" * 1000, "a" + "<a" * 8000:
        with pytest.raises(gs.Error, match="too many operations for one pass"):
            run(text)
