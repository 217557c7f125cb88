"""cuRAND's generators follow their published recurrences, so both devices give the same numbers."""

import numpy as np
import pytest

SEED = 0x1234_5678_9ABC_DEF0
WORD = 2**32 - 1


@pytest.fixture(scope="module")
def generators(compile_with_nvidias):
    instances = ["words<curandStatePhilox4_32_10>", "words<curandStateXORWOW>"]
    with compile_with_nvidias("random.cu", instances=instances) as module:
        yield module


def philox(seed, subsequence, count):
    """Salmon, Moraes, Dror and Shaw (2011): Philox4x32 with ten rounds."""
    words = []
    for counter in range(-(-count // 4)):
        c, key = [counter, 0, subsequence, 0], [seed & WORD, seed >> 32]
        for _ in range(10):
            p, q = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
            c = [q >> 32 ^ c[1] ^ key[0], q & WORD, p >> 32 ^ c[3] ^ key[1], p & WORD]
            key = [key[0] + 0x9E3779B9 & WORD, key[1] + 0xBB67AE85 & WORD]
        words += c
    return words[:count]


def xorshift(v):
    t = v[0] ^ v[0] >> 2
    return [*v[1:], (v[4] ^ v[4] << 4 ^ t ^ t << 1) & WORD]


def as_bits(v):
    return np.unpackbits(np.array(v, "<u4").view(np.uint8), bitorder="little").astype(float)


def as_words(bits):
    return np.packbits(bits.astype(np.uint8), bitorder="little").view("<u4").tolist()


def xorwow(seed, subsequences, count):
    """Marsaglia (2003), seeded as cuRAND does it. Subsequences are 2**67 steps apart."""
    a = 1099087573 * (seed & WORD ^ 0xAAD26B49) & WORD
    b = 2591861531 * (seed >> 32 ^ 0xF7DCEFDD) & WORD
    start = [123456789 + a & WORD, 362436069 ^ a, 521288629 + b & WORD, 88675123 ^ b]
    start.append(5783321 + a & WORD)
    jump = np.array([as_bits(xorshift(as_words(unit))) for unit in np.eye(160)])
    for _ in range(67):
        jump = jump @ jump % 2
    rows = np.zeros((subsequences, count), np.uint32)
    for row in rows:
        v, start = start, as_words(as_bits(start) @ jump % 2)
        for i in range(count):
            v = xorshift(v)
            row[i] = v[4] + 6615241 + a + b + 362437 * (i + 1) & WORD
    return rows


def test_philox(dev, generators):
    rows = dev.zeros((5, 8), np.uint32)
    generators.kernel("words<curandStatePhilox4_32_10>")(rows, SEED, 6, grid=1, block=5)
    assert rows.download().tolist() == [philox(SEED, t, 14)[6:] for t in range(5)]


def test_xorwow(dev, generators):
    rows = dev.zeros((6, 8), np.uint32)
    generators.kernel("words<curandStateXORWOW>")(rows, SEED, 100, grid=1, block=6)
    np.testing.assert_array_equal(rows.download(), xorwow(SEED, 6, 108)[:, 100:])


def test_mrg32k3a(dev, generators):
    """L'Ecuyer (1999). Subsequences are 2**76 steps apart."""
    parts = []
    for modulus, weights in [
        (2**32 - 209, [-810728, 1403580, 0]),
        (2**32 - 22853, [-1370589, 0, 527612]),
    ]:
        jump = step = np.array([[0, 1, 0], [0, 0, 1], weights], object)
        for _ in range(76):
            jump = jump @ jump % modulus
        start, values = np.full(3, 12345, object), []
        for _ in range(3):
            state, start = start, jump @ start % modulus
            values += [(state := step @ state % modulus)[2] for _ in range(8)]
        parts.append(np.array(values, np.int64))
    rows = dev.zeros(24, np.float64)
    generators.kernel("mrg_uniform")(rows, grid=1, block=3)
    expected = (parts[0] - parts[1]) % (2**32 - 209)
    np.testing.assert_array_equal(np.rint(rows.download() * (2**32 - 209)), expected)


def test_uniform_and_normal_floats(dev, generators):
    rows = dev.zeros((64, 8), np.float32)
    generators.kernel("floats")(rows, SEED, grid=1, block=64)
    words = np.array([philox(SEED, t, 8) for t in range(64)], np.uint32)
    u = words.astype(np.float32) * np.float32(2**-32) + np.float32(2**-33)
    np.testing.assert_array_equal(rows.download()[:, :4], u[:, :4])
    radius, angle = (
        np.sqrt(-2 * np.log(u[:, 4::2], dtype=float)),
        2 * np.pi * u[:, 5::2].astype(float),
    )
    # A GPU's fast sine is good to about 1e-6, and the radius is below 5.
    np.testing.assert_allclose(rows.download()[:, 4::2], radius * np.sin(angle), atol=1e-5)
    np.testing.assert_allclose(rows.download()[:, 5::2], radius * np.cos(angle), atol=1e-5)


@pytest.mark.parametrize("mean", [3.0, 500.0, 1e5])
def test_poisson_counts_have_their_mean_and_variance(dev, generators, mean):
    out = dev.zeros(16384, np.uint32)
    generators.kernel("counts")(out, mean, grid=128, block=128)
    counts = out.download()
    assert abs(counts.mean() - mean) < 4 * np.sqrt(mean / counts.size)
    assert counts.var() == pytest.approx(mean, rel=0.05)
