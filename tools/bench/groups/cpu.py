"""The CPU device with two threads, from NumPy arrays to a NumPy array."""

import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse.linalg
from scipy import ndimage

import gpushim as gs
from groups.filters import SEPARABLE, TOLERANCE
from groups.kernels import AXPY
from groups.solvers import RTOL, is_solution, make_b, make_poisson
from harness import FLOOR, Call, Contender, Row, Unavailable, WrongResult, compare, time_batch
from racing import Data, each
from results import Comparison, Target, Timing
from rig import import_peer, read_cases
from turning import FILTER_TOLERANCE, OBLIQUE, about_centre

CUBE, UNEVEN, IMAGE = Data((256, 256, 256)), Data((101, 131, 151)), Data((2003, 2011))
LARGE = Data((251, 257, 263))
SORTED = [Data((1 << 24,)), Data((5_000_011,), "float64"), Data((100_003,), "int32"), IMAGE]
FORMULA = "a*b + 2*c - d"
ROUNDS = 3


def race(case: str, runs: dict[str, Call], is_right: Callable[[Any], bool]) -> Comparison:
    wait = gs.device().synchronize
    contenders = (Contender(name, run, wait) for name, run in runs.items())
    return compare(*contenders, is_right=is_right, case=case)


def beside_slow(
    case: str, ours: Call, peers: dict[str, Call], agree: Callable[[Any, Any], bool]
) -> Comparison:
    """These peers take up to seconds, so the one run of each is both its sample and the check."""
    result, timings = ours(), []
    with FLOOR.held():
        for name, run in peers.items():
            start = time.perf_counter()
            theirs = run()
            timings.append(Timing(name, [time.perf_counter() - start]))
            if not agree(result, theirs):
                raise WrongResult(f"gpushim or {name} gave a wrong result")
        contender = Contender("gpushim", ours, gs.device().synchronize)
        samples = [time_batch(contender, 1) for _ in range(ROUNDS)]
    return Comparison(Timing("gpushim", samples), timings, case)


def beside_ndimage(
    data: Data, name: str, settings: dict[str, Any], error: float, words: str = ""
) -> Comparison:
    ours, theirs = (
        partial(getattr(library, name), data.make(), **settings, output=np.ones(*data))
        for library in (gs.ndimage, ndimage)
    )
    agree = partial(np.allclose, rtol=0, atol=error)
    return beside_slow(words + data.name, ours, {"SciPy": theirs}, agree)


def filter_separably() -> list[Comparison]:
    return [
        beside_ndimage(data, name, settings, TOLERANCE, f"{work}, ")
        for work, (name, settings, _) in SEPARABLE.items()
        for data in (CUBE, UNEVEN)
    ]


def rotate(data: Data, order: int) -> Comparison:
    settings = {"matrix": about_centre(OBLIQUE, data.shape), "order": order}
    return beside_ndimage(data, "affine_transform", settings, 1e-4)


def rotate_a_texture(data: Data) -> Comparison:
    cpu, affine = gs.device(), about_centre(OBLIQUE, data.shape)
    volume = cpu.upload(data.make())
    texture = cpu.texture(volume, "linear", "border")
    # Past the outermost samples a texture fades to zero, and the exact call jumps.
    middle = tuple(slice(extent // 3, -extent // 3) for extent in data.shape)
    exact = partial(gs.affine_transform, volume, affine, order=1)
    expected = exact().download()[middle]
    runs: dict[str, Call] = {
        "gpushim": partial(texture.resample, affine[:, :3], affine[:, 3]),
        "the exact call": exact,
    }
    return race(
        data.name,
        runs,
        lambda got: np.allclose(got.download()[middle], expected, rtol=0, atol=FILTER_TOLERANCE),
    )


def fuse(data: Data) -> Comparison:
    a, b, c, d = map(data.make, range(4))

    def with_numexpr() -> Any:
        numexpr = import_peer("numexpr")
        if numexpr.get_num_threads() != 2:
            numexpr.set_num_threads(2)
        return numexpr.evaluate(FORMULA, {"a": a, "b": b, "c": c, "d": d})

    runs: dict[str, Call] = {
        "gpushim": lambda: gs.evaluate(FORMULA, a=a, b=b, c=c, d=d),
        "NumPy": lambda: a * b + 2 * c - d,
        "NumExpr, two threads": with_numexpr,
    }
    return race(data.name, runs, partial(np.allclose, runs["NumPy"](), rtol=0, atol=1e-6))


def sort(data: Data) -> Comparison:
    keys = data.make()
    runs: dict[str, Call] = {"gpushim": partial(gs.sort, keys), "NumPy": partial(np.sort, keys)}
    return race(data.name, runs, partial(np.array_equal, np.sort(keys)))


def solve(side: int, preconditioner: str, peers: dict[str, Callable[..., Any]]) -> Comparison:
    A, b = make_poisson(side), make_b(side)
    return beside_slow(
        f"{side}³",
        lambda: gs.sparse.solve(A, b, "cg", preconditioner, rtol=RTOL).x,
        {name: partial(peer, A, b) for name, peer in peers.items()},
        lambda *solutions: all(is_solution(side, x) for x in solutions),
    )


def solve_by_cg(side: int) -> Comparison:
    return solve(side, "none", {"SciPy": lambda A, b: scipy.sparse.linalg.cg(A, b, rtol=RTOL)[0]})


def solve_by_multigrid(side: int) -> Comparison:
    pyamg = import_peer("pyamg")

    def with_pyamg(set_up: Callable[..., Any], A: Any, b: Any) -> Any:
        return set_up(A).solve(b, tol=RTOL, accel="cg")

    peers: dict[str, Callable[..., Any]] = {
        "PyAMG, aggregation": partial(with_pyamg, pyamg.smoothed_aggregation_solver),
        "PyAMG, classical": partial(with_pyamg, pyamg.ruge_stuben_solver),
    }
    return solve(side, "amg", peers)


def loop_on_one_thread() -> list[Comparison]:
    if not shutil.which("cc"):
        raise Unavailable("needs cc")
    script = Path(__file__).parents[1] / "plain_loop.py"
    return read_cases("env", "GPUSHIM_THREADS=1", sys.executable, script, AXPY)


ROWS = [
    Row(
        f"`{FORMULA}`",
        each(fuse, [LARGE, Data(LARGE.shape, "float64"), IMAGE]),
        [Target(2, peer="NumPy")],
        "formulas",
    ),
    Row("the five separable filters", filter_separably, [Target(3)], "filters"),
    Row(
        "median 3³",
        each(beside_ndimage, [CUBE, UNEVEN], "median_filter", {"size": 3}, 0),
        [Target(3)],
        "filters",
    ),
    Row("an exact linear turn", each(rotate, [CUBE, UNEVEN], 1), [Target(4)], "exact resampling"),
    Row("an exact cubic turn", each(rotate, [CUBE, UNEVEN], 3), [Target(4)], "exact resampling"),
    Row("a turn through a texture", each(rotate_a_texture, [CUBE, UNEVEN]), [Target(1.5, "time")]),
    Row("`sort`", each(sort, SORTED), topic="sorting"),
    Row("CG", each(solve_by_cg, [47, 100]), [Target(1.5, case="100³")], "CG"),
    Row("AMG-CG with its set-up", each(solve_by_multigrid, [47, 100]), topic="multigrid"),
    Row("a kernel with no barrier, on one thread", loop_on_one_thread, [Target(2, "time")]),
]
