"""Kernels that count on a warp's lockstep, through volatile shared memory."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]
SOURCE = ROOT / "tests/kernels/lockstep.cu"
DATA = np.random.default_rng(0).integers(-999, 999, (5, 64), dtype=np.int32)
WARPS = DATA.reshape(5, 2, 32)
EXPECTED = {
    "sum": DATA.sum(1).repeat(64),
    "warp": WARPS.sum(2).repeat(32),
    "scan": WARPS.cumsum(2).ravel(),
}


@pytest.fixture(scope="module", params=["default", "clang++"])
def module(request, dev):
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "default":
            if dev.kind != "cpu" or not shutil.which(request.param):
                pytest.skip("needs the CPU device and clang++")
            patch.setenv("GPUSHIM_CXX", request.param)
        with dev.compile(SOURCE) as made:
            yield made


def run(dev, module, name, block=64):
    out = dev.zeros(DATA.size, np.int32)
    with module.kernel(name) as kernel:
        kernel(dev.upload(DATA), out, grid=len(DATA), block=block, shared=256)
    return out.download()


@pytest.mark.parametrize("block", [64, (8, 8)])
def test_sums_and_scans_give_numpys_results(dev, module, block):
    names = [name for name in module.kernels if name.split("_")[0] in EXPECTED]
    assert len(names) == 12
    if dev.kind == "cuda":
        names.remove("scan_up_and_down")  # an H200's lanes do not meet again after its branches
    wrong = [
        name
        for name in names
        if not np.array_equal(run(dev, module, name, block), EXPECTED[name.split("_")[0]])
    ]
    assert wrong == []


def test_kernels_with_and_without_it_share_the_modules_variables(dev, module):
    module.variable("factor")[...] = 3
    for name in "scaled_in_lockstep", "scaled_plainly", "scaled_on_demand<int>":
        assert np.array_equal(run(dev, module, name), 3 * DATA.reshape(-1, 2)[:, ::-1].ravel())
    assert module.variable("launches").item() == 3


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_module_built_ahead_of_time_is_refused_by_name(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    source = """#include <gpushim/kernel.cuh>
        #include <atomic>
        __global__ void plain(int *x) { __shared__ int s[32]; s[0] = 1; *x = s[0]; }
        GSH_EXPORT_KERNEL(plain)
        __global__ void old(int *x) { __shared__ int s[32]; volatile int *v = s; *x = v[0]; }
        GSH_EXPORT_KERNEL(old)"""
    command = [compiler, "-std=c++17", "-fsyntax-only", f"-I{ROOT / 'include'}", "-xc++", "-"]
    said = subprocess.run(command, input=source, text=True, capture_output=True).stderr
    (error,) = [line for line in said.splitlines() if "error:" in line]
    assert "lockstep" in error and "<stdin>:6" in said
