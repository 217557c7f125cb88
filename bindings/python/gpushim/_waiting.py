"""Waits that Ctrl-C can interrupt."""

import ctypes
import math
import numbers
import time
from collections.abc import Callable

from ._calls import as_float, check, failure
from ._errors import ArgumentTypeError, WaitTimeoutError
from ._library import declare_unconverted, unconverted

# Python handles signals only between C calls, so this is how long Ctrl-C can go unnoticed.
SLICE_SECONDS = 0.05

_SLICE = ctypes.c_double.from_param(SLICE_SECONDS)
_OneFlag = ctypes.c_int32 * 1
_poll_both = declare_unconverted("gsh_buffer_poll_with_stream")


def is_done(poll: Callable[..., int], handle: int, seconds: float = 0.0) -> bool:
    """Makes one call of a gsh_*_poll function."""
    done = ctypes.c_int32()
    check(poll(handle, seconds, done))
    return bool(done.value)


def wait_to_download(buffer: int, queue: object) -> None:
    """Waits for a buffer's work and for an unconverted stream, with no microsecond to spare."""
    handle, done = unconverted(buffer), _OneFlag()
    while not (status := _poll_both(handle, queue, _SLICE, done)):
        if done[0]:
            return
    raise failure(status)


def wait(
    poll: Callable[..., int], handle: int, timeout: float | None = None, what: object = None
) -> None:
    """Polls until the work is done. `what` is named in the error if the time runs out."""
    if timeout is not None and not isinstance(timeout, numbers.Real):
        raise ArgumentTypeError(f"timeout must be seconds or None, not {type(timeout).__name__}")
    left = math.inf if timeout is None else as_float(timeout, "timeout")
    deadline = time.monotonic() + left
    # A negative or NaN time-out gets through min(), for C to refuse.
    while not is_done(poll, handle, min(left, SLICE_SECONDS)):
        left = deadline - time.monotonic()
        if left <= 0:
            raise WaitTimeoutError(f"{what!r} is not done after {timeout} s; the work goes on")
