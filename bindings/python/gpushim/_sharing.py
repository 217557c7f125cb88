"""Tells C how to ask other libraries for their streams, so that it can keep order with them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from itertools import repeat
from operator import attrgetter
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _cpython as cpython
from . import _raw as raw
from ._calls import check

if TYPE_CHECKING:
    from ._buffer import Buffer
    from ._device import Device

# Gives the cudaStream_t on which a library would now queue work.
StreamGetter = Callable[[], int]


def _cupy_getter(cupy: Any, ordinal: int) -> StreamGetter:
    # Each launch on shared memory asks, and this runs no Python frame.
    return map(attrgetter("ptr"), map(cupy.cuda.get_current_stream, repeat(ordinal))).__next__


def _torch_getter(torch: Any, ordinal: int) -> StreamGetter:
    # Asking would start its CUDA, which a build for the CPU lacks.
    cuda = torch.cuda
    return lambda: cuda.current_stream(ordinal).cuda_stream if cuda.is_initialized() else 0


class _Library(NamedTuple):
    array_type: str
    make_getter: Callable[[Any, int], StreamGetter]


# Those that have a current stream. None is imported here: its arrays exist only once it has been.
_LIBRARIES = {"cupy": _Library("ndarray", _cupy_getter), "torch": _Library("Tensor", _torch_getter)}


def library_getter(name: str, device: Device) -> StreamGetter:
    return _make_getter(sys.modules[name], device)


@cache
def _make_getter(module: ModuleType, device: Device) -> StreamGetter:
    ordinal = int(device.id.removeprefix("cuda:"))
    getter = _LIBRARIES[module.__name__].make_getter(module, ordinal)
    cpython.incref(getter)  # C may hold it for as long as the process lives
    return getter


def library_of(array: object) -> str | None:
    for name, library in _LIBRARIES.items():
        if isinstance(array, getattr(sys.modules.get(name), library.array_type, ())):
            return name
    return None


def share_with(buffer: Buffer, getter: StreamGetter) -> None:
    """The caller sees to it that `getter` lives as long as the memory."""
    check(raw.gsh_buffer_add_sharer(buffer.handle, cpython.STREAM_GETTER, id(getter)))


def share_with_any(buffer: Buffer) -> None:
    """For memory that goes out, since no protocol tells who takes it."""
    if buffer.device.kind != "cpu":
        for name in _LIBRARIES:
            if sys.modules.get(name):
                share_with(buffer, library_getter(name, buffer.device))
