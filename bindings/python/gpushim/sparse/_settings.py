"""A solver's keyword arguments, as the descriptors that C reads and checks."""

from __future__ import annotations

import ctypes
import numbers
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from .. import _raw as raw
from .._buffer import Buffer, as_operand, input_view
from .._calls import Choices, as_float, c_text
from .._errors import ArgumentError, ArgumentTypeError
from .._layout import as_integer
from ._matrix import as_int32, converted

if TYPE_CHECKING:
    from typing import SupportsIndex, TypeAlias

    from .._device import Device
    from .._stream import StreamLike

Options: TypeAlias = Mapping[str, object] | str | None

MOST_ROWS = 2**31 - 1
METHODS = Choices("method")
PRECONDITIONERS = Choices("preconditioner", without=("operator",))
REUSES = Choices("reuse")


def describe_stopping(
    rtol: float | None, atol: float | None, maxiter: SupportsIndex | None
) -> raw.gsh_stopping_desc:
    desc = raw.gsh_stopping_desc(ctypes.sizeof(raw.gsh_stopping_desc))
    if rtol is not None:
        desc.rtol = as_float(rtol, "rtol")
        desc.given |= raw.GSH_GIVEN_RTOL
    if atol is not None:
        desc.atol = as_float(atol, "atol")
        desc.given |= raw.GSH_GIVEN_ATOL
    if maxiter is not None:
        desc.max_iterations = as_integer(maxiter, "maxiter")
        desc.given |= raw.GSH_GIVEN_MAX_ITERATIONS
    return desc


def describe_solver(
    method: str | None,
    preconditioner: str | None,
    stopping: raw.gsh_stopping_desc,
    restart: SupportsIndex | None,
    monitor: bool | None,
    options: Options,
) -> raw.gsh_solver_desc:
    desc = raw.gsh_solver_desc(ctypes.sizeof(raw.gsh_solver_desc))
    desc.stopping = ctypes.pointer(stopping)
    # In the descriptor a zero is no choice, and an option would silently override it.
    silence = "" if wants_monitor(monitor, True) else "ksp_monitor false "
    desc.options = c_text(silence + _spell(options), "options")
    desc.monitor = bool(monitor)
    if method is not None:
        desc.method = METHODS.value(method)
    if preconditioner is not None:
        desc.preconditioner = PRECONDITIONERS.value(preconditioner)
    if restart is not None:
        desc.restart = as_int32(min(as_integer(restart, "restart"), MOST_ROWS), "restart")
        if not desc.restart:  # which C would take for the default
            raise ArgumentError("restart is 0; it must be a whole number of at least 1")
    return desc


def describe_system(
    desc: raw.gsh_solver_desc | raw.gsh_preconditioner_desc,
    block_size: SupportsIndex | None,
    near_null: object,
    device: Device,
    stream: StreamLike,
) -> None:
    if block_size is not None:
        desc.block_size = as_int32(as_integer(block_size, "block_size"), "block_size")
        if not desc.block_size:  # which C would take for the default
            raise ArgumentError("block_size is 0; it must be at least 1")
    if near_null is not None:
        vectors = as_operand(near_null, stream, device)
        if not isinstance(vectors, Buffer) and vectors.dtype.name != "float32":
            vectors = converted(vectors, np.dtype(np.float64), "near_null")
        desc.near_null = ctypes.POINTER(raw.gsh_view)(input_view(vectors.T))


def wants_monitor(monitor: object, default: bool) -> bool:
    """A callback, as SciPy's solvers take, would count as true and never be called."""
    if monitor is None:
        return default
    if not isinstance(monitor, numbers.Integral | np.bool_):
        raise ArgumentTypeError(
            f"monitor must be True or False, not {monitor!r}; a result's history has the residuals"
        )
    return bool(monitor)


def _spell(options: Options) -> str:
    """Writes a dict as a command line. As in petsc4py, a flag's value may be None or empty."""
    if options is None or isinstance(options, str):
        return options or ""
    if not isinstance(options, Mapping):
        raise ArgumentTypeError(f"options must be a dict or a string, not {type(options).__name__}")
    words = []
    for key, value in options.items():
        bare = str(key).lstrip("-").lower() == "ksp_monitor" and value in (None, "")
        pair = [str(key), "true" if bare else str(value)]
        if not all(re.fullmatch(r"\s*[^\s=,]+\s*", word) for word in pair):
            raise ArgumentError(f"option {key!r} is {value!r}; a key and its value are a word each")
        words += pair
    return " ".join(words)
