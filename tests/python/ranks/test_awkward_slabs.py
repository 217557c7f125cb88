"""Systems and slabs that a mesh code would not give."""

import numpy as np
import pytest
import scipy.sparse as sp
from slabs import assert_converged, fails_on_all, gathered, on_ranks, slab, solve_in_slabs

import gpushim as gs
from elasticity import body
from gpushim.sparse import as_matrix, operator, preconditioner, solve
from matrices import noise, poisson, true_residual, whirl


def shuffled(A):
    order = np.random.default_rng(1).permutation(A.shape[0])
    return A.tocsr()[order][:, order]


def with_hub(A):
    """Ties each row to one more."""
    n = A.shape[0]
    ties = np.full((1, n), -0.01)
    return sp.bmat([[A + 0.01 * sp.eye(n), ties.T], [ties, [[0.01 * n + 1]]]]).tocsr()


def random_graph(n):
    ends = np.random.default_rng(1).integers(0, n, (2, 6 * n))
    links = sp.coo_array((np.ones(6 * n), ends), (n, n))
    return sp.diags((links + links.T).sum(axis=1) + 1e-3) - links - links.T


UPWIND = sp.diags([-1.0, 1.0], [-1, 0], (40, 40))
SYSTEMS = {
    "in no order": lambda: shuffled(poisson(110, 2)),
    "convection in no order": lambda: shuffled(whirl(80, 0.3)),
    "a dense row and column": lambda: with_hub(poisson(40, 2)),
    "links that run one way": lambda: sp.kronsum(UPWIND, UPWIND),
    "no links between ranks": lambda: sp.block_diag([poisson(40, 2)] * 4),
    "a graph too dense to smooth": lambda: random_graph(6000),
}


@on_ranks(4)
@pytest.mark.parametrize("name", SYSTEMS)
def test_multigrid_does_as_on_one_rank(comm, name):
    A = SYSTEMS[name]().tocsr()
    b = noise(A.shape[0])
    result, x = solve_in_slabs(comm, A, b, None, "amg")
    assert_converged(result, A, b, x)
    if comm.rank == 0:
        alone = solve(A, b, None, "amg")
        assert result.method == alone.method
        assert result.iterations <= 1.5 * alone.iterations


@on_ranks(2)
def test_multigrid_sees_that_one_ranks_rows_are_in_other_units(comm):
    A = (sp.diags(np.repeat([1e9, 1], 800)) @ poisson(40, 2)).tocsr()
    b = A @ noise(1600)
    result, x = solve_in_slabs(comm, A, b, None, "amg")
    assert_converged(result, A, b, x)
    assert result.iterations <= solve(A, b, None, "amg").iterations + 1


@on_ranks(8)
def test_a_dense_row_is_not_copied_for_each_rank_that_reads_it(comm):
    A, dev = with_hub(sp.eye(40000)), gs.device()
    rows = A[slab(comm, A.shape[0])]
    if comm.rank == 7:  # seven copies of its last row would take 67 bytes for each of its entries
        dev.memory_limit = 67 * rows.nnz
    try:
        matrix = as_matrix(rows, comm=comm)
    finally:
        dev.memory_limit = None
    b = noise(A.shape[0])
    result = solve(matrix, b[slab(comm, len(b))], preconditioner="jacobi")
    assert result.method == "cg"
    assert_converged(result, A, b, gathered(comm, result.x))


@pytest.mark.parametrize("nothing", [None, [], np.empty((0, 0))], ids=["none", "list", "array"])
def test_a_rank_with_no_rows_has_no_say_in_the_type_or_the_modes(comm, nothing):
    K, modes = body((4, 4, 4))
    K, b = K.tocsr().astype(np.float32), noise(K.shape[0]).astype(np.float32)
    own, how = slab(comm, len(b), "gaps", 3), {"preconditioner": "amg", "block_size": 3}
    if comm.rank:
        result = solve(K[own], b[own], near_null=modes[own], comm=comm, **how)
    else:
        result = solve(sp.csr_array((0, len(b))), [], near_null=nothing, comm=comm, **how)
    assert result.x.dtype == np.float32
    assert true_residual(K, b, gathered(comm, result.x)) < 1e-4
    assert result.iterations <= solve(K, b, near_null=modes, **how).iterations + 2


def test_ranks_that_give_different_operators_are_told_so(comm):
    matrix = as_matrix(poisson(12, 2).tocsr()[slab(comm, 144)], comm=comm)
    operators = [preconditioner(matrix, kind) for kind in ("amg", "jacobi")]
    with fails_on_all(comm, 2, gs.ArgumentError, "the operator's place in the order of calls"):
        solve(operators[comm.rank == 2], np.ones(48), comm=comm)


def test_a_functions_nan_is_named_by_its_row_in_the_whole(comm):
    spoiled = np.where((np.arange(48) == 5) & (comm.rank == 1), np.nan, 1)
    function = operator(lambda x, y: y.copy_from(spoiled), 48)
    with fails_on_all(comm, 1, gs.ArgumentError, "NaN or an infinity in row 53 "):
        solve(function, np.ones(48), comm=comm)
