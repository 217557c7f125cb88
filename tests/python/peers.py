"""What the tests of CuPy, PyTorch, JAX and Numba share: views, protocols and a slow stream."""

from functools import cache, cached_property

import numpy as np
import pytest

from arrays import assert_same, random

# Each plane is a multiple of 256 bytes, since XLA assumes that its arrays are aligned.
HOST = random((3, 64, 5))
EMPTY_SHAPE = (3, 0, 5)

FORWARD_VIEWS = {
    "whole": lambda a: a,
    "planes": lambda a: a[1:],
    "strided": lambda a: a[:, 1::2, 1:4],
    "transposed": lambda a: a.T,
    "scalar": lambda a: a[1, 2, 3, ...],
}
VIEWS = {**FORWARD_VIEWS, "reversed": lambda a: a[::-1, :, ::-2]}

COUNT = 1024
STALE, FRESH = 1, 2


def ordinal(dev):
    return int(dev.id.removeprefix("cuda:"))


def import_cupy(dev):
    cupy = pytest.importorskip("cupy", minversion="14")
    cupy.cuda.Device(ordinal(dev)).use()
    return cupy


def layout_of(view, base):
    """Gives the address, shape and strides that NumPy's view has, for a HOST that is at `base`."""
    expected = VIEWS[view](HOST)
    return base + expected.ctypes.data - HOST.ctypes.data, expected.shape, expected.strides


def assert_is_view(buf, view, base):
    assert (buf.ptr, buf.shape, buf.strides) == layout_of(view, base)
    assert_same(buf.download(), VIEWS[view](HOST))


def read_only(buf):
    return buf.device.from_pointer(buf.ptr, buf.shape, buf.dtype, readonly=True, owner=buf)


class ViaDLPack:
    """Offers an array through DLPack alone. `forced` overrides the consumer's arguments."""

    def __init__(self, array, **forced):
        self.array, self.forced = array, forced

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**{**options, **self.forced})


class ViaInterface:
    """Offers an array through the CUDA array interface alone. `forced` overrides its entries."""

    def __init__(self, array, **forced):
        self.array = array
        self.__cuda_array_interface__ = {**array.__cuda_array_interface__, **forced}


PROTOCOLS = [pytest.param(ViaDLPack, id="dlpack"), pytest.param(ViaInterface, id="interface")]

SPIN = """
extern "C" __global__ void spin(const volatile int *finish, unsigned long long cycles) {
    unsigned long long start = clock64();
    while (!*finish && clock64() - start < cycles) {}
}
"""
# At 2 GHz, 50 ms and 2 s.
BRIEF_CYCLES, HELD_CYCLES = 10**8, 10**10


@cache
def compile_spin(cupy):
    return cupy.RawKernel(SPIN, "spin")


class SlowStream:
    """A CuPy stream, by default a non-blocking one, on which a kernel delays what follows it.

    A brief delay ends by itself, for tests in which something must wait. A held one lasts until
    the scenario is over, so that a test in which nothing may wait does not depend on speed; its
    limit only turns a hang into a failure.
    """

    def __init__(self, dev, stream=None):
        self.dev, self.cupy = dev, import_cupy(dev)
        self.theirs = self.cupy.cuda.Stream(non_blocking=True) if stream is None else stream
        self._finish = np.frombuffer(self.cupy.cuda.alloc_pinned_memory(4), np.int32, 1)
        self._cycles = 0

    @cached_property
    def ours(self):
        return self.dev.adopt_stream(self.theirs)

    @property
    def busy(self):
        return not self.theirs.done

    def delay(self):
        self._finish[0] = 0
        arguments = np.uint64(self._finish.ctypes.data), np.uint64(self._cycles)
        with self.theirs:
            compile_spin(self.cupy)((1,), (1,), arguments)

    def run(self, scenario, *, held=False):
        """Gives the result of a scenario that calls `delay`.

        It is first rehearsed with no delay, because loading a kernel or growing a pool can wait
        for the whole device, which would hide a race.
        """
        for self._cycles in 0, HELD_CYCLES if held else BRIEF_CYCLES:
            result = None
            self.dev.synchronize()
            try:
                result = scenario()
            finally:
                self._finish[0] = 1
                self.dev.synchronize()
        return result

    def race(self, fill, read, *, held=False):
        """Gives the values that `read()` sees while `fill(FRESH)`, on this stream, is delayed."""

        def scenario():
            fill(STALE)
            self.dev.synchronize()
            self.delay()
            fill(FRESH)
            return set(read().tolist())

        return self.run(scenario, held=held)

    def race_buffer(self, buf, read, *, held=False):
        return self.race(lambda value: buf.fill(value, stream=self.ours), read, held=held)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if "ours" in vars(self):
            self.ours.close()
