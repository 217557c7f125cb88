"""Separable filters, beside CuPy on a GPU and beside SciPy on the CPU device."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import scipy.ndimage

import gpushim as gs
from cpu_filters import CASES, TOLERANCE
from cpu_filters import SIDE as CPU_SIDE
from groups.main_job import SHAPE, SIDE, make_volume, ours, peer
from harness import Comparison, Row, Target, compare
from rig import find_gpu, import_cupy, read_cases

CORNER, REACH = 48, 16
FACTORS = {
    "Gaussian, sigma 1": 6,
    "Gaussian, sigma 4": 12,
    "uniform 9": 6,
    "Sobel": 4,
    "maximum 5": 4,
}


def filter_on_the_gpu(case: str) -> Comparison:
    gpu, cupy = find_gpu(), import_cupy()
    import cupyx.scipy.ndimage

    name, settings = CASES[case]
    block, corner = ((slice(side),) * 3 for side in (CORNER + REACH, CORNER))
    expected = getattr(scipy.ndimage, name)(make_volume()[block], **settings)[corner]
    theirs = cupy.asarray(make_volume())
    with_cupy = partial(
        getattr(cupyx.scipy.ndimage, name), theirs, **settings, output=cupy.zeros_like(theirs)
    )
    with gpu.upload(make_volume()) as volume, gpu.zeros(SHAPE, np.float32) as out:
        run = partial(getattr(gs.ndimage, name), volume, **settings, output=out)
        return compare(
            ours(run, fetch=lambda result: result[corner].download()),
            peer("CuPy", with_cupy, fetch=lambda result: cupy.asnumpy(result[corner])),
            is_right=partial(np.allclose, expected, rtol=0, atol=TOLERANCE),
            batch=5,
            rounds=5,
        )


def filter_on_two_cores() -> list[Comparison]:
    script = Path(__file__).parents[1] / "cpu_filters.py"
    return read_cases("env", "GPUSHIM_THREADS=2", sys.executable, script)


ROWS = [
    *(
        Row(f"{case}, of {SIDE}³ float32", Target(factor), partial(filter_on_the_gpu, case))
        for case, factor in FACTORS.items()
    ),
    Row(f"the same five, of {CPU_SIDE}³ on two CPU threads", Target(3), filter_on_two_cores),
]
