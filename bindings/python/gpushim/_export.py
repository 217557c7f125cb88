"""Lends a Buffer's memory to other libraries, by DLPack and the CUDA array interface."""

from __future__ import annotations

import ctypes
import numbers
from typing import TYPE_CHECKING, Any

from . import _cpython as cpython
from . import _raw as raw
from ._calls import check, read_pointer
from ._errors import ArgumentError, ExchangeError, NotSupportedError
from ._layout import as_integers
from ._sharing import share_with_any
from ._stream import StreamLike, stream_handle

if TYPE_CHECKING:
    from ._buffer import Buffer
    from ._device import Device

# DLPack's DLDeviceType.
DL_CPU, DL_CUDA, DL_CUDA_HOST, DL_CUDA_MANAGED = 1, 2, 3, 13

# How both protocols write CUDA's legacy default stream, and how DLPack says not to wait.
LEGACY_STREAM, NO_STREAM = 1, -1


def cuda_array_interface(buffer: Buffer) -> dict[str, Any]:
    check(raw.gsh_stream_wait_buffer(buffer.device.default_stream.handle, buffer.handle))
    share_with_any(buffer)
    return {
        "version": 3,
        "shape": buffer.shape,
        "typestr": buffer.dtype.str,
        "strides": None if buffer.contiguous else buffer.strides,
        "data": (buffer.ptr, buffer.readonly),
        "stream": LEGACY_STREAM,
    }


def dlpack_device(buffer: Buffer) -> tuple[int, int]:
    kind, number = ctypes.c_int32(), ctypes.c_int32()
    check(raw.gsh_dlpack_get_device(buffer.handle, kind, number))
    return kind.value, number.value


def dlpack(
    buffer: Buffer, stream: StreamLike, max_version: object, dl_device: object, copy: bool | None
) -> object:
    versioned = max_version is not None and _pair(max_version, "max_version")[0] >= 1
    flags = 0 if versioned else raw.GSH_DLPACK_UNVERSIONED
    own = dlpack_device(buffer)
    wanted = own if dl_device is None else _pair(dl_device, "dl_device")
    if (own[0], wanted) == (DL_CUDA_HOST, (DL_CPU, 0)) and not copy:
        flags |= raw.GSH_DLPACK_AS_CPU
    elif wanted != own or copy:
        if copy is not None and not copy:
            raise ExchangeError(
                f"a Buffer on DLPack device {own} cannot go to {wanted} with copy=False"
            )
        with _copy_to(buffer, wanted) as duplicate:
            # No consumer can keep its own order with a copy that it knows nothing of.
            if _is_no_stream(stream):
                duplicate._wait(duplicate.device.default_stream.handle)
            return _capsule(duplicate, stream, flags | raw.GSH_DLPACK_COPIED)
    return _capsule(buffer, stream, flags)


def _pair(given: object, what: str) -> tuple[int, ...]:
    pair = as_integers(given, what)
    if len(pair) != 2:
        raise ArgumentError(f"{what} must be two integers, not {given!r}")
    return pair


def _is_no_stream(stream: StreamLike) -> bool:
    return isinstance(stream, numbers.Integral) and int(stream) == NO_STREAM


def _copy_to(buffer: Buffer, dl_device: tuple[int, ...]) -> Buffer:
    source = buffer.device
    check(raw.gsh_stream_wait_buffer(source.default_stream.handle, buffer.handle))
    if dl_device[0] == DL_CUDA_HOST and source.kind == "cuda":
        return source.upload(buffer, memory="pinned")
    return device_from_dlpack(*dl_device).upload(buffer)


def device_from_dlpack(kind: int, number: int) -> Device:
    from ._device import device  # it imports this module

    if kind not in (DL_CPU, DL_CUDA):
        raise ExchangeError(f"DLPack device type {kind} is neither the CPU (1) nor CUDA (2)")
    return device("cpu" if kind == DL_CPU else f"cuda:{number}")


def _capsule(buffer: Buffer, stream: StreamLike, flags: int) -> object:
    if _is_no_stream(stream):
        stream, flags = None, flags | raw.GSH_DLPACK_NO_WAIT
    queue = stream_handle(stream, buffer.device)
    if not flags & raw.GSH_DLPACK_NO_WAIT and buffer._host_visible():
        buffer._wait()
    name, _ = cpython.CAPSULE_NAMES[flags & raw.GSH_DLPACK_UNVERSIONED]
    try:
        tensor = read_pointer(raw.gsh_dlpack_export, queue, buffer._view(), flags)
    except NotSupportedError as error:
        raise ExchangeError(str(error)) from None
    capsule = cpython.capsule_new(tensor, name, cpython.CAPSULE_DESTRUCTOR)
    share_with_any(buffer)
    return capsule
