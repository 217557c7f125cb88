"""Random formulas, types, shapes and layouts.

Each call in a formula is run alone and judged by NumPy, on the values that its arguments came to.
The whole formula must then give, in one pass, the very numbers that those calls gave.
"""

import ast
import math
from dataclasses import dataclass

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, LAYOUTS, WRITABLE_LAYOUTS, assert_same, in_layout, random, zeros_in
from numpy_model import CALLS, OPERATORS, PREFIXES, agree, assert_right, predict, spell
from samples import Placed, draw, pool, seeded

# Either side of a GPU's pack, warp and block, and of the CPU's group and register.
ROWS = [1, 2, 3, 4, 5, 7, 8, 9, 31, 33, 64, 127, 129, 256, 511, 513, 1023, 1024, 1025, 2053]
NUMBERS = [True, 0, 1, 2, 3, 7, -1, -5, 100, 70000, 0.5, 0.1, -2.5, 1e-3, 0.1 + 0.3j]
NARROW = [dtype for dtype in DTYPES if np.dtype(dtype).itemsize <= 4]
REAL = [dtype for dtype in DTYPES if np.dtype(dtype).kind != "c"]
# Operators are what people write most.
NAMES = [*CALLS, *OPERATORS, *OPERATORS, *PREFIXES, *"+-*" * 8, *["where"] * 8, "clip"]


def random_shape(rng, most=6000):
    shape = [rng.choice([1, 2, 3, 5]) for _ in range(rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 8]))]
    if shape:
        fitting = [length for length in ROWS if length * math.prod(shape[1:]) <= most] or [1]
        shape = [*shape[1:], 0 if rng.random() < 0.03 else rng.choice(fitting)]
        if rng.random() < 0.3:
            rng.shuffle(shape)
    return tuple(shape)


def random_part(rng, shape):
    """Gives a shape that broadcasts to that one."""
    if rng.random() < 0.6:
        return shape
    return tuple(rng.choice([n, n, 1]) for n in shape[rng.randint(0, len(shape)) :])


@dataclass
class Term:
    text: str
    host: object
    operand: object


def is_single_buffer(term):
    return isinstance(term.operand, gs.Buffer) and term.host.size == 1


class Formula:
    def __init__(self, rng, dev):
        self.rng, self.dev, self.operands, self.arrays = rng, dev, {}, []
        self.shape = random_shape(rng)
        self.dtypes = rng.choice([DTYPES, REAL, NARROW, ["float32"], [rng.choice(DTYPES)]])

    def name(self, host, operand):
        name = f"x{len(self.operands)}"
        self.operands[name] = operand
        return Term(name, host, operand)

    def array(self):
        rng = self.rng
        if len(self.arrays) < 6 and (not self.arrays or rng.random() < 0.6):
            values = draw(rng, pool(rng.choice(self.dtypes)), random_part(rng, self.shape))
            self.arrays.append(self.name(values, Placed(rng, self.dev, values).buffer))
            return self.arrays[-1]
        return rng.choice(self.arrays)

    def number(self):
        rng = self.rng
        number, way = rng.choice(NUMBERS), rng.randrange(4) if len(self.operands) < 50 else 3
        if way == 0:
            number = rng.choice(pool(rng.choice(self.dtypes)))
        return self.name(number, number) if way < 2 else Term(repr(number), number, number)

    def term(self, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.1:
            return self.array()
        terms = [self.term(depth - 1)]
        while True:
            name = rng.choice(NAMES)
            while len(terms) < CALLS[name][0]:
                terms.append(self.number() if rng.random() < 0.35 else self.term(depth - 1))
            chosen = terms[: CALLS[name][0]]
            if name != "clip":
                rng.shuffle(chosen)
            if made := self.call(name, chosen):
                return made

    def call(self, name, terms):
        arguments = [term.host for term in terms]
        expected = predict(name, arguments)
        # The sign of a NaN is the processor's choice.
        if expected is None or (name in ("signbit", "copysign") and np.isnan(arguments[-1]).any()):
            return None
        operands = dict(zip("abc", (term.operand for term in terms), strict=False))
        # NumPy checks no exponent of an empty result, and takes a single one for a number.
        if name in ("**", "power") and (expected.size == 0 or is_single_buffer(terms[1])):
            return None
        result = gs.evaluate(spell(name), **operands)
        got = result.download()
        assert_right(name, arguments, got, expected)
        return Term(spell(name, [f"({term.text})" for term in terms]), got, result)


def assert_identical(got, expected, text):
    assert (got.dtype.name, got.shape) == (expected.dtype.name, expected.shape), text
    assert agree(got, expected).all(), text


@pytest.mark.parametrize("batch", range(10))
def test_a_random_formula_gives_what_its_calls_give_one_by_one(dev, batch):
    for example in range(40):
        rng = seeded(batch, example)
        formula = Formula(rng, dev)
        root = formula.term(rng.choice([1, 2, 3, 3, 4]))
        # Python leaves only the parentheses that its own precedence needs.
        text = ast.unparse(ast.parse(root.text))
        assert_identical(gs.evaluate(text, **formula.operands).download(), root.host, text)

        dtype = rng.choice([to for to in DTYPES if np.can_cast(root.host.dtype, to, "same_kind")])
        out = Placed(rng, dev, np.zeros(formula.shape, dtype))
        assert gs.evaluate(text, out=out.buffer, **formula.operands) is out.buffer
        with np.errstate(all="ignore"):
            expected = np.broadcast_to(root.host, formula.shape).astype(dtype)
        assert_identical(out.fetch(), expected, f"{text} as {dtype}")


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_element_is_read_from_its_place_and_written_to_its_place(dev, dtype):
    """The constant picks the width of the lanes, by which a GPU deals out the elements."""
    rng = seeded(dtype)
    for row in [*ROWS, 40_001]:
        shape = (*rng.choice([(), (3,), (2, 3), (2100 // row + 1,)] if row < 5000 else [(2,)]), row)
        a, b = (random(part, dtype, row) for part in (shape, random_part(rng, shape)))
        mask = random(random_part(rng, shape), "bool", row)
        x, y, m, out = (Placed(rng, dev, each) for each in (a, b, mask, np.zeros_like(a)))
        text = f"where({rng.choice(['bool', 'float64', 'complex64'])}(m), x, y)"
        gs.evaluate(text, x=x.buffer, y=y.buffer, m=m.buffer, out=out.buffer)
        assert_same(out.fetch(), np.where(mask, a, b))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_host_arrays_may_have_any_layout_and_byte_order(dev, layout):
    rng = seeded(layout)
    for dtype in "uint8", "int16", "float16", "float32", "int64", "complex64", "complex128":
        a, b = in_layout(layout, random((3, 5, 37), dtype)), random((5, 1), dtype, 1)
        out = zeros_in(rng.choice(list(WRITABLE_LAYOUTS)), np.empty(a.shape, dtype))
        gs.evaluate("a - b + c", a=a, b=b, c=a[1, 2, 3, ...], out=out, device=dev)
        assert_same(out, a - b + a[1, 2, 3])
        assert_same(gs.evaluate("max(a, axis=1)", a=a, device=dev), a.max(axis=1))


OVERLAPS = {
    "the same elements": lambda x: (x, x, x),
    "one on": lambda x: (x[:, 1:], x[:, :-1], x[:, 1:]),
    "one back": lambda x: (x[:, :-1], x[:, 1:], x[:, :-1]),
    "a row on": lambda x: (x[1:], x[:-1], x[:-1]),
    "reversed": lambda x: (x, x[::-1, ::-1], x),
    "transposed": lambda x: (x, x, x.T),
    "its own first row": lambda x: (x, x, x[0]),
    "its own first column": lambda x: (x, x[:, :1], x),
    "its own first element": lambda x: (x, x, x[0, 0, ...]),
    "interleaved": lambda x: (x[:, 1::2], x[:, :-1:2], x[:, 2::2]),
    "spread out": lambda x: (x[:, ::2], x[:, :151], x[:, :151]),
    "of another type": lambda x: (x.view("float32"), x, x),
    "of a narrower type": lambda x: (x, x.view("int16")[:, :301], x.view("int8")[:, ::4]),
}


@pytest.mark.parametrize("on_host", [False, True])
@pytest.mark.parametrize("overlap", OVERLAPS)
def test_an_output_that_overlaps_an_input_gets_the_result_of_a_copy(dev, overlap, on_host):
    expected = random((301, 301), "int32")
    whole = expected.copy() if on_host else dev.upload(expected)
    out, a, b = OVERLAPS[overlap](whole)
    gs.evaluate("a * 3 - b", a=a, b=b, out=out, device=dev)
    out, a, b = OVERLAPS[overlap](expected)
    out[...] = a * 3 - b
    got = whole if on_host else whole.download()
    assert_same(got, expected)


def test_a_formula_may_hold_many_values_at_once(dev):
    """A full tree puts a value aside at each level, as a GPU does in shared memory."""
    for dtype in "int16", "float64", "complex64":
        values = random((2, 1500), dtype)
        texts, expected = ["a", "b"], list(values)
        for _ in range(8):
            texts = [f"({texts[0]}) - ({texts[1]})", f"({texts[1]}) + ({texts[0]})"]
            expected = [expected[0] - expected[1], expected[1] + expected[0]]
        assert_same(gs.evaluate(texts[0], a=values[0], b=values[1], device=dev), expected[0])
