"""Buffers over other libraries' arrays, by DLPack and the CUDA array interface."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from . import _cpython as cpython
from . import _raw as raw
from ._borrow import array_view, borrow, buffer_from_view, pointer_view
from ._buffer import Buffer
from ._calls import check, failure, read_handle
from ._device import Device, _device_for, device
from ._errors import ArgumentError, ArgumentTypeError, Error, ExchangeError
from ._export import DL_CPU, DL_CUDA, DL_CUDA_HOST, DL_CUDA_MANAGED, LEGACY_STREAM, NO_STREAM
from ._host import without_grad
from ._interface import INTERFACE, check_interface, interface_of, stream_of
from ._resource import closed_on_error
from ._sharing import library_getter, library_of, share_with, share_with_any
from ._stream import Stream, StreamLike, as_stream
from ._view import View

_DLPACK_VERSION = (1, 0)


class _Taker(NamedTuple):
    """The call that will use an array."""

    stream: StreamLike
    near: Device | None  # where it runs, if that is known
    is_operation: bool  # not `wrap` itself

    @property
    def gpu(self) -> Device | None:
        """Where memory that any GPU can use should land."""
        wanted = self.stream.device if isinstance(self.stream, Stream) else self.near
        return wanted if wanted and wanted.kind != "cpu" else None

    def stream_on(self, found: Device | None) -> Stream:
        """An empty array may have no address to tell its device by, and then suits any."""
        named = self.stream.device if isinstance(self.stream, Stream) else None
        found = found or named or self.near or device()
        # A copy's source need not be on the device whose stream does the work.
        elsewhere = self.is_operation and (found.kind == "cpu" or named not in (None, found))
        return as_stream(None if elsewhere else self.stream, found)

    def follow(self, buffer: Buffer) -> None:
        """An operation waits by itself, but the stream of `wrap` may get work that C never sees."""
        if not self.is_operation:
            stream = self.stream_on(buffer.device)
            check(raw.gsh_stream_wait_buffer(stream.handle, buffer.handle))


def wrap(obj: object, owner: object = None, *, stream: StreamLike = None) -> Buffer:
    """Gives a Buffer over another library's array, without a copy.

    `obj` speaks DLPack or `__cuda_array_interface__`, or is a DLPack capsule, that interface's
    dict, a NumPy array (for the CPU device) or a Buffer. It and `owner` stay alive while the memory
    is in use. Work on `stream`, or on any other, comes after the producer's work so far.
    JAX arrays, and PyTorch tensors that require grad, give read-only Buffers.
    """
    return _wrap(obj, owner, _Taker(stream, None, is_operation=False))


def as_foreign(given: Any, stream: StreamLike, near: Device | None) -> Buffer | None:
    """Wraps an operand of a call on `stream`, or gives None if NumPy can read it on the host."""
    if not _is_foreign(given):
        return None
    return _wrap(given, None, _Taker(stream, near, is_operation=True))


def _is_foreign(given: Any) -> bool:
    if hasattr(given, "__dlpack__") and not isinstance(given, np.ndarray):
        if not hasattr(given, "__array__"):
            return True
        with suppress(Exception):
            return int(given.__dlpack_device__()[0]) not in (DL_CPU, DL_CUDA_HOST)
    try:
        return interface_of(given) is not None
    except Exception:
        return True  # wrapping it will report what the producer has against it


def _wrap(obj: Any, owner: object, taker: _Taker) -> Buffer:
    if isinstance(obj, np.ndarray) and not _is_foreign(obj):
        return borrow(taker.stream_on(device("cpu")), array_view(obj), (obj, owner))
    if isinstance(obj, Mapping):
        return _from_interface(obj, (obj, owner), taker, readonly=False)
    if isinstance(obj, Buffer):
        stream = taker.stream_on(obj.device)
        check(raw.gsh_stream_wait_buffer(stream.handle, obj.handle))
        view = _with_owner(obj[...], owner, stream)
        if owner is not None:  # C takes it for other memory
            with closed_on_error(view):
                check(raw.gsh_buffer_copy_sharers(view.handle, obj.handle))
                share_with_any(view)  # `obj` may yet be exported
        return view
    if type(obj).__name__ == "PyCapsule":
        return _land_capsule(obj, owner, taker, readonly=False)
    try:
        return _from_producer(obj, owner, taker)
    except Error:
        raise
    except Exception as error:
        raise ExchangeError(f"this {type(obj).__name__} cannot be shared: {error}") from error


def _from_producer(obj: Any, owner: object, taker: _Taker) -> Buffer:
    obj, readonly = _prepare(obj)
    if isinstance(obj, np.ndarray) or not hasattr(obj, "__dlpack__"):
        return _from_interface_of(obj, owner, taker, readonly)
    if library := library_of(obj):
        kind, number = map(int, obj.__dlpack_device__())
        if kind in (DL_CUDA, DL_CUDA_MANAGED):
            return _from_library(obj, owner, taker, readonly, library, _gpu(number))
    elif not readonly and _names_its_stream(obj):
        return _from_interface_of(obj, owner, taker, readonly)
    # Here only DLPack orders the work of the producer's own streams.
    try:
        return _from_dlpack(obj, owner, taker, readonly)
    except Exception:
        with suppress(Exception):
            return _from_interface_of(obj, owner, taker, readonly)
        raise


@cache
def _gpu(number: int) -> Device:
    return device(f"cuda:{number}")


def _names_its_stream(obj: Any) -> bool:
    with suppress(Exception):
        return stream_of(obj) != 0
    return False


def _prepare(obj: Any) -> tuple[Any, bool]:
    """Gives the object to ask, and whether it is read-only in a way that no protocol tells."""
    for flag, remedy in (("is_conj", "resolve_conj"), ("is_neg", "resolve_neg")):
        if hasattr(obj, remedy) and getattr(obj, flag)():
            raise ExchangeError(f"this tensor's memory does not hold its values; call {remedy}()")
    if (detached := without_grad(obj)) is not obj:
        return detached, True  # autograd would not see a write
    return obj, type(obj).__module__.partition(".")[0] in ("jax", "jaxlib")


def _with_owner(buffer: Buffer, owner: object, stream: Stream) -> Buffer:
    if owner is None:
        return buffer
    view = pointer_view(buffer.ptr, buffer.shape, buffer.dtype, buffer.strides, buffer.readonly)
    return borrow(stream, view, (buffer, owner))


def _from_library(
    obj: Any, owner: object, taker: _Taker, readonly: bool, library: str, home: Device
) -> Buffer:
    """The library is not asked to order anything, since that could break its stream's capture."""
    getter = library_getter(library, home)
    producer = home.adopt_stream(getter())
    try:
        capsule = _ask_for_capsule(obj, stream=NO_STREAM)
    except Exception:
        # PyTorch gives no capsule for a tensor that is not on its current device.
        interface = None
        with suppress(Exception):
            interface = interface_of(obj)
        if interface is None:
            raise
        buffer = borrow(producer, _view_of(interface, readonly), (obj, owner))
    else:
        buffer = _take(capsule, owner, producer, readonly)
    with closed_on_error(buffer):
        taker.follow(buffer)
        share_with(buffer, getter)
    return buffer


def _from_dlpack(obj: Any, owner: object, taker: _Taker, readonly: bool) -> Buffer:
    kind, number = map(int, obj.__dlpack_device__())
    if kind not in (DL_CUDA, DL_CUDA_MANAGED):  # producers of host memory refuse any stream
        return _land_capsule(_ask_for_capsule(obj), owner, taker, readonly)
    # DLPack numbers managed memory 0, whichever GPU it is meant for.
    unplaced = kind == DL_CUDA_MANAGED and number == 0
    if unplaced and not taker.gpu and taker.stream is None:
        return _land_capsule(_ask_for_capsule(obj, stream=LEGACY_STREAM), owner, taker, readonly)
    stream = taker.stream_on(taker.gpu if unplaced else _gpu(number))
    if stream._is_captured():  # which a wait for the producer would break
        stream = stream.device.default_stream
    capsule = _ask_for_capsule(obj, stream=stream.ptr or LEGACY_STREAM)
    return _take(capsule, owner, stream, readonly)


def _ask_for_capsule(obj: Any, **request: int) -> object:
    try:
        return obj.__dlpack__(max_version=_DLPACK_VERSION, **request)
    except TypeError:
        return obj.__dlpack__(**request)  # it is older than DLPack 1.0


def _land(taker: _Taker, home: Device, attempt: Callable[[Device], Buffer]) -> Buffer:
    """Page-locked and managed memory goes where the taker works. C refuses that for any other."""
    if taker.gpu and taker.gpu is not home and home.kind != "cpu":
        with suppress(ArgumentError):
            return attempt(taker.gpu)
    return attempt(home)


def _land_capsule(capsule: object, owner: object, taker: _Taker, readonly: bool) -> Buffer:
    home = _device_for(read_handle(raw.gsh_dlpack_find_device, *_open(capsule)))
    return _land(taker, home, lambda at: _take(capsule, owner, taker.stream_on(at), readonly))


def _open(capsule: object) -> tuple[int, int]:
    """Gives the tensor's address and flags."""
    name = cpython.capsule_get_name(capsule)
    kinds = [flags for flags, names in cpython.CAPSULE_NAMES.items() if name in names]
    if not kinds:
        raise ArgumentTypeError(f"a capsule named {name!r} is not a DLPack tensor")
    flags = kinds[0]
    fresh, used = cpython.CAPSULE_NAMES[flags]
    if name == used:
        raise ExchangeError(
            "this DLPack capsule has been consumed already; ask its producer for another",
            "GSH_INVALID_ARGUMENT",
        )
    return cpython.capsule_get_pointer(capsule, fresh), flags


def _take(capsule: object, owner: object, stream: Stream, readonly: bool) -> Buffer:
    tensor, flags = _open(capsule)
    fresh, used = cpython.CAPSULE_NAMES[flags]
    queue, view = stream.handle, raw.gsh_view(ctypes.sizeof(raw.gsh_view))
    # Renamed first, so that an interrupt cannot leave the tensor with two owners.
    cpython.capsule_set_name(capsule, used)
    if status := raw.gsh_dlpack_import(queue, tensor, flags, view):
        cpython.capsule_set_name(capsule, fresh)
        raise failure(status)
    return _with_owner(buffer_from_view(view, stream.device, readonly), owner, stream)


def _from_interface_of(obj: Any, owner: object, taker: _Taker, readonly: bool) -> Buffer:
    interface = interface_of(obj)
    if interface is None:
        raise ArgumentTypeError(
            f"a {type(obj).__name__} has neither __dlpack__ nor {INTERFACE}, so it cannot be "
            "wrapped; upload() copies host data"
        )
    getter = partial(stream_of, obj)
    buffer = _from_interface(interface, (obj, owner, getter), taker, readonly)
    # A dict that was stored on the object may come to name a stream that is gone.
    if taker.is_operation or hasattr(type(obj), INTERFACE):
        with closed_on_error(buffer):
            share_with(buffer, getter)
    return buffer


def _view_of(interface: Any, readonly: bool) -> View:
    check_interface(interface)
    address, locked = interface["data"]
    shape, strides = interface["shape"], interface.get("strides")
    view = pointer_view(address or 0, shape, interface["typestr"], strides, readonly or locked)
    if 0 in shape:
        view.host = None
    return view


def _from_interface(interface: Any, owner: object, taker: _Taker, readonly: bool) -> Buffer:
    view = _view_of(interface, readonly)
    if 0 in interface["shape"]:
        return borrow(taker.stream_on(None), view, owner)
    home = _device_for(read_handle(raw.gsh_pointer_get_device, view.host))
    producer = interface.get("stream")

    def attempt(gpu: Device) -> Buffer:
        stream = taker.stream_on(gpu) if producer is None else gpu.adopt_stream(producer)
        with closed_on_error(borrow(stream, view, owner)) as buffer:
            taker.follow(buffer)
        return buffer

    return _land(taker, home, attempt)
