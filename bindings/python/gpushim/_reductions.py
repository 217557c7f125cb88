"""Reductions, with NumPy's arguments. Result types and refusals are C's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

from ._arithmetic import run_anywhere
from ._formula_text import reduction_text

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._formula_text import Axes
    from ._operation import DeviceLike
    from ._stream import StreamLike


def sum(
    a: object,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: object = None,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the sum, of all elements or along `axis`. Integers and bools widen to 64 bits."""
    text = reduction_text(b"sum", axis, keepdims, dtype)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def prod(
    a: object,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: object = None,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the product, of all elements or along `axis`. Integers and bools widen to 64 bits."""
    text = reduction_text(b"prod", axis, keepdims, dtype)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def mean(
    a: object,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: object = None,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the mean, of all elements or along `axis`; for integers, as float64."""
    text = reduction_text(b"mean", axis, keepdims, dtype)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def var(
    a: object,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: object = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the variance: the sum of squared deviations over the count less `ddof`."""
    text = reduction_text(b"var", axis, keepdims, dtype, ddof)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def std(
    a: object,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: object = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the standard deviation, which is the root of `var`."""
    text = reduction_text(b"std", axis, keepdims, dtype, ddof)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def min(
    a: object,
    axis: Axes = None,
    out: object = None,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the least element, or NaN if there is one. Having none to pick from is refused."""
    text = reduction_text(b"min", axis, keepdims)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def max(
    a: object,
    axis: Axes = None,
    out: object = None,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the greatest element, or NaN if there is one. Having none to pick from is refused."""
    text = reduction_text(b"max", axis, keepdims)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def any(
    a: object,
    axis: Axes = None,
    out: object = None,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Tells whether any element is not zero."""
    text = reduction_text(b"any", axis, keepdims)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def all(
    a: object,
    axis: Axes = None,
    out: object = None,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Tells whether no element is zero."""
    text = reduction_text(b"all", axis, keepdims)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def argmin(
    a: object,
    axis: SupportsIndex | None = None,
    out: object = None,
    *,
    keepdims: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the int64 index of the first least element or NaN; with no `axis`, a flat one."""
    text = reduction_text(b"argmin", axis, keepdims)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def argmax(
    a: object,
    axis: SupportsIndex | None = None,
    out: object = None,
    *,
    keepdims: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the int64 index of the first greatest element or NaN; with no `axis`, a flat one."""
    text = reduction_text(b"argmax", axis, keepdims)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)


def norm(
    a: object,
    axis: Axes = None,
    out: object = None,
    keepdims: bool = False,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the root of the sum of the elements' squared magnitudes; for integers, as float64."""
    text = reduction_text(b"norm", axis, keepdims)
    return run_anywhere(text, (a,), out, device, stream, takes_host=True)
