"""The approximate inverse and multigrid, on matrices as users bring them."""

import contextlib
import csv
import itertools

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from matrices import line, load, noise, poisson, whirl

BOTH = pytest.mark.parametrize("kind", ["ainv", "amg"])
POSITIVE_DEFINITE = ["1138_bus", "ani4", "bar", "bcsstk03", "gr_30_30", "poisson7_32"]
NONSYMMETRIC = ["add32", "jpwh_991", "orsirr_1", "recirc_flow"]


def grounded_graph(n, ends):
    links = sp.coo_matrix((np.ones(len(ends[0])), ends), (n, n))
    links = links + links.T
    return sp.diags(links @ np.ones(n) + 1e-3) - links


def iterations(A, kind, method="cg", b=None, rtol=1e-8):
    """Solves, and has SciPy confirm the residual."""
    b = (noise(A.shape[0]) if b is None else b).astype(A.dtype)
    result = gs.sparse.solve(A, b, method=method, preconditioner=kind, rtol=rtol)
    residual = b - A.astype(float) @ result.x.astype(float)
    assert np.linalg.norm(residual) <= 1.01 * rtol * np.linalg.norm(b.astype(float))
    return result.iterations


def first_direction(A, kind, method, b):
    """A method's first iterate is a multiple of M b."""
    x = gs.sparse.solve(A, b, method=method, preconditioner=kind, maxiter=1, check=False).x
    return x / x[0]


@contextlib.contextmanager
def room_for(dev, nbytes):
    dev.synchronize()
    dev.memory_limit = dev.memory_stats().live_bytes + nbytes
    try:
        yield
    finally:
        dev.memory_limit = None


@pytest.mark.parametrize("name", [*POSITIVE_DEFINITE, "poisson7_64"])
def test_multigrid_needs_no_more_iterations_than_pyamg(shared_data, name):
    with open(shared_data / "matrices" / "iterations.csv") as table:
        rows = {(row["matrix"], row["preconditioner"]): row for row in csv.DictReader(table)}
    reference = int(rows[name, "sa_jacobi_random_b"]["iterations"])
    assert iterations(load(shared_data, name), "amg") <= reference + 2


@pytest.mark.parametrize(
    ("n", "most"),
    [
        (32, 15),
        (50, 16),
        pytest.param(100, 19, marks=pytest.mark.gpu),
        pytest.param(200, 20, marks=pytest.mark.gpu),
    ],
)
def test_multigrid_iterations_hardly_grow_with_the_grid(n, most):
    assert iterations(poisson(n), "amg") <= most


@pytest.mark.parametrize("name", POSITIVE_DEFINITE)
def test_the_approximate_inverse_beats_jacobi(shared_data, name):
    A = load(shared_data, name)
    for b in noise(A.shape[0]), A @ np.ones(A.shape[0]):
        assert iterations(A, "ainv", b=b) < iterations(A, "jacobi", b=b)


@BOTH
@pytest.mark.parametrize("method", ["bicgstab", "gmres"])
@pytest.mark.parametrize("name", NONSYMMETRIC)
def test_both_beat_jacobi_on_nonsymmetric_matrices(shared_data, name, method, kind):
    A = load(shared_data, name)
    assert iterations(A, kind, method) < iterations(A, "jacobi", method)


def diagonal_weights(A, earlier):
    unit = A / A.diagonal()[:, None]

    def cancellation(i, j, k):
        direct, detour = unit[i, k], unit[i, j] * unit[j, k]
        return 2 * np.sqrt(direct * detour) / abs(direct + detour) if direct * detour > 0 else 0

    skew = np.sqrt((-unit * unit.T).clip(0)).sum(1)
    overshoot = [
        max([0, *(abs(cancellation(i, j, k) - cancellation(k, j, i)) for j, k in pairs)])
        for i, pairs in enumerate(itertools.permutations(names, 2) for names in earlier)
    ]
    return np.hypot(1, np.maximum(0.8 * skew, overshoot))


@pytest.mark.parametrize("method", ["cg", "gmres"])
def test_the_approximate_inverse_is_that_of_its_definition(method):
    n, random = 90, np.random.default_rng(1)
    A = random.standard_normal((n, n)) * (random.random((n, n)) < 0.04)
    A[-1], A[:, -1] = random.standard_normal((2, n))
    A = A + A.T if method == "cg" else A
    np.fill_diagonal(A, 1 + abs(A).sum(1) + abs(A).sum(0))
    A *= 1 if method == "cg" else random.choice([-1, 1], (n, 1))
    sizes = (abs(A) + abs(A.T)) / np.sqrt(abs(A.diagonal()))
    earlier = [[j for j in np.argsort(-sizes[i, :i])[:31] if sizes[i, j]] for i in range(n)]
    weighted = A + np.diag(A.diagonal() * (diagonal_weights(A, earlier) - 1))
    M = np.zeros((n, n))
    for row in range(n):
        names = [*earlier[row], row]
        inverse = np.linalg.inv(weighted[np.ix_(names, names)])
        M[np.ix_(names, names)] += np.outer(inverse[:, -1], inverse[-1]) / inverse[-1, -1]
    z = M @ noise(n)
    found = first_direction(sp.csr_matrix(A), "ainv", method, noise(n))
    np.testing.assert_allclose(found, z / z[0], rtol=1e-10)


def test_the_approximate_inverse_is_exact_on_dense_blocks_after_many_rows():
    factor = np.random.default_rng(1).standard_normal((32, 40))
    A = sp.block_diag(
        [sp.kron(sp.eye(n), block) for n, block in [(40_000, 1), (2, factor @ factor.T)]]
    )
    assert iterations(A.tocsr(), "ainv") == 1


@BOTH
@pytest.mark.parametrize("n", [1, 2, 3, 31])
@pytest.mark.parametrize("method", ["cg", "gmres"])
def test_a_tiny_dense_matrix_is_inverted(n, method, kind):
    B = np.random.default_rng(n).standard_normal((n, n))
    A = B @ B.T + np.eye(n) if method == "cg" else B - n * np.eye(n)
    assert iterations(sp.csr_matrix(A), kind, method) == 1


@BOTH
def test_a_singular_leading_block_does_not_stop_the_set_up(kind):
    A = sp.csr_matrix([[1.0, 1, 0], [1, 1, 1], [0, 1, 1]])
    assert iterations(A, kind, "gmres") <= 3


@BOTH
@pytest.mark.parametrize("n", [128, 129, 100_000])
def test_a_diagonal_matrix_takes_one_iteration(n, kind):
    assert iterations(sp.diags(10 ** noise(n), format="csr"), kind) == 1


@BOTH
def test_stored_zeros_change_nothing(kind):
    A = poisson(12).tocoo()
    extra = np.random.default_rng(1).integers(A.shape[0], size=(2, 3000))
    padded = sp.csr_matrix(
        (np.r_[A.data, np.zeros(3000)], (np.r_[A.row, extra[0]], np.r_[A.col, extra[1]]))
    )
    assert padded.nnz > A.nnz + 2900
    b = noise(A.shape[0])
    expected = first_direction(A, kind, "cg", b)
    np.testing.assert_allclose(first_direction(padded, kind, "cg", b), expected, atol=1e-9)


@BOTH
def test_the_same_matrix_gives_the_same_bits(kind):
    A, b = poisson(24), noise(24**3)
    first, second = (gs.sparse.solve(A, b, preconditioner=kind).x for _ in range(2))
    np.testing.assert_array_equal(first, second)


@BOTH
@pytest.mark.parametrize(("dtype", "rtol"), [("float64", 1e-8), ("float32", 1e-4)])
@pytest.mark.parametrize("sides", [[4], [60], [2, 3, 5, 9, 20] * 30], ids=["tiny", "one", "many"])
def test_consistent_neumann_problems_converge(sides, dtype, rtol, kind):
    A = (sp.block_diag([poisson(n, 2, neumann=True) for n in sides], "csr") / 3).astype(dtype)
    b = A @ noise(A.shape[0])
    # The tiny matrix has rank 15, which bounds any preconditioner's iterations.
    most = 15 if kind == "amg" else max(15, iterations(A, "jacobi", b=b, rtol=rtol))
    assert iterations(A, kind, b=b, rtol=rtol) <= most


@BOTH
@pytest.mark.parametrize(("dtype", "power"), [("float32", 80), ("float64", 600)])
def test_the_size_of_the_entries_makes_no_difference(dtype, power, kind):
    A = poisson(14).astype(dtype)
    expected = iterations(A, kind, rtol=1e-4)
    for scale in 2.0**power, 2.0**-power:
        assert abs(iterations((A * scale).astype(dtype), kind, rtol=1e-4) - expected) <= 1


@BOTH
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("n", "shift"), [(5, 2), (5, 5.5), (12, 0.5), (12, 3), (12, 5.5)])
def test_cg_says_that_an_indefinite_matrix_is_so(n, shift, dtype, kind):
    A = (poisson(n) - shift * sp.eye(n**3)).astype(dtype)
    with pytest.raises(gs.sparse.NotPositiveDefiniteError, match="gmres"):
        gs.sparse.solve(A, noise(n**3).astype(dtype), "cg", kind)


@BOTH
def test_gmres_solves_a_mildly_indefinite_matrix(kind):
    A = poisson(12) - 0.25 * sp.eye(12**3)
    assert iterations(A, kind, "gmres") < iterations(A, "jacobi", "gmres")


@BOTH
@pytest.mark.parametrize("method", ["cg", "gmres"])
@pytest.mark.parametrize("row", [0, 77, 215])
def test_an_empty_row_is_refused_by_its_number(row, method, kind):
    A = sp.diags(1.0 * (np.arange(216) != row)) @ poisson(6)
    A.eliminate_zeros()
    with pytest.raises(ValueError, match=f"row {row} .* the {kind} preconditioner"):
        gs.sparse.Solver(A, method, kind)


@BOTH
@pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres"])
@pytest.mark.parametrize("n", [0, 1, 1000])
def test_the_identity_gives_b_at_once(n, method, kind):
    result = gs.sparse.solve(sp.csr_matrix(sp.diags(np.ones(n))), noise(n), method, kind)
    assert result.iterations <= 1
    np.testing.assert_allclose(result.x, noise(n), rtol=1e-14)


def scales(n):
    return sp.diags(10 ** np.random.default_rng(1).uniform(-3, 3, n))


def with_signs(A):
    return sp.diags(np.sign(noise(A.shape[0]))) @ A


def with_hub(A):
    n = A.shape[0]
    spokes = np.full((n, 1), -0.01)
    return sp.bmat([[A + 0.01 * sp.eye(n), spokes], [spokes.T, [[0.01 * n + 1]]]])


def with_fixed_rows(A):
    fixed = np.arange(A.shape[0]) % 60 == 0
    return sp.diags(1.0 - fixed) @ A + sp.diags(1.0 * fixed)


def jumping(n):
    step = sp.diags([-1.0, 1.0], [-1, 0], (n + 1, n))
    gradient = sp.vstack([sp.kron(step, sp.eye(n)), sp.kron(sp.eye(n), step)])
    return gradient.T @ scales(gradient.shape[0]) @ gradient


def stretched_elements(n):
    mass = sp.diags([1.0, 4.0, 1.0], [-1, 0, 1], (n, n))
    return sp.kron(line(n), mass) + 1e-3 * sp.kron(mass, line(n))


PLANE, ONES = poisson(60, 2), np.ones((3600, 1))
HARD = {
    "negative": ("gmres", lambda: -PLANE),
    "mixed signs": ("gmres", lambda: with_signs(PLANE)),
    "scaled both ways": ("cg", lambda: scales(3600) @ PLANE @ scales(3600)),
    "scaled rows": ("bicgstab", lambda: scales(3600) @ PLANE),
    "scaled columns": ("bicgstab", lambda: PLANE @ scales(3600)),
    "isolated rows": ("cg", lambda: sp.block_diag([scales(5000), PLANE])),
    "fixed rows": ("gmres", lambda: with_fixed_rows(poisson(60, 2, neumann=True))),
    "penalty": ("cg", lambda: poisson(60, 2, True) + sp.diags(1e30 * (np.arange(3600) < 60))),
    "hub": ("cg", lambda: with_hub(PLANE)),
    "dense row": ("bicgstab", lambda: sp.bmat([[PLANE, None], [ONES.T, [[1]]]])),
    "dense column": ("bicgstab", lambda: sp.bmat([[PLANE, ONES], [None, [[1]]]])),
    "one-way links": ("bicgstab", lambda: sp.diags([-1.0, 1.0], [-1, 0], (3000, 3000))),
    "convection": ("bicgstab", lambda: whirl(60, 100)),
    "jumping coefficient": ("cg", lambda: jumping(60)),
    "anisotropy": ("cg", lambda: sp.kronsum(line(60), 1e-3 * line(60))),
    "stretched elements": ("cg", lambda: stretched_elements(60)),
    "one dimension": ("cg", lambda: line(5000)),
}


@pytest.mark.parametrize("name", HARD)
def test_multigrid_stays_fast_on_hard_matrices(name):
    method, make = HARD[name]
    assert iterations(make().tocsr(), "amg", method) <= 25


@pytest.mark.parametrize("name", HARD)
def test_the_approximate_inverse_solves_hard_matrices(name):
    method, make = HARD[name]
    if name == "one-way links":
        method = "gmres"
    A = make().tocsr()
    assert iterations(A, "ainv", method) < A.shape[0]


def graphs(n):
    random = np.random.default_rng(1)
    anywhere = random.integers(n, size=(2, 5 * n))
    popular = (n * random.random(5 * n) ** 4).astype(int)
    yield grounded_graph(n, tuple(anywhere))
    yield grounded_graph(n, (anywhere[0], popular))
    yield with_hub(poisson(round(n ** (1 / 3))))


def test_multigrid_takes_memory_in_proportion_even_where_all_rows_are_near(dev):
    for A in poisson(30), *graphs(27_000):
        A = A.tocsr()
        with room_for(dev, 12 * (A.data.nbytes + A.indices.nbytes)):
            assert iterations(A, "amg") <= 15


@BOTH
def test_new_values_give_what_a_new_solver_would(kind):
    A, b = poisson(60, 2), noise(3600)
    new = jumping(60).tocsr().sorted_indices()
    with gs.sparse.Solver(A.sorted_indices(), "cg", kind) as solver:
        solver.update(new.data)
        found = solver.solve(b).x
    np.testing.assert_array_equal(found, gs.sparse.solve(new, b, "cg", kind).x)


@BOTH
def test_an_update_that_fails_leaves_the_solver_as_it_was(dev, kind):
    A, b = poisson(60, 2), noise(3600)
    with gs.sparse.Solver(A, "cg", kind) as solver:
        expected = solver.solve(b).x
        new = gs.sparse.as_matrix(2 * A)
        with new, room_for(dev, 20 * 3600), pytest.raises(MemoryError):
            solver.update(new)
        with pytest.raises(ValueError, match="row 0 .* zero on the diagonal"):
            solver.update(A - 4 * sp.eye(3600))
        np.testing.assert_array_equal(solver.solve(b).x, expected)
