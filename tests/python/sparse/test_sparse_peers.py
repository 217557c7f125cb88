"""CuPy's sparse matrices and vectors are used where they are."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same
from matrices import noise, true_residual, whirl
from peers import import_cupy

pytestmark = pytest.mark.gpu

A, B = whirl(12, 3).tocsr(), noise(144)


@pytest.fixture
def cupy(dev):
    return import_cupy(dev)


@pytest.fixture
def cupy_sparse(cupy):
    return pytest.importorskip("cupyx.scipy.sparse")


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_their_matrix_solves_as_scipys_does(cupy, cupy_sparse, form, dtype):
    host, b = A.astype(dtype), B.astype(dtype)
    theirs = getattr(cupy_sparse, f"{form}_matrix")(host.asformat(form))
    x = gs.sparse.solve(theirs, cupy.asarray(b), "gmres", "jacobi").x
    assert_same(cupy.asarray(x).get(), gs.sparse.solve(host, b, "gmres", "jacobi").x)


def test_their_arrays_serve_as_new_values_and_as_out(cupy, cupy_sparse):
    theirs, x = cupy_sparse.csr_matrix(A), cupy.zeros(144)
    with gs.sparse.Solver(theirs, "bicgstab", "amg") as solver:
        solver.update(theirs.data * 4)
        assert solver.solve(cupy.asarray(B), x0=x, out=x).x is x
    assert true_residual(4 * A, B, x.get()) <= 1e-8


def test_their_solver_takes_our_preconditioner(cupy, cupy_sparse):
    linalg = pytest.importorskip("cupyx.scipy.sparse.linalg")
    host = whirl(12, 0).tocsr()
    theirs, steps = cupy_sparse.csr_matrix(host), []
    ours = gs.sparse.preconditioner(theirs)
    x, failed = linalg.cg(theirs, cupy.asarray(B), M=ours, callback=lambda _: steps.append(None))
    assert not failed and len(steps) < 15
    assert true_residual(host, B, x.get()) <= 1e-5


def test_an_operator_may_work_on_their_current_stream(cupy, cupy_sparse):
    theirs = cupy_sparse.csr_matrix(A)

    def multiply(x, y):
        cupy.from_dlpack(y)[:] = theirs @ cupy.from_dlpack(x)

    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        x = gs.sparse.solve(gs.sparse.operator(multiply, 144), B, "gmres").x
    assert true_residual(A, B, x) <= 1e-8


def test_a_nan_in_their_matrix_is_refused_with_its_row(cupy_sparse):
    theirs = cupy_sparse.csr_matrix(A)
    theirs.data[int(A.indptr[77])] = np.nan
    with pytest.raises(ValueError, match="row 77 "):
        gs.sparse.as_matrix(theirs)
