"""What a new process waits for, and fetches through texture references."""

import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from harness import Contender, Row, WrongResult, compare, interleave
from racing import each
from results import Comparison, Target, Timing
from rig import find_gpu, find_ordinal, import_cupy, read_output

AXPY = Path(__file__).resolve().parents[3] / "docs/examples/axpy.cu"
PROCESSES = 3

# The monotonic clock is the same in every process, so the parent can subtract its own reading.
FIRST_ADDITION = """
import time, numpy as np
{start}
host = np.arange(1000, dtype=np.float32)
a, b = upload(host), upload(2 * host)
wait()
uploaded = time.monotonic()
c = a + b
wait()
print(uploaded, time.monotonic())
assert np.array_equal(download(c), 3 * host)
"""
STARTS = {
    "gpushim": "import gpushim as gs; dev = gs.device('cuda:{ordinal}'); "
    "upload, download, wait = dev.upload, gs.Buffer.download, dev.synchronize",
    "CuPy": "import cupy; dev = cupy.cuda.Device({ordinal}); dev.use(); "
    "upload, download, wait = cupy.asarray, cupy.asnumpy, dev.synchronize",
    "PyTorch": "import torch; torch.cuda.set_device({ordinal}); wait = torch.cuda.synchronize; "
    "upload, download = lambda x: torch.from_numpy(x).cuda(), lambda x: x.cpu().numpy()",
}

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


def add_in_a_new_process(name: str, *settings: str) -> tuple[float, float]:
    """Gives the seconds from the process's start to its result, and those of the addition alone."""
    script = FIRST_ADDITION.format(start=STARTS[name].format(ordinal=find_ordinal()))
    start = time.monotonic()
    uploaded, done = map(float, read_output("env", *settings, sys.executable, "-c", script).split())
    return done - start, done - uploaded


def start_warm() -> Comparison:
    """The warm-up fills CuPy's cache of kernels. PyTorch takes longer to import than either."""

    def sample(name: str) -> float:
        return add_in_a_new_process(name)[0]

    import_cupy()
    ours, theirs = interleave({n: partial(sample, n) for n in ("gpushim", "CuPy")}, PROCESSES)
    return Comparison(ours, [theirs])


def add_cold() -> Comparison:
    def sample(name: str) -> float:
        with TemporaryDirectory() as empty:
            caches = (f"{each}_CACHE_DIR={empty}" for each in ("CUPY", "GPUSHIM"))
            return add_in_a_new_process(name, *caches)[1]

    import_cupy()
    names = [name for name in STARTS if name != "PyTorch" or find_spec("torch")]
    ours, *peers = interleave({name: partial(sample, name) for name in names}, PROCESSES)
    return Comparison(ours, peers)


def hit_the_cache() -> Comparison:
    find_gpu()
    with TemporaryDirectory() as folder:
        command = ["env", f"GPUSHIM_CACHE_DIR={folder}", sys.executable, "-c", COMPILE, str(AXPY)]
        _, *warm = (read_output(*command).split() for _ in range(1 + PROCESSES))
    if any(compilations != "0" for _, compilations in warm):
        raise WrongResult("a process with a warm cache compiled")
    return Comparison(Timing("gpushim", [float(seconds) for seconds, _ in warm]))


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
        case=f"{count} a thread",
        batch=10,
    )


ROWS = [
    Row(
        "from a new process to its first result", start_warm, [Target(0.65, "time")], "starting up"
    ),
    Row(
        "its first `a + b` alone, with nothing cached",
        add_cold,
        [Target(10, peer="CuPy")],
        "starting up",
    ),
    Row("loading a kernel from a warm cache, in a new process; the target is 10 ms", hit_the_cache),
    Row(
        "fetches through a texture reference",
        each(fetch_through_a_reference, (1, 16)),
        [Target(1.05, "time")],
    ),
]
