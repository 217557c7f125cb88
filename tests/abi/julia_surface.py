"""Julia's pins are Julia's to read: see julia_surface.jl."""

import shutil
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).resolve().with_suffix(".jl")
PACKAGE = SCRIPT.parents[2] / "bindings/julia"


def pin():
    """Pins additions, and exits on anything else."""
    if not shutil.which("julia"):
        print("julia.txt stays as it is, since julia is not on PATH", file=sys.stderr)
        return
    options = ["--startup-file=no", "-O0", "--compile=min", f"--project={PACKAGE}"]
    if status := subprocess.call(["julia", *options, SCRIPT]):
        sys.exit(status)
