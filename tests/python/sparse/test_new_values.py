"""Values alone go to the entries that they were meant for, or are refused."""

import contextlib

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from arrays import assert_same

DENSE = np.array([[5.0, 0, 1], [2, 6, 0], [0, 3, 7]])
GIVEN, STORED = np.array([5.0, 1, 6, 2, 7, 3]), np.array([5.0, 1, 2, 6, 3, 7])


def unsorted():
    return sp.csr_array((GIVEN.copy(), [0, 2, 1, 0, 2, 1], [0, 2, 4, 6]))


def from_arrays(A, base=0):
    indices = A.indices + base if base else A.indices
    return gs.sparse.csr(A.data, indices, A.indptr + base, A.shape, base)


def as_dense(M):
    """By products, which show nothing of the stored order."""
    return np.column_stack([M @ column for column in np.eye(M.shape[1])])


@pytest.fixture(params=["with_data", "update"])
def renewer(request):
    """Gives a function that gives a matrix new values, and returns the result as a dense one."""

    def of_matrix(A):
        M = gs.sparse.as_matrix(A)
        return lambda values, **order: as_dense(M.with_data(values, **order))

    def of_solver(A):
        solver = gs.sparse.Solver(A, "gmres", rtol=1e-13)

        def renew(values, **order):
            solver.update(values, **order)
            return np.linalg.inv([solver.solve(b).x for b in np.eye(3)]).T.round(8) + 0.0

        return renew

    return of_matrix if request.param == "with_data" else of_solver


@pytest.mark.parametrize("order", [None, "given", "stored"])
def test_sorted_rows_have_one_order(renewer, order):
    M = gs.sparse.as_matrix(sp.csr_array(DENSE))
    assert_same(renewer(M)(2 * M.data.download(), order=order), 2 * DENSE)


def from_lists(A):
    return gs.sparse.csr(A.data.tolist(), A.indices.tolist(), A.indptr.tolist(), A.shape)


@pytest.mark.parametrize("make", [from_arrays, lambda A: from_arrays(A, 1), from_lists])
def test_unsorted_arrays_need_the_order_stated_since_a_twin_may_be_sorted(renewer, make):
    renew, twin, A = renewer(make(unsorted())), make(unsorted()), unsorted()
    A.sort_indices()
    for values in twin.data, A.data:
        with pytest.raises(ValueError, match='ambiguous.*order="stored".*order="given"'):
            renew(values)
        assert_same(renew(values, order="stored"), DENSE)
    assert_same(renew(3 * GIVEN, order="given"), 3 * DENSE)


def test_unsorted_duplicates_may_be_sorted_and_keep_their_length():
    A = sp.csr_array(([1.0, 2, 4], [1, 0, 1], [0, 3]), (1, 2))
    M = from_arrays(A, 1)
    A.sort_indices()
    with pytest.raises(ValueError, match="ambiguous"):
        M.with_data(A.data)


def test_scipys_unsorted_rows_need_the_order_stated(renewer):
    renew = renewer(unsorted())
    with pytest.raises(ValueError, match='ambiguous.*whole new matrix.*order="given"'):
        renew(GIVEN)
    assert_same(renew(2 * GIVEN, order="given"), 2 * DENSE)
    assert_same(renew(3 * STORED, order="stored"), 3 * DENSE)
    with pytest.raises(ValueError, match="order must be one of 'given', 'stored'"):
        renew(GIVEN, order="sorted")


@pytest.mark.parametrize("make", [lambda A: A, from_arrays], ids=["matrix", "arrays"])
@pytest.mark.parametrize("sort", [abs, lambda A: A.T.sort_indices()], ids=["abs", "transpose"])
def test_only_the_stored_order_is_taken_once_scipy_has_sorted_in_place(renewer, make, sort):
    A = unsorted()
    renew = renewer(make(A))
    sort(A)
    A = 2 * A
    for order in None, "given":
        with pytest.raises(ValueError, match="sorted in place"):
            renew(A.data, order=order)
    assert_same(renew(A.data, order="stored"), 2 * DENSE)


def test_an_array_of_indices_may_be_used_again_for_something_else(renewer):
    A = unsorted()
    renew = renewer(from_arrays(A))
    A.indices[:] = 0
    assert_same(renew(2 * GIVEN, order="given"), 2 * DENSE)


@pytest.mark.parametrize("form", ["csc", "coo"])
def test_another_format_takes_only_the_stored_order(renewer, form):
    A = sp.csc_array(DENSE).asformat(form)
    renew = renewer(A)
    assert_same(renew(2 * STORED, order="stored"), 2 * DENSE)
    for order in None, "given":
        with pytest.raises(ValueError, match=f"given in {form} format"):
            renew(A.data, order=order)


def test_a_solver_remembers_an_unsorted_matrix_that_its_values_may_still_come_from():
    A = unsorted()
    with gs.sparse.Solver(unsorted(), "gmres") as solver:
        for _ in range(2):
            solver.update(A.sorted_indices())
            with pytest.raises(ValueError, match="an earlier matrix"):
                solver.update(A.data)
        A.sort_indices()
        solver.update(2 * A.data, order="given")
        np.testing.assert_allclose(solver.solve(DENSE @ [2, 4, 6]).x, [1, 2, 3])
        with pytest.raises(ValueError, match="order is for values alone"):
            solver.update(A, order="given")


@pytest.mark.parametrize("make", [gs.sparse.as_matrix, from_arrays])
@pytest.mark.parametrize("tidy", ["check_format", "sort_indices", "sum_duplicates"])
def test_a_matrixs_own_data_gives_that_matrix_or_a_refusal(make, tidy):
    random, taken = np.random.default_rng(0), 0
    for _ in range(40):
        indptr = np.r_[0, random.integers(3, size=4).cumsum()]
        arrays = 1.0 + random.permutation(indptr[-1]), random.integers(5, size=indptr[-1]), indptr
        A = sp.csr_array(arrays, (4, 5))
        M, expected = make(A), A.toarray()
        getattr(A, tidy)()
        for owner in A, M, A:
            with contextlib.suppress(gs.ArgumentError):
                assert_same(as_dense(M.with_data(owner.data)), expected)
                taken += 1
    assert taken
