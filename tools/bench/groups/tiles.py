"""Work on a host array of 2 GiB under a memory limit, beside the same call with no limit."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpushim import ndimage
from harness import Contender, Row, compare
from racing import empty_pools
from results import Comparison, Target
from rig import find_gpu
from turning import OBLIQUE, about_centre

SHAPE, LIMIT = (790, 810, 840), 256 << 20

ROTATIONS: dict[str, Callable[..., Any]] = {
    "cubic, about the last axis": partial(ndimage.rotate, angle=30, reshape=False),
    "cubic, about the first": partial(ndimage.rotate, angle=30, axes=(1, 2), reshape=False),
    **{
        f"{name}, oblique": partial(
            ndimage.affine_transform, matrix=about_centre(OBLIQUE, SHAPE), order=order
        )
        for name, order in [("linear", 1), ("cubic", 3)]
    },
}


@cache
def make_volume() -> NDArray[np.float32]:
    return np.random.default_rng(0).random(SHAPE, np.float32)


def beside_untiled(case: str, call: Callable[..., Any]) -> Comparison:
    gpu, volume = find_gpu(), make_volume()

    def in_tiles() -> Any:
        gpu.memory_limit = LIMIT
        try:
            return call(volume)
        finally:
            gpu.memory_limit = None

    expected = call(volume)[::7].copy()
    measured = compare(
        Contender("in tiles", in_tiles, gpu.synchronize),
        Contender("in one piece", partial(call, volume), gpu.synchronize),
        is_right=lambda result: bool(abs(result[::7] - expected).max() <= 1e-5),
        case=case,
        rounds=3,
    )
    empty_pools()
    return measured


def smoothing() -> list[Comparison]:
    return [
        beside_untiled(f"sigma {sigma}", partial(ndimage.gaussian_filter, sigma=sigma))
        for sigma in (1, 2, 4)
    ]


def rotations() -> list[Comparison]:
    return [beside_untiled(case, call) for case, call in ROTATIONS.items()]


ROWS = [
    Row("a Gaussian of 2 GiB in 256 MiB", smoothing, [Target(2, "time")]),
    Row("a rotation of 2 GiB in 256 MiB", rotations, [Target(4, "time")]),
]
