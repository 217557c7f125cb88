"""Launches from Python. Each contender has its own loop, so no wrapper's call is timed with it."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import gpushim as gs
from harness import Unavailable, WrongResult, interleave
from results import Comparison
from rig import find_gpu, find_ordinal, find_program, import_cupy

N = 32
BATCH = 2000
ROUNDS = 31

Loop = Callable[[int], None]


def prepare() -> tuple[gs.Kernel, gs.Buffer, gs.Buffer]:
    gpu = find_gpu()
    module = gpu.load(find_program("axpy.fatbin"))
    axpy = module.kernel("axpy", "float *, const float *, float, int")
    return axpy, gpu.zeros(N, np.float32), gpu.upload(np.arange(N, dtype=np.float32))


def time_loop(loop: Loop) -> float:
    gpu = find_gpu()
    gpu.synchronize()
    start = time.perf_counter()
    loop(BATCH)
    gpu.synchronize()
    return (time.perf_counter() - start) / BATCH


def compare_loops(loops: dict[str, Loop], y: gs.Buffer) -> Comparison:
    for name, loop in loops.items():
        y.fill(1)
        loop(3)
        find_gpu().synchronize()
        if not np.array_equal(y.download(), 1 + 3 * 2 * np.arange(N)):
            raise WrongResult(f"{name} gave a wrong result")
    samplers = {name: partial(time_loop, loop) for name, loop in loops.items()}
    ours, theirs = interleave(samplers, ROUNDS)
    return Comparison(ours, [theirs])


def at_address(buffer: gs.Buffer) -> object:
    cupy = import_cupy()
    memory = cupy.cuda.UnownedMemory(buffer.ptr, buffer.nbytes, buffer, find_ordinal())
    return cupy.ndarray(buffer.shape, buffer.dtype, cupy.cuda.MemoryPointer(memory, 0))


def launch_checked(*, shared: bool) -> Comparison:
    """A launch on Buffers that CuPy has taken also asks it for its current stream."""
    cupy = import_cupy()
    axpy, y, x = prepare()
    raw_kernel = cupy.RawModule(path=str(find_program("axpy.fatbin"))).get_function("axpy")
    # Taken by bare address, they are not known to be shared.
    their_y, their_x = (cupy.asarray(each) if shared else at_address(each) for each in (y, x))
    a, n = np.float32(2), np.int32(N)

    def ours(count: int) -> None:
        for _ in range(count):
            axpy(y, x, 2.0, N, grid=1, block=N)

    def theirs(count: int) -> None:
        for _ in range(count):
            raw_kernel((1,), (N,), (their_y, their_x, a, n))

    return compare_loops({"gpushim": ours, "CuPy": theirs}, y)


def launch_bound() -> Comparison:
    ordinal = find_ordinal()
    try:
        from cuda.core import Device, LaunchConfig, ObjectCode, launch
    except ImportError as error:
        raise Unavailable(f"needs cuda.core: {error}") from error
    axpy, y, x = prepare()
    step = axpy.bind(y, x, 2.0, N, grid=1, block=N)
    device = Device(ordinal)
    device.set_current()
    code = ObjectCode.from_fatbin(find_program("axpy.fatbin").read_bytes())
    stream, config = device.default_stream, LaunchConfig(grid=1, block=N)
    kernel = code.get_kernel("axpy")
    their_y, their_x, a, n = y.ptr, x.ptr, np.float32(2), np.int32(N)

    def ours(count: int) -> None:
        for _ in range(count):
            step()

    def theirs(count: int) -> None:
        for _ in range(count):
            launch(stream, config, kernel, their_y, their_x, a, n)

    return compare_loops({"gpushim": ours, "cuda.core": theirs}, y)
