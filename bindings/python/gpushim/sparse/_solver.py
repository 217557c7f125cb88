"""Solvers of A x = b. A solve runs in short steps, between which Python sees Ctrl-C."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .. import _raw as raw
from .._buffer import Buffer, as_operand, input_view
from .._calls import Choices, c_text, check, failure, read_handle, read_struct
from .._device import device as find_device
from .._dtypes import dtype_from_code
from .._errors import ArgumentError, ArgumentTypeError, SolveError
from .._forks import ProcessLock
from .._operation import DeviceLike, Operation
from .._stream import stream_handle
from .._tracking import caller, site_text
from ._communicator import Spreadable, collective, expect_communicator, find_communicator
from ._matrix import borrowed, converted, flattened, is_matrix
from ._operator import Operator
from ._order import Origin
from ._settings import (
    METHODS,
    PRECONDITIONERS,
    REUSES,
    Options,
    describe_solver,
    describe_stopping,
    describe_system,
    wants_monitor,
)
from ._signals import handle_signals

if TYPE_CHECKING:
    from typing import SupportsIndex

    from numpy.typing import NDArray

    from .._buffer import Operand
    from .._device import Device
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


class Solver(Spreadable):
    """A method and its preconditioner, set up once for a square matrix.

    `A` is a Matrix, a SciPy or CuPy sparse matrix, or an Operator.
    `method` is "cg", "minres", "bicgstab", "gmres" or "fgmres"; by default it is chosen from the
    matrix. The last two restart every `restart` iterations (30).
    `preconditioner` is "none" (the default), "jacobi", "ainv", "amg" or an Operator.
    For a system of equations, "amg" takes `block_size`, the unknowns of one node, and `near_null`,
    whose columns are vectors such as `rigid_body_modes` gives.

    A solve has converged once |b - A x| <= atol, or once |b - A x| <= rtol |b| and the same
    holds with the rows scaled alike. `rtol` is by default 1e-8, or 1e-5 for float32, and `maxiter`
    is 10 for each row and at least 1000. `monitor` prints the residuals.
    `options` gives any of these in PETSc's words, such as {"ksp_type": "cg", "pc_type": "gamg"}.
    `label` names its memory in reports.

    With `comm`, an mpi4py communicator or a Communicator, `A` has this rank's rows and all columns,
    as for `csr`, and each vector is this rank's part. A Matrix or a preconditioner that was made
    with `comm` brings it along. All ranks make each call together, with the same settings. What one
    raises, Ctrl-C included, is an error on all, which names it. Only rank 0 prints for `monitor`.
    """

    __slots__ = ("_functions", "_info", "_label", "_lock", "_order", "_user")
    _release = raw.gsh_solver_release

    @collective
    def __init__(
        self,
        A: object,
        method: str | None = None,
        preconditioner: str | Operator | None = None,
        *,
        rtol: float | None = None,
        atol: float | None = None,
        maxiter: SupportsIndex | None = None,
        restart: SupportsIndex | None = None,
        monitor: bool | None = None,
        options: Options = None,
        block_size: SupportsIndex | None = None,
        near_null: object = None,
        label: str | None = None,
        device: DeviceLike = None,
        stream: StreamLike = None,
        comm: object = None,
    ) -> None:
        stopping = describe_stopping(rtol, atol, maxiter)
        named = None if isinstance(preconditioner, Operator) else preconditioner
        desc = describe_solver(method, named, stopping, restart, monitor, options)
        self._label = label
        desc.label, desc.site = c_text(label, "label"), site_text(caller())
        operators = [each for each in (A, preconditioner) if isinstance(each, Operator)]
        self._functions = [each._function for each in operators]
        ranks = find_communicator(comm, A, preconditioner)
        for each in operators:
            if each._comm is not None:
                expect_communicator(each, ranks)
        if operators and device is None:
            device = operators[0].device
        if isinstance(preconditioner, Operator):
            desc.preconditioner_operator = preconditioner.handle

        def create(call: Callable[..., int], handle: int, home: Device) -> int:
            describe_system(desc, block_size, near_null, home, stream)
            return read_handle(call, stream_handle(stream, home), handle, desc)

        if isinstance(A, Operator):
            home = find_device(device)
            if ranks is not None:
                desc.communicator = ranks._handle
            super().__init__(create(raw.gsh_solver_create_matrix_free, A.handle, home), home, ranks)
            self._order = Origin()
        else:
            with borrowed(A, None, device, stream, label, ranks) as matrix:
                home = matrix.device
                super().__init__(create(raw.gsh_solver_create, matrix.handle, home), home, ranks)
                self._order = matrix._order
        self._info = read_struct(raw.gsh_solver_info, raw.gsh_solver_get_info, self._handle)
        # A solve is several calls, and another thread's must not come between them.
        self._lock = ProcessLock()
        self._user: tuple[object, int] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of its matrix: over ranks, this one's rows and all columns."""
        return self._info.rows, self._info.total_rows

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

    @collective
    def update(
        self,
        new: object,
        *,
        order: str | None = None,
        reuse: str | None = None,
        stream: StreamLike = None,
    ) -> None:
        """Takes a matrix of the same size, or new values for the present one as `Matrix.with_data`
        does, and sets the preconditioner up again.

        If the pattern is the same, `reuse="structure"` keeps multigrid's aggregates and patterns,
        and `reuse="all"` keeps the preconditioner as it is. Either may cost iterations.
        """
        queue = stream_handle(stream, self._device)
        desc = raw.gsh_update_desc(ctypes.sizeof(raw.gsh_update_desc))
        if reuse is not None:
            desc.reuse = REUSES.value(reuse)
        with self._turn():
            if is_matrix(new):
                if order is not None:
                    raise ArgumentError("order is for values alone; a whole matrix has its own")
                with borrowed(
                    new, self.dtype, self._device, stream, self._label, self._comm
                ) as matrix:
                    desc.matrix = matrix.handle
                    check(raw.gsh_solver_update(queue, self.handle, desc))
                    self._order = matrix._order.after(self._order)
            else:
                desc.order = self._order.code(order)
                values = converted(as_operand(new, stream), self.dtype, "data")
                desc.values = ctypes.POINTER(raw.gsh_view)(input_view(values))
                check(raw.gsh_solver_update(queue, self.handle, desc))

    @collective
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
        if self._comm is not None and self._comm.rank:
            monitor = False
        given = (b,) if x0 is None else (b, x0)
        with (
            self._turn(),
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
            raise _failure_with(status, result, self._comm is not None)
        return result

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Waits for another thread's call, but a thread would wait for its own for ever."""
        lock = self._lock.here()
        user = lock, threading.get_ident()
        if self._user == user:
            raise ArgumentError(
                "this solver is in the middle of a solve; give an operator's function its own"
            )
        with lock:
            try:
                self._user = user
                yield
            finally:
                self._user = None

    def _begin(self, op: Operation, stopping: raw.gsh_stopping_desc) -> None:
        vectors = [
            converted(flattened(vector), self.dtype, name)
            for vector, name in zip(op.inputs, ("b", "x0"), strict=False)
        ]
        b, x0, *_ = *map(input_view, vectors), None
        check(raw.gsh_solver_begin(op.queue, self.handle, b, x0, stopping))

    def _checked_out(self, given: Operand) -> Operand:
        """C would refuse a wrong one too, but only when the solve is over."""
        out = flattened(given)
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
            if self._comm is not None:
                handle_signals()

    def _history(self, first: int, end: int) -> NDArray[np.float64]:
        residuals = (ctypes.c_double * (end - first))()
        check(raw.gsh_solver_get_history(self.handle, first, len(residuals), residuals))
        return np.array(residuals, np.float64)

    def __repr__(self) -> str:
        how = "{method} with {preconditioner}".format_map(self.settings)
        return self._describe(str(self.shape), str(self.dtype), how)


@collective
def solve(
    A: object,
    b: object,
    method: str | None = None,
    preconditioner: str | Operator | None = None,
    *,
    x0: object = None,
    out: object = None,
    rtol: float | None = None,
    atol: float | None = None,
    maxiter: SupportsIndex | None = None,
    restart: SupportsIndex | None = None,
    monitor: bool | None = None,
    options: Options = None,
    block_size: SupportsIndex | None = None,
    near_null: object = None,
    check: bool = True,
    device: DeviceLike = None,
    stream: StreamLike = None,
    comm: object = None,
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
        block_size=block_size,
        near_null=near_null,
        device=device,
        stream=stream,
        comm=comm,
    ) as solver:
        return solver.solve(b, x0, out, check=check, stream=stream)


def _failure_with(status: int, result: Result, on_all_ranks: bool) -> SolveError:
    """In a variable of the frame that raises it, the error would keep itself and x alive."""
    error = cast("SolveError", failure(status))
    error.result, error._on_all_ranks = result, on_all_ranks
    return error
