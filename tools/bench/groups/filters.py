"""Separable filters, medians and correlations of arrays that are on the GPU, beside CuPy."""

from functools import partial
from typing import Any

import numpy as np
import scipy.ndimage

import gpushim as gs
from harness import Call, Row
from racing import CUBE, IMAGE, SMALL, UNEVEN, Data, each, race
from results import Comparison, Target
from rig import find_gpu, import_cupy, import_peer

CORNER, REACH = 40, 16
TOLERANCE = 1e-5
SEPARABLE: dict[str, tuple[str, dict[str, Any], float]] = {
    "Gaussian, sigma 1": ("gaussian_filter", {"sigma": 1}, 6),
    "Gaussian, sigma 4": ("gaussian_filter", {"sigma": 4}, 12),
    "uniform 9": ("uniform_filter", {"size": 9}, 6),
    "Sobel": ("sobel", {}, 4),
    "maximum 5": ("maximum_filter", {"size": 5}, 4),
}
FLOATS = [CUBE, UNEVEN, Data(UNEVEN.shape, "float64"), SMALL, IMAGE]


def run_filter(data: Data, name: str, settings: dict[str, Any]) -> Comparison:
    """Checks a corner, for which SciPy needs only a block of the array."""
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()
    block, corner = ((slice(side),) * host.ndim for side in (CORNER + REACH, CORNER))
    expected = getattr(scipy.ndimage, name)(host[block], **settings)[corner]
    ours, theirs = getattr(gs.ndimage, name), getattr(import_peer("cupyx.scipy.ndimage"), name)
    on_device = {key: cupy.asarray(x) if np.ndim(x) else x for key, x in settings.items()}
    runs: dict[str, Call] = {
        "gpushim": partial(ours, gpu.upload(host), **settings, output=gpu.zeros(*data)),
        "CuPy": partial(theirs, cupy.asarray(host), **on_device, output=cupy.zeros(*data)),
    }
    is_right = partial(np.allclose, expected, rtol=TOLERANCE, atol=TOLERANCE)
    return race(data.name, runs, is_right, lambda result: result[corner], rounds=3)


def correlate(data: Data) -> Comparison:
    weights = np.random.default_rng(2).random((3,) * len(data.shape), np.float32)
    return run_filter(data, "correlate", {"weights": weights})


def medians(work: str, size: int, cases: list[Data], *targets: Target) -> Row:
    measure = each(run_filter, cases, "median_filter", {"size": size})
    return Row(work, measure, [*targets, Target(1)], "median filters")


def in_each_type(data: Data) -> list[Data]:
    return [Data(data.shape, dtype) for dtype in ("float32", "uint8", "uint16")]


ROWS = [
    *(
        Row(
            work,
            each(run_filter, FLOATS, name, settings),
            [Target(factor, case=CUBE.name)],
            "separable filters",
        )
        for work, (name, settings, factor) in SEPARABLE.items()
    ),
    medians("median 3³", 3, [CUBE, SMALL, *in_each_type(UNEVEN)], Target(4, case=CUBE.name)),
    medians("median 5³", 5, in_each_type(Data((251, 257, 263)))),
    medians("median 3²", 3, in_each_type(IMAGE)),
    medians("median 5²", 5, in_each_type(IMAGE)),
    Row("correlate with 3³ or 3² weights", each(correlate, FLOATS), [Target(1)], "correlation"),
]
