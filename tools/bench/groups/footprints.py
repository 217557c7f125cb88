"""Medians and correlations, beside CuPy on a GPU and beside SciPy on the CPU device."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.ndimage

import gpushim as gs
from cpu_median import SIDE as CPU_SIDE
from groups.main_job import ours, peer
from harness import Comparison, Row, Target, compare
from rig import find_gpu, import_cupy, read_cases

VOLUME, IMAGE = (512, 512, 512), (8192, 8192)
CORNER, REACH = 40, 2


def filter_on_the_gpu(name: str, shape: tuple[int, ...], window: Any, dtype: str) -> Comparison:
    gpu, cupy = find_gpu(), import_cupy()
    import cupyx.scipy.ndimage

    data = np.random.default_rng(0).integers(0, 256, shape, np.uint8).astype(dtype)
    if data.dtype.kind == "f":
        data += np.random.default_rng(1).random(shape, np.float32)
    block, corner = ((slice(side),) * len(shape) for side in (CORNER + REACH, CORNER))
    expected = getattr(scipy.ndimage, name)(data[block], window)[corner]
    theirs = cupy.asarray(data)
    their_window = window if isinstance(window, int) else cupy.asarray(window)
    with_cupy = partial(
        getattr(cupyx.scipy.ndimage, name), theirs, their_window, output=cupy.zeros_like(theirs)
    )
    with gpu.upload(data) as source, gpu.zeros(shape, dtype) as out:
        run = partial(getattr(gs.ndimage, name), source, window, output=out)
        measured = compare(
            ours(run, fetch=lambda result: result[corner].download()),
            peer("CuPy", with_cupy, fetch=lambda result: cupy.asnumpy(result[corner])),
            is_right=partial(np.allclose, expected, rtol=1e-5),
            batch=3,
            rounds=3,
        )
    return Comparison(measured.ours, measured.peers, case=dtype)


def medians(shape: tuple[int, ...], size: int, *dtypes: str) -> list[Comparison]:
    return [filter_on_the_gpu("median_filter", shape, size, dtype) for dtype in dtypes]


def correlation(shape: tuple[int, ...]) -> Comparison:
    weights = np.random.default_rng(2).random((3,) * len(shape), np.float32)
    return filter_on_the_gpu("correlate", shape, weights, "float32")


def median_on_two_cores() -> list[Comparison]:
    script = Path(__file__).parents[1] / "cpu_median.py"
    return read_cases("env", "GPUSHIM_THREADS=2", sys.executable, script)


ROWS = [
    Row("median 3³ of 512³ float32", Target(4), partial(medians, VOLUME, 3, "float32")),
    Row("the same of integers", Target(1), partial(medians, VOLUME, 3, "uint8", "uint16")),
    Row("median 5³ of 256³", Target(1), partial(medians, (256,) * 3, 5, "float32", "uint16")),
    Row("median 3² of 8192²", Target(1), partial(medians, IMAGE, 3, "float32", "uint8")),
    Row("median 5² of 8192²", Target(1), partial(medians, IMAGE, 5, "float32", "uint16")),
    Row("correlate 3³ with 512³ float32", Target(1), partial(correlation, VOLUME)),
    Row("correlate 3² with 8192² float32", Target(1), partial(correlation, IMAGE)),
    Row(f"median 3³ of {CPU_SIDE}³ on two CPU threads", Target(3), median_on_two_cores),
]
