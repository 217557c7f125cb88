"""Work on a host array of 2 GiB under a memory limit, beside the same call with no limit."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from gpushim import ndimage
from harness import Comparison, Contender, Row, Target, compare
from rig import find_gpu

SHAPE, LIMIT = (790, 810, 840), 256 << 20
TURN = Rotation.from_euler("xyz", (20, 30, 10), degrees=True).as_matrix()
CENTRE = (np.array(SHAPE) - 1) / 2

ROTATIONS: dict[str, Callable[..., Any]] = {
    "cubic, about the last axis": partial(ndimage.rotate, angle=30, reshape=False),
    "cubic, about the first": partial(ndimage.rotate, angle=30, axes=(1, 2), reshape=False),
    **{
        f"{name}, oblique": partial(
            ndimage.affine_transform, matrix=TURN, offset=CENTRE - TURN @ CENTRE, order=order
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
        rounds=3,
    )
    return Comparison(measured.ours, measured.peers, case=case)


def smoothing() -> list[Comparison]:
    return [
        beside_untiled(f"sigma {sigma}", partial(ndimage.gaussian_filter, sigma=sigma))
        for sigma in (1, 2, 4)
    ]


def rotations() -> list[Comparison]:
    return [beside_untiled(case, call) for case, call in ROTATIONS.items()]


ROWS = [
    Row("Gaussian of 2 GiB in 256 MiB", Target(2, "time"), smoothing, has_peer=False),
    Row("rotation of 2 GiB in 256 MiB", Target(4, "time"), rotations, has_peer=False),
]
