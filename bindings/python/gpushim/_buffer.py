"""Buffers: typed, strided linear memory on a device."""

from __future__ import annotations

from contextlib import suppress
from math import prod
from operator import methodcaller
from types import MethodType
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.lib.stride_tricks import as_strided

from . import _export as export
from . import _layout as layout
from . import _raw as raw
from ._calls import check, read_handle, read_pointer, read_struct
from ._dtypes import as_dtype, as_stored_dtype
from ._errors import ArgumentError, ArgumentTypeError, Error, WaitTimeoutError
from ._host import as_host, convert_slabs, empty_host, region
from ._layout import Shape, ShapeLike
from ._mapping import Mapping, array_in_place
from ._numbers import as_element
from ._resource import Resource
from ._sampling import Sampling
from ._stream import Stream, StreamLike, stream_handle
from ._tracking import MEMORY
from ._view import View, host_view, make_view
from ._waiting import wait

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import TypeAlias

    from numpy.typing import ArrayLike, DTypeLike, NDArray

    from ._device import Device
    from ._texture import Texture

    Operand: TypeAlias = "Buffer | NDArray[Any]"

# A NumPy array, a Buffer or another library's GPU array.
OutT = TypeVar("OutT")

_MEMORY_OF_A_COPY = {"imported": "pooled", "registered": "pinned"}


class Buffer(Resource):
    """An n-dimensional array in a device's memory, from `Device.upload`, `empty` or `wrap`.

    Indexing, `T`, `transpose` and `reshape` give views. The memory lives until the Buffer and all
    its views are closed or collected, in any order.
    """

    __slots__ = (
        "_argument",
        "_dtype",
        "_lent",
        "_offset",
        "_readonly",
        "_registered",
        "_shape",
        "_strides",
    )
    _release = raw.gsh_buffer_release

    _argument: bytes  # as a gsh_argument, from its first launch on

    def __init__(
        self,
        handle: int,
        device: Device,
        shape: Shape,
        dtype: np.dtype[Any],
        strides: Shape | None = None,
        offset: int = 0,
        readonly: bool = False,
    ) -> None:
        # As Resource.__init__, without the cost of a call.
        self._finalize = MethodType(raw.gsh_python_release, handle)
        self._handle = handle
        self._device = device
        self._shape = shape
        self._dtype = dtype
        self._strides = strides
        self._offset = offset
        self._readonly = readonly
        self._registered = False

    @property
    def shape(self) -> Shape:
        """The length of each axis."""
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The element type."""
        return self._dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return prod(self._shape)

    @property
    def nbytes(self) -> int:
        """The bytes that the elements take, not counting gaps between them."""
        return self.size * self._dtype.itemsize

    @property
    def strides(self) -> Shape:
        """The step along each axis, in bytes."""
        return self._strides or layout.dense_strides(self._shape, self._dtype.itemsize)

    @property
    def contiguous(self) -> bool:
        """Whether the elements are dense and in C order."""
        return layout.is_dense(self._shape, self.strides, self._dtype.itemsize)

    @property
    def readonly(self) -> bool:
        """Whether the Buffer is refused as an output, as one over a read-only array is."""
        return self._readonly

    @property
    def memory(self) -> str:
        """The kind of memory: "pooled", "plain", "pinned", "imported" or "registered"."""
        return MEMORY.names[self._info().memory]

    @property
    def ptr(self) -> int:
        """The address of the element whose indices are 0, or 0 if there are no elements.

        Memory whose address has been read is reused only after a device-wide wait.
        """
        return read_pointer(raw.gsh_buffer_get_pointer, self.handle) + self._offset

    @overload
    def download(self, out: None = None, *, stream: StreamLike = None) -> NDArray[Any]: ...

    @overload
    def download(self, out: OutT, *, stream: StreamLike = None) -> OutT: ...

    def download(self, out: Any = None, *, stream: StreamLike = None) -> Any:
        """Copies the data to a new NumPy array, or to `out`, which may have any layout."""
        if out is None:
            out = empty_host(self._shape, self._dtype)
        target = as_output(out, stream, self._device)
        # C waits for other streams by itself only where the target is not the device's own.
        if isinstance(target, Buffer) and target._device is self._device:
            check(raw.gsh_stream_wait_buffer(stream_handle(stream, self._device), self.handle))
        _copy(target, self, self, stream)
        return out

    def copy(self, *, label: str | None = None, stream: StreamLike = None) -> Buffer:
        """Gives a writable, C-contiguous copy in the same kind of memory, or the nearest kind."""
        memory = _MEMORY_OF_A_COPY.get(self.memory, self.memory)
        return self._device.upload(self, None, memory, label=label, stream=stream)

    def copy_from(self, source: Buffer | ArrayLike, *, stream: StreamLike = None) -> None:
        """Copies an array of the host or any device, with the same shape and element type."""
        _copy(self, as_operand(source, stream, self._device), self, stream)

    def fill(self, value: complex | np.generic, *, stream: StreamLike = None) -> None:
        """Sets every element. A value that the element type cannot hold is refused."""
        element = as_element(value, as_dtype(self._dtype))
        queue = stream_handle(stream, self._device)
        check(raw.gsh_view_fill(queue, self._view(), element))

    def map(self, mode: str = "rw", *, stream: StreamLike = None, wait: bool = True) -> Mapping:
        """Brings the data to the host, as in `with buf.map() as array`, after all work on it.

        `mode` is "r", "rw", or "w", where the array starts with unspecified values and all of it
        must be written. With `wait=False` the work is only queued.
        """
        return Mapping(self, mode, stream, wait)

    def texture(
        self,
        filter: str = "point",
        address: str | Sequence[str] = "clamp",
        coords: str = "texel",
        read: str | None = None,
        *,
        border: ArrayLike = 0,
        channels: int = 1,
    ) -> Texture:
        """Makes a texture over this memory, with no copy, and keeps the memory alive.

        Besides 2 or 4 `channels`, one axis is linear memory, for tex1Dfetch, and two are an image
        whose rows are aligned, as `Device.empty_pitched` gives. The rest is as in `Array.texture`.
        """
        from ._texture import wrap_texture  # it imports this module

        return wrap_texture(self, channels, Sampling(filter, address, coords, read, border))

    def item(self, *, stream: StreamLike = None) -> Any:
        """Gives the only element as a Python number."""
        if self.size != 1:
            raise ArgumentError(
                f"item() needs one element, but the shape is {self._shape}", "GSH_SHAPE_MISMATCH"
            )
        return self.download(stream=stream).item()

    @property
    def T(self) -> Buffer:
        """A view with the axes reversed."""
        return self._share(self._shape[::-1], self.strides[::-1])

    def transpose(self, axes: ShapeLike | None = None, *more: SupportsIndex) -> Buffer:
        """Gives a view with the axes in the given order, or reversed."""
        if axes is None and not more:
            return self.T
        given = layout.as_integers((axes, *more) if more else axes, "axes")
        order = [a + self.ndim if a < 0 else a for a in given]
        if sorted(order) != list(range(self.ndim)):
            raise ArgumentError(f"axes {given} do not name each of {self.ndim} axes once")
        strides = self.strides
        return self._share(tuple(self._shape[a] for a in order), tuple(strides[a] for a in order))

    def reshape(self, shape: ShapeLike, *more: SupportsIndex) -> Buffer:
        """Gives a view with another shape, if the strides allow one. One extent may be -1."""
        new = layout.resolve_reshape(self._shape, (shape, *more) if more else shape)
        strides = layout.reshaped_strides(self._shape, self.strides, new, self._dtype.itemsize)
        if strides is None:
            raise ArgumentError(
                f"shape {self._shape} with strides {self.strides} has no view of shape {new}; "
                "copy() gives a contiguous Buffer, which has"
            )
        return self._share(new, strides)

    def view(self, dtype: DTypeLike) -> Buffer:
        """Gives the same bytes as another element type. A new size rescales the last axis."""
        new = as_stored_dtype(dtype)
        shape, strides = layout.retyped(
            self._shape, self.strides, self._dtype.itemsize, new.itemsize
        )
        return self._share(shape, strides, dtype=new)

    def close(self) -> None:
        """Releases the Buffer. A registered one first waits, so that the array is the host's."""
        try:
            if self._registered and not self.closed:
                self._wait()
        except Error as error:
            # Another thread has closed it, or the GPU is out of this process's reach.
            if error.status not in ("GSH_INVALID_HANDLE", "GSH_FORKED", "GSH_EXITING"):
                raise
        finally:
            super().close()

    def __exit__(self, *exception: object) -> None:
        if exception[1] is None:
            self.close()
        elif isinstance(exception[1], (KeyboardInterrupt, WaitTimeoutError)):
            # The work may never end, and a registered Buffer cannot go before it does.
            if not self._registered:
                super().close()
        else:
            with suppress(Error):  # which would hide the cause
                self.close()

    def __iter__(self) -> Iterator[Buffer]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: object) -> Buffer:
        """Gives a view of the same memory, by NumPy's basic indexing."""
        return self._share(*layout.apply_index(self._shape, self.strides, key))

    def __setitem__(self, key: object, value: Buffer | ArrayLike) -> None:
        """Stores a number or an array, which is broadcast, and converted if it is on the host."""
        with self[key] as target:
            if isinstance(value, (int, float, complex)):
                target.fill(value)
            elif isinstance(data := as_operand(value, None, self._device, self._dtype), Buffer):
                strides = layout.broadcast_strides(data._shape, data.strides, target._shape)
                with data._share(target._shape, strides) as source:
                    target.copy_from(source)
            elif data.ndim == 0:
                target.fill(data.flat[0])
            else:
                strides = layout.broadcast_strides(data.shape, data.strides, target._shape)
                target._store(as_strided(data, target._shape, strides, writeable=False), None)

    def __len__(self) -> int:
        if not self._shape:
            raise ArgumentTypeError("a Buffer with no axes has no length; use item()")
        return self._shape[0]

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._real_item())

    def __float__(self) -> float:
        return float(self._real_item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __eq__(self, other: object) -> bool:
        # Python's own answer to `gs.sum(x) == 0` would be False, whatever the sum.
        if isinstance(other, (int, float, complex, np.number, np.bool_)):
            raise ArgumentTypeError("a Buffer does not compare with a number; call item() first")
        if isinstance(other, (list, tuple)) or (
            hasattr(other, "__dlpack__") and not isinstance(other, Buffer)
        ):
            raise ArgumentTypeError("a Buffer does not compare with an array; download() it first")
        if isinstance(other, Buffer) and other is not self and not (self._shape or other._shape):
            raise ArgumentTypeError("Buffers with no axes do not compare; call item() first")
        return NotImplemented

    __hash__ = Resource.__hash__

    def _refuse_arithmetic(self, *operands: object, **options: object) -> NoReturn:
        raise ArgumentTypeError(
            "a Buffer has no arithmetic; use a kernel, or compute with its download() or item()"
        )

    # Otherwise the other operand's library would answer, on one device only or with its own array.
    __array_ufunc__ = __add__ = __sub__ = __mul__ = __matmul__ = __truediv__ = _refuse_arithmetic
    __floordiv__ = __mod__ = __divmod__ = __pow__ = __lshift__ = __rshift__ = _refuse_arithmetic
    __and__ = __or__ = __xor__ = _refuse_arithmetic

    def __copy__(self) -> Buffer:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Buffer:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:  # type: ignore[override]
        # Stored pickles name only the device and its public method.
        memory = _MEMORY_OF_A_COPY.get(self.memory, self.memory)
        return methodcaller("upload", self.download(), None, memory), (self._device,)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """Gives memory that the host can reach, without a copy, once the work on it is done."""
        if not self._host_visible():
            raise ArgumentTypeError(
                "a Buffer in GPU memory does not become a NumPy array unasked; call download()"
            )
        array = array_in_place(self)
        if dtype is None or array.dtype == dtype:
            return array.copy() if copy else array
        if copy is False:
            raise ArgumentError(f"{self._dtype} cannot become {np.dtype(dtype)} with copy=False")
        return array.astype(dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._device.kind == "cpu":
            raise AttributeError("a Buffer on the CPU has no __cuda_array_interface__")
        # A consumer holds nothing but this object, so the memory must outlast close().
        if not hasattr(self, "_lent"):
            self._lent = self[...]
        return export.cuda_array_interface(self)

    def __dlpack__(
        self,
        *,
        stream: StreamLike = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Gives a capsule, ready on the consumer's `stream`: None is the default, -1 is none."""
        return export.dlpack(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return export.dlpack_device(self)

    def __repr__(self) -> str:
        return self._describe(f"{self._shape} {self._dtype}")

    def _view(self) -> View:
        view = make_view(self, self._dtype, self._shape, self._strides)
        view.buffer = self.handle
        view.offset = self._offset
        if self._readonly:
            view.flags |= raw.GSH_VIEW_READ_ONLY
        return view

    def _real_item(self) -> Any:
        if self._dtype.kind == "c":
            raise ArgumentTypeError(f"a {self._dtype} Buffer is no real number; use complex()")
        return self.item()

    def _info(self) -> raw.gsh_buffer_info:
        return read_struct(raw.gsh_buffer_info, raw.gsh_buffer_get_info, self.handle)

    def _host_visible(self) -> bool:
        return bool(self._info().flags & raw.GSH_BUFFER_HOST_VISIBLE)

    def _wait(self, queue: int | None = None) -> None:
        """Does interruptibly the waiting that a C call is about to do, also for a stream."""
        wait(raw.gsh_buffer_poll, self.handle)
        if queue is not None:
            wait(raw.gsh_stream_poll, queue)

    def _share(
        self, shape: Shape, strides: Shape, offset: int = 0, dtype: np.dtype[Any] | None = None
    ) -> Buffer:
        """Gives a view whose own handle covers just the bytes that it reaches."""
        dtype = self._dtype if dtype is None else dtype
        start = low = high = 0
        if 0 not in shape:
            low, high = layout.byte_range(shape, strides, dtype.itemsize)
            start = self._offset + offset + low
        handle = read_handle(raw.gsh_buffer_slice, self.handle, start, high - low)
        view = Buffer(handle, self._device, shape, dtype, strides, -low, self._readonly)
        view._registered = self._registered
        return view

    def _store(self, source: Operand, stream: StreamLike) -> None:
        """Copies `source`, which has this shape, converting it if it is on the host."""
        if not needs_conversion(source, self._dtype):
            self.copy_from(source, stream=stream)
            return
        array = as_host(source)
        # Early slabs would overwrite what later ones read.
        if self._host_visible() and np.may_share_memory(array, array_in_place(self)):
            array = array.copy()
        for origin, slab in convert_slabs(array, self._dtype):
            with self[region(origin, slab.shape)] as part:
                part.copy_from(slab, stream=stream)


def _as_buffer(given: object, stream: StreamLike, near: Device | None) -> Buffer | None:
    """Gives a Buffer as it is, wraps a foreign GPU array, and gives None for host data."""
    if isinstance(given, Buffer):
        return given
    if type(given) is np.ndarray or isinstance(given, (list, tuple)):
        return None
    from ._wrap import as_foreign  # it imports this module

    return as_foreign(given, stream, near)


def as_operand(
    given: object,
    stream: StreamLike,
    near: Device | None = None,
    dtype: np.dtype[Any] | None = None,
) -> Operand:
    """Accepts anything that an operation on `stream` can read.

    `near` is the operation's device, and `dtype` what the data will be converted to, if known.
    """
    buffer = _as_buffer(given, stream, near)
    return as_host(given, dtype) if buffer is None else buffer


def as_output(out: object, stream: StreamLike, near: Device | None = None) -> Operand:
    """Accepts anything that an operation on `stream` can write in place."""
    if (buffer := _as_buffer(out, stream, near)) is not None:
        return buffer
    # Anything else would be converted, and the result written to the temporary.
    if not isinstance(out, np.ndarray):
        raise ArgumentTypeError(
            f"out must be a NumPy array, a Buffer or a GPU array, not {type(out).__name__}"
        )
    return as_host(out)


def input_view(data: Operand) -> View:
    return data._view() if isinstance(data, Buffer) else host_view(data, output=False)


def output_view(out: Operand, queue: int) -> View:
    """Describes `out`. C writes to the host after the stream's work, so that is waited for here."""
    if isinstance(out, Buffer):
        return out._view()
    wait(raw.gsh_stream_poll, queue)
    return host_view(out, output=True)


def _on_gpu(data: Operand) -> bool:
    return isinstance(data, Buffer) and data._device.kind != "cpu"


def _copy(target: Operand, source: Operand, own: Buffer, stream: StreamLike) -> None:
    """`own` is the end whose method was called."""
    other, device = source if own is target else target, own._device
    if (isinstance(other, Buffer) and other._device is not device) or (
        isinstance(stream, Stream) and stream._device is not device
    ):
        from ._operation import place  # it imports this module

        device = place([own, other], None, stream, raw.GSH_CHOOSE_FOR_COPY)
    queue = stream_handle(stream, device)
    if isinstance(source, Buffer) and _on_gpu(source) and not _on_gpu(target):
        source._wait(queue)
    view = target._view() if isinstance(target, Buffer) else host_view(target, output=True)
    check(raw.gsh_view_copy(queue, view, input_view(source)))


def needs_conversion(source: Operand, dtype: np.dtype[Any]) -> bool:
    """Tells whether the element types differ in more than byte order, which C handles."""
    if (source.dtype.kind, source.dtype.itemsize) == (dtype.kind, dtype.itemsize):
        return False
    if isinstance(source, Buffer):
        raise ArgumentTypeError(
            f"cannot convert a {source.dtype} Buffer to {dtype}; only host arrays are converted"
        )
    return True
