"""Sparse matrices as users bring them, their refusals, and the product with a vector."""

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from arrays import LAYOUTS, WRITABLE_LAYOUTS, assert_same, in_layout
from matrices import ROW_LENGTHS, whole_numbers, with_row_lengths

FLOATS = pytest.mark.parametrize("dtype", ["float32", "float64"])

# Row 0 is unsorted and names column 3 twice, row 1 is empty, and row 2 stores a zero.
MESSY = {"data": [1.0, 2, 4, 0, 5, 6], "indices": [3, 0, 3, 1, 4, 2], "indptr": [0, 3, 3, 5, 6]}
DENSE = np.array([[2.0, 0, 0, 5, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 5], [0, 0, 6, 0, 0]])


def messy(base=0, **changes):
    arrays = {name: np.array(given) for name, given in {**MESSY, **changes}.items()}
    indices, indptr = arrays["indices"] + base, arrays["indptr"] + base
    return gs.sparse.csr(arrays["data"], indices, indptr, DENSE.shape, base)


def stored(A):
    return A.data.download(), A.indices.download(), A.indptr.download()


def as_dense(A):
    return sp.csr_array(stored(A), A.shape).toarray()


@FLOATS
@pytest.mark.parametrize("types", [("i4", "i4"), ("i8", "i8"), ("i4", "i8"), ("i8", "i4")])
@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("on_device", [False, True])
def test_rows_are_sorted_and_duplicates_summed(dev, dtype, types, base, on_device):
    given = [
        np.array(MESSY["data"], dtype),
        np.array(MESSY["indices"], types[0]) + base,
        np.array(MESSY["indptr"], types[1]) + base,
    ]
    arrays = [dev.upload(a) if on_device else a.copy() for a in given]
    A = gs.sparse.csr(*arrays, (4, 5), base)
    assert (A.shape, A.dtype, A.nnz, A.device) == ((4, 5), dtype, 5, dev)
    assert [a.tolist() for a in stored(A)] == [[2, 5, 0, 5, 6], [0, 3, 1, 4, 2], [0, 2, 2, 4, 5]]
    for after, before in zip(arrays, given, strict=True):
        assert_same(after.download() if on_device else after, before)


@pytest.mark.parametrize("layout", [*WRITABLE_LAYOUTS, "read-only"])
def test_the_three_arrays_may_have_any_layout(layout):
    arrays = [in_layout(layout, np.array(given)) for given in MESSY.values()]
    assert_same(as_dense(gs.sparse.csr(*arrays, np.array([4, 5]))), DENSE)


def test_lists_and_other_integers_are_converted():
    assert_same(as_dense(gs.sparse.csr(*MESSY.values(), (4, 5))), DENSE)
    small = [np.array(given, np.uint8) for given in MESSY.values()]
    assert_same(as_dense(gs.sparse.csr(*small, (4, 5))), DENSE)
    assert_same(as_dense(gs.sparse.csr(*small, (4, 5), dtype="f4")), DENSE.astype("f4"))


@pytest.mark.parametrize("family", ["matrix", "array"])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
@pytest.mark.parametrize("dtype", ["float64", "int64", "bool"])
def test_every_scipy_format_is_taken(family, form, dtype):
    theirs = getattr(sp, f"{form}_{family}")(DENSE.astype(dtype))
    assert_same(as_dense(gs.sparse.as_matrix(theirs)), DENSE.astype(dtype).astype(float))


def test_a_scipy_matrix_is_left_as_it_was_and_is_no_longer_needed():
    theirs = sp.csr_array(tuple(MESSY.values()), DENSE.shape)
    ours = gs.sparse.as_matrix(theirs)
    assert theirs.indices.tolist() == MESSY["indices"]
    theirs.data[:] = 9
    assert_same(as_dense(ours), DENSE)


def test_scipy_is_not_imported(run_python):
    done = run_python("""
        import sys
        A = gs.sparse.csr([2.0], [0], [0, 1], (1, 1))
        print(gs.sparse.solve(A, [6]).x, {"scipy", "cupy"} & set(sys.modules))
    """)
    assert done.stdout == "[3.] set()\n", done.stderr


def test_the_stored_arrays_are_read_only_and_outlive_the_matrix():
    with messy() as A:
        data = A.data
    assert data.download().tolist() == [2, 5, 0, 5, 6]
    with pytest.raises(gs.Error, match="read-only"):
        data.fill(0)


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize(
    ("change", "row", "cause"),
    [
        ({"indptr": [1, 3, 3, 5, 6]}, 0, "must start at"),
        ({"indptr": [0, 3, 2, 5, 6]}, 1, "never fall"),
        ({"indptr": [0, 3, 3, -7, 6]}, 2, "never fall"),
        ({"indptr": [0, 3, 2**32 + 3, 5, 6]}, 2, "never fall"),
        ({"indptr": [0, 3, 3, 5, 5]}, 3, "with 6 entries"),
        ({"indptr": [0, 3, 3, 5, 7]}, 3, "with 6 entries"),
        ({"indices": [3, 0, 3, 5, 4, 2]}, 2, "the columns go from"),
        ({"indices": [3, 0, -1, 1, 4, 2]}, 0, "the columns go from"),
        ({"indices": [3, 0, 3, 1, 4, 2**32 + 2]}, 3, "the columns go from"),
        ({"data": [1, 2, 4, np.nan, 5, np.nan]}, 2, "NaN"),
        ({"data": [1, 2, 4, 0, 5, -np.inf]}, 3, "infinity"),
        ({"data": [1e308, 2, 1e308, 0, 5, 6]}, 0, "infinity"),
    ],
)
def test_a_fault_is_refused_with_its_row(base, change, row, cause):
    with pytest.raises(gs.Error, match=rf"row {row + base} \(counted from {base}\).*{cause}"):
        messy(base, **change)


def test_the_first_of_many_faults_is_named():
    theirs = sp.eye_array(300_000, format="csr")
    theirs.data[123_456::7] = np.nan
    with pytest.raises(ValueError, match="row 123456 "):
        gs.sparse.as_matrix(theirs)


@pytest.mark.parametrize(
    ("change", "kind", "cause"),
    [
        ({"indptr": [0, 3, 5, 6]}, ValueError, "4 row offsets, but 4 rows need 5"),
        ({"data": [1.0] * 5}, ValueError, "6 column indices and 5 values"),
        ({"data": np.ones((2, 3))}, ValueError, "one axis"),
        ({"data": [1j] * 6}, TypeError, "complex128"),
        ({"indices": [0.0] * 6}, TypeError, "indices are float64"),
        ({"shape": (4, 5, 1)}, ValueError, "two axes"),
        ({"shape": (4, 2**31)}, gs.Error, "2147483648 columns, but the limit is 2147483647"),
        ({"base": 2}, ValueError, "base is 2"),
        ({"base": 1}, ValueError, "with base 1 it must start at 1"),
        ({"dtype": "float16"}, TypeError, "float16"),
        ({"data": [1e39] * 6, "dtype": "float32"}, gs.Error, "outside the range of float32"),
    ],
)
def test_wrong_arguments_are_refused_by_name(change, kind, cause):
    with pytest.raises(kind, match=cause):
        gs.sparse.csr(**{**MESSY, "shape": (4, 5), **change})


def test_what_is_no_sparse_matrix_is_refused():
    with pytest.raises(TypeError, match="not ndarray"):
        gs.sparse.as_matrix(DENSE)


def test_the_widest_matrix_keeps_its_last_column():
    A = gs.sparse.csr([1.0, 2], [2**31 - 2, 0], [0, 0, 2], (2, 2**31 - 1))
    assert [a.tolist() for a in stored(A)] == [[2, 1], [0, 2**31 - 2], [0, 0, 2]]


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (3, 2)])
def test_a_matrix_with_no_entries_gives_zeros(shape):
    assert_same(gs.sparse.as_matrix(sp.csr_array(shape)) @ np.ones(shape[1]), np.zeros(shape[0]))


def test_the_length_of_new_values_tells_their_order_where_sorted_rows_have_duplicates():
    data = np.array([2.0, 1, 4, 0, 5, 6])
    A = messy(data=data, indices=[0, 3, 3, 1, 4, 2])
    B = A.with_data(-data)
    assert_same(as_dense(B.with_data(3 * data)), 3 * DENSE)
    assert_same(as_dense(B), -DENSE)
    assert_same(as_dense(A), DENSE)
    assert_same(as_dense(B.with_data(A.data)), DENSE)
    with pytest.raises(ValueError, match=r"\(5,?\).*\(6,?\)"):
        A.with_data(A.data, order="given")
    with pytest.raises(ValueError, match=r"\(6,?\).*\(5,?\)"):
        A.with_data(MESSY["data"], order="stored")
    with pytest.raises(ValueError, match=r"row 2 .*NaN"):
        A.with_data([1, 1, 1, 1, np.nan, 1])


@FLOATS
@pytest.mark.parametrize("rows", ROW_LENGTHS)
def test_the_product_is_scipys_whatever_the_rows_lengths(dtype, rows):
    theirs = with_row_lengths(ROW_LENGTHS[rows], dtype)
    x = whole_numbers(theirs.shape[1], dtype)
    assert_same(gs.sparse.as_matrix(theirs) @ x, theirs @ x)


def test_a_product_with_more_rows_than_threads_is_right_and_repeats_to_the_bit(dev):
    theirs = with_row_lengths([*np.arange(400_001) % 5, 100_000], "float32")
    x = np.random.default_rng(0).random(theirs.shape[1], np.float32)
    first, second = (gs.sparse.as_matrix(theirs) @ dev.upload(x) for _ in range(2))
    assert_same(first.download(), second.download())
    error = abs(first.download() - theirs.astype(float) @ x)
    assert (error <= 1e-6 * (abs(theirs.copy()) @ x)).all()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_vectors_may_have_any_layout(layout):
    x = in_layout(layout, np.arange(1.0, 6))
    y = in_layout(layout if layout in WRITABLE_LAYOUTS else "c", np.arange(4.0))
    assert messy().multiply(x, y, alpha=2, beta=-3) is y
    assert_same(y, 2 * DENSE @ x - 3 * np.arange(4))


def test_out_is_not_read_without_beta_and_may_overlap_x(dev):
    A, x = messy(), np.arange(1.0, 6)
    assert_same(A.multiply(x, dev.upload(np.full(4, np.nan))).download(), DENSE @ x)
    both = dev.upload(x)
    A.multiply(both, both[1:], beta=1)
    assert_same(both[1:].download(), DENSE @ x + x[1:])


def test_a_vector_that_does_not_fit_is_refused(dev):
    A = messy()
    with pytest.raises(ValueError, match=r"x .*\(4,?\).*\(5,?\)"):
        A @ np.ones(4)
    with pytest.raises(TypeError, match="x is float32"):
        A @ dev.zeros(5, "float32")
    with pytest.raises(ValueError, match="no `out`"):
        A.multiply(np.ones(5), beta=1)
