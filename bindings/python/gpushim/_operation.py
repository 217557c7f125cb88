"""What all operations share: their operands, their stream, and the kind of array they give back."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw as raw
from ._buffer import Buffer, as_operand, as_output, output_view
from ._calls import check
from ._device import Device, _device_for
from ._device import device as find_device
from ._dtypes import as_dtype
from ._host import empty_host
from ._stream import Stream, StreamLike, as_stream

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeAlias

    from numpy.typing import DTypeLike

    from ._buffer import Operand
    from ._layout import Shape
    from ._view import View

DeviceLike: TypeAlias = Device | str | None


class Operation:
    """One call of an operation, as a context manager that frees new results if the call fails.

        with Operation(a, out=out, device=device, stream=stream) as op:
            (source,) = op.inputs
            result, target = op.output(source.shape, source.dtype)
            check(raw.gsh_something(op.queue, input_view(source), target))
        return result

    It runs where its Buffers and foreign GPU arrays are, `out` included; else on `device`; else on
    the device of `stream`; else on the default device. An operation with several results passes a
    tuple of them, each of which may be None, as `outs`.
    """

    def __init__(
        self,
        *inputs: object,
        out: object = None,
        outs: tuple[object, ...] = (),
        device: DeviceLike = None,
        stream: StreamLike = None,
    ) -> None:
        self._given = outs or (out,)
        self._made: list[Buffer] = []
        near = known_device((*inputs, *self._given), device)
        self.inputs: list[Operand] = [as_operand(given, stream, near) for given in inputs]
        self.outs = [None if out is None else as_output(out, stream, near) for out in self._given]
        self.device = place([*self.inputs, *self.outs], device, stream)
        self.stream = as_stream(stream, self.device)
        self.queue = self.stream.handle

    def output(self, shape: Shape, dtype: DTypeLike, index: int = 0) -> tuple[Any, View]:
        """Gives a result to return, and its view for C, which checks it.

        That is the caller's own `out` (or `outs[index]`), whatever its shape and type. Failing that
        it is new: a Buffer if any input is one, else a NumPy array, in the host's byte order.
        """
        if (target := self.outs[index]) is not None:
            return self._given[index], output_view(target, self.queue)
        if any(isinstance(data, Buffer) for data in self.inputs):
            target = self.device.empty(shape, as_dtype(dtype), stream=self.stream)
            self._made.append(target)
        else:
            target = empty_host(shape, as_dtype(dtype))
        return target, output_view(target, self.queue)

    def scalar(self, result: Any) -> Any:
        """Gives a new host result with no axes as a NumPy scalar, and any other as it is."""
        new = not any(result is given for given in self._given)
        return result[()] if new and isinstance(result, np.ndarray) and not result.ndim else result

    def __enter__(self) -> Operation:
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        # The traceback would keep them alive, just when memory may be short.
        if kind is not None:
            for buffer in self._made:
                buffer.close()


def known_device(operands: tuple[object, ...], device: DeviceLike) -> Device | None:
    """Where the operation runs, if that is plain before other libraries' arrays are looked at."""
    for data in operands:
        if isinstance(data, Buffer):
            return data._device
    return None if device is None else find_device(device)


def place(
    operands: Sequence[Operand | None], device: DeviceLike, stream: StreamLike, flags: int = 0
) -> Device:
    """Asks C where work runs, where there is more than one device to choose from."""
    named: list[Buffer | Stream | Device] = [data for data in operands if isinstance(data, Buffer)]
    if isinstance(stream, Stream):
        named.append(stream)
    if device is not None:
        named.append(find_device(device))
    homes = {each if isinstance(each, Device) else each._device for each in named}
    if len(homes) < 2:
        return homes.pop() if homes else find_device()
    handles, home = (ctypes.c_uint64 * len(named))(*[x.handle for x in named]), ctypes.c_uint64()
    check(raw.gsh_stream_choose(handles, len(named), flags, home, None))
    return _device_for(home.value)
