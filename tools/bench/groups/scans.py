"""Running sums and differences of an array that is on the GPU already."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

import gpushim as gs
from harness import Comparison, Contender, Row, Target, compare
from rig import find_gpu, import_cupy, import_torch

COUNT = 2**26
BATCH = 20

# float32 has 7 digits, and PyTorch adds the totals of some 20,000 blocks in turn.
SUM_TOLERANCE = 1e-4


@cache
def make_values() -> NDArray[np.float32]:
    return np.random.default_rng(0).random(COUNT, np.float32)


def cumsum() -> Comparison:
    gpu, torch, values = find_gpu(), import_torch(), make_values()
    theirs, expected = torch.as_tensor(values, device=gpu.id), np.cumsum(values, dtype=np.float64)
    with gpu.upload(values) as ours:
        return compare(
            Contender("gpushim", lambda: gs.cumsum(ours), gpu.synchronize, gs.Buffer.download),
            Contender(
                "PyTorch", lambda: theirs.cumsum(0), gpu.synchronize, lambda r: r.cpu().numpy()
            ),
            is_right=lambda sums: bool(np.abs(sums / expected - 1).max() < SUM_TOLERANCE),
            nbytes=2 * values.nbytes,
            batch=BATCH,
        )


def diff() -> Comparison:
    gpu, cupy, values = find_gpu(), import_cupy(), make_values()
    theirs, expected = cupy.asarray(values), np.diff(values)
    with gpu.upload(values) as ours:
        return compare(
            Contender("gpushim", lambda: gs.diff(ours), gpu.synchronize, gs.Buffer.download),
            Contender("CuPy", lambda: cupy.diff(theirs), gpu.synchronize, cupy.asnumpy),
            is_right=lambda steps: np.array_equal(steps, expected),
            nbytes=2 * values.nbytes,
            batch=BATCH,
        )


ROWS = [
    Row("cumsum of 2²⁶ float32", Target(0.95), cumsum),
    Row("diff of 2²⁶ float32", Target(1.5), diff),
]
