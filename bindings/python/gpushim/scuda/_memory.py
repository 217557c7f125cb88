"""Blocks of device memory, found by address, and copies of raw bytes."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import chain
from operator import attrgetter, methodcaller
from types import SimpleNamespace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import _raw as raw
from .._buffer import Buffer
from .._device import Device, _device_for
from .._errors import ArgumentError
from ._arguments import Pointer, check_room

if TYPE_CHECKING:
    from numpy.typing import NDArray

_CUDA_ALIGNMENT = 256


class GpuMemory:
    """`nbytes` of device memory at `gptr`, a c_void_p. Freeing the block makes `gptr` null."""

    def __init__(self, gptr: ctypes.c_void_p, nbytes: int) -> None:
        self.gptr = gptr
        self.nbytes = nbytes

    def __repr__(self) -> str:
        return f"GpuMemory({self.gptr!r}, {self.nbytes})"


# For each block's address, the calls that free it, none of which runs Python code.
_Cleanups = dict[int, tuple[Callable[[], object], ...]]


class Owner:
    """Frees the blocks that were allocated for it, when it is collected."""

    def __init__(self) -> None:
        self.cleanups: _Cleanups = {}
        # Each step is lazy, so the dict is read only by the finalizer.
        calls = chain.from_iterable(chain.from_iterable(map(list, [self.cleanups.values()])))
        self._finalize: Callable[[], object] = partial(list, map(methodcaller("__call__"), calls))

    def free_all(self) -> None:
        for address in list(self.cleanups):
            _release(address)

    __del__ = property(attrgetter("_finalize"))  # as for a Resource


class _Block(NamedTuple):
    start: int
    buffer: Buffer
    memory: GpuMemory
    cleanups: _Cleanups  # its owner's


# An address means the same to every Scuda. There is no lock, because a finalizer may free blocks
# at any moment; each use is one atomic dict operation.
_blocks: dict[int, _Block] = {}


def allocate(device: Device, nbytes: int, owner: Owner) -> GpuMemory:
    memory = GpuMemory(ctypes.c_void_p(), nbytes)
    if nbytes:
        # These programs may hand the address to MPI, which can need cudaMalloc's memory.
        buffer = device.empty(nbytes, np.uint8, "plain", label="scuda")
        memory.gptr.value = start = buffer.ptr
        _blocks[start] = _Block(start, buffer, memory, owner.cleanups)
        owner.cleanups[start] = (
            partial(setattr, memory.gptr, "value", None),
            partial(_blocks.pop, start, None),
        )
    return memory


def free(address: int) -> None:
    if address and not _release(address):
        raise ArgumentError(f"{address:#x} is not the start of a block from alloc or cudaMalloc")


def _release(address: int) -> bool:
    block = _blocks.pop(address, None)
    if block is not None:
        block.cleanups.pop(address, None)
        block.memory.gptr.value = None
        block.buffer.close()
    return block is not None


class End(NamedTuple):
    """One end of a copy. `on_device` is None where the address is to decide."""

    pointer: Pointer
    on_device: bool | None


def copy(device: Device, target: End, source: End, nbytes: int) -> None:
    """Copies raw bytes, and has finished with both ends on return."""
    if not nbytes:
        return
    target.pointer.check(nbytes, "the target", output=True)
    source.pointer.check(nbytes, "the source", output=False)
    with ExitStack() as views:
        to = _resolve(device, target, nbytes, "the target", views)
        origin = _resolve(device, source, nbytes, "the source", views)
        if isinstance(to, Buffer):
            to.copy_from(origin)
            if isinstance(origin, Buffer):
                to.device.default_stream.synchronize()
        elif isinstance(origin, Buffer):
            origin.download(to)
        else:
            ctypes.memmove(target.pointer.address, source.pointer.address, nbytes)


def _resolve(
    device: Device, end: End, nbytes: int, what: str, views: ExitStack
) -> Buffer | NDArray[np.uint8]:
    address = end.pointer.address
    if end.pointer.room is not None:
        if end.on_device:
            raise ArgumentError(f"{what} is a host object, but the kind says that it is a device's")
        return _host_bytes(address, nbytes)
    if block := _find_block(address, nbytes):
        if end.on_device is False:
            raise ArgumentError(f"{what} is device memory, but the kind says that it is the host's")
        offset = address - block.start
        if offset < 0:
            raise ArgumentError(f"{what} starts {-offset} bytes before a block", "GSH_OUT_OF_RANGE")
        check_room(nbytes, block.buffer.size - offset, what)
        return views.enter_context(block.buffer[offset : offset + nbytes])
    # Whatever the kind says, the host must not touch an address that may be a GPU's.
    gpu = _find_gpu(address) if device.kind == "cuda" else None
    if gpu or end.on_device:
        return views.enter_context((gpu or device).from_pointer(address, (nbytes,), np.uint8))
    return _host_bytes(address, nbytes)


def _find_block(address: int, nbytes: int) -> _Block | None:
    """Finds the block that holds `address`, or else one that the range runs into or out of."""
    if block := _blocks.get(address):
        return block
    near = None
    for block in _blocks.copy().values():
        size = block.buffer.size
        if block.start <= address < block.start + size:
            return block
        # Where a GPU's block ends on a boundary, another library's memory can start.
        padded = size % _CUDA_ALIGNMENT or block.buffer.device.kind == "cpu"
        if address < block.start < address + nbytes or (padded and address == block.start + size):
            near = block
    return near


def _find_gpu(address: int) -> Device | None:
    handle = ctypes.c_uint64()
    return None if raw.gsh_pointer_get_device(address, handle) else _device_for(handle.value)


def _host_bytes(address: int, nbytes: int) -> NDArray[np.uint8]:
    interface = {"version": 3, "shape": (nbytes,), "typestr": "|u1", "data": (address, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface))
