"""New values in a multigrid whose structure is kept."""

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from elasticity import body
from matrices import diffusion, edge_of, noise, poisson, true_residual, whirl


def with_hub(A):
    n = A.shape[0]
    spokes = np.full((n, 1), -0.01)
    return sp.bmat([[A + 0.01 * sp.eye(n), spokes], [spokes.T, [[0.01 * n + 1]]]])


def random_graph(n):
    links = sp.coo_matrix((np.ones(4 * n), np.random.default_rng(0).integers(n, size=(2, 4 * n))))
    links.resize(n, n)
    return sp.diags((links + links.T) @ np.ones(n) + 1e-3) - links - links.T


def elastic(cells):
    A, modes = body(cells)
    return A, {"block_size": len(cells), "near_null": modes}


KINDS = {
    "diffusion": lambda: (poisson(16), {}),
    "float32": lambda: (poisson(16).astype(np.float32), {"rtol": 1e-4}),
    "convection": lambda: (whirl(50, 20), {"method": "gmres"}),
    "rows in units": lambda: (sp.diags(10 ** noise(2500)) @ poisson(50, 2), {"method": "gmres"}),
    "a dense row": lambda: (with_hub(poisson(50, 2)), {}),
    "a random graph": lambda: (random_graph(3000), {}),
    "no coarse level": lambda: (poisson(20, 2) + 100 * sp.eye(400), {}),
    "elasticity": lambda: elastic((8, 8, 8)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_values_give_the_bits_of_a_fresh_set_up_again(kind):
    A, settings = KINDS[kind]()
    A = sp.csr_matrix(A)
    b = noise(A.shape[0]).astype(A.dtype)
    with gs.sparse.Solver(A, preconditioner="amg", **settings) as solver:
        fresh = solver.solve(b)
        solver.update(-3 * A, reuse="structure")
        assert solver.solve(b).iterations <= fresh.iterations + 1
        solver.update(A, reuse="structure")
        np.testing.assert_array_equal(solver.solve(b).x, fresh.x)


def conductor(factor):
    y, x = np.mgrid[0:1:48j, 0:1:48j]
    return diffusion(factor(np.stack([y, x], axis=-1)), held=True)[0], {}


def plate(factor):
    A, modes = body((24, 24), modulus=factor)
    return A, {"block_size": 2, "near_null": modes}


DRIFTS = {
    "in waves": lambda at: np.sin(9 * at[..., 0]) * np.cos(7 * at[..., 1]),
    "cell by cell": lambda at: np.random.default_rng(1).uniform(-1, 1, at.shape[:-1]),
}


@pytest.mark.parametrize("problem", [conductor, plate])
@pytest.mark.parametrize("drift", DRIFTS)
def test_coefficients_that_drift_by_a_factor_of_two_cost_few_iterations(problem, drift):
    def at_time(t):
        return problem(lambda at: 2 ** (t * DRIFTS[drift](at)))

    A, system = at_time(0)
    b, kept, fresh = noise(A.shape[0]), 0, 0
    with gs.sparse.Solver(A, "cg", "amg", rtol=1e-8, **system) as solver:
        for t in np.linspace(0.05, 1, 20):
            A, _ = at_time(t)
            solver.update(A, reuse="structure")
            result = solver.solve(b)
            assert true_residual(A, b, result.x) <= 1.01e-8
            kept += result.iterations
            fresh += gs.sparse.solve(A, b, "cg", "amg", rtol=1e-8, **system).iterations
    assert kept <= 1.2 * fresh


def test_rows_may_become_boundary_rows_and_ordinary_again():
    whole = poisson(40, 2).tocoo()
    whole.sum_duplicates()
    held = edge_of(40) | (np.arange(1600) < 500)
    cut = whole.copy()
    cut.data[held[cut.row]] = np.where(cut.row == cut.col, -1, 0)[held[cut.row]]
    b = noise(1600)
    for first, second in [(whole, cut), (cut, whole)]:
        with gs.sparse.Solver(first.tocsr(), "cg", "amg", rtol=1e-8) as solver:
            solver.update(second.tocsr(), reuse="structure")
            assert true_residual(second, b, solver.solve(b).x) <= 1.01e-8


@pytest.mark.parametrize("block_size", [1, 2])
def test_a_flow_may_start_from_rest(block_size):
    still, moving = (sp.kron(whirl(40, peclet), np.eye(2), "csr") for peclet in (0, 100))
    b, settings = noise(3200), {"rtol": 1e-8, "block_size": block_size}
    fresh = gs.sparse.solve(moving, b, "gmres", "amg", **settings)
    with gs.sparse.Solver(still, "gmres", "amg", **settings) as solver:
        solver.update(moving, reuse="structure")
        assert solver.solve(b).iterations <= 1.2 * fresh.iterations
