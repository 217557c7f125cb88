"""Which communicators are taken, and how long their duplicates live."""

import copy
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse.linalg import spsolve
from slabs import assert_converged, fails_on_all, gathered, on_ranks, slab

import gpushim as gs
from gpushim.sparse import Communicator, Solver, as_matrix, solve
from matrices import noise, poisson
from native import OPEN_MPI, ROOT, program, run

A, B = poisson(12, 2), noise(144)


def test_a_solve_with_no_communicator_does_not_import_mpi4py(run_python):
    result = run_python("""
        import sys
        A = gs.sparse.csr([2.0], [0], [0, 1], (1, 1))
        assert gs.sparse.solve(A, [4.0]).x == 2
        try:
            gs.sparse.solve(A, [4.0], comm="world")
        finally:
            print("mpi4py" in sys.modules)
    """)
    assert result.stdout == "False\n"
    assert "comm must be an mpi4py communicator, such as MPI.COMM_WORLD, not str" in result.stderr


@on_ranks(2)
def test_a_null_communicator_and_an_intercommunicator_are_refused(comm):
    from mpi4py import MPI

    with pytest.raises(gs.ArgumentError, match="COMM_NULL"):
        solve(A, B, comm=MPI.COMM_NULL)
    inter = MPI.COMM_SELF.Create_intercomm(0, comm, 1 - comm.rank)
    with pytest.raises(gs.ArgumentError, match="intercommunicator"):
        solve(A, B, comm=inter)
    inter.Free()


def test_one_duplicate_serves_all_calls_and_outlives_the_original(comm):
    events, own = [], slab(comm, 144)

    class Watched(type(comm)):
        def Dup(self):
            events.append("Dup")
            return super().Dup()

        def Free(self):
            events.append("Free")
            super().Free()

    original = Watched(comm.Dup())
    solve(A[own], B[own], comm=original)
    solver = Solver(as_matrix(A[own], comm=original), comm=Watched(original))
    original.Free()
    result = solver.solve(B[own])
    assert_converged(result, A, B, gathered(comm, result.x))
    assert events == ["Dup", "Free"]
    # Each rank lets go while the others are elsewhere.
    for rank in range(comm.size):
        if rank == comm.rank:
            del solver
            assert events == ["Dup", "Free", "Free"]
        comm.Barrier()


def test_the_users_own_messages_are_left_alone(comm):
    own, letter = slab(comm, 144), np.zeros(1)
    request = comm.Irecv(letter)
    solve(A[own], B[own], comm=comm)
    assert not request.Test()
    comm.Barrier()
    comm.Send(np.ones(1), (comm.rank + 1) % comm.size)
    request.Wait()
    assert letter == 1


def test_a_communicator_of_ones_own_has_its_settings_and_counts(comm):
    # This MPI need not take a GPU's memory.
    wanted, own = gs.device().kind == "cpu", slab(comm, 144)
    ranks = Communicator(comm, device_pointers=wanted)
    assert (ranks.rank, ranks.size, ranks.device_pointers) == (comm.rank, 3, wanted)
    assert ranks.counts["messages"] == 0
    result = solve(A[own], B[own], comm=ranks)
    assert_converged(result, A, B, gathered(comm, result.x))
    assert min(ranks.counts.values()) > result.iterations
    with pytest.raises(gs.ArgumentError, match="made with another communicator"):
        Solver(as_matrix(A[own], comm=ranks), comm=comm)
    with pytest.raises(TypeError, match="cannot duplicate"):
        copy.deepcopy(ranks)
    with fails_on_all(comm, 1, TypeError, "True or False, not 'no'"):
        Communicator(comm, device_pointers="no" if comm.rank == 1 else False)


@on_ranks(2)
def test_threads_solve_at_once_with_a_communicator_each(comm):
    own, each = slab(comm, 144), [Communicator(comm) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda ranks: solve(A[own], B[own], comm=ranks), each))
    for result in results:
        assert_converged(result, A, B, gathered(comm, result.x))


def mpirun(ranks, *arguments):
    launcher = [program("mpirun"), "--oversubscribe", "-n", str(ranks)]
    env = {**OPEN_MPI, "PYTHONPATH": ROOT / "bindings/python"}
    return run(*launcher, sys.executable, *arguments, env=env)


LIFE_OF_MPI = """
import mpi4py, gpushim as gs
mpi4py.rc(initialize=False)
from mpi4py import MPI

def attempt(call):
    try:
        return call()
    except gs.ArgumentError as error:
        said.append(str(error))

def make(comm):
    return gs.sparse.Solver(gs.sparse.csr([2.0], [comm.rank], [0, 1], (1, 2), comm=comm))

said = []
attempt(lambda: gs.sparse.Communicator(MPI.COMM_WORLD))
MPI.Init()
rank, kept, dropped = MPI.COMM_WORLD.rank, make(MPI.COMM_WORLD), make(MPI.COMM_WORLD.Dup())
alone = gs.sparse.Communicator(MPI.COMM_WORLD)
MPI.Finalize()
attempt(lambda: kept.solve([1.0]))
del dropped, alone
rank or print(*said, sep="\\n")
"""


def test_before_mpi_starts_and_after_it_ends_calls_are_refused_and_objects_die_quietly():
    result = mpirun(2, "-c", LIFE_OF_MPI)
    assert result.returncode == 0 and "Exception" not in result.stderr, result.stderr
    before, after = result.stdout.splitlines()
    assert "has not been initialized" in before and "has been finalized" in after


def test_the_example_solves_poissons_equation_to_second_order():
    result = mpirun(3, ROOT / "docs/examples/poisson_mpi.py", "20")
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("20^3 unknowns on 3 ranks: ")
    # The scheme's error for u = g(x) g(y) g(z), by a direct solve.
    t = np.arange(1, 21) / 21
    g, bend = t * (1 - t) * np.exp(t), t * (t + 3) * np.exp(t)
    f = sum(np.einsum("i,j,k", *np.roll([bend, g, g], axis, 0)) for axis in range(3))
    u = np.einsum("i,j,k", g, g, g).ravel()
    error = abs(spsolve(21**2 * poisson(20).tocsc(), f.ravel(), "MMD_AT_PLUS_A") - u).max()
    assert float(result.stdout.split()[-1]) == pytest.approx(error, rel=0.01)
