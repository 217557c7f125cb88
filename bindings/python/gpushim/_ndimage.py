"""scipy.ndimage's affine_transform and map_coordinates, on any device."""

from __future__ import annotations

import ctypes
import operator
import warnings
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._affine import describe_map, lists_device_arrays
from ._buffer import input_view
from ._calls import Choices, check
from ._dtypes import as_dtype
from ._errors import ArgumentError, ArgumentTypeError
from ._layout import as_shape
from ._numbers import as_number
from ._operation import Operation

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._buffer import Buffer, Operand
    from ._layout import ShapeLike
    from ._operation import DeviceLike
    from ._stream import StreamLike

_MODES = {name.replace("_", "-"): value for value, name in Choices("extend").names.items()} | {
    "grid-mirror": raw.GSH_EXTEND_REFLECT
}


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
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Computes out[i] = input[matrix @ i + offset], as scipy.ndimage.affine_transform does.

    `input` has 1 to 3 axes, and `order` is 0, 1 or 3. `matrix` is square, a diagonal, homogeneous,
    or has a column for each axis of `output_shape`. `output` is an array to fill, which may be
    `input`, or the result's element type. A host array gives a host array, and a Buffer or another
    library's GPU array gives a Buffer.
    """
    settings = _as_order(order), _describe(mode, cval, prefilter)
    with Operation(input, out=_array_in(output), device=device, stream=stream) as op:
        (source,), (given,) = op.inputs, op.outs
        like = source if given is None else given
        shape = like.shape if output_shape is None else as_shape(output_shape)
        if given is not None and given.shape != shape:
            raise ArgumentError(
                f"output_shape is {shape}, but output has shape {given.shape}", "GSH_SHAPE_MISMATCH"
            )
        affine = describe_map(matrix, offset)
        result, target = op.output(shape, _result_dtype(source.dtype, output))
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
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Computes out[i] = input[*coordinates[:, i]], as scipy.ndimage.map_coordinates does.

    `coordinates` has a row for each axis of `input`, and its other axes are the result's shape.
    It may be a list of rows, on the host or the device. The rest is as in `affine_transform`.
    """
    settings = _as_order(order), _describe(mode, cval, prefilter)
    is_list = lists_device_arrays(coordinates)
    given = coordinates if is_list else [coordinates]
    with (
        Operation(input, *given, out=_array_in(output), device=device, stream=stream) as op,
        ExitStack() as scratch,
    ):
        source, *rows = op.inputs
        points = _stack(op, rows, scratch) if is_list else rows[0]
        result, target = op.output(points.shape[1:], _result_dtype(source.dtype, output))
        views = input_view(source), input_view(points)
        check(raw.gsh_view_map_coordinates(op.queue, *views, *settings, target))
    return result


def _stack(op: Operation, rows: list[Operand], scratch: ExitStack) -> Buffer:
    """Gathers rows of coordinates on the device, in the type that NumPy would give them."""
    shapes = [row.shape for row in rows]
    if len(set(shapes)) > 1:
        raise ArgumentError(
            f"the rows of coordinates must have one shape, not {', '.join(map(str, shapes))}",
            "GSH_SHAPE_MISMATCH",
        )
    dtype = np.result_type(*(row.dtype for row in rows))
    if dtype.kind == "c":
        raise ArgumentTypeError(f"coordinates is {dtype}, but must be real")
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


def _array_in(output: object) -> object:
    """Gives `output` if it is an array, and None if it is an element type."""
    return None if isinstance(output, (str, type, np.dtype)) else output


def _result_dtype(source: np.dtype[Any], output: Any) -> np.dtype[Any]:
    if output is None or _array_in(output) is not None:
        return source
    dtype = as_dtype(output)
    if source.kind == "c" and dtype.kind != "c":
        promoted = np.promote_types(dtype, np.complex64)
        warnings.warn(f"input is complex, so the output is {promoted}, not {dtype}", stacklevel=3)
        return promoted
    return dtype


def _as_order(order: Any) -> int:
    try:
        value = operator.index(order)
    except TypeError:
        raise ArgumentTypeError(f"order must be an integer, not {order!r}") from None
    # ctypes would wrap it around.
    if abs(value) >= 2**31:
        raise ArgumentError(f"order {value} is out of range")
    return value


def _describe(mode: object, cval: object, prefilter: object) -> raw.gsh_resample_desc:
    if not isinstance(mode, str) or mode not in _MODES:
        raise ArgumentError(f"mode must be one of {', '.join(map(repr, _MODES))}, not {mode!r}")
    flags = 0 if prefilter else raw.GSH_RESAMPLE_NO_PREFILTER
    desc = raw.gsh_resample_desc(ctypes.sizeof(raw.gsh_resample_desc), _MODES[mode], flags)
    if isinstance(cval, float):
        desc.cval[0] = cval
    else:
        check(raw.gsh_resample_set_cval(desc, as_number(cval, "cval must be one number")))
    return desc
