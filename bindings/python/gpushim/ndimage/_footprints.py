"""Filters whose window has several axes: correlation, and ranks from the least to the greatest."""

from __future__ import annotations

import warnings
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _raw as raw
from .._buffer import Buffer, as_operand
from .._layout import as_integer
from ._apply import apply, describe
from ._arguments import BadValueError, as_axes, as_real, for_each_axis, is_many, naming
from ._filters import describe_box

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from .._operation import DeviceLike
    from .._stream import StreamLike


def correlate(
    input: object,
    weights: object,
    output: object = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: int | Sequence[int] | None = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Sums the elements around each, times `weights`, which has an axis for each filtered axis.

    Complex weights are conjugated. An element under a weight of 0 is not read.
    """
    describe_for = partial(_describe_whole, raw.GSH_APPLY_CORRELATE, mode, cval, origin, axes)
    return apply(input, weights, output, describe_for, progress, device, stream)


def convolve(
    input: object,
    weights: object,
    output: object = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: int | Sequence[int] | None = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """As `correlate`, with `weights` reversed along each axis and not conjugated."""
    describe_for = partial(_describe_whole, raw.GSH_APPLY_CONVOLVE, mode, cval, origin, axes)
    return apply(input, weights, output, describe_for, progress, device, stream)


def minimum_filter(
    input: object,
    size: int | Sequence[int] | None = None,
    footprint: object = None,
    output: object = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: int | Sequence[int] | None = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the least element in a box of `size`, or where `footprint` is true."""
    window = _choose_window(size, footprint, stream)
    describe_for = partial(
        _describe_ranking, raw.GSH_APPLY_MINIMUM, window, mode, cval, origin, axes
    )
    return apply(input, window.footprint, output, describe_for, progress, device, stream)


def maximum_filter(
    input: object,
    size: int | Sequence[int] | None = None,
    footprint: object = None,
    output: object = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: int | Sequence[int] | None = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the greatest element in a box of `size`, or where `footprint` is true."""
    window = _choose_window(size, footprint, stream)
    describe_for = partial(
        _describe_ranking, raw.GSH_APPLY_MAXIMUM, window, mode, cval, origin, axes
    )
    return apply(input, window.footprint, output, describe_for, progress, device, stream)


def median_filter(
    input: object,
    size: int | Sequence[int] | None = None,
    footprint: object = None,
    output: object = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: int | Sequence[int] | None = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the median in a box of `size`, or where `footprint` is true.

    Of an even number of elements it is the greater of the middle two. A NaN among them gives NaN.
    """
    window = _choose_window(size, footprint, stream)
    describe_for = partial(
        _describe_ranking, raw.GSH_APPLY_MEDIAN, window, mode, cval, origin, axes
    )
    return apply(input, window.footprint, output, describe_for, progress, device, stream)


def rank_filter(
    input: object,
    rank: int,
    size: int | Sequence[int] | None = None,
    footprint: object = None,
    output: object = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: int | Sequence[int] | None = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """As `median_filter`, for the element of `rank`: 0 is the least, and -1 the greatest."""
    window = _choose_window(size, footprint, stream)
    describe_for = partial(
        _describe_ranking,
        raw.GSH_APPLY_RANK,
        window,
        mode,
        cval,
        origin,
        axes,
        rank=as_integer(rank, "rank"),
    )
    return apply(input, window.footprint, output, describe_for, progress, device, stream)


def percentile_filter(
    input: object,
    percentile: float,
    size: int | Sequence[int] | None = None,
    footprint: object = None,
    output: object = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: int | Sequence[int] | None = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """As `median_filter`, for the element at `percentile`. A negative one counts from 100."""
    window = _choose_window(size, footprint, stream)
    describe_for = partial(
        _describe_ranking,
        raw.GSH_APPLY_PERCENTILE,
        window,
        mode,
        cval,
        origin,
        axes,
        percentile=as_real(percentile, "percentile"),
    )
    return apply(input, window.footprint, output, describe_for, progress, device, stream)


class _Window(NamedTuple):
    size: object
    footprint: NDArray[np.bool_] | None


def _choose_window(size: object, footprint: object, stream: StreamLike) -> _Window:
    if footprint is None:
        if size is None:
            raise BadValueError("no footprint or size is provided, and the filter needs one")
        return _Window(size, None)
    if size is not None:
        warnings.warn("ignoring size because footprint is set", stacklevel=3)
    with naming("footprint"):
        given = as_operand(footprint, stream)
    on_host = given.download(stream=stream) if isinstance(given, Buffer) else given
    return _Window(0, np.asarray(on_host, bool))


def _describe_whole(
    kind: int, mode: object, cval: object, origin: object, axes: object, ndim: int, size: object = 0
) -> raw.gsh_filter_desc:
    """For a window that SciPy does not apply axis by axis.

    SciPy lays it along the filtered axes in rising order, whatever their order in `axes`. Origins
    follow `axes`, unless all axes are filtered.
    """
    if is_many(mode):
        raise BadValueError(
            f"a sequence of modes is not supported by this filter; mode is {mode!r}"
        )
    listed = as_axes(axes, ndim)
    origins = for_each_axis(origin, len(listed), "origin")
    if len(listed) < ndim:
        origins = [origins[listed.index(axis)] for axis in sorted(listed)]
    return describe(kind, sorted(listed), mode, cval, size=size, origin=origins)


def _describe_ranking(
    kind: int,
    window: _Window,
    mode: object,
    cval: object,
    origin: object,
    axes: object,
    ndim: int,
    rank: int = 0,
    percentile: float = 0,
) -> raw.gsh_filter_desc:
    is_box = window.footprint is None or (window.footprint.size > 0 and window.footprint.all())
    if is_box and kind in (raw.GSH_APPLY_MINIMUM, raw.GSH_APPLY_MAXIMUM):
        chosen = as_axes(axes, ndim)
        size = window.size
        if window.footprint is not None:
            size = for_each_axis(window.footprint.shape, len(chosen), "footprint.shape")
        desc = describe_box(kind, chosen, mode, cval, size, origin)
        if window.footprint is not None:
            desc.size[:] = [0] * len(desc.size)
        return desc
    desc = _describe_whole(kind, mode, cval, origin, axes, ndim, window.size)
    desc.rank, desc.percentile = rank, percentile
    return desc
