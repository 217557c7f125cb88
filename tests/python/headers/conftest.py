from pathlib import Path

import pytest

import gpushim as gs

KERNELS = Path(__file__).parents[2] / "kernels"


@pytest.fixture(scope="session")
def compile_with_nvidias(dev):
    """Compiles a file of tests/kernels, or skips where the CPU device lacks the headers."""

    def run(name, **options):
        try:
            return dev.compile(KERNELS / name, **options)
        except gs.CompileError as error:
            if "The source needs NVIDIA's headers" not in str(error):
                raise
            pytest.skip("NVIDIA's headers are not installed; see tools/requirements/cuda.txt")

    return run
