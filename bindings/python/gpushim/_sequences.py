"""Evenly spaced values: Device.arange and Device.linspace."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._buffer import Buffer, input_view
from ._calls import check
from ._errors import ArgumentError, ArgumentTypeError
from ._layout import as_integer
from ._numbers import as_element, as_number
from ._resource import closed_on_error
from ._stream import StreamLike, as_stream

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from ._device import Device


def as_scalar(given: object, what: str, stream: StreamLike) -> Any:
    """Gives a number of Python's, or one of NumPy's, whose type has a say in the arithmetic."""
    if isinstance(given, Buffer) and not given.ndim:
        given = given.download(stream=stream)
    if isinstance(given, np.ndarray) and not given.ndim:
        given = given[()]
    if not isinstance(given, (int, float, complex, np.number, np.bool_)):
        raise ArgumentTypeError(f"{what} must be one number, not {type(given).__name__}")
    return given


def as_pair(first: Any, last: Any) -> NDArray[Any]:
    """Gives two scalars in the type of their arithmetic, which for integers is C's choice."""
    dtype = np.result_type(first, last)
    if dtype.kind in "fc":
        return np.array([first, last], dtype)
    whole = [int(first), int(last)]
    for integer in np.int64, np.uint64:
        if np.iinfo(integer).min <= min(whole) and max(whole) <= np.iinfo(integer).max:
            return np.array(whole, integer)
    return np.array([as_number(end).real for end in whole])


def make_arange(
    self: Device,
    start: object,
    stop: object = None,
    step: object = 1,
    dtype: DTypeLike | None = None,
    *,
    label: str | None = None,
    stream: StreamLike = None,
) -> Buffer:
    """Makes a Buffer of the values of `numpy.arange`: from `start`, or 0, to just before `stop`.

    They are int64 if all three numbers are integers, and else float64, unless `dtype` is given.
    """
    given = {"start": 0, "stop": start} if stop is None else {"start": start, "stop": stop}
    given["step"] = 1 if step is None else step
    numbers = [as_scalar(number, name, stream) for name, number in given.items()]
    if any(isinstance(number, (complex, np.complexfloating)) for number in numbers):
        raise ArgumentTypeError("arange takes real numbers; for complex ones use linspace")
    floats = any(isinstance(number, (float, np.floating)) for number in numbers)
    # NumPy's small integers would overflow.
    first, end, stride = (x if isinstance(x, (float, np.floating)) else int(x) for x in numbers)
    count = _count_steps(first, end, stride)
    if isinstance(second := first + stride, (np.float16, np.float32)):
        stride = float(second) - float(first)
    if dtype is None:
        dtype = np.float64 if floats else np.int64
        if not floats and count:
            as_element(first + (count - 1) * stride, np.dtype(dtype))  # or refuses it
    queue = as_stream(stream, self)
    out = self.empty(count, dtype, label=label, stream=queue)
    with closed_on_error(out):
        check(raw.gsh_view_arange(queue.handle, as_number(first), as_number(stride), out._view()))
    return out


def _count_steps(start: Any, stop: Any, step: Any) -> int:
    if isinstance(start + stop + step, int) and step:
        return max(-((start - stop) // step), 0)
    with np.errstate(all="ignore"):
        steps = (stop - start) / step if step else math.nan
    if not math.isfinite(steps):
        raise ArgumentError(f"cannot count from {start} to {stop} in steps of {step}")
    # A step may be so large that the quotient is 0.
    return max(math.ceil(steps), int(start < stop if step > 0 else start > stop))


def make_linspace(
    self: Device,
    start: object,
    stop: object,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    label: str | None = None,
    stream: StreamLike = None,
) -> Buffer:
    """Makes a Buffer of the values of `numpy.linspace`: `num` of them, from `start` to `stop`."""
    ends = as_pair(as_scalar(start, "start", stream), as_scalar(stop, "stop", stream))
    if (count := as_integer(num, "num")) < 0:
        raise ArgumentError(f"num is {count}, but cannot be negative")
    if dtype is None:
        dtype = ends.dtype if ends.dtype.kind in "fc" else np.float64
    queue = as_stream(stream, self)
    out = self.empty(count, dtype, label=label, stream=queue)
    with closed_on_error(out):
        check(raw.gsh_view_linspace(queue.handle, input_view(ends), bool(endpoint), out._view()))
    return out
