"""What the kernel checker costs on the CPU device."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import gpushim as gs
from harness import Contender, Row, compare
from results import Comparison, Target, Timing

SOURCE = """
#define KERNEL(name, T) __global__ void name(const T *in, T *out, int n)
#define t int(threadIdx.x)
#define i int(blockIdx.x * blockDim.x + threadIdx.x)
#define X int(blockIdx.x * 16 + threadIdx.x)
#define Y int(blockIdx.y * 16 + threadIdx.y)
KERNEL(scale, float) { if (i < n) out[i] = 2 * in[i] + 1; }
KERNEL(brighten, unsigned char) { if (i < n) out[i] = in[i] + 9; }
KERNEL(stencil, double) {
    if (X > 0 && Y > 0 && X < n - 1 && Y < n - 1)
        out[Y * n + X] = in[Y * n + X - 1] + in[Y * n + X + 1] + in[Y * n + X - n]
                       + in[Y * n + X + n] - 4 * in[Y * n + X];
}
KERNEL(transpose, float) {
    __shared__ float tile[16][17];
    tile[threadIdx.y][t] = in[Y * n + X];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + t] = tile[t][threadIdx.y];
}
KERNEL(product, float) {
    __shared__ float a[16][16], b[16][16];
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        a[threadIdx.y][t] = in[Y * n + k + t];
        b[threadIdx.y][t] = in[(k + threadIdx.y) * n + X];
        __syncthreads();
        for (int j = 0; j < 16; j++) sum += a[threadIdx.y][j] * b[j][t];
        __syncthreads();
    }
    out[Y * n + X] = sum;
}
KERNEL(tree_sum, float) {
    __shared__ float s[256];
    s[t] = in[i];
    for (int by = 128; by > 0; by /= 2) {
        __syncthreads();
        if (t < by) s[t] += s[t + by];
    }
    if (t == 0) out[blockIdx.x] = s[0];
}
KERNEL(warp_sum, float) {
    float sum = in[i];
    for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
    if (t % 32 == 0) out[i / 32] = sum;
}
KERNEL(histogram, int) { if (i < n) atomicAdd(&out[in[i]], 1); }
KERNEL(waves, float) { if (i < n) out[i] = sinf(in[i]) * expf(-in[i] / 9); }
"""
N, SIDE, SMALL = 500 * 2048, 1008, 208


class Case(NamedTuple):
    name: str
    data: NDArray[Any]
    expected: NDArray[Any]


def list_cases() -> Iterator[Case]:
    line = np.random.default_rng(0).integers(0, 100, N)
    floats, small = line.astype("f4"), line[: SMALL**2].reshape(SMALL, SMALL).astype("f4")
    square = line[: SIDE**2].reshape(SIDE, SIDE).astype("f8")
    curved = np.zeros_like(square)
    curved[1:-1, 1:-1] = np.diff(square, 2, 0)[:, 1:-1] + np.diff(square, 2, 1)[1:-1]
    yield Case("scale", floats, 2 * floats + 1)
    yield Case("brighten", line.astype("u1"), line + 9)
    yield Case("stencil", square, curved)
    yield Case("transpose", square.astype("f4"), square.T)
    yield Case("product", small, small @ small)
    yield Case("tree_sum", floats, floats.reshape(-1, 256).sum(1))
    yield Case("warp_sum", floats, floats.reshape(-1, 32).sum(1))
    yield Case("histogram", line.astype("i4"), np.bincount(line))
    yield Case("waves", floats, np.sin(floats) * np.exp(-floats / 9))


def make_contender(case: Case, check: bool) -> Contender:
    cpu, n = gs.device("cpu"), len(case.data)
    out = cpu.zeros(case.expected.shape, case.data.dtype)
    shape: dict[str, Any] = {"grid": (n // 16, n // 16), "block": (16, 16)}
    if case.data.ndim == 1:
        shape = {"grid": n // 256, "block": 256}
    kernel = cpu.compile(SOURCE, check=check).kernel(case.name)
    launch = kernel.bind(cpu.upload(case.data), out, n, **shape)
    name = "gpushim" if check else "unchecked"
    return Contender(name, launch, cpu.synchronize, lambda _: out.download())


def time_case(case: Case) -> Comparison:
    plain = make_contender(case, check=False)
    return compare(
        make_contender(case, check=True),
        plain,
        is_right=lambda result: np.allclose(result, case.expected, atol=1e-6),
        case=case.name,
        rounds=3,
    )


def read_memory(key: str) -> int:
    found = re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(found[1]) if found else 0


def measure_memory(case: Case) -> Comparison:
    contender = make_contender(case, check=True)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak
    before = read_memory("VmRSS")
    contender.run()
    extra = max(read_memory("VmHWM") - before, 1)
    touched = case.data.nbytes + case.expected.size * case.data.itemsize
    ours, peer = (
        Timing("gpushim", [extra / 1024], "KiB"),
        Timing("the bytes touched", [touched / 1024], "KiB"),
    )
    return Comparison(ours, [peer], case=case.name)


ROWS = [
    Row(
        "a checked launch on the CPU",
        lambda: list(map(time_case, list_cases())),
        [Target(30, "time", at="median")],
    ),
    Row(
        "the checker's extra memory",
        lambda: list(map(measure_memory, list_cases())),
        [Target(16, "memory")],
    ),
]
