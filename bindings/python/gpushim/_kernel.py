"""Kernels, and launches that are checked once."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from ctypes import POINTER, cast
from typing import TYPE_CHECKING, Any, ClassVar

from . import _raw as raw
from ._arguments import MISSES, Packer, Signature, never, packer_for
from ._calls import check, failure, read_handle, read_pointer, read_struct, read_text
from ._errors import ClosedError, Error
from ._launch_shape import pack_shape
from ._layout import ShapeLike, as_integer
from ._library import declare_unconverted, unconverted
from ._resource import Resource
from ._stream import StreamLike, as_stream

if TYPE_CHECKING:
    from typing import SupportsIndex

    from ._device import Device

_launch = declare_unconverted("gsh_kernel_launch")


class Queued(Resource):
    """A resource that is called to queue work, so keeps its handles in the form that C takes."""

    __slots__ = ("_default_queue", "_unconverted")

    def __init__(self, handle: int, device: Device) -> None:
        super().__init__(handle, device)
        self._unconverted = unconverted(handle)
        self._default_queue = device._default_queue

    def _failure(self, status: int) -> Error:
        if self.closed:
            return ClosedError(f"this {type(self).__name__} has been closed")
        return failure(status)


class Replayable(Queued):
    """Work that has been checked already."""

    __slots__ = ()
    _run: ClassVar[Callable[..., int]]

    def __call__(self, *, stream: StreamLike = None) -> None:
        """Queues the work."""
        if stream is None:
            queue = self._default_queue
        else:
            stream = as_stream(stream, self._device)
            queue = unconverted(stream.handle)
        run = type(self)._run
        if status := run(queue, self._unconverted):
            raise self._failure(status)


class Launch(Replayable):
    """A kernel with its arguments and shape, from `Kernel.bind`. It keeps the arguments alive."""

    __slots__ = ("_signature",)
    _release = raw.gsh_launch_release
    _run = declare_unconverted("gsh_launch_run")

    def __init__(self, handle: int, device: Device, signature: Signature) -> None:
        super().__init__(handle, device)
        self._signature = signature

    def set(self, index: SupportsIndex, value: object) -> None:
        """Checks and replaces the argument at `index`, counted from 0, for later calls."""
        position = as_integer(index, "an argument's index")
        packed = self._signature.pack_one(position, value, None)
        check(raw.gsh_launch_set_argument(self.handle, position, _as_arguments(packed)))

    def __repr__(self) -> str:
        return self._describe(self._signature.name)


class Kernel(Queued):
    """A `__global__` function, from `Module.kernel`. Calling it launches it."""

    __slots__ = ("_count", "_info", "_name", "_packer", "_signature")
    _release = raw.gsh_kernel_release

    def __init__(self, handle: int, device: Device) -> None:
        super().__init__(handle, device)
        self._info = read_struct(raw.gsh_kernel_info, raw.gsh_kernel_get_info, handle)
        self._name = read_text(raw.gsh_kernel_get_name, handle)
        count = self._info.parameter_count
        parameters = (read_text(raw.gsh_kernel_get_parameter, handle, i) for i in range(count))
        self._signature = Signature(self._name, tuple(parameters), device)
        self._count = unconverted(count)
        self._packer: Packer = never  # for the types of the latest launch

    @property
    def name(self) -> str:
        """The name by which messages refer to it."""
        return self._name

    @property
    def parameters(self) -> tuple[str, ...]:
        """Each parameter's type, such as "const float *", or "" where only its size is known."""
        return self._signature.parameters

    @property
    def registers(self) -> int:
        """The registers of a thread. It is 0 on the CPU, as are the next two."""
        return int(self._info.registers)

    @property
    def local_bytes(self) -> int:
        """The local memory of a thread."""
        return int(self._info.local_bytes)

    @property
    def shared_bytes(self) -> int:
        """The static shared memory of a block."""
        return int(self._info.shared_bytes)

    @property
    def max_block_threads(self) -> int:
        """The most threads that a block of this kernel can have."""
        return int(self._info.max_block_threads)

    @property
    def best_block_threads(self) -> int:
        """The size of block that fills the device best."""
        return int(self._info.best_block_threads)

    @property
    def ptr(self) -> int:
        """The CUfunction, or 0 on the CPU."""
        return read_pointer(raw.gsh_kernel_get_native, self.handle)

    def __call__(
        self,
        *args: object,
        grid: ShapeLike | None = None,
        block: ShapeLike | None = None,
        threads: ShapeLike | None = None,
        shared: SupportsIndex = 0,
        stream: StreamLike = None,
    ) -> None:
        """Checks the arguments against the parameters, and queues the kernel.

        Give `grid` and `block`, or `threads`, which is rounded up to whole blocks; each is an int
        or (x, y, z). `shared` is the bytes of dynamic shared memory.
        """
        shape = pack_shape(self._name, grid, block, threads, shared)
        if stream is None:
            queue = self._default_queue
        else:
            stream = as_stream(stream, self._device)
            queue = unconverted(stream.handle)
        try:
            packed = self._packer(*args)
        except MISSES:
            packed = None
        count = self._count
        if packed is None:
            packed, count = self._pack(args, stream), unconverted(len(args))
        if status := _launch(queue, self._unconverted, shape, packed, count):
            if status == raw.GSH_INVALID_HANDLE and not self.closed:
                self._signature.pack(args, stream)  # says it in Python's terms
            raise self._failure(status)

    def bind(
        self,
        *args: object,
        grid: ShapeLike | None = None,
        block: ShapeLike | None = None,
        threads: ShapeLike | None = None,
        shared: SupportsIndex = 0,
    ) -> Launch:
        """Makes a call's checks once, and gives a Launch that can be called many times."""
        shape = pack_shape(self._name, grid, block, threads, shared)
        desc = raw.gsh_launch_desc.from_buffer_copy(shape)
        packed = self._signature.pack(args, None)
        handle = read_handle(
            raw.gsh_launch_create, self.handle, desc, _as_arguments(packed), len(args)
        )
        return Launch(handle, self._device, self._signature)

    def __repr__(self) -> str:
        types = ", ".join(parameter or "?" for parameter in self.parameters)
        return self._describe(self._name if "(" in self._name else f"{self._name}({types})")

    def _pack(self, args: tuple[object, ...], stream: StreamLike) -> bytes:
        """Describes what the latest packer could not, and takes the one that fits for next time."""
        if len(args) == len(self._signature.parameters):
            self._packer = packer = packer_for(*map(type, args))
            with suppress(*MISSES):
                if (packed := packer(*args)) is not None:
                    return packed
        return self._signature.pack(args, stream)


def _as_arguments(packed: Any) -> object:
    return cast(packed, POINTER(raw.gsh_argument))
