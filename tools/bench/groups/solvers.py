"""CG and multigrid on the 7-point Poisson matrix in float64, and a product with uneven rows."""

from functools import cache, partial
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

import gpushim as gs
from harness import Call, Contender, Row, WrongResult, compare
from racing import each, empty_pools, race
from results import Comparison, Target, Timing
from rig import find_gpu, import_cupy

RTOL = 1e-8
SMALL, LARGE = 100, 200
UNEVEN_ROWS = 1 << 21

# A peer's solve takes up to seconds, and its time varies little.
ROUNDS = 3

Vector = NDArray[np.float64]


@cache
def make_poisson(side: int) -> Any:
    """Directly, since Kronecker products would take longer than the rest of the group."""
    rows = side**3
    present = np.ones((rows, 7), bool)
    for axis in range(3):
        faces = np.moveaxis(present.reshape(side, side, side, 7), axis, 0)
        faces[0, ..., axis] = faces[-1, ..., 6 - axis] = False
    steps = np.array([-side * side, -side, -1, 0, 1, side, side * side], np.int32)
    indices = (np.arange(rows, dtype=np.int32)[:, None] + steps)[present]
    inner = np.arange(side).clip(max=1).astype(np.int8)
    earlier = (inner[:, None, None] + inner[:, None] + inner).ravel()
    indptr = np.zeros(rows + 1, np.int32)
    np.cumsum(earlier + 1 + earlier[::-1], dtype=np.int32, out=indptr[1:])
    data = np.full(len(indices), -1.0)
    data[indptr[:-1] + earlier] = 6
    return scipy.sparse.csr_matrix((data, indices, indptr), (rows, rows))


@cache
def make_b(side: int) -> Vector:
    """Random, since multigrid's coarse space can hold a smooth solution exactly."""
    return np.random.default_rng(0).standard_normal(side**3)


def is_solution(side: int, x: Vector) -> bool:
    """The peers stop on their own estimate of the residual."""
    b = make_b(side)
    return bool(np.linalg.norm(b - make_poisson(side) @ x) <= 1.05 * RTOL * np.linalg.norm(b))


def copy_to_cupy(A: Any) -> Any:
    import_cupy()
    from cupyx.scipy.sparse import csr_matrix

    return csr_matrix(A)


def solve_by_cg(side: int) -> Comparison:
    gpu, cupy, A, b = find_gpu(), import_cupy(), make_poisson(side), make_b(side)
    from cupyx.scipy.sparse.linalg import cg

    ours = partial(gs.sparse.Solver(A, "cg", rtol=RTOL).solve, gpu.upload(b))
    theirs = partial(cg, copy_to_cupy(A), cupy.asarray(b), rtol=RTOL)
    runs: dict[str, Call] = {"gpushim": lambda: ours().x, "CuPy": lambda: theirs()[0]}
    return race(f"{side}³", runs, partial(is_solution, side), batch=1, rounds=ROUNDS)


@cache
def measure_amg(side: int) -> dict[str, Timing]:
    """Gives each cost of AMG-CG, from a matrix and a right-hand side that are on the GPU."""
    gpu = find_gpu()
    stats = gpu.memory_stats()
    # The peak never falls, so this fills the device up to that of earlier rows.
    with gpu.empty(stats.peak_bytes - stats.live_bytes, np.uint8):
        A, b = gs.sparse.as_matrix(make_poisson(side)), gpu.upload(make_b(side))
        set_up = partial(gs.sparse.Solver, A, "cg", "amg", rtol=RTOL)
        solver = set_up()
        after = gpu.memory_stats()
        kept = sum(each.nbytes for each in gpu.allocations() if "multigrid" in each.label)
        set_up_peak = after.peak_bytes - after.live_bytes + kept
        iterations = solver.solve(b).iterations
        peak = gpu.memory_stats().peak_bytes - stats.peak_bytes
    runs: dict[str, Call] = {
        "whole": lambda: gs.sparse.solve(A, b, "cg", "amg", rtol=RTOL).x,
        "solve": lambda: solver.solve(b).x,
    }
    timed = race("", runs, partial(is_solution, side), batch=1)
    if timed.notes:
        raise WrongResult(timed.notes[0])
    return {
        "whole": timed.ours,
        "solve": timed.peer,
        "memory": Timing("gpushim", [peak / 2**20], "MiB"),
        "set-up's memory": Timing("gpushim", [set_up_peak / 2**20], "MiB"),
        "iterations": Timing("gpushim", [iterations], "iterations"),
    }


def amg_cost(side: int, cost: str) -> Comparison:
    return Comparison(measure_amg(side)[cost], case=f"{side}³")


def amg_update(reuse: str) -> Comparison:
    """From values that are on the GPU, beside an update that sets up afresh."""
    gpu, A = find_gpu(), make_poisson(LARGE)
    values, b = gpu.upload(A.data), gpu.upload(make_b(LARGE))

    def updating(name: str, reuse: str | None) -> Contender:
        solver = gs.sparse.Solver(2 * A, "cg", "amg", rtol=RTOL, device=gpu)
        run = partial(solver.update, values, reuse=reuse)
        for _ in range(2):  # by then the pool has grown to hold the old and the new
            run()
        return Contender(name, run, gpu.synchronize, lambda _: solver.solve(b).x.download())

    is_right = partial(is_solution, LARGE)
    timed = compare(updating("gpushim", reuse), updating("afresh", None), is_right=is_right)
    empty_pools()
    return timed


def amg_set_up_memory() -> Comparison:
    ours, A = measure_amg(LARGE)["set-up's memory"], make_poisson(LARGE)
    nbytes = A.data.nbytes + A.indices.nbytes + A.indptr.nbytes
    return Comparison(ours, [Timing("the matrix", [nbytes / 2**20], "MiB")])


def make_uneven() -> Any:
    """Half of the rows have at most 3 entries, the rest follow a power law, and two are full."""
    rng = np.random.default_rng(0)
    lengths = (2 * (1 + rng.pareto(1.2, UNEVEN_ROWS))).clip(max=UNEVEN_ROWS).astype(np.int32)
    lengths[[0, UNEVEN_ROWS // 2]] = UNEVEN_ROWS
    indptr = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    # A random column from each of a row's equal parts, so that they ascend.
    parts = np.arange(indptr[-1], dtype=np.int32) - np.repeat(indptr[:-1], lengths)
    widths = np.repeat(UNEVEN_ROWS // lengths, lengths)
    indices = parts * widths + rng.integers(UNEVEN_ROWS, size=len(parts), dtype=np.int32) % widths
    arrays = rng.random(len(indices)), indices, indptr
    return scipy.sparse.csr_matrix(arrays, (UNEVEN_ROWS, UNEVEN_ROWS))


MATRICES: dict[str, Call] = {
    "rows of very uneven length": make_uneven,
    f"Poisson, {SMALL}³": partial(make_poisson, SMALL),
    f"Poisson, {LARGE}³": partial(make_poisson, LARGE),
}


def multiply(case: str) -> Comparison:
    gpu, cupy, A = find_gpu(), import_cupy(), MATRICES[case]()
    x = np.random.default_rng(1).random(A.shape[1])
    runs: dict[str, Call] = {
        "gpushim": partial(gs.sparse.as_matrix(A).multiply, gpu.upload(x)),
        "cuSPARSE, from CuPy": partial(copy_to_cupy(A).dot, cupy.asarray(x)),
    }
    return race(case, runs, partial(np.allclose, A @ x, rtol=1e-10), batch=20)


CG_TARGETS = {32: 10, SMALL: 3, LARGE: 1.6}

# Multigrid's peers are hypre and AmgX, which are no packages, so its rows are plain figures.
ROWS = [
    Row("AMG-CG with its set-up", each(amg_cost, (SMALL, LARGE), "whole")),
    Row("AMG-CG, the solve alone", each(amg_cost, (SMALL, LARGE), "solve")),
    Row(
        "its iterations, which should stay within 20",
        each(amg_cost, (32, SMALL, LARGE), "iterations"),
    ),
    Row("its peak memory, with the matrix", each(amg_cost, (SMALL, LARGE), "memory")),
    Row(f"the peak of its set-up at {LARGE}³", amg_set_up_memory, [Target(3.5, "memory")]),
    Row("an update that reuses the structure", partial(amg_update, "structure"), [Target(3)]),
    Row("an update that reuses all", partial(amg_update, "all"), [Target(20)]),
    Row(
        "CG with no preconditioner",
        each(solve_by_cg, CG_TARGETS),
        [Target(factor, case=f"{side}³") for side, factor in CG_TARGETS.items()],
        "CG",
    ),
    Row("a sparse product", each(multiply, MATRICES), [Target(0.95)], "sparse products"),
]
