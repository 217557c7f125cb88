"""Sparse matrices on a device, and iterative solvers of A x = b."""

from .._errors import (
    BreakdownError,
    NotPositiveDefiniteError,
    OutOfIterationsError,
    SolveError,
    StagnationError,
)
from ._communicator import Communicator
from ._matrix import Matrix, as_matrix, csr
from ._operator import Operator, operator, preconditioner, rigid_body_modes
from ._solver import Result, Solver, solve

__all__ = [
    "BreakdownError",
    "Communicator",
    "Matrix",
    "NotPositiveDefiniteError",
    "Operator",
    "OutOfIterationsError",
    "Result",
    "SolveError",
    "Solver",
    "StagnationError",
    "as_matrix",
    "csr",
    "operator",
    "preconditioner",
    "rigid_body_modes",
    "solve",
]
