"""MINRES on what only it and GMRES take: symmetric matrices that are indefinite."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg

import gpushim as gs
from gpushim.sparse import solve
from matrices import direct_error, edge_of, noise, poisson, true_residual, whirl

EACH_SIMPLE = pytest.mark.parametrize("kind", ["none", "jacobi"])
EACH_TYPE = pytest.mark.parametrize(("dtype", "error"), [("f4", 1e-3), ("f8", 1e-6)])
WAVES = (poisson(16, 2) - 0.9 * sp.eye(256)).tocsr()
B = noise(256)


def saddle(corner=0.0, repeated=False):
    """A membrane with 16 constraints, the last of which may repeat the first."""
    C = sp.csr_array(sp.kron(sp.eye(16), np.cos(np.arange(16.0))[None]))
    C = C[[*range(15), 0]] if repeated else C
    return sp.block_array([[poisson(16, 2), C.T], [C, -corner * sp.eye(16)]], format="csr")


@EACH_SIMPLE
def test_it_takes_scipys_iterations_and_about_those_of_gmres_with_no_restarts(kind):
    signs = np.where(np.arange(256) % 5, 1, -1)
    A = (poisson(16, 2) + sp.diags(signs * (1 + np.arange(256) % 3) - 4.0 + signs)).tocsr()
    M = sp.diags(1 / abs(A.diagonal())) if kind == "jacobi" else None
    residuals = []
    linalg.minres(A, B, M=M, rtol=0, callback=lambda x: residuals.append(true_residual(A, B, x)))
    result = solve(A, B, "minres", kind)
    assert direct_error(A, B, result.x) < 1e-6
    np.testing.assert_allclose(result.history[1:15], residuals[:14], rtol=1e-6)
    assert result.iterations <= 1.1 * np.argmax(np.array(residuals) <= 1e-8) + 2
    assert result.iterations <= 2 * solve(A, B, "gmres", restart=256).iterations


@EACH_SIMPLE
@EACH_TYPE
@pytest.mark.parametrize("corner", [0.0, 1e-12])
def test_a_saddle_point_needs_no_diagonal(kind, dtype, error, corner):
    A, b = saddle(corner).astype(dtype), noise(272)
    result = solve(A, b, options=f"-ksp_type minres -pc_type {kind}")
    assert result.method == "minres"
    assert direct_error(A, b, result.x) < error


@pytest.mark.parametrize("unit", [2.0**-20, 2.0**20])
def test_jacobi_takes_constraints_in_any_unit(unit):
    units, b = np.r_[np.ones(256), np.full(16, unit)], np.r_[B, np.zeros(16)]
    result = solve(sp.diags(units) @ saddle() @ sp.diags(units), b, "minres", "jacobi")
    assert direct_error(saddle(), b, units * result.x) < 1e-6
    assert result.iterations <= 2 * solve(saddle(), b, "minres", "jacobi").iterations


@EACH_SIMPLE
def test_a_matrix_with_no_diagonal_at_all_solves(kind):
    x = solve(sp.csr_array([[0.0, 2], [2, 0]]), [2, 0], "minres", kind).x
    np.testing.assert_allclose(x, [0, 1], atol=1e-15)


@EACH_SIMPLE
@EACH_TYPE
@pytest.mark.parametrize("clash", [0.0, 0.1, 3.0])
def test_a_repeated_constraint_solves_or_gets_about_the_least_residual(kind, dtype, error, clash):
    A, b = saddle(repeated=True).astype(dtype), np.r_[B, np.zeros(15), clash]
    best = np.linalg.lstsq(A.toarray().astype(float), b, rcond=1e-10)[0]
    result = solve(A, b, "minres", kind, check=False)
    assert result.outcome == ("stagnated" if clash else "converged")
    assert true_residual(A, b, result.x) <= max(1.05 * true_residual(A, b, best), error / 100)
    assert abs(result.x).max() < 100 * abs(best).max()


@EACH_SIMPLE
def test_identity_rows_may_keep_their_columns(kind):
    edge = edge_of(16)
    A = (sp.diags(1.0 * ~edge) @ WAVES + sp.diags(1.0 * edge)).tocsr()
    assert direct_error(A, B, solve(A, B, "minres", kind).x) < 1e-6


@EACH_SIMPLE
def test_an_unsymmetric_matrix_soon_has_an_entry_named(kind):
    A = whirl(16, 10).tocsr()
    with pytest.raises(gs.sparse.StagnationError, match="needs a symmetric matrix, but") as caught:
        solve(A, B, "minres", kind)
    assert caught.value.result.iterations < 200
    assert true_residual(A, B, caught.value.result.x) <= 1


@pytest.mark.parametrize("kind", ["ainv", "amg"])
def test_a_preconditioner_that_cannot_be_definite_is_named(kind):
    A = sp.block_diag([poisson(8, 2), -poisson(8, 2)], format="csr")
    with pytest.raises(gs.sparse.NotPositiveDefiniteError, match="its preconditioner is not"):
        solve(A, noise(128), "minres", kind)
