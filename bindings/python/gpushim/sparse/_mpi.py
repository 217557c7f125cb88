"""A communicator's callbacks, over mpi4py."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_int32, c_void_p, py_object
from typing import Any

from .. import _cpython as cpython
from .. import _raw as raw
from .._errors import ArgumentError, ArgumentTypeError


def find_mpi(comm: Any) -> Any:
    """Gives mpi4py's module, if `comm` is fit for use. An import would start MPI, and whoever has a
    communicator has made it already."""
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise ArgumentTypeError(
            "comm must be an mpi4py communicator, such as MPI.COMM_WORLD, "
            f"not {type(comm).__name__}"
        )
    expect_running(mpi)
    if comm == mpi.COMM_NULL:
        raise ArgumentError("comm is MPI.COMM_NULL: it has been freed, or this rank is not in it")
    if comm.Is_inter():
        raise ArgumentError("comm is an intercommunicator; comm.Merge() joins its two groups")
    return mpi


def expect_running(mpi: Any) -> None:
    """MPI would end the process."""
    if not mpi.Is_initialized():
        raise ArgumentError("MPI has not been initialized; call MPI.Init() first")
    if mpi.Is_finalized():
        raise ArgumentError("MPI has been finalized, so the ranks cannot reach each other")


class Transport:
    """A duplicate of the user's communicator, and the messages in flight on it.

    What a step raises is kept in `raised`, since it cannot pass through C, which tries once more.
    """

    _comm: Any = None

    def __init__(self, comm: Any) -> None:
        self.mpi = find_mpi(comm)
        self.raised: BaseException | None = None
        self._memory = self.mpi.memory.fromaddress
        self._requests = [None] * (2 * comm.size)
        self._started = 0
        try:
            self._comm = comm.Dup()
        except BaseException as error:  # the other ranks are waiting in theirs
            self.raised = error
            self._comm = comm.Dup()
        self._comm.Set_errhandler(self.mpi.ERRORS_RETURN)

    def __del__(self) -> None:
        if self._comm is not None and not self.mpi.Is_finalized():
            self._comm.Free()

    def describe(self) -> raw.gsh_communicator_desc:
        """Its deleter drops one reference to this object."""
        desc = raw.gsh_communicator_desc(ctypes.sizeof(raw.gsh_communicator_desc))
        for name, callback in _CALLBACKS.items():
            setattr(desc, name, ctypes.cast(callback, c_void_p))
        desc.deleter, desc.context = cpython.OBJECT_DELETER, id(self)
        desc.rank, desc.size = self._comm.rank, self._comm.size
        return desc

    def sum(self, values: int, count: int) -> int:
        try:
            self._comm.Allreduce(
                self.mpi.IN_PLACE, (self._memory(values, 8 * count), self.mpi.DOUBLE)
            )
        except BaseException as error:
            return self._keep(error)
        return raw.GSH_OK

    def send(self, rank: int, data: int, nbytes: int) -> int:
        return self._start("Isend", rank, data, nbytes)

    def receive(self, rank: int, data: int, nbytes: int) -> int:
        return self._start("Irecv", rank, data, nbytes)

    def wait(self) -> int:
        try:
            self.mpi.Request.Waitall(self._requests[: self._started])
        except BaseException as error:
            return self._keep(error)
        self._started = 0
        return raw.GSH_OK

    def _start(self, method: str, rank: int, data: int, nbytes: int) -> int:
        try:
            message = self._memory(data, nbytes), self.mpi.BYTE
            self._requests[self._started] = getattr(self._comm, method)(message, rank, 0)
        except BaseException as error:
            return self._keep(error)
        self._started += 1
        return raw.GSH_OK

    def _keep(self, error: BaseException) -> int:
        if self.raised is None:
            self.raised = error
        return raw.GSH_BACKEND_ERROR


def _callback(method: Callable[..., int], *parameters: type) -> Any:
    return ctypes.CFUNCTYPE(c_int32, py_object, *parameters)(method)


_CALLBACKS = {
    "sum": _callback(Transport.sum, c_void_p, c_int32),
    "send": _callback(Transport.send, c_int32, c_void_p, c_int32),
    "receive": _callback(Transport.receive, c_int32, c_void_p, c_int32),
    "wait": _callback(Transport.wait),
}
