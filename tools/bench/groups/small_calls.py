"""Calls from Python on 1,000 float32, where the GPU has next to nothing to do."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gpushim as gs
from harness import Contender, Row, check, interleave, sift
from racing import download as to_host
from results import Comparison, Target
from rig import find_gpu, import_cupy, import_torch

HOST = np.arange(1000, dtype=np.float32)
BATCH = 2000
ROUNDS = 9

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


def race(expected: Any, sides: dict[str, tuple[Call, Call]]) -> Comparison:
    """Each side is a call, and what makes its operand from the host array."""

    def enter(name: str, call: Call, put: Call) -> Contender:
        return Contender(name, lambda: call(put(HOST)), find_gpu().synchronize, to_host)

    ours, *peers = (enter(name, *side) for name, side in sides.items())
    is_right = partial(np.array_equal, expected)
    check(ours, is_right)
    working, notes = sift(peers, is_right)
    timed = {each.name: sides[each.name] for each in (ours, *working)}
    samplers = {name: partial(time_calls, call, put(HOST)) for name, (call, put) in timed.items()}
    first, *others = interleave(samplers, ROUNDS)
    return Comparison(first, others, notes=notes)


def list_uploads() -> dict[str, Call]:
    return {
        "gpushim": find_gpu().upload,
        "CuPy": import_cupy().asarray,
        "PyTorch": lambda host: import_torch().as_tensor(host, device="cuda"),
    }


def on_own_arrays(call: Call) -> Comparison:
    return race(call(HOST), {name: (call, put) for name, put in list_uploads().items()})


def on_cupy_arrays(ours: Call, theirs: Call) -> Comparison:
    put = import_cupy().asarray
    return race(theirs(HOST), {"gpushim": (ours, put), "CuPy": (theirs, put)})


def upload() -> Comparison:
    return race(HOST, {name: (put, np.asarray) for name, put in list_uploads().items()})


def download() -> Comparison:
    calls: dict[str, Call] = {
        "gpushim": lambda a: a.download(),
        "CuPy": lambda a: a.get(),
        "PyTorch": lambda a: a.cpu().numpy(),
    }
    return race(HOST, {name: (calls[name], put) for name, put in list_uploads().items()})


def row(work: str, factor: float, measure: Callable[[], Comparison]) -> Row:
    return Row(work, measure, [Target(factor, peer="CuPy")], "small calls from Python")


ROWS = [
    row("a sum", 1, partial(on_own_arrays, lambda a: a.sum())),
    row("`a + b`", 1, partial(on_own_arrays, lambda a: a + a)),
    row("a sum of a CuPy array", 0.6, partial(on_cupy_arrays, gs.sum, lambda a: a.sum())),
    row(
        "`a + b` of CuPy arrays",
        0.6,
        partial(on_cupy_arrays, lambda a: gs.evaluate("a + b", a=a, b=a), lambda a: a + a),
    ),
    row("upload", 1, upload),
    row("download", 1, download),
    row("a slice", 0.6, partial(on_own_arrays, lambda a: a[100:900])),
]
