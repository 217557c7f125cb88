"""The GPU through one small, stable C library, with a real CPU device beside it."""

from . import _raw, ndimage, sparse
from ._aligned import empty_aligned, realign
from ._arithmetic import clip, evaluate, where
from ._array import Array
from ._buffer import Buffer
from ._device import Device, check_cuda, device, devices
from ._errors import (
    ArgumentError,
    ArgumentTypeError,
    ClosedError,
    CompileError,
    DeviceError,
    Error,
    ExchangeError,
    ImageError,
    IndexingError,
    KernelError,
    LibraryError,
    NoCompilerError,
    NotFoundError,
    NotSupportedError,
    OutOfMemoryError,
    OverrunError,
    WaitTimeoutError,
)
from ._graph import Graph
from ._histogram import histogram
from ._installed import get_include, get_library
from ._kernel import Kernel, Launch
from ._mapping import Mapping
from ._module import Module
from ._reductions import all, any, argmax, argmin, max, mean, min, norm, prod, std, sum, var
from ._running_sums import cumsum
from ._scanning import adjacent_difference, diff, dot
from ._selecting import compress, extract, flatnonzero, take
from ._sorting import argsort, searchsorted, sort, sort_by_key
from ._stream import Event, Stream
from ._surface import Surface
from ._texture import Texture
from ._tracking import Allocation, MemoryStats, count_handles
from ._wrap import wrap
from .ndimage import affine_transform, map_coordinates

__version__ = f"{_raw.GSH_VERSION_MAJOR}.{_raw.GSH_VERSION_MINOR}.{_raw.GSH_VERSION_PATCH}"

__all__ = [
    "Allocation",
    "ArgumentError",
    "ArgumentTypeError",
    "Array",
    "Buffer",
    "ClosedError",
    "CompileError",
    "Device",
    "DeviceError",
    "Error",
    "Event",
    "ExchangeError",
    "Graph",
    "ImageError",
    "IndexingError",
    "Kernel",
    "KernelError",
    "Launch",
    "LibraryError",
    "Mapping",
    "MemoryStats",
    "Module",
    "NoCompilerError",
    "NotFoundError",
    "NotSupportedError",
    "OutOfMemoryError",
    "OverrunError",
    "Stream",
    "Surface",
    "Texture",
    "WaitTimeoutError",
    "adjacent_difference",
    "affine_transform",
    "all",
    "any",
    "argmax",
    "argmin",
    "argsort",
    "check_cuda",
    "clip",
    "compress",
    "count_handles",
    "cumsum",
    "device",
    "devices",
    "diff",
    "dot",
    "empty_aligned",
    "evaluate",
    "extract",
    "flatnonzero",
    "get_include",
    "get_library",
    "histogram",
    "map_coordinates",
    "max",
    "mean",
    "min",
    "ndimage",
    "norm",
    "prod",
    "realign",
    "searchsorted",
    "sort",
    "sort_by_key",
    "sparse",
    "std",
    "sum",
    "take",
    "var",
    "where",
    "wrap",
]
