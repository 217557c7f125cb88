"""The picture of a run."""

from pathlib import Path

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from numpy.typing import NDArray

from spectrum import Floats

FORMATS = FigureCanvasBase.get_supported_filetypes()


def draw(
    path: Path,
    field: NDArray[np.float32],
    cell_mm: float,
    gigahertz: Floats,
    power: Floats,
    predicted: list[float],
) -> None:
    figure = Figure(figsize=(11, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    ny, nx = field.shape
    reach = float(abs(field).max()) or 1
    extent = (0, nx * cell_mm, 0, ny * cell_mm)
    image = left.imshow(field, "RdBu_r", vmin=-reach, vmax=reach, origin="lower", extent=extent)
    left.set(title="Ez halfway up the box, at the last step", xlabel="x (mm)", ylabel="y (mm)")
    figure.colorbar(image, ax=left)

    shown = gigahertz < 1.5 * predicted[-1]
    right.semilogy(gigahertz[shown], np.maximum(power[shown], 1e-9), label="at the probe")
    right.vlines(predicted, 1e-9, 2, "gray", "dashed", label="an empty box's lowest modes")
    right.set(title="Spectrum", xlabel="frequency (GHz)", ylabel="relative power", ylim=(1e-9, 2))
    right.legend(loc="lower left")
    figure.savefig(path, dpi=100)
