"""Writes the formulas that stand for NumPy's calls. Their operands are named a, b and c."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ._calls import as_float, c_text
from ._dtypes import as_dtype
from ._errors import ArgumentTypeError
from ._layout import as_integers

if TYPE_CHECKING:
    from typing import TypeAlias

    from numpy.typing import DTypeLike

    from ._layout import ShapeLike

    Axes: TypeAlias = ShapeLike | None

NAMES = b"a", b"b", b"c"


def encode_formula(text: object, names: tuple[str, ...]) -> tuple[bytes, tuple[bytes, ...]]:
    """Gives a user's own text, and its operands' names, for C."""
    if not isinstance(text, str):
        raise ArgumentTypeError(f"a formula must be a string, not {type(text).__name__}")
    return _encode(text, names)


@lru_cache(maxsize=256)
def _encode(text: str, names: tuple[str, ...]) -> tuple[bytes, tuple[bytes, ...]]:
    return c_text(text, "a formula") or b"", tuple(c_text(n, "a name") or b"" for n in names)


def cast_text(dtype: DTypeLike) -> bytes:
    return _cast_text(as_dtype(dtype))


@lru_cache
def _cast_text(dtype: np.dtype[Any]) -> bytes:
    return f"{dtype.name}(a)".encode()


def reduction_text(
    name: bytes, axis: Axes, keepdims: bool, dtype: DTypeLike | None = None, ddof: float = 0
) -> bytes:
    options = b""
    if type(axis) is int and abs(axis) < 100:
        options = b", axis=%d" % axis
    elif axis is not None:
        options = b", axis=%a" % (as_integers(axis, "axis"),)
    if keepdims:
        options += b", keepdims=True"
    if dtype is not None:
        options += b", dtype=" + as_dtype(dtype).name.encode()
    if type(ddof) is not int or ddof:
        options += b", ddof=%.17g" % as_float(ddof, "ddof")
    return name + b"(a" + options + b")"


def clip_formula(a: object, low: object, high: object) -> tuple[bytes, tuple[object, ...]]:
    """Gives the text and the operands. An integer past the type's range is no bound, as None is."""
    dtype = getattr(a, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "iu":
        limits = np.iinfo(dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    if low is None:
        return (b"a", (a,)) if high is None else (b"minimum(a, b)", (a, high))
    return (b"maximum(a, b)", (a, low)) if high is None else (b"clip(a, b, c)", (a, low, high))
