"""Running sums. Result types and refusals are C's."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from ._buffer import input_view
from ._calls import check
from ._dtypes import dtype_code, dtype_from_code
from ._operation import DeviceLike, Operation

if TYPE_CHECKING:
    import numpy as np

    from ._stream import StreamLike


def cumsum(
    a: object,
    out: object = None,
    *,
    exclusive: bool = False,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives the running sums of a one-dimensional array; exclusive ones start with 0.

    Integers widen to 64 bits, unless `out` has their own type, as with `out=a`; then they wrap.
    """
    kind = raw.GSH_SCAN_EXCLUSIVE if exclusive else raw.GSH_SCAN_INCLUSIVE
    with Operation(a, out=out, device=device, stream=stream) as op:
        (values,) = op.inputs
        result, target = op.output(values.shape, _sum_dtype(values.dtype))
        check(raw.gsh_view_scan(op.queue, input_view(values), kind, target))
    return result


@cache
def _sum_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    code = ctypes.c_int32()
    check(raw.gsh_reduction_get_dtype(raw.GSH_REDUCE_SUM, dtype_code(dtype), code))
    return dtype_from_code(code.value)
