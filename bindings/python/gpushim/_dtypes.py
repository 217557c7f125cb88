"""Element types."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._calls import read_text
from ._errors import ArgumentTypeError

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

_KIND_NAMES = {"O": "object", "S": "string", "U": "string", "T": "string", "V": "structured"}

# Only accepted spellings are kept, and there are few of those.
_resolved: dict[object, np.dtype[Any]] = {}


def require_numeric(dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biufc":
        name = _KIND_NAMES.get(dtype.kind, dtype.name)
        records = dtype.kind == "V" and not dtype.hasobject
        remedy = "use one field, or the bytes, as a.view(np.uint8)" if records else "use numbers"
        raise ArgumentTypeError(f"{name} arrays are not supported (got {dtype}); {remedy}")


def as_dtype(given: DTypeLike | None) -> np.dtype[Any]:
    """Gives a supported element type, in the host's byte order."""
    try:
        return _resolved[given]
    except (KeyError, TypeError):
        pass
    try:
        dtype = np.dtype(given)
    except (TypeError, ValueError, SyntaxError):
        raise ArgumentTypeError(f"{given!r} is not an element type") from None
    dtype = dtype_from_code(dtype_code(dtype))
    if isinstance(given, (str, type, np.dtype)):
        _resolved[given] = dtype
    return dtype


def as_stored_dtype(given: DTypeLike) -> np.dtype[Any]:
    """As `as_dtype`, for data that exists already and so keeps its byte order."""
    native = as_dtype(given)
    return native if np.dtype(given).isnative else native.newbyteorder()


@cache
def dtype_code(dtype: np.dtype[Any]) -> int:
    """Gives the C constant for an element type of either byte order."""
    require_numeric(dtype)
    code: int | None = getattr(raw, f"GSH_{dtype.name.upper()}", None)
    if code is None:
        raise ArgumentTypeError(f"{dtype.name} is not supported; convert it to a narrower type")
    return code


@cache
def dtype_from_code(code: int) -> np.dtype[Any]:
    return np.dtype(read_text(raw.gsh_dtype_get_name, code))
