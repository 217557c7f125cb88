"""Work that gpushim cannot see, on a real or a simulated GPU, and libraries that queue it."""

import ctypes
import gc
import sys
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint64, c_void_p
from functools import cache
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest

import gpushim as gs
import simulated
from peers import BRIEF_CYCLES, HELD_CYCLES, SPIN, import_cupy, ordinal

PER_THREAD = 2


def require_gpu():
    if gs.device().kind == "cpu":
        pytest.skip("needs a real or simulated GPU", allow_module_level=True)


@cache
def driver():
    return ctypes.CDLL("libcuda.so.1")


def call_driver(dev, name, *arguments):
    dev.make_current()
    code = driver()[name](*arguments)
    assert code == 0, f"{name} gave {code}"


def copy_unseen(dev, stream, target, source, nbytes):
    """Queues a copy between two addresses on a native stream."""
    if simulated.IS_SIMULATED:
        simulated.copy(ordinal(dev), stream, target, source, nbytes)
    else:
        ends = c_uint64(target), c_uint64(source)
        call_driver(dev, "cuMemcpyAsync", *ends, c_size_t(nbytes), c_void_p(stream))


def wait_unseen(dev, stream):
    if simulated.IS_SIMULATED:
        simulated.synchronize(ordinal(dev), stream)
    else:
        call_driver(dev, "cuStreamSynchronize", c_void_p(stream))


def host_array(pinned):
    """Gives a pinned Buffer's memory with no wait, and without keeping it."""
    memory = (ctypes.c_char * pinned.nbytes).from_address(pinned.ptr)
    return np.frombuffer(memory, pinned.dtype).reshape(pinned.shape)


class Delay:
    """Holds streams back, as the simulated GPUs do by themselves.

    A brief delay ends unasked, for a test in which something must wait. A held one lasts until the
    scenario is over, so that a control does not depend on speed.
    """

    def __init__(self, dev):
        self.dev, self.cycles = dev, 0
        self.flag = dev.zeros(1, np.int32, "pinned")
        self.finish = host_array(self.flag)
        if not simulated.IS_SIMULATED:
            self.spin = dev.compile(SPIN).kernel("spin")

    def __call__(self, stream):
        """Takes a native stream."""
        if self.cycles:
            values = c_uint64(self.flag.ptr), c_uint64(self.cycles)
            arguments = (c_void_p * 2)(*map(ctypes.addressof, values))
            shape = 1, 1, 1, 1, 1, 1, 0
            kernel, stream = c_void_p(self.spin.ptr), c_void_p(stream)
            call_driver(self.dev, "cuLaunchKernel", kernel, *shape, stream, arguments, None)

    def run(self, scenario, *, held=False):
        """Rehearses first, since loading a kernel or growing a pool can wait for the device."""
        delays = [0] if simulated.IS_SIMULATED else [0, HELD_CYCLES if held else BRIEF_CYCLES // 4]
        for self.cycles in delays:
            result = None
            self.dev.synchronize()
            self.finish[0] = 0
            gc.disable()  # collecting an exported Buffer would wait for the device
            try:
                result = scenario()
            finally:
                gc.enable()
                self.finish[0] = 1
                self.dev.synchronize()
        return result


class Capture:
    """Another library's capture of a native stream, in the strictest mode, and then its graph."""

    def __init__(self, dev, stream):
        self.dev, self.stream = dev, stream

    def __enter__(self):
        if simulated.IS_SIMULATED:
            simulated.begin_capture(ordinal(self.dev), self.stream)
        else:
            call_driver(self.dev, "cuStreamBeginCapture_v2", c_void_p(self.stream), 0)
        return self

    def __exit__(self, *exception):
        if simulated.IS_SIMULATED:
            self.graph = simulated.end_capture(ordinal(self.dev), self.stream)
        else:
            self.graph = c_void_p()
            driver().cuStreamEndCapture(c_void_p(self.stream), byref(self.graph))
        assert exception[0] or self.graph, "the capture was broken"

    def run_once(self):
        """Runs the graph, waits for it, and destroys it."""
        self.launch_once()
        wait_unseen(self.dev, self.stream)

    def launch_once(self, delay=lambda stream: None):
        """Queues the graph, which is gone once it has run."""
        if simulated.IS_SIMULATED:
            simulated.run_graph(ordinal(self.dev), self.stream, self.graph)
        else:
            runnable = c_void_p()
            call_driver(
                self.dev, "cuGraphInstantiateWithFlags", byref(runnable), self.graph, c_uint64(0)
            )
            call_driver(self.dev, "cuGraphDestroy", self.graph)
            delay(self.stream)
            call_driver(self.dev, "cuGraphLaunch", runnable, c_void_p(self.stream))
            call_driver(self.dev, "cuGraphExecDestroy", runnable)


class InterfaceLibrary:
    """A library whose arrays name its current stream in their array interface."""

    def __init__(self, dev):
        self.dev, self.current = dev, 0
        library = self

        class Array:
            def __init__(self, memory):
                self.memory, self.entries = memory, memory.__cuda_array_interface__

            @property
            def __cuda_array_interface__(self):
                return {**self.entries, "stream": library.current or 1}

        self.array_type = Array

    def array(self, host):
        """Gives a new array of the library, and its address."""
        memory = self.dev.upload(host)
        return self.array_type(memory), memory.ptr

    @contextmanager
    def using(self, stream):
        self.current = stream.ptr
        try:
            yield
        finally:
            self.current = 0


class ImitatedLibrary(InterfaceLibrary):
    """Stands in for CuPy or PyTorch, with as much of it as gpushim uses."""

    def __init__(self, dev, name, monkeypatch, *, gives_capsules=True):
        super().__init__(dev)

        class Array:
            def __init__(self, memory):
                self.memory = memory
                self.__cuda_array_interface__ = {**memory.__cuda_array_interface__, "stream": None}

            def __dlpack_device__(self):
                return self.memory.__dlpack_device__()

            def __dlpack__(self, *, stream, max_version):
                assert stream == -1
                if not gives_capsules:
                    raise BufferError("the tensor is not on the current device")
                return self.memory.__dlpack__(stream=-1, max_version=max_version)

        def current(number):
            native = self.current if number == ordinal(dev) else 0
            return SimpleNamespace(ptr=native, cuda_stream=native)

        module = ModuleType(name)
        module.ndarray = module.Tensor = self.array_type = Array
        module.cuda = SimpleNamespace(
            get_current_stream=current, current_stream=current, is_initialized=lambda: True
        )
        monkeypatch.setitem(sys.modules, name, module)

    def take(self, buf):
        return buf.__dlpack__(stream=self.current or 1)


class CuPy:
    def __init__(self, dev):
        self.cupy = import_cupy(dev)

    def array(self, host):
        array = self.cupy.asarray(host)
        return array, array.data.ptr

    def take(self, buf):
        return self.cupy.asarray(buf)

    def using(self, stream):
        return self.cupy.cuda.Stream.from_external(stream)


class PyTorch:
    def __init__(self, dev):
        self.torch, self.dev = pytest.importorskip("torch", minversion="2.11"), dev
        self.torch.cuda.set_device(ordinal(dev))

    def array(self, host):
        tensor = self.torch.tensor(host, device=self.dev.id)
        return tensor, tensor.data_ptr()

    def take(self, buf):
        return self.torch.from_dlpack(buf)

    def using(self, stream):
        return self.torch.cuda.stream(self.torch.cuda.ExternalStream(stream.ptr))


LIBRARIES = {
    "interface": lambda dev, patch: InterfaceLibrary(dev),
    "like-cupy": lambda dev, patch: ImitatedLibrary(dev, "cupy", patch),
    "like-torch-elsewhere": lambda dev, patch: ImitatedLibrary(
        dev, "torch", patch, gives_capsules=False
    ),
    "cupy": lambda dev, patch: CuPy(dev),
    "torch": lambda dev, patch: PyTorch(dev),
}

# How a library's memory reaches a call: as its array, as a Buffer that was wrapped around that
# earlier, or as a Buffer that it took earlier. An unknown library's taking tells nothing.
SHARINGS = [
    pytest.param(
        (name, how), id=f"{name}-{how}", marks=[pytest.mark.gpu] * (name in ("cupy", "torch"))
    )
    for name in LIBRARIES
    for how in ("array", "wrapped", "exported")
    if (name, how) != ("interface", "exported")
]


class Shared:
    """Memory that a library shares: `operand` for gpushim's calls, and `address` for its own."""

    def __init__(self, dev, sharing, monkeypatch, host):
        name, how = sharing
        self.library = LIBRARIES[name](dev, monkeypatch)
        if how == "exported":
            self.operand = dev.upload(host)
            self.theirs, self.address = self.library.take(self.operand), self.operand.ptr
        else:
            self.theirs, self.address = self.library.array(host)
            self.operand = gs.wrap(self.theirs) if how == "wrapped" else self.theirs
        dev.synchronize()
