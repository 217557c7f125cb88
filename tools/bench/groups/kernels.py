"""The cache of compiled kernels, the CPU device's loops, and fetches through texture references."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from harness import Comparison, Contender, Row, Target, Timing, Unavailable, WrongResult, compare
from rig import find_gpu, read_cases, read_output

AXPY = Path(__file__).resolve().parents[3] / "docs/examples/axpy.cu"
CACHE_LIMIT_SECONDS = 0.010
PROCESSES = 5

COMPILE = """
import pathlib, sys, time
import gpushim as gs

dev = gs.device()
dev.zeros(1, "f4").download()
start = time.perf_counter()
module = dev.compile(pathlib.Path(sys.argv[1]))
module.kernel("axpy")
print(time.perf_counter() - start, module.compilations)
"""

FETCHES = """
texture<float, 3> volume;
template <class Texture> __device__ void add_along_z(float *out, int count, const Texture &from) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z;
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += tex3D<float>(from, x + 0.5f, y + 0.5f, z + i + 0.5f);
    out[(z * gridDim.y * 8 + y) * gridDim.x * 32 + x] = sum;
}
__global__ void by_reference(float *out, int count) { add_along_z(out, count, volume); }
__global__ void by_object(float *out, int count, cudaTextureObject_t t) {
    add_along_z(out, count, t);
}
"""


def hit_the_cache() -> Comparison:
    with TemporaryDirectory() as folder:
        command = ["env", f"GPUSHIM_CACHE_DIR={folder}", sys.executable, "-c", COMPILE, str(AXPY)]
        _, *warm = (read_output(*command).split() for _ in range(1 + PROCESSES))
    if any(compilations != "0" for _, compilations in warm):
        raise WrongResult("a process with a warm cache compiled")
    ours = Timing("gpushim", [float(seconds) for seconds, _ in warm])
    return Comparison(ours, [Timing("a fixed limit", [CACHE_LIMIT_SECONDS])])


def loop_on_the_cpu() -> list[Comparison]:
    if not shutil.which("cc"):
        raise Unavailable("needs cc")
    script = Path(__file__).parents[1] / "plain_loop.py"
    return read_cases("env", "GPUSHIM_THREADS=1", sys.executable, script, AXPY)


def fetch_through_a_reference(count: int) -> Comparison:
    dev, n = find_gpu(), 384
    data = np.random.default_rng(0).integers(0, 100, (n, n, n)).astype(np.float32)
    texture, out = dev.texture(data, filter="linear"), dev.empty(data.shape, np.float32)
    module = dev.compile(FETCHES)
    module.bind_texture("volume", texture)
    expected = data[:count].sum(axis=0)

    def contender(name: str, kernel: str, *more: object) -> Contender:
        grid = (n // 32, n // 8, n)
        launch = module.kernel(kernel).bind(out, count, *more, grid=grid, block=(32, 8))
        return Contender(name, launch, dev.synchronize, lambda _: out[0].download())

    return compare(
        contender("gpushim", "by_reference"),
        contender("a texture object", "by_object", texture),
        is_right=lambda plane: np.array_equal(plane, expected),
        batch=10,
    )


ROWS = [
    Row(
        "load a kernel from a warm cache, in a new process",
        Target(1, of="time"),
        hit_the_cache,
        has_peer=False,
    ),
    Row("a kernel with no barrier, on one CPU thread", Target(2, of="time"), loop_on_the_cpu),
    Row(
        "fetch through a texture reference, 1 and 16 times a thread",
        Target(1.05, of="time"),
        lambda: [fetch_through_a_reference(count) for count in (1, 16)],
        has_peer=False,
    ),
]
