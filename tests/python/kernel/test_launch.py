"""Checked launches: what is converted, what is refused, and what stays alive."""

import ctypes
import enum
import re
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpushim as gs
from refusals import refused

INTEGERS = {
    "signed char": np.int8,
    "unsigned char": np.uint8,
    "short": np.int16,
    "unsigned short": np.uint16,
    "int": np.int32,
    "unsigned int": np.uint32,
    "long long": np.int64,
    "unsigned long long": np.uint64,
}
TYPES = INTEGERS | {
    "bool": np.bool_,
    "__half": np.float16,
    "float": np.float32,
    "double": np.float64,
    "float2": np.complex64,
    "double2": np.complex128,
}
SOURCE = """
#include <cuda_fp16.h>
extern "C" __global__ void axpy(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
template <typename T> __global__ void store(T *out, T value) { *out = value; }
__global__ void is_null(int *out, const void *pointer) { *out = pointer == nullptr; }
__global__ void first_w(float *out, const float4 *in) { *out = in->w; }
__global__ void fetch(float *out, cudaTextureObject_t image) {
    out[threadIdx.x] = tex1D<float>(image, threadIdx.x + 0.5f);
}
__global__ void nothing() {}
"""
X = np.arange(1, 8, dtype=np.float32)


class Mode(enum.IntEnum):
    FAST = 3


class Foreign:
    """Another library's array, known only by DLPack."""

    def __init__(self, buffer):
        self.__dlpack__, self.__dlpack_device__ = buffer.__dlpack__, buffer.__dlpack_device__


@pytest.fixture(scope="module")
def mod(dev):
    with dev.compile(SOURCE, instances=[f"store<{name}>" for name in TYPES]) as module:
        yield module


@pytest.fixture
def axpy(mod):
    with mod.kernel("axpy") as kernel:
        yield kernel


@pytest.fixture
def x(dev):
    with dev.upload(X) as buffer:
        yield buffer


@pytest.fixture
def y(dev):
    with dev.zeros(7, "float32") as buffer:
        yield buffer


def stored(mod, name, value):
    """Gives what a kernel receives, the same in a first launch and in a repeated one."""
    kernel, out = mod.kernel(f"store<{name}>"), mod.device.zeros(2, TYPES[name])
    slot = out[:1]
    kernel(slot, value, threads=1)
    first = slot.download()
    slot.fill(0)
    kernel(slot, value, threads=1)
    assert_array_equal(out.download(), [first[0], 0])
    return first[0]


def read_only(buffer):
    return buffer.device.from_pointer(
        buffer.ptr, buffer.shape, buffer.dtype, readonly=True, owner=buffer
    )


def test_a_kernel_with_c_linkage_knows_its_types(axpy):
    assert (axpy.name, axpy.parameters) == ("axpy", ("float *", "const float *", "float", "int"))


def test_the_types_of_arguments_can_change_from_launch_to_launch(axpy, y, x):
    for a in 2.0, 2, np.float32(2), 2.0, np.float64(2), ctypes.c_int(2), np.array(2), 2.0:
        axpy(y, x, a, 7, threads=7)
    assert_array_equal(y.download(), 16 * X)


@pytest.mark.parametrize("name", INTEGERS)
def test_an_integer_is_taken_up_to_its_types_limits_and_no_further(mod, name):
    limits = np.iinfo(TYPES[name])
    for inside, outside in (limits.min, limits.min - 1), (limits.max, limits.max + 1):
        assert int(stored(mod, name, inside)) == inside
        with refused(ValueError, f"store<{name}>", 2, name, "out of range"):
            stored(mod, name, outside)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("bool", True, True),
        ("bool", np.True_, True),
        ("int", True, 1),
        ("int", Mode.FAST, 3),
        ("int", np.int64(-5), -5),
        ("int", np.array(9, ">i2"), 9),
        ("int", ctypes.c_uint8(200), 200),
        ("int", ctypes.c_int.__ctype_be__(258), 258),
        ("signed char", ctypes.c_char(b"A"), 65),
        ("unsigned long long", np.uint64(2**64 - 1), 2**64 - 1),
        ("__half", 0.1, np.float16(0.1)),
        ("__half", 65504, 65504),
        ("float", 0.1, np.float32(0.1)),
        ("float", -3, -3),
        ("float", Fraction(1, 4), 0.25),
        ("float", np.float16(1.5), 1.5),
        ("float", ctypes.c_double(0.1), np.float32(0.1)),
        ("float", float("inf"), np.inf),
        ("float", float("nan"), np.nan),
        ("float", -(2**100), -(2.0**100)),
        ("double", 0.1, 0.1),
        ("double", 10**30, 1e30),
        ("float2", 1 - 2j, 1 - 2j),
        ("float2", np.complex128(1 - 2j), 1 - 2j),
        ("double2", np.complex64(3j), 3j),
        ("double2", 2, 2),
    ],
)
def test_a_number_is_converted_to_the_parameters_type(mod, name, value, expected):
    assert_array_equal(stored(mod, name, value), expected)


@pytest.mark.parametrize(
    ("name", "value", "kind", "cause"),
    [
        ("int", 2.0, TypeError, "pass an integer"),
        ("int", np.float32(2), TypeError, "pass an integer"),
        ("int", np.int64(2**31), ValueError, "out of range"),
        ("int", 10**30, ValueError, "beyond 64 bits"),
        ("int", Fraction(1, 2), TypeError, "pass an integer"),
        ("float", np.ones(1, "float32"), TypeError, r"shape \(1,\); pass a number"),
        ("bool", 2, ValueError, "out of range"),
        ("__half", 65520.0, ValueError, "out of range"),
        ("float", 1e39, ValueError, "out of range"),
        ("float", 1j, TypeError, "pass a real number"),
        ("double", 2**1024, ValueError, "beyond 64 bits"),
        ("double", None, TypeError, "no pointer"),
        ("double", "2", TypeError, "got a str"),
        ("double", ctypes.c_char_p(b"2"), TypeError, "got a c_char_p"),
        ("double", np.longdouble(2), TypeError, "not supported"),
        ("double", np.ma.array(2.0), TypeError, "masked"),
        ("double", bytes(8), TypeError, "pass a number"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, (str, int)) else None,
)
def test_a_value_that_does_not_convert_is_refused_by_position(mod, name, value, kind, cause):
    with refused(kind, f"store<{name}>", 2, name, cause):
        stored(mod, name, value)


@pytest.mark.parametrize(
    ("make", "kind", "cause"),
    [
        (lambda dev: dev.zeros(7, "float64"), TypeError, "float64 buffer; upload it as float32"),
        (lambda dev: dev.zeros(7, "int32"), TypeError, "int32 buffer"),
        (lambda dev: dev.zeros(14, "float32")[::2], ValueError, "not contiguous"),
        (lambda dev: dev.zeros(7, "float32")[::-1], ValueError, "not contiguous"),
        (lambda dev: dev.zeros((3, 5), "float32").T, ValueError, "not contiguous"),
        (lambda dev: read_only(dev.zeros(7, "float32")), ValueError, "read-only"),
        (lambda dev: X.copy(), TypeError, "host array"),
        (lambda dev: [1.0, 2.0], TypeError, "host array"),
        (lambda dev: (dev.zeros(7, "float32"), 2.0), TypeError, "each argument by itself"),
        (lambda dev: 4096, TypeError, "pass a buffer"),
        (lambda dev: ctypes.c_void_p(4096), TypeError, "pass a buffer"),
        (lambda dev: bytes(8), TypeError, "struct"),
        (lambda dev: dev.texture(X), TypeError, "texture"),
        (lambda dev: object(), TypeError, "object"),
    ],
)
def test_what_a_pointer_cannot_take_is_refused_and_nothing_runs(dev, axpy, y, x, make, kind, cause):
    axpy(y, x, 1.0, 7, threads=7)
    wrong = make(dev)
    for attempt in axpy, axpy, axpy.bind:
        with refused(kind, "axpy", 1, "float *", cause):
            attempt(wrong, x, 2.0, 7, threads=7)
    assert_array_equal(y.download(), X)


def test_a_buffer_is_refused_for_a_number(axpy, y, x):
    with refused(TypeError, "axpy", 3, "float", "no pointer"):
        axpy(y, x, x, 7, threads=7)


@pytest.mark.parametrize("launches", [0, 2])
def test_a_closed_buffer_is_refused_whether_or_not_it_was_used_before(axpy, y, x, launches):
    for _ in range(launches):
        axpy(y, x, 2.0, 7, threads=7)
    x.close()
    with refused(gs.ClosedError, "axpy", 2, "const float *", "Buffer has been closed"):
        axpy(y, x, 2.0, 7, threads=7)


@pytest.mark.gpu
def test_a_buffer_or_a_stream_of_another_device_is_refused(axpy, y, x):
    cpu = gs.device("cpu")
    with refused(ValueError, "axpy", 2, "const float *", "a buffer on cpu"):
        axpy(y, cpu.upload(X), 2.0, 7, threads=7)
    with pytest.raises(ValueError, match="stream.* cpu"):
        axpy(y, x, 2.0, 7, threads=7, stream=cpu.stream())


@pytest.mark.parametrize("count", [0, 3, 5])
def test_a_wrong_count_is_refused_with_the_parameters(axpy, y, x, count):
    axpy(y, x, 2.0, 7, threads=7)
    listed = re.escape(f"takes 4 arguments (float *, const float *, float, int), but got {count}")
    for attempt in axpy, axpy.bind:
        with pytest.raises(ValueError, match=listed):
            attempt(*(y, x, 2.0, 7, 7)[:count], threads=7)


def test_dense_views_and_read_only_inputs_are_passed_at_their_own_address(dev, axpy, x):
    grid = dev.zeros((3, 7), "float32")
    row, source = grid[1:2], read_only(x[2:])
    for _ in range(3):
        axpy(row, source, 1.0, 5, threads=5)
    expected = np.zeros((3, 7))
    expected[1, :5] = 3 * X[2:]
    assert_array_equal(grid.download(), expected)


def test_the_stride_of_an_axis_of_length_one_does_not_make_a_view_strided(dev, axpy, x):
    grid = dev.zeros((3, 7), "float32")
    for row in grid[1::5], grid[1::-2], grid[1:2].T, grid[1, :, None]:
        axpy(row, x, 1.0, 5, threads=5)
    assert_array_equal(grid.download()[1, :5], 4 * X[:5])


def test_a_pointer_to_vectors_takes_aligned_components(mod, y, x):
    kernel = mod.kernel("first_w")
    kernel(y, x, threads=1)
    assert y[0].item() == X[3]
    with refused(ValueError, "first_w", 2, "const float4 *", "aligned to 16"):
        kernel(y, x[1:], threads=1)


def test_none_is_a_null_pointer_and_void_takes_any_type(dev, mod, x):
    kernel, out = mod.kernel("is_null"), dev.zeros(2, "int32")
    kernel(out[0], None, threads=1)
    kernel(out[1], x, threads=1)
    assert_array_equal(out.download(), [1, 0])


def test_a_texture_outlives_its_close_and_is_then_refused(dev, mod, y):
    kernel, texture = mod.kernel("fetch"), dev.texture(X)
    kernel(y, texture, grid=1, block=7)
    texture.close()
    assert_array_equal(y.download(), X)
    with pytest.raises(gs.ClosedError, match='"fetch", argument 2 .*Texture has been closed'):
        kernel(y, texture, grid=1, block=7)


def test_a_foreign_array_is_used_in_place_and_then_let_go(dev, axpy, y):
    stream, live = dev.stream(non_blocking=True), dev.memory_stats().live_count
    axpy(Foreign(y), Foreign(dev.upload(X)), 2.0, 7, threads=7, stream=stream)
    dev.synchronize()
    assert_array_equal(y.download(), 2 * X)
    assert dev.memory_stats().live_count == live


def test_arguments_closed_after_a_launch_are_not_reused_before_it_runs(dev, axpy):
    n, stream = 1 << 18, dev.stream(non_blocking=True)
    total = dev.zeros(n, "float32", stream=stream)
    for _ in range(20):
        with dev.empty(n, "float32", stream=stream) as ones:
            ones.fill(1, stream=stream)
            axpy(total, ones, 1.0, n, threads=n, stream=stream)
        dev.empty(n, "float32").fill(-100)
    assert_array_equal(total.download(), np.full(n, 20))


def test_threads_share_a_kernel_while_their_types_differ(dev, axpy, x):
    def work(a):
        mine = dev.zeros(7, "float32")
        for _ in range(200):
            axpy(mine, x, a, 7, threads=7)
        return mine.download()

    factors = [1, 2.0, np.float32(3), ctypes.c_short(4)]
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(work, factors)), np.outer([200, 400, 600, 800], X))


def test_a_bound_launch_runs_only_when_called_with_its_latest_arguments(dev, axpy, y, x):
    step = axpy.bind(y, x, 2.0, 7, threads=7)
    assert not y.download().any()
    step()
    step.set(2, 3)
    step(stream=dev.stream())
    step.set(np.int64(1), dev.upload(10 * X))
    step()
    assert_array_equal(y.download(), 35 * X)


def test_a_refused_set_leaves_the_launch_as_it_was(axpy, y, x):
    step = axpy.bind(y, x, 2.0, 7, threads=7)
    with refused(TypeError, "axpy", 4, "int", "pass an integer"):
        step.set(3, 1.5)
    with refused(TypeError, "axpy", 1, "float *", "got a str"):
        step.set(0, "y")
    for index in -1, 4, 2**32:
        with pytest.raises(ValueError, match=f"none has index {index}"):
            step.set(index, 1)
    step()
    assert_array_equal(y.download(), 2 * X)


def test_a_bound_launch_keeps_its_kernel_and_arguments_alive(dev, axpy, y, x):
    step = axpy.bind(y, x, 2.0, 7, threads=7)
    live = dev.memory_stats().live_count
    axpy.close()
    x.close()
    dev.synchronize()
    assert dev.memory_stats().live_count == live
    step()
    step.close()
    assert_array_equal(y.download(), 2 * X)
    dev.synchronize()
    assert dev.memory_stats().live_count == live - 1


def test_a_closed_kernel_launch_or_stream_is_refused(dev, mod):
    kernel, stream = mod.kernel("nothing"), dev.stream()
    step = kernel.bind(threads=1)
    stream.close()
    with pytest.raises(gs.ClosedError, match="Stream has been closed"):
        step(stream=stream)
    kernel.close()
    with pytest.raises(gs.ClosedError, match="Kernel has been closed"):
        kernel(threads=1)
    step.close()
    with pytest.raises(gs.ClosedError, match="Launch has been closed"):
        step()
