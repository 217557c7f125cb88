"""Exact resampling of a volume, beside CuPy on a GPU and beside SciPy on the CPU device."""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from scipy import ndimage

import gpushim as gs
from cpu_rotation import SIDE as CPU_SIDE
from cpu_rotation import TOLERANCE
from groups.main_job import (
    MATRIX,
    OFFSET,
    SHAPE,
    SIDE,
    Volume,
    cupy_rotations,
    make_volume,
    ours,
    peer,
)
from harness import Comparison, Row, Target, WrongResult, compare
from rig import find_gpu, import_cupy, read_cases

# CuPy's positions may be in float32.
PEER_TOLERANCE = 1e-3


def is_rotated(order: int, tolerance: float, result: Volume) -> bool:
    """Checks the voxels that come from around the middle of a face, where SciPy needs only a block
    of the volume. They include the interior, the edge and the outside."""
    corner = np.array([[0], [SIDE // 2 - 48], [SIDE // 2 - 48]])
    block = make_volume()[tuple(slice(start, start + 96) for start in corner[:, 0])]
    wanted = corner + np.random.default_rng(1).uniform((-8, 24, 24), 72, (50_000, 3)).T
    indices = np.rint(MATRIX.T @ (wanted - OFFSET[:, None])).astype(int)
    points = MATRIX @ indices + OFFSET[:, None] - corner
    error = np.abs(result[tuple(indices)] - ndimage.map_coordinates(block, points, order=order))
    return bool(error[np.abs(points[0]) > 1e-3].max() <= tolerance)


def rotate_on_the_gpu(order: int) -> Comparison:
    gpu, cupy = find_gpu(), import_cupy()
    theirs = cupy.asarray(make_volume())
    with_cupy = partial(cupy_rotations()["CuPy"], theirs, output=cupy.zeros_like(theirs))
    with gpu.upload(make_volume()) as volume, gpu.zeros(SHAPE, np.float32) as out:
        rotate = partial(gs.affine_transform, volume, MATRIX, OFFSET, output=out, order=order)
        if not is_rotated(order, TOLERANCE, rotate().download()):
            raise WrongResult("gpushim gave a wrong result")
        return compare(
            ours(rotate, fetch=gs.Buffer.download),
            peer("CuPy", partial(with_cupy, order=order), fetch=cupy.asnumpy),
            is_right=partial(is_rotated, order, PEER_TOLERANCE),
            batch=10 if order == 1 else 3,
        )


def is_moved(step: float, start: float, tolerance: float, result: Volume) -> bool:
    """Checks a corner of a volume whose voxel i comes from step * i + start along each axis."""
    block = make_volume()[:96, :96, :96]
    expected = ndimage.affine_transform(block, step * np.eye(3), start, (32, 32, 32))
    return bool(np.abs(result[:32, :32, :32] - expected).max() <= tolerance)


def move_on_the_gpu(name: str, amount: float, side: int, step: float, start: float) -> Comparison:
    gpu, cupy = find_gpu(), import_cupy()
    theirs = getattr(import_module("cupyx.scipy.ndimage"), name)
    shape = (side,) * 3
    with_cupy = partial(theirs, cupy.asarray(make_volume()), amount, cupy.zeros(shape, np.float32))
    with gpu.upload(make_volume()) as volume, gpu.zeros(shape, np.float32) as out:
        move = partial(getattr(gs.ndimage, name), volume, amount, out)
        if not is_moved(step, start, TOLERANCE, move().download()):
            raise WrongResult("gpushim gave a wrong result")
        return compare(
            ours(move, fetch=gs.Buffer.download),
            peer("CuPy", with_cupy, fetch=cupy.asnumpy),
            is_right=partial(is_moved, step, start, PEER_TOLERANCE),
            batch=3,
        )


def rotate_on_two_cores(order: int) -> list[Comparison]:
    script = Path(__file__).parents[1] / "cpu_rotation.py"
    return read_cases("env", "GPUSHIM_THREADS=2", sys.executable, script, str(order))


def rotate_a_texture_on_two_cores() -> list[Comparison]:
    script = Path(__file__).parents[1] / "cpu_texture.py"
    return read_cases("env", "GPUSHIM_THREADS=2", sys.executable, script)


ROWS = [
    Row(f"rotate {SIDE}³ float32, exact linear", Target(2), partial(rotate_on_the_gpu, 1)),
    Row("the same, exact cubic with its prefilter", Target(3), partial(rotate_on_the_gpu, 3)),
    Row(
        f"zoom {SIDE}³ float32 by 0.5, cubic",
        Target(6),
        partial(move_on_the_gpu, "zoom", 0.5, SIDE // 2, (SIDE - 1) / (SIDE // 2 - 1), 0),
    ),
    Row(
        f"shift {SIDE}³ float32, cubic",
        Target(6),
        partial(move_on_the_gpu, "shift", 2.3, SIDE, 1, -2.3),
    ),
    Row(
        f"rotate {CPU_SIDE}³ on two CPU threads, linear", Target(4), partial(rotate_on_two_cores, 1)
    ),
    Row("the same, cubic with its prefilter", Target(4), partial(rotate_on_two_cores, 3)),
    Row(
        "the same through a linear texture",
        Target(1.5, of="time"),
        rotate_a_texture_on_two_cores,
        has_peer=False,
    ),
]
