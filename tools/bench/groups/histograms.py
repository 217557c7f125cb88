"""A histogram of a volume that is on the GPU already."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gpushim as gs
from harness import Comparison, Contender, Row, Target, compare
from rig import find_gpu, import_cupy, import_torch

SHAPE = (512, 512, 512)
BINS = 256
BATCH = 20

# The edges of this range are exact in float32, so that every contender has the same bins.
RANGE = (0, 1)


def measure(case: str, values: NDArray[np.float32]) -> Comparison:
    gpu, cupy, torch = find_gpu(), import_cupy(), import_torch()
    expected = np.histogram(values, BINS, RANGE)[0]
    array, tensor = cupy.asarray(values), torch.as_tensor(values, device=gpu.id)

    def is_right(counts: NDArray[Any]) -> bool:
        # PyTorch counts in float32, which stalls at 2^24.
        exact = (expected < 2**24) | (counts.dtype.kind == "i")
        return np.array_equal(counts[exact], expected[exact])

    with gpu.upload(values) as ours:
        comparison = compare(
            Contender(
                "gpushim",
                lambda: gs.histogram(ours, BINS, RANGE)[0],
                gpu.synchronize,
                gs.Buffer.download,
            ),
            Contender(
                "CuPy", lambda: cupy.histogram(array, BINS, RANGE)[0], gpu.synchronize, cupy.asnumpy
            ),
            Contender(
                "PyTorch",
                lambda: torch.histc(tensor, BINS, *RANGE),
                gpu.synchronize,
                lambda counts: counts.cpu().numpy(),
            ),
            is_right=is_right,
            nbytes=values.nbytes,
            batch=BATCH,
        )
    return replace(comparison, case=case)


def histogram() -> list[Comparison]:
    find_gpu()
    values = np.random.default_rng(0).random(SHAPE, np.float32)
    background = np.where(values < 0.95, np.float32(0.1), values)
    return [measure("uniform", values), measure("95% in one bin", background)]


ROWS = [Row("histogram of 512³ float32, 256 bins", Target(3), histogram)]
