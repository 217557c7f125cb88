"""Buffers: typed, strided linear memory on a device."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from importlib import import_module
from math import prod
from operator import methodcaller
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.lib.stride_tricks import as_strided

from . import _export as export
from . import _layout as layout
from . import _raw as raw
from ._calls import check, failure, read_handle, read_pointer, read_struct
from ._conversion import convert_buffer
from ._dtypes import as_dtype, as_stored_dtype
from ._errors import ArgumentError, ArgumentTypeError, Error, WaitTimeoutError
from ._host import as_host, convert, empty_host
from ._indexing import pick, store_where
from ._layout import Shape, ShapeLike
from ._library import declare_unconverted, unconverted
from ._mapping import Mapping, array_in_place
from ._methods import Methods
from ._numbers import as_element
from ._resource import SharedHandle
from ._sampling import Sampling
from ._stream import Stream, StreamLike, stream_handle
from ._tracking import MEMORY
from ._view import View, host_view, pack_host, pack_view, unpack_view
from ._waiting import wait, wait_to_download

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

_view_copy = declare_unconverted("gsh_view_copy")


class Buffer(Methods):
    """An n-dimensional array in a device's memory, from `Device.upload`, `empty` or `wrap`.

    Indexing, `T`, `transpose` and `reshape` give views. The memory lives until the Buffer and all
    its views are closed or collected, in any order.

    Operators and NumPy's ufuncs work element by element, `==` too, and give Buffers. The other
    operand is a Buffer, a GPU array or a number.
    """

    __slots__ = (
        "_argument",
        "_dtype",
        "_is_view",
        "_launched",
        "_lent",
        "_narrowed",
        "_offset",
        "_packed",
        "_readonly",
        "_registered",
        "_shape",
        "_shared",
        "_strides",
    )

    # From its first launch on, it as a gsh_argument. close() takes the first away, and the second
    # stays for another thread's launch, which may point into it.
    _argument: bytes
    _launched: bytes

    def __init__(
        self,
        handle: int,
        device: Device,
        shape: Shape,
        dtype: np.dtype[Any],
        strides: Shape | None = None,
        offset: int = 0,
        readonly: bool = False,
        parent: Buffer | None = None,
    ) -> None:
        """Takes the handle over, or shares that of `parent`, so that a view costs no C call."""
        self._shared: SharedHandle | None
        if parent is None:
            self._shared = SharedHandle(handle)
            self._is_view = self._registered = False
        else:
            self._shared = parent._shared or parent._refuse_closed()
            self._is_view = True
            self._registered = parent._registered
        self._handle = handle
        self._device = device
        self._shape = shape
        self._dtype = dtype
        self._strides = strides
        self._offset = offset
        self._readonly = readonly
        self._packed: bytes | None = None
        self._narrowed: Buffer | None = None

    @property
    def handle(self) -> int:
        """The id of a C handle to just the bytes that it reaches, which still belongs to it."""
        return self._narrow()._open()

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
        start = read_pointer(raw.gsh_buffer_get_pointer, self._open())
        return 0 if 0 in self._shape else start + self._offset

    @overload
    def download(self, out: None = None, *, stream: StreamLike = None) -> NDArray[Any]: ...

    @overload
    def download(self, out: OutT, *, stream: StreamLike = None) -> OutT: ...

    def download(self, out: Any = None, *, stream: StreamLike = None) -> Any:
        """Copies the data to a new NumPy array, or to `out`, which may have any layout."""
        if out is None:
            out = empty_host(self._shape, self._dtype)
            _copy(out, self, self, stream)
            return out
        target = as_output(out, stream, self._device)
        # C waits for other streams by itself only where the target is not the device's own.
        if isinstance(target, Buffer) and target._device is self._device:
            check(raw.gsh_stream_wait_buffer(stream_handle(stream, self._device), self._open()))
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

    @property
    def real(self) -> Buffer:
        """A view of the real parts. It can be set."""
        return self._part(0) if self._dtype.kind == "c" else self[...]

    @real.setter
    def real(self, value: Buffer | ArrayLike) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Buffer:
        """A view of the imaginary parts, which can be set. For other types, read-only zeros."""
        if self._dtype.kind == "c":
            return self._part(1)
        zero, repeated = self._device.zeros((), self._dtype), (0,) * self.ndim
        return Buffer(zero._handle, self._device, self._shape, zero._dtype, repeated, 0, True, zero)

    @imag.setter
    def imag(self, value: Buffer | ArrayLike) -> None:
        self.imag[...] = value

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
            self._let_go()

    def __exit__(self, *exception: object) -> None:
        if exception[1] is None:
            self.close()
        elif isinstance(exception[1], (KeyboardInterrupt, WaitTimeoutError)):
            # The work may never end, and a registered Buffer cannot go before it does.
            if not self._registered:
                self._let_go()
        else:
            with suppress(Error):  # which would hide the cause
                self.close()

    def __iter__(self) -> Iterator[Buffer]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: object) -> Buffer:
        """Gives a view by NumPy's basic indexing, or a copy of what a Buffer as the key picks."""
        if type(key) is Buffer:
            return pick(self, key)
        shape, dtype = self._shape, self._dtype
        strides = self._strides or layout.dense_strides(shape, dtype.itemsize)
        shape, strides, offset = layout.apply_index(shape, strides, key)
        # As _share, without the cost of a call.
        offset += self._offset
        return Buffer(
            self._handle, self._device, shape, dtype, strides, offset, self._readonly, self
        )

    def __setitem__(self, key: object, value: Buffer | ArrayLike) -> None:
        """Stores a number or an array, which is broadcast, and converted as `upload` does."""
        if type(key) is Buffer:
            store_where(self, key, value)
            return
        with self[key] as target:
            if isinstance(value, (int, float, complex)):
                target.fill(value)
            elif isinstance(data := as_operand(value, None, self._device, self._dtype), Buffer):
                strides = layout.broadcast_strides(data._shape, data.strides, target._shape)
                target._store(data._share(target._shape, strides), None)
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
        if self.size != 1:
            raise ArgumentError(
                f"a Buffer of shape {self._shape} is neither true nor false; use any() or all(), "
                "or compare Buffers themselves with `is`",
                "GSH_SHAPE_MISMATCH",
            )
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._real_item())

    def __float__(self) -> float:
        return float(self._real_item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec and not self._shape else super().__format__(spec)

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

    def _open(self) -> int:
        """Gives the handle that `_offset` counts from, which may cover more than this Buffer."""
        return self._handle or self._refuse_closed()

    def _let_go(self) -> None:
        self._handle = 0
        # Views may keep the handle valid, so C would not know a description of this to be stale.
        with suppress(AttributeError):
            del self._argument
        self._packed = self._narrowed = self._shared = None

    def _pack(self) -> bytes:
        """Gives the packed view, and leaves it as `_packed`."""
        self._packed = packed = pack_view(
            self._open(), self._offset, self._dtype, self._shape, self._strides, self._readonly
        )
        return packed

    def _view(self) -> View:
        return unpack_view(self._packed or self._pack(), self)

    def _part(self, index: int) -> Buffer:
        size = self._dtype.itemsize // 2
        dtype = np.dtype(f"{self._dtype.byteorder}f{size}")
        return self._share(self._shape, self.strides, index * size, dtype)

    def _real_item(self) -> Any:
        if self._dtype.kind == "c":
            raise ArgumentTypeError(f"a {self._dtype} Buffer is no real number; use complex()")
        return self.item()

    def _info(self) -> raw.gsh_buffer_info:
        return read_struct(raw.gsh_buffer_info, raw.gsh_buffer_get_info, self._open())

    def _host_visible(self) -> bool:
        return bool(self._info().flags & raw.GSH_BUFFER_HOST_VISIBLE)

    def _wait(self, queue: int | None = None) -> None:
        """Does interruptibly the waiting that a C call is about to do, also for a stream."""
        wait(raw.gsh_buffer_poll, self._open())
        if queue is not None:
            wait(raw.gsh_stream_poll, queue)

    def _share(
        self, shape: Shape, strides: Shape, offset: int = 0, dtype: np.dtype[Any] | None = None
    ) -> Buffer:
        dtype = self._dtype if dtype is None else dtype
        offset += self._offset
        return Buffer(
            self._handle, self._device, shape, dtype, strides, offset, self._readonly, self
        )

    def _narrow(self) -> Buffer:
        """Gives the same elements under a handle that covers just the bytes that they reach."""
        if not self._is_view:
            return self
        if self._narrowed is not None:
            return self._narrowed
        shape, strides, dtype = self._shape, self.strides, self._dtype
        start = low = high = 0
        if 0 not in shape:
            low, high = layout.byte_range(shape, strides, dtype.itemsize)
            start = self._offset + low
        handle = read_handle(raw.gsh_buffer_slice, self._open(), start, high - low)
        made = Buffer(handle, self._device, shape, dtype, strides, -low, self._readonly)
        # Another thread may have made one meanwhile, and be using it.
        self._narrowed = narrowed = made if self._narrowed is None else self._narrowed
        return narrowed

    def _store(self, source: Operand, stream: StreamLike) -> None:
        """Copies `source`, which has this shape, converting it if need be."""
        if _is_same_type(source.dtype, self._dtype):
            _copy(self, source, self, stream)
        elif isinstance(source, Buffer):
            convert_buffer(self, source, stream)
        else:
            queue = stream_handle(stream, self._device)
            convert(as_host(source), self._dtype, raw.gsh_view_convert, queue, self._view())


def _as_buffer(given: object, stream: StreamLike, near: Device | None) -> Buffer | None:
    """Gives a Buffer as it is, wraps a foreign GPU array, and gives None for host data."""
    if isinstance(given, Buffer):
        return given
    if type(given) is np.ndarray or isinstance(given, (list, tuple)):
        return None
    wrapped: Buffer | None = _wrapping().as_foreign(given, stream, near)
    return wrapped


@cache
def _wrapping() -> Any:
    """That module imports this one, and an import statement in each call takes a microsecond."""
    return import_module("._wrap", __package__)


def as_operand(
    given: object,
    stream: StreamLike,
    near: Device | None = None,
    dtype: np.dtype[Any] | None = None,
) -> Operand:
    """Accepts anything that an operation on `stream` can read.

    `near` is the operation's device, and `dtype` what the data will be converted to, if known.
    """
    buffer = None if type(given) is np.ndarray else _as_buffer(given, stream, near)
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


def _copy(target: Operand, source: Operand, own: Buffer, stream: StreamLike) -> None:
    """`own` is the end whose method was called."""
    other, device = source if own is target else target, own._device
    if (isinstance(other, Buffer) and other._device is not device) or (
        stream is not None and isinstance(stream, Stream) and stream._device is not device
    ):
        from ._operation import place  # it imports this module

        device = place([own, other], None, stream, raw.GSH_CHOOSE_FOR_COPY)
    if stream is None:
        queue = device._default_queue
    else:
        held = stream_handle(stream, device)  # a foreign stream is adopted while this lives
        queue = unconverted(held)
    if isinstance(target, Buffer):
        to, to_host = target._packed or target._pack(), target._device.kind == "cpu"
    else:
        to, to_host = pack_host(target, True), True
    if isinstance(source, Buffer):
        from_ = source._packed or source._pack()
        if to_host and source._device.kind != "cpu":
            wait_to_download(source._handle, queue)
    else:
        from_ = pack_host(source, False)
    if status := _view_copy(queue, to, from_):
        raise failure(status)


def _is_same_type(given: np.dtype[Any], dtype: np.dtype[Any]) -> bool:
    """Byte order does not count, since C handles it."""
    return given is dtype or (given.kind, given.itemsize) == (dtype.kind, dtype.itemsize)


def needs_conversion(source: Operand, dtype: np.dtype[Any]) -> bool:
    """For what converts only host arrays."""
    if _is_same_type(source.dtype, dtype):
        return False
    if isinstance(source, Buffer):
        raise ArgumentTypeError(
            f"cannot convert a {source.dtype} Buffer to {dtype} here; pass its astype()"
        )
    return True
