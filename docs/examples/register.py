"""Moves a scan, adds noise, and finds the motion again by rigid registration on the device."""

import argparse
import itertools
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from demo import BadVolume, Vector, Volume, load_volume, make_phantom
from matplotlib.figure import Figure
from scipy.spatial.transform import Rotation

import gpushim as gs
from gpushim import ndimage

PICTURE = Path("gpushim-registration.png")
MOST_DEGREES, MOST_VOXELS = 8, 5  # of the motion, about and along each axis
NOISE = 0.1  # of the scan's own standard deviation
GOAL = 0.05  # in voxels, and in degrees

LEVELS = (8, 4, 2, 1)  # how many of the finest voxels make one, along an axis
LEAST_EXTENT = 8
MOST_PASSES = 30
SETTLED = 0.005  # the step, in a level's voxels, at which it is done

# How a voxel's value changes with a shift along each axis, and with a turn about each.
SLOPES = ("gz", "gy", "gx", "(y * gx - x * gy)", "(x * gz - z * gx)", "(z * gy - y * gz)")


@dataclass
class Grid:
    """Where voxels lie, in the scan's units and from its centre."""

    spacing: Vector
    corner: Vector

    def index_map(self, motion: Vector) -> Vector:
        """Turns a homogeneous map of places into one of indices."""
        places = np.diag([*self.spacing, 1.0])
        places[:3, 3] = self.corner
        return np.asarray(np.linalg.inv(places) @ motion @ places)


def centred_grid(shape: tuple[int, ...], spacing: Vector) -> Grid:
    return Grid(spacing, -spacing * (np.array(shape) - 1) / 2)


def make_motion(shift: Vector, radians: Vector) -> Vector:
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_rotvec(radians).as_matrix()
    motion[:3, 3] = shift
    return motion


def undo(motion: Vector) -> Vector:
    return np.asarray(np.linalg.inv(motion), np.float64)


def shrink(volume: gs.Buffer, steps: list[int]) -> gs.Buffer:
    smooth = ndimage.gaussian_filter(volume, [max(step / 2, 0.7) for step in steps], mode="nearest")
    coarse: gs.Buffer = smooth[:: steps[0], :: steps[1], :: steps[2]].copy()
    return coarse


def refine(fixed: gs.Buffer, moving: gs.Buffer, grid: Grid, motion: Vector) -> tuple[Vector, int]:
    """Takes Gauss-Newton steps on the squared difference, and counts them.

    Each step is found as a motion of `fixed` and then undone, so the slopes are computed only once.
    """
    warped = fixed.device.empty(fixed.shape, np.float32)
    names: dict[str, Any] = {"fixed": fixed, "warped": warped}
    for axis, name in enumerate("zyx"):
        weights = np.array([-0.5, 0, 0.5]) / grid.spacing[axis]
        names[f"g{name}"] = ndimage.correlate1d(fixed, weights, axis, mode="nearest")
        places = grid.corner[axis] + grid.spacing[axis] * np.arange(fixed.shape[axis])
        names[name] = fixed.device.upload(places.reshape(-1, *[1] * (2 - axis)), np.float32)

    def add_up(terms: list[str]) -> list[float]:
        sums = [gs.evaluate(f"sum(where(isnan(warped), 0, {term}))", **names) for term in terms]
        return [each.item() for each in sums]

    hessian = np.zeros((6, 6))
    for passes in range(1, MOST_PASSES + 1):
        # NaN marks the voxels that the moving scan does not cover.
        ndimage.affine_transform(
            moving, grid.index_map(motion), output=warped, order=1, cval=np.nan
        )
        if passes == 1:
            pairs = itertools.combinations_with_replacement(SLOPES, 2)
            hessian[np.triu_indices(6)] = add_up([f"{a} * {b}" for a, b in pairs])
            hessian += np.triu(hessian, 1).T
        gradient = add_up([f"(warped - fixed) * {slope}" for slope in SLOPES])
        step = np.asarray(np.linalg.lstsq(hessian, gradient, rcond=None)[0], np.float64)
        motion = motion @ undo(make_motion(step[:3], step[3:]))
        farthest = np.linalg.norm(step[:3]) + np.linalg.norm(step[3:]) * np.linalg.norm(grid.corner)
        if farthest < SETTLED * grid.spacing.min():
            break
    return motion, passes


def register(fixed: gs.Buffer, moving: gs.Buffer, grid: Grid) -> Vector:
    """Finds the motion for which moving(motion @ place) is most like fixed(place)."""
    motion = np.eye(4)
    for level in LEVELS:
        steps = [max(1, round(level * grid.spacing.min() / each)) for each in grid.spacing]
        if level > 1 and min(np.array(fixed.shape) / steps) < LEAST_EXTENT:
            continue
        small = shrink(fixed, steps)
        coarse = Grid(grid.spacing * steps, grid.corner)
        motion, passes = refine(small, shrink(moving, steps), coarse, motion)
        print(f"  {small.shape}: {passes} passes")
    return motion


def move(fixed: gs.Buffer, grid: Grid, seed: int) -> tuple[gs.Buffer, Vector]:
    """Gives a moved and noisy copy, and the motion that `register` should find."""
    random = np.random.default_rng(seed)
    shift = random.uniform(-MOST_VOXELS, MOST_VOXELS, 3) * grid.spacing.min()
    motion = make_motion(shift, np.radians(random.uniform(-MOST_DEGREES, MOST_DEGREES, 3)))
    moved = ndimage.affine_transform(fixed, grid.index_map(undo(motion)), mode="nearest")
    noise = fixed.device.upload(random.standard_normal(fixed.shape, np.float32))
    return moved + NOISE * fixed.std() * noise, motion


def compare(found: Vector, truth: Vector, spacing: Vector) -> tuple[float, float]:
    """The error of the scan's centre in voxels, and that of its orientation in degrees."""
    turn = Rotation.from_matrix(found[:3, :3] @ truth[:3, :3].T)
    voxels = np.linalg.norm((found[:3, 3] - truth[:3, 3]) / spacing)
    return float(voxels), float(np.degrees(turn.magnitude()))


def draw(fixed: gs.Buffer, rows: dict[str, gs.Buffer], spacing: Vector, title: str) -> None:
    """The scan is magenta and its copy green, so they are grey where they agree."""
    low, high = fixed.min().item(), fixed.max().item()
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    figure.suptitle(title, parse_math=False)
    panels = figure.subplots(len(rows), 3, squeeze=False)
    for (row, name), axis in itertools.product(enumerate(rows), range(3)):
        middle = (*[slice(None)] * axis, fixed.shape[axis] // 2)
        scan, copy = fixed[middle].download(), rows[name][middle].download()
        colours = (np.dstack([scan, copy, scan]) - low) / (high - low)
        down, across = np.delete(spacing, axis)
        panels[row, axis].imshow(colours.clip(0, 1), origin="lower", aspect=down / across)
        panels[row, axis].set_title(f"{name}, {'zyx'[axis]} slice {middle[-1]}")
    figure.savefig(PICTURE, dpi=100)


def run(volume: Volume, spacing: Vector, name: str, seed: int) -> bool:
    if volume.min() == volume.max():
        raise BadVolume("all its voxels are alike, so no motion shows")
    device, grid = gs.device(), centred_grid(volume.shape, spacing)
    print(f"registering {name}, {volume.shape}, on {device.name}:")
    fixed = device.upload(volume, np.float32)
    moving, truth = move(fixed, grid, seed)
    device.synchronize()
    start = time.perf_counter()
    found = register(fixed, moving, grid)
    seconds = time.perf_counter() - start
    for when, motion in [("before", np.eye(4)), ("after", found)]:
        voxels, degrees = compare(motion, truth, spacing)
        print(f"{when}: off by {voxels:.4f} voxels and {degrees:.4f} degrees")
    passed = voxels <= GOAL and degrees <= GOAL
    print(f"check {'passed' if passed else 'FAILED'}, in {seconds:.2f} s")
    back = ndimage.affine_transform(moving, grid.index_map(found), order=1, mode="nearest")
    draw(fixed, {"before": moving, "after": back}, spacing, f"{name} and its moved copy")
    print(f"picture: {PICTURE.absolute()}")
    return passed


def main() -> int:
    data = os.environ.get("GPUSHIM_TEST_DATA")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "volume",
        nargs="?",
        type=Path,
        default=Path(data, "volumes", "tooth_ct_u16.npz") if data else None,
        help="a file as demo.py takes; else a scan under GPUSHIM_TEST_DATA; else a phantom",
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the motion and the noise")
    arguments = parser.parse_args()
    path = arguments.volume
    if arguments.seed < 0:
        parser.error("--seed cannot be negative")
    try:
        scan = load_volume(path) if path else make_phantom()
        return 0 if run(*scan, path.name if path else "a phantom", arguments.seed) else 1
    except BadVolume as error:
        print(f"register: cannot use {path}: {error}", file=sys.stderr)
    except (gs.Error, OSError) as error:
        print(f"register: {error}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
