"""Times separable filters on the CPU device and in SciPy."""

import json
import time
from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage

import gpushim as gs
from harness import Contender, WrongResult, time_batch

SIDE = 256
ROUNDS = 3
TOLERANCE = 1e-5
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "Gaussian, sigma 1": ("gaussian_filter", {"sigma": 1}),
    "Gaussian, sigma 4": ("gaussian_filter", {"sigma": 4}),
    "uniform 9": ("uniform_filter", {"size": 9}),
    "Sobel": ("sobel", {}),
    "maximum 5": ("maximum_filter", {"size": 5}),
}


def main() -> None:
    volume = np.random.default_rng(0).random((SIDE, SIDE, SIDE), dtype=np.float32)
    cpu, expected, out = gs.device("cpu"), volume.copy(), volume.copy()
    for case, (name, settings) in CASES.items():
        start = time.perf_counter()
        getattr(ndimage, name)(volume, **settings, output=expected)
        theirs = [time.perf_counter() - start]
        run = partial(getattr(gs.ndimage, name), volume, **settings, output=out, device=cpu)
        if not np.abs(run() - expected).max() <= TOLERANCE:
            raise WrongResult("gpushim gave a wrong result")
        ours = [time_batch(Contender("gpushim", run, cpu.synchronize), 1) for _ in range(ROUNDS)]
        print(json.dumps({"case": case, "seconds": {"gpushim": ours, "SciPy": theirs}}))


if __name__ == "__main__":
    main()
