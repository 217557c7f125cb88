"""The filters that work along one axis at a time."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING, Any

from .. import _raw as raw
from ._apply import apply, describe
from ._arguments import (
    BadTypeError,
    BadValueError,
    as_axes,
    as_axis,
    as_real,
    as_scalar,
    for_each_axis,
    is_many,
)

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeAlias

    from .._operation import DeviceLike
    from .._stream import StreamLike

    Axes: TypeAlias = int | Sequence[int] | None
    Modes: TypeAlias = str | Sequence[str]
    Integers: TypeAlias = int | Sequence[int]
    Reals: TypeAlias = float | Sequence[float]
    Radii: TypeAlias = int | Sequence[int | None] | None
    Describe: TypeAlias = Callable[[int], raw.gsh_filter_desc]


def correlate1d(
    input: object,
    weights: object,
    axis: int = -1,
    output: object = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the sums of `weights` times the values around each element, along `axis`.

    As in all filters, `output` is an array to fill, which may be `input`, or the result's element
    type. A host array gives a host array, and a Buffer or another library's GPU array a Buffer.
    """
    describe_for = _along(raw.GSH_APPLY_CORRELATE_1D, axis, mode, cval, origin=origin)
    return apply(input, weights, output, describe_for, progress, device, stream)


def convolve1d(
    input: object,
    weights: object,
    axis: int = -1,
    output: object = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """As `correlate1d`, with the weights in reverse order."""
    describe_for = _along(raw.GSH_APPLY_CONVOLVE_1D, axis, mode, cval, origin=origin)
    return apply(input, weights, output, describe_for, progress, device, stream)


def gaussian_filter1d(
    input: object,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: object = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """As `gaussian_filter`, along one axis."""

    def describe_for(ndim: int) -> raw.gsh_filter_desc:
        axes = [as_axis(axis, ndim)]
        return _gaussian(raw.GSH_APPLY_GAUSSIAN, axes, mode, cval, sigma, order, truncate, radius)

    return apply(input, None, output, describe_for, progress, device, stream)


def gaussian_filter(
    input: object,
    sigma: Reals,
    order: Integers = 0,
    output: object = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Radii = None,
    axes: Axes = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Smooths with a Gaussian, or takes its derivative of `order` along each axis.

    The Gaussian is cut off at `radius` elements, or else at `truncate` times `sigma`.
    """

    def describe_for(ndim: int) -> raw.gsh_filter_desc:
        chosen = as_axes(axes, ndim)
        return _gaussian(raw.GSH_APPLY_GAUSSIAN, chosen, mode, cval, sigma, order, truncate, radius)

    return apply(input, None, output, describe_for, progress, device, stream)


def gaussian_gradient_magnitude(
    input: object,
    sigma: Reals,
    output: object = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: Radii = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the length of the gradient along `axes`, from a Gaussian's derivatives.

    As in SciPy, the other axes are smoothed too, unless `sigma` has values for `axes` alone.
    """

    def describe_for(ndim: int) -> raw.gsh_filter_desc:
        chosen = as_axes(axes, ndim)
        modes = dict(zip(chosen, for_each_axis(mode, len(chosen), "mode"), strict=True))
        sigmas = list(sigma) if is_many(sigma) else sigma  # type: ignore[arg-type]
        is_partial = isinstance(sigmas, list) and len(sigmas) == len(chosen) < ndim
        smoothed = chosen if is_partial or not chosen else list(range(ndim))
        return _gaussian(
            raw.GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE,
            smoothed,
            [modes.get(axis) or modes[chosen[0]] for axis in smoothed],
            cval,
            sigmas if chosen else 0,
            [int(axis in chosen) for axis in smoothed],
            truncate,
            radius if chosen else None,
        )

    return apply(input, None, output, describe_for, progress, device, stream)


def gaussian_laplace(
    input: object,
    sigma: Reals,
    output: object = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: Radii = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the sum of the second derivatives along `axes`, from a Gaussian's."""

    def describe_for(ndim: int) -> raw.gsh_filter_desc:
        chosen = as_axes(axes, ndim)
        modes = for_each_axis(mode, len(chosen), "mode")
        sigmas = for_each_axis(sigma, len(chosen), "sigma")
        # SciPy takes a value for every axis in the data's order, whatever that of `axes` is.
        ordered = sorted(chosen)
        places = [chosen.index(axis) for axis in ordered]
        sigmas = sigmas if len(chosen) == ndim else [sigmas[place] for place in places]
        radii = for_each_axis(radius, ndim, "radius")
        return _gaussian(
            raw.GSH_APPLY_GAUSSIAN_LAPLACE,
            ordered,
            [modes[place] for place in places],
            cval,
            sigmas,
            0,
            truncate,
            [radii[axis] for axis in ordered],
        )

    return apply(input, None, output, describe_for, progress, device, stream)


def laplace(
    input: object,
    output: object = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the sum of the second differences along `axes`."""

    def describe_for(ndim: int) -> raw.gsh_filter_desc:
        return describe(raw.GSH_APPLY_LAPLACE, as_axes(axes, ndim), mode, cval)

    return apply(input, None, output, describe_for, progress, device, stream)


def sobel(
    input: object,
    axis: int = -1,
    output: object = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Takes central differences along `axis`, and smooths along the others with 1, 2, 1."""
    return apply(
        input, None, output, _edges(raw.GSH_APPLY_SOBEL, axis, mode, cval), progress, device, stream
    )


def prewitt(
    input: object,
    axis: int = -1,
    output: object = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Takes central differences along `axis`, and smooths along the others with 1, 1, 1."""
    return apply(
        input,
        None,
        output,
        _edges(raw.GSH_APPLY_PREWITT, axis, mode, cval),
        progress,
        device,
        stream,
    )


def uniform_filter(
    input: object,
    size: Integers = 3,
    output: object = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the mean of a box around each element."""

    def describe_for(ndim: int) -> raw.gsh_filter_desc:
        return describe_box(raw.GSH_APPLY_UNIFORM, as_axes(axes, ndim), mode, cval, size, origin)

    return apply(input, None, output, describe_for, progress, device, stream)


def uniform_filter1d(
    input: object,
    size: int,
    axis: int = -1,
    output: object = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the mean of `size` values around each element, along `axis`."""
    describe_for = _along(raw.GSH_APPLY_UNIFORM, axis, mode, cval, size=size, origin=origin)
    return apply(input, None, output, describe_for, progress, device, stream)


def minimum_filter1d(
    input: object,
    size: int,
    axis: int = -1,
    output: object = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the least of `size` values around each element, along `axis`."""
    describe_for = _along(raw.GSH_APPLY_MINIMUM, axis, mode, cval, size=size, origin=origin)
    return apply(input, None, output, describe_for, progress, device, stream)


def maximum_filter1d(
    input: object,
    size: int,
    axis: int = -1,
    output: object = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    progress: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the greatest of `size` values around each element, along `axis`."""
    describe_for = _along(raw.GSH_APPLY_MAXIMUM, axis, mode, cval, size=size, origin=origin)
    return apply(input, None, output, describe_for, progress, device, stream)


def describe_box(
    kind: int, axes: list[int], mode: object, cval: object, size: object, origin: object
) -> raw.gsh_filter_desc:
    """SciPy drops the fraction of a size, and skips an axis of size 0 or 1, origin and all."""
    sizes = [
        max(int(float(each)), 1)
        if isinstance(each, numbers.Real) and 0 <= float(each) < 2**62
        else each
        for each in map(as_scalar, for_each_axis(size, len(axes), "size"))
    ]
    given = zip(sizes, for_each_axis(origin, len(axes), "origin"), strict=True)
    origins = [0 if isinstance(extent, int) and extent == 1 else each for extent, each in given]
    return describe(kind, axes, mode, cval, size=sizes, origin=origins)


def _along(kind: int, axis: object, mode: object, cval: object, **settings: object) -> Describe:
    return lambda ndim: describe(kind, [as_axis(axis, ndim)], mode, cval, **settings)


def _edges(kind: int, axis: object, mode: object, cval: object) -> Describe:
    def describe_for(ndim: int) -> raw.gsh_filter_desc:
        first, modes = as_axis(axis, ndim), for_each_axis(mode, ndim, "mode")
        axes = [first, *(other for other in range(ndim) if other != first)]
        return describe(kind, axes, [modes[each] for each in axes], cval)

    return describe_for


def _gaussian(
    kind: int,
    axes: list[int],
    mode: object,
    cval: object,
    sigma: object,
    order: object,
    truncate: object,
    radius: object,
) -> raw.gsh_filter_desc:
    cut = as_real(truncate, "truncate")
    sizes = []
    for each in for_each_axis(radius, len(axes), "radius"):
        if each is not None and not (isinstance(each, numbers.Integral) and int(each) >= 0):
            error = BadValueError if isinstance(each, numbers.Integral) else BadTypeError
            raise error(f"radius must be a nonnegative integer, not {each!r}")
        # To C a truncate of 0 is the default.
        sizes.append(int(cut == 0) if each is None else 2 * int(each) + 1)
    desc = describe(kind, axes, mode, cval, sigma=sigma, order=order, size=sizes)
    desc.truncate = cut
    return desc
