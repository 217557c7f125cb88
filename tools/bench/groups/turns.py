"""Exact resampling of a volume at many orientations, beside CuPy."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

import gpushim as gs
from groups.main_job import ours, peer
from harness import Comparison, Row, Target, compare, worst
from rig import find_gpu, import_cupy

SHAPE = (400, 420, 440)
CENTRE = (np.array(SHAPE) - 1) / 2
CHECKED = np.random.default_rng(1).integers(SHAPE, size=(5000, 3)).T

# As a share of the data's range. CuPy's positions are in float32.
TOLERANCE = 1e-3


def list_turns() -> dict[str, NDArray[np.float64]]:
    quaternions = np.random.default_rng(0).normal(size=(20, 4))
    turns = {f"random turn {i}": Rotation.from_quat(q) for i, q in enumerate(quaternions)}
    matrices = {name: turn.as_matrix() for name, turn in turns.items()}
    for axis, direction in enumerate(np.eye(3)):
        for degrees in (90, -90):
            turn = Rotation.from_rotvec(degrees * direction, degrees=True)
            matrices[f"{degrees}° about axis {axis}"] = np.rint(turn.as_matrix())
    return matrices


def make_volume(dtype: str) -> NDArray[Any]:
    values = np.random.default_rng(0).random(SHAPE, dtype=np.float32)
    if dtype == "float32":
        return values
    # CuPy does not clip a spline that overshoots the type's range.
    return ((0.3 + 0.4 * values) * np.iinfo(dtype).max).astype(dtype)


def is_turned(spline: NDArray[Any], dtype: str, order: int, affine: Any, got: Any) -> bool:
    """Leaves out the points that rounding could move across an edge or a tie."""
    points = affine[:, :3] @ CHECKED + affine[:, 3:]
    miss = np.abs(2 * points - np.rint(2 * points))
    clear = ((miss == 0) | (miss > 2e-3)).all(axis=0)
    exact = ndimage.map_coordinates(spline, points, np.float64, order, prefilter=False)
    if dtype == "float32":
        return bool(np.abs(got - exact)[clear].max() <= TOLERANCE)
    top = np.iinfo(dtype).max
    return bool(np.abs(got - np.clip(exact, 0, top))[clear].max() <= 0.5 + TOLERANCE * top)


def make_points(affine: Any) -> Any:
    cupy = import_cupy()
    z, y, x = (cupy.asarray(index) for index in np.indices(SHAPE, sparse=True))
    return cupy.stack([(a * z + b * y + d + c * x).astype("float32") for a, b, c, d in affine])


@cache
def time_turns(dtype: str, order: int, at_points: bool) -> list[Comparison]:
    gpu, cupy, volume = find_gpu(), import_cupy(), make_volume(dtype)
    from cupyx.scipy import ndimage as with_cupy

    spline = (
        ndimage.spline_filter(volume, output=np.float32, mode="mirror") if order > 1 else volume
    )
    theirs, their_out = cupy.asarray(volume), cupy.zeros(SHAPE, dtype)
    cases = []

    def fetch(result: Any) -> Any:
        return cupy.asarray(result)[tuple(CHECKED)].get()

    with gpu.upload(volume) as source, gpu.zeros(SHAPE, dtype) as out:
        for name, matrix in list_turns().items():
            affine = np.column_stack([matrix, CENTRE - matrix @ CENTRE])
            if at_points:
                points = make_points(affine)
                our_call = partial(gs.map_coordinates, source, points)
                their_call = partial(with_cupy.map_coordinates, theirs, points)
            else:
                on_device = cupy.asarray(affine, "float32")
                our_call = partial(gs.affine_transform, source, affine)
                their_call = partial(with_cupy.affine_transform, theirs, on_device)
            case = compare(
                ours(partial(our_call, output=out, order=order), fetch=fetch),
                peer("CuPy", partial(their_call, output=their_out, order=order), fetch=fetch),
                is_right=partial(is_turned, spline, dtype, order, affine),
                batch=1 if order > 1 else 5,
                rounds=3,
            )
            cases.append(replace(case, case=name))
    return cases


def make_rows(
    work: str, median: float, least: float, dtype: str, order: int, at_points: bool = False
) -> list[Row]:
    def at_the_median() -> Comparison:
        cases = sorted(time_turns(dtype, order, at_points), key=lambda case: case.speedup)
        return cases[(len(cases) - 1) // 2]

    return [
        Row(f"{work}, the median turn", Target(median), at_the_median),
        Row("the worst turn", Target(least), lambda: worst(time_turns(dtype, order, at_points))),
    ]


ROWS = [
    *make_rows("turn 400 by 420 by 440 float32, order 0", 1.2, 1, "float32", 0),
    *make_rows("`map_coordinates`, linear", 1.2, 1, "float32", 1, at_points=True),
    *make_rows("linear float32", 2.8, 1.2, "float32", 1),
    *make_rows("linear uint8", 2, 1, "uint8", 1),
    *make_rows("linear uint16", 2, 1, "uint16", 1),
    *make_rows("cubic float32", 4, 1, "float32", 3),
    *make_rows("cubic uint16", 3, 1, "uint16", 3),
]
