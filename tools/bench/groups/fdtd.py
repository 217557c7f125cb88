"""The field solver of docs/examples/fdtd, beside a copy of as many bytes as its step must move."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import Contender, Row, WrongResult, interleave, time_batch
from results import Comparison, Target
from rig import find_gpu

sys.path.append(str(Path(__file__).resolve().parents[3] / "docs/examples/fdtd"))
from ranks import Ranks
from slab import DT, Slab

SIDE = 384
CELLS = (SIDE, SIDE, SIDE)

# Each half step reads six floats and writes three, and one of them reads two coefficients.
STEP_BYTES = 4 * (2 * (6 + 3) + 2) * SIDE**3


def curl(field: NDArray[np.float32], step: int) -> NDArray[np.float32]:
    """By forward (1) or backward (-1) differences. It is wrong on one face along each axis."""

    def slope(component: int, along: int) -> NDArray[np.float32]:
        values = field[:, component % 3]
        return step * (np.roll(values, -step, axis=2 - along % 3) - values)

    return np.stack([slope(i + 2, i + 1) - slope(i + 1, i + 2) for i in range(3)], axis=1)


def check_step(slab: Slab) -> None:
    """Compares a few planes with NumPy's, since all would take longer than the group."""
    e, h = slab.e[200:206].download(), slab.h[200:206].download()
    slab.step()
    h -= DT * curl(e, 1)
    e += DT * curl(h, -1)
    if not np.allclose(
        slab.e[201:205, :, 1:-1, 1:-1].download(), e[1:-1, :, 1:-1, 1:-1], atol=1e-5
    ):
        raise WrongResult("gpushim gave a wrong result")


def step_beside_copy() -> Comparison:
    gpu = find_gpu()
    slab = Slab(gpu, Ranks(), CELLS, np.ones(CELLS, np.float32), np.zeros(CELLS, np.float32))
    values = np.random.default_rng(0).random(slab.e.shape, dtype=np.float32)
    slab.e.copy_from(values)
    slab.h.copy_from(slab.e[::-1])
    check_step(slab)
    with gpu.empty(STEP_BYTES // 8, np.float32) as source, source.copy() as target:
        for part in range(10):
            source.reshape((10, *CELLS))[part].copy_from(slab.e[1:-1, 0])
        step = Contender("gpushim", slab.step, gpu.synchronize)
        copy = Contender("a device copy", lambda: target.copy_from(source), gpu.synchronize)
        ours, theirs = interleave(
            {step.name: lambda: time_batch(step, 5), copy.name: lambda: time_batch(copy, 5)}
        )
    return Comparison(ours, [theirs])


ROWS = [Row(f"one FDTD step at {SIDE}³", step_beside_copy, [Target(0.7)])]
