"""Solves that cannot reach their tolerance: singular systems, the rounding floor, divergence."""

import re

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from gpushim.sparse import solve
from matrices import diffusion, direct_error, noise, poisson, true_residual, whirl

EACH_METHOD = pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres", "minres"])
EACH_KIND = pytest.mark.parametrize("kind", ["none", "jacobi", "ainv", "amg"])
NEUMANN = poisson(20, 2, neumann=True)
BALANCED = noise(400) - noise(400).mean()


@EACH_METHOD
@EACH_KIND
@pytest.mark.parametrize("excess", [1e-7, 1e-3, 1])
def test_sources_that_do_not_cancel_get_the_least_residual_and_its_size(method, kind, excess):
    b = BALANCED + excess
    least = excess * 20 / np.linalg.norm(b)
    with pytest.raises(gs.sparse.StagnationError, match="incompatible") as caught:
        solve(NEUMANN, b, method, kind)
    result = caught.value.result
    assert result.outcome == "incompatible"
    assert true_residual(NEUMANN, b, result.x) <= 1.02 * least
    assert abs(result.x).max() < 100
    stated = float(re.search(r"singular, and (\S+) of", str(caught.value))[1])
    assert stated == pytest.approx(least, rel=0.01)


@EACH_METHOD
@EACH_KIND
def test_sources_that_cancel_within_the_tolerance_converge(method, kind):
    b = BALANCED + 5e-9
    assert true_residual(NEUMANN, b, solve(NEUMANN, b, method, kind).x) <= 1e-8


@EACH_KIND
def test_each_floating_region_has_its_own_balance(kind):
    A = sp.block_diag([NEUMANN, poisson(6, 2), NEUMANN], format="csr")
    b = np.r_[BALANCED + 1e-4, np.ones(36), BALANCED - 1e-4]
    result = solve(A, b, preconditioner=kind, check=False)
    assert result.outcome == "incompatible"
    assert np.linalg.norm(b - A @ result.x) <= 1.01 * 1e-4 * np.sqrt(800)


@EACH_KIND
def test_a_source_in_an_inactive_cell_is_incompatible(kind):
    A = sp.block_diag([poisson(9, 2), sp.csr_array((1, 1))], format="csr")
    with pytest.raises(gs.sparse.StagnationError, match="Where a row is empty") as caught:
        solve(A, np.ones(82), preconditioner=kind)
    assert direct_error(poisson(9, 2), np.ones(81), caught.value.result.x[:81]) < 1e-6


@pytest.mark.parametrize("kind", ["jacobi", "amg"])
@pytest.mark.parametrize("method", [None, "cg"])
@pytest.mark.parametrize("seed", range(6))
def test_float32_solves_a_neumann_problem_whose_rows_cancel_only_to_rounding(seed, method, kind):
    random = np.random.default_rng(seed)
    phases = np.where(random.random((4, 4)) < 0.3, 1e-3 if seed % 2 else 1, 1)
    A = diffusion(random.uniform(0.1, 10) * np.kron(phases, np.ones((8, 8))))[0]
    b = np.repeat(np.cos(np.pi * (np.arange(32) + 0.5) / 32), 32)
    x = solve(A.astype("f4"), b, method, kind).x.astype(float)
    assert direct_error(A[1:, 1:], b[1:], x[1:] - x[0]) < 1e-2


def free_truss():
    """Springs along the edges and both diagonals of a grid of 9 by 5 joints."""
    joints, strains = np.argwhere(np.ones((9, 5))), []
    for i, j in np.argwhere(np.triu(abs(joints[:, None] - joints).max(axis=2) == 1)):
        strains.append(np.outer(np.eye(45)[j] - np.eye(45)[i], joints[j] - joints[i]).ravel())
    strains = sp.csr_array(np.array(strains))
    return (0.7 * strains.T @ strains).tocsr()


@EACH_METHOD
@EACH_KIND
def test_a_free_body_whose_loads_do_not_balance_is_not_at_the_floor(method, kind):
    A, b = free_truss(), np.zeros(90)
    for excess in 1e-6, 1e-4, 1e-2:
        b[:10:2], b[-10::2] = -1, 1 + excess
        with pytest.raises(gs.sparse.SolveError, match="singular") as caught:
            solve(A, b, method, kind)
        result = caught.value.result
        assert result.outcome != "incompatible" or abs(result.x).max() < 100


def hopeless_systems():
    signs = sp.diags((-1.0) ** (np.arange(400) % 3))
    yield "singular, with no constant null vector", signs @ NEUMANN @ signs, signs @ (BALANCED + 1)
    yield "indefinite", poisson(20, 2) - 1.3 * sp.eye(400), noise(400)
    central = sp.kron(sp.eye(20), sp.diags([-1.0, 1.0], [-1, 1], (20, 20)))
    yield "convective", poisson(20, 2) + 500 * central, noise(400)


@EACH_METHOD
@EACH_KIND
@pytest.mark.parametrize(("A", "b"), [pytest.param(A, b, id=n) for n, A, b in hopeless_systems()])
def test_a_failed_solve_leaves_its_guess_no_worse(method, kind, A, b):
    x = 0.01 * np.cos(np.arange(400))
    first = true_residual(A, b, x)
    result = solve(A.tocsr(), b, method, kind, x0=x, out=x, check=False)
    assert result.residual == pytest.approx(true_residual(A, b, x), rel=1e-3, abs=1e-13)
    assert result.residual <= first * (1 + 1e-12)


@pytest.mark.parametrize("maxiter", range(1, 40, 3))
def test_bicgstab_at_its_limit_is_no_worse_than_its_guess(maxiter):
    A, b = whirl(30, 100).tocsr(), np.ones(900)
    assert true_residual(A, b, solve(A, b, "bicgstab", maxiter=maxiter, check=False).x) <= 1


def test_cg_at_its_limit_gives_its_last_iterate_whose_error_is_less():
    A, b = poisson(60, 2), np.ones(3600)
    results = [solve(A, b, "cg", maxiter=count, check=False) for count in (2, 6, 10)]
    assert all(result.residual > 1 for result in results)
    errors = [direct_error(A, b, result.x) for result in results]
    assert 1 > errors[0] > errors[1] > errors[2]


def with_contrast(contrast):
    """Two inclusions that conduct far better than what is around them."""
    k = np.ones((41, 41))
    k[8:18, 8:30] = k[24:34, 15:35] = contrast
    step = sp.diags([-1.0, 1.0], [-1, 0], (41, 40))
    across, along = sp.kron(sp.eye(40), step), sp.kron(step, sp.eye(40))
    A = across.T @ sp.diags(k[:40].ravel()) @ across + along.T @ sp.diags(k[:, :40].ravel()) @ along
    return A.tocsr()


FLOORS = {"float32": poisson(80, 2).astype("f4"), "high contrast": with_contrast(1e9)}


@pytest.mark.parametrize("kind", ["jacobi", "amg"])
@pytest.mark.parametrize("name", FLOORS)
def test_the_default_tolerance_gives_way_to_the_rounding_floor(name, kind):
    A = FLOORS[name]
    b = np.ones(A.shape[0])
    result = solve(A, b, preconditioner=kind)
    assert (result.outcome, result.converged) == ("rounding_floor", True)
    assert direct_error(A, b, result.x) < 1e-4
    rtol = 1e-5 if name == "float32" else 1e-8
    with pytest.raises(gs.sparse.StagnationError, match=f"as good as {A.dtype} allows"):
        solve(A, b, preconditioner=kind, rtol=rtol)
    with pytest.raises(gs.sparse.StagnationError):
        solve(A, b, preconditioner=kind, options=f"-ksp_rtol {rtol}")


@EACH_METHOD
def test_a_guess_that_has_blown_up_is_not_taken_for_the_floor(method):
    """Its backward error is tiny, since the matrix has a constant for its null vector."""
    b = BALANCED + 1
    assert not solve(NEUMANN, b, method, x0=np.full(400, 1e17), check=False).converged
