"""Solves over ranks, judged by SciPy on the whole system."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from slabs import LAYOUTS, assert_converged, gathered, on_ranks, slab, solve_in_slabs, summary

import gpushim as gs
from elasticity import body
from gpushim.sparse import Communicator, Solver, as_matrix, solve
from matrices import direct_error, edge_of, load, noise, poisson, true_residual, whirl

METHODS = ["cg", "minres", "bicgstab", "gmres", "fgmres"]
KINDS = ["none", "jacobi", "ainv", "amg"]
EACH_KIND = pytest.mark.parametrize("kind", KINDS)
EACH_LAYOUT = pytest.mark.parametrize("layout", LAYOUTS)
SQUARE, EDGE, B = poisson(24, 2), edge_of(24), noise(576)


@on_ranks(1, 2, 3, 4, 8)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_and_preconditioner_solves_poisson_and_convection(comm, method):
    systems = [poisson(9)] if method in METHODS[:2] else [poisson(9), whirl(24, 0.3).tocsr()]
    for turn, (A, kind) in enumerate((A, kind) for A in systems for kind in KINDS):
        b, layout = noise(A.shape[0]), LAYOUTS[(turn + METHODS.index(method) + comm.size) % 3]
        result, x = solve_in_slabs(comm, A, b, method, kind, layout=layout)
        assert_converged(result, A, b, x)
        if kind in ("none", "jacobi") and method != "bicgstab":  # only rounding differs
            assert abs(result.iterations - solve(A, b, method, kind).iterations) <= 2


@on_ranks(2, 4, 8)
@pytest.mark.parametrize("layout", LAYOUTS[:2])
def test_multigrid_takes_about_the_iterations_of_one_rank(comm, layout):
    A, b = poisson(32), noise(32**3)
    result, x = solve_in_slabs(comm, A, b, "cg", "amg", layout=layout)
    assert_converged(result, A, b, x)
    assert comm.rank or result.iterations <= 1.5 * solve(A, b, "cg", "amg").iterations + 2


SHARED = "1138_bus add32 ani4 bar bcsstk03 gr_30_30 jpwh_991 orsirr_1 recirc_flow"


@pytest.mark.parametrize("name", SHARED.split())
@pytest.mark.parametrize(
    ("comm", "layout"), [(2, "uneven"), (3, "gaps"), (4, "even"), (8, "uneven")]
)
def test_real_matrices_solve(comm, layout, shared_data, name):
    A = load(shared_data, name)
    b = A @ np.ones(A.shape[0])
    result, x = solve_in_slabs(comm, A, b, None, "amg", layout=layout)
    assert_converged(result, A, b, x)


@on_ranks(4)
@EACH_KIND
def test_a_run_repeats_to_the_bit(comm, kind):
    for A in SQUARE, whirl(24, 0.3):
        (first, x), (second, y) = (solve_in_slabs(comm, A, B, None, kind) for _ in range(2))
        assert summary(first) == summary(second)
        assert_array_equal(x, y)


@on_ranks(1)
@EACH_KIND
def test_one_rank_gives_the_bits_of_no_communicator(comm, kind):
    (result, x), alone = solve_in_slabs(comm, SQUARE, B, None, kind), solve(SQUARE, B, None, kind)
    assert summary(result) == summary(alone)
    assert_array_equal(x, alone.x)


@on_ranks(4)
@EACH_LAYOUT
def test_a_product_with_scattered_columns_is_scipys(comm, layout):
    rng = np.random.default_rng(0)
    indptr, x, y = np.arange(0, 501, 5), *rng.integers(-9, 9, (2, 100)).astype(float)
    indices, values = rng.integers(100, size=500), rng.integers(-9, 9, (2, 500)).astype(float)
    A, other = (sp.csr_array((each, indices, indptr), (100, 100)) for each in values)
    own = slab(comm, 100, layout)
    entries, rows = slice(5 * own.start, 5 * own.stop), own.stop - own.start
    arrays = values[0, entries], indices[entries] + 1, indptr[: rows + 1] + 1
    M = gs.sparse.csr(*arrays, (rows, 100), base=1, comm=comm)
    assert (M.shape, M.first_row) == ((rows, 100), own.start)
    assert_array_equal(M @ x[own], (A @ x)[own])
    assert_array_equal(M.multiply(x[own], y[own].copy(), alpha=2, beta=3), (2 * A @ x + 3 * y)[own])
    like = M.with_data(values[1, entries], order="given")
    assert_array_equal(gathered(comm, like @ gs.device().upload(x[own])), other @ x)


@pytest.mark.parametrize("reuse", [None, "structure", "all"])
@EACH_LAYOUT
def test_update_takes_rows_values_or_a_matrix(comm, layout, reuse):
    own = slab(comm, 576, layout)
    with Solver(SQUARE[own], "cg", "amg", comm=comm) as solver:
        assert solver.shape == (own.stop - own.start, 576)
        forms = lambda rows: rows, lambda rows: rows.data, lambda rows: as_matrix(rows, comm=comm)
        for step, form in enumerate(forms, 1):
            A = (SQUARE + sp.diags(0.1 * step * B**2)).tocsr()
            solver.update(form(A[own]), reuse=reuse)
            result = solver.solve(B[own])
            assert_converged(result, A, B, gathered(comm, result.x))


def test_a_first_guess_counts_even_if_some_ranks_have_none(comm):
    own = slab(comm, 576)
    x = np.where(np.arange(576) < 192, 0, B)
    result = solve(SQUARE[own], (SQUARE @ x)[own], x0=x[own] if comm.rank else None, comm=comm)
    assert result.iterations == 0
    assert_array_equal(result.x, x[own])


@EACH_KIND
def test_float32_buffers_give_a_buffer(comm, kind):
    own, A, b = slab(comm, 576, "gaps"), SQUARE.astype("f"), B.astype("f")
    result = solve(A[own], gs.device().upload(b[own]), None, kind, comm=comm)
    assert isinstance(result.x, gs.Buffer) and result.x.dtype == np.float32
    assert result.converged and true_residual(A, b, gathered(comm, result.x)) <= 1e-5


@pytest.mark.parametrize("nothing", [[], np.empty(0)], ids=["list", "array"])
def test_a_rank_with_no_rows_passes_what_is_natural(comm, nothing):
    rows, b = (SQUARE, B) if comm.rank == 1 else (sp.coo_array((0, 576)), nothing)
    result = solve(rows, b, preconditioner="amg", x0=b, comm=comm)
    assert_converged(result, SQUARE, B, gathered(comm, result.x))
    arrays = (rows.data, rows.indices, rows.indptr) if comm.rank == 1 else (nothing, nothing, [0])
    product = gs.sparse.csr(*arrays, rows.shape, comm=comm) @ b
    assert_allclose(gathered(comm, product), SQUARE @ B, atol=1e-13)


ASSEMBLED = {
    "a penalty": (SQUARE + sp.diags(1e30 * EDGE), np.where(EDGE, 2e30, B)),
    "a penalty on one rank": (SQUARE + sp.diags(1e10 * (np.arange(576) < 1)), np.r_[2e10, B[1:]]),
    "kept boundary columns": (sp.diags(1.0 * ~EDGE) @ SQUARE + sp.diags(1.0 * EDGE), B),
    "the natural sign": (-SQUARE, B),
}


@EACH_KIND
@pytest.mark.parametrize("name", ASSEMBLED)
def test_systems_as_codes_assemble_them_get_cg_and_the_right_answer(comm, name, kind):
    A, b = ASSEMBLED[name]
    layout = "uneven" if kind in ("none", "amg") else "even"
    result, x = solve_in_slabs(comm, A, b, None, kind, layout=layout)
    assert result.method == "cg" and direct_error(A, b, x) < 1e-6
    assert_converged(result, A.tocsr(), b, x)


def test_one_unsymmetric_entry_between_ranks_rules_cg_out(comm):
    A = SQUARE + sp.coo_array(([-0.5], ([0], [575])), SQUARE.shape)
    result, x = solve_in_slabs(comm, A, B, None, "jacobi")
    assert result.method == "bicgstab" and direct_error(A, B, x) < 1e-6


@EACH_KIND
def test_inactive_cells_keep_their_guess(comm, kind):
    active = sp.diags(1.0 * ~EDGE)
    A, b = (active @ SQUARE @ active).tocsr(), B * ~EDGE
    _, x = solve_in_slabs(comm, A, b, None, kind, x0=np.full(576, 7.0), layout="uneven")
    assert (x[EDGE] == 7).all()
    assert direct_error(A[~EDGE][:, ~EDGE], b[~EDGE], x[~EDGE]) < 1e-6


@EACH_KIND
@pytest.mark.parametrize("excess", [0, 0.1])
def test_floating_regions_that_span_ranks_get_the_least_residual(comm, kind, excess):
    free = poisson(14, 2, neumann=True)
    A, b = sp.block_diag([free, poisson(10, 2), free], format="csr"), noise(492)
    least = np.zeros(492)
    for region, mean in (np.s_[:196], excess), (np.s_[296:], -2 * excess):
        b[region] += mean - b[region].mean()
        least[region] = mean
    result, x = solve_in_slabs(comm, A, b, None, kind, check=False)
    assert result.outcome == ("incompatible" if excess else "converged")
    assert np.linalg.norm(b - A @ x - least) < 1e-7 * np.linalg.norm(b) and abs(x).max() < 100


@on_ranks(4)
@EACH_LAYOUT
def test_rigid_body_modes_help_as_on_one_rank(comm, layout):
    A, modes = body((24, 4, 4))
    b, system = noise(len(modes)), {"block_size": 3, "near_null": modes}
    result, x = solve_in_slabs(comm, A, b, "cg", "amg", layout=layout, **system)
    assert_converged(result, A, b, x)
    assert comm.rank or result.iterations <= 1.5 * solve(A, b, "cg", "amg", **system).iterations + 2


def test_all_ranks_raise_an_outcome_with_their_part_of_the_result(comm):
    own = slab(comm, 576)
    with pytest.raises(gs.sparse.OutOfIterationsError) as caught:
        solve(SQUARE[own], B[own], maxiter=5, comm=comm)
    assert "rank" not in str(caught.value)
    expected = solve(SQUARE, B, maxiter=5, check=False).x
    assert_allclose(caught.value.result.x, expected[own], atol=1e-12)


def test_a_matrix_or_a_preconditioner_brings_its_communicator(comm):
    own = slab(comm, 576, "uneven")
    A, M = as_matrix(SQUARE[own], comm=comm), gs.sparse.preconditioner(SQUARE[own], comm=comm)
    product = gs.sparse.operator(A.multiply, A.shape[0])
    for given, preconditioner in (A, "amg"), (A, M), (SQUARE[own], M), (product, M):
        result = solve(given, B[own], "cg", preconditioner)
        assert result.iterations < 20
        assert_converged(result, SQUARE, B, gathered(comm, result.x))
    assert_allclose(gs.sparse.preconditioner(A, "jacobi") @ B[own], B[own] / 4)


def test_a_function_may_do_its_own_communicating_and_a_block_may_precondition(comm):
    own = slab(comm, 576, "gaps")

    def multiply(x, y):
        y[:] = SQUARE[own] @ gathered(comm, x)

    A = gs.sparse.operator(multiply, own.stop - own.start)
    result = solve(A, B[own], "cg", gs.sparse.preconditioner(SQUARE[own, own]), comm=comm)
    assert result.iterations < solve(SQUARE, B).iterations / 2
    assert_converged(result, SQUARE, B, gathered(comm, result.x))


@on_ranks(4)
def test_a_product_sends_only_the_lines_that_the_neighbours_need(comm):
    ranks, own = Communicator(comm), slab(comm, 576)
    A = as_matrix(SQUARE[own], comm=ranks)
    before = ranks.counts
    A.multiply(B[own])
    spent = {name: count - before[name] for name, count in ranks.counts.items()}
    neighbours = 1 if comm.rank in (0, 3) else 2
    assert (spent["messages"], spent["message_bytes"]) == (neighbours, neighbours * 24 * 8)


@on_ranks(8)
def test_a_rank_of_eight_needs_under_a_quarter_of_one_ranks_memory(comm):
    """The limit stands for the peak, which earlier tests have raised."""
    A, b, dev = poisson(40), noise(40**3), gs.device()
    peak = None
    if comm.rank == 0:
        stats = dev.memory_stats()
        with dev.empty(stats.peak_bytes - stats.live_bytes, np.uint8):
            solve(A, b, "cg", "amg")
            peak = dev.memory_stats().peak_bytes - stats.peak_bytes
    dev.memory_limit = comm.bcast(peak) // 4
    result, x = solve_in_slabs(comm, A, b, "cg", "amg")
    dev.memory_limit = None
    assert_converged(result, A, b, x)
