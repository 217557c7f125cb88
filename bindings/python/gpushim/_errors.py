"""The package's exceptions. Each is an Error and also the builtin that a caller would catch."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .sparse import Result


class Error(Exception):
    """Any error of gpushim. `status` names its C status, such as "GSH_OUT_OF_RANGE"."""

    status = "GSH_BACKEND_ERROR"

    def __init__(self, message: str, status: str | None = None) -> None:
        super().__init__(message)
        if status is not None:
            self.status = status


class ArgumentError(Error, ValueError):
    """An argument has the right type, and a value that the call does not take."""

    status = "GSH_INVALID_ARGUMENT"


class ArgumentTypeError(Error, TypeError):
    """An argument, or its elements, have a type that the call does not take."""

    status = "GSH_TYPE_MISMATCH"


class ClosedError(Error, ValueError):
    """An object was used after close()."""

    status = "GSH_INVALID_HANDLE"


class IndexingError(Error, IndexError):
    """An index is out of bounds, or does not describe a view."""

    status = "GSH_OUT_OF_RANGE"


class NotFoundError(Error, LookupError, ValueError):
    """Nothing has the name that was given."""

    status = "GSH_NOT_FOUND"


class NotSupportedError(Error, NotImplementedError):
    """The device, or this build of the library, cannot do that."""

    status = "GSH_NOT_SUPPORTED"


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""

    status = "GSH_OUT_OF_MEMORY"


class DeviceError(Error, RuntimeError):
    """The driver or the device is missing, unusable or has failed."""


class KernelError(DeviceError):
    """A kernel on the CPU trapped, failed an assert, or has a fault that the checker found."""

    status = "GSH_KERNEL_FAILED"


class OverrunError(KernelError):
    """Something wrote just outside a buffer."""

    status = "GSH_OVERRUN"


class NoCompilerError(DeviceError):
    """No compiler for the device was found. The message says what to install."""

    status = "GSH_NO_COMPILER"


class CompileError(Error, ValueError):
    """A source does not compile."""

    status = "GSH_COMPILE_ERROR"

    @property
    def log(self) -> str:
        """What the compiler said, with any advice."""
        return str(self)


class ImageError(Error, ValueError):
    """A module's image is truncated, damaged or of an unknown kind, or is for another device."""

    status = "GSH_INVALID_IMAGE"


class WaitTimeoutError(Error, TimeoutError):
    """A wait ran out of time. The work goes on, and to C that is no failure."""

    status = "GSH_OK"


class ExchangeError(Error, BufferError):
    """Memory cannot be shared with another library in the way that was asked."""

    status = "GSH_NOT_SUPPORTED"


class SolveError(Error, RuntimeError):
    """A solve ended without converging. `result` has its last iterate and its history."""

    result: "Result"
    _on_all_ranks = False  # true where no rank needs to be told of it


class OutOfIterationsError(SolveError):
    """A solve reached `maxiter`."""

    status = "GSH_OUT_OF_ITERATIONS"


class BreakdownError(SolveError):
    """A solve met a zero or an overflow, and a new start did not help."""

    status = "GSH_BREAKDOWN"


class NotPositiveDefiniteError(SolveError):
    """CG found that the matrix, or its preconditioner, is not positive definite."""

    status = "GSH_NOT_POSITIVE_DEFINITE"


class StagnationError(SolveError):
    """A solve's residual stopped falling, as when the tolerance is out of the type's reach."""

    status = "GSH_STAGNATED"


class LibraryError(Error, ImportError):
    """The C library cannot be loaded."""

    status = "GSH_NOT_FOUND"


# A status that is not here is a DeviceError.
ERROR_CLASSES: dict[str, type[Error]] = {
    "GSH_INVALID_ARGUMENT": ArgumentError,
    "GSH_INVALID_HANDLE": ClosedError,
    "GSH_OUT_OF_RANGE": ArgumentError,
    "GSH_TYPE_MISMATCH": ArgumentTypeError,
    "GSH_SHAPE_MISMATCH": ArgumentError,
    "GSH_READ_ONLY": ArgumentError,
    "GSH_WRONG_DEVICE": ArgumentError,
    "GSH_NOT_SUPPORTED": NotSupportedError,
    "GSH_CAPTURING": NotSupportedError,
    "GSH_OUT_OF_MEMORY": OutOfMemoryError,
    "GSH_NOT_FOUND": NotFoundError,
    "GSH_OVERRUN": OverrunError,
    "GSH_INVALID_IMAGE": ImageError,
    "GSH_WRONG_ARCHITECTURE": ImageError,
    "GSH_COMPILE_ERROR": CompileError,
    "GSH_NO_COMPILER": NoCompilerError,
    "GSH_KERNEL_FAILED": KernelError,
    "GSH_OUT_OF_ITERATIONS": OutOfIterationsError,
    "GSH_BREAKDOWN": BreakdownError,
    "GSH_NOT_POSITIVE_DEFINITE": NotPositiveDefiniteError,
    "GSH_STAGNATED": StagnationError,
}
