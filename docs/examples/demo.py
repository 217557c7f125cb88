"""Rotates a volume through a 3D texture, checks it against SciPy and draws slices of it."""

import argparse
import sys
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

import gpushim as gs

Volume = NDArray[Any]
Vector = NDArray[np.float64]

DEGREES = (20, 30, 10)
PICTURE = Path("gpushim-demo.png")
TEXTURE_TYPES = ("float32", "float16", "int8", "uint8", "int16", "uint16")


class BadVolume(Exception):
    """The file holds nothing that can be rotated."""


def make_phantom() -> tuple[Volume, Vector]:
    """A shell with a few unlike bodies in it, so that a wrong axis shows."""
    shape = (96, 128, 112)
    axes = np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij", sparse=True)
    volume = np.zeros(shape, np.float32)
    for value, centre, radii in [
        (1.0, (0, 0, 0), (0.8, 0.85, 0.7)),
        (0.3, (0, 0, 0), (0.73, 0.79, 0.63)),
        (0.0, (0, 0, -0.25), (0.4, 0.4, 0.13)),
        (0.6, (0.1, -0.4, 0.1), (0.3, 0.2, 0.25)),
        (0.8, (-0.1, 0.3, 0.15), (0.45, 0.35, 0.2)),
    ]:
        distance = sum(((x - c) / r) ** 2 for x, c, r in zip(axes, centre, radii, strict=True))
        volume[distance <= 1] = value
    return volume, np.ones(3)


def pick_volume(archive: Any) -> Any:
    if "volume" in archive:
        return archive["volume"]
    volumes = {}
    for key in archive:
        try:
            entry = archive[key]
        except ValueError:  # pickled notes beside the scan are no reason to refuse it
            continue
        if np.ndim(entry) == 3:
            volumes[key] = entry
    if len(volumes) != 1:
        raise BadVolume(
            f"it has no key 'volume', and {len(volumes)} of its entries {list(archive)} are 3D "
            "arrays; save the one to rotate as 'volume'"
        )
    return volumes.popitem()[1]


def read_file(path: Path) -> tuple[Volume, NDArray[Any]]:
    try:
        with path.open("rb") as file:
            if not file.read(6).startswith((b"\x93NUMPY", b"PK")):
                raise BadVolume("it is not a .npy or .npz file")
            file.seek(0)
            loaded = np.load(file)
            if isinstance(loaded, np.ndarray):
                return loaded, np.ones(3)
            return np.asarray(pick_volume(loaded)), np.asarray(loaded.get("spacing", np.ones(3)))
    except OSError as error:
        raise BadVolume(error.strerror or str(error)) from error
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise BadVolume(f"NumPy cannot read it: {error}") from error


def check_spacing(spacing: NDArray[Any]) -> Vector:
    is_numbers = spacing.dtype.kind in "iuf" and spacing.size in (1, 3)
    if not (is_numbers and np.isfinite(spacing).all() and (spacing > 0).all()):
        raise BadVolume(f"'spacing' must be one or three positive numbers, not {spacing}")
    return np.broadcast_to(spacing.ravel(), 3).astype(np.float64)


def fit_to_texture(volume: Volume) -> Volume:
    """Converts what a texture cannot hold or filter. Layout and byte order need no converting."""
    if volume.ndim != 3 or volume.size == 0:
        raise BadVolume(f"a volume has three axes, none empty, but its shape is {volume.shape}")
    if volume.dtype.kind not in "biuf":
        raise BadVolume(f"a volume holds real numbers, but it holds {volume.dtype}")
    finite = np.isfinite(volume)
    if not finite.any():
        raise BadVolume("it holds no finite value")
    if not finite.all():
        lowest = volume[finite].min()
        print(f"note: replaced {np.sum(~finite)} NaN or infinite voxels with the lowest, {lowest}")
        volume = np.where(finite, volume, lowest)
    if volume.dtype.name not in TEXTURE_TYPES:
        if max(-float(volume.min()), float(volume.max())) > float(np.finfo(np.float32).max):
            raise BadVolume(
                "its values are too large for float32, the widest type that the hardware filters"
            )
        print(f"note: converted {volume.dtype.name} to float32, which the hardware filters")
        volume = volume.astype(np.float32)
    return volume


def load_volume(path: Path) -> tuple[Volume, Vector]:
    volume, spacing = read_file(path)
    return fit_to_texture(volume), check_spacing(spacing)


def make_rotation(shape: tuple[int, ...], spacing: Vector) -> tuple[Vector, Vector]:
    """Maps output indices to input indices, turning about the centre in physical space."""
    turn = Rotation.from_euler("xyz", DEGREES, degrees=True).as_matrix()
    matrix = np.diag(1 / spacing) @ turn @ np.diag(spacing)
    centre = (np.array(shape) - 1) / 2
    return matrix, centre - matrix @ centre


def find_tolerance(volume: Volume) -> float:
    """Bounds the difference between a texture's linear filter and an exact one.

    On each of three axes the weight can be off by a step of 1/256, between voxels that differ by
    at most the volume's range. The result is then rounded to float32.
    """
    low, high = float(volume.min()), float(volume.max())
    rounding = 4 * float(np.finfo(np.float32).eps) * max(-low, high)
    return 3 / 256 * (high - low) + rounding


@contextmanager
def timed(step: str, device: gs.Device) -> Iterator[None]:
    start = time.perf_counter()
    yield
    device.synchronize()
    print(f"  {step:<34}{(time.perf_counter() - start) * 1e3:9.2f} ms")


def rotate(device: gs.Device, volume: Volume, matrix: Vector, offset: Vector) -> Volume:
    with timed("warm up the device and kernel", device):
        corner = volume[:2, :2, :2]
        with device.texture(corner, filter="linear") as warm_up:
            warm_up.resample(matrix).close()
    with timed("upload to a 3D texture", device):
        texture = device.texture(volume, filter="linear", address="clamp", label="volume")
    with texture:
        with timed("rotate", device):
            rotated = texture.resample(matrix, offset)
        with rotated, timed("download", device):
            return rotated.download()


def draw(before: Volume, after: Volume, spacing: Vector, title: str) -> None:
    lengths = spacing * before.shape
    planes = [(1, 2), (0, 2), (0, 1)]
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    figure.suptitle(title, parse_math=False)
    panels = figure.subplots(2, 3, squeeze=False)
    for row, (name, volume) in enumerate([("before", before), ("after", after)]):
        for axis, (down, across) in enumerate(planes):
            middle = volume.shape[axis] // 2
            panel = panels[row, axis]
            panel.imshow(
                volume.take(middle, axis).astype(np.float64),
                cmap="gray",
                vmin=float(before.min()),
                vmax=float(before.max()),
                origin="lower",
                extent=(0, lengths[across], 0, lengths[down]),
            )
            panel.set(
                title=f"{name}, {'zyx'[axis]} slice {middle}",
                xlabel="zyx"[across],
                ylabel="zyx"[down],
            )
    figure.savefig(PICTURE, dpi=100)


def run(path: Path | None) -> bool:
    volume, spacing = load_volume(path) if path else make_phantom()
    name = path.name if path else "phantom"
    device = gs.device()
    print(f"device: {device.name} ({device.id})")
    print(f"volume: {name}, {volume.shape} {volume.dtype.name}, spacing {spacing.round(4)}")

    matrix, offset = make_rotation(volume.shape, spacing)
    print(f"rotating by {DEGREES} degrees:")
    rotated = rotate(device, volume, matrix, offset)
    exact = volume.astype(np.float64)
    with timed("the same rotation in SciPy", device):
        expected = ndimage.affine_transform(exact, matrix, offset, order=1, mode="nearest")

    error, tolerance = float(np.abs(rotated - expected).max()), find_tolerance(volume)
    passed = error <= tolerance
    print(
        f"check {'passed' if passed else 'FAILED'}: the largest difference from SciPy is "
        f"{error:.4g}, and the filter's 1/256 weights allow {tolerance:.4g}"
    )
    draw(volume, rotated, spacing, f"{name}, rotated by {DEGREES} degrees on {device.name}")
    print(f"picture: {PICTURE.absolute()}")
    print(device.memory_report().rstrip())
    return passed and device.memory_stats().live_count == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "volume",
        nargs="?",
        type=Path,
        help="a .npy file, or a .npz file with 'volume' and perhaps 'spacing'; else a phantom",
    )
    path = parser.parse_args().volume
    try:
        return 0 if run(path) else 1
    except BadVolume as error:
        print(f"demo: cannot use {path}: {error}", file=sys.stderr)
    except (gs.Error, OSError) as error:
        print(f"demo: {error}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
