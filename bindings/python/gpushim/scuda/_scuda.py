"""The Scuda object: a chosen device, its memory, and CUDA's C functions by name."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np

from .. import _raw as raw
from .._calls import check
from .._device import Device, check_cuda, device, devices
from .._errors import ArgumentError, ArgumentTypeError, DeviceError, Error
from .._forks import cached_property
from .._resource import Closable
from . import _memory as memory
from ._arguments import (
    array_pointer,
    as_integer,
    as_output,
    as_pointer,
    as_size,
    check_room,
    referent,
)
from ._codes import Codes, code_of
from ._memory import End, GpuMemory
from ._structs import CudaDeviceProp, fill_properties

P = ParamSpec("P")

# Whether the target, and the source, is device memory.
_DIRECTIONS = {
    Codes.cudaMemcpyHostToHost: (False, False),
    Codes.cudaMemcpyHostToDevice: (True, False),
    Codes.cudaMemcpyDeviceToHost: (False, True),
    Codes.cudaMemcpyDeviceToDevice: (True, True),
    Codes.cudaMemcpyDefault: (None, None),
}

# The bare names are links that only a development package installs.
_VERSIONED = {
    "libcudart.so": ("libcudart.so.13", "libcudart.so.12"),
    "libcuda.so": ("libcuda.so.1",),
}

# CUDA 13 dropped the old name.
_RENAMED = {"cudaThreadSynchronize": "cudaDeviceSynchronize"}


def _returns_code(
    call: Callable[Concatenate[Scuda, P], int | None],
) -> Callable[Concatenate[Scuda, P], int]:
    """Turns a failure into CUDA's code. An argument of the wrong type raises, as in ctypes."""

    @wraps(call)
    def served(self: Scuda, /, *arguments: P.args, **keywords: P.kwargs) -> int:
        try:
            return call(self, *arguments, **keywords) or Codes.cudaSuccess
        except ArgumentTypeError:
            raise
        except Error as error:
            self.last_error = str(error)
            return code_of(error)

    return served


class Scuda(Codes, Closable):
    """The GPUs, with the first usable one chosen. It is false if there are none.

    The library names matter only to `cudart`, `cuda` and the calls that are passed on to them.
    """

    def __init__(
        self, libname_cudart: str = "libcudart.so", libname_cuda: str = "libcuda.so"
    ) -> None:
        self._libname_cudart, self._libname_cuda = libname_cudart, libname_cuda
        self._devices = _list_devices()
        self._owner = memory.Owner()
        self.device: int | None = None
        self.devprop = CudaDeviceProp()
        self.last_error = ""
        if ":" in _setting():
            self.use_device(self._devices.index(device()))
        else:
            self.use_first_valid_device()

    @staticmethod
    def has_cuda() -> bool:
        """Tells whether `Scuda()` would have a device to work on."""
        try:
            return bool(_list_devices())
        except Error:
            return False

    def __len__(self) -> int:
        """Counts the GPUs. Under GPUSHIM_DEVICE=cpu, the CPU is the one device."""
        return len(self._devices)

    def close(self) -> None:
        """Frees what is still allocated, as collecting the object does."""
        self._owner.free_all()

    def use_device(self, idx: int) -> int:
        """Chooses a device, also for the thread's own CUDA calls. Gives cudaSuccess, or raises."""
        try:
            self._choose(idx)
        except DeviceError as error:
            # Programs try devices in turn, and catch ValueError.
            raise ArgumentError(str(error), error.status) from None
        return self.cudaSuccess

    def use_first_valid_device(self) -> int | None:
        """Chooses the first usable device, and gives its number, or None if there is none."""
        for index in range(len(self)):
            if self.cudaSetDevice(index) == self.cudaSuccess:
                return index
        return None

    def download_device_properties(self) -> None:
        """Reads the chosen device's properties into `devprop` again."""
        fill_properties(self.devprop, self._chosen())

    def alloc(self, nbytes: int) -> GpuMemory:
        """Allocates a block, which lives until `free` or the end of this object."""
        return memory.allocate(self._chosen(), as_size(nbytes, "nbytes"), self._owner)

    def free(self, gmem: GpuMemory, do_remove: bool = True) -> None:
        """Frees a block, unless it is free already. `do_remove` makes no difference."""
        if not isinstance(gmem, GpuMemory):
            raise ArgumentTypeError(f"free takes a GpuMemory, not {type(gmem).__name__}")
        memory.free(as_pointer(gmem.gptr, "gptr").address)

    def memcpy(
        self, tgt: GpuMemory | np.ndarray[Any, Any], src: GpuMemory | np.ndarray[Any, Any]
    ) -> None:
        """Copies raw bytes: as many as the host array has, or as `src` has between two blocks."""
        if not (isinstance(tgt, GpuMemory) or isinstance(src, GpuMemory)):
            raise ArgumentTypeError(
                "memcpy does not copy host to host; one end must be a GpuMemory"
            )
        target, source = _as_end(tgt, "the target"), _as_end(src, "the source")
        nbytes = src.nbytes if isinstance(tgt, GpuMemory) else tgt.nbytes
        check_room(nbytes, tgt.nbytes, "the target")
        check_room(nbytes, src.nbytes, "the source")
        memory.copy(self._chosen(), target, source, nbytes)

    @_returns_code
    def cudaGetDeviceCount(self, count: object) -> None:
        """Stores the number of devices in a c_int, and gives CUDA's error code."""
        as_output(count, ctypes.c_int, "count").value = len(self)
        self._require_devices()

    @_returns_code
    def cudaSetDevice(self, index: object) -> None:
        """As `use_device`, but gives CUDA's error code instead of raising."""
        self._choose(index)

    @_returns_code
    def cudaGetDeviceProperties(self, prop: object, index: object) -> None:
        """Fills a CudaDeviceProp for the device of that number, and gives CUDA's error code."""
        target = referent(prop)
        if target is None:
            raise ArgumentError("prop is a null pointer")
        if not isinstance(target, CudaDeviceProp):
            raise ArgumentTypeError(f"prop must be a CudaDeviceProp, not {type(target).__name__}")
        fill_properties(target, self._devices[self._as_index(index)])

    @_returns_code
    def cudaMalloc(self, pointer: object, size: object) -> None:
        """Stores the address of `size` new bytes in a c_void_p, and gives CUDA's error code."""
        out = as_output(pointer, ctypes.c_void_p, "pointer")
        out.value = self.alloc(as_size(size, "size")).gptr.value

    @_returns_code
    def cudaFree(self, pointer: object) -> None:
        """Frees the block at an address, and gives CUDA's error code."""
        memory.free(as_pointer(pointer, "pointer").address)

    @_returns_code
    def cudaMemcpy(self, target: object, source: object, count: object, kind: object) -> int | None:
        """Copies `count` bytes in the direction that `kind` names, and gives CUDA's error code."""
        direction = _DIRECTIONS.get(as_integer(kind, "kind"))
        if direction is None:
            self.last_error = f"{kind} is not a cudaMemcpy kind"
            return self.cudaErrorInvalidMemcpyDirection
        to = End(as_pointer(target, "the target"), direction[0])
        origin = End(as_pointer(source, "the source"), direction[1])
        memory.copy(self._chosen(), to, origin, as_size(count, "count"))
        return None

    @cached_property
    def cudart(self) -> ctypes.CDLL | None:
        """The CUDA runtime library, or None if it does not load."""
        return _load(self._libname_cudart)

    @cached_property
    def cuda(self) -> ctypes.CDLL | None:
        """The CUDA driver library, or None if it does not load."""
        return _load(self._libname_cuda)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("cu") or name in ("cuda", "cudart"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        if name.startswith("cuda"):
            library, libname = self.cudart, self._libname_cudart
        else:
            library, libname = self.cuda, self._libname_cuda
        if library is None:
            raise AttributeError(f"gpushim does not serve {name}, and {libname} does not load")
        return getattr(library, _RENAMED.get(name, name))

    def _require_devices(self) -> None:
        if self._devices:
            return
        cause, status = "no GPU is visible", "GSH_NO_DEVICE"
        try:
            check_cuda()
        except Error as error:
            cause = str(error)
            status = error.status if isinstance(error, DeviceError) else status
        raise DeviceError(f"{cause}; for scuda to use the CPU, set GPUSHIM_DEVICE=cpu", status)

    def _as_index(self, given: object) -> int:
        index = as_integer(given, "a device's number")
        self._require_devices()
        if not 0 <= index < len(self):
            raise ArgumentError(
                f"there is no device {index}; the last is {len(self) - 1}", "GSH_NOT_FOUND"
            )
        return index

    def _choose(self, given: object) -> None:
        index = self._as_index(given)
        check(raw.gsh_device_make_current(self._devices[index].handle))
        self.device = index
        self.download_device_properties()

    def _chosen(self) -> Device:
        self._require_devices()
        if self.device is None:
            raise DeviceError(f"no device is usable: {self.last_error}", "GSH_DEVICE_UNUSABLE")
        return self._devices[self.device]


def _setting() -> str:
    return os.environ.get("GPUSHIM_DEVICE", "").strip()


def _list_devices() -> list[Device]:
    # This raises for a GPU that is present but unusable, which must not pass for no GPU.
    default = device()
    if default.kind == "cpu":
        return [default] if _setting() else []
    return [each for each in devices() if each.kind == "cuda"]


def _as_end(given: object, what: str) -> End:
    if isinstance(given, GpuMemory):
        return End(as_pointer(given.gptr, what), True)
    if isinstance(given, np.ndarray):
        return End(array_pointer(given, what), False)
    raise ArgumentTypeError(
        f"{what} must be a GpuMemory or a NumPy array, not {type(given).__name__}"
    )


def _load(libname: str) -> ctypes.CDLL | None:
    for name in (libname, *_VERSIONED.get(libname, ())):
        with suppress(OSError):
            return ctypes.CDLL(name)
    return None
