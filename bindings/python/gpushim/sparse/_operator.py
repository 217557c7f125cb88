"""Operators: a preconditioner on its own, or a function, which solvers apply to vectors."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _cpython as cpython
from .. import _raw as raw
from .._buffer import Buffer, input_view
from .._calls import c_text, check, read_handle, read_struct
from .._device import device as find_device
from .._dtypes import as_dtype, dtype_code, dtype_from_code
from .._errors import ArgumentTypeError, SolveError
from .._layout import as_integer
from .._operation import DeviceLike, Operation
from .._stream import stream_handle
from .._tracking import caller, site_text
from ._communicator import Communicator, Spreadable, collective
from ._matrix import borrowed, converted, flattened
from ._settings import PRECONDITIONERS, describe_system

if TYPE_CHECKING:
    from typing import SupportsIndex

    from numpy.typing import DTypeLike

    from .._device import Device
    from .._stream import StreamLike


class Operator(Spreadable):
    """A square linear map, from `preconditioner` or `operator`.

    Our solvers take it as `preconditioner=` or as `A`, and SciPy's and CuPy's as `M=` or as `A`.
    Any number of solvers and threads may share it. A preconditioner of a matrix that is spread over
    ranks is spread alike: all ranks apply it together, each to its own part of a vector.
    """

    __slots__ = ("_function", "_info")
    _release = raw.gsh_operator_release

    def __init__(
        self, handle: int, device: Device, function: object = None, comm: Communicator | None = None
    ) -> None:
        super().__init__(handle, device, comm)
        # C only borrows it, so that the collector sees a cycle through it.
        self._function = function
        self._info = read_struct(raw.gsh_operator_info, raw.gsh_operator_get_info, handle)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns, which are equal."""
        return self._info.rows, self._info.rows

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the vectors that it takes and gives."""
        return dtype_from_code(self._info.dtype)

    @collective
    def apply(self, r: object, out: object = None, *, stream: StreamLike = None) -> Any:
        """Gives the product with the vector `r`, in `out` if there is one, which may be `r`."""
        with Operation(r, out=out, device=self._device, stream=stream) as op:
            source = converted(flattened(op.inputs[0]), self.dtype, "r")
            if op.outs[0] is not None:
                op.outs[0] = flattened(op.outs[0])
            result, target = op.output(self.shape[:1], self.dtype)
            check(raw.gsh_operator_apply(op.queue, self.handle, input_view(source), target))
        return result

    @collective
    def matvec(self, r: Any) -> Any:
        """As `apply`, for other libraries' solvers: a CuPy array gives a CuPy array."""
        if type(r).__module__.partition(".")[0] != "cupy":
            return self.apply(r)
        result = r if r.dtype.kind == "c" else r.astype(self.dtype)  # `apply` refuses the first
        return self.apply(result, result)

    @collective
    def __matmul__(self, r: object) -> Any:
        """The same as `apply`, which a NumPy array of two axes gets for each of its columns."""
        if isinstance(r, np.ndarray) and r.ndim == 2:
            return np.column_stack([self.apply(column) for column in np.asarray(r).T])
        return self.apply(r)

    def __repr__(self) -> str:
        kind = PRECONDITIONERS.names.get(self._info.kind, "function")
        return self._describe(str(self.shape), str(self.dtype), kind)


@collective
def preconditioner(
    A: object,
    kind: str = "amg",
    *,
    block_size: SupportsIndex | None = None,
    near_null: object = None,
    label: str | None = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
    comm: object = None,
) -> Operator:
    """Sets up "amg", "ainv" or "jacobi" for a square matrix. The arguments are as for `Solver`."""
    desc = raw.gsh_preconditioner_desc(ctypes.sizeof(raw.gsh_preconditioner_desc))
    desc.kind = PRECONDITIONERS.value(kind)
    desc.label, desc.site = c_text(label, "label"), site_text(caller())
    with borrowed(A, None, device, stream, label, comm) as matrix:
        describe_system(desc, block_size, near_null, matrix.device, stream)
        queue = stream_handle(stream, matrix.device)
        handle = read_handle(raw.gsh_preconditioner_create, queue, matrix.handle, desc)
        return Operator(handle, matrix.device, comm=matrix._comm)


def operator(
    function: Callable[[Buffer, Buffer], object],
    n: SupportsIndex,
    dtype: DTypeLike = np.float64,
    *,
    device: DeviceLike = None,
) -> Operator:
    """Makes a linear map of `n` rows from `function(x, y)`, which writes its product with x to y.

    Both are new Buffers, and y holds zeros. The function runs on the thread that solves, and may
    call gpushim. What it raises comes out of `solve` or `apply`.
    """
    if not callable(function):
        raise ArgumentTypeError(f"function must be callable, not {type(function).__name__}")
    home, rows, element = find_device(device), as_integer(n, "n"), as_dtype(dtype)
    call = partial(_call, function, home, rows, element)
    desc = raw.gsh_operator_desc(ctypes.sizeof(raw.gsh_operator_desc))
    desc.function, desc.context = cpython.OPERATOR_FUNCTION, id(call)
    desc.rows, desc.dtype = rows, dtype_code(element)
    return Operator(read_handle(raw.gsh_operator_create, home.handle, desc), home, call)


def _call(
    function: Callable[[Buffer, Buffer], object],
    device: Device,
    rows: int,
    dtype: np.dtype[Any],
    *lent: int,
) -> None:
    handles = (read_handle(raw.gsh_buffer_slice, each, 0, rows * dtype.itemsize) for each in lent)
    x, y = (Buffer(handle, device, (rows,), dtype) for handle in handles)
    try:
        answer: Any = function(x, y)
    except SolveError as error:  # an inner solve's outcome is the outer one's failure
        error._on_all_ranks = False
        raise
    is_vector = answer is not y and getattr(answer, "shape", None) == (rows,)
    if is_vector and not y.closed and not y.any() and answer.any():
        raise ArgumentTypeError(
            "the operator's function returned a vector and left y zero; "
            "write the product to y, as in y[:] = ... or with out=y"
        )


def rigid_body_modes(
    coordinates: object, *, device: DeviceLike = None, stream: StreamLike = None
) -> Any:
    """Gives elasticity's `near_null` from the nodes' coordinates, of shape (nodes, 2 or 3).

    Its 3 or 6 columns are the shifts and the rotations. Each node's unknowns are together.
    """
    with Operation(coordinates, device=device, stream=stream) as op:
        (points,) = op.inputs
        if not isinstance(points, Buffer):
            points = converted(points, np.dtype(np.float64), "coordinates")
        # C refuses any other shape.
        nodes, axes = points.shape if points.shape[1:] in ((2,), (3,)) else (0, 0)
        modes, target = op.output((axes * (axes + 1) // 2, nodes * axes), np.float64)
        check(raw.gsh_nodes_get_rigid_modes(op.queue, input_view(points), target))
    return modes.T
