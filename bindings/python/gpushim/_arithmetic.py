"""Formulas on arrays of any kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._buffer import Buffer, as_operand, as_output
from ._formula import compute, empty_host_result, is_weak
from ._formula_text import NAMES, clip_formula, encode_formula
from ._operation import DeviceLike, known_device, place

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._stream import StreamLike


def evaluate(
    formula: str,
    /,
    *,
    out: object = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
    **operands: object,
) -> Any:
    """Runs a formula in one pass, as in `evaluate("sum((a - b) ** 2)", a=x, b=y)`.

    Each keyword names an array or a number. Buffers and GPU arrays give a Buffer, host arrays give
    a host array, and the two are not mixed. `out` may be one of the operands. The text has Python's
    syntax and NumPy's functions, but is never given to Python or to a compiler.
    """
    text, names = encode_formula(formula, tuple(operands))
    return run_anywhere(text, tuple(operands.values()), out, device, stream, names)


def where(
    condition: object,
    x: object,
    y: object,
    /,
    *,
    out: object = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Gives `x` where `condition` is not zero, and `y` elsewhere. The three are broadcast."""
    return run_anywhere(b"where(a, b, c)", (condition, x, y), out, device, stream)


def clip(
    a: object,
    min: object = None,
    max: object = None,
    out: object = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Any:
    """Limits `a` to a range, either end of which may be a number, an array or None."""
    return run_anywhere(*clip_formula(a, min, max), out, device, stream)


def run_anywhere(
    text: bytes,
    operands: tuple[object, ...],
    out: object,
    device: DeviceLike,
    stream: StreamLike,
    names: Sequence[bytes] = NAMES,
    takes_host: bool = False,
) -> Any:
    """Runs a formula where an Operation would run, and gives the kind of array that it would.

    With `takes_host`, host arrays may stand beside Buffers, and a number is such an array.
    """
    if device is None:
        for given in operands:
            if type(given) is Buffer:
                return compute(given._device, text, operands, out, stream, names, takes_host)
    near = known_device((*operands, out), device)
    inputs: list[Any] = [
        x if not takes_host and is_weak(x) else as_operand(x, stream, near) for x in operands
    ]
    target = None if out is None else as_output(out, stream, near)
    buffers = [data for data in (*inputs, target) if isinstance(data, Buffer)]
    # C refuses operands that are not on the device.
    home = buffers[0]._device if buffers and device is None else place(buffers, device, stream)
    if not buffers and out is None:
        target = empty_host_result(home, text, names, inputs)
    result = compute(home, text, inputs, target, stream, names, takes_host or not buffers)
    if out is not None:
        return out
    return result if buffers or result.ndim else result[()]
