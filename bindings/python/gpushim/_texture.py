"""Textures: filtered reads of an Array or a Buffer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn, overload

import numpy as np

from . import _raw as raw
from ._affine import describe_map
from ._array import Array, Storage, allocate_array, store_converted
from ._buffer import Buffer, OutT, as_operand, as_output, input_view, needs_conversion, output_view
from ._calls import check, read_handle, read_struct
from ._dtypes import as_dtype, dtype_from_code
from ._errors import ArgumentError, ArgumentTypeError
from ._host import empty_host
from ._layout import Shape, ShapeLike, as_shape
from ._resource import Resource, closed_on_error
from ._sampling import ADDRESS, COORDS, FILTER, KIND, READ, Sampling, as_channels, count_image_axes
from ._stream import StreamLike, stream_handle

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    from ._device import Device


class Texture(Resource):
    """A filter and address modes over data, from `texture` of an Array, a Buffer or a Device."""

    __slots__ = ("_info",)
    _release = raw.gsh_texture_release

    def __init__(self, handle: int, device: Device) -> None:
        super().__init__(handle, device)
        self._info = read_struct(raw.gsh_texture_info, raw.gsh_texture_get_info, handle)

    @property
    def array(self) -> Array:
        """The storage, as a new Array that can be closed without harm to the texture.

        A texture over a Buffer has none, which is a LookupError.
        """
        return Array(read_handle(raw.gsh_texture_get_array, self.handle), self._device)

    @property
    def shape(self) -> Shape:
        """The data's shape, with layers, faces and channels."""
        return tuple(self._info.shape[: self._info.data_ndim])

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of each channel, as stored."""
        return dtype_from_code(self._info.dtype)

    @property
    def kind(self) -> str:
        """Whether it is "plain", "layered", "cubemap" or "layered_cubemap"."""
        return KIND.names[self._info.kind]

    @property
    def channels(self) -> int:
        """The number of values in a texel."""
        return int(self._info.channels)

    @property
    def ndim(self) -> int:
        """The number of coordinates that a fetch takes, counting the layer."""
        return int(self._info.ndim)

    @property
    def sample_dtype(self) -> np.dtype[Any]:
        """The element type that `sample` and `resample` give."""
        return dtype_from_code(self._info.sample_dtype)

    @property
    def scale(self) -> float:
        """A kernel's own fetch times this is in the data's units."""
        return float(self._info.scale)

    @property
    def filter(self) -> str:
        """Whether it is "point" or "linear"."""
        return FILTER.names[self._info.filter]

    @property
    def address(self) -> tuple[str, ...]:
        """The address mode of each of the image's axes, slowest first."""
        axes = count_image_axes(self._info.data_ndim, self.kind, self.channels)
        return tuple(ADDRESS.names[mode] for mode in self._info.address[:axes])

    @property
    def border(self) -> tuple[complex, ...]:
        """The border colour, with a number for each channel."""
        parts = np.array(self._info.border)
        numbers = parts.view(np.complex128) if self.dtype.kind == "c" else parts
        return tuple(numbers[: self.channels].tolist())

    @property
    def coords(self) -> str:
        """Whether an axis of n texels spans 0 to n ("texel") or 0 to 1 ("normalized")."""
        return COORDS.names[self._info.coords]

    @property
    def read(self) -> str:
        """How 8- and 16-bit integers are read: "auto", "element" or "normalized"."""
        return READ.names[self._info.read]

    @property
    def ptr(self) -> int:
        """The cudaTextureObject_t, for a kernel of the texture's device."""
        return read_handle(raw.gsh_texture_get_native, self.handle)

    @overload
    def sample(self, points: Buffer, *, out: None = None, stream: StreamLike = None) -> Buffer: ...

    @overload
    def sample(
        self, points: ArrayLike, *, out: None = None, stream: StreamLike = None
    ) -> NDArray[Any]: ...

    @overload
    def sample(
        self, points: Buffer | ArrayLike, *, out: OutT, stream: StreamLike = None
    ) -> OutT: ...

    def sample(self, points: Any, *, out: Any = None, stream: StreamLike = None) -> Any:
        """Fetches the texture at (n, ndim) points, whose columns are x, y, z.

        A cubemap takes a direction instead, and a layer is one more column. Texel centres lie at
        i + 0.5. A 1D texture also takes points of shape (n,). The result has shape (n,) or
        (n, channels). Host points give a NumPy array and GPU points a Buffer, or fill `out`.
        """
        xyz = as_operand(points, stream, self._device)
        if isinstance(xyz, np.ndarray) and xyz.dtype.char not in "fdFDG":
            xyz = xyz.astype(np.float64)
        if xyz.ndim == self.ndim == 1:
            xyz = xyz[:, None]
        queue, handle, source = stream_handle(stream, self._device), self.handle, input_view(xyz)
        if out is None and isinstance(xyz, Buffer):
            with closed_on_error(self._result(xyz.shape[:1], None, stream)) as result:
                return self.sample(xyz, out=result, stream=stream)
        if out is None:
            out = empty_host(self._with_channels(xyz.shape[:1]), self.sample_dtype)
        target = output_view(as_output(out, stream, self._device), queue)
        check(raw.gsh_texture_sample(queue, handle, source, target))
        return out

    @overload
    def resample(
        self,
        matrix: ArrayLike,
        offset: ArrayLike = 0,
        output_shape: ShapeLike | None = None,
        *,
        out: None = None,
        label: str | None = None,
        stream: StreamLike = None,
    ) -> Buffer: ...

    @overload
    def resample(
        self,
        matrix: ArrayLike,
        offset: ArrayLike = 0,
        output_shape: ShapeLike | None = None,
        *,
        out: OutT,
        stream: StreamLike = None,
    ) -> OutT: ...

    def resample(
        self,
        matrix: ArrayLike,
        offset: ArrayLike = 0,
        output_shape: ShapeLike | None = None,
        *,
        out: Any = None,
        label: str | None = None,
        stream: StreamLike = None,
    ) -> Any:
        """Computes out[i] = a[matrix @ i + offset] with the texture's filter and address modes.

        Indices are in NumPy's order, and whole numbers are texel centres. `matrix` is square, a
        diagonal, or homogeneous, as in scipy.ndimage.affine_transform. The result is a new Buffer,
        by default of the array's shape, or `out`, on the device or the host. Channels are the
        result's last axis, and have no part in `matrix`, `offset` or `output_shape`.
        """
        handle = self.handle
        if out is None:
            shape = self.shape[: self.ndim] if output_shape is None else as_shape(output_shape)
            with closed_on_error(self._result(shape, label, stream)) as result:
                return self.resample(matrix, offset, out=result, stream=stream)
        target = as_output(out, stream, self._device)
        if output_shape is not None and self._with_channels(as_shape(output_shape)) != target.shape:
            raise ArgumentError(
                f"output_shape is {output_shape}, but out has shape {target.shape}",
                "GSH_SHAPE_MISMATCH",
            )
        affine = describe_map(matrix, offset)
        queue = stream_handle(stream, self._device)
        check(raw.gsh_texture_transform(queue, handle, *affine, output_view(target, queue)))
        return out

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise ArgumentTypeError("a Texture is not data; call its sample(), or array.download()")

    def __repr__(self) -> str:
        return self._describe(f"{self.shape} {self.filter}")

    def _with_channels(self, shape: Shape) -> Shape:
        return (*shape, self.channels) if self.channels > 1 else shape

    def _result(self, texels: Shape, label: str | None, stream: StreamLike) -> Buffer:
        shape = self._with_channels(texels)
        return self._device.empty(shape, self.sample_dtype, label=label, stream=stream)


def upload_texture(
    device: Device,
    source: object,
    dtype: DTypeLike | None,
    storage: Storage,
    sampling: Sampling,
    stream: StreamLike,
) -> Texture:
    """Refuses a bad setting before any data moves."""
    wanted = None if dtype is None else as_dtype(dtype)
    data, array_desc = as_operand(source, stream, device, wanted), storage.describe()
    stored = data.dtype if wanted is None else wanted
    axes = count_image_axes(data.ndim, storage.kind, array_desc.channels)
    desc = sampling.describe(axes, stored, array_desc.channels)
    if not needs_conversion(data, stored):
        queue, view = stream_handle(stream, device), input_view(data)
        return Texture(read_handle(raw.gsh_texture_upload, queue, view, array_desc, desc), device)
    with allocate_array(device, data.shape, stored, storage, stream) as array:
        handle = read_handle(raw.gsh_texture_create, array.handle, desc)
        with closed_on_error(Texture(handle, device)) as texture:
            store_converted(array, data, stream)
    return texture


def wrap_texture(buffer: Buffer, channels: int, sampling: Sampling) -> Texture:
    count = as_channels(channels)
    desc = sampling.describe(count_image_axes(buffer.ndim, "plain", count), buffer.dtype, count)
    handle = read_handle(raw.gsh_texture_wrap, input_view(buffer), count, desc)
    return Texture(handle, buffer.device)
