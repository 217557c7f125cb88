"""Finding NVRTC, and making it take what nvcc takes."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

import gpushim as gs
from native import gpuinfo_json

pytestmark = pytest.mark.gpu

HEADERS = """gpushim/kernel.cuh cuda.h cuda_runtime.h device_launch_parameters.h cuda_fp16.h
    cuComplex.h assert.h float.h limits.h math.h stdint.h stdio.h stdlib.h cassert cfloat cmath
    cstdint cstdio algorithm iostream limits cub/cub.cuh""".split()  # noqa: SIM905

SOURCE = """
extern "C" __global__ void facts(double *out) {
    using Reduce = cub::BlockReduce<std::uint32_t, 32>;
    __shared__ Reduce::TempStorage storage;
    const double values[] = {(double)Reduce(storage).Sum(threadIdx.x), M_PI, FLT_MAX, DBL_MIN,
                             INFINITY, INT32_MIN, std::sqrt(4), std::numeric_limits<short>::max(),
                             __half2float(__float2half(0.5f)), cuCabs(make_cuDoubleComplex(0, 3))};
    if (threadIdx.x == 0)
        memcpy(out, values, sizeof values);
}
"""


def test_the_usual_headers_and_options_of_nvcc_work_silently_and_are_cached(dev):
    source = "".join(f"#include <{name}>\n" for name in HEADERS) + SOURCE
    options = ["-O3", "-arch=native", "--expt-relaxed-constexpr", "-Xcompiler", "-fPIC"]
    with dev.compile(source, options=options) as module, dev.zeros(10, "float64") as out:
        with module.kernel("facts") as facts:
            facts(out, grid=1, block=32)
        limits = [np.finfo("f4").max, np.finfo("f8").tiny, math.inf, -(2**31)]
        assert out.download().tolist() == [sum(range(32)), math.pi, *limits, 2, 32767, 0.5, 3]
        assert module.log == ""
    with dev.compile(source, options=options) as again:
        assert again.compilations == 0


@pytest.mark.parametrize(("standard", "year"), [("c++11", 2011), ("c++14", 2014), ("c++20", 2020)])
def test_the_prelude_suits_every_standard(dev, standard, year):
    source = "__global__ void year(int *out) { *out = __cplusplus / 100; }"
    with dev.compile(source, [f"-std={standard}"]) as module, dev.zeros(1, "int32") as out:
        module.kernel("year")(out, grid=1, block=1)
        assert out.item() == year


def test_nvrtc_is_found_in_each_layout(dev, tmp_path):
    def find(**env):
        (device,) = gpuinfo_json("--device", dev.id, env=env)["devices"]
        return Path(re.search(r"\((.*/libnvrtc\.so\.\d+)\)", device["compiler"])[1])

    library = find()
    pip = "lib/python3.12/site-packages/nvidia"
    layouts = ["lib64", "lib/x86_64-linux-gnu", f"{pip}/cu13/lib", f"{pip}/cuda_nvrtc/lib"]
    for index, layout in enumerate(layouts):
        root = tmp_path.resolve() / f"my [env] {index}"
        (root / layout).mkdir(parents=True)
        for file in library.parent.glob("libnvrtc*"):
            (root / layout / file.name).symlink_to(file)
        assert find(GPUSHIM_NVRTC=root) == root / layout / library.name


def test_with_no_nvrtc_the_error_says_where_it_looked_and_what_to_install(
    dev, tmp_path, monkeypatch
):
    monkeypatch.setenv("GPUSHIM_NVRTC", str(tmp_path))
    with pytest.raises(gs.Error, match=r"pip install nvidia-cuda-nvrtc") as caught:
        dev.compile("")
    assert tmp_path.name in str(caught.value).partition("Tried:")[2]


def test_source_becomes_machine_code_even_if_ptx_is_asked_for(dev, tmp_path, monkeypatch):
    monkeypatch.setenv("GPUSHIM_CACHE_DIR", str(tmp_path))
    virtual = "-arch=compute_{}{}".format(*dev.compute_capability)
    for options in [], [virtual]:
        dev.compile("__global__ void idle() {}", options=options).close()
    entries = [path.read_bytes() for path in tmp_path.rglob("*.gsh")]
    assert len(entries) == 2
    assert all(b"\x7fELF" in entry and b".target sm_" not in entry for entry in entries)
