"""The approximate inverse where convection outweighs diffusion."""

import functools

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from matrices import noise, poisson, true_residual

# The weights of u' in a flow towards higher indices, from two points back to one ahead.
SLOPES = {
    "central": [0, -1 / 2, 0, 1 / 2],
    "galerkin": [0, -1 / 2, 0, 1 / 2],
    "upwind": [0, -1.0, 1, 0],
    "second-order upwind": [1 / 2, -2, 3 / 2, 0],
    "quick": [1 / 8, -7 / 8, 3 / 8, 3 / 8],
}
FLOWS = {
    "forwards": ((120,), lambda x: [1]),
    "backwards": ((120,), lambda x: [-1]),
    "along a channel": ((60, 6), lambda x, y: [1, 0]),
    "across": ((16, 16), lambda x, y: [-1, 0.5]),
    "circling": ((16, 16), lambda x, y: [y * (1 - x * x), x * (y * y - 1)]),
    "across a box": ((12, 6, 5), lambda x, y, z: [1, -1, 1]),
    "spiralling": ((7, 7, 7), lambda x, y, z: [-y, x, 0.2]),
}


def convection(scheme, flow, peclet):
    shape, velocity = FLOWS[flow]
    mass = [0, 1 / 6, 4 / 6, 1 / 6] if scheme == "galerkin" else [0, 0, 1.0, 0]

    def along(axis, stencil):
        factors = [
            sp.diags(stencil if each == axis else mass, [-2, -1, 0, 1], (n, n), format="csr")
            for each, n in enumerate(shape)
        ]
        return functools.reduce(lambda a, b: sp.kron(a, b, "csr"), factors)

    points = np.meshgrid(*(np.linspace(-1, 1, n + 2)[1:-1] for n in shape), indexing="ij")
    A = 0
    for axis, speed in enumerate(velocity(*points)):
        speed, slope = np.broadcast_to(peclet * speed, shape).ravel(), along(axis, SLOPES[scheme])
        A += along(axis, [0, -1.0, 2, -1])
        A += sp.diags(1.0 * speed.clip(0)) @ slope + sp.diags(1.0 * (-speed).clip(0)) @ slope.T
    return A.tocsr()


@pytest.mark.parametrize("flow", FLOWS)
@pytest.mark.parametrize("scheme", SLOPES)
def test_the_approximate_inverse_converges_no_later_than_jacobi(scheme, flow):
    compared = 0
    for peclet in 3, 10, 100:
        A = convection(scheme, flow, peclet)
        b = noise(A.shape[0])
        for method in "bicgstab", "gmres":
            jacobi = gs.sparse.solve(A, b, method, "jacobi", maxiter=1000, check=False)
            if jacobi.converged:
                x = gs.sparse.solve(A, b, method, "ainv", maxiter=jacobi.iterations).x
                assert true_residual(A, b, x) <= 1.01e-8
                compared += 1
    assert compared


@pytest.mark.parametrize("scheme", ["galerkin", "second-order upwind"])
def test_the_units_of_rows_and_columns_do_not_change_the_approximate_inverse(scheme):
    A, b, random = convection(scheme, "circling", 30), noise(256), np.random.default_rng(1)
    rows, columns = random.choice([-1, 1], (2, 256)) * 10 ** random.uniform(-1, 1, (2, 256))

    def direction(A, b):
        return gs.sparse.solve(A, b, "gmres", "ainv", maxiter=1, check=False).x

    plain = direction(A, b)
    scaled = columns * direction(sp.diags(rows) @ A @ sp.diags(columns), rows * b)
    np.testing.assert_allclose(scaled / scaled[0], plain / plain[0], rtol=1e-8)


@pytest.mark.parametrize("method", ["bicgstab", "gmres"])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("peclet", [0, 10])
def test_a_saddle_points_iterations_do_not_grow_as_its_stabilisation_fades(method, sign, peclet):
    step = sp.diags([-1.0, 1.0], [0, 1], (15, 16))
    G = sp.hstack([sp.kron(sp.eye(15, 16), step), sp.kron(step, sp.eye(15, 16))])
    L = convection("central", "across", peclet) if peclet else poisson(16, 2)
    iterations = []
    for share in 1e-2, 1e-8:
        blocks = [[sp.block_diag([L, L]), G.T], [sign * G, -sign * share * sp.eye(225)]]
        A, b = sp.bmat(blocks, "csr"), noise(737)
        result = gs.sparse.solve(A, b, method, "ainv", maxiter=500)
        assert true_residual(A, b, result.x) <= 1e-8
        iterations.append(result.iterations)
    assert iterations[1] < 2 * iterations[0]
