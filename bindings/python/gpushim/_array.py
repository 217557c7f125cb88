"""Arrays: CUDA's opaque image storage, which textures read and surfaces write."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, overload

from . import _raw as raw
from ._buffer import Buffer, OutT, as_operand, as_output, input_view, needs_conversion, output_view
from ._calls import c_text, check, read_handle, read_pointer, read_struct
from ._dtypes import as_dtype, dtype_code, dtype_from_code
from ._errors import ArgumentError, ArgumentTypeError
from ._host import as_host, convert, empty_host
from ._layout import Shape, ShapeLike, as_integers, as_shape
from ._resource import Resource, closed_on_error
from ._sampling import KIND, Sampling, as_channels, count_image_axes
from ._stream import StreamLike, stream_handle
from ._tracking import caller, site_text

if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy as np
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    from ._device import Device
    from ._surface import Surface
    from ._texture import Texture


class Array(Resource):
    """Image storage, from `Device.array` or `Device.empty_array`.

    A fetch at (x, y, z) reads a[z, y, x], whatever the layout of the data that was copied in.
    Layers, then cube faces, come before those axes, and channels after them.
    """

    __slots__ = ("_info",)
    _release = raw.gsh_array_release

    def __init__(self, handle: int, device: Device) -> None:
        super().__init__(handle, device)
        self._info = read_struct(raw.gsh_array_info, raw.gsh_array_get_info, handle)

    @property
    def shape(self) -> Shape:
        """The data's shape, with layers, faces and channels."""
        return tuple(self._info.shape[: self.ndim])

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of each channel."""
        return dtype_from_code(self._info.dtype)

    @property
    def ndim(self) -> int:
        """The length of `shape`."""
        return int(self._info.ndim)

    @property
    def kind(self) -> str:
        """Whether it is "plain", "layered", "cubemap" or "layered_cubemap"."""
        return KIND.names[self._info.kind]

    @property
    def channels(self) -> int:
        """The number of values in a texel."""
        return int(self._info.channels)

    @property
    def writable(self) -> bool:
        """Whether kernels may write it through a surface. `copy_from` always may."""
        return bool(self._info.writable)

    @property
    def nbytes(self) -> int:
        """The bytes that it takes as stored, where 3 channels are 4."""
        return int(self._info.nbytes)

    @property
    def ptr(self) -> int:
        """The cudaArray_t, or on the CPU the address of the dense data."""
        return read_pointer(raw.gsh_array_get_native, self.handle)

    def copy_from(
        self,
        source: Buffer | ArrayLike,
        *,
        origin: ShapeLike | None = None,
        stream: StreamLike = None,
    ) -> None:
        """Copies in data of the same element type: the whole array, or a region at `origin`.

        A region has all the channels, so `origin` may leave their index out.
        """
        view = input_view(as_operand(source, stream, self._device))
        queue = stream_handle(stream, self._device)
        check(raw.gsh_array_write(queue, self.handle, self._origin(origin), view))

    @overload
    def download(
        self, out: None = None, *, origin: ShapeLike | None = None, stream: StreamLike = None
    ) -> NDArray[Any]: ...

    @overload
    def download(
        self, out: OutT, *, origin: ShapeLike | None = None, stream: StreamLike = None
    ) -> OutT: ...

    def download(
        self, out: Any = None, *, origin: ShapeLike | None = None, stream: StreamLike = None
    ) -> Any:
        """Copies the data to a new NumPy array, or to `out`, on the host or the device.

        With `origin`, copies the region that starts there and has the shape of `out`, or else
        reaches to the end of every axis.
        """
        start = self._origin(origin)
        if out is None:
            # An origin outside the array is left for C to refuse.
            rest = zip(self.shape, start or [0] * self.ndim, strict=True)
            out = empty_host(tuple(n - at if 0 <= at <= n else n for n, at in rest), self.dtype)
        queue, target = stream_handle(stream, self._device), as_output(out, stream, self._device)
        check(raw.gsh_array_read(queue, self.handle, start, output_view(target, queue)))
        return out

    def texture(
        self,
        filter: str = "point",
        address: str | Sequence[str] = "clamp",
        coords: str = "texel",
        read: str | None = None,
        *,
        border: ArrayLike = 0,
    ) -> Texture:
        """Makes a texture over the array, which it keeps alive.

        filter: "point" or "linear".
        address: what lies outside the image, for all its axes or for each, slowest first: "clamp",
            "border", or with normalized coordinates "wrap" or "mirror".
        coords: "texel", where an axis spans 0 to n, or "normalized", where it spans 0 to 1.
        read: for 8- and 16-bit integers, "element" or "normalized". By default `sample` and
            `resample` give the data's own units with either filter.
        border: what "border" reads, in the data's own units, for all channels or for each.
        """
        from ._texture import Texture  # it imports this module

        axes = count_image_axes(self.ndim, self.kind, self.channels)
        sampling = Sampling(filter, address, coords, read, border)
        desc = sampling.describe(axes, self.dtype, self.channels)
        return Texture(read_handle(raw.gsh_texture_create, self.handle, desc), self._device)

    def surface(self) -> Surface:
        """Makes a surface over an array that was made with `writable=True`, and keeps it alive."""
        from ._surface import Surface  # it imports this module

        return Surface(read_handle(raw.gsh_surface_create, self.handle), self._device)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise ArgumentTypeError(
            "an Array's storage is opaque; call its texture(), or download(), whose out may be a "
            "Buffer"
        )

    def __repr__(self) -> str:
        return self._describe(f"{self.shape} {self.dtype} {self.kind}")

    def _origin(self, origin: ShapeLike | None) -> ctypes.Array[ctypes.c_int64] | None:
        if origin is None:
            return None
        indices = as_integers(origin, "origin")
        if self.channels > 1 and len(indices) == self.ndim - 1:
            indices += (0,)
        if len(indices) != self.ndim:
            raise ArgumentError(
                f"origin {indices} needs one index for each of {self.ndim} axes",
                "GSH_SHAPE_MISMATCH",
            )
        return int64s(indices)


def int64s(values: Shape) -> ctypes.Array[ctypes.c_int64]:
    return (ctypes.c_int64 * len(values))(*values)


class Storage(NamedTuple):
    """The arguments that every maker of an Array takes."""

    kind: str
    channels: int
    writable: bool
    label: str | None

    def describe(self) -> raw.gsh_array_desc:
        return raw.gsh_array_desc(
            struct_size=ctypes.sizeof(raw.gsh_array_desc),
            label=c_text(self.label, "label"),
            site=site_text(caller()),
            kind=KIND.value(self.kind),
            channels=as_channels(self.channels),
            writable=bool(self.writable),
        )


def allocate_array(
    device: Device, shape: ShapeLike, dtype: DTypeLike, storage: Storage, stream: StreamLike
) -> Array:
    extents = as_shape(shape)
    handle = read_handle(
        raw.gsh_array_allocate,
        stream_handle(stream, device),
        dtype_code(as_dtype(dtype)),
        len(extents),
        int64s(extents),
        storage.describe(),
    )
    return Array(handle, device)


def upload_array(
    device: Device,
    source: object,
    dtype: DTypeLike | None,
    storage: Storage,
    stream: StreamLike,
) -> Array:
    data = as_operand(source, stream, device, None if dtype is None else as_dtype(dtype))
    if dtype is None or not needs_conversion(data, as_dtype(dtype)):
        queue = stream_handle(stream, device)
        handle = read_handle(raw.gsh_array_create, queue, input_view(data), storage.describe())
        return Array(handle, device)
    with closed_on_error(allocate_array(device, data.shape, dtype, storage, stream)) as array:
        store_converted(array, data, stream)
    return array


def store_converted(array: Array, source: object, stream: StreamLike) -> None:
    queue = stream_handle(stream, array._device)
    convert(as_host(source), array.dtype, raw.gsh_array_convert, queue, array.handle, None)
