"""Hands a formula and its operands to C, which parses, checks and runs it.

An operator on small Buffers has a few microseconds in all, so it is one unconverted call.
"""

from __future__ import annotations

import ctypes
import numbers
import struct
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from . import _raw as raw
from ._buffer import Buffer, as_operand, as_output
from ._calls import check, failure
from ._errors import ArgumentTypeError
from ._formula_text import NAMES
from ._host import empty_host
from ._library import declare_unconverted, unconverted
from ._numbers import as_number
from ._stream import StreamLike, stream_handle
from ._tracking import by_site
from ._view import EMPTY_VIEW, LAYOUT_START, pack_host, read_layout
from ._waiting import wait

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from ._buffer import Operand
    from ._device import Device

_describe = declare_unconverted("gsh_formula_describe")
_evaluate = declare_unconverted("gsh_formula_evaluate")
_run = declare_unconverted("gsh_formula_run")
_add_step = declare_unconverted("gsh_graph_add_formula")

_pack_view_operand = struct.Struct("=QQ32x").pack
_pack_number_operand = struct.Struct("=Q8xi4xddd").pack
_new_view = (ctypes.c_char * len(EMPTY_VIEW)).from_buffer_copy
_read_buffer = struct.Struct(f"={raw.gsh_view.buffer.offset}xQ").unpack_from

# CPython keeps the contents of a bytes object this far into it.
_CONTENTS = bytes.__basicsize__ - 1

_KINDS = {
    bool: raw.GSH_OPERAND_BOOL,
    numbers.Integral: raw.GSH_OPERAND_INTEGER,
    numbers.Real: raw.GSH_OPERAND_REAL,
    numbers.Complex: raw.GSH_OPERAND_COMPLEX,
}


@by_site
def _descriptor(site: bytes) -> object:
    desc = raw.gsh_formula_desc(ctypes.sizeof(raw.gsh_formula_desc), None, site)
    return ctypes.byref(desc)


def compute(
    self: Device,
    text: bytes,
    operands: Sequence[object],
    out: object = None,
    stream: StreamLike = None,
    names: Sequence[bytes] = NAMES,
    takes_host: bool = False,
) -> Any:
    """Runs a formula on this device, and gives `out`, or else a new Buffer.

    This is Device._compute, by which a Buffer's methods reach it. Host arrays are refused, as
    operands and as `out`, unless `takes_host`.
    """
    keeps: list[object] = []
    packed = _pack_operands(self, names, operands, stream, takes_host, keeps)
    count = unconverted(len(operands))
    if stream is None:
        queue = self._default_queue
    else:
        held = stream_handle(stream, self)  # a foreign stream is adopted while this lives
        queue = unconverted(held)
    if out is not None:
        target = out if type(out) is Buffer else as_output(out, stream, self)
        view = _pack_target(target, takes_host)
        if not isinstance(target, Buffer):  # C writes it after the stream's work
            wait(raw.gsh_stream_poll, stream_handle(stream, self))
        if status := _run(queue, text, packed, count, None, view):
            raise failure(status)
        return out
    made = _new_view(EMPTY_VIEW)
    if status := _evaluate(queue, text, packed, count, _descriptor(2, ()), made):
        raise failure(status)
    view = made.raw
    shape, dtype, _, _ = read_layout(view[LAYOUT_START:])
    result = Buffer(_read_buffer(view)[0], self, shape, dtype)
    result._packed = view
    return result


def empty_host_result(
    device: Device, text: bytes, names: Sequence[bytes], operands: Sequence[object]
) -> NDArray[Any]:
    keeps: list[object] = []
    packed, view = _pack_operands(device, names, operands, None, True, keeps), _new_view(EMPTY_VIEW)
    check(_describe(text, packed, unconverted(len(operands)), None, view))
    shape, dtype, _, _ = read_layout(view.raw[LAYOUT_START:])
    return empty_host(shape, dtype)


def add_step(
    graph: int,
    device: Device,
    text: bytes,
    names: Sequence[bytes],
    operands: Sequence[object],
    out: object,
) -> None:
    keeps: list[object] = []
    packed = _pack_operands(device, names, operands, None, False, keeps)
    target = as_output(out, None, device)
    count, view = unconverted(len(operands)), _pack_target(target, False)
    check(_add_step(unconverted(graph), text, packed, count, None, view))


def is_weak(given: object) -> bool:
    """Tells Python's numbers, which take the type of the array beside them, from NumPy's."""
    return isinstance(given, numbers.Complex) and not isinstance(given, np.generic)


def _pack_operands(
    device: Device,
    names: Sequence[bytes],
    operands: Sequence[Any],
    stream: StreamLike,
    takes_host: bool,
    keeps: list[object],
) -> bytes:
    """Gives an array of gsh_operand, and puts in `keeps` what that points to."""
    packed, index = b"", 0
    for given in operands:
        name, kind = id(names[index]) + _CONTENTS, type(given)
        index += 1
        if kind is Buffer:
            view = given._packed or given._pack()
        elif kind is float:
            packed += _pack_number_operand(name, raw.GSH_OPERAND_REAL, given, 0, 0)
            continue
        elif kind is int and -(2**53) < given < 2**53:
            packed += _pack_number_operand(name, raw.GSH_OPERAND_INTEGER, given, 0, 0)
            continue
        elif is_weak(given):
            n, code = as_number(given), next(c for k, c in _KINDS.items() if isinstance(given, k))
            packed += _pack_number_operand(name, code, n.real, n.imaginary, n.rest)
            continue
        else:
            data = as_operand(given, stream, device)
            keeps.append(data)
            if not (isinstance(data, Buffer) or takes_host or data.ndim == 0):
                _refuse_host("an operand", data, "upload it with dev.upload(), or download()")
            view = data._pack() if isinstance(data, Buffer) else pack_host(data, False)
        keeps.append(view)
        packed += _pack_view_operand(name, id(view) + _CONTENTS)
    return packed


def _pack_target(target: Operand, takes_host: bool) -> bytes:
    if isinstance(target, Buffer):
        return target._packed or target._pack()
    if not takes_host:
        _refuse_host("the output", target, "write to a Buffer, and then download()")
    return pack_host(target, True)


def _refuse_host(what: str, array: NDArray[Any], cure: str) -> NoReturn:
    raise ArgumentTypeError(
        f"{what} is a host array of shape {array.shape}, and arithmetic does not mix those with "
        f"Buffers, since it would copy them each time; {cure} the Buffer"
    )
