"""Times the rotation of a volume on the CPU device, through a texture and by the exact call."""

import json
from functools import partial

import numpy as np

import gpushim as gs
from cpu_rotation import SIDE
from groups.main_job import FILTER_TOLERANCE, MATRIX
from harness import Contender, compare


def main() -> None:
    cpu, centre = gs.device("cpu"), np.full(3, (SIDE - 1) / 2)
    volume = cpu.upload(np.random.default_rng(0).random((SIDE, SIDE, SIDE), dtype=np.float32))
    texture, offset = cpu.texture(volume, "linear", "border"), centre - MATRIX @ centre
    # Past the outermost samples a texture fades to zero, and the exact call jumps.
    middle = (slice(SIDE // 4, -SIDE // 4),) * 3
    exact = partial(gs.affine_transform, volume, MATRIX, offset, order=1)
    expected = exact().download()[middle]
    calls = {"gpushim": partial(texture.resample, MATRIX, offset), "the exact call": exact}
    case = compare(
        *(Contender(name, run, cpu.synchronize, gs.Buffer.download) for name, run in calls.items()),
        is_right=lambda got: bool(np.abs(got[middle] - expected).max() <= FILTER_TOLERANCE),
    )
    seconds = {timing.name: timing.samples for timing in (case.ours, case.peer)}
    print(json.dumps({"case": "float32", "seconds": seconds}))


if __name__ == "__main__":
    main()
