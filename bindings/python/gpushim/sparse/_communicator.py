"""Communicators, and calls that all ranks make together and that fail on all or on none."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, ParamSpec, TypeVar

from .. import _cpython as cpython
from .. import _raw as raw
from .._calls import check, failure, read_struct
from .._errors import ArgumentError, ArgumentTypeError, Error, SolveError
from .._resource import Resource, SharedHandle
from ._failures import as_raised, describe_failure, name_rank, text_of
from ._mpi import Transport, expect_running, find_mpi
from ._signals import handle_signals, signals_held

if TYPE_CHECKING:
    from .._device import Device

P = ParamSpec("P")
T = TypeVar("T")

COUNTS = ("sums", "summed_bytes", "messages", "message_bytes")


class Communicator:
    """A duplicate of the mpi4py communicator `comm`, to pass as `comm=` in its place. All ranks
    make it together. It lives as long as anything that was made with it.

    `device_pointers` says that this MPI takes a GPU's memory, so that messages need not be staged
    on the host. One thread at a time may use a Communicator.
    """

    __slots__ = ("__weakref__", "_depth", "_handle", "_transport")

    def __init__(self, comm: object, *, device_pointers: bool = False) -> None:
        with signals_held():
            self._transport, self._handle, self._depth = Transport(comm), SharedHandle(), 0
            desc = self._transport.describe()
            desc.flags = raw.GSH_COMMUNICATOR_DEVICE_POINTERS if device_pointers is True else 0
            if status := raw.gsh_communicator_create(desc, self._handle):
                if self._transport.raised is None:
                    raise failure(status)
                name_rank(self._transport.raised, desc.rank)
                raise self._transport.raised
            cpython.incref(self._transport)
            self._together(lambda: self._check_creation(device_pointers))

    @property
    def rank(self) -> int:
        """This process's number, from 0."""
        return int(self._read_info().rank)

    @property
    def size(self) -> int:
        """How many ranks there are."""
        return int(self._read_info().size)

    @property
    def device_pointers(self) -> bool:
        """Whether MPI is given a GPU's memory."""
        return bool(self._read_info().flags & raw.GSH_COMMUNICATOR_DEVICE_POINTERS)

    @property
    def counts(self) -> dict[str, int]:
        """This rank's "sums" and "summed_bytes" so far, and the "messages" and "message_bytes" that
        it has sent."""
        info = self._read_info()
        return {name: getattr(info, name) for name in COUNTS}

    def __repr__(self) -> str:
        return f"<gpushim.Communicator, rank {self.rank} of {self.size}>"

    def __reduce__(self) -> NoReturn:
        raise ArgumentTypeError(
            "the pickle and copy modules cannot duplicate a gpushim Communicator; make another"
        )

    def _read_info(self) -> raw.gsh_communicator_info:
        return read_struct(raw.gsh_communicator_info, raw.gsh_communicator_get_info, self._handle)

    def _check_creation(self, device_pointers: object) -> None:
        if self._transport.raised is not None:
            raise self._transport.raised
        if not isinstance(device_pointers, bool):
            raise ArgumentTypeError(
                f"device_pointers must be True or False, not {device_pointers!r}"
            )

    def _together(self, work: Callable[[], T]) -> T:
        """Runs `work`, in which any rank may raise. The caller holds signals back."""
        expect_running(self._transport.mpi)
        check(raw.gsh_communicator_begin(self._handle))
        self._depth += 1
        try:
            try:
                result = work()
            finally:
                handle_signals()
        except BaseException as error:
            self._end(error)
            raise
        self._end(None)
        return result

    def _end(self, error: BaseException | None) -> None:
        """Raises what this rank should, unless that is `error`."""
        self._depth -= 1
        if isinstance(error, SolveError) and error._on_all_ranks:
            error = None
        told = self._tell(error)
        own = self._transport.raised
        if not self._depth:
            self._transport.raised = None
        if told is None:
            return
        if own is None and error is not None and text_of(error) != str(told):
            own = error
        # Of an exception in a callback, C has told no more than that there was one.
        if told.status == "GSH_BACKEND_ERROR" and not self._depth:
            check(raw.gsh_communicator_begin(self._handle))
            told = self._tell(own) or told
            self._transport.raised = None
        if own is None:
            own = as_raised(told)
            if type(own) is type(error) and text_of(own) == text_of(error):
                return
        elif not self._depth:
            name_rank(own, self.rank)
        try:
            if own is not error:
                raise own from own.__cause__
        finally:  # through this frame, it would keep itself and the call's memory alive
            del own, told

    def _tell(self, error: BaseException | None) -> Error | None:
        described: tuple[int, bytes | None] = raw.GSH_OUT_OF_MEMORY, b"memory ran out"
        try:
            described = describe_failure(error)
        finally:
            status = raw.gsh_communicator_end(self._handle, *described)
        return failure(status) if status else None


class Spreadable(Resource):
    """What may be spread over ranks. It keeps its communicator when closed, to tell them so."""

    __slots__ = ("_comm",)

    def __init__(self, handle: int, device: Device, comm: Communicator | None) -> None:
        super().__init__(handle, device)
        self._comm = comm


def find_communicator(comm: object, *operands: object) -> Communicator | None:
    """Gives that of `comm=`, or else of the first operand that is spread."""
    if comm is None:
        for operand in operands:
            # A Solver has none until it is set up.
            if isinstance(operand, Spreadable) and (found := getattr(operand, "_comm", None)):
                return found  # type: ignore[no-any-return]
        return None
    return comm if isinstance(comm, Communicator) else _attached_to(comm)


def expect_communicator(operand: Spreadable, comm: Communicator | None) -> None:
    if comm is not None and operand._comm is not comm:
        how = "without comm=" if operand._comm is None else "with another communicator"
        raise ArgumentError(
            f"this {type(operand).__name__} was made {how}; make all parts of a system with the "
            "same comm="
        )


@functools.cache
def _attribute_key(mpi: Any) -> object:
    return mpi.Comm.Create_keyval()


def _attached_to(comm: Any) -> Communicator:
    """MPI drops an attribute when its communicator is freed, which all ranks do together. So they
    always agree on whether a duplicate must be made."""
    key = _attribute_key(find_mpi(comm))
    attached: Communicator | None = comm.Get_attr(key)
    if attached is None:
        attached = Communicator(comm)
        comm.Set_attr(key, attached)
    return attached


def collective(function: Callable[P, T]) -> Callable[P, T]:
    """Where a call has `comm=` or a spread operand, makes its failure that of all ranks."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        comm = kwargs.get("comm")
        if comm is None and (comm := find_communicator(None, *args, *kwargs.values())) is None:
            return function(*args, **kwargs)
        with signals_held():
            ranks = comm if isinstance(comm, Communicator) else _attached_to(comm)
            return ranks._together(lambda: function(*args, **kwargs))

    return call
