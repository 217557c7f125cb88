"""Running sums. The checks are C's."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._axis import as_axis, shape_along
from ._buffer import input_view
from ._calls import check
from ._operation import DeviceLike, Operation

if TYPE_CHECKING:
    from ._stream import StreamLike


def cumsum(
    a: object,
    out: object = None,
    *,
    axis: int | None = None,
    exclusive: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the running sums along `axis`, or of the flattened `a`; exclusive ones start with 0.

    Integers widen to 64 bits, unless `out` has their own type, as with `out=a`; then they wrap.
    """
    kind = raw.GSH_SCAN_EXCLUSIVE if exclusive else raw.GSH_SCAN_INCLUSIVE
    with Operation(a, out=out, device=device, stream=stream) as op:
        (values,) = op.inputs
        along = as_axis(axis, values.shape)
        result, target = op.output(shape_along(values.shape, along), _sum_dtype(values.dtype))
        check(raw.gsh_view_scan_axis(op.queue, input_view(values), kind, along, target))
    return result


@cache
def _sum_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.zeros(0, dtype).cumsum().dtype
