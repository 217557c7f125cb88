"""Sorting and searching more than 2^32 keys, which are made and checked on the device."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same

PERIOD, STEP = 65_521, 40_503

SOURCE = f"""
#define EACH(i, n)                                                           \\
    for (long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x; i < n; \\
         i += gridDim.x * (long long)blockDim.x)

extern "C" __global__ void scramble(unsigned short *keys, long long n) {{
    EACH(i, n) keys[i] = i * {STEP} % {PERIOD};
}}

extern "C" __global__ void check(const unsigned short *keys, long long n, const long long *starts,
                                 int *wrong) {{
    EACH(i, n) if (i < starts[keys[i]] || i >= starts[keys[i] + 1]) *wrong = 1;
}}
"""


def find_starts(count):
    """Gives the number of keys below each value. Each period holds every value once."""
    counts = np.zeros(2**16, np.int64)
    counts[:PERIOD] = count // PERIOD
    counts[np.arange(count % PERIOD) * STEP % PERIOD] += 1
    return np.append(0, np.cumsum(counts))


# The small count tests the test, where there is no GPU.
@pytest.mark.parametrize("count", [200_003, pytest.param(2**32 + 2**26 + 3, marks=pytest.mark.gpu)])
def test_every_key_reaches_its_place_and_is_found_there(dev, count):
    if dev.properties["total_memory"] < 5 * count:
        pytest.skip("the device is too small for the keys and their scratch")
    starts, launch = find_starts(count), {"threads": min(count, 1 << 22)}
    with dev.compile(SOURCE) as module, dev.empty(count, "uint16") as keys:

        def is_sorted():
            wrong = dev.zeros(1, "int32")
            module.kernel("check")(keys, count, dev.upload(starts), wrong, **launch)
            return wrong[0].item() == 0

        module.kernel("scramble")(keys, count, **launch)
        assert not is_sorted()
        gs.sort(keys, out=keys)
        assert is_sorted()

        values = np.arange(2**16, dtype="uint16")
        assert_same(gs.searchsorted(keys, values).download(), starts[:-1])
        enough_for_a_tree = np.broadcast_to(values, (1 + count // 2**23, 2**16))
        assert_same(gs.searchsorted(keys, enough_for_a_tree, "right")[-1].download(), starts[1:])
    dev.trim()


@pytest.mark.parametrize("count", [200_003, pytest.param(2**31 + 2**20, marks=pytest.mark.gpu)])
def test_argsort_gives_indices_past_31_bits(dev, count):
    if dev.properties["total_memory"] < 32 * count:
        pytest.skip("the device is too small for the indices and their scratch")
    with dev.zeros(count, "uint8") as keys:
        keys[1], keys[-3] = 2, 1
        with gs.argsort(keys) as order:
            assert order[:3].download().tolist() == [0, 2, 3]
            assert order[-5:].download().tolist() == [count - 4, count - 2, count - 1, count - 3, 1]
    dev.trim()
