"""The ranks of the mpi group. Rank 0 prints what they measure, as JSON.

mpirun -n 8 python over_ranks.py traffic 100 cpu
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import scipy.sparse
from mpi4py import MPI

import gpushim as gs
from harness import WrongResult, interleave

WORLD = MPI.COMM_WORLD
RTOL = 1e-8

# A busy machine spoils long samples, so there are many short ones, of this many iterations.
ITERATIONS = {"jacobi": 30, "amg": 5}
ROUNDS = 11


class Slab:
    """A rank's planes of the 7-point Poisson matrix, and of a random b that is the same however it
    is cut. With no communicator it is the whole system."""

    def __init__(self, side: int, device: gs.Device, comm: MPI.Intracomm | None) -> None:
        self.side, self.comm = side, comm
        rank, size = (0, 1) if comm is None else (comm.rank, comm.size)
        planes = range(side * rank // size, side * (rank + 1) // size)
        self.rows = scipy.sparse.vstack([self.assemble(z) for z in planes], "csr")
        self.b = np.concatenate([np.random.default_rng(z).standard_normal(side**2) for z in planes])
        self.on_device = device.upload(self.b)

    def assemble(self, z: int) -> Any:
        line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (self.side, self.side), "csr")
        across = scipy.sparse.kron(line[[z]], scipy.sparse.eye(self.side**2), "csr")
        place = scipy.sparse.eye(1, self.side, z)
        return across + scipy.sparse.kron(place, scipy.sparse.kronsum(line, line), "csr")

    def copy(self, comm: object) -> gs.sparse.Matrix:
        return gs.sparse.as_matrix(self.rows, device=self.on_device.device, comm=comm)

    def check(self, result: gs.sparse.Result) -> None:
        x = result.x.download()
        if self.comm is not None:
            x = np.concatenate(self.comm.allgather(x))
        squares = np.array([np.sum((self.b - self.rows @ x) ** 2), np.sum(self.b**2)])
        if self.comm is not None:
            squares = self.comm.allreduce(squares)
        if not squares[0] <= RTOL**2 * squares[1]:
            raise WrongResult("gpushim gave a wrong result")

    def list_solves(self) -> dict[str, Callable[[], object]]:
        matrix, b = self.copy(self.comm), self.on_device
        solves: dict[str, Callable[[], object]] = {}
        for kind, count in ITERATIONS.items():
            solver = gs.sparse.Solver(matrix, "cg", kind, rtol=RTOL)
            self.check(solver.solve(b))
            solves[kind] = partial(solver.solve, b, maxiter=count, check=False)
        solves["set-up"] = partial(gs.sparse.Solver, matrix, "cg", "amg")
        return solves


def time_on_all(solve: Callable[[], object] | None) -> float:
    """A rank with nothing to do sleeps, since it would spin in a barrier."""
    WORLD.Barrier()
    start = time.perf_counter()
    if solve:
        solve()
    seconds, request = time.perf_counter() - start, WORLD.Ibarrier()
    while not request.Test():
        time.sleep(0 if solve else 0.005)
    return float(WORLD.allreduce(seconds, MPI.MAX))


def measure_times(side: int, device: gs.Device) -> object:
    """For each solve, the seconds of all ranks, and those of one with no communicator."""
    spread = Slab(side, device, WORLD).list_solves()
    alone = {} if WORLD.rank else Slab(side, device, None).list_solves()
    seconds = {}
    for name, solve in spread.items():
        samplers = partial(time_on_all, solve), partial(time_on_all, alone.get(name))
        rounds = ROUNDS if name in ITERATIONS else ROUNDS // 2
        timings = interleave(dict(zip(("spread", "alone"), samplers, strict=True)), rounds)
        seconds[name] = {timing.name: timing.samples for timing in timings}
    return seconds


def measure_multigrid(side: int, device: gs.Device) -> object:
    """Its iterations, and the largest peak of any rank in MiB, from its assembly on."""

    def read_peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10

    before, slab = read_peak(), Slab(side, device, WORLD)
    result = gs.sparse.solve(slab.rows, slab.on_device, "cg", "amg", rtol=RTOL, comm=WORLD)
    peaks = {"device": device.memory_stats().peak_bytes / 2**20, "process": read_peak() - before}
    slab.check(result)
    most = {name: WORLD.allreduce(peak, MPI.MAX) for name, peak in peaks.items()}
    return {"iterations": result.iterations, **most}


# Where the clock cuts a solve into steps, its counts vary from run to run.
@mock.patch("gpushim.sparse._solver.STEP_SECONDS", 3600.0)
def measure_traffic(side: int, device: gs.Device) -> object:
    """For each preconditioner, each rank's counts in one iteration of CG."""
    slab, ranks = Slab(side, device, WORLD), gs.sparse.Communicator(WORLD)

    def count(solver: gs.sparse.Solver, iterations: int) -> dict[str, int]:
        before = ranks.counts
        result = solver.solve(slab.on_device, rtol=1e-30, maxiter=iterations, check=False)
        if result.iterations != iterations:
            raise WrongResult(f"gpushim stopped after {result.iterations} iterations")
        return {name: total - before[name] for name, total in ranks.counts.items()}

    traffic = {}
    for kind, first, last in ("jacobi", 32, 48), ("amg", 8, 14):
        solver = gs.sparse.Solver(slab.copy(ranks), "cg", kind)
        count(solver, first)  # the first solve has work of its own
        few, many = count(solver, first), count(solver, last)
        each = {name: (many[name] - few[name]) / (last - first) for name in few}
        traffic[kind] = WORLD.gather(each)
    return traffic


if __name__ == "__main__":
    work, side, device = sys.argv[1:]
    measure = {"times": measure_times, "multigrid": measure_multigrid, "traffic": measure_traffic}
    measured = measure[work](int(side), gs.device(device))
    if WORLD.rank == 0:
        print(json.dumps(measured))
