"""Rings a metal box with a pulse, and finds its resonances. Under mpirun, ranks share the grid."""

import argparse
import math
import sys
import time
import traceback
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import gpushim as gs
import picture
import spectrum
from ranks import Ranks
from slab import DT, Cells, Slab

MODES = 3
PERIODS = 60  # of the lowest mode, in a run of the default length
LIGHT_MM_PER_NS = 299.792458
VACUUM_OHMS = 376.730313
LARGEST = 1e15  # of any option, so that the coefficients fit float32

# As fractions of the box, away from the nodes of its low modes.
SOURCE, PROBE = (0.31, 0.37, 0.23), (0.72, 0.59, 0.68)


def parse_options(ranks: Ranks) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fdtd", description=__doc__)
    add = parser.add_argument
    add("--cells", type=int, nargs=3, default=[30, 24, 18], metavar=("X", "Y", "Z"))
    add("--cell-mm", type=float, default=1.0, metavar="MM", help="a cell's side")
    add("--steps", type=int, help=f"by default, {PERIODS} periods of the lowest mode")
    add("--radius", type=float, default=0.0, metavar="MM", help="of a ball in the box's middle")
    add("--permittivity", type=float, default=4.0, help="the ball's, relative")
    add("--conductivity", type=float, default=0.0, metavar="S/M", help="the ball's")
    add("--picture", type=Path, default=Path("fdtd.png"), metavar="FILE")
    add("--save", type=Path, metavar="FILE", help="keep the fields and the signal, as .npz")
    options = parser.parse_args()
    if min(options.cells) < 2 or options.cells[2] < ranks.count:
        parser.error(
            f"--cells needs at least 2 each way, and in Z one for each of {ranks.count} ranks"
        )
    least = {"cell_mm": 1e-12, "steps": 1, "radius": 0, "permittivity": 1, "conductivity": 0}
    for name, limit in least.items():
        value = getattr(options, name)
        if value is not None and not limit <= value <= LARGEST:
            parser.error(
                f"--{name.replace('_', '-')} is {value}; it must be from {limit} to {LARGEST:g}"
            )
    if options.picture.suffix[1:].lower() not in picture.FORMATS:
        parser.error(f"cannot draw {options.picture}: end its name in .png, .svg, .pdf or the like")
    for path in filter(None, [options.picture, options.save] if ranks.rank == 0 else []):
        if not path.parent.is_dir() or path.is_dir():
            parser.error(f"cannot write {path}: it must be a file, in a folder that exists")
    return options


def build_slab(options: argparse.Namespace, ranks: Ranks, cells: Cells) -> Slab:
    planes = ranks.share(cells[0])
    axes = np.ogrid[planes.start : planes.stop, : cells[1], : cells[2]]
    z, y, x = ((axis + 0.5 - n / 2) ** 2 for axis, n in zip(axes, cells, strict=True))
    ball = y + x < (options.radius / options.cell_mm) ** 2 - z
    conductivity = options.conductivity * VACUUM_OHMS * options.cell_mm / 1000
    return Slab(
        gs.device(),  # the GPU of this process's local rank
        ranks,
        cells,
        np.where(ball, np.float32(options.permittivity), np.float32(1)),
        np.where(ball, np.float32(conductivity), np.float32(0)),
    )


def place(fractions: tuple[float, ...], cells: Cells) -> Cells:
    z, y, x = (max(1, int(part * n)) for part, n in zip(fractions, cells, strict=True))
    return z, y, x


def ring(slab: Slab, cells: Cells, steps: int, frequency: float) -> NDArray[np.float32]:
    """Gives E at the probe after each step, or zeros if the probe is another rank's."""
    signal = slab.device.zeros((steps, 3), np.float32, label="signal")
    excite = slab.bind_at("excite", place(SOURCE, cells))
    listen = slab.bind_at("listen", place(PROBE, cells), signal)
    # A Gaussian's derivative leaves no charge behind. Its spectrum peaks at `frequency`.
    width = 1 / (2 * math.pi * frequency)
    tenths = {steps * tenth // 10 for tenth in range(1, 11)}
    start = time.perf_counter()
    for step in range(steps):
        slab.step()
        if (t := step * DT / width - 6) < 6:
            excite.set(3, t * math.exp(-t * t / 2))
            excite(stream=slab.compute)
        listen.set(4, step)
        listen(stream=slab.compute)
        if step + 1 in tenths and slab.ranks.rank == 0:
            slab.compute.synchronize()
            rate = (step + 1) * math.prod(cells) / (time.perf_counter() - start)
            print(
                f"step {step + 1} of {steps}, {rate / 1e6:,.0f} million cells a second", flush=True
            )
    return signal.download()


def describe(slab: Slab) -> str:
    device, planes = slab.device, slab.planes
    return (
        f"rank {slab.ranks.rank}: planes {planes[0]} to {planes[-1]} on {device.id} "
        f"({device.name}), {device.memory_stats().live_bytes / 2**20:,.2f} MiB"
    )


def main(ranks: Ranks) -> None:
    options = parse_options(ranks)
    nx, ny, nz = options.cells
    cells = (nz, ny, nx)
    predicted = spectrum.predict(cells, MODES)
    slab = build_slab(options, ranks, cells)
    for line in ranks.gather(describe(slab)):
        print(line, flush=True)

    steps = options.steps or math.ceil(PERIODS / predicted[0] / DT)
    signals = ranks.gather(ring(slab, cells, steps, predicted[0]))
    middle = nz // 2 - slab.planes.start + 1
    slices = ranks.gather(slab.e[middle, 2].download() if nz // 2 in slab.planes else None)
    saved = {"e": slab.e, "h": slab.h} if options.save else {}
    fields = {name: ranks.gather(field[1:-1].download()) for name, field in saved.items()}
    if ranks.rank != 0:
        return

    signal = np.sum(signals, axis=0)
    if options.save:
        e, h = (np.concatenate(parts) for parts in fields.values())
        with options.save.open("wb") as file:
            np.savez(file, e=e, h=h, signal=signal)
    frequencies, power = spectrum.measure(signal, DT)
    gigahertz = LIGHT_MM_PER_NS / options.cell_mm
    print("found (GHz)  empty box (GHz)  difference")
    for found, formula in zip(
        spectrum.find_peaks(frequencies, power, MODES), predicted, strict=False
    ):
        print(
            f"{found * gigahertz:11.4f}  {formula * gigahertz:15.4f}  {found / formula - 1:+10.3%}"
        )
    field = next(each for each in slices if each is not None)
    marks = [each * gigahertz for each in predicted]
    picture.draw(options.picture, field, options.cell_mm, frequencies * gigahertz, power, marks)
    print(f"drew {options.picture}")


if __name__ == "__main__":
    everyone = Ranks()
    try:
        main(everyone)
    except SystemExit as stop:
        if stop.code:
            everyone.abort()
        raise
    except BaseException as error:
        expected = isinstance(error, gs.Error | OSError)
        print(f"fdtd: {error}" if expected else traceback.format_exc(), file=sys.stderr, flush=True)
        everyone.abort()
        sys.exit(1)
