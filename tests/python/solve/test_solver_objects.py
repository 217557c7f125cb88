"""Reuse of a set-up, preconditioners on their own, and the user's functions as operators."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as sla

import gpushim as gs
from gpushim.sparse import Solver, operator, preconditioner, rigid_body_modes, solve

SIDE = 18
N = SIDE**2
B = np.random.default_rng(0).standard_normal(N)
METHODS = ["cg", "bicgstab", "gmres", "minres", "fgmres"]


def diffusion(drift=0.0):
    step = sp.diags([1.0, -1.0], [0, -1], (SIDE + 1, SIDE))
    gradient = sp.vstack([sp.kron(step, sp.eye(SIDE)), sp.kron(sp.eye(SIDE), step)]).tocsr()
    gradient.eliminate_zeros()
    weights = 1 + drift * np.sin(np.linspace(0, 9, gradient.shape[0])) ** 2
    return (gradient.T @ sp.diags(weights) @ gradient).tocsr().sorted_indices()


def with_rows_set(matrix, diagonal):
    """Every seventh row and column has only `diagonal`, in the same pattern."""
    result, rows = matrix.copy(), matrix.tocoo().row
    result.data[(rows % 7 == 0) | (result.indices % 7 == 0)] = 0
    result.data[(rows % 7 == 0) & (result.indices == rows)] = diagonal
    return result


def multiplier(matrix):
    stored = gs.sparse.as_matrix(matrix)
    return operator(lambda x, y: stored.multiply(x, out=y), N, matrix.dtype)


def assert_solves(matrix, result, b=B, rtol=1e-8):
    assert result.outcome == "converged"
    assert np.linalg.norm(b - matrix @ result.x) <= rtol * np.linalg.norm(b)


A = diffusion()


@pytest.mark.parametrize("reuse", ["structure", "all"])
@pytest.mark.parametrize("kind", ["none", "jacobi", "ainv", "amg"])
def test_an_update_with_reuse_solves_the_new_matrix(kind, reuse):
    with Solver(A, preconditioner=kind) as solver:
        for step, new in enumerate([diffusion(0.5), diffusion(1), -A, A + 0.2 * sp.triu(A)]):
            solver.update(new.data if step % 2 == 0 else new, reuse=reuse)
            assert_solves(new, solver.solve(B))


def test_reuse_of_all_keeps_the_old_preconditioner():
    new = diffusion(30)
    with Solver(A, "gmres", "amg") as solver:
        solver.update(new, reuse="all")
        kept = solver.solve(B)
    assert kept.iterations > 1.5 * solve(new, B, "gmres", "amg").iterations


@pytest.mark.parametrize("reuse", ["structure", "all"])
@pytest.mark.parametrize("kind", ["jacobi", "ainv", "amg"])
@pytest.mark.parametrize("diagonal", [-1, 0, 1])
def test_a_stale_preconditioner_survives_boundary_rows_that_come_and_go(diagonal, kind, reuse):
    fixed = with_rows_set(A, diagonal)
    for old, new in (A, fixed), (fixed, A):
        b = B * (new.diagonal() != 0)
        with Solver(old, "cg", kind) as solver:
            solver.update(new, reuse=reuse)
            result = solver.solve(b)
        assert_solves(new, result, b)
        assert result.iterations < N


@pytest.mark.parametrize("kind", ["jacobi", "ainv", "amg"])
def test_a_solve_that_a_stale_preconditioner_would_fail_sets_up_afresh(kind):
    scale = sp.diags(10.0 ** np.random.default_rng(2).uniform(-8, 8, N))
    with Solver((scale @ A @ scale).tocsr(), "cg", kind) as solver:
        solver.update(A, reuse="all")
        assert_solves(A, solver.solve(B))
        assert solver.solve(B).iterations == solve(A, B, "cg", kind).iterations


def test_a_stale_diagonal_does_not_weigh_the_new_rows():
    scale = sp.diags(np.where(np.arange(N) < N // 2, 1e3, 1.0))
    new, b = (scale @ A @ scale).tocsr(), scale @ scale @ B
    with Solver(A, "cg", "jacobi", rtol=1e-6, maxiter=10**5) as solver:
        solver.update(new, reuse="all")
        x = solver.solve(b).x
    weights = 1 / new.diagonal()
    assert np.linalg.norm(weights * (b - new @ x)) <= 1e-6 * np.linalg.norm(weights * b)


def test_a_changed_pattern_is_refused_and_the_solver_keeps_its_matrix():
    longer = A.tolil()
    longer[40, 7] = 1
    moved = longer.copy()
    moved[40, 41] = 0
    with Solver(A, preconditioner="amg") as solver:
        for new, reuse in (longer, "all"), (moved, "structure"):
            with pytest.raises(gs.ArgumentError, match="pattern has changed in row 40 "):
                solver.update(new, reuse=reuse)
        with pytest.raises(gs.ArgumentError, match="reuse must be one of"):
            solver.update(A, reuse=True)
        assert_solves(A, solver.solve(B))


ONES = np.ones(N)


@pytest.mark.parametrize("make", [Solver, preconditioner])
@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"block_size": 5}, "does not divide the matrix's 324 rows"),
        ({"block_size": 0}, "block_size is 0"),
        ({"block_size": 9}, "from 1 to 8"),
        ({"near_null": ONES[1:]}, "length 323, but the matrix has 324"),
        ({"near_null": np.stack([ONES, B])}, "transpose it"),
        ({"near_null": np.ones((N, 9))}, "9 vectors"),
        ({"near_null": 0 * ONES}, "vector 0 .* is zero"),
        ({"near_null": np.c_[ONES, B, 0.3 - B]}, "vector 2 .* depends on"),
        ({"near_null": np.c_[ONES, B, 0.3 - B].astype("f4")}, "vector 2 .* depends on"),
        ({"near_null": np.c_[ONES, np.r_[B[:-1], np.nan]]}, "vector 1 has a NaN .* row 323"),
    ],
)
def test_a_bad_description_of_a_system_is_refused(make, given, words):
    with pytest.raises(gs.ArgumentError, match=words):
        make(A, **given)


@pytest.mark.parametrize("axes", [2, 3])
def test_rigid_body_modes_are_all_the_motions_that_keep_distances(axes):
    points = 1e6 + np.random.default_rng(1).random((9, axes))
    modes = rigid_body_modes(points)
    assert modes.shape == (9 * axes, 3 * (axes - 1))
    assert np.linalg.matrix_rank(modes) == modes.shape[1]
    assert np.array_equal(
        np.vstack([rigid_body_modes(each) for each in np.split(points, 3)]), modes
    )
    motions = modes.T.reshape(-1, 9, axes)
    stretch = (motions[:, :, None] - motions[:, None]) * (points[:, None] - points)
    assert np.abs(stretch.sum(axis=-1)).max() < 1e-12
    assert np.array_equal(rigid_body_modes(gs.device().upload(points)).download(), modes)
    with pytest.raises(gs.ArgumentError, match="2 or 3 numbers for each node"):
        rigid_body_modes(points.T)


def test_a_preconditioner_is_applied_to_any_kind_of_vector():
    matrix = diffusion(3)
    jacobi, expected = preconditioner(matrix, "jacobi"), B / matrix.diagonal()
    vector = gs.device().upload(np.repeat(B, 2))[1::2]
    assert jacobi.apply(vector, out=vector) is vector
    for got in jacobi.apply(B), (jacobi @ B[:, None])[:, 0], vector.download():
        np.testing.assert_allclose(got, expected, rtol=1e-15)
    with pytest.raises(gs.ArgumentError, match="324"):
        jacobi.apply(B[1:])


@pytest.mark.parametrize("kind", ["ainv", "amg"])
@pytest.mark.parametrize(
    ("matrix", "method"), [(A, sla.cg), (-A, sla.cg), (with_rows_set(-A, 1), sla.gmres)]
)
def test_scipys_solvers_take_a_preconditioner(matrix, method, kind):
    x, failed = method(
        matrix, B, M=preconditioner(matrix, kind), maxiter=12 if kind == "amg" else 40
    )
    assert not failed
    assert np.linalg.norm(B - matrix @ x) <= 1e-5 * np.linalg.norm(B)


def test_one_preconditioner_serves_other_matrices_on_several_threads():
    shared = preconditioner(A)

    def work(job):
        if job % 3 == 2:
            return shared.apply(B * job)
        matrix = diffusion(job / 4)
        result = solve(matrix if job % 3 else multiplier(matrix), B, "cg", shared)
        assert_solves(matrix, result)
        assert result.iterations < 25
        return result.x

    with ThreadPoolExecutor(4) as threads:
        assert np.array_equal(list(threads.map(work, range(12))), list(map(work, range(12))))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("method", [None, *METHODS])
def test_functions_stand_for_the_matrix_and_the_preconditioner(method, sign):
    matrix, calls = sign * A, []
    multigrid = preconditioner(matrix)

    def precondition(x, y):
        calls.append((x, x.download()))
        multigrid.apply(x, out=y)

    result = solve(multiplier(matrix), B, method, operator(precondition, N))
    assert_solves(matrix, result)
    assert result.iterations == solve(matrix, B, result.method, multigrid).iterations
    assert len(calls) <= (2 if result.method == "bicgstab" else 1) * result.iterations + 1
    assert all(np.array_equal(x.download(), then) and then.any() for x, then in calls)


def test_a_function_may_leave_its_work_on_a_stream_of_its_own():
    stored, own = gs.sparse.as_matrix(A), gs.device().stream(non_blocking=True)
    product = operator(lambda x, y: stored.multiply(x, out=y, stream=own), N)
    assert_solves(A, solve(product, B, "cg", stream=gs.device().stream(non_blocking=True)))


def test_a_function_may_work_on_slices_and_spoil_vectors_that_it_has_kept():
    kept = []

    def second_difference(x, y):
        for old in kept[-4:]:
            old.fill(np.nan)
        y[:] = 3 * x
        y[1:] -= x[:-1]
        y[:-1] -= x[1:]
        kept.extend([x, y])

    b = B[:51].astype(np.float32)
    result = solve(operator(second_difference, 51, np.float32), b, "cg")
    assert_solves(sp.diags([-1.0, 3, -1], [-1, 0, 1], (51, 51)), result, b, 1.1e-5)


@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize("call", [0, 4])
def test_an_exception_comes_out_as_itself_and_leaves_the_solver_usable(kind, call):
    calls, error = iter(range(10**6)), kind("mine")

    def copy(x, y):
        if next(calls) == call:
            raise error
        y[:] = x

    with Solver(A, "cg", operator(copy, N)) as solver:
        with pytest.raises(kind) as caught:
            solver.solve(B)
        assert caught.value is error
        assert_solves(A, solver.solve(B))


def test_misuse_of_an_operator_is_named():
    solver = Solver(A, "cg", operator(lambda x, y: solver.solve(x, out=y), N))
    for attempt, words in [
        (lambda: solver.solve(B), "in the middle of a solve"),
        (lambda: solve(operator(lambda x, y: 2 * x, N), B), "left y zero"),
        (lambda: solve(A, B, None, operator(lambda x, y: y[5:].fill(np.nan), N)), "NaN .* row 5 "),
        (lambda: solve(multiplier(A), B, "cg", "amg"), "no entries"),
        (lambda: Solver(multiplier(A)).update(A), "no matrix to update"),
        (lambda: Solver(A, None, operator(print, N + 1)), "the preconditioner has shape"),
        (lambda: Solver(A, None, operator(print, N, "f4")), "the preconditioner is float32"),
        (lambda: Solver(A, None, multiplier(A), options="pc_type amg"), "given twice"),
        (lambda: Solver(A, None, multiplier(A), block_size=2), "already set up"),
        (lambda: operator(print, N, np.int32), "float32 or float64"),
    ]:
        with pytest.raises(gs.Error, match=words):
            attempt()


def test_a_solver_keeps_its_function_alive_but_not_a_cycle_through_it():
    class Model:
        def __init__(self):
            with operator(self.double, N) as doubling:
                self.solver = Solver(doubling, "cg")

        def double(self, x, y):
            y[:] = 2 * x

    model = Model()
    gc.collect()
    np.testing.assert_allclose(model.solver.solve(B).x, B / 2)
    alive = weakref.ref(model)
    del model
    gc.collect()
    assert alive() is None


def test_scipys_eigensolver_applies_a_preconditioner_to_blocks_of_vectors():
    matrix, guess = diffusion(), np.random.default_rng(0).random((N, 2))
    with preconditioner(matrix, "amg") as inverse:
        least, _ = sla.lobpcg(matrix, guess, M=inverse, largest=False, maxiter=40, tol=1e-6)
    np.testing.assert_allclose(least, np.linalg.eigvalsh(matrix.toarray())[:2], rtol=1e-8)
