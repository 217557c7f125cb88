"""Modules: users' own kernels and variables, loaded from an image or compiled from source."""

from __future__ import annotations

import codecs
import ctypes
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._borrow import buffer_from_view
from ._buffer import Buffer, input_view
from ._calls import c_text, check, read_handle, read_pointer, read_struct, read_text
from ._dtypes import as_dtype
from ._errors import ArgumentError, ArgumentTypeError, NotFoundError
from ._kernel import Kernel
from ._layout import ShapeLike, resolve_reshape
from ._resource import Resource
from ._surface import Surface
from ._texture import Texture

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._device import Device

Texts = str | Iterable[str]
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MISFIT = "GSH_SHAPE_MISMATCH"


class Module(Resource):
    """Kernels and variables, from `Device.compile` or `load`. They stay usable once it closes."""

    __slots__ = ()
    _release = raw.gsh_module_release

    @property
    def kernels(self) -> list[str]:
        """The kernels' names, in alphabetical order. Overloads come with their parameter lists."""
        count = self._info().kernel_count
        return [read_text(raw.gsh_module_get_kernel_name, self.handle, i) for i in range(count)]

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return read_text(raw.gsh_module_get_log, self.handle)

    @property
    def compilations(self) -> int:
        """How often the compiler has run for it: 0 if it was loaded, or found in the cache."""
        return int(self._info().compilations)

    @property
    def ptr(self) -> int:
        """The CUmodule, or 0 on the CPU."""
        return read_pointer(raw.gsh_module_get_native, self.handle)

    def kernel(self, name: str, types: str | None = None) -> Kernel:
        """Finds a kernel by its name in the source. "scale<float>" is compiled on demand.

        `types` declares the parameters in C, as in "float *y, int n", where they cannot be known.
        """
        found = _text(name, "a kernel's name"), c_text(types, "types")
        return Kernel(read_handle(raw.gsh_kernel_find, self.handle, *found), self._device)

    def variable(
        self, name: str, dtype: DTypeLike | None = None, shape: ShapeLike | None = None
    ) -> Buffer:
        """Gives a Buffer over a `__device__` or `__constant__` variable.

        In compiled source, numbers and arrays of them have their own type and shape; anything else
        is a row of uint8. `dtype` and `shape` read the same bytes in another way.
        """
        encoded = _text(name, "a variable's name")
        view = read_struct(raw.gsh_view, raw.gsh_module_get_variable, self.handle, encoded)
        with buffer_from_view(view, self._device) as found:
            element = found.dtype if dtype is None else as_dtype(dtype)
            count, rest = divmod(found.nbytes, element.itemsize)
            what = f'variable "{name}" has {found.nbytes} bytes'
            if rest:
                raise ArgumentError(f"{what}, which is no whole number of {element}", _MISFIT)
            extents = found.shape if count == found.size else (count,)
            try:
                extents = extents if shape is None else resolve_reshape(extents, shape)
            except ArgumentError as error:
                raise ArgumentError(f"{what} of {element}: {error}", _MISFIT) from None
            handle = read_handle(raw.gsh_buffer_slice, found.handle, view.offset, found.nbytes)
            return Buffer(handle, self._device, extents, element, readonly=found.readonly)

    def bind_texture(self, name: str, texture: object) -> None:
        """Binds a `texture<>` reference for the launches that follow, and keeps `texture` alive.

        Its type, axes and read mode must be those that the source declares. A Buffer, or another
        library's GPU array, is read in place, with the declaration's channels and read mode.
        """
        target = self.handle, _text(name, "a reference's name")
        if isinstance(texture, Texture):
            check(raw.gsh_module_bind_texture(*target, texture.handle))
            return
        from ._wrap import as_foreign  # it imports this module

        data = texture if isinstance(texture, Buffer) else as_foreign(texture, None, self._device)
        if data is None:
            raise _refuse_binding(name, texture, "a Texture, from dev.texture, or a Buffer")
        check(raw.gsh_module_bind_view(*target, input_view(data)))

    def bind_surface(self, name: str, surface: Surface) -> None:
        """Binds a `surface<>` reference for the launches that follow, and keeps `surface` alive."""
        if not isinstance(surface, Surface):
            raise _refuse_binding(name, surface, "a Surface, from Array.surface")
        check(
            raw.gsh_module_bind_surface(
                self.handle, _text(name, "a reference's name"), surface.handle
            )
        )

    def unbind(self, name: str) -> None:
        """Lets go of the texture or surface that is bound to a reference, if any."""
        check(raw.gsh_module_unbind(self.handle, _text(name, "a reference's name")))

    def __repr__(self) -> str:
        return self._describe()

    def _info(self) -> raw.gsh_module_info:
        return read_struct(raw.gsh_module_info, raw.gsh_module_get_info, self.handle)


def _refuse_binding(name: str, given: object, wanted: str) -> ArgumentTypeError:
    return ArgumentTypeError(f'reference "{name}": got a {type(given).__name__}; pass {wanted}')


def load_module(device: Device, image: object) -> Module:
    if isinstance(image, str) and "\n" in image:
        image = _text(image, "the image")  # PTX, as a compiler gives it
    if isinstance(image, (bytes, bytearray, memoryview)):
        data = bytes(image)
        return Module(read_handle(raw.gsh_module_load, device.handle, data, len(data)), device)
    path = _path(image, "an image that is not bytes")
    return Module(read_handle(raw.gsh_module_load_file, device.handle, path), device)


def _absolute(folder: bytes) -> bytes:
    try:
        return os.path.abspath(folder)
    except FileNotFoundError:  # the working directory has gone, so nothing is found there anyway
        return folder


def compile_module(
    device: Device,
    source: object,
    options: Texts,
    include_dirs: Paths,
    headers: Mapping[str, str] | None,
    instances: Texts,
    file_name: object,
    checked: bool,
) -> Module:
    folders = _each(include_dirs, _path, "include_dirs")
    if isinstance(source, os.PathLike):
        path = _path(source, "the source")
        text = _read(path)
        folders.insert(0, os.path.dirname(path))
        file_name = source if file_name is None else file_name
    else:
        text = _text(source, "the source")
    headers = {} if headers is None else headers
    if not isinstance(headers, Mapping):
        raise ArgumentTypeError(f"headers must be a dict, not {type(headers).__name__}")

    desc = raw.gsh_compile_desc(ctypes.sizeof(raw.gsh_compile_desc))
    desc.file_name = None if file_name is None else _path(file_name, "file_name")
    desc.options, desc.option_count = _array(_each(options, _text, "options"))
    # A template instance may be compiled much later, from another working directory.
    desc.include_dirs, desc.include_dir_count = _array([_absolute(each) for each in folders])
    desc.header_names, desc.header_count = _array(_each(headers.keys(), _path, "headers"))
    desc.flags = raw.GSH_COMPILE_CHECK if checked else 0
    desc.header_texts, _ = _array(_each(headers.values(), _text, "headers"))
    desc.instances, desc.instance_count = _array(_each(instances, _text, "instances"))
    text = text.removeprefix(codecs.BOM_UTF8)
    return Module(read_handle(raw.gsh_module_compile, device.handle, text, desc), device)


def _read(path: bytes) -> bytes:
    try:
        with open(path, "rb") as file:
            return _without_zero(file.read(), f'"{os.fsdecode(path)}"')
    except OSError as error:
        raise NotFoundError(f'cannot read "{os.fsdecode(path)}": {error.strerror}') from None


def _text(given: object, what: str) -> bytes:
    if not isinstance(given, str):
        raise ArgumentTypeError(f"{what} must be a string, not {type(given).__name__}")
    return _without_zero(given.encode(errors="backslashreplace"), what)


def _path(given: object, what: str) -> bytes:
    if not isinstance(given, (str, os.PathLike)):
        raise ArgumentTypeError(f"{what} must be a string or a Path, not {type(given).__name__}")
    return _without_zero(os.fsencode(given), what)


def _without_zero(text: bytes, what: str) -> bytes:
    if b"\0" in text:
        raise ArgumentError(f"{what} holds a zero character, which C cannot carry")
    return text


def _each(given: object, encode: Callable[[object, str], bytes], what: str) -> list[bytes]:
    """Encodes a list, for which a lone item may stand."""
    if given is None:
        return []
    if isinstance(given, Mapping):
        hint = ', such as ["-DN=7"]' if what == "options" else ""
        raise ArgumentTypeError(f"{what} must be a list{hint}, not a {type(given).__name__}")
    items = (
        given if isinstance(given, Iterable) and not isinstance(given, (str, bytes)) else [given]
    )
    return [encode(item, f"an item of {what}") for item in items]


def _array(texts: list[bytes]) -> tuple[Any, int]:
    return (ctypes.c_char_p * len(texts))(*texts), len(texts)
