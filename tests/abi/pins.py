"""The pinned files. Run this, with `tools/dev run python tests/abi/pins.py`, to pin additions."""

import os
import sys
from pathlib import Path

import binary_surface
import c_surface
import fortran_surface
import julia_surface
import python_surface

HERE = Path(__file__).resolve().parent
INCLUDE = c_surface.ROOT / "include"
LIBRARY = Path(os.environ.get("GPUSHIM_LIBRARY") or c_surface.ROOT / "build/libgpushim.so.1")

# For each file: how to describe today's product, and how to compare that with the pins.
PINS = {
    "headers.txt": (lambda: c_surface.describe_headers(INCLUDE), c_surface.find_breaks),
    "kernel_arguments.txt": (
        lambda: c_surface.describe_kernel_arguments(INCLUDE),
        c_surface.find_breaks,
    ),
    "fortran.txt": (fortran_surface.describe_modules, fortran_surface.find_breaks),
    "properties.txt": (python_surface.describe_properties, c_surface.find_breaks),
    "python.txt": (python_surface.describe_package, python_surface.find_breaks),
}


def read(name):
    return c_surface.read_pairs((HERE / name).read_text())


def main():
    current = {name: describe() for name, (describe, _) in PINS.items()}
    breaks = [
        line for name, (_, compare) in PINS.items() for line in compare(read(name), current[name])
    ]
    breaks += binary_surface.find_breaks(binary_surface.BASELINE, LIBRARY)
    if breaks:
        sys.exit("\n".join(["nothing was pinned, because programs would break:", *breaks]))
    julia_surface.pin()
    for name, facts in current.items():
        (HERE / name).write_text("".join(f"{key} {fact}\n" for key, fact in facts.items()))
    binary_surface.record(LIBRARY, binary_surface.BASELINE)


if __name__ == "__main__":
    main()
