"""How kernels run: indices, shared memory, barriers and warps. A GPU checks what is expected of
the CPU, wherever a test takes `dev`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpushim as gs

SOURCE = r"""
#define FULL 0xffffffffu
__device__ int thread() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ int block() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

__global__ void indices(int *out, bool wait) {
    if (wait) __syncthreads();
    int *row = out + 7 * (block() * blockDim.x * blockDim.y * blockDim.z + thread());
    row[0] = blockIdx.z, row[1] = blockIdx.y, row[2] = blockIdx.x;
    row[3] = threadIdx.z, row[4] = threadIdx.y, row[5] = threadIdx.x, row[6] = warpSize;
}

template <class T> __device__ T *dynamic() {
    extern __shared__ __align__(16) unsigned char raw[];
    return reinterpret_cast<T *>(raw);
}

template <class T> __global__ void reverse(T *data, int n) {
    extern __shared__ int other_name[];
    __shared__ int last;
    if (threadIdx.x == 0) last = n - 1;
    data += blockIdx.x * n;
    for (int i = threadIdx.x; i < n; i += blockDim.x) dynamic<T>()[i] = data[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = ((T *)other_name)[last - i];
}
template __global__ void reverse<double>(double *, int);

__global__ void survivors(int *out, int first, int end) {
    __shared__ int slots[1024];
    const int t = threadIdx.x;
    if (t < first || t >= end) return;
    slots[t] = t + blockIdx.x;
    __syncthreads();
    out[blockIdx.x * blockDim.x + t] = slots[first + end - 1 - t];
}

__global__ void block_votes(int *out, int yes) {
    const int vote = threadIdx.x < yes ? 7 : 0;
    out[3 * threadIdx.x] = __syncthreads_count(vote);
    out[3 * threadIdx.x + 1] = __syncthreads_and(vote) != 0;
    out[3 * threadIdx.x + 2] = __syncthreads_or(vote) != 0;
}

__global__ void shuffles(double *out, int by, int width) {
    const int t = thread();
    out[4 * t] = __shfl_sync(FULL, t + 0.5, by, width);
    out[4 * t + 1] = __shfl_up_sync(FULL, t + 0.5f, by, width);
    out[4 * t + 2] = __shfl_down_sync(FULL, t, by, width) + 0.5;
    out[4 * t + 3] = (__shfl_xor_sync(FULL, (long long)t << 40, by, width) >> 40) + 0.5;
}

__global__ void halves(int *out) {
    int value = __shfl_xor_sync(FULL, (int)threadIdx.x, 16);
    if (threadIdx.x % 32 < 16)
        for (int step = 8; step; step /= 2) value += __shfl_xor_sync(0xffff, value, step);
    else
        value = __shfl_sync(0xffff0000, value, 31);
    __syncwarp();
    __threadfence();
    out[threadIdx.x] = value;
}

__global__ void warp_votes(const int *in, unsigned *out) {
    const int value = in[threadIdx.x];
    int alike;
    out += 9 * threadIdx.x;
    out[0] = __ballot_sync(FULL, value > 0);
    out[1] = __any_sync(FULL, value > 0) != 0;
    out[2] = __all_sync(FULL, value > 0) != 0;
    out[3] = __match_any_sync(FULL, value);
    out[4] = __match_all_sync(FULL, value, &alike);
    out[5] = alike != 0;
#if defined(GSH_CPU) || __CUDA_ARCH__ >= 800
    out[6] = __reduce_add_sync(FULL, value);
    out[7] = __reduce_min_sync(FULL, value);
    out[8] = __reduce_xor_sync(FULL, (unsigned)value);
#endif
}

__global__ void active(unsigned *out) {
    if (threadIdx.x % 3 == 0) out[threadIdx.x] = __activemask();
}
"""

FAILING = r"""
#include <assert.h>
__global__ void fails(int *out, int how, bool wait) {
    if (wait) __syncthreads();
    const bool chosen = blockIdx.y == 2 && threadIdx.x == 5 && threadIdx.y == 1;
    if (how == 1 && chosen) __trap();
    assert(how != 2 || !chosen);
    if (how == 3 && chosen) __syncwarp();
    if (how == 4 && chosen) __syncwarp(1);
    __syncthreads();
    atomicAdd(out, 1);
}
"""


@pytest.fixture(scope="module")
def module(dev):
    with dev.compile(SOURCE) as compiled:
        yield compiled


@pytest.fixture(scope="module")
def run(dev, module):
    def launch(name, shape, dtype, *arguments, **launch_shape):
        out = dev.zeros(shape, dtype)
        module.kernel(name)(out, *arguments, **launch_shape)
        return out.download()

    return launch


@pytest.mark.parametrize("wait", [False, True])
def test_every_thread_has_its_own_indices(run, wait):
    out = run("indices", (2, 3, 4, 3, 5, 7, 7), "i4", wait, grid=(4, 3, 2), block=(7, 5, 3))
    np.testing.assert_array_equal(np.moveaxis(out, -1, 0)[:6], np.indices(out.shape[:-1]))
    assert (out[..., 6] == 32).all()


def test_all_names_of_dynamic_shared_memory_are_one_array_up_to_the_limit(dev, module):
    n = (dev.properties["max_shared_memory_per_block"] - 1024) // 8
    rows = np.random.default_rng(0).random((5, n))
    data = dev.upload(rows)
    module.kernel("reverse<double>")(data, n, grid=5, block=96, shared=8 * n)
    np.testing.assert_array_equal(data.download(), rows[:, ::-1])


@pytest.mark.parametrize(("first", "end"), [(0, 1024), (0, 45), (37, 1024), (70, 71), (33, 900)])
def test_threads_that_have_exited_hold_up_no_barrier(run, first, end):
    expected = np.zeros((6, 1024), "i4")
    expected[:, first:end] = np.arange(first, end)[::-1] + np.arange(6)[:, None]
    out = run("survivors", (6, 1024), "i4", first, end, grid=6, block=1024)
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("yes", [0, 1, 69, 70])
def test_a_barrier_counts_the_votes_of_its_block(run, yes):
    out = run("block_votes", (70, 3), "i4", yes, grid=1, block=70)
    assert out.tolist() == [[yes, yes == 70, yes > 0]] * 70


@pytest.mark.parametrize("width", [1, 4, 16, 32])
@pytest.mark.parametrize("by", [0, 1, 5, 19])
def test_shuffles_stay_within_their_width(run, by, width):
    t = np.arange(96)
    start, end = t // width * width, t // width * width + width
    sources = [
        start + by % width,
        np.where(t - by >= start, t - by, t),
        np.where(t + by < end, t + by, t),
        np.where(t ^ by < end, t ^ by, t),
    ]
    out = run("shuffles", (96, 4), "f8", by, width, grid=1, block=(8, 4, 3))
    np.testing.assert_array_equal(out.T, np.array(sources) + 0.5)


def test_parts_of_a_warp_shuffle_apart_under_their_masks(run):
    expected = [[sum(range(w + 16, w + 32))] * 16 + [w + 15] * 16 for w in (0, 32)]
    assert run("halves", (2, 32), "i4", grid=1, block=64).tolist() == expected


def test_a_warp_votes_matches_and_reduces(dev, module):
    warps = np.array([np.random.default_rng(1).integers(-3, 4, 32), [2] * 32, [-1] * 32], "i4")
    out = dev.zeros((3, 32, 9), "u4")
    module.kernel("warp_votes")(dev.upload(warps), out, grid=1, block=96)
    columns = 9 if dev.kind == "cpu" or dev.has_compute_capability(8, 0) else 6
    bits = 1 << np.arange(32)
    for values, lanes in zip(warps, out.download(), strict=True):
        yes, alike = values > 0, len(set(values)) == 1
        for value, got in zip(values, lanes, strict=True):
            votes = [bits @ yes, yes.any(), yes.all(), bits @ (values == value), -int(alike), alike]
            expected = [*votes, values.sum(), values.min(), np.bitwise_xor.reduce(values)]
            assert got.tolist()[:columns] == [int(each) % 2**32 for each in expected[:columns]]


def test_the_active_mask_has_the_lanes_that_took_the_branch(run):
    masks = [sum(1 << t % 32 for t in range(0, 80, 3) if t // 32 == warp) for warp in range(3)]
    expected = [0 if t % 3 else masks[t // 32] for t in range(80)]
    assert run("active", 80, "u4", grid=1, block=80).tolist() == expected


def test_the_cpu_keeps_large_local_arrays_across_a_barrier():
    cpu = gs.device("cpu")
    source = """__global__ void deep(int *out) {
        volatile int local[128000];
        for (int i = 0; i < 128000; i++) local[i] = i + threadIdx.x;
        __syncthreads();
        out[threadIdx.x] = local[0] + local[127999];
    }"""
    out = cpu.zeros(8, "i4")
    cpu.compile(source).kernel("deep")(out, grid=1, block=8)
    np.testing.assert_array_equal(out.download(), 2 * np.arange(8) + 127999)


def test_several_host_threads_launch_kernels_with_barriers_at_once(run):
    def work(end):
        return run("survivors", (40, 256), "i4", 0, end, grid=40, block=256)[:, 0].tolist()

    with ThreadPoolExecutor(4) as pool:
        for end, got in enumerate(pool.map(work, range(200, 232)), 200):
            assert got == list(range(end - 1, end + 39))


@pytest.mark.parametrize("wait", [False, True])
@pytest.mark.parametrize(
    ("how", "reason"),
    [
        (1, "__trap"),
        (2, r"mine.cu:7: assertion `how != 2 \|\| !chosen` failed"),
        (3, "can never complete.*__syncthreads"),
        (4, "leaves out its caller"),
    ],
)
def test_a_failing_thread_is_named_and_the_cpu_goes_on(how, reason, wait):
    cpu = gs.device("cpu")
    fails, count = cpu.compile(FAILING, file_name="mine.cu").kernel("fails"), cpu.zeros(1, "i4")
    with pytest.raises(gs.KernelError, match=rf"block \(0, 2, 0\), thread \(5, 1, 0\).*{reason}"):
        fails(count, how, wait, grid=(1, 4), block=(16, 4))
    count.fill(0)
    fails(count, 0, wait, grid=(1, 4), block=(16, 4))
    assert count.download()[0] == 256


def test_a_few_blocks_run_on_several_cores_also_in_a_forked_child(run_python):
    done = run_python(
        """
        import os, signal
        source = '''__global__ void meet(int *count) {
            __syncthreads();
            if (threadIdx.x == 0) for (atomicAdd(count, 1); atomicAdd(count, 0) < 2;) {}
        }'''
        meet = gs.device().compile(source).kernel("meet")
        def arrivals():
            signal.alarm(60)
            count = gs.device().zeros(1, "i4")
            meet(count, grid=2, block=8)
            return int(count.download()[0])
        print(arrivals(), flush=True)
        if os.fork() == 0:
            os._exit(arrivals())
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        """,
        GPUSHIM_DEVICE="cpu",
        GPUSHIM_THREADS="2",
    )
    assert done.stdout.split() == ["2", "2"], done.stderr


STACKS = """
    import os, time
    source = '''__global__ void reverse(int *x) {
        const int mine = x[threadIdx.x];
        __syncthreads();
        x[blockDim.x - 1 - threadIdx.x] = mine;
    }'''
    dev = gs.device()
    reverse = dev.compile(source).kernel("reverse")

    def launch(threads):
        x = dev.upload(np.arange(threads, dtype="i4"))
        reverse(x, grid=1, block=threads)
        assert x.download().tolist() == list(range(threads))[::-1]

    def count_stacks():
        spans = (line.split()[0].split("-") for line in open("/proc/self/maps"))
        return sum(int(end, 16) - int(start, 16) == 576 * 1024 for start, end in spans)

    def wait_for_fewer_than(stacks, meanwhile):
        deadline = time.monotonic() + 30
        while count_stacks() >= stacks:
            assert time.monotonic() < deadline
            meanwhile()
            time.sleep(0.02)
"""


def test_stacks_are_kept_for_the_next_launch_until_a_trim(run_python):
    script = """
    for _ in range(3):
        launch(1024)
        launch(1024)
        assert 1000 < count_stacks() < 1050
        dev.trim()
        assert count_stacks() < 10
    """
    done = run_python(STACKS + script, GPUSHIM_DEVICE="cpu")
    assert (done.returncode, done.stderr) == (0, "")


def test_stacks_that_launches_no_longer_need_go_back_by_themselves(run_python):
    script = """
    launch(1024)
    child = os.fork()
    launch(1024)
    assert count_stacks() > 1000
    if child == 0:
        wait_for_fewer_than(10, lambda: None)
    else:
        wait_for_fewer_than(75, lambda: launch(64))
        assert count_stacks() > 60 and os.wait()[1] == 0
    """
    done = run_python(STACKS + script, GPUSHIM_DEVICE="cpu")
    assert (done.returncode, done.stderr) == (0, "")


def test_neighbouring_doubles_that_pass_through_float_are_rounded(dev):
    source = """
    __global__ void narrow(double2 *pair) { *pair = {float(pair->x), float(pair->y)}; }
    """
    pair = dev.upload(np.array([0.1 + 0.7j]))
    dev.compile(source).kernel("narrow")(pair, grid=1, block=1)
    assert pair.item() == complex(np.complex64(0.1 + 0.7j))
