"""Says to C which number it was given. What becomes of the number is C's rule."""

from __future__ import annotations

import ctypes
import math
import numbers
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._calls import check
from ._dtypes import dtype_code, require_numeric
from ._errors import ArgumentTypeError

if TYPE_CHECKING:
    from collections.abc import Sequence

_Element = ctypes.c_char * 16


def as_number(given: Any, refusal: str = "expected one number") -> raw.gsh_number:
    if isinstance(given, (np.ndarray, np.generic)) and not given.ndim:
        require_numeric(given.dtype)
        given = given.item()
    if isinstance(given, (float, complex, np.complexfloating)):
        return raw.gsh_number(given.real, given.imag)
    number: Any = given
    if not isinstance(given, (int, numbers.Number)):
        raise ArgumentTypeError(f"{refusal}, not {type(given).__name__}")
    try:
        real = float(number)
    except OverflowError:
        real = math.inf if number > 0 else -math.inf
    if real == number or math.isnan(real):
        return raw.gsh_number(real)
    if math.isinf(real):
        return raw.gsh_number(real, rest=-real)
    (a, b), (c, d) = number.as_integer_ratio(), real.as_integer_ratio()
    whole, fraction = divmod(a * d - c * b, b * d)
    return raw.gsh_number(real, rest=whole + (0.5 if fraction else 0))


def as_numbers(given: Sequence[object], refusal: str) -> ctypes.Array[raw.gsh_number]:
    return (raw.gsh_number * len(given))(*[as_number(item, refusal) for item in given])


def as_element(value: object, dtype: np.dtype[Any]) -> bytes | ctypes.Array[ctypes.c_char]:
    """Gives an element for C. A value of that very type keeps its bits, as a NaN may need."""
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype == dtype and not value.ndim:
        return value.tobytes()
    element = _Element()
    check(raw.gsh_number_convert(as_number(value), dtype_code(dtype), element))
    return element
