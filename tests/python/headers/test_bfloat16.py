"""bfloat16 rounds each exact result once, to the nearest and at a tie to the even."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

N = 512


@pytest.fixture(scope="module")
def kernels(dev):
    with dev.compile(Path(__file__).parents[2] / "kernels" / "bfloat16.cu") as module:
        yield module


def values(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32).astype(float)


def rounded(exact):
    step = Fraction(2) ** max(int(np.frexp(float(exact))[1]) - 8, -133)
    result = float(round(exact / step) * step)
    return result if abs(result) < 2.0**128 else np.copysign(np.inf, result)


def test_arithmetic(dev, kernels):
    rng = np.random.default_rng(5)
    bits = rng.integers(0, 0x7F80, (3, N), np.uint16)
    bits[:, : N // 2] = rng.integers(0x3E00, 0x4100, (3, N // 2))
    bits |= rng.integers(0, 2, (3, N), np.uint16) << 15
    # Products that are ties, which a term far below a double's last place decides.
    bits[:, :2] = [[0x3F88, 0x3F88], [0x3F88, 0x3F98], [0x0080, 0x8080]]
    rows = dev.zeros((5, N), np.uint16)
    kernels.kernel("arithmetic")(rows, dev.upload(bits), N, grid=N // 64, block=64)
    a, b, c = np.vectorize(Fraction)(values(bits))
    exact = [a + b, a * b, a * b + c, b - c, np.maximum(a, a[np.arange(N) ^ 1])]
    np.testing.assert_array_equal(values(rows.download()), np.vectorize(rounded)(exact))


def test_conversions(dev, kernels):
    rng = np.random.default_rng(6)
    bits = rng.integers(0, 0x7F80_0000, N, np.uint32) | rng.integers(0, 2, N, np.uint32) << 31
    bits[:5] = [0x3F80_8000, 0x3F81_8000, 0x7F7F_FFFF, 0x0000_8000, 0x0000_8001]
    whole = rng.integers(-(2**63), 2**63 - 1, N) >> rng.integers(0, 63, N)
    whole[:2] = [2**62 + 2**54 + 1, -(2**62 + 2**54 + 1)]
    x, rows, back = bits.view(np.float32), dev.zeros((3, N), np.uint16), dev.zeros(N, np.float32)
    inputs = dev.upload(x), dev.upload(whole)
    kernels.kernel("conversions")(rows, back, *inputs, N, grid=N // 64, block=64)
    nearest = [rounded(Fraction(each)) for each in x.tolist()]
    expected = [nearest, values(bits >> 16), [rounded(Fraction(each)) for each in whole.tolist()]]
    np.testing.assert_array_equal(values(rows.download()), expected)
    np.testing.assert_array_equal(back.download(), nearest)


def test_atomic_add_of_pairs(dev, kernels):
    totals = dev.zeros(2, np.uint16)
    kernels.kernel("count")(totals, grid=8, block=25)
    assert values(totals.download()).tolist() == [200, -400]
