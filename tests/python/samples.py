"""Seeded values that lie where arithmetic goes wrong, and Buffers in random layouts."""

import math
import os
import random
from functools import cache

import numpy as np

SEED = int(os.environ.get("GPUSHIM_TEST_SEED", "0"))


def seeded(*names):
    return random.Random(repr((SEED, names)))


@cache
@np.errstate(all="ignore")
def edges(dtype):
    """The ends of a type and of those narrower, and what functions treat apart."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        ends = [2**n + step for n in (7, 8, 15, 16, 24, 31, 32, 53, 63, 64) for step in (-1, 0, 1)]
        sizes = [0, 1, 2, 3, 7, 8, 16, 31, 32, 63, 64, *ends]
        fitting = {n for size in sizes for n in (size, -size) if limits.min <= n <= limits.max}
        return np.array(sorted(fitting), dtype)
    limits = np.finfo(dtype)
    if dtype.kind == "c":
        parts = [0.0, -0.0, 1, -2.5, np.inf, np.nan, limits.max, limits.smallest_subnormal]
        return np.array([complex(re, im) for re in parts for im in parts], dtype)
    sizes = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 255.5, 65520, 2**31, 2**32 - 256, 2**63, np.inf]
    sizes += [limits.max, limits.tiny, limits.smallest_subnormal, 1 + limits.eps]
    return np.array([np.nan, *sizes, *(-np.float64(size) for size in sizes)], dtype)


@cache
@np.errstate(all="ignore")
def pool(dtype):
    """Mostly small numbers, so that a formula's values do not all end up as NaN or 0."""
    rng, dtype = np.random.default_rng(SEED), np.dtype(dtype)
    if dtype.kind == "b":
        return edges(dtype)
    if dtype.kind in "iu":
        anywhere = np.frombuffer(rng.bytes(500 * dtype.itemsize), dtype)
        small = rng.integers(-9 if dtype.kind == "i" else 0, 12, 1500).astype(dtype)
        return np.concatenate([small, anywhere, edges(dtype), edges(dtype)])
    reach = np.finfo(dtype).maxexp
    scales = np.exp2([*rng.uniform(-2, 4, 1500), *rng.uniform(-reach, reach, 200)])
    values = scales * rng.uniform(-1, 1, len(scales))
    if dtype.kind == "c":
        values = values + 1j * scales * rng.uniform(-1, 1, len(scales))
    return np.concatenate([values, rng.integers(-4, 9, 200), edges(dtype)]).astype(dtype)


def draw(rng, values, shape):
    picks = np.frombuffer(rng.randbytes(2 * math.prod(shape)), np.uint16) % len(values)
    return values[picks].reshape(shape)


class Placed:
    """Values as `buffer`, a random view of a larger Buffer, and in the same layout on the host."""

    def __init__(self, rng, dev, values):
        ndim, is_plain = values.ndim, rng.random() < 0.3
        order = (
            list(range(ndim)) if is_plain or rng.random() < 0.5 else rng.sample(range(ndim), ndim)
        )
        steps = [1 if is_plain else rng.choice([1, 1, 1, -1, 2, -3]) for _ in order]
        margins = [0 if is_plain else rng.choice([0, 0, 1, 4]) for _ in order]
        lengths = [values.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
        shape = [length + margin for length, margin in zip(lengths, margins, strict=True)]
        # An odd number of bytes, an element that spoils a wide load's alignment, or neither.
        skipped = rng.choice([0, 0, 0, 0, 0, values.itemsize, values.itemsize, 1])

        def arrange(memory):
            whole = memory[skipped:].view(values.dtype).reshape(shape)
            inner = whole[(*(slice(margin, None) for margin in margins), ...)]
            stepped = inner[(*(slice(None, None, step) for step in steps), ...)]
            return stepped.transpose([order.index(axis) for axis in range(ndim)])

        self._host_memory = np.full(skipped + math.prod(shape) * values.itemsize, 0x55, np.uint8)
        self.host = arrange(self._host_memory)
        self.host[...] = values
        self._memory = dev.upload(self._host_memory)
        self.buffer = arrange(self._memory)

    def fetch(self):
        """Gives the values, having checked that no byte between or beside them has changed."""
        self.host[...] = self.buffer.download()
        assert np.array_equal(self._memory.download(), self._host_memory)
        return self.host
