"""NumPy's ufuncs on Buffers, each as the formula of the same name."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ._dtypes import as_dtype
from ._errors import ArgumentTypeError, NotFoundError
from ._formula_text import NAMES, reduction_text

if TYPE_CHECKING:
    from ._device import Device

_REDUCTIONS: dict[np.ufunc, bytes] = {
    np.add: b"sum",
    np.multiply: b"prod",
    np.minimum: b"min",
    np.maximum: b"max",
    np.logical_and: b"all",
    np.logical_or: b"any",
}

# Wrappers often pass these on, and they ask for nothing.
_DEFAULTS = {"where": True, "casting": "same_kind", "order": "K", "subok": True, "dtype": None}


def apply_ufunc(
    device: Device, ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    if method == "reduce" and ufunc in _REDUCTIONS:
        return _reduce(device, ufunc, inputs, options)
    if method != "__call__":
        _refuse(f"{ufunc.__name__}.{method}")
    if ufunc is np.divmod:
        _refuse_options("divmod", options)
        return device._compute(b"a // b", inputs), device._compute(b"a % b", inputs)
    text, out = _call_text(ufunc), None
    if options:
        (out,), dtype = options.pop("out", (None,)), options.pop("dtype", None)
        _refuse_options(ufunc.__name__, options)
        if dtype is not None:
            text, inputs = _in_type(device, ufunc, inputs, as_dtype(dtype))
    try:
        return device._compute(text, inputs, out)
    except NotFoundError:
        _refuse(ufunc.__name__)


@lru_cache(maxsize=256)
def _call_text(ufunc: np.ufunc, casts: tuple[str, ...] | None = None) -> bytes:
    name = ufunc.__name__
    # Another library's ufunc may mean something else by the same name.
    home = sys.modules.get("scipy.special") if name in ("erf", "erfc") else np
    if getattr(home, name, None) is not ufunc or ufunc.nout != 1 or ufunc.signature:
        _refuse(name)
    operands = [each.decode() for each in NAMES[: ufunc.nin]]
    if casts:
        operands = [f"{cast}({each})" for cast, each in zip(casts, operands, strict=True)]
    return f"{name}({', '.join(operands)})".encode()


def _in_type(
    device: Device, ufunc: np.ufunc, inputs: tuple[Any, ...], dtype: np.dtype[Any]
) -> tuple[bytes, tuple[Any, ...]]:
    """`dtype` is the result's type, and NumPy says what the inputs are cast to for that."""
    from ._buffer import as_operand  # it imports this module

    weak = int, float, complex
    data: list[Any] = [x if type(x) in weak else as_operand(x, None, device) for x in inputs]
    given = *(type(x) if type(x) in weak else x.dtype for x in data), None
    try:
        *casts, _ = ufunc.resolve_dtypes(given, signature=(*[None] * ufunc.nin, dtype))
        data = [c.type(x) if type(x) in weak else x for x, c in zip(data, casts, strict=True)]
    except (TypeError, OverflowError) as error:
        raise ArgumentTypeError(f"{ufunc.__name__} with dtype={dtype}: {error}") from None
    return _call_text(ufunc, tuple(cast.name for cast in casts)), tuple(data)


def _reduce(
    device: Device, ufunc: np.ufunc, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    name, (out,) = _REDUCTIONS[ufunc], options.pop("out", (None,))
    axis = options.pop("axis", 0 if np.ndim(inputs[0]) else None)
    dtype = options.pop("dtype", None) if name in (b"sum", b"prod") else None
    text = reduction_text(name, axis, options.pop("keepdims", False), dtype)
    # np.any and np.all ask for the type that these have anyway.
    if name in (b"any", b"all") and options.get("dtype") is bool:
        del options["dtype"]
    _refuse_options(f"{ufunc.__name__}.reduce", options)
    return device._compute(text, inputs, out)


def _refuse_options(name: str, options: dict[str, Any]) -> None:
    for key, value in options.items():
        default = _DEFAULTS.get(key, NotImplemented)
        if type(value) is not type(default) or value != default:
            _refuse(f"{name} with {key}=")


def _refuse(what: str) -> NoReturn:
    raise ArgumentTypeError(
        f"the ufunc {what} does not take a Buffer; apply it to the Buffer's download()"
    ) from None
