"""scipy.ndimage's interpolation."""

from __future__ import annotations

import ctypes
import warnings
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _raw as raw
from .._affine import describe_map, lists_device_arrays, read_numbers
from .._buffer import input_view
from .._layout import as_integer, as_shape
from .._numbers import as_number
from ._arguments import (
    BadTypeError,
    BadValueError,
    as_axis,
    as_mode,
    begin,
    check,
    for_each_axis,
    is_many,
    naming,
    result_dtype,
    watch,
)

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike

    from .._buffer import Buffer, Operand
    from .._layout import Shape, ShapeLike
    from .._operation import DeviceLike, Operation
    from .._stream import StreamLike


def affine_transform(
    input: object,
    matrix: ArrayLike,
    offset: ArrayLike = 0.0,
    output_shape: ShapeLike | None = None,
    output: object = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Computes out[i] = input[matrix @ i + offset], as scipy.ndimage.affine_transform does.

    `order` is 0 to 5. `matrix` is square, a diagonal, homogeneous, or has a column for each axis of
    `output_shape`. `output` is an array to fill, which may be `input`, or the result's element
    type. A host array gives a host array, and a Buffer or another library's GPU array gives a
    Buffer.
    """
    settings = _as_order(order), _describe(mode, cval, prefilter, progress)
    with begin([("input", input)], output, device, stream) as op:
        (source,), (given,) = op.inputs, op.outs
        like = source if given is None else given
        with naming("output_shape"):
            shape = like.shape if output_shape is None else as_shape(output_shape)
        if given is not None and given.shape != shape:
            raise BadValueError(
                f"output_shape is {shape}, but output has shape {given.shape}", "GSH_SHAPE_MISMATCH"
            )
        with naming("matrix or offset"):
            affine = describe_map(matrix, offset)
        result, target = op.output(shape, result_dtype(source.dtype, output))
        check(raw.gsh_view_transform(op.queue, input_view(source), *affine, *settings, target))
    return result


def map_coordinates(
    input: object,
    coordinates: Any,
    output: object = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Computes out[i] = input[*coordinates[:, i]], as scipy.ndimage.map_coordinates does.

    `coordinates` has a row for each axis of `input`, and its other axes are the result's shape.
    It may be a list of rows, on the host or the device. The rest is as in `affine_transform`.
    """
    settings = _as_order(order), _describe(mode, cval, prefilter, progress)
    is_list = lists_device_arrays(coordinates)
    given = [("coordinates", row) for row in (coordinates if is_list else [coordinates])]
    with (
        begin([("input", input), *given], output, device, stream) as op,
        ExitStack() as scratch,
    ):
        source, *rows = op.inputs
        points = _stack(op, rows, scratch) if is_list else rows[0]
        result, target = op.output(points.shape[1:], result_dtype(source.dtype, output))
        views = input_view(source), input_view(points)
        check(raw.gsh_view_map_coordinates(op.queue, *views, *settings, target))
    return result


def zoom(
    input: object,
    zoom: ArrayLike,
    output: object = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Stretches `input` by one factor, or one for each axis, as scipy.ndimage.zoom does.

    The centres of the first and last elements stay in place, or with `grid_mode` their outer edges.
    The rest is as in `affine_transform`.
    """
    settings = _as_order(order), _describe(mode, cval, prefilter, progress)
    if grid_mode:
        settings[1].flags |= raw.GSH_RESAMPLE_GRID_MODE
        if mode in ("constant", "wrap"):
            warnings.warn(
                f"It is recommended to use mode 'grid-{mode}' with grid_mode, since '{mode}' ends "
                "the data at the centres of its outer elements",
                stacklevel=2,
            )
    with begin([("input", input)], output, device, stream) as op:
        (source,) = op.inputs
        factors = _as_doubles(zoom, len(source.shape), "zoom")
        shape = _new_shape(raw.gsh_resample_zoomed_shape, source.shape, factors)
        _expect_shape(op.outs[0], shape)
        result, target = op.output(shape, result_dtype(source.dtype, output))
        check(raw.gsh_view_zoom(op.queue, input_view(source), *settings, target))
    return result


def shift(
    input: object,
    shift: ArrayLike,
    output: object = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Computes out[i] = input[i - shift], as scipy.ndimage.shift does.

    `shift` is one number, or one for each axis. The rest is as in `affine_transform`.
    """
    settings = _as_order(order), _describe(mode, cval, prefilter, progress)
    with begin([("input", input)], output, device, stream) as op:
        (source,) = op.inputs
        moves = _as_doubles(shift, len(source.shape), "shift")
        result, target = op.output(source.shape, result_dtype(source.dtype, output))
        check(raw.gsh_view_shift(op.queue, input_view(source), moves, *settings, target))
    return result


def rotate(
    input: object,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: object = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Turns `input` by `angle` degrees in the plane of `axes`, as scipy.ndimage.rotate does.

    With `reshape` the result is large enough to hold all of it. The rest is as in
    `affine_transform`.
    """
    settings = _as_order(order), _describe(mode, cval, prefilter, progress)
    with begin([("input", input)], output, device, stream) as op:
        (source,) = op.inputs
        shape = source.shape
        if is_many(angle):
            raise BadTypeError(f"angle must be one real number, not {angle!r}")
        turn = *_as_doubles(angle, 1, "angle"), *_as_plane(axes, len(shape))
        if reshape:
            shape = _new_shape(raw.gsh_resample_rotated_shape, shape, *turn)
        _expect_shape(op.outs[0], shape)
        result, target = op.output(shape, result_dtype(source.dtype, output))
        check(raw.gsh_view_rotate(op.queue, input_view(source), *turn, *settings, target))
    return result


def spline_filter(
    input: object,
    order: int = 3,
    output: object = np.float64,
    mode: str = "mirror",
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the coefficients of the spline through `input`, as scipy.ndimage.spline_filter does.

    `order` is 2 to 5. The other functions take the result with `prefilter=False`.
    """
    if _as_order(order) in (0, 1):
        raise BadValueError(f"order {order} needs no filter; spline_filter takes 2 to 5")
    return _filter(input, order, None, output, mode, progress, device, stream)


def spline_filter1d(
    input: object,
    order: int = 3,
    axis: int = -1,
    output: object = np.float64,
    mode: str = "mirror",
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """As `spline_filter`, along one axis. Orders 0 and 1 give a copy."""
    return _filter(input, order, as_integer(axis, "axis"), output, mode, progress, device, stream)


def _filter(
    input: object,
    order: int,
    axis: int | None,
    output: object,
    mode: str,
    progress: bool,
    device: DeviceLike,
    stream: StreamLike,
) -> Any:
    settings = _as_order(order), _describe(mode, 0.0, True, progress)
    with begin([("input", input)], output, device, stream) as op:
        (source,) = op.inputs
        ndim = len(source.shape)
        axes = (1 << ndim) - 1 if axis is None else 1 << as_axis(axis, ndim)
        result, target = op.output(source.shape, result_dtype(source.dtype, output, stacklevel=4))
        check(raw.gsh_view_spline_filter(op.queue, input_view(source), axes, *settings, target))
    return result


def _stack(op: Operation, rows: list[Operand], scratch: ExitStack) -> Buffer:
    """Gathers rows of coordinates on the device, in the type that NumPy would give them."""
    shapes = [row.shape for row in rows]
    if len(set(shapes)) > 1:
        raise BadValueError(
            f"the rows of coordinates must have one shape, not {', '.join(map(str, shapes))}",
            "GSH_SHAPE_MISMATCH",
        )
    dtype = np.result_type(*(row.dtype for row in rows))
    if dtype.kind == "c":
        raise BadTypeError(f"coordinates is {dtype}, but must be real")
    points = scratch.enter_context(
        op.device.empty((len(rows), *shapes[0]), dtype, stream=op.stream)
    )
    for index, row in enumerate(rows):
        target = scratch.enter_context(points[index, ...])
        if row.dtype == dtype:
            target.copy_from(row, stream=op.stream)
            continue
        # A copy converts nothing, but the identity does.
        dense = scratch.enter_context(op.device.upload(row, stream=op.stream))
        line, out = (scratch.enter_context(each.reshape(-1)) for each in (dense, target))
        affine_transform(line, [1], output=out, order=0, stream=op.stream)
    return points


def _as_order(order: object) -> int:
    value = as_integer(order, "order")
    # ctypes would wrap it around.
    if abs(value) >= 2**31:
        raise BadValueError(f"order {value} is out of range")
    return value


def _as_doubles(given: Any, count: int, what: str) -> ctypes.Array[ctypes.c_double]:
    """Reads one real number, or one for each of `count` axes."""
    try:
        values = read_numbers(given)
    except TypeError:
        values = np.array(None)
    if values.dtype.kind not in "biuf" or values.ndim > 1:
        raise BadTypeError(f"{what} must be a real number or a list of them, not {given!r}")
    return (ctypes.c_double * count)(*for_each_axis(values.tolist(), count, what))


def _as_plane(axes: Any, ndim: int) -> list[int]:
    if ndim < 2:
        raise BadValueError(f"input has {ndim} dimensions, but a rotation needs 2 or more")
    pair = list(axes) if is_many(axes) else [axes]
    if len(pair) != 2:
        raise BadValueError(f"axes must be two axes, not {axes!r}")
    whole = [int(x) if isinstance(x, (float, np.floating)) and x % 1 == 0 else x for x in pair]
    try:
        return [as_axis(axis, ndim, "axes") for axis in whole]
    except TypeError:
        raise BadTypeError(f"axes must be integers, not {axes!r}") from None


def _new_shape(call: Any, shape: Shape, *settings: object) -> Shape:
    extents = ctypes.c_int64 * len(shape)
    check(call(len(shape), extents(*shape), *settings, made := extents()))
    return tuple(made)


def _expect_shape(given: Operand | None, shape: Shape) -> None:
    """C would take another shape as another zoom, or another frame."""
    if given is not None and given.shape != shape:
        raise BadValueError(
            f"output has shape {given.shape}, but the result has shape {shape}",
            "GSH_SHAPE_MISMATCH",
        )


def _describe(
    mode: object, cval: object, prefilter: object, progress: object
) -> raw.gsh_resample_desc:
    flags = 0 if prefilter else raw.GSH_RESAMPLE_NO_PREFILTER
    desc = raw.gsh_resample_desc(ctypes.sizeof(raw.gsh_resample_desc), as_mode(mode), flags)
    watch(desc, progress)
    if isinstance(cval, float):
        desc.cval[0] = cval
    else:
        check(raw.gsh_resample_set_cval(desc, as_number(cval, "cval must be one number")))
    return desc
