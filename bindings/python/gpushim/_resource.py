"""Lifetimes: close(), `with`, and release on collection."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import c_uint64
from functools import partial
from operator import attrgetter
from types import MethodType
from typing import TYPE_CHECKING, ClassVar, Generic, NoReturn, TypeVar

from ._errors import ArgumentTypeError, ClosedError
from ._library import declare_unconverted
from ._raw import gsh_python_release

if TYPE_CHECKING:
    from ._device import Device

ClosableT = TypeVar("ClosableT", bound="Closable")


class Closable:
    """A context manager that calls close()."""

    __slots__ = ("__weakref__",)

    def close(self) -> None:
        """Does nothing: this object lives as long as the process."""

    def __enter__(self: ClosableT) -> ClosableT:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class DeviceObject(Closable):
    """What stands for a C handle on one device."""

    __slots__ = ("_device", "_handle")

    _device: Device
    _handle: int  # 0 once closed

    @property
    def device(self) -> Device:
        """The device that it belongs to."""
        return self._device

    @property
    def handle(self) -> int:
        """The id of the C handle, for use with the C API. It still belongs to this object."""
        return self._handle or self._refuse_closed()

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return not self._handle

    def __reduce__(self) -> NoReturn:
        raise ArgumentTypeError(
            f"a gpushim {type(self).__name__} owns a handle, so the pickle and copy modules cannot "
            "duplicate it; download() any data instead"
        )

    def _refuse_closed(self) -> NoReturn:
        raise ClosedError(f"this {type(self).__name__} has been closed")

    def _describe(self, *details: str) -> str:
        state = "closed " if self.closed else ""
        what = " ".join([type(self).__name__, *details])
        return f"<{state}gpushim.{what} on {self._device.id}>"


class Resource(DeviceObject):
    """The sole owner of its handle."""

    __slots__ = ("_finalize",)

    _release: ClassVar[Callable[..., int]]

    def __init__(self, handle: int, device: Device) -> None:
        self._finalize = MethodType(gsh_python_release, handle)
        self._handle = handle
        self._device = device

    def close(self) -> None:
        """Releases the object, if it is still open. What was made from it stays usable."""
        handle, self._handle = self._handle, 0
        if handle:
            type(self)._release(handle)

    # Python drops an exception that is raised in a finalizer, a KeyboardInterrupt too, and raises
    # that only in Python code. So this runs none: it finds the C call that __init__ has bound.
    __del__ = property(attrgetter("_finalize"))


class SharedHandle(c_uint64):
    """A handle that is released with the last reference to it. Its finalizer too is all C."""

    __slots__ = ()
    __del__ = property(partial(MethodType, declare_unconverted("gsh_python_release")))


class closed_on_error(Generic[ClosableT]):
    """Keeps a half-made object from living on in an exception's traceback."""

    __slots__ = ("_resource",)

    def __init__(self, resource: ClosableT) -> None:
        self._resource = resource

    def __enter__(self) -> ClosableT:
        return self._resource

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if kind is not None:
            self._resource.close()
