"""The cases of tests/rules.txt, which Julia and Fortran run too, and Python's own numbers."""

from contextlib import ExitStack
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy import ndimage

import gpushim as gs
from native import ROOT

LINES = (ROOT / "tests/rules.txt").read_text().splitlines()


def cases(rule):
    rows = [line.split(" | ")[1:] for line in LINES if line.startswith(f"{rule} |")]
    assert rows
    return pytest.mark.parametrize("row", rows)


def read_array(field):
    head, _, tail = field.partition(":")
    dtype, _, *shape = head.split()
    values = [(int if "int" in dtype else float)(word) for word in tail.split()]
    flat = np.array(values).view(dtype) if "complex" in dtype else np.array(values, dtype)
    return flat.reshape([int(extent) for extent in shape])


def expect(field, ours, reference):
    if field.startswith("GSH_"):
        with pytest.raises(gs.Error) as caught:
            ours()
        assert caught.value.status == field
        # Its traceback holds the call's Buffers.
        caught.value.__traceback__ = None
        del caught
        return
    for found in ours(), reference():
        np.testing.assert_array_equal(found, read_array(field), strict=True)


def cast(value, dtype):
    return (value if "complex" in dtype else value.real).astype(dtype)


@cases("affine")
def test_an_affine_map_has_scipys_forms(dev, row):
    m, n, matrix = int(row[0]), int(row[1]), read_array(row[2])
    offset = 0 if row[3] == "none" else read_array(row[3])
    data = np.tensordot(10.0 ** np.arange(m), np.indices((8,) * m), 1)
    shape, inner = (3,) * n, (slice(1, None),) * n

    def scipys():
        linear, shift = matrix, np.squeeze(offset)
        # SciPy allows no rounding in the last row, and has none where the ranks differ.
        if matrix.shape == (m + 1, n + 1):
            linear, shift = matrix[:m, :n], matrix[:m, n]
        linear = np.diag(linear) if linear.ndim == 1 else linear
        return ndimage.affine_transform(data, linear, shift.tolist(), shape, order=1)[inner]

    expect(row[4], lambda: gs.affine_transform(data, matrix, offset, shape, order=1)[inner], scipys)
    if m == n:
        with dev.texture(data, filter="linear") as texture:
            out = np.empty(shape)
            expect(row[4], lambda: texture.resample(matrix, offset, out=out)[inner], scipys)


@cases("fill")
def test_a_fill_rounds_floats_and_changes_no_other_value(dev, row):
    value = read_array(row[1])
    with dev.empty((), row[0]) as buf:
        for given in value, value[()], value.item():
            expect(
                row[2], lambda v=given: buf.fill(v) or buf.download(), lambda: cast(value, row[0])
            )


@cases("cval")
def test_cval_is_exact(row):
    value = read_array(row[1])

    def ours():
        return gs.affine_transform(np.ones(1, row[0]), [1], 5, order=0, cval=value.item()).squeeze()

    expect(row[2], ours, lambda: cast(value, row[0]))


@cases("border")
def test_a_border_is_kept_or_refused(dev, row):
    value = read_array(row[1])

    def ours():
        with dev.texture(np.ones(2, row[0]), address="border", border=value.tolist()) as texture:
            return texture.sample([-5.0]).squeeze()

    expect(row[2], ours, lambda: value.astype(np.result_type(row[0], float)))


@cases("search")
def test_queries_of_any_type_are_compared_exactly(row):
    keys, queries, side, descending = *map(read_array, row[:2]), row[2], row[3] == "descending"
    sign = np.longdouble(-1 if descending else 1)
    for given in queries, queries.tolist(), queries.astype(queries.dtype.newbyteorder()):
        expect(
            row[4],
            lambda v=given: gs.searchsorted(keys, v, side, descending=descending),
            lambda: np.searchsorted(sign * keys, sign * queries, side),
        )


@pytest.fixture
def places(dev):
    if dev.kind == "cpu":
        pytest.skip("needs a real or simulated GPU")
    return {"gpu": dev, "cpu": gs.device("cpu"), "none": None, "host": None}


def put(home, values, stack):
    return np.array(values) if home is None else stack.enter_context(home.upload(values))


@cases("place")
def test_work_runs_where_all_that_it_names_is(places, row):
    source, target, device, owner = (places[word] for word in row[:4])
    with ExitStack() as stack:
        data, out = put(source, [1.0, 2, 3], stack), put(target, [0.0] * 3, stack)
        stream = owner and stack.enter_context(owner.stream())

        def run():
            gs.affine_transform(data, [0.5], output=out, device=device, stream=stream)

        if row[4] not in places:
            expect(row[4], run, None)
            return
        run()
        # The prefilter takes memory from the device that does the work.
        stack.callback(setattr, places[row[4]], "memory_limit", None)
        places[row[4]].memory_limit = 1
        expect("GSH_OUT_OF_MEMORY", run, None)


@cases("copy")
def test_a_copy_is_the_work_of_a_gpu_that_takes_part(places, row):
    source, target, owner = (places[word] for word in row[:3])
    with ExitStack() as stack:
        data, out = put(source, [1.0, 2, 3], stack), put(target, [0.0] * 3, stack)
        stream = owner and stack.enter_context(owner.stream())
        if row[3] == "GSH_OK":
            out.copy_from(data, stream=stream)
            assert out.download().tolist() == [1, 2, 3]
        else:
            expect(row[3], lambda: out.copy_from(data, stream=stream), None)


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (-(2**63) - 1, "int64"),
        (2**64, "uint64"),
        (Fraction(2**61 + 1, 2), "int64"),
        (Fraction(1, 10**400), "int8"),
        (Decimal("1.000000000000000000001"), "int8"),
        (10**400, "float64"),
    ],
    ids=lambda each: str(each)[:24],
)
def test_a_number_is_not_rounded_into_a_type_that_cannot_hold_it(dev, value, dtype):
    with dev.empty((), dtype) as buf:
        expect("GSH_OUT_OF_RANGE", lambda: buf.fill(value), None)


def test_a_fraction_is_compared_exactly():
    queries = [Fraction(2**61 + 1, 2), Fraction(-1, 10**400), Fraction(1, 10**400)]
    for side in "left", "right":
        assert gs.searchsorted([0, 2**60, 2**60 + 1], queries, side).tolist() == [2, 0, 1]


def test_a_fill_keeps_the_bits_of_a_signalling_nan(dev):
    with dev.empty((), "float32") as buf:
        buf.fill(np.uint32(0x7F800001).view("float32"))
        assert buf.download().view("uint32") == 0x7F800001
