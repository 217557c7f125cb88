"""The one C call behind every filter."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _raw as raw
from .._buffer import input_view
from .._layout import as_integer
from .._numbers import as_number
from ._arguments import (
    BadValueError,
    as_mode,
    as_real,
    begin,
    check,
    for_each_axis,
    result_dtype,
    watch,
)

if TYPE_CHECKING:
    from collections.abc import Callable

    from .._buffer import Operand
    from .._operation import DeviceLike
    from .._stream import StreamLike


def describe(
    kind: int, axes: list[int], mode: object, cval: object, **settings: object
) -> raw.gsh_filter_desc:
    """`mode`, and each of `size`, `origin`, `sigma` and `order`, is one value or one per axis."""
    desc = raw.gsh_filter_desc(ctypes.sizeof(raw.gsh_filter_desc), kind)
    count = len(axes)
    desc.axis_count = count or raw.GSH_NO_AXES
    desc.axes[:count] = axes
    desc.mode[:count] = [as_mode(each) for each in for_each_axis(mode, count, "mode")]
    for name, given in settings.items():
        read = as_real if name == "sigma" else as_integer
        values = [read(each, name) for each in for_each_axis(given, count, name)]
        # ctypes would wrap it around.
        if name == "order" and any(abs(value) >= 2**31 for value in values):
            raise BadValueError(f"order {given} is out of range", "GSH_OUT_OF_RANGE")
        getattr(desc, name)[:count] = values
    if isinstance(cval, float):
        desc.cval[0] = cval
    else:
        check(raw.gsh_filter_set_cval(desc, as_number(cval, "cval must be one number")))
    return desc


def apply(
    input: object,
    weights: object,
    output: object,
    describe_for: Callable[[int], raw.gsh_filter_desc],
    progress: bool,
    device: DeviceLike,
    stream: StreamLike,
) -> Any:
    """`weights` is None where there are none. `describe_for` takes the input's number of axes."""
    given = [("input", input)] if weights is None else [("input", input), ("weights", weights)]
    with begin(given, output, device, stream) as op:
        source, *window = op.inputs
        is_complex = any(each.dtype.kind == "c" for each in window)
        dtype = result_dtype(source.dtype, output, is_complex, stacklevel=4)
        result, target = op.output(source.shape, dtype)
        desc = describe_for(len(source.shape))
        if any(desc.sigma) and (dtype if op.outs[0] is None else op.outs[0].dtype).kind in "biu":
            window = _bells(desc)
        views = input_view(source), input_view(window[0]) if window else None
        watch(desc, progress)
        check(raw.gsh_view_filter(op.queue, *views, desc, target))
    return result


def _bells(desc: raw.gsh_filter_desc) -> list[Operand]:
    """NumPy's exponentials, which on some processors are not the C library's to the last bit.

    SciPy's truncated results depend on that bit. Values out of range are left for C to refuse.
    """
    bells = []
    for sigma, size in zip(desc.sigma[: desc.axis_count], desc.size, strict=False):
        radius = size // 2 if size else (desc.truncate or 4) * sigma + 0.5
        if not 0 <= radius < 2**27:
            return []
        x = np.arange(-int(radius), int(radius) + 1)
        bells.append(np.exp(-0.5 / (sigma * sigma) * x**2) if sigma > 1e-15 else np.ones(1))
    return [np.concatenate(bells)]
