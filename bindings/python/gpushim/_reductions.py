"""Reductions, with NumPy's arguments. Result types and refusals are C's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

from ._arithmetic import run_anywhere
from ._buffer import as_output
from ._formula_text import NAMES, reduction_text
from ._operation import known_device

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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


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
    return _reduce(text, a, out, axis is None and not keepdims, device, stream)


def _reduce(
    text: bytes, a: object, out: object, to_one: bool, device: DeviceLike, stream: StreamLike
) -> Any:
    if out is None or not to_one:
        return run_anywhere(text, (a,), out, device, stream, NAMES, True)
    # One value fits any array of one element, such as a slice of a longer one.
    target = as_output(out, stream, known_device((a, out), device))
    target = target.reshape(()) if target.size == 1 else target
    run_anywhere(text, (a,), target, device, stream, NAMES, True)
    return out
