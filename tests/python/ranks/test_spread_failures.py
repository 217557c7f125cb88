"""An error on one rank is an error on all, which names that rank, and the next call works."""

import contextlib
import io
import os
import signal

import numpy as np
import pytest
import scipy.sparse as sp
from slabs import assert_converged, fails_on_all, gathered, slab

import gpushim as gs
from gpushim.sparse import Communicator, Solver, as_matrix, operator, preconditioner, solve
from matrices import noise, poisson

A, B = poisson(12, 2), noise(144)


def assert_usable(comm, solver):
    result = solver.solve(B[slab(comm, 144)])
    assert_converged(result, A, B, gathered(comm, result.x))


class Unreadable:
    def __init__(self, error):
        self.error = error

    def __array__(self, *arguments, **keywords):
        raise self.error


def with_last(rows, field, value):
    getattr(rows, field)[-1] = value
    return rows


def closed(resource):
    resource.close()
    return resource


# For each flaw: the argument, what makes the bad one from the good one, and the error.
FLAWS = {
    "no matrix": ("A", lambda rows: None, TypeError, "not NoneType"),
    "a dense matrix": ("A", lambda rows: rows.toarray(), TypeError, "not ndarray"),
    "a complex matrix": ("A", lambda rows: 1j * rows, TypeError, "complex128"),
    "another type": ("A", lambda rows: rows.astype("f"), gs.Error, "float32"),
    "a local block": ("A", lambda rows: rows[:, 48:96], ValueError, "48"),
    "a local Matrix": ("A", as_matrix, ValueError, "made without comm="),
    "a NaN entry": ("A", lambda rows: with_last(rows, "data", np.nan), ValueError, "(?i)nan"),
    "a far column": ("A", lambda rows: with_last(rows, "indices", 144), ValueError, "144"),
    "no b": ("b", lambda b: None, TypeError, "None|object"),
    "the whole b": ("b", lambda b: B, ValueError, "144"),
    "a NaN in b": ("b", lambda b: b * np.nan, ValueError, "(?i)nan"),
    "a closed b": ("b", lambda b: closed(gs.device().upload(b)), gs.ClosedError, "closed"),
    "no memory for b": ("b", lambda b: Unreadable(MemoryError()), MemoryError, ""),
    "a short x0": ("x0", lambda _: np.ones(3), ValueError, "x0"),
    "a float32 out": ("out", lambda _: np.ones(48, "f"), TypeError, "out is float32"),
    "an unknown method": ("method", lambda _: "sor", ValueError, "not 'sor'"),
    "another method": ("method", lambda _: "gmres", ValueError, "gmres"),
    "another preconditioner": ("preconditioner", lambda _: "ainv", ValueError, "ainv"),
    "another tolerance": ("rtol", lambda _: 0.25, ValueError, "0.25"),
    "an unknown keyword": ("tol", lambda _: 0.25, TypeError, "'tol'"),
    "an unknown device": ("device", lambda _: "tpu", gs.Error, "tpu"),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_bad_argument_of_solve_on_one_rank(comm, flaw):
    name, spoil, kind, text = FLAWS[flaw]
    own = slab(comm, 144)
    good = {"A": A[own], "b": B[own], "method": "cg", "preconditioner": "amg", "comm": comm}
    bad = {name: spoil(good.get(name))} if comm.rank == 1 else {}
    with fails_on_all(comm, 1, kind, text):
        solve(**good | bad)
    assert_usable(comm, Solver(A[own], comm=comm))


def values_for(M, x):
    """M's own, and as many too few as x is short."""
    return A[M.first_row : M.first_row + 48].data[48 - len(x) :]


CALLS = {
    "multiply": lambda M, P, solver, x: M @ x,
    "with_data": lambda M, P, solver, x: M.with_data(values_for(M, x)),
    "apply": lambda M, P, solver, x: P.apply(x),
    "solve": lambda M, P, solver, x: solver.solve(x),
    "update": lambda M, P, solver, x: solver.update(values_for(M, x)),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("culprit", [0, 2])
def test_a_bad_vector_or_a_closed_object_on_one_rank(comm, culprit, name):
    own, is_culprit = slab(comm, 144), comm.rank == culprit
    M = as_matrix(A[own], comm=comm)
    objects = M, preconditioner(M), Solver(M)
    with fails_on_all(comm, culprit, ValueError, ""):
        CALLS[name](*objects, B[own][is_culprit:])
    assert_usable(comm, objects[2])
    for each in objects * is_culprit:
        each.close()
    with fails_on_all(comm, culprit, gs.ClosedError, "has been closed"):
        CALLS[name](*objects, B[own])


def test_ranks_that_fail_at_once_each_raise_their_own_error(comm):
    own = slab(comm, 144)
    b = [B[own], Unreadable(KeyError("lost")), Unreadable(ZeroDivisionError("none"))][comm.rank]
    with pytest.raises([gs.Error, KeyError, ZeroDivisionError][comm.rank]) as caught:
        solve(A[own], b, comm=comm)
    if comm.rank == 1:
        assert (caught.value.args, caught.value.__notes__) == (("lost",), ["raised on rank 1"])
    else:
        assert str(caught.value) == ("rank 2: none" if comm.rank else "rank 1: KeyError: 'lost'")


def test_ranks_in_different_calls_are_told_so(comm):
    M, x = as_matrix(A[slab(comm, 144)], comm=comm), np.ones(48)
    with pytest.raises(gs.ArgumentError, match="not in the same call"):
        M @ x if comm.rank else solve(M, x)
    assert_usable(comm, Solver(M))


@pytest.mark.parametrize("kind", ["jacobi", "amg"])
def test_a_memory_limit_on_one_rank_is_met_anywhere(comm, kind):
    big, dev = poisson(40, 2), gs.device()
    own, failures = slab(comm, 1600), 0
    for limit in (1.3**power for power in range(30, 60)):
        dev.memory_limit = int(limit) if comm.rank == 2 else None
        try:
            solve(big[own], np.ones(1600)[own], "cg", kind, comm=comm)
            break
        except gs.OutOfMemoryError as error:
            assert str(error).startswith("rank 2: "), error
            failures += 1
    dev.memory_limit = None
    assert 5 < failures < 30


class Mishap(Exception):
    pass


def after(count, act):
    """Gives a function that calls `act` the `count`th time that it is called."""
    calls = iter(range(1, 10**9))
    return lambda: act() if next(calls) == count else None


def raiser(kind, *details):
    def act(*arguments):
        raise kind(*details)

    return act


def solver_that_calls(comm, tick, role):
    """Each of its iterations calls `tick`, from a function in that role."""
    M = as_matrix(A[slab(comm, 144)], comm=comm)

    def function(x, y):
        tick()
        M.multiply(x, y) if role == "matrix" else y.copy_from(x)

    op = operator(function, 48)
    return Solver(op, "cg", comm=comm) if role == "matrix" else Solver(M, "cg", op)


@pytest.mark.parametrize("role", ["matrix", "preconditioner"])
@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize(
    ("kind", "others"),
    [(Mishap, gs.DeviceError), (MemoryError, gs.OutOfMemoryError), (KeyboardInterrupt, None)],
)
def test_an_exception_from_an_operators_function(comm, role, count, kind, others):
    tick = after(count * (comm.rank == 1), raiser(kind, "my own words"))
    solver = solver_that_calls(comm, tick, role)
    with fails_on_all(comm, 1, kind, "my own words", others):
        solver.solve(B[slab(comm, 144)])
    assert_usable(comm, solver)


@pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres"])
@pytest.mark.parametrize("count", [1, 4, 5])
def test_no_rank_is_left_alone_in_a_function_that_communicates(comm, method, count):
    own, tick = slab(comm, 144), after(count * (comm.rank == 1), raiser(Mishap, "too late"))

    def multiply(x, y):
        y[:] = A[own] @ gathered(comm, x)
        tick()

    def copy(x, y):
        y[:] = gathered(comm, x)[own]

    solver = Solver(operator(multiply, 48), method, operator(copy, 48), comm=comm)
    with fails_on_all(comm, 1, Mishap, "too late", gs.DeviceError):
        solver.solve(B[own])
    assert_usable(comm, solver)


def test_an_inner_solve_that_fails_is_the_outer_ones_error(comm):
    own = slab(comm, 144)
    block, spread = Solver(A[own, own]), Solver(A[own], comm=comm)
    alone = operator(lambda x, y: block.solve(x, out=y, maxiter=1 if comm.rank == 1 else 999), 48)
    with fails_on_all(comm, 1, gs.sparse.OutOfIterationsError, "iteration", gs.DeviceError):
        solve(A[own], B[own], "fgmres", alone, comm=comm)
    together = operator(lambda x, y: spread.solve(x, out=y, maxiter=1), 48)
    with pytest.raises(gs.sparse.OutOfIterationsError):
        solve(A[own], B[own], "fgmres", together, comm=comm)


def test_only_rank_0_prints_and_a_print_that_fails_stops_all(comm):
    solver = Solver(A[slab(comm, 144)], monitor=True, comm=comm)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        result = solver.solve(B[slab(comm, 144)])
        assert output.getvalue().count("\n") == (0 if comm.rank else result.iterations + 1)
        output.write = raiser(OSError, 28, "No space left")
        with fails_on_all(comm, 0, OSError, "No space left", gs.DeviceError):
            solver.solve(B[slab(comm, 144)])


def with_hook(comm, method, hook):
    """The same communicator. It and its duplicates call `hook` before that method."""

    def hooked(self, *arguments):
        hook()
        return getattr(type(comm), method)(self, *arguments)

    return type("Hooked", (type(comm),), {method: hooked})(comm)


@pytest.mark.parametrize(
    ("method", "count"),
    [("Dup", 1), *((name, n) for name in ("Allreduce", "Isend", "Irecv") for n in (1, 2, 5, 21))],
)
def test_an_exception_from_the_communicators_own_method(comm, method, count):
    own = slab(comm, 144)
    ranks = with_hook(comm, method, after(count * (comm.rank == 2), raiser(Mishap, "no route")))
    with fails_on_all(comm, 2, Mishap, "no route|communicator's sum", gs.DeviceError):
        solve(A[own], B[own], comm=ranks)
    assert_usable(comm, Solver(A[own], comm=ranks))


def signal_in_a_message(comm, number, count=25):
    """Gives a solver whose rank 1 gets the signal in its next solve, as it is about to send."""
    ticks = [lambda: None]
    ranks = Communicator(with_hook(comm, "Isend", lambda: ticks[-1]()))
    solver = Solver(A[slab(comm, 144)], comm=ranks)
    ticks.append(after(count * (comm.rank == 1), lambda: signal.raise_signal(number)))
    return solver


@contextlib.contextmanager
def handling(number, handler):
    old = signal.signal(number, handler)
    yield
    assert signal.signal(number, old) is handler


def test_ctrl_c_on_one_rank_interrupts_all(comm):
    solver = signal_in_a_message(comm, signal.SIGINT)
    with handling(signal.SIGINT, signal.default_int_handler):
        with fails_on_all(comm, 1, KeyboardInterrupt, ""):
            solver.solve(B[slab(comm, 144)])
        assert_usable(comm, solver)


def test_ctrl_c_outranks_the_outcome_of_the_solve(comm):
    solver = signal_in_a_message(comm, signal.SIGINT, count=1)
    with (
        handling(signal.SIGINT, signal.default_int_handler),
        fails_on_all(comm, 1, KeyboardInterrupt, ""),
    ):
        solver.solve(B[slab(comm, 144)], maxiter=1)


def test_ctrl_c_ends_a_long_solve_soon_and_leaves_out_alone(comm):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (300_000, 300_000), format="csr")
    ticks = [lambda: None]
    ranks = Communicator(with_hook(comm, "Isend", lambda: ticks[-1]()))
    solver, out = Solver(line[slab(comm, 300_000)], comm=ranks), np.zeros(100_000)
    ticks.append(after(9 * (comm.rank == 2), lambda: os.kill(os.getpid(), signal.SIGINT)))
    with (
        handling(signal.SIGINT, signal.default_int_handler),
        fails_on_all(comm, 2, KeyboardInterrupt, ""),
    ):
        solver.solve(np.ones(100_000), out=out)
    assert ranks.counts["messages"] < 20_000 and not out.any()  # the solve would take 150,000


def test_the_users_own_handler_of_ctrl_c_runs_once_and_the_solve_goes_on(comm):
    solver, seen = signal_in_a_message(comm, signal.SIGINT), []
    with handling(signal.SIGINT, lambda number, frame: seen.append(number)):
        assert_usable(comm, solver)
    assert seen == [signal.SIGINT] * (comm.rank == 1)


def test_ctrl_c_that_is_ignored_stays_so(comm):
    with handling(signal.SIGINT, signal.SIG_IGN):
        assert_usable(comm, signal_in_a_message(comm, signal.SIGINT))


def test_an_exception_from_another_signals_handler_reaches_all(comm):
    solver = signal_in_a_message(comm, signal.SIGALRM)
    with handling(signal.SIGALRM, raiser(TimeoutError, "out of time")):
        with fails_on_all(comm, 1, TimeoutError, "out of time", gs.DeviceError):
            solver.solve(B[slab(comm, 144)])
        assert_usable(comm, solver)


def test_a_handler_that_installs_another_has_its_way(comm):
    solver = signal_in_a_message(comm, signal.SIGUSR1)

    def first(number, frame):
        signal.signal(number, print)

    old = signal.signal(signal.SIGUSR1, first)
    assert_usable(comm, solver)
    assert signal.signal(signal.SIGUSR1, old) is (print if comm.rank == 1 else first)
