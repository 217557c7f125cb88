"""Indexing by a Buffer: a mask over the first axes, or indices along the first."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._dtypes import as_dtype
from ._errors import ArgumentError, IndexingError
from ._numbers import as_element

if TYPE_CHECKING:
    from ._buffer import Buffer


def pick(source: Buffer, key: Buffer) -> Buffer:
    from ._selecting import compress, take  # it imports this module

    if key.dtype.kind == "b":
        _check_mask(source, key)
    picked: Buffer = compress(key, source, 0) if key.dtype.kind == "b" else take(source, key, 0)
    return picked


def store_where(target: Buffer, mask: Buffer, value: Any) -> None:
    if mask.dtype.kind != "b":
        raise IndexingError(
            f"a store takes a Buffer as its index only if that is a mask, not {mask.dtype}",
            "GSH_NOT_SUPPORTED",
        )
    _check_mask(target, mask)
    dtype, spare = as_dtype(target.dtype), target.ndim - mask.ndim
    if isinstance(value, (int, float, complex)):
        value = np.frombuffer(bytes(as_element(value, dtype)), dtype, 1)[0]
    else:
        value = target.device.upload(value, dtype)
    while value.ndim > spare and len(value) == 1:
        value = value[0]
    if value.ndim > spare:
        count = int(mask.sum())
        if value.ndim > spare + 1 or len(value) != count:
            picked = (count, *target.shape[mask.ndim :])
            raise ArgumentError(
                f"cannot broadcast shape {value.shape} to {picked}", "GSH_SHAPE_MISMATCH"
            )
        if count == 0:
            return
        value = value.take((mask.cumsum() - 1).clip(0).reshape(mask.shape), 0)
    operands = mask[(..., *[None] * spare)], value, target
    target.device._compute(b"where(a, b, c)", operands, target)


def _check_mask(data: Buffer, mask: Buffer) -> None:
    if not mask.shape or mask.shape != data.shape[: mask.ndim]:
        raise IndexingError(
            f"a mask of shape {mask.shape} does not fit the first axes of shape {data.shape}",
            "GSH_SHAPE_MISMATCH",
        )
