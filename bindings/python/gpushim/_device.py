"""Devices, from which every other object is made."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

from . import _raw as raw
from . import _tracking as tracking
from ._allocation import allocate, allocate_pitched, upload
from ._array import Array, Storage, allocate_array, upload_array
from ._borrow import array_view, borrow, pointer_view
from ._buffer import Buffer
from ._calls import c_text, check, read_handle, read_text
from ._errors import ArgumentError
from ._forks import cached_property
from ._formula import compute
from ._graph import Graph
from ._layout import ShapeLike, as_integers
from ._library import unconverted
from ._module import Module, Paths, Texts, compile_module, load_module
from ._properties import read_properties, read_property
from ._resource import Closable, closed_on_error
from ._sampling import Sampling
from ._sequences import make_arange, make_linspace
from ._stream import DefaultStream, Stream, StreamLike, adopt_stream, as_stream, create_stream
from ._texture import Texture, upload_texture
from ._waiting import wait

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from os import PathLike

    from numpy.typing import ArrayLike, DTypeLike, NDArray


class Device(Closable):
    """A GPU or the CPU, from `device` or `devices`. There is one object for each."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.id: str = self.get_property("id")
        self.kind: str = self.get_property("kind")

    @property
    def name(self) -> str:
        """The model's name, as its maker gives it."""
        return str(self.get_property("name"))

    @property
    def properties(self) -> dict[str, Any]:
        """Every property that the device has, as of now. On a GPU this makes a CUDA context."""
        return read_properties(self.handle)

    def get_property(self, key: str) -> Any:
        """Reads one property: an int, a bool or a str. Only "free_memory" makes a CUDA context."""
        return read_property(self.handle, key)

    @property
    def compute_capability(self) -> tuple[int, int] | None:
        """(major, minor), or None on the CPU."""
        if self.kind == "cpu":
            return None
        return (
            self.get_property("compute_capability_major"),
            self.get_property("compute_capability_minor"),
        )

    def has_compute_capability(
        self, major: str | int | tuple[int, int], minor: int | None = None
    ) -> bool:
        """Tells whether the device is at least "8.6", "sm_86" or (8, 6). The CPU never is."""
        answer = ctypes.c_int32()
        check(raw.gsh_device_has_capability(self.handle, *_capability(major, minor), answer))
        return bool(answer.value)

    @cached_property
    def default_stream(self) -> Stream:
        """Where work goes unless `stream=` is given: on a GPU, CUDA's legacy default stream."""
        return DefaultStream(read_handle(raw.gsh_device_get_stream, self.handle), self)

    @cached_property
    def _default_queue(self) -> object:
        return unconverted(self.default_stream.handle)

    def stream(self, non_blocking: bool = False) -> Stream:
        """Makes a stream. Unless `non_blocking`, it and the default stream wait for each other."""
        return create_stream(self, non_blocking)

    def adopt_stream(self, obj: object) -> Stream:
        """Gives another library's stream as a Stream, which keeps `obj` alive.

        `obj` is a cudaStream_t as an integer, or has `__cuda_stream__`, `cuda_stream` or `ptr`.
        """
        return adopt_stream(self, obj)

    def check(self) -> None:
        """Raises an error that says why, if work cannot run on the device."""
        check(raw.gsh_device_check(self.handle))

    def make_current(self) -> None:
        """Makes the GPU this thread's CUDA device, for hand-written CUDA that follows."""
        check(raw.gsh_device_make_current(self.handle))

    def synchronize(self, timeout: float | None = None) -> None:
        """Waits for all work on the device, other libraries' work included.

        After `timeout` seconds, raises WaitTimeoutError. Neither that nor Ctrl-C can end the wait
        for another library's stream that has not been adopted.
        """
        wait(raw.gsh_device_poll, self.handle, timeout, self)
        check(raw.gsh_device_synchronize(self.handle))

    def trim(self) -> None:
        """Waits for the device, and gives the pool's unused memory back to the driver."""
        wait(raw.gsh_device_poll, self.handle)
        check(raw.gsh_device_trim(self.handle))

    @property
    def memory_limit(self) -> int | None:
        """The most bytes that may be alive, pinned memory apart, or None. It can be set."""
        return tracking.memory_limit(self.handle)

    @memory_limit.setter
    def memory_limit(self, nbytes: int | None) -> None:
        tracking.set_memory_limit(self.handle, nbytes)

    def memory_stats(self) -> tracking.MemoryStats:
        """Gives the totals of the memory that gpushim holds on the device."""
        return tracking.memory_stats(self.handle)

    def allocations(self) -> list[tracking.Allocation]:
        """Lists the live allocations, oldest first."""
        return tracking.allocations(self.handle)

    def memory_report(self) -> str:
        """Gives the totals, then a line for each live allocation, largest first."""
        return read_text(raw.gsh_device_report_memory, self.handle)

    empty = allocate

    def zeros(
        self,
        shape: ShapeLike,
        dtype: DTypeLike = float,
        memory: str = "pooled",
        *,
        alignment: int | None = None,
        label: str | None = None,
        stream: StreamLike = None,
    ) -> Buffer:
        """As `empty`, filled with zeros."""
        stream = as_stream(stream, self)
        buffer = self.empty(shape, dtype, memory, alignment=alignment, label=label, stream=stream)
        with closed_on_error(buffer):
            buffer.fill(0, stream=stream)
        return buffer

    arange = make_arange
    linspace = make_linspace

    def empty_pitched(
        self,
        shape: ShapeLike,
        dtype: DTypeLike = float,
        memory: str = "pooled",
        *,
        label: str | None = None,
        stream: StreamLike = None,
    ) -> Buffer:
        """As `empty`, with each of `shape[0]` rows padded so that `Buffer.texture` accepts it.

        A kernel takes it as a pointer to its first row, `buf[0]`, and its pitch, `buf.strides[0]`.
        """
        return allocate_pitched(self, shape, dtype, memory, label, stream)

    upload = upload
    _compute = compute

    def register(self, a: NDArray[Any], *, stream: StreamLike = None) -> Buffer:
        """Gives a Buffer over a NumPy array's own memory, and keeps the array alive.

        On a GPU the memory is page-locked, so that kernels work on it in place and copies of it are
        asynchronous. The array is the host's again after a wait, or once the Buffer is closed or
        gone.
        """
        buffer = borrow(as_stream(stream, self), array_view(a), a, raw.gsh_view_register)
        buffer._registered = True
        return buffer

    def from_pointer(
        self,
        ptr: int | ctypes.c_void_p,
        shape: ShapeLike,
        dtype: DTypeLike,
        strides: ShapeLike | None = None,
        readonly: bool = False,
        owner: object = None,
        *,
        stream: StreamLike = None,
    ) -> Buffer:
        """Gives a Buffer over this device's memory at `ptr`, with `strides` in bytes.

        `owner` stays alive while the memory is in use. The data is ready in the order of `stream`.
        """
        view = pointer_view(ptr, shape, dtype, strides, readonly)
        return borrow(as_stream(stream, self), view, owner)

    def empty_array(
        self,
        shape: ShapeLike,
        dtype: DTypeLike,
        kind: str = "plain",
        channels: int = 1,
        writable: bool = False,
        *,
        label: str | None = None,
        stream: StreamLike = None,
    ) -> Array:
        """Allocates an uninitialized Array. The other arguments are as in `array`."""
        return allocate_array(self, shape, dtype, Storage(kind, channels, writable, label), stream)

    def array(
        self,
        a: Buffer | ArrayLike,
        kind: str = "plain",
        channels: int = 1,
        writable: bool = False,
        *,
        dtype: DTypeLike | None = None,
        label: str | None = None,
        stream: StreamLike = None,
    ) -> Array:
        """Copies a host array or a Buffer to a new Array. `dtype` converts as in `upload`.

        kind: "plain", of 1 to 3 axes; "layered", (layers, x) or (layers, y, x); "cubemap",
            (6, n, n); or "layered_cubemap", (layers, 6, n, n).
        channels: 2, 3 or 4 if they are one more axis, the last.
        writable: whether kernels may write it through `Array.surface`.
        """
        return upload_array(self, a, dtype, Storage(kind, channels, writable, label), stream)

    def texture(
        self,
        a: Buffer | ArrayLike,
        filter: str = "point",
        address: str | Sequence[str] = "clamp",
        coords: str = "texel",
        read: str | None = None,
        *,
        border: ArrayLike = 0,
        kind: str = "plain",
        channels: int = 1,
        writable: bool = False,
        dtype: DTypeLike | None = None,
        label: str | None = None,
        stream: StreamLike = None,
    ) -> Texture:
        """`Device.array` and `Array.texture` in one step."""
        storage = Storage(kind, channels, writable, label)
        sampling = Sampling(filter, address, coords, read, border)
        return upload_texture(self, a, dtype, storage, sampling, stream)

    @property
    def compiler(self) -> str:
        """Names the compiler that `compile` uses. NoCompilerError says what to install."""
        return read_text(raw.gsh_device_get_compiler, self.handle)

    def compile(
        self,
        source: str | PathLike[str],
        options: Texts = (),
        include_dirs: Paths = (),
        *,
        headers: Mapping[str, str] | None = None,
        instances: Texts = (),
        file_name: str | PathLike[str] | None = None,
        check: bool = False,
    ) -> Module:
        """Compiles CUDA C++, given as text or as a Path, through the disk cache.

        `options` are as nvcc's. `headers` maps the names that #include uses to their text.
        `instances` are template kernels to compile at once, such as "scale<float>". Errors call
        the source `file_name`. A file's own folder is searched for what it includes. `check` does
        for this module what GPUSHIM_CHECK=1 does for all: on the CPU, a launch that goes out of
        bounds, races or reads unset memory raises KernelError, with the file and line.
        """
        return compile_module(
            self, source, options, include_dirs, headers, instances, file_name, check
        )

    def load(self, path_or_bytes: str | PathLike[str] | bytes | bytearray | memoryview) -> Module:
        """Loads a fatbin, a cubin or PTX; on the CPU, a shared object built over kernel.cuh."""
        return load_module(self, path_or_bytes)

    def graph(self) -> Graph:
        """Makes an empty graph, to record steps in and then replay."""
        return Graph(read_handle(raw.gsh_graph_create, self.handle), self)

    def __reduce__(self) -> tuple[Callable[[str], Device], tuple[str]]:
        return device, (self.id,)

    def __repr__(self) -> str:
        return f"<gpushim.Device {self.id}: {self.name}>"


_devices: dict[int, Device] = {}


def _device_for(handle: int) -> Device:
    # Of two threads that get here at once, setdefault gives both the first one's object.
    return _devices.get(handle) or _devices.setdefault(handle, Device(handle))


def device(name: str | Device | None = None) -> Device:
    """Finds "cpu", "cuda" or "cuda:N". Asking for the CPU does not start CUDA.

    With no name: GPUSHIM_DEVICE if it is set, else a GPU (that of the launcher's local rank, if
    there is one), else the CPU.
    """
    if isinstance(name, Device):
        return name
    return _device_for(read_handle(raw.gsh_device_find, c_text(name, "a device's name")))


def devices() -> list[Device]:
    """Lists every visible GPU, then the CPU. Starts CUDA."""
    count = ctypes.c_int32()
    check(raw.gsh_device_get_count(count))
    return [_device_for(read_handle(raw.gsh_device_get, index)) for index in range(count.value)]


def check_cuda() -> None:
    """Raises an error that says why and what to do, if no GPU is usable. Starts CUDA."""
    check(raw.gsh_cuda_check())


def _capability(major: str | int | tuple[int, int], minor: int | None) -> tuple[int, ...]:
    # A lone number is read as text is, so that 86 means what "86" does.
    if minor is None and not isinstance(major, (tuple, list)):
        parsed = ctypes.c_int32(), ctypes.c_int32()
        check(raw.gsh_capability_parse(c_text(str(major), "a compute capability"), *parsed))
        return tuple(part.value for part in parsed)
    parts = as_integers(major if minor is None else (major, minor), "a compute capability")
    if len(parts) != 2 or not all(0 <= part < 2**31 for part in parts):
        raise ArgumentError(f"{parts} is not a compute capability, such as (8, 6)")
    return parts
