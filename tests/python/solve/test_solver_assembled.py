"""Systems as codes assemble them: penalties, identity rows, mixed units, either sign."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import linalg

import gpushim as gs
from gpushim.sparse import solve
from matrices import diffusion, direct_error, edge_of, noise, poisson, true_residual, whirl

METHODS = ["cg", "bicgstab", "gmres", "minres"]
SYMMETRIC = "cg", "minres"
KINDS = ["none", "jacobi", "ainv", "amg"]
EACH_METHOD = pytest.mark.parametrize("method", METHODS)
EACH_KIND = pytest.mark.parametrize("kind", KINDS)
POISSON, EDGE, B = poisson(16, 2), edge_of(16), noise(256)


def with_identity_rows(A, value=1.0):
    return (sp.diags(1.0 * ~EDGE) @ A + sp.diags(value * EDGE)).tocsr()


@EACH_METHOD
@EACH_KIND
@pytest.mark.parametrize("penalty", [1e5, 1e10, 1e30, 1e200])
def test_a_penalty_does_not_hide_the_other_rows(method, kind, penalty):
    A, b = (POISSON + sp.diags(penalty * EDGE)).tocsr(), np.where(EDGE, 2 * penalty, B)
    result = solve(A, b, method, kind)
    assert result.outcome == "converged"
    assert direct_error(A, b, result.x) < 1e-6
    assert true_residual(A / penalty, b / penalty, result.x) <= 1e-8


@EACH_METHOD
@EACH_KIND
def test_a_guess_on_a_penaltys_rows_costs_no_more_than_none(method, kind):
    A, b = (POISSON + sp.diags(1e30 * EDGE)).tocsr(), B * ~EDGE
    result = solve(A, b, method, kind, x0=1.0 * EDGE)
    assert direct_error(A, b, result.x) < 1e-6
    assert result.iterations <= solve(A, b, method, kind).iterations


@EACH_METHOD
@EACH_KIND
@pytest.mark.parametrize(
    ("dtype", "contrast", "error"), [("f8", 1e8, 1e-5), ("f4", 1e4, 1e-2), ("f4", 1e6, 5e-2)]
)
@pytest.mark.parametrize("penalty", [0.0, 1e20])
def test_a_stiff_inlet_does_not_hide_a_floating_block(
    method, kind, dtype, contrast, error, penalty
):
    k = np.ones((16, 16))
    k[:4, :4] = k[7:11, 7:11] = contrast
    A, b = diffusion(k, held=True)
    corner = penalty * (np.arange(256) == 15)
    A, b = (A + sp.diags(corner)).astype(dtype), (b + corner).astype(dtype)
    result = solve(A, b, method, kind, check=False)
    assert not result.converged or direct_error(A, b, result.x) < error
    assert result.converged or (method != "cg" and kind != "amg") or contrast == 1e6


@pytest.mark.parametrize("kind", ["ainv", "amg"])
@pytest.mark.parametrize("seed", range(14))
def test_bicgstab_claims_no_floor_that_may_hide_a_floating_block(kind, seed):
    k = np.ones((16, 16))
    k[:4, :4] = k[7:11, 7:11] = 1e6
    A, b = diffusion(k, held=True)
    corner = seed % 2 * 1e20 * (np.arange(256) == 15)
    A = (A + sp.diags(corner)).astype("f4")
    b = ((b + corner) * np.random.default_rng(seed).uniform(1, 2)).astype("f4")
    result = solve(A, b, "bicgstab", kind, check=False, maxiter=600)
    assert not result.converged or direct_error(A, b, result.x) < 5e-2


def tied(A, penalty, gap):
    """A penalty holds the first line of cells `gap` above the last."""
    C = sp.eye(16, 256) - sp.eye(16, 256, 240)
    return (A + penalty * C.T @ C).tocsr(), B + penalty * C.T @ np.full(16, gap)


@EACH_METHOD
@EACH_KIND
def test_a_penalty_that_holds_unknowns_apart_does_not_hide_the_other_rows(method, kind):
    A, b = tied(POISSON if method in SYMMETRIC else whirl(16, 1), 1e10, 1.0)
    result = solve(A, b, method, kind, check=False)
    assert not result.converged or direct_error(A, b, result.x) < 1e-4
    assert result.converged or (method != "cg" and kind in ("none", "jacobi"))


@pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres"])
@pytest.mark.parametrize("penalty", [1e4, 1e6])
def test_ties_with_no_preconditioner_take_about_scipys_iterations(method, penalty):
    (A, b), steps = tied(POISSON, penalty, 0.0), []
    inner = {"restart": 30, "callback_type": "pr_norm"} if method == "gmres" else {}
    getattr(linalg, method)(A, b, rtol=1e-8, callback=steps.append, **inner)
    result = solve(A, b, method)
    assert direct_error(A, b, result.x) < 1e-6
    assert result.iterations <= 1.5 * len(steps)


def scale_factors(rng, spread, pattern):
    exponents = {
        "each": rng.uniform(-1, 1, 256),
        "a few": rng.choice([-1, 1]) * (rng.random(256) < 0.03),
        "halves": np.where(np.arange(256) < rng.integers(1, 255), -1, 1),
        "ramp": np.linspace(-1, 1, 256),
    }
    return 10.0 ** (spread * exponents[pattern])


@settings(max_examples=120)
@given(
    st.sampled_from([*METHODS, None]),
    st.sampled_from(KINDS),
    st.sampled_from([0.4, 1.4, 3, 6, 12]),
    st.sampled_from(["each", "a few", "halves", "ramp"]),
    st.integers(0, 2**32),
)
def test_no_scaling_makes_a_wrong_answer_look_converged(method, kind, spread, pattern, seed):
    """Row scalings leave x as it is. Symmetric ones divide it by the factors."""
    rng = np.random.default_rng(seed)
    factors, b = scale_factors(rng, spread, pattern), rng.standard_normal(256)
    columns = factors if method in SYMMETRIC else np.ones(256)
    A = POISSON if method in SYMMETRIC or seed % 2 else whirl(16, 3)
    scaled = (sp.diags(factors) @ A @ sp.diags(columns)).tocsr()
    result = solve(scaled, factors * b, method, kind, check=False)
    assert not result.converged or direct_error(A, b, columns * result.x) < 1e-5
    assert result.converged or spread > 3, "mild scalings must solve, or this proves nothing"


@EACH_METHOD
def test_an_absolute_tolerance_keeps_its_plain_meaning(method):
    A, b = (POISSON + sp.diags(1e10 * EDGE)).tocsr(), np.where(EDGE, 2e10, B)
    assert solve(A, b, method, x0=2.0 * EDGE, atol=1e3).iterations == 0
    result = solve(A, b, method, rtol=0, atol=1e-3)
    assert np.linalg.norm(b - A @ result.x) <= 1e-3


@EACH_KIND
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("value", [1.0, 1e-6, 1e12])
@pytest.mark.parametrize("method", [None, "cg"])
def test_cg_takes_identity_rows_whose_columns_are_still_there(method, value, sign, kind):
    A, b = with_identity_rows(sign * POISSON, value), np.where(EDGE, 2 * value, B)
    result = solve(A, b, method, kind)
    assert result.method == "cg"
    assert direct_error(A, b, result.x) < 1e-6


@EACH_KIND
def test_a_negative_definite_matrix_solves_as_its_negative_does(kind):
    plus, minus = solve(POISSON, B, "cg", kind), solve(-POISSON, B, "cg", kind)
    assert minus.iterations == plus.iterations
    np.testing.assert_allclose(minus.x, -plus.x, rtol=1e-10)


@pytest.mark.parametrize(
    ("dtype", "rounding", "method"),
    [("f8", 1e-14, "cg"), ("f8", 1e-10, "bicgstab"), ("f4", 2e-7, "cg"), ("f4", 1e-4, "bicgstab")],
)
def test_symmetry_is_judged_to_the_rounding_of_assembly(dtype, rounding, method):
    A = POISSON.astype(dtype)
    A.data *= 1 + rounding * np.random.default_rng(0).uniform(-1, 1, A.nnz)
    assert (A != A.T).nnz
    assert solve(A, B).method == method


@EACH_KIND
@pytest.mark.parametrize("shift", [1.3, 3.5])
def test_with_no_method_an_indefinite_matrix_moves_on_from_cg(kind, shift):
    A, b = (poisson(5, 2) - shift * sp.eye(25)).tocsr(), noise(25)
    with gs.sparse.Solver(A, preconditioner=kind) as solver:
        result = solver.solve(b)
        assert solver.settings["method"] == result.method != "cg"
        assert direct_error(A, b, result.x) < 1e-6
        solver.update(poisson(5, 2))
        assert solver.solve(b).method == "cg"


def test_with_no_method_a_breakdown_of_bicgstab_moves_on_to_gmres():
    result = solve(sp.csr_array([[0.0, 1], [-1, 0]]), [1, 0])
    assert result.method == "gmres"
    np.testing.assert_allclose(result.x, [0, 1], atol=1e-12)


@EACH_KIND
def test_cg_still_solves_a_slightly_unsymmetric_matrix(kind):
    A = whirl(16, 0.02).tocsr()
    assert direct_error(A, B, solve(A, B, "cg", kind).x) < 1e-6


@pytest.mark.parametrize("kind", KINDS[:2])
def test_cg_that_is_lost_on_an_unsymmetric_matrix_soon_names_an_entry(kind):
    back = sp.diags([-1.0, 1.0], [-1, 0], (60, 60))
    A, b = (poisson(60, 2) + 3 * sp.kron(sp.eye(60), back)).tocsr(), noise(3600)
    named = "column 1 of row 0.* is -1, and its mirror image is -4; use bicgstab or gmres"
    with pytest.raises(gs.sparse.SolveError, match=named) as caught:
        solve(A, b, "cg", kind)
    assert caught.value.result.iterations < 500
    assert true_residual(A, b, caught.value.result.x) <= 1


@pytest.mark.parametrize("courant", [0.35, 0.4])
def test_cg_does_not_creep_on_a_mass_matrix_with_convection(courant):
    mass = sp.diags([1 / 6, 2 / 3, 1 / 6], [-1, 0, 1], (24, 24))
    slope = sp.diags([-0.5, 0.5], [-1, 1], (24, 24))
    A = sp.kron(mass, mass) + courant * (sp.kron(mass, slope) + sp.kron(slope, mass) / 2)
    assert solve(A, noise(576), "cg", "amg", check=False).iterations < 1500


@EACH_METHOD
@EACH_KIND
def test_inactive_cells_keep_their_guess(method, kind):
    active = sp.diags(1.0 * ~EDGE)
    A, b, x0 = (active @ POISSON @ active).tocsr(), B * ~EDGE, np.full(256, 7.0)
    x = solve(A, b, method, kind, x0=x0).x
    assert (x[EDGE] == 7).all()
    assert direct_error(A[~EDGE][:, ~EDGE], b[~EDGE], x[~EDGE]) < 1e-6


def graded_flow(step, steps):
    """Upwind flow along a line whose conductivity rises by `step` in each cell, and falls again."""
    rise = step ** np.arange(1.0, steps + 1)
    k = np.r_[np.ones(40), rise, np.full(20, rise[-1]), rise[::-1], np.ones(40)]
    return sp.diags([-k[1:-1] - 0.5, k[:-1] + k[1:] + 0.5, -k[1:-1]], [-1, 0, 1], format="csr")


@pytest.mark.parametrize("preconditioner", ["none", "jacobi", "amg"])
@pytest.mark.parametrize(("step", "steps"), [(10, 8), (2, 27), (1.3, 53)])
def test_a_contrast_that_builds_up_slowly_hides_no_error(step, steps, preconditioner):
    A = graded_flow(step, steps)
    x = 1 + np.random.default_rng(0).random(A.shape[0])
    assert abs(gs.sparse.solve(A, A @ x, None, preconditioner).x - x).max() < 0.01


def test_units_that_change_slowly_are_no_contrast():
    A = graded_flow(1, 30)
    x = 1 + np.random.default_rng(0).random(A.shape[0])
    scaled = sp.diags(np.logspace(0, 9, len(x))) @ A
    # An aim that was lowered would end far below the tolerance.
    result = gs.sparse.solve(scaled, scaled @ x, "gmres", "amg", rtol=1e-4)
    assert 1e-8 < result.residual <= 1e-4
