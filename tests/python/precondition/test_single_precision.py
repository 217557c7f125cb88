"""Where CG runs a float64 multigrid's cycle in float32, and where it must not."""

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from matrices import diffusion, edge_of, line, load, noise, poisson, true_residual

SIDE = 144  # which gives just enough entries to be rounded
N = SIDE**2
# Out of float32's range, and a power of four, so that it changes nothing else.
FAR = 2.0**-200


def islands(jump):
    stiff = np.kron(np.random.default_rng(0).random((18, 18)) < 0.3, np.ones((8, 8)))
    return diffusion(np.where(stiff, jump, 1.0), held=True)[0]


def shuffled():
    order = np.random.default_rng(0).permutation(N)
    return poisson(SIDE, 2)[order][:, order]


def in_units(decades):
    units = sp.diags(10 ** np.random.default_rng(0).uniform(-decades, decades, N))
    return units @ poisson(SIDE, 2) @ units


def with_hub():
    spokes = sp.coo_matrix((np.full(N - 1, 0.01), (np.zeros(N - 1, int), np.arange(1, N))), (N, N))
    spokes = spokes + spokes.T
    return poisson(SIDE, 2) + sp.diags(spokes @ np.ones(N)) - spokes


def floating(shift=0.0):
    return poisson(SIDE, 2, neumann=True) + shift * sp.eye(N)


def is_rounded(dev):
    return any(each.label == "multigrid in float32" for each in dev.allocations())


def solve(dev, A, rtol, method="cg"):
    """Gives the iterations, and whether the cycle was in float32."""
    b = A @ noise(A.shape[0])
    with gs.sparse.Solver(sp.csr_matrix(A), method, "amg", rtol=rtol) as solver:
        result = solver.solve(b)
        assert true_residual(A, b, result.x) <= 1.05 * rtol
        return result.iterations, is_rounded(dev)


HARMLESS = {
    "shuffled": shuffled,
    "anisotropic, negative and small": lambda: -1e-9 * sp.kronsum(line(SIDE), 1e-3 * line(SIDE)),
    "jumps": lambda: 1e12 * islands(1e3),
    "units": lambda: in_units(1),
    "singular": floating,
    "a long row": with_hub,
    "one level": lambda: sp.eye(N) + 1e-3 * poisson(SIDE, 2),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_float32_costs_at_most_one_iteration_even_at_a_tight_tolerance(dev, name):
    A = HARMLESS[name]()
    single, rounded = solve(dev, A, 1e-13)
    double, rounded_too = solve(dev, FAR * A, 1e-13)
    assert rounded
    assert not rounded_too
    assert single <= double + 1


HARMFUL = {
    "stiff islands": lambda: islands(1e8),
    "nearly singular": lambda: floating(1e-12),
    "penalties": lambda: floating() + sp.diags(1e30 * edge_of(SIDE)),
    "units": lambda: in_units(5),
    "large": lambda: 1e60 * poisson(SIDE, 2),
}


@pytest.mark.parametrize("name", HARMFUL)
def test_a_matrix_beyond_float32s_precision_or_range_keeps_float64(dev, name):
    _, rounded = solve(dev, HARMFUL[name](), 1e-8)
    assert not rounded


def test_elasticity_keeps_float64(dev, shared_data):
    with gs.sparse.Solver(sp.block_diag([load(shared_data, "bar")] * 5, "csr"), "cg", "amg"):
        assert not is_rounded(dev)


@pytest.mark.parametrize("method", ["bicgstab", "gmres"])
def test_methods_that_need_a_linear_preconditioner_keep_float64(dev, method):
    _, rounded = solve(dev, poisson(SIDE, 2), 1e-8, method)
    assert not rounded


@pytest.mark.parametrize("reuse", [None, "structure"])
def test_new_values_are_judged_afresh(dev, reuse):
    with gs.sparse.Solver(islands(10), "cg", "amg") as solver:
        solver.update(islands(20), reuse=reuse)
        assert is_rounded(dev)
        b = noise(N)
        assert true_residual(islands(20), b, solver.solve(b, rtol=1e-8).x) <= 1e-8
        solver.update(islands(1e8), reuse=reuse)
        assert not is_rounded(dev)
