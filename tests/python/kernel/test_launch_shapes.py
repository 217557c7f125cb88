"""A launch's grid, block, threads and shared memory, on both sides of each limit."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

SOURCE = """
__global__ void nothing() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void measure(int *out) {
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z) return;
    out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z;
    out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z;
}
__global__ void visit(int *seen, int nx, int ny, int nz) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < nx && y < ny && z < nz) atomicAdd(&seen[(z * ny + y) * nx + x], 1);
}
__global__ void reverse(int *data, int n) {
    extern __shared__ int tile[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) tile[i] = data[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = tile[n - 1 - i];
}
"""


@pytest.fixture(scope="module")
def mod(dev):
    with dev.compile(SOURCE) as module:
        yield module


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ({"grid": 3, "block": 5}, (3, 1, 1, 5, 1, 1)),
        ({"grid": (2, 3), "block": (4, 5, 6)}, (2, 3, 1, 4, 5, 6)),
        ({"grid": np.int64(3), "block": (np.uint8(4), 2)}, (3, 1, 1, 4, 2, 1)),
        ({"grid": np.array([2, 3, 4]), "block": [7]}, (2, 3, 4, 7, 1, 1)),
        ({"threads": 128, "block": 64}, (2, 1, 1, 64, 1, 1)),
        ({"threads": 129, "block": 64}, (3, 1, 1, 64, 1, 1)),
        ({"threads": (9, 5), "block": (4, 2)}, (3, 3, 1, 4, 2, 1)),
        ({"threads": 0}, (0,) * 6),
        ({"threads": (4, 0)}, (0,) * 6),
    ],
)
def test_a_kernel_sees_the_shape_that_was_asked_for(dev, mod, shape, expected):
    out = dev.zeros(6, "int32")
    mod.kernel("measure")(out, **shape)
    assert_array_equal(out.download(), expected)


@pytest.mark.parametrize("threads", [1, 257, np.int32(1000), (33, 7), (1, 300), (3, 5, 70)])
def test_threads_reaches_every_point_once(dev, mod, threads):
    extents = (*np.atleast_1d(threads), 1, 1)[:3]
    seen = dev.zeros(extents[::-1], "int32")
    mod.kernel("visit")(seen, *extents, threads=threads)
    assert_array_equal(seen.download(), np.ones(extents[::-1]))


@pytest.mark.parametrize("what", ["grid", "block"])
@pytest.mark.parametrize("axis", range(3))
def test_an_extent_is_taken_up_to_the_devices_limit_and_no_further(dev, mod, what, axis):
    limit = dev.get_property(f"max_{what}_{'xyz'[axis]}")

    def bind(extent):
        shape = {"grid": 1, "block": 1, what: (1,) * axis + (extent,)}
        return mod.kernel("nothing").bind(**shape)

    bind(limit).close()
    with pytest.raises(ValueError, match=f'"nothing": the {what} is {limit + 1} .* to {limit}$'):
        bind(limit + 1)


def test_a_block_is_held_to_the_kernels_own_limit(mod):
    kernel = mod.kernel("bounded")
    assert kernel.best_block_threads <= kernel.max_block_threads == 128
    kernel(grid=1, block=(64, 2))
    kernel(threads=1000)
    with pytest.raises(ValueError, match="129 threads is past its limit of 128"):
        kernel(grid=1, block=(43, 3))


@pytest.mark.parametrize(
    ("shape", "kind", "cause"),
    [
        ({}, ValueError, "give a grid and a block, or threads"),
        ({"grid": 1}, ValueError, "give a grid and a block"),
        ({"block": 1}, ValueError, "give a grid and a block"),
        ({"grid": 0, "block": 1}, ValueError, "grid is 0 along x"),
        ({"grid": (1, 0), "block": (1, 1)}, ValueError, "grid is 0 along y"),
        ({"grid": 1, "block": (1, 1, 0)}, ValueError, "block is 0 along z"),
        ({"threads": 1, "block": 0}, ValueError, "block is 0 along x"),
        ({"threads": 1, "grid": 1}, ValueError, "not both"),
        ({"grid": -1, "block": 1}, ValueError, "grid is -1"),
        ({"grid": 2**32 + 1, "block": 1}, ValueError, "grid is 4294967297"),
        ({"threads": -1}, ValueError, "negative"),
        ({"threads": 2**64 + 1}, ValueError, "overflows"),
        ({"threads": 1.0}, TypeError, "integers"),
        ({"threads": ()}, ValueError, "x, y, z"),
        ({"threads": (1, 1, 1, 1)}, ValueError, "x, y, z"),
        ({"threads": 1, "shared": -1}, ValueError, "shared memory"),
        ({"threads": 1, "shared": 4.0}, TypeError, "shared"),
    ],
)
def test_a_shape_with_no_meaning_is_refused(mod, shape, kind, cause):
    kernel = mod.kernel("nothing")
    kernel(threads=1)
    with pytest.raises(kind, match=f'^kernel "nothing": .*{cause}'):
        kernel(**shape)


def test_all_of_the_devices_shared_memory_can_be_had_and_no_more(dev, mod):
    kernel, most = mod.kernel("reverse"), dev.get_property("max_shared_memory_per_block")
    assert most > 48 * 1024
    host = np.arange(most // 4, dtype=np.int32)
    data = dev.upload(host)
    kernel(data, host.size, grid=1, block=256, shared=most)
    assert_array_equal(data.download(), host[::-1])
    with pytest.raises(ValueError, match=f"0 to {most}$"):
        kernel(data, host.size, grid=1, block=256, shared=most + 1)
