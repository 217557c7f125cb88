"""Sparse matrices to test with, and SciPy's word on a solution."""

import numpy as np
import scipy.io
import scipy.sparse as sp
from scipy.sparse.linalg import spsolve

# A GPU gives a row from 1 to 32 lanes, by the mean length. It sums a row of over 64 entries a lane
# apart, in segments of 2048.
ROW_LENGTHS = {
    "one row": [5],
    **{f"about {n}": [n, n + 1, 0, 2 * n - 1] * 67 + [n] for n in (1, 7, 13, 27, 60, 120, 300)},
    "at the limits": [64, 65, 65, 63, *[1] * 3000, 2047, 2048, 2049, 0, 4095, 4096, 0, 0, 65],
    "long among wide": [2048, 2049, *[250] * 20, 4097],
    "long first and last": [70_001, *[2, 0, 3] * 999, 9000],
    "power law": np.random.default_rng(0).pareto(0.9, 2000).clip(0, 9000).astype(int),
}


def line(n, neumann=False):
    diagonal = np.full(n, 2.0)
    diagonal[[0, -1]] -= neumann
    return sp.diags([-np.ones(n - 1), diagonal, -np.ones(n - 1)], [-1, 0, 1], format="csr")


def poisson(n, ndim=3, neumann=False):
    A = line(n, neumann)
    for _ in range(ndim - 1):
        A = sp.kronsum(A, line(n, neumann), format="csr")
    return A


def edge_of(n):
    """Which cells of an n by n grid are on its boundary."""
    return np.pad(np.zeros((n - 2, n - 2), bool), 1, constant_values=True).ravel()


def whirl(n, peclet):
    """Diffusion in a circling flow, with upwind differences."""
    y, x = np.mgrid[-1 : 1 : n * 1j, -1 : 1 : n * 1j].reshape(2, -1)
    back = sp.diags([-1.0, 1.0], [-1, 0], (n, n))
    A = poisson(n, 2)
    for speed, step in [
        (y * (1 - x * x), sp.kron(sp.eye(n), back)),
        (x * (y * y - 1), sp.kron(back, sp.eye(n))),
    ]:
        A = A + peclet * (sp.diags(speed.clip(0)) @ step + sp.diags((-speed).clip(0)) @ step.T)
    return A


def diffusion(k, held=False):
    """Finite volumes with conductivities `k`. If `held`, u is 1 before the first line of cells and
    0 after the last. Gives the matrix and the right-hand side."""
    n = len(k)
    step = sp.diags([-1.0, 1.0], [0, 1], (n - 1, n))
    jumps = sp.vstack([sp.kron(step, sp.eye(n)), sp.kron(sp.eye(n), step)])
    ends = np.zeros((2, n, n))
    ends[0, 0], ends[1, -1] = 2 * held * k[0], 2 * held * k[-1]
    A = jumps.T @ sp.diags(2 / (abs(jumps) @ (1 / k.ravel()))) @ jumps
    return (A + sp.diags(ends.sum(0).ravel())).tocsr(), ends[0].ravel()


def whole_numbers(count, dtype):
    """Small ones, so that sums of their products are exact in any order."""
    return np.random.default_rng(1).integers(-3, 4, count).astype(dtype)


def with_row_lengths(lengths, dtype):
    """Each row's columns are distinct, and wrap around from a place of its own."""
    indptr, columns = np.cumsum([0, *lengths]), max(lengths) + 11
    indices = np.arange(indptr[-1]) % columns
    arrays = whole_numbers(indptr[-1], dtype), indices, indptr
    return sp.csr_array(arrays, (len(lengths), columns))


def load(shared_data, name):
    if name.startswith("poisson7_"):
        return poisson(int(name.removeprefix("poisson7_")))
    stored = scipy.io.mmread(shared_data / "matrices" / f"{name}.mtx.gz", spmatrix=False)
    return sp.csr_matrix(stored, dtype=float)


def noise(n):
    return np.random.default_rng(0).standard_normal(n)


def true_residual(A, b, x):
    b = np.asarray(b, float)
    return np.linalg.norm(b - A.astype(float) @ np.asarray(x, float)) / np.linalg.norm(b)


def direct_error(A, b, x):
    """Relative to a direct solve, for which the rows are scaled alike."""
    sizes = abs(A).max(axis=1).toarray().ravel().astype(float)
    expected = spsolve((sp.diags(1 / sizes) @ A).tocsc(), b / sizes)
    return np.linalg.norm(x - expected) / np.linalg.norm(expected)
