"""Times a formula of four operators on the CPU device and in NumPy, from host arrays to one."""

import json

import numpy as np

import gpushim as gs
from harness import Contender, compare

CASES = [((251, 257, 263), "float32"), ((251, 257, 263), "float64"), ((2003, 2011), "float32")]


def measure(shape: tuple[int, ...], dtype: str) -> None:
    cpu = gs.device("cpu")
    a, b, c, d = np.random.default_rng(0).random((4, *shape)).astype(dtype)
    expected = a * b + 2 * c - d
    found = compare(
        Contender(
            "gpushim",
            lambda: gs.evaluate("a*b + 2*c - d", a=a, b=b, c=c, d=d, device=cpu),
            cpu.synchronize,
        ),
        Contender("NumPy", lambda: a * b + 2 * c - d, cpu.synchronize),
        is_right=lambda result: np.array_equal(result, expected),
    )
    seconds = {timing.name: timing.samples for timing in (found.ours, found.peer)}
    print(json.dumps({"case": f"{' x '.join(map(str, shape))} {dtype}", "seconds": seconds}))


if __name__ == "__main__":
    for case in CASES:
        measure(*case)
