"""MINRES and flexible GMRES with a function for the matrix or the preconditioner."""

import itertools

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from arrays import assert_same
from gpushim.sparse import solve
from matrices import direct_error, noise, poisson, true_residual, whirl

WAVES, FLOW, B = (poisson(12, 2) - 0.9 * sp.eye(144)).tocsr(), whirl(12, 5).tocsr(), noise(144)
EACH_TYPE = pytest.mark.parametrize(("dtype", "error"), [("f4", 1e-3), ("f8", 1e-6)])


def on_host(function, dtype="f8"):
    def write(x, y):
        y[:] = function(x.download()).astype(dtype)

    return gs.sparse.operator(write, 144, dtype)


@EACH_TYPE
@pytest.mark.parametrize("sign", [1, -1])
def test_minres_takes_functions_and_a_preconditioner_of_either_sign(dtype, error, sign):
    inverse = sign * np.linalg.inv(poisson(12, 2).toarray())
    with on_host(WAVES.dot, dtype) as A, on_host(inverse.dot, dtype) as M:
        result = solve(A, B, "minres", M)
    assert direct_error(WAVES, B, result.x) < error
    assert result.iterations < solve(WAVES.astype(dtype), B, "minres").iterations


@pytest.mark.parametrize("diagonal", [(-1.0) ** np.arange(144), np.zeros(144)])
def test_minres_finds_a_preconditioner_that_is_not_definite(diagonal):
    error = gs.sparse.NotPositiveDefiniteError
    with on_host(diagonal.__mul__) as M, pytest.raises(error, match="its preconditioner") as caught:
        solve(WAVES, B, "minres", M)
    assert true_residual(WAVES, B, caught.value.result.x) <= 1


def test_minres_soon_gives_up_on_a_function_that_is_not_symmetric():
    with on_host(FLOW.dot) as A, pytest.raises(gs.sparse.SolveError, match="symmetr") as caught:
        solve(A, B, "minres")
    assert caught.value.result.iterations < 200


@EACH_TYPE
@pytest.mark.parametrize("spread", [0, 8])
def test_fgmres_takes_an_inner_solve_for_its_preconditioner(dtype, error, spread):
    units = np.logspace(0, spread, 144)
    A, b = (sp.diags(units) @ FLOW).astype(dtype), units * B
    inner = gs.sparse.Solver(A, "gmres", rtol=0.1)
    with inner, gs.sparse.operator(lambda x, y: inner.solve(x, out=y), 144, dtype) as M:
        result = solve(A, b, options="-ksp_type fgmres", preconditioner=M)
    assert direct_error(A, b, result.x) < error
    assert result.iterations <= 8, "each gains the inner solve's digit"


def test_fgmres_minimizes_over_the_directions_that_it_was_given():
    directions = np.random.default_rng(1).standard_normal((6, 144))
    given = itertools.cycle(directions)
    with on_host(lambda x: next(given)) as M:
        result = solve(FLOW, B, "fgmres", M, maxiter=6, check=False)
    expected = np.linalg.lstsq(FLOW @ directions.T, B)[0] @ directions
    np.testing.assert_allclose(result.x, expected, atol=1e-12)


def test_fgmres_with_a_preconditioner_that_does_not_change_is_gmres():
    assert_same(solve(FLOW, B, "fgmres", restart=7).x, solve(FLOW, B, "gmres", restart=7).x)
    flexible, plain = (solve(FLOW, B, method, "ainv", restart=7) for method in ("fgmres", "gmres"))
    np.testing.assert_allclose(flexible.history, plain.history, rtol=1e-4)
