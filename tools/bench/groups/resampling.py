"""Resampling at many orientations: through a texture beside a texture, and exact beside exact."""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy import ndimage

import gpushim as gs
import staging
import turning
from harness import Call, Row, lazily
from racing import CUBE, Data, each, race
from results import Comparison, Target
from rig import find_gpu, import_cupy, import_peer, import_torch
from turning import FILTER_TOLERANCE, is_turned, list_checked, list_turns

VOLUME, LITTLE = Data((400, 420, 440)), Data((98, 102, 106))
OTHERS = [LITTLE, Data((61, 1021, 1031)), Data((2003, 2011))]
TURNS = 20
BLOCKS = [(32, 8, 1), (16, 4, 4), (8, 8, 8)]

# As a share of the data's range. The peers' positions are in float32.
TOLERANCE = 1e-3


def import_ndimage() -> Any:
    import_cupy()
    return import_peer("cupyx.scipy.ndimage")


def pick_checked(result: Any) -> Any:
    checked = tuple(list_checked(tuple(result.shape)))
    if isinstance(result, np.ndarray):
        return result[checked]
    return import_cupy().from_dlpack(result)[checked]


def through_a_texture() -> list[Comparison]:
    gpu, cupy, host = find_gpu(), import_cupy(), VOLUME.make()
    theirs, cases = cupy.asarray(host), []
    their_texture = cache(partial(turning.make_texture, theirs))
    texture, out = gpu.texture(host, filter="linear", address="border"), gpu.zeros(*VOLUME)
    for name, affine in list_turns(host.shape, TURNS).items():
        runs: dict[str, Call] = {
            "gpushim": partial(texture.resample, affine[:, :3], affine[:, 3], out=out),
            "`grid_sample`": lazily(partial(turning.prepare_grid_sample, theirs, affine, 1)),
        }
        for block in BLOCKS:
            runs[f"a CuPy kernel, block {block}"] = lazily(
                partial(turning.prepare_texture_kernel, their_texture, host.shape, affine, block)
            )
        is_right = partial(is_turned, host, 1, affine, FILTER_TOLERANCE)
        cases.append(race(name, runs, is_right, pick_checked, rounds=3))
    return cases


def from_host_to_host(data: Data) -> Comparison:
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()
    affine = turning.about_centre(turning.OBLIQUE, data.shape)
    matrix = cupy.asarray(np.vstack([affine, (0, 0, 0, 1)]), np.float32)
    rotate = partial(import_ndimage().affine_transform, matrix=matrix, order=1)

    def with_gpushim() -> Any:
        with (
            gpu.texture(host, filter="linear", address="border") as texture,
            texture.resample(affine[:, :3], affine[:, 3]) as rotated,
        ):
            return rotated.download()

    def with_both() -> Any:
        rotated = rotate(cupy.from_dlpack(staging.upload(host, host.dtype)))
        return staging.download(import_torch().from_dlpack(rotated)).numpy()

    runs: dict[str, Call] = {
        "gpushim": with_gpushim,
        "CuPy": lambda: rotate(cupy.asarray(host), texture_memory=True).get(),
        "CuPy, with PyTorch's pinned copies": with_both,
    }
    is_right = partial(is_turned, host, 1, affine, FILTER_TOLERANCE)
    return race(data.name, runs, is_right, pick_checked, batch=1)


def turn(data: Data, order: int, count: int = TURNS, at_points: bool = False) -> list[Comparison]:
    gpu, cupy, with_cupy = find_gpu(), import_cupy(), import_ndimage()
    host, error = Data(data.shape).make(), TOLERANCE
    if data.dtype != "float32":
        # CuPy does not clip a spline that overshoots the type's range.
        top = np.iinfo(data.dtype).max
        host, error = ((0.3 + 0.4 * host) * top).astype(data.dtype), 0.5 + TOLERANCE * top
    spline = ndimage.spline_filter(host, output=np.float32, mode="mirror") if order > 1 else host
    source, out = gpu.upload(host), gpu.zeros(*data)
    theirs, their_out, cases = cupy.asarray(host), cupy.zeros(*data), []
    for name, affine in list_turns(data.shape, count).items():
        if at_points:
            points = turning.make_points(affine, data.shape)
            our_call = partial(gs.map_coordinates, source, points)
            their_call = partial(with_cupy.map_coordinates, theirs, points)
        else:
            on_device = cupy.asarray(affine, "float32")
            our_call = partial(gs.affine_transform, source, affine)
            their_call = partial(with_cupy.affine_transform, theirs, on_device)
        runs: dict[str, Call] = {
            "gpushim": partial(our_call, output=out, order=order),
            "CuPy": partial(their_call, output=their_out, order=order),
        }
        if order <= 1 and data.dtype == "float32":
            prepare = partial(turning.prepare_grid_sample, theirs, affine, order)
            runs["`grid_sample`"] = lazily(prepare)
        case = name if data.shape == VOLUME.shape else f"{data.name}, {name}"
        is_right = partial(is_turned, spline, order, affine, error)
        cases.append(race(case, runs, is_right, pick_checked, rounds=3))
    return cases


def turn_others(order: int) -> list[Comparison]:
    return [case for data in OTHERS for case in turn(data, order, count=4)]


def move(data: Data, name: str, amount: float) -> Comparison:
    """Checks a corner, for which SciPy needs only a block of the volume."""
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()
    shape = tuple(round(extent * amount) for extent in data.shape) if name == "zoom" else data.shape
    steps = (np.array(data.shape) - 1) / (np.array(shape) - 1)
    start = 0 if name == "zoom" else -amount
    expected = ndimage.affine_transform(host[:96, :96, :96], np.diag(steps), start, (32, 32, 32))
    ours, theirs = getattr(gs.ndimage, name), getattr(import_ndimage(), name)
    runs: dict[str, Call] = {
        "gpushim": partial(ours, gpu.upload(host), amount, gpu.zeros(shape, np.float32)),
        "CuPy": partial(theirs, cupy.asarray(host), amount, cupy.zeros(shape, np.float32)),
    }
    is_right = partial(np.allclose, expected, rtol=0, atol=TOLERANCE)
    return race(data.name, runs, is_right, lambda result: result[:32, :32, :32])


def turns(work: str, dtype: str, order: int, median: float, worst: float = 1, **more: Any) -> Row:
    targets = [Target(median, peer="CuPy", at="median"), Target(worst, peer="CuPy")]
    measure = partial(turn, Data(VOLUME.shape, dtype), order, **more)
    return Row(work, measure, targets, CUBIC if order == 3 else LINEAR)


LINEAR, CUBIC = "exact resampling, nearest and linear", "exact resampling, cubic"
ROWS = [
    Row(
        f"turn {VOLUME.name} through a ready texture",
        through_a_texture,
        topic="resampling through a ready texture",
    ),
    Row(
        "turn through a texture, from NumPy array to NumPy array",
        each(from_host_to_host, [CUBE, VOLUME, LITTLE]),
        [Target(6, peer="CuPy", case=CUBE.name)],
        "a rotation from NumPy to NumPy",
    ),
    turns(f"turn {VOLUME.name} exactly, nearest", "float32", 0, 1.2),
    turns("linear, float32", "float32", 1, 2.8, 1.2),
    turns("linear, uint8", "uint8", 1, 2),
    turns("linear, uint16", "uint16", 1, 2),
    turns("linear, by `map_coordinates`", "float32", 1, 1.2, at_points=True),
    Row("linear, other shapes", partial(turn_others, 1), topic=LINEAR),
    turns("cubic, float32", "float32", 3, 4),
    turns("cubic, uint16", "uint16", 3, 3),
    Row("cubic, other shapes", partial(turn_others, 3), topic=CUBIC),
    *(
        Row(
            f"cubic `{name}` by {amount}",
            each(move, [CUBE, VOLUME, LITTLE], name, amount),
            [Target(6, case=CUBE.name)],
            CUBIC,
        )
        for name, amount in [("zoom", 0.5), ("shift", 2.3)]
    ),
]
