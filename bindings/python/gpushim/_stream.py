"""Streams, which are queues of work that runs in order, and events, which are points in them."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._calls import as_address, check, read_handle, read_pointer
from ._errors import ArgumentError, ArgumentTypeError, NotSupportedError
from ._resource import DeviceObject, Resource
from ._waiting import is_done, wait

if TYPE_CHECKING:
    from ._device import Device

# None, a Stream, or whatever `Device.adopt_stream` takes. Those share no type.
StreamLike = object

_NOT_STREAMS = "Event", "Buffer", "Memory", "Pointer", "Array", "Object", "Function", "Module"


class Event(Resource):
    """A point in a stream's work, from `Stream.record`."""

    __slots__ = ()
    _release = raw.gsh_event_release

    @property
    def ptr(self) -> int:
        """The cudaEvent_t, or 0 on the CPU."""
        return read_pointer(raw.gsh_event_get_native, self.handle)

    def query(self) -> bool:
        """Tells whether the work before the event is done, without waiting."""
        return is_done(raw.gsh_event_poll, self.handle)

    def synchronize(self, timeout: float | None = None) -> None:
        """Waits for the work before the event. After `timeout` seconds, raises WaitTimeoutError."""
        wait(raw.gsh_event_poll, self.handle, timeout, self)
        check(raw.gsh_event_synchronize(self.handle))

    def seconds_since(self, start: Event) -> float:
        """Waits for both events, and gives the time from `start` to this one."""
        if not isinstance(start, Event):
            raise ArgumentTypeError(f"start must be a gpushim.Event, not {type(start).__name__}")
        for event in (start, self):
            wait(raw.gsh_event_poll, event.handle)
        seconds = ctypes.c_double()
        check(raw.gsh_event_measure(start.handle, self.handle, seconds))
        return seconds.value

    def __repr__(self) -> str:
        return self._describe()


class Stream(Resource):
    """A queue of work on one device, from `Device.stream`, `adopt_stream` or `default_stream`."""

    __slots__ = ("_owner",)
    _release = raw.gsh_stream_release

    def __init__(self, handle: int, device: Device, owner: object = None) -> None:
        super().__init__(handle, device)
        self._owner = owner

    @property
    def ptr(self) -> int:
        """The cudaStream_t, which is 0 for a default stream and on the CPU."""
        return read_pointer(raw.gsh_stream_get_native, self.handle)

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.ptr

    def record(self) -> Event:
        """Gives an event that is done when the work queued so far is."""
        return Event(read_handle(raw.gsh_event_record, self.handle), self._device)

    def wait(self, event_or_stream: Event | StreamLike) -> None:
        """Makes work queued from now on wait for an event, or for a stream's work so far."""
        other = event_or_stream
        if isinstance(other, Event):
            if self._device.kind == "cpu":
                wait(raw.gsh_event_poll, other.handle)  # there it is the caller that waits
            check(raw.gsh_stream_wait_event(self.handle, other.handle))
            return
        stream = other if isinstance(other, Stream) else adopt_stream(self._device, other)
        with stream.record() as event:
            self.wait(event)

    def query(self) -> bool:
        """Tells whether all queued work is done, without waiting."""
        return is_done(raw.gsh_stream_poll, self.handle)

    def synchronize(self, timeout: float | None = None) -> None:
        """Waits for all queued work. After `timeout` seconds, raises WaitTimeoutError."""
        wait(raw.gsh_stream_poll, self.handle, timeout, self)
        check(raw.gsh_stream_synchronize(self.handle))

    def close(self) -> None:
        """Releases the stream, unless it is a default one. Queued work still runs."""
        super().close()
        self._owner = None

    def _is_captured(self) -> bool:
        status = raw.gsh_stream_poll(self.handle, 0, ctypes.c_int32()) if self.ptr else 0
        return bool(status == raw.GSH_CAPTURING)

    def __repr__(self) -> str:
        return self._describe()


class DefaultStream(Stream):
    """A stream that lives as long as the process."""

    __slots__ = ()

    def close(self) -> None:
        pass


def create_stream(device: Device, non_blocking: bool) -> Stream:
    flags = raw.GSH_STREAM_NON_BLOCKING if non_blocking else 0
    desc = raw.gsh_stream_desc(ctypes.sizeof(raw.gsh_stream_desc), flags)
    return Stream(read_handle(raw.gsh_stream_create, device.handle, desc), device)


def adopt_stream(device: Device, foreign: object) -> Stream:
    if type(foreign) is int and foreign == 0:  # what other libraries mostly work on
        return device.default_stream
    if isinstance(foreign, Stream):
        as_stream(foreign, device)
    handle = read_handle(raw.gsh_stream_adopt, device.handle, _native(foreign))
    default = device.default_stream
    return default if handle == default.handle else Stream(handle, device, foreign)


def _native(foreign: Any) -> int:
    """Finds the cudaStream_t in another library's stream."""
    kind = type(foreign).__name__
    if (protocol := getattr(foreign, "__cuda_stream__", None)) is not None:
        # The protocol's first form was an attribute.
        answer = protocol() if callable(protocol) else protocol
        if not isinstance(answer, tuple) or len(answer) != 2 or answer[0] != 0:
            raise NotSupportedError(f"__cuda_stream__ must give (0, address), not {answer!r}")
        foreign = answer[1]
    elif hasattr(foreign, "cuda_stream"):
        foreign = foreign.cuda_stream
    # Events, kernels and memory have a `ptr` too, and CUDA would crash on theirs.
    elif not isinstance(foreign, DeviceObject) and not kind.endswith(_NOT_STREAMS):
        foreign = getattr(foreign, "ptr", foreign)
    try:
        return as_address(foreign, "a stream")
    except ArgumentTypeError:
        raise ArgumentTypeError(
            f"expected a gpushim.Stream, another library's stream or its address, not {kind}"
        ) from None


def as_stream(stream: StreamLike, device: Device) -> Stream:
    """Resolves the `stream=` of a call that runs on `device`."""
    if stream is None:
        return device.default_stream
    if not isinstance(stream, Stream):
        return adopt_stream(device, stream)
    if stream.device is not device:
        raise ArgumentError(
            f"the stream belongs to {stream.device.id}, but this work runs on {device.id}",
            "GSH_WRONG_DEVICE",
        )
    return stream


class _AdoptedHandle(int):
    """The handle of a stream that was adopted for one call, and is released with this number."""

    stream: Stream


def stream_handle(stream: StreamLike, device: Device) -> int:
    """As `as_stream`, but gives the handle."""
    resolved = as_stream(stream, device)
    if stream is None or resolved is stream:
        return resolved.handle
    handle = _AdoptedHandle(resolved.handle)
    handle.stream = resolved
    return handle
