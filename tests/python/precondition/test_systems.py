"""Multigrid with blocks and near-null vectors."""

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from elasticity import body
from matrices import noise, poisson, true_residual, whirl


def iterations(A, b=None, method="cg", rtol=1e-8, **system):
    b = (noise(A.shape[0]) if b is None else b).astype(A.dtype)
    result = gs.sparse.solve(A, b, method, "amg", rtol=rtol, **system)
    assert true_residual(A, b, result.x) <= 1.01 * rtol
    return result.iterations


# Each count is that of PyAMG 5.3, with s = ("chebyshev", {"degree": 2}) and b = noise(n):
#   smoothed_aggregation_solver(A.tobsr((axes, axes)), B=modes, presmoother=s, postsmoother=s)
#       .solve(b, tol=1e-8, accel="cg")
@pytest.mark.parametrize(
    ("cells", "poisson_ratio", "pyamg"),
    [
        ((4, 4, 4), 0.3, 15),
        ((8, 8, 8), 0.3, 17),
        ((16, 16, 16), 0.3, 16),
        ((80, 4, 4), 0.3, 20),
        ((100, 100), 0.3, 14),
        ((8, 8, 8), 0.49, 56),
    ],
)
def test_elasticity_takes_about_as_many_iterations_as_in_pyamg(cells, poisson_ratio, pyamg):
    A, modes = body(cells, poisson_ratio)
    assert iterations(A, block_size=len(cells), near_null=modes) <= 1.5 * pyamg + 3


@pytest.fixture(scope="module")
def plate():
    A, modes = body((40, 20))
    return A, modes, iterations(A, block_size=2, near_null=modes)


def test_blocks_help_and_modes_help_more(plate):
    A, modes, both = plate
    assert both < iterations(A, block_size=2) < iterations(A) / 2
    assert iterations(A, near_null=modes) <= both + 3


def test_neither_units_nor_the_sign_nor_the_origin_matter(plate):
    A, modes, plain = plate
    units = 10.0 ** np.random.default_rng(1).uniform(-2, 2, len(modes))
    scaled = sp.diags(units) @ A @ sp.diags(units)
    b = units * noise(len(modes))
    assert iterations(scaled, b, block_size=2, near_null=modes / units[:, None]) <= plain + 2
    assert iterations(-1e11 * A, block_size=2, near_null=modes) <= plain + 1
    modes = modes + np.outer(modes[:, 0] + modes[:, 1], [0, 0, 1e6])
    assert iterations(A, block_size=2, near_null=modes) <= plain + 1


@pytest.mark.parametrize("kept_as", ["identity rows", "identity rows and columns", "penalties"])
def test_supports_may_stay_in_the_matrix(plate, kept_as):
    A, modes = body((40, 20), clamped=False)
    held = np.arange(len(modes)) < 2 * 21
    held[1::42] = True  # rollers, which hold one unknown of a node
    free = sp.diags(1.0 - held)
    A = {
        "identity rows": free @ A + sp.diags(1.0 * held),
        "identity rows and columns": free @ A @ free + sp.diags(1.0 * held),
        "penalties": A + sp.diags(1e20 * held),
    }[kept_as]
    assert iterations(A, free @ noise(len(modes)), block_size=2, near_null=modes) <= plate[2] + 2


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float64, 1e-8), (np.float32, 1e-5)])
def test_a_free_body_under_a_balanced_load(dtype, rtol):
    A, modes = body((7, 7, 7), clamped=False)
    b = A @ noise(len(modes))
    assert iterations(A.astype(dtype), b, rtol=rtol, block_size=3, near_null=modes) <= 16


def test_stiffness_may_jump():
    A, modes = body((9, 9, 9), modulus=lambda at: 1e4 ** (np.floor(3 * at).sum(axis=1) % 2))
    assert iterations(A, block_size=3, near_null=modes) <= 30


def test_aggregates_may_be_too_small_for_the_modes(plate):
    """On each of the loose pairs, the third mode is zero, and the others may be too."""
    A, modes, plain = plate
    pairs = sp.kron(sp.eye(100), sp.kron([[2, -1], [-1, 2]], np.eye(2)))
    more = np.zeros((400, 3))
    more[0::2, 0] = more[1::2, 1] = 1
    both, modes = sp.block_diag([A, pairs], "csr"), np.vstack([modes, more])
    assert iterations(both, block_size=2, near_null=modes) <= plain + 3
    assert iterations(both, near_null=modes) <= plain + 5


@pytest.mark.parametrize("peclet", [0, 1, 200])
def test_blocks_cost_nothing_for_two_species_in_a_flow(peclet):
    A = sp.kron(whirl(40, peclet), np.eye(2)) + sp.kron(sp.eye(1600), [[0.1, -0.1], [-0.1, 0.1]])
    A = A.tocsr()
    assert iterations(A, method="gmres", block_size=2) <= iterations(A, method="gmres") + 3


def test_one_vector_serves_a_matrix_whose_smooth_errors_alternate():
    signs = np.random.default_rng(1).choice([-1.0, 1.0], 60**2)
    A = sp.diags(signs) @ poisson(60, 2) @ sp.diags(signs)
    assert iterations(A, near_null=signs[:, None]) <= iterations(poisson(60, 2)) + 5
