"""CG and multigrid on the 7-point Poisson matrix in float64, and a product with uneven rows."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import NDArray

import gpushim as gs
from harness import Comparison, Contender, Row, Target, Timing, WrongResult, compare, interleave
from rig import find_gpu, import_cupy

RTOL = 1e-8
SMALL, LARGE = 100, 200
SIDES = (32, 64, SMALL, 128, LARGE)
MOST_ITERATIONS = 20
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


def check_solution(name: str, side: int, b: Vector, x: Vector) -> None:
    # The peers stop on their own estimate of the residual.
    if not np.linalg.norm(b - make_poisson(side) @ x) <= 1.05 * RTOL * np.linalg.norm(b):
        raise WrongResult(f"{name} gave a wrong result")


def time_solves(side: int, b: Vector, *contenders: Contender) -> list[Timing]:
    """As `compare`, but the run that is checked is also the warm-up."""
    unchecked = set(contenders)

    def sample(contender: Contender) -> float:
        contender.wait()
        start = time.perf_counter()
        result = contender.run()
        contender.wait()
        seconds = time.perf_counter() - start
        if contender in unchecked:
            unchecked.remove(contender)
            check_solution(contender.name, side, b, contender.fetch(result))
        return seconds

    return interleave({each.name: partial(sample, each) for each in contenders}, ROUNDS)


def ours_on_gpu(name: str, run: Callable[[], gs.sparse.Result]) -> Contender:
    return Contender(name, run, find_gpu().synchronize, lambda result: result.x.download())


def copy_to_cupy(A: Any) -> Any:
    import_cupy()
    from cupyx.scipy.sparse import csr_matrix

    return csr_matrix(A)


def divided(timing: Timing, count: int) -> Timing:
    return Timing(timing.name, [seconds / count for seconds in timing.samples])


@cache
def time_cg(side: int) -> tuple[Comparison, Timing]:
    """Gives the times of an iteration, and that of CuPy's whole solve."""
    gpu, cupy, A, b = find_gpu(), import_cupy(), make_poisson(side), make_b(side)
    from cupyx.scipy.sparse.linalg import cg

    our_solve = partial(gs.sparse.Solver(A, "cg", rtol=RTOL).solve, gpu.upload(b))
    their_solve = partial(cg, copy_to_cupy(A), cupy.asarray(b), rtol=RTOL)
    ours, theirs = time_solves(
        side,
        b,
        ours_on_gpu("gpushim", our_solve),
        Contender("CuPy's CG", their_solve, gpu.synchronize, lambda result: result[0].get()),
    )
    their_steps: list[None] = []
    their_solve(callback=lambda _: their_steps.append(None))
    ours = divided(ours, our_solve().iterations)
    return Comparison(ours, [divided(theirs, len(their_steps))]), theirs


def cg_iteration(side: int) -> Comparison:
    return time_cg(side)[0]


@cache
def measure_amg(side: int) -> dict[str, Timing]:
    """Gives each cost of AMG-CG, from a matrix and a right-hand side that are on the GPU."""
    gpu, name = find_gpu(), f"{side}³"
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
    set_up_time, solve_time, whole_time = time_solves(
        side,
        make_b(side),
        Contender("set-up", set_up, gpu.synchronize, lambda made: made.solve(b).x.download()),
        ours_on_gpu("solve", partial(solver.solve, b)),
        ours_on_gpu("whole", partial(gs.sparse.solve, A, b, "cg", "amg", rtol=RTOL)),
    )
    return {
        "set-up": Timing(name, set_up_time.samples),
        "solve": Timing(name, solve_time.samples),
        "whole": Timing(name, whole_time.samples),
        "memory": Timing(name, [peak / 2**20], "MiB"),
        "set-up's memory": Timing(name, [set_up_peak / 2**20], "MiB"),
        "iterations": Timing(name, [iterations], "iterations"),
    }


def amg_beside_cg(cost: str) -> Comparison:
    _, theirs = time_cg(LARGE)
    return Comparison(measure_amg(LARGE)[cost], [theirs])


def amg_growth(cost: str) -> Comparison:
    return Comparison(measure_amg(LARGE)[cost], [measure_amg(SMALL)[cost]])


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

    ours, fresh = time_solves(
        LARGE, make_b(LARGE), updating(reuse, reuse), updating("afresh", None)
    )
    return Comparison(ours, [fresh])


def amg_set_up_memory() -> Comparison:
    A = make_poisson(LARGE)
    nbytes = A.data.nbytes + A.indices.nbytes + A.indptr.nbytes
    matrix = Timing("the matrix", [nbytes / 2**20], "MiB")
    return Comparison(measure_amg(LARGE)["set-up's memory"], [matrix])


def amg_iterations() -> list[Comparison]:
    limit = Timing("the limit", [MOST_ITERATIONS], "iterations")
    counts = [measure_amg(side)["iterations"] for side in SIDES]
    return [Comparison(count, [limit], case=count.name) for count in counts]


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


def uneven_product() -> Comparison:
    gpu, cupy = find_gpu(), import_cupy()
    A, x = make_uneven(), np.random.default_rng(1).random(UNEVEN_ROWS)
    ours = partial(gs.sparse.as_matrix(A).multiply, gpu.upload(x))
    theirs = partial(copy_to_cupy(A).dot, cupy.asarray(x))
    return compare(
        Contender("gpushim", ours, gpu.synchronize, gs.Buffer.download),
        Contender("CuPy", theirs, gpu.synchronize, cupy.asnumpy),
        is_right=partial(np.allclose, A @ x, rtol=1e-10),
        batch=20,
    )


def cg_on_cpu() -> Comparison:
    A = make_poisson(SMALL)
    b = A @ np.ones(SMALL**3)
    ours, theirs = time_solves(
        SMALL,
        b,
        Contender(
            "gpushim", lambda: gs.sparse.solve(A, b, rtol=RTOL, device="cpu").x, lambda: None
        ),
        Contender("SciPy", lambda: scipy.sparse.linalg.cg(A, b, rtol=RTOL)[0], lambda: None),
    )
    return Comparison(ours, [theirs])


# The larger matrix has 8.03 times the entries. The rest allows for one more level or iteration.
GROWTH = 9

ROWS = [
    Row("a CG iteration at 32³", Target(10), partial(cg_iteration, 32)),
    Row("a CG iteration at 100³", Target(3), partial(cg_iteration, SMALL)),
    Row("a CG iteration at 200³", Target(1.6), partial(cg_iteration, LARGE)),
    # Version 1.0 had 12.9 and 5.2 times CuPy's speed. These ask for 1.3 and 1.35 times that.
    Row("AMG-CG at 200³, the solve alone", Target(16.8), partial(amg_beside_cg, "solve")),
    Row("AMG-CG at 200³, with its set-up", Target(7), partial(amg_beside_cg, "whole")),
    Row(
        "AMG's set-up at 200³",
        Target(GROWTH, "time"),
        partial(amg_growth, "set-up"),
        has_peer=False,
    ),
    Row(
        "AMG-CG's solve at 200³",
        Target(GROWTH, "time"),
        partial(amg_growth, "solve"),
        has_peer=False,
    ),
    Row(
        "AMG-CG's peak memory at 200³",
        Target(GROWTH, "memory"),
        partial(amg_growth, "memory"),
        has_peer=False,
    ),
    Row(
        "AMG's update at 200³, reusing the structure",
        Target(3),
        partial(amg_update, "structure"),
        has_peer=False,
    ),
    Row(
        "AMG's update at 200³, reusing all", Target(20), partial(amg_update, "all"), has_peer=False
    ),
    Row("the peak of AMG's set-up", Target(3.5, "memory"), amg_set_up_memory, has_peer=False),
    Row("AMG-CG's iterations", Target(1, "count"), amg_iterations, has_peer=False),
    Row("a product with 2²¹ rows of 2 to 2²¹ entries", Target(0.95), uneven_product),
    Row("CG at 100³ on the CPU device", Target(1.5), cg_on_cpu),
]
