"""What one call costs, where the GPU has next to nothing to do."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from harness import Row, WrongResult, interleave
from launching import launch_bound, launch_checked
from results import Comparison, Target
from rig import compare_in_c, find_gpu, import_cupy

SHAPE = (512, 512)
BATCH = 5000
ROUNDS = 31


def time_allocations(empty: Callable[..., Any]) -> float:
    """Gives the seconds per allocation. Each result is dropped at once, so its free counts."""
    gpu, shape, dtype = find_gpu(), SHAPE, np.float32
    gpu.synchronize()
    start = time.perf_counter()
    for _ in range(BATCH):
        empty(shape, dtype)
    gpu.synchronize()
    return (time.perf_counter() - start) / BATCH


def allocate_from_python() -> Comparison:
    allocators = {"gpushim": find_gpu().empty, "cupy.empty": import_cupy().empty}
    for name, empty in allocators.items():
        array = empty(SHAPE, np.float32)
        array.fill(3)
        if array.nbytes != 1 << 20 or array[-1, -1].item() != 3:
            raise WrongResult(f"{name} gave a wrong result")
        del array
    samplers = {name: partial(time_allocations, empty) for name, empty in allocators.items()}
    ours, theirs = interleave(samplers, ROUNDS)
    return Comparison(ours, [theirs])


def row(work: str, measure: Any, most_time: float) -> Row:
    return Row(work, measure, [Target(most_time, "time")], "allocations and launches")


ROWS = [
    row("allocate and free 1 MiB from C", partial(compare_in_c, "allocations"), 1.3),
    row("allocate and free 1 MiB from Python", allocate_from_python, 2),
    row("launch from C", partial(compare_in_c, "launches"), 1.05),
    row("checked launch from Python, 4 arguments", partial(launch_checked, shared=False), 1),
    row("the same launch on memory shared with CuPy", partial(launch_checked, shared=True), 1),
    row("bound launch from Python", launch_bound, 1.15),
]
