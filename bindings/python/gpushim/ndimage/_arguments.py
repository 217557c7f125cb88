"""SciPy's conventions for modes, axes, outputs and errors, which all of ndimage shares."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _raw as raw
from .._affine import read_numbers
from .._buffer import as_operand, as_output
from .._calls import Choices, as_float, failure
from .._cpython import SIGNAL_CHECKER
from .._dtypes import as_dtype
from .._errors import ArgumentError, ArgumentTypeError
from .._layout import as_integer
from .._operation import Operation

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .._operation import DeviceLike
    from .._stream import StreamLike

_MODES = {name.replace("_", "-"): value for value, name in Choices("extend").names.items()} | {
    "grid-mirror": raw.GSH_EXTEND_REFLECT
}


class BadValueError(ArgumentError, RuntimeError):
    """For a bad value SciPy raises ValueError in some places and RuntimeError in others."""


class BadTypeError(ArgumentTypeError, ValueError, RuntimeError):
    """For a bad type it raises either of those, or TypeError."""


class BadAxisError(BadValueError, np.exceptions.AxisError):
    """For an axis that is not there it raises NumPy's error."""


def check(status: int) -> None:
    """As the package's own `check`, with errors that code written for SciPy catches."""
    if status:
        error = failure(status)
        kind = {ArgumentError: BadValueError, ArgumentTypeError: BadTypeError}.get(type(error))
        raise kind(str(error), error.status) if kind else error


@contextmanager
def naming(what: str) -> Iterator[None]:
    """Gives the errors of the package's own readers an argument's name, and SciPy's kinds."""
    try:
        yield
    except (ArgumentError, ArgumentTypeError) as error:
        kind = BadValueError if isinstance(error, ArgumentError) else BadTypeError
        raise kind(f"{what}: {error}", error.status) from None


def begin(
    inputs: list[tuple[str, object]], output: object, device: DeviceLike, stream: StreamLike
) -> Operation:
    """Starts an operation on `inputs`, each of which comes after its name."""
    out = array_in(output)
    try:
        return Operation(*(given for _, given in inputs), out=out, device=device, stream=stream)
    except (ArgumentError, ArgumentTypeError):
        for name, given in inputs:
            with naming(name):
                as_operand(given, stream)
        if out is not None:
            with naming("output"):
                as_output(out, stream)
        raise


def as_scalar(given: object) -> object:
    """Gives the number in an array with no axes, and anything else as it is."""
    has_no_axes = getattr(given, "shape", None) == () and not isinstance(given, np.generic)
    return read_numbers(given).item() if has_no_axes else given


def as_real(given: object, what: str) -> float:
    return as_float(as_scalar(given), what)


def as_mode(mode: object) -> int:
    if not isinstance(mode, str) or mode not in _MODES:
        raise BadValueError(f"mode must be one of {', '.join(map(repr, _MODES))}, not {mode!r}")
    return _MODES[mode]


def as_axis(axis: object, ndim: int, what: str = "axis") -> int:
    """Gives an axis that may count from the end as one that does not."""
    number = as_integer(axis, what)
    if not -ndim <= number < ndim:
        raise BadAxisError(
            f"{what} {number} is out of range for an input of {ndim} axes", "GSH_OUT_OF_RANGE"
        )
    return number % ndim


def as_axes(axes: object, ndim: int) -> list[int]:
    """Reads one axis, several, or None for all."""
    if axes is None:
        return list(range(ndim))
    try:
        numbers = [as_axis(axis, ndim, "axes") for axis in (axes if is_many(axes) else [axes])]  # type: ignore[attr-defined]
    except ArgumentTypeError:
        raise BadTypeError(
            f"axes is {axes!r}, which cannot be interpreted as an integer or as several"
        ) from None
    if len(set(numbers)) < len(numbers):
        raise BadValueError(f"axes must be unique, not {axes!r}")
    return numbers


def is_many(given: object) -> bool:
    return (
        isinstance(given, Iterable) and not isinstance(given, str) and getattr(given, "ndim", 1) > 0
    )


def for_each_axis(given: Any, count: int, what: str) -> list[Any]:
    """Reads one value for all of `count` axes, or one for each."""
    values = list(given) if is_many(given) else [given] * count
    if len(values) != count:
        raise BadValueError(
            f"{what} has {len(values)} values, but a sequence argument must have length equal to "
            f"input rank, or to len(axes): here {count}",
            "GSH_SHAPE_MISMATCH",
        )
    return values


def array_in(output: object) -> object:
    """Gives `output` if it is an array, and None if it is an element type."""
    return None if isinstance(output, (str, type, np.dtype)) else output


def result_dtype(
    source: np.dtype[Any], output: Any, is_complex: bool = False, stacklevel: int = 3
) -> np.dtype[Any]:
    """Gives the type of a new result, which is complex if `source` or `is_complex` says so."""
    is_named = output is not None and array_in(output) is None
    dtype = source
    if is_named:
        with naming("output"):
            dtype = as_dtype(output)
    if dtype.kind == "c" or not (is_complex or source.kind == "c"):
        return dtype
    promoted = np.promote_types(dtype, np.complex64)
    if isinstance(output, str):
        raise BadTypeError(f"the result is complex, so output must have complex dtype, not {dtype}")
    if is_named:
        warnings.warn(
            f"promoting specified output dtype to complex: it is {promoted}, not {dtype}",
            stacklevel=stacklevel,
        )
    return promoted


def watch(desc: raw.gsh_filter_desc | raw.gsh_resample_desc, progress: object) -> None:
    """Lets Ctrl-C end work in tiles, and asks for a bar if `progress` is true."""
    if not isinstance(progress, (bool, np.bool_)):
        raise BadTypeError(f"progress must be True or False, not {progress!r}")
    desc.progress, desc.progress_bar = SIGNAL_CHECKER, bool(progress)
