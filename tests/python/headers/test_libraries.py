"""CUB's blocks and warps, libcu++ and thrust::complex give NumPy's results."""

import numpy as np
import pytest

TYPES = {"int": np.int32, "float": np.float32, "long long": np.int64, "double": np.float64}


@pytest.fixture(scope="module")
def libraries(compile_with_nvidias):
    with compile_with_nvidias("libraries.cu", instances=[f"sums<{t}>" for t in TYPES]) as module:
        yield module


@pytest.fixture
def rng():
    return np.random.default_rng(4)


@pytest.mark.parametrize(("name", "dtype"), TYPES.items())
def test_cub_reduces_and_scans_blocks_and_warps(dev, libraries, rng, name, dtype):
    limit = 2**40 if np.dtype(dtype).itemsize == 8 else 1000
    x, rows = rng.integers(-limit, limit, 96).astype(dtype), dev.zeros((4, 96), dtype)
    libraries.kernel(f"sums<{name}>")(rows, dev.upload(x), grid=1, block=96)
    total, running, of_lanes, before = rows.download()
    eights = x.reshape(-1, 8)
    assert total[0] == x[:-5].sum()
    np.testing.assert_array_equal(running, x.cumsum())
    np.testing.assert_array_equal(of_lanes[::8], eights.sum(1))
    np.testing.assert_array_equal(before, (eights.cumsum(1) - eights).ravel())


def test_cub_loads_sorts_and_stores_a_block(dev, libraries, rng):
    x = rng.standard_normal(384, np.float32)
    keys = dev.upload(x)
    libraries.kernel("sort")(keys, grid=1, block=96)
    np.testing.assert_array_equal(keys.download(), np.sort(x))


def test_atomics_lose_no_update(dev, libraries, rng):
    x = rng.integers(-1000, 1000, 16 * 128, np.int32)
    totals, total, tickets = dev.zeros(6, np.int32), dev.zeros(1, "f"), dev.zeros(x.size, np.int32)
    libraries.kernel("atomics")(totals, total, tickets, dev.upload(x), grid=16, block=128)
    expected = [x.sum(), x.min(), np.bitwise_xor.reduce(x), 2 * x.size, x.max(), x.size]
    assert totals.download().tolist() == expected
    assert total.download() == x.sum()
    np.testing.assert_array_equal(np.sort(tickets.download()), np.arange(x.size))


def test_a_thread_may_wait_on_an_atomic_for_a_later_one(dev, libraries):
    out = dev.zeros(64, np.int32)
    libraries.kernel("wait_for_last")(out, grid=1, block=64)
    assert out.download().tolist() == [5] * 64


def test_complex_numbers(dev, libraries, rng):
    z, rows = rng.standard_normal(128).view(np.complex128), dev.zeros((2, 64), np.complex128)
    libraries.kernel("complex_numbers")(rows, dev.upload(z), grid=1, block=64)
    expected = [np.exp(z) / np.sqrt(z) * abs(z), np.log(z) / z.conj()]
    np.testing.assert_allclose(rows.download(), expected, rtol=1e-13)


def test_bits_limits_and_the_devices_own_branch(dev, libraries):
    out = dev.zeros(7, np.uint32)
    libraries.kernel("odds_and_ends")(out, 0x00F0_0110, grid=1, block=1)
    assert out.download().tolist() == [6, 8, 4, 0x0022_001E, 0x0100_0000, 65535, 1]


def test_a_barrier_of_libcudacxx_holds_every_thread(dev, libraries):
    x = dev.upload(np.arange(192, dtype=np.int32))
    libraries.kernel("reverse")(x, grid=1, block=192)
    assert x.download().tolist() == list(range(192))[::-1]
