"""What a kernel uses beyond arithmetic: atomics, textures, printf and the usual headers."""

from pathlib import Path

import numpy as np
import pytest

import gpushim as gs

ATOMICS = (Path(__file__).parents[2] / "kernels" / "atomics.cu").read_text()
WORDS = {"int": np.int32, "unsigned": np.uint32, "unsigned long long": np.uint64}
COUNTERS = WORDS | {"float": np.float32, "double": np.float64}
EXCHANGED = WORDS | {"float": np.float32}
FOLDED = WORDS | {"long long": np.int64}
SHAPE = {"grid": 1000, "block": 100}
THREADS = 100_000


@pytest.fixture(scope="module")
def atomics(dev):
    kernels = {"take_tickets": COUNTERS, "exchange": EXCHANGED, "fold": FOLDED}
    instances = [f"{kernel}<{name}>" for kernel, names in kernels.items() for name in names]
    with dev.compile(ATOMICS, instances=instances) as module:
        yield module


@pytest.mark.parametrize(("name", "dtype"), COUNTERS.items())
def test_atomic_add_gives_every_thread_a_ticket_of_its_own(dev, atomics, name, dtype):
    counter, tickets = dev.zeros(1, dtype), dev.zeros(THREADS, dtype)
    atomics.kernel(f"take_tickets<{name}>")(counter, tickets, **SHAPE)
    assert counter.download() == THREADS
    np.testing.assert_array_equal(np.sort(tickets.download()), np.arange(THREADS))


@pytest.mark.parametrize(("name", "dtype"), EXCHANGED.items())
def test_atomic_exchange_neither_loses_nor_repeats_a_value(dev, atomics, name, dtype):
    values = dev.upload(np.arange(THREADS + 1, dtype=dtype))
    atomics.kernel(f"exchange<{name}>")(values[:1], values[1:], **SHAPE)
    after = values.download()
    assert after[0] != 0
    np.testing.assert_array_equal(np.sort(after), np.arange(THREADS + 1))


@pytest.mark.parametrize(("name", "dtype"), FOLDED.items())
def test_atomic_extremes_and_bit_operations_match_numpy(dev, atomics, name, dtype):
    limits = np.iinfo(dtype)
    values = np.random.default_rng(4).integers(limits.min, limits.max, THREADS, dtype)
    cells = dev.upload(np.array([limits.max, limits.min, limits.max, 0, 0], dtype))
    atomics.kernel(f"fold<{name}>")(cells, dev.upload(values), **SHAPE)
    expected = [values.min(), values.max(), 0x55, 0x55, np.bitwise_xor.reduce(values)]
    assert cells.download().tolist() == [int(value) for value in expected]


def test_atomic_increment_and_decrement_wrap_at_their_limit(dev, atomics):
    cells = dev.zeros(3, np.uint32)
    atomics.kernel("count_around")(cells, 776, **SHAPE)
    assert cells.download().tolist() == [THREADS % 777, -THREADS % 777, -3 * THREADS % 2**32]


def test_a_program_can_add_its_own_atomic_from_compare_and_swap(dev, atomics):
    values = np.random.default_rng(4).standard_normal(THREADS, np.float32)
    cell = dev.zeros(1, np.float32)
    atomics.kernel("float_maximum")(cell, dev.upload(values), **SHAPE)
    assert cell.download() == values.max()


def test_atomic_add_of_halves_leaves_the_neighbour_alone(dev, atomics):
    cells = dev.zeros(4, np.float16)
    atomics.kernel("count_in_halves")(cells, grid=20, block=100)
    assert cells.download().tolist() == [2000, 0, 1000, -2000]


FETCHES = """
    __global__ void fetch(cudaTextureObject_t line, cudaTextureObject_t image,
                          cudaTextureObject_t volume, float *out) {
        short from_line;
        uchar1 from_image;
        float4 from_volume;
        tex1D(&from_line, line, 1.5f);
        tex2D(&from_image, image, 0.5f, 1.5f);
        tex3D(&from_volume, volume, 3.5f, 0.5f, 1.5f);
        out[0] = from_line;
        out[1] = from_image.x;
        out[2] = from_volume.x;
        out[3] = tex1D<short2>(line, 2.5f).x;
        out[4] = tex2D<unsigned char>(image, 2.5f, 0.5f);
        out[5] = tex3D<float>(volume, 1.5f, 2.5f, 0.5f);
    }"""


def test_textures_are_fetched_as_scalars_or_vectors_by_value_or_pointer(dev):
    line = np.array([1, -2000, -3], np.int16)
    image = np.arange(200, 206, dtype=np.uint8).reshape(2, 3)
    volume = np.arange(24, dtype=np.float32).reshape(2, 3, 4) / 4
    out = dev.zeros(6, np.float32)
    textures = [dev.texture(a, filter="point") for a in (line, image, volume)]
    dev.compile(FETCHES).kernel("fetch")(*textures, out, grid=1, block=1)
    expected = [line[1], image[1, 0], volume[1, 0, 3], line[2], image[0, 2], volume[0, 2, 1]]
    np.testing.assert_array_equal(out.download(), expected)


def test_printf_reaches_standard_output(dev, run_python):
    result = run_python(r"""
        import os
        source = r'__global__ void say(float x) { printf("%d %.2f %s\n", blockIdx.x, x, "ok"); }'
        dev = gs.device()
        dev.compile(source).kernel("say")(1.5, grid=3, block=1)
        dev.synchronize()
        os.write(1, b"waited\n")
    """)
    lines = result.stdout.splitlines()
    assert sorted(lines) == ["0 1.50 ok", "1 1.50 ok", "2 1.50 ok", "waited"], result.stderr
    if dev.kind == "cpu":  # for a GPU, the driver decides when the C library's buffer is flushed
        assert lines[-1] == "waited"


def test_standard_and_cuda_headers_do_not_clash_with_the_cpus_functions():
    headers = "cmath cstdio cstdint cstdlib cfloat algorithm complex limits math.h cuda.h"
    headers += " cuda_runtime.h device_launch_parameters.h cuda_fp16.h cuComplex.h"
    source = "".join(f"#include <{name}>\n" for name in headers.split())
    # From GCC 13, <string> spells an attribute as the second function does.
    source += """using namespace std;
        __device__ __noinline__ float nine() { return 9; }
        __attribute__((__noinline__, __cold__)) inline void rarely() {}
        __global__ void mix(float *out, float x) {
            *out = min(x, nine()) + std::max(1, 2) + max(1, 3u) + sqrt(x) + std::abs(-x) + rsqrt(x);
        }"""
    cpu = gs.device("cpu")
    out = cpu.zeros(1, np.float32)
    cpu.compile(source).kernel("mix")(out, 4.0, grid=1, block=1)
    assert out.download() == 4 + 2 + 3 + 2 + 4 + 0.5
