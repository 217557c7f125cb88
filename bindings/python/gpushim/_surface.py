"""Surfaces: kernels' reads and writes of an Array."""

from __future__ import annotations

from typing import NoReturn

from . import _raw as raw
from ._array import Array
from ._calls import read_handle
from ._errors import ArgumentTypeError
from ._resource import Resource


class Surface(Resource):
    """An argument for a cudaSurfaceObject_t or gsh::surface parameter, from `Array.surface`."""

    __slots__ = ()
    _release = raw.gsh_surface_release

    @property
    def array(self) -> Array:
        """The storage, as a new Array that can be closed without harm to the surface."""
        return Array(read_handle(raw.gsh_surface_get_array, self.handle), self._device)

    @property
    def ptr(self) -> int:
        """The cudaSurfaceObject_t, for a kernel of the surface's device."""
        return read_handle(raw.gsh_surface_get_native, self.handle)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise ArgumentTypeError("a Surface is not data; call its array.download()")

    def __repr__(self) -> str:
        return self._describe()
