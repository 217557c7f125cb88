"""Times the median of 3 by 3 by 3 on the CPU device and in SciPy."""

import json
import time
from functools import partial

import numpy as np
from scipy import ndimage

import gpushim as gs
from harness import Contender, WrongResult, time_batch

SIDE = 256
ROUNDS = 3


def main() -> None:
    volume = np.random.default_rng(0).random((SIDE, SIDE, SIDE), dtype=np.float32)
    # SciPy takes seconds, so its one run is both the sample and the reference.
    start = time.perf_counter()
    expected = ndimage.median_filter(volume, 3)
    theirs = [time.perf_counter() - start]

    cpu = gs.device("cpu")
    run = partial(gs.ndimage.median_filter, volume, 3, device=cpu)
    if not np.array_equal(run(), expected):
        raise WrongResult("gpushim gave a wrong result")
    ours = [time_batch(Contender("gpushim", run, cpu.synchronize), 1) for _ in range(ROUNDS)]
    print(json.dumps({"case": "float32", "seconds": {"gpushim": ours, "SciPy": theirs}}))


if __name__ == "__main__":
    main()
