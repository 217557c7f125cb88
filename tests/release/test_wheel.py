"""The wheel as on RHEL 8, under glibc 2.28 and with GCC 8, and with the oldest Python."""

import sys

import pytest
from old_glibc import launcher

from devtool.manylinux import OLDEST, X86_64
from native import ROOT, output_of

KERNELS = """
import numpy as np, gpushim as gs
SOURCE = '''__global__ void reverse(float *x) {
    QUALIFIER __shared__ float held[64];
    held[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = held[63 - threadIdx.x];
}'''
cpu = gs.device("cpu")
x = cpu.upload(np.arange(64, dtype=np.float32))
cpu.compile(SOURCE.replace("QUALIFIER", "")).kernel("reverse")(x, grid=1, block=64)
assert x.download().tolist() == list(range(63, -1, -1))
try:
    cpu.compile(SOURCE.replace("QUALIFIER", "volatile"))
except gs.Error as error:
    print(error)
"""


@pytest.fixture(scope="module")
def python(dist, bare, tmp_path_factory):
    """Gives the output of a new environment's Python."""
    home = tmp_path_factory.mktemp("user") / "my env"
    (wheel,) = dist.glob("*_x86_64.whl")
    output_of(OLDEST / "bin/python", "-m", "venv", "--without-pip", home, env=bare)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "--no-compile"]
    # Else pip could choose wheels that only the builder's newer glibc loads.
    site = next(home.glob("lib/*/site-packages"))
    old = ["--platform=manylinux_2_28_x86_64", "--platform=manylinux2014_x86_64"]
    old += ["--only-binary=:all:", f"--target={site}"]
    output_of(*pip, *old, "numpy", "scipy", "matplotlib", env=bare)
    output_of(*pip, wheel, env=bare)
    words = [*launcher(X86_64, OLDEST / "lib"), home / "bin/python"]
    env = bare | {"GPUSHIM_CXX": OLDEST / "bin" / X86_64.tool("g++").name}
    return lambda *arguments: output_of(*words, *arguments, env=env, cwd=home)


def test_the_library_is_the_wheels_and_the_glibc_is_old(python):
    script = "import os, gpushim; print(os.confstr('CS_GNU_LIBC_VERSION'), gpushim.get_library())"
    said = python("-c", script)
    assert said.startswith("glibc 2.28 ") and "/my env/lib/python3.10/" in said


def test_gpuinfo_is_installed(python):
    assert "CUDA 13.0" in python("bin/gpuinfo", "--version")


def test_the_demo_rotates_its_volume(python):
    assert "check passed" in python(ROOT / "docs/examples/demo.py")


def test_gcc_8_compiles_a_kernel_and_what_it_cannot_is_refused_by_name(python):
    assert "volatile shared memory needs GCC 11 or later" in python("-c", KERNELS)
