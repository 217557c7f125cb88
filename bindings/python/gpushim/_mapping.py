"""Mappings: a Buffer's data as a NumPy array."""

from __future__ import annotations

import warnings
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._calls import check, read_handle, read_struct
from ._errors import ArgumentError, ClosedError
from ._resource import Resource
from ._stream import Event, Stream, StreamLike, as_stream
from ._waiting import wait as wait_until

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from ._buffer import Buffer

_ACCESS = {"r": raw.GSH_ACCESS_READ, "w": raw.GSH_ACCESS_WRITE, "rw": raw.GSH_ACCESS_READ_WRITE}

# Python hides a ResourceWarning, and code that works on the CPU loses data on a GPU.
_WARN_OF_LOST_WRITES = partial(
    warnings.warn, "a Mapping was dropped without unmap(), so writes may be lost", RuntimeWarning
)
_DO_NOTHING: Callable[[], object] = tuple


class _MappedMemory(Resource):
    """The base of a mapped array. Only collection releases it, so no array can dangle."""

    __slots__ = ("__array_interface__", "ready")
    _release = raw.gsh_mapping_release

    def __init__(self, buffer: Buffer, mode: str, stream: Stream, wait: bool) -> None:
        ready = None if wait else raw.gsh_event()
        if wait:
            buffer._wait(stream.handle)
        handle = read_handle(
            raw.gsh_mapping_create, stream.handle, buffer._view(), _ACCESS[mode], ready
        )
        super().__init__(handle, buffer.device)
        self.ready = None if ready is None else Event(ready.value, buffer.device)
        host = read_struct(raw.gsh_view, raw.gsh_mapping_get_view, self._handle)
        swapped = host.flags & raw.GSH_VIEW_BYTE_SWAPPED
        self.__array_interface__ = {
            "version": 3,
            "shape": buffer.shape,
            "typestr": (buffer.dtype if swapped else buffer.dtype.newbyteorder("=")).str,
            "strides": tuple(host.strides[: host.ndim]),
            # To NumPy a null pointer is not an address. With no elements, any other will do.
            "data": (host.host or id(self), mode == "r"),
        }

    def close(self) -> None:
        pass


class Mapping:
    """A Buffer's data on the host, from `Buffer.map`. `with` gives `array`, and then unmaps.

    Memory that the host can reach is mapped in place. Any other is copied, and copied back by
    `unmap` if the mode writes.
    """

    __slots__ = (
        "__weakref__",
        "_arrived",
        "_copied",
        "_finalize",
        "_mapped",
        "_mode",
        "_parts",
        "_stream",
    )

    def __init__(self, buffer: Buffer, mode: str, stream: StreamLike, wait: bool) -> None:
        self._mapped = False
        if not isinstance(mode, str) or mode not in _ACCESS:
            raise ArgumentError(f"mode must be 'r', 'w' or 'rw', not {mode!r}")
        self._mode = mode
        self._stream = as_stream(stream, buffer.device)
        self._copied = not buffer._host_visible()
        memory = _MappedMemory(buffer, mode, self._stream, wait)
        self._parts: tuple[_MappedMemory, NDArray[Any]] | None = memory, np.asarray(memory)
        self._arrived = wait
        self._mapped = True
        if mode != "r":
            self._finalize: Callable[[], object] = _WARN_OF_LOST_WRITES

    @property
    def ready(self) -> Event | None:
        """With `wait=False`, the event after which the data is there."""
        return self._open()[0].ready

    @property
    def array(self) -> NDArray[Any]:
        """The data, once it is there. The array stays safe to read for as long as it lives."""
        memory, array = self._open()
        if not self._arrived:
            ready = memory.ready
            (ready if ready and not ready.closed else self._stream.device).synchronize()
            self._arrived = True
        return array

    def unmap(self, wait: bool = True) -> Event | None:
        """Sends what was written to the Buffer. An array that is a copy becomes read-only.

        With `wait=False`, gives the event after which the Buffer has the data.
        """
        memory, stream = self._open()[0], self._queue()
        self._expect_mapped()
        done = None if wait else raw.gsh_event()
        if wait and self._copied and self._mode != "r":
            wait_until(raw.gsh_stream_poll, stream.handle)
        check(raw.gsh_mapping_unmap(stream.handle, memory.handle, done))
        self._end()
        return None if done is None else Event(done.value, stream.device)

    def close(self) -> None:
        """Unmaps if need be, and lets go of the array."""
        if self._mapped:
            self.unmap()
        self._parts = None

    def __enter__(self) -> NDArray[Any]:
        array = self.array
        self._expect_mapped()
        return array

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        if not self._mapped:
            return
        if error is not None and self._mode == "w":
            self._end()  # what the block did not get to write is garbage
        else:
            self.unmap()

    __del__ = property(attrgetter("_finalize"))  # as for a Resource

    def __repr__(self) -> str:
        state = "" if self._mapped else "unmapped "
        return f"<{state}gpushim.Mapping {self._mode!r} on {self._stream.device.id}>"

    def _open(self) -> tuple[_MappedMemory, NDArray[Any]]:
        if self._parts is None:
            raise ClosedError("this Mapping has been closed")
        return self._parts

    def _expect_mapped(self) -> None:
        if not self._mapped:
            raise ArgumentError("this Mapping has been unmapped already; call map() again")

    def _queue(self) -> Stream:
        """Gives the mapping's stream, or if that has been closed, the default one."""
        return self._stream.device.default_stream if self._stream.closed else self._stream

    def _end(self) -> None:
        self._mapped = False
        self._finalize = _DO_NOTHING
        if self._copied:
            self._open()[1].flags.writeable = False


def array_in_place(buffer: Buffer) -> NDArray[Any]:
    """Gives the memory of a host-visible Buffer, once the work on it is done."""
    axes = zip(buffer.shape, buffer.strides, strict=True)
    repeats = buffer.size > 0 and any(extent > 1 and stride == 0 for extent, stride in axes)
    mode = "r" if buffer.readonly or repeats else "rw"
    return np.asarray(_MappedMemory(buffer, mode, buffer.device.default_stream, wait=True))
