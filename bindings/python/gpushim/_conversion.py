"""Stores a Buffer in one of another element type, by the rules for a host array."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._errors import ArgumentError, ArgumentTypeError
from ._formula_text import cast_text

if TYPE_CHECKING:
    from ._buffer import Buffer
    from ._stream import StreamLike


def convert_buffer(target: Buffer, source: Buffer, stream: StreamLike) -> None:
    """The two have one shape. A loss of more than precision is refused, and nothing written."""
    dtype, near = target.dtype, source.device is target.device
    if source.dtype.kind == "c" and dtype.kind != "c":
        raise ArgumentTypeError(
            f"converting {source.dtype.name} to {dtype} would drop the imaginary part; pass a.real"
        )
    if dtype.kind in "iu" and source.size and not np.can_cast(source.dtype, dtype):
        own, limits = stream if near else None, np.iinfo(dtype)
        low, high = (end(stream=own).item(stream=own) for end in (source.min, source.max))
        if not (limits.min - 1 < low and high < limits.max + 1):
            raise ArgumentError(
                f"{dtype} cannot hold values from {low} to {high}; astype() casts unchecked",
                "GSH_OUT_OF_RANGE",
            )
    if near:
        target.device._compute(cast_text(dtype), (source,), target, stream)
    else:
        with source.astype(dtype) as converted:
            target.copy_from(converted, stream=stream)
