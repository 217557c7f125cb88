"""Sorting, searching, running sums and histograms of arrays that are on the GPU already."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gpushim as gs
from harness import Call, Row
from racing import CUBE, SMALL, UNEVEN, Data, each, race, with_torch
from results import Comparison, Target
from rig import find_gpu, import_cupy

LONG = Data((1 << 26,))
LINES = [LONG, Data((1_000_003,)), Data((30_000_001,), "float64"), Data((30_000_001,), "int32")]
TABLE = Data((10_007, 1009))
SCANNED = [*((data, 0) for data in LINES), (TABLE, 0), (TABLE, 1)]

# NumPy would take longer over all of the indices than the whole group does.
THIN = np.s_[..., ::97]

# float32 has 7 digits, and PyTorch adds the totals of some 20,000 blocks in turn.
SUM_TOLERANCE = 1e-4

# The edges of this range are exact in float32, so that every contender has the same bins.
BINS, RANGE = 256, (0, 1)


def list_runs(name: str, by_torch: Callable[..., Any], *hosts: Any, **more: Any) -> dict[str, Call]:
    """Gives the call that gpushim and CuPy both name so, and PyTorch's. Each allocates."""
    gpu, cupy = find_gpu(), import_cupy()
    theirs = [cupy.asarray(host) for host in hosts]
    return {
        "gpushim": partial(getattr(gs, name), *map(gpu.upload, hosts), **more),
        "CuPy": partial(getattr(cupy, name), *theirs, **more),
        "PyTorch": with_torch(by_torch, *theirs),
    }


@cache
def make_sorted(data: Data) -> NDArray[Any]:
    import_cupy()
    return np.sort(data.make())


def sort(data: Data) -> Comparison:
    is_right = partial(np.array_equal, make_sorted(data))
    return race(data.name, list_runs("sort", lambda _, a: a.sort().values, data.make()), is_right)


def argsort(data: Data) -> Comparison:
    expected, keys = make_sorted(data)[THIN], data.make()
    runs = list_runs("argsort", lambda torch, a: torch.argsort(a, dim=-1, stable=True), keys)

    def is_right(order: Any) -> bool:
        here, after = order[THIN], np.roll(order, -1, -1)[THIN]
        found, following = (np.take_along_axis(keys, at, -1) for at in (here, after))
        return np.array_equal(found, expected) and bool((here < after)[found == following].all())

    return race(data.name, runs, is_right)


def search(data: Data) -> Comparison:
    keys, queries = make_sorted(data), data.make(seed=1)
    runs = list_runs("searchsorted", lambda torch, a, v: torch.searchsorted(a, v), keys, queries)
    is_right = partial(np.array_equal, np.searchsorted(keys, queries[THIN]))
    return race(data.name, runs, is_right, lambda found: found[THIN])


def scan(case: tuple[Data, int], name: str) -> Comparison:
    data, axis = case
    host = data.make(top=100)
    runs = list_runs(name, lambda torch, a: getattr(torch, name)(a, dim=axis), host, axis=axis)
    expected = getattr(np, name)(host.astype(np.float64), axis=axis)[THIN]
    is_right = partial(np.allclose, expected, rtol=SUM_TOLERANCE, atol=0)
    words = f"{data.name}, axis {axis}" if host.ndim > 1 else data.name
    return race(words, runs, is_right, lambda result: result[THIN], batch=20)


def histogram(case: tuple[Data, bool]) -> Comparison:
    data, is_lumped = case
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()
    if is_lumped:
        host = np.where(host < 0.95, np.float32(0.1), host)
    expected, ours, theirs = (
        np.histogram(host, BINS, RANGE)[0],
        gpu.upload(host),
        cupy.asarray(host),
    )
    runs: dict[str, Call] = {
        "gpushim": lambda: gs.histogram(ours, BINS, RANGE)[0],
        "CuPy": lambda: cupy.histogram(theirs, BINS, RANGE)[0],
        "PyTorch": with_torch(lambda torch, a: torch.histc(a, BINS, *RANGE), theirs),
    }

    def is_right(counts: NDArray[Any]) -> bool:
        # PyTorch counts in float32, which stalls at 2^24.
        exact = (expected < 2**24) | (counts.dtype.kind == "i")
        return np.array_equal(counts[exact], expected[exact])

    return race(data.name + (", 95% in one bin" if is_lumped else ""), runs, is_right, batch=20)


def row(work: str, measure: Any, factor: float, peer: str, topic: str) -> Row:
    return Row(work, measure, [Target(factor, peer=peer, case=LONG.name)], topic)


SORTS, SCANS = "sorting and searching", "running sums and differences"
ROWS = [
    row("`sort`", each(sort, [*LINES, TABLE]), 0.95, "CuPy", SORTS),
    row("`argsort`", each(argsort, [*LINES, TABLE]), 0.95, "CuPy", SORTS),
    row("`searchsorted`, with as many random queries", each(search, LINES), 2, "CuPy", SORTS),
    row("`cumsum`", each(scan, SCANNED, "cumsum"), 0.95, "PyTorch", SCANS),
    row("`diff`", each(scan, SCANNED, "diff"), 1.5, "CuPy", SCANS),
    Row(
        f"a histogram of {BINS} bins",
        each(histogram, [(CUBE, False), (UNEVEN, True), (SMALL, False)]),
        [Target(3, case=CUBE.name)],
        "histograms",
    ),
]
