"""Using solvers: vectors, settings, PETSc's options, new values, monitoring and Ctrl-C."""

import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp

import gpushim as gs
from arrays import LAYOUTS, WRITABLE_LAYOUTS, assert_same, in_layout, zeros_in
from gpushim.sparse import Solver, solve
from matrices import line, noise, poisson, true_residual, whirl

A, B = poisson(7, 2), noise(49)
DEFAULTS = {
    "method": "cg",
    "preconditioner": "none",
    "rtol": 1e-8,
    "atol": 0,
    "maxiter": 1000,
    "restart": 30,
    "monitor": False,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_vectors_in_any_layout_give_the_same_bits(layout):
    b, x0 = in_layout(layout, B), in_layout(layout, B[::-1])
    out = zeros_in(layout if layout in WRITABLE_LAYOUTS else "c", B)
    assert solve(A, b, x0=x0, out=out).x is out
    assert_same(out, solve(A, np.array(b, float), x0=np.array(x0, float)).x)


def test_b_may_be_a_list_integers_or_a_column():
    b = np.arange(49)
    for given in b, b.tolist(), b[:, None], b.astype("f4"):
        assert_same(solve(A, given).x, solve(A, b.astype(float)).x)


def test_a_column_may_be_solved_in_place(dev):
    host, buffer = B[:, None].copy(), dev.upload(B[:, None])
    for column in host, buffer:
        assert solve(A, column, out=column).x is column
    assert_same(host[:, 0], solve(A, B).x)
    assert_same(buffer.download(), host)


def test_buffers_give_a_buffer_and_out_may_be_b_or_the_guess(dev):
    expected = solve(A, B, x0=B).x
    assert_same(solve(A, dev.upload(B), x0=B).x.download(), expected)
    pairs = dev.upload(np.stack([B, B], axis=1))
    solve(A, pairs[:, 0], x0=pairs[:, 1], out=pairs[:, 0])
    solve(A, B, x0=pairs[:, 1], out=pairs[:, 1])
    assert_same(pairs.download(), np.stack([expected, expected], axis=1))


def test_a_solver_follows_the_work_of_whichever_stream_it_is_given(dev):
    with Solver(A, "cg", "amg") as solver:
        expected = solver.solve(np.full(49, 3.0)).x
        for _ in range(2):
            with dev.stream(non_blocking=True) as stream, dev.zeros(49, float) as b:
                dev.synchronize()
                b.fill(3, stream=stream)
                assert_same(solver.solve(b, stream=stream).x.download(), expected)


@pytest.mark.gpu
def test_a_host_matrix_goes_to_the_vectors_and_no_other_does(dev):
    cpu = gs.device("cpu")
    assert solve(A, cpu.upload(B)).x.device is cpu
    with pytest.raises(ValueError, match=f"{dev.id}.*cpu"):
        solve(gs.sparse.as_matrix(A), cpu.upload(B))


@pytest.mark.parametrize(
    ("change", "kind", "cause"),
    [
        ({"A": A[:48]}, ValueError, "48 rows and 49 columns"),
        ({"A": A.astype(complex)}, TypeError, "complex128"),
        ({"A": A.toarray()}, TypeError, "not ndarray; scipy.sparse.csr_array makes one"),
        ({"b": sp.csr_array(B[:, None])}, TypeError, r"not csr_array; pass its toarray\(\)"),
        ({"b": None}, TypeError, "array of numbers, not NoneType$"),
        ({"b": B[1:]}, ValueError, r"b .*48.*49"),
        ({"b": np.ones((49, 2))}, ValueError, r"b .*\(49, 2\)"),
        ({"b": B * 1j}, TypeError, "b is complex128"),
        ({"b": np.where(np.arange(49) < 31, B, np.nan)}, ValueError, "b has a NaN .* row 31 "),
        ({"x0": np.where(np.arange(49) < 48, B, np.inf)}, ValueError, "x0 has .* row 48 "),
        ({"x0": B[1:]}, ValueError, r"x0 .*48.*49"),
        ({"out": np.zeros(49, "f4")}, TypeError, "out is float32"),
        ({"out": np.zeros(48)}, ValueError, r"out has shape \(48,\)"),
        ({"out": in_layout("read-only", B)}, ValueError, "read-only"),
        ({"method": "tfqmr"}, ValueError, "cg.*bicgstab.*gmres"),
        ({"preconditioner": "ilu"}, ValueError, "none.*jacobi.*ainv.*amg"),
        ({"rtol": -1}, ValueError, "rtol is -1"),
        ({"rtol": "1e-3"}, TypeError, "rtol must be a real number"),
        ({"atol": np.nan}, ValueError, "atol is nan"),
        ({"maxiter": -1}, ValueError, "iterations is -1"),
        ({"maxiter": 2.5}, TypeError, "maxiter"),
        ({"maxiter": 2**70}, ValueError, f"maxiter {2**70} overflows"),
        ({"monitor": print}, TypeError, "monitor must be True or False"),
        ({"monitor": "false"}, TypeError, "monitor must be True or False"),
        ({"restart": 0}, ValueError, "restart is 0"),
        ({"restart": -3}, ValueError, "restart is -3"),
        ({"options": {"ksp_typ": "cg"}}, ValueError, '"ksp_typ".*ksp_type, pc_type, .*ksp_monitor'),
        ({"options": {"ksp_type": "tfqmr"}}, ValueError, "bcgs, gmres, minres, fgmres"),
        ({"options": {"pc_type": "ilu"}}, ValueError, "none, jacobi, .*gamg, hypre"),
        ({"options": {"ksp_rtol": "tight"}}, ValueError, "ksp_rtol .*a number"),
        ({"options": {"ksp_max_it": 2.5}}, ValueError, "ksp_max_it is 2.5"),
        ({"options": {"ksp_monitor": "loud"}}, ValueError, "true, false"),
        ({"options": {"ksp_type": "cg -pc_type amg"}}, ValueError, "a word each"),
        ({"options": "-ksp_type"}, ValueError, "ksp_type"),
        ({"options": ["ksp_monitor"]}, TypeError, "dict or a string"),
    ],
)
def test_bad_input_is_refused_by_name_and_out_is_kept(change, kind, cause):
    out = np.full(49, 7.0)
    with pytest.raises(kind, match=cause) as caught:
        solve(**{"A": A, "b": B, "out": out, "check": False, **change})
    assert isinstance(caught.value, gs.Error)
    assert (out == 7).all()


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("preconditioner", ["jacobi", "ainv", "amg"])
@pytest.mark.parametrize(("value", "column"), [(0, 1), (1, 0)], ids=["stored", "absent"])
def test_a_zero_diagonal_is_named_as_the_caller_counts(base, preconditioner, value, column):
    indices, indptr = np.array([0, column, 2, 2]) + base, np.array([0, 1, 3, 4]) + base
    matrix = gs.sparse.csr([1, value, 1, 1], indices, indptr, (3, 3), base)
    with pytest.raises(ValueError, match=rf"row {1 + base} \(counted from {base}\) has a zero"):
        Solver(matrix, "gmres", preconditioner)


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({}, {}),
        ({"ksp_type": "cg", "pc_type": None}, {}),
        ({"pc_type": "none", "ksp_monitor": False}, {}),
        *[({"ksp_type": name}, {"method": "bicgstab"}) for name in ("bicgstab", "bcgs")],
        *[({"pc_type": name}, {"preconditioner": "jacobi"}) for name in ("jacobi", "diagonal")],
        *[({"pc_type": name}, {"preconditioner": "ainv"}) for name in ("ainv", "ainvcusp")],
        *[({"pc_type": name}, {"preconditioner": "amg"}) for name in ("amg", "gamg", "hypre")],
        *[({"ksp_monitor": flag}, {"monitor": True}) for flag in (True, None, "", 1)],
        ({"ksp_rtol": 0, "ksp_atol": "1e-3"}, {"rtol": 0, "atol": 1e-3}),
        ({"ksp_rtol": np.float64(1e-3) / 3}, {"rtol": 1e-3 / 3}),
        ({"-ksp_max_it": np.int32(0)}, {"maxiter": 0}),
        ({"ksp_type": "GMRES", "ksp_gmres_restart": 9}, {"method": "gmres", "restart": 9}),
        ("-ksp_monitor -ksp_max_it 1e4", {"monitor": True, "maxiter": 10_000}),
    ],
)
def test_petscs_options_are_the_keywords(options, settings):
    assert Solver(A, options=options).settings == {**DEFAULTS, **settings}
    assert Solver(A, **settings).settings == {**DEFAULTS, **settings}


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({"method": "cg"}, {"ksp_type": "cg"}),
        ({"preconditioner": "none"}, {"pc_type": "gamg"}),
        ({"rtol": 0}, {"ksp_rtol": 1e-3}),
        ({"atol": 0}, {"ksp_atol": 1e-3}),
        ({"maxiter": 0}, {"ksp_max_it": 5}),
        ({"restart": 30}, {"ksp_gmres_restart": 5}),
        ({"monitor": True}, {"ksp_monitor": None}),
        ({"monitor": False}, {"ksp_monitor": None}),
        ({}, {"ksp_rtol": 1e-3, "-ksp_rtol": 1e-4}),
    ],
)
def test_a_setting_given_twice_is_refused(keywords, options):
    with pytest.raises(ValueError, match=f"given twice.*{next(iter(options))}"):
        solve(A, B, options=options, **keywords)


@pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres", "minres"])
def test_a_solve_leaves_no_trace_on_the_next(method):
    with Solver(A, method, "jacobi") as solver:
        expected = solver.solve(B)
        assert solver.solve(B, rtol=0.1).iterations < expected.iterations
        assert not solver.solve(B, maxiter=3, check=False).converged
        assert not solver.solve(B, np.full(49, 1e308), check=False).converged
        assert_same(solver.solve(B).history, expected.history)


@pytest.mark.parametrize("preconditioner", ["none", "jacobi", "ainv", "amg"])
def test_new_values_solve_as_a_new_solver_would(dev, preconditioner):
    old, new, b = whirl(20, 1).tocsr(), whirl(20, 5).tocsr(), noise(400)
    expected = solve(new, b, "gmres", preconditioner).x
    for given in new.data, dev.upload(new.data), new, new.tocsc(), gs.sparse.as_matrix(new):
        with Solver(old, "gmres", preconditioner) as solver:
            solver.update(given)
            assert_same(solver.solve(b).x, expected)


def test_refused_values_leave_the_solver_as_it_was():
    with Solver(A, "cg", "jacobi") as solver:
        expected = solver.solve(B).x
        for given, cause in [
            (A.data[1:], "values"),
            (A.data * np.nan, "row 0 .*NaN"),
            (np.r_[0, A.data[1:]], "row 0 .*zero on the diagonal"),
            (line(48), r"\(48, 48\)"),
        ]:
            with pytest.raises(ValueError, match=cause):
                solver.update(given)
            assert_same(solver.solve(B).x, expected)


def test_bare_values_follow_only_a_matrix_given_in_rows():
    columns = whirl(7, 3).tocsc()
    with Solver(columns, "gmres") as solver:
        with pytest.raises(ValueError, match="given in csc format"):
            solver.update(columns.data)
        solver.update(columns.tocsr())
        solver.update(2 * columns.tocsr().data)
        assert true_residual(2 * columns, B, solver.solve(B).x) <= 1e-8


def test_a_solver_outlives_its_matrix_and_threads_take_turns_at_it():
    with gs.sparse.as_matrix(A) as matrix:
        solver = Solver(matrix)
    sides = [np.roll(B, shift) for shift in range(12)]
    with solver, ThreadPoolExecutor(4) as pool:
        for b, result in zip(sides, pool.map(solver.solve, sides), strict=True):
            assert true_residual(A, b, result.x) <= 1e-8


@pytest.mark.parametrize("how", [{"monitor": True}, {"options": {"ksp_monitor": None}}])
def test_the_monitor_prints_each_residual_once_and_changes_nothing(capfd, monkeypatch, how):
    quiet = solve(A, B)
    assert capfd.readouterr() == ("", "")
    monkeypatch.setattr(gs.sparse._solver, "STEP_SECONDS", 0)
    assert_same(solve(A, B, **how).x, quiet.x)
    lines = [text.split() for text in capfd.readouterr().out.splitlines()]
    assert [int(words[0]) for words in lines] == list(range(quiet.iterations + 1))
    np.testing.assert_allclose([float(words[-1]) for words in lines], quiet.history, rtol=1e-6)


def test_ctrl_c_stops_a_solve_and_the_solver_goes_on():
    """GMRES(1) on this matrix gains a little for many millions of iterations."""
    matrix, out = line(20_000), np.full(20_000, 7.0)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    with Solver(matrix, "gmres", restart=1) as solver:
        timer.start()
        try:
            with pytest.raises(KeyboardInterrupt):
                solver.solve(np.ones(20_000), out=out, maxiter=10**6)
        finally:
            timer.cancel()
            timer.join()
            signal.signal(signal.SIGINT, previous)
        assert (out == 7).all()
        b = matrix @ noise(20_000)
        assert true_residual(matrix, b, solver.solve(b, rtol=0.1).x) <= 0.1


def test_an_error_says_how_far_the_solve_came_and_what_to_do():
    with pytest.raises(RuntimeError, match=r"cg .* 3 iterations.* 1e-08 was needed; allow more"):
        solve(A, B, maxiter=3)
    with pytest.raises(RuntimeError, match=r"row 1 .*negative.*use gmres"):
        solve(sp.csr_array([[1, 0.5], [0.5, -1]]), [1, 1], "cg", "jacobi")
    with pytest.raises(RuntimeError, match="after 1 iteration,"):
        solve(A, B, maxiter=1)
    with pytest.raises(RuntimeError, match="loosen the tolerance"):
        solve(A, B, rtol=0, maxiter=10**5)


@pytest.mark.parametrize(
    ("kind", "matrix", "b", "settings"),
    [
        (gs.sparse.NotPositiveDefiniteError, [[1, 1], [1, 1]], [1, -1], {"method": "cg"}),
        (gs.sparse.StagnationError, line(4, neumann=True), [1, 1, 1, 1], {}),
        (gs.sparse.StagnationError, [[1, 0], [0, 0]], [1e-4, 1], {"maxiter": 1}),
        (gs.sparse.StagnationError, sp.eye(3, k=1), [0, 0, 1], {"method": "gmres", "restart": 1}),
    ],
)
def test_a_system_with_no_solution_is_not_blamed_on_the_settings(kind, matrix, b, settings):
    with pytest.raises(kind, match="the matrix is singular"):
        solve(sp.csr_array(matrix), b, **settings)


def test_an_error_is_pickled_with_its_result():
    with pytest.raises(gs.sparse.OutOfIterationsError) as caught:
        solve(A, B, maxiter=3)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy)) == (caught.type, str(caught.value))
    assert_same(copy.result.x, caught.value.result.x)
