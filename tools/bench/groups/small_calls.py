"""Calls from Python on 1,000 float32, where the GPU has next to nothing to do."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gpushim as gs
from harness import Comparison, Row, Target, WrongResult, interleave
from rig import find_gpu, import_cupy

HOST = np.arange(1000, dtype=np.float32)
BATCH = 2000
ROUNDS = 15

Call = Callable[[Any], Any]


def time_calls(call: Call, operand: Any) -> float:
    """Gives the seconds per call. Each result is dropped at once, so its free counts."""
    gpu = find_gpu()
    gpu.synchronize()
    start = time.perf_counter()
    for _ in range(BATCH):
        call(operand)
    gpu.synchronize()
    return (time.perf_counter() - start) / BATCH


def race(expected: Any, ours: tuple[Call, Any], theirs: tuple[Call, Any]) -> Comparison:
    sides = {"gpushim": ours, "CuPy": theirs}
    for name, (call, operand) in sides.items():
        result = call(operand)
        host = result.download() if isinstance(result, gs.Buffer) else import_cupy().asnumpy(result)
        if not np.array_equal(host, expected):
            raise WrongResult(f"{name} gave a wrong result")
    samplers = {name: partial(time_calls, *side) for name, side in sides.items()}
    first, second = interleave(samplers, ROUNDS)
    return Comparison(first, [second])


def on_own_arrays(call: Call) -> Comparison:
    return race(call(HOST), (call, find_gpu().upload(HOST)), (call, import_cupy().asarray(HOST)))


def on_cupy_arrays(ours: Call, theirs: Call) -> Comparison:
    array = import_cupy().asarray(HOST)
    return race(theirs(HOST), (ours, array), (theirs, array))


def upload() -> Comparison:
    return race(HOST, (find_gpu().upload, HOST), (import_cupy().asarray, HOST))


def download() -> Comparison:
    ours, theirs = find_gpu().upload(HOST), import_cupy().asarray(HOST)
    return race(HOST, (lambda a: a.download(), ours), (lambda a: a.get(), theirs))


ROWS = [
    Row("sum of 1,000 float32", Target(1), partial(on_own_arrays, lambda a: a.sum())),
    Row("a + b", Target(1), partial(on_own_arrays, lambda a: a + a)),
    Row("sum of a CuPy array", Target(0.6), partial(on_cupy_arrays, gs.sum, lambda a: a.sum())),
    Row(
        "a + b of CuPy arrays",
        Target(0.6),
        partial(on_cupy_arrays, lambda a: gs.evaluate("a + b", a=a, b=a), lambda a: a + a),
    ),
    Row("upload", Target(1), upload),
    Row("download", Target(1), download),
    Row("a slice", Target(0.6), partial(on_own_arrays, lambda a: a[100:900])),
]
