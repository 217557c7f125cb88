"""Solvers of A x = b. A solve runs in short steps, between which Python sees Ctrl-C."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .. import _raw as raw
from .._buffer import Buffer, as_operand, input_view
from .._calls import Choices, c_text, check, failure, read_handle, read_struct
from .._dtypes import dtype_from_code
from .._errors import ArgumentError, ArgumentTypeError, SolveError
from .._forks import ProcessLock
from .._operation import DeviceLike, Operation
from .._resource import Resource
from .._stream import stream_handle
from .._tracking import caller, site_text
from ._matrix import borrowed, converted, is_matrix
from ._settings import (
    METHODS,
    PRECONDITIONERS,
    Options,
    describe_solver,
    describe_stopping,
    wants_monitor,
)

if TYPE_CHECKING:
    from typing import SupportsIndex

    from numpy.typing import NDArray

    from .._buffer import Operand
    from .._stream import StreamLike

STEP_SECONDS = 0.05
OUTCOMES = Choices("outcome")
ENDINGS = (
    raw.GSH_OK,
    raw.GSH_OUT_OF_ITERATIONS,
    raw.GSH_BREAKDOWN,
    raw.GSH_NOT_POSITIVE_DEFINITE,
    raw.GSH_STAGNATED,
)


@dataclass(frozen=True, eq=False)
class Result:
    """How a solve ended.

    `converged` is true if `outcome` is "converged" or "rounding_floor". The others are
    "out_of_iterations", "breakdown", "not_positive_definite", "stagnated" and "incompatible".
    `method` is the one that ran last. `residual` is |b - A x| / |b|, worked out afresh from `x`.
    `history[i]` is that after i iterations, as the method estimated it; the first and the last
    are true.
    """

    x: Any = field(repr=False)
    outcome: str
    iterations: int
    residual: float
    history: NDArray[np.float64] = field(repr=False)
    method: str
    converged: bool = field(repr=False)


class Solver(Resource):
    """A method and its preconditioner, set up once for a square matrix.

    `A` is a Matrix, or a SciPy or CuPy sparse matrix. `method` is "cg", "bicgstab" or "gmres",
    which restarts every `restart` iterations (30); by default it is chosen from the matrix.
    `preconditioner` is "none" (the default), "jacobi", "ainv" or "amg".

    A solve has converged once |b - A x| <= atol, or once |b - A x| <= rtol |b| and the same
    holds with the rows scaled alike. `rtol` is by default 1e-8, or 1e-5 for float32, and `maxiter`
    is 10 for each row and at least 1000. `monitor` prints the residuals.
    `options` gives any of these in PETSc's words, such as {"ksp_type": "cg", "pc_type": "gamg"}.
    `label` names its memory in reports.
    """

    __slots__ = ("_info", "_label", "_lock", "_order")
    _release = raw.gsh_solver_release

    def __init__(
        self,
        A: object,
        method: str | None = None,
        preconditioner: str | None = None,
        *,
        rtol: float | None = None,
        atol: float | None = None,
        maxiter: SupportsIndex | None = None,
        restart: SupportsIndex | None = None,
        monitor: bool | None = None,
        options: Options = None,
        label: str | None = None,
        device: DeviceLike = None,
        stream: StreamLike = None,
    ) -> None:
        stopping = describe_stopping(rtol, atol, maxiter)
        desc = describe_solver(method, preconditioner, stopping, restart, monitor, options)
        self._label = label
        desc.label, desc.site = c_text(label, "label"), site_text(caller())
        with borrowed(A, None, device, stream, label) as matrix:
            queue = stream_handle(stream, matrix.device)
            handle = read_handle(raw.gsh_solver_create, queue, matrix.handle, desc)
            super().__init__(handle, matrix.device)
            self._order = matrix._order
        self._info = read_struct(raw.gsh_solver_info, raw.gsh_solver_get_info, self._handle)
        # A solve is several calls, and another thread's must not come between them.
        self._lock = ProcessLock()

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of its matrix."""
        return self._info.rows, self._info.rows

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of its matrix's values, in which it works."""
        return dtype_from_code(self._info.dtype)

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments in force, with the defaults and the options applied."""
        if not self.closed:
            self._info = read_struct(raw.gsh_solver_info, raw.gsh_solver_get_info, self._handle)
        info = self._info
        return {
            "method": METHODS.names[info.method],
            "preconditioner": PRECONDITIONERS.names[info.preconditioner],
            "rtol": info.rtol,
            "atol": info.atol,
            "maxiter": info.max_iterations,
            "restart": info.restart,
            "monitor": bool(info.monitor),
        }

    def update(self, new: object, *, order: str | None = None, stream: StreamLike = None) -> None:
        """Takes a matrix of the same size, or new values for the present one as `Matrix.with_data`
        does, and sets the preconditioner up again."""
        queue = stream_handle(stream, self._device)
        with self._lock.here():
            if is_matrix(new):
                if order is not None:
                    raise ArgumentError("order is for values alone; a whole matrix has its own")
                with borrowed(new, self.dtype, self._device, stream, self._label) as matrix:
                    check(raw.gsh_solver_set_matrix(queue, self.handle, matrix.handle))
                    self._order = matrix._order.after(self._order)
            else:
                code = self._order.code(order)
                values = converted(as_operand(new, stream), self.dtype, "data")
                check(
                    raw.gsh_solver_set_values_ordered(queue, self.handle, input_view(values), code)
                )

    def solve(
        self,
        b: object,
        x0: object = None,
        out: object = None,
        *,
        rtol: float | None = None,
        atol: float | None = None,
        maxiter: SupportsIndex | None = None,
        monitor: bool | None = None,
        check: bool = True,
        stream: StreamLike = None,
    ) -> Result:
        """Solves from the first guess `x0`, or from zero. Settings given here are for this solve.

        The result's `x` is `out`; or else a Buffer if `b` or `x0` is on a device; or else a NumPy
        array. Unless `check` is false, a solve that does not converge raises a SolveError.
        """
        stopping = describe_stopping(rtol, atol, maxiter)
        monitor = wants_monitor(monitor, bool(self._info.monitor))
        given = (b,) if x0 is None else (b, x0)
        with (
            self._lock.here(),
            Operation(*given, out=out, device=self._device, stream=stream) as op,
        ):
            if op.outs[0] is not None:
                op.outs[0] = self._checked_out(op.outs[0])
            x, target = op.output(self.shape[:1], self.dtype)
            self._begin(op, stopping)
            report = self._run(op.queue, monitor)
            history = self._history(0, report.iterations + 1)
            status = raw.gsh_solver_get_solution(op.queue, self.handle, target)
            if status not in ENDINGS:
                raise failure(status)
        outcome, method = OUTCOMES.names[report.outcome], METHODS.names[report.method]
        result = Result(x, outcome, report.iterations, report.residual, history, method, not status)
        if status and check:
            raise _failure_with(status, result)
        return result

    def _begin(self, op: Operation, stopping: raw.gsh_stopping_desc) -> None:
        vectors = [
            converted(_flattened(vector), self.dtype, name)
            for vector, name in zip(op.inputs, ("b", "x0"), strict=False)
        ]
        b, x0, *_ = *map(input_view, vectors), None
        check(raw.gsh_solver_begin(op.queue, self.handle, b, x0, stopping))

    def _checked_out(self, given: Operand) -> Operand:
        """C would refuse a wrong one too, but only when the solve is over."""
        out = _flattened(given)
        if out.dtype.name != self.dtype.name:
            raise ArgumentTypeError(f"out is {out.dtype}, but must be {self.dtype}")
        if out.shape != self.shape[:1]:
            raise ArgumentError(
                f"out has shape {given.shape}, but must have {self.shape[:1]}", "GSH_SHAPE_MISMATCH"
            )
        if out.readonly if isinstance(out, Buffer) else not out.flags.writeable:
            raise ArgumentError("out is read-only", "GSH_READ_ONLY")
        return out

    def _run(self, queue: int, monitor: bool) -> raw.gsh_solve_report:
        shown = 0
        while True:
            report = read_struct(
                raw.gsh_solve_report, raw.gsh_solver_advance, queue, self.handle, STEP_SECONDS
            )
            count = report.iterations + 1
            if monitor:
                for iteration, residual in enumerate(self._history(shown, count), shown):
                    print(f"{iteration:6}  relative residual {residual:.6e}", flush=True)
                shown = count
            if report.finished:
                return report

    def _history(self, first: int, end: int) -> NDArray[np.float64]:
        residuals = (ctypes.c_double * (end - first))()
        check(raw.gsh_solver_get_history(self.handle, first, len(residuals), residuals))
        return np.array(residuals, np.float64)

    def __repr__(self) -> str:
        how = "{method} with {preconditioner}".format_map(self.settings)
        return self._describe(str(self.shape), str(self.dtype), how)


def solve(
    A: object,
    b: object,
    method: str | None = None,
    preconditioner: str | None = None,
    *,
    x0: object = None,
    out: object = None,
    rtol: float | None = None,
    atol: float | None = None,
    maxiter: SupportsIndex | None = None,
    restart: SupportsIndex | None = None,
    monitor: bool | None = None,
    options: Options = None,
    check: bool = True,
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Result:
    """Solves A x = b once. The arguments are those of `Solver` and of its `solve`."""
    # A matrix on the host goes to where the vectors are.
    vectors = [as_operand(each, stream) for each in (b, x0, out) if each is not None]
    if any(isinstance(vector, Buffer) for vector in vectors):
        device = Operation(*vectors, device=device, stream=stream).device
    with Solver(
        A,
        method,
        preconditioner,
        rtol=rtol,
        atol=atol,
        maxiter=maxiter,
        restart=restart,
        monitor=monitor,
        options=options,
        device=device,
        stream=stream,
    ) as solver:
        return solver.solve(b, x0, out, check=check, stream=stream)


def _failure_with(status: int, result: Result) -> SolveError:
    """In a variable of the frame that raises it, the error would keep itself and x alive."""
    error = cast("SolveError", failure(status))
    error.result = result
    return error


def _flattened(vector: Operand) -> Operand:
    """Takes a single column, as SciPy's solvers do."""
    return vector[:, 0] if vector.shape[1:] == (1,) else vector
