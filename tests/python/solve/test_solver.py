"""The Krylov methods: what they solve, how fast, and each way in which a solve can end."""

import csv

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg

import gpushim as gs
from arrays import assert_same
from gpushim.sparse import solve
from matrices import line, load, noise, poisson, true_residual, whirl

METHODS = ["cg", "bicgstab", "gmres"]
EACH_METHOD = pytest.mark.parametrize("method", [*METHODS, "minres", "fgmres"])
EACH_SIMPLE = pytest.mark.parametrize("preconditioner", ["none", "jacobi"])
EACH_PRECONDITIONER = pytest.mark.parametrize("preconditioner", ["none", "jacobi", "ainv", "amg"])
TABLE_MATRICES = [
    *["1138_bus", "ani4", "bar", "bcsstk03", "gr_30_30", "poisson7_32", "poisson7_64"],
    *["add32", "jpwh_991", "orsirr_1", "recirc_flow"],
    "poisson7_100",
]


def problem(method):
    """With an odd number of rows and an uneven diagonal; nonsymmetric where the method allows."""
    A = poisson(15, 2) if method in ("cg", "minres") else whirl(15, 3)
    scales = sp.diags(1 + np.arange(225) % 3.0)
    return (scales @ A @ scales).tocsr(), noise(225)


def assert_honest(result, A, b):
    assert result.residual == pytest.approx(true_residual(A, b, result.x), rel=1e-3, abs=1e-14)
    assert (len(result.history), result.history[-1]) == (result.iterations + 1, result.residual)


def assert_solves(result, A, b, rtol=1e-8):
    assert result.converged
    assert true_residual(A, b, result.x) <= rtol
    assert_honest(result, A, b)


def allowed_iterations(method, reference):
    return 2 * reference if method == "bicgstab" or reference > 1000 else 1.2 * reference + 2


@pytest.mark.parametrize("name", TABLE_MATRICES)
def test_real_matrices_take_about_the_iterations_that_scipy_took(shared_data, name):
    with (shared_data / "matrices" / "iterations.csv").open() as file:
        table = [row for row in csv.DictReader(file) if "random_b" not in row["preconditioner"]]
    assert {row["matrix"] for row in table} == set(TABLE_MATRICES)
    A = load(shared_data, name)
    b = A @ np.ones(A.shape[0])
    for row in (row for row in table if row["matrix"] == name):
        method = row["solver"].removesuffix("30")
        result = solve(A, b, method, row["preconditioner"].removesuffix("_right"))
        assert_solves(result, A, b)
        if row["status"] == "converged":
            assert result.iterations <= allowed_iterations(method, int(row["iterations"])), row


@pytest.mark.parametrize("method", METHODS)
@EACH_SIMPLE
def test_generated_matrices_take_about_scipys_iterations(method, preconditioner):
    A, b = problem(method)
    M = sp.diags(1 / A.diagonal() if preconditioner == "jacobi" else np.ones(len(b)))
    steps = []
    if method == "gmres":
        linalg.gmres(
            A @ M, b, rtol=1e-8, restart=30, callback=steps.append, callback_type="pr_norm"
        )
    else:
        getattr(linalg, method)(A, b, rtol=1e-8, M=M, callback=steps.append)
    result = solve(A, b, method, preconditioner)
    assert_solves(result, A, b)
    assert result.iterations <= allowed_iterations(method, len(steps))


@EACH_METHOD
@EACH_PRECONDITIONER
@pytest.mark.parametrize(("dtype", "rtol"), [("float32", 1e-5), ("float64", 1e-8)])
def test_every_pairing_meets_the_types_default_tolerance(method, preconditioner, dtype, rtol):
    A, b = (each.astype(dtype) for each in problem(method))
    result = solve(A, b, method, preconditioner)
    assert result.x.dtype == dtype
    assert_solves(result, A, b, rtol)


@EACH_METHOD
def test_many_blocks_and_a_dense_row_solve_to_the_same_bits_each_time(method):
    n = 300_001
    hub = sp.coo_array((np.full(n, 1e-3), (np.zeros(n, int), np.arange(n))), (n, n))
    A, b = (line(n) + 8 * sp.eye(n) + hub + hub.T).tocsr(), noise(n)
    with gs.sparse.Solver(A, method, "jacobi", restart=7) as solver:
        first, second = solver.solve(b), solver.solve(b)
    assert_solves(first, A, b)
    assert_same(first.x, second.x)


@EACH_METHOD
@EACH_SIMPLE
def test_the_history_has_the_residual_of_each_iterate(method, preconditioner):
    A, b = problem(method)
    history = solve(A, b, method, preconditioner, restart=5, maxiter=20, check=False).history
    for count in 0, 1, 4, 5, 6, 13:
        x = solve(A, b, method, preconditioner, restart=5, maxiter=count, check=False).x
        assert history[count] == pytest.approx(true_residual(A, b, x))


def test_a_long_history_is_whole():
    """On this matrix, CG's residual after k iterations is 1 / (k + 1)."""
    history = solve(line(1500), np.eye(1, 1500)[0]).history
    np.testing.assert_allclose(history[:-1], 1 / np.arange(1, 1501), rtol=1e-6)


@EACH_METHOD
@EACH_PRECONDITIONER
@pytest.mark.parametrize("n", [1, 7])
def test_the_identity_takes_one_iteration(method, preconditioner, n):
    result = solve(sp.eye(n), noise(n), method, preconditioner)
    assert result.iterations == 1
    np.testing.assert_allclose(result.x, noise(n), rtol=1e-14)


@EACH_METHOD
def test_a_zero_b_an_exact_guess_and_no_rows_take_none(method):
    A, x = line(9), np.arange(9.0)
    for matrix, b, x0, expected in [
        (A, 0 * x, None, 0 * x),
        (A, 0 * x, x, 0 * x),
        (A, A @ x, x, x),
        (sp.csr_array((0, 0)), [], None, x[:0]),
    ]:
        result = solve(matrix, b, method, "jacobi", x0=x0, rtol=0)
        assert result.history.tolist() == [0]
        assert_same(result.x, expected)


@EACH_METHOD
@pytest.mark.parametrize(
    ("dtype", "of_matrix", "of_b"),
    [
        ("f8", 0, 900),
        ("f8", 0, -900),
        ("f4", 0, -100),
        ("f4", 60, 100),
        *[("f8", power, 0) for power in (250, -250, 260, -260, 700, -700)],
        ("f8", 900, 900),
        ("f8", -900, -900),
    ],
)
def test_units_change_nothing(method, dtype, of_matrix, of_b):
    A, b = (each.astype(dtype) for each in problem(method))
    plain, scaled = solve(A, b, method), solve(A * 2.0**of_matrix, b * 2.0**of_b, method)
    assert_same(scaled.x, plain.x * 2.0 ** (of_b - of_matrix))


@pytest.mark.parametrize("method", ["bicgstab", "gmres"])
def test_new_values_may_be_in_other_units_and_of_either_sign(method):
    A, b = abs(problem(method)[0]), noise(225)
    with gs.sparse.Solver(A, method) as solver:
        expected = solver.solve(b).x
        for factor in -(2.0**700), 1, 2.0**-700:
            solver.update(A.data * factor)
            assert_same(solver.solve(b).x * factor, expected)


@EACH_METHOD
def test_a_solve_stops_at_the_looser_of_its_tolerances(method):
    A, b = poisson(15, 2), noise(225)
    for rtol, atol in (1e-3, 1e-9), (0, 1e-3 * np.linalg.norm(b)):
        history = solve(A, b, method, rtol=rtol, atol=atol).history
        assert history[-1] <= 1e-3 < history[:-1].min()


@EACH_METHOD
def test_a_guess_is_started_from_however_bad(method):
    A, b = problem(method)
    for x0 in solve(A, b, method, rtol=1e-4).x, np.full(len(b), 1e20):
        result = solve(A, b, method, x0=x0)
        assert result.history[0] == pytest.approx(true_residual(A, b, x0))
        assert_solves(result, A, b)


def test_gmres_that_never_restarts_ends_within_the_number_of_rows():
    A, b = whirl(8, 50), noise(64)
    A = sp.diags(1 / A.diagonal()) @ A
    assert solve(A, b, "gmres", restart=10**9).iterations <= 64 < solve(A, b, "gmres").iterations


def outcome_of(kind, A, b, *arguments, **keywords):
    """Checks that the error carries the result that check=False gives."""
    with pytest.raises(kind) as caught:
        solve(A, b, *arguments, **keywords)
    result = solve(A, b, *arguments, **keywords, check=False)
    assert isinstance(caught.value, gs.Error)
    assert not result.converged
    assert_same(caught.value.result.x, result.x)
    assert_honest(result, A, b)
    return result


@EACH_METHOD
@pytest.mark.parametrize("maxiter", [0, 1, 10, 17])
def test_the_limit_is_kept_also_between_restarts(method, maxiter):
    error = gs.sparse.OutOfIterationsError
    result = outcome_of(error, *problem(method), method, maxiter=maxiter, restart=5)
    assert (result.outcome, result.iterations) == ("out_of_iterations", maxiter)


@EACH_METHOD
def test_converging_at_the_last_iteration_allowed_counts(method):
    A, b = problem(method)
    assert_solves(solve(A, b, method, maxiter=solve(A, b, method).iterations), A, b)


@EACH_METHOD
@pytest.mark.parametrize(("dtype", "rtol", "floor"), [("f4", 1e-10, 1e-5), ("f8", 0, 1e-13)])
def test_a_tolerance_out_of_reach_is_not_called_met(method, dtype, rtol, floor):
    A, b = (each.astype(dtype) for each in problem(method))
    result = outcome_of(gs.sparse.StagnationError, A, b, method, rtol=rtol, maxiter=10**5)
    assert result.outcome == "stagnated"
    assert result.residual < floor


@EACH_PRECONDITIONER
@pytest.mark.parametrize("shift", [1.3, 7])
def test_cg_finds_a_matrix_that_is_not_positive_definite(preconditioner, shift):
    A, b = poisson(9, 2) - shift * sp.eye(81), noise(81)
    result = outcome_of(gs.sparse.NotPositiveDefiniteError, A, b, "cg", preconditioner)
    assert result.outcome == "not_positive_definite"
    assert_solves(solve(A, b, "gmres", restart=81), A, b)


@pytest.mark.parametrize(
    ("method", "rows", "b"),
    [
        ("bicgstab", [[0, 1], [-1, 0]], [1, 0]),
        ("bicgstab", [[1, 1], [1, 1]], [1, -1]),
        ("gmres", [[1, 1], [1, 1]], [1, -1]),
        ("cg", [[1e-300, 0], [0, 1e-300]], [1e100, 1e100]),
    ],
)
def test_a_real_breakdown_has_its_own_outcome_and_a_finite_iterate(method, rows, b):
    result = outcome_of(gs.sparse.BreakdownError, sp.csr_array(rows), b, method)
    assert result.outcome == "breakdown"
    assert np.isfinite(result.x).all()


def test_bicgstab_starts_again_where_scipys_breaks_down():
    """The first step clears b's only entry for good, so the next residual is orthogonal to b."""
    A, b = sp.diags([-1.0, 2.0], [-1, 0], (12, 12), format="csr"), np.eye(1, 12)[0]
    assert linalg.bicgstab(A, b, rtol=1e-8)[1] < 0
    assert_solves(solve(A, b, "bicgstab"), A, b)


@EACH_METHOD
def test_a_singular_system_converges_only_if_it_has_a_solution(method):
    A, b = poisson(9, 2, neumann=True), noise(81)
    assert_solves(solve(A, b - b.mean(), method), A, b - b.mean())
    assert not solve(A, b + 1, method, check=False).converged
