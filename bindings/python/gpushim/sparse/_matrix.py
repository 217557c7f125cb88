"""Sparse matrices: a checked copy, on one device, of three arrays or another library's matrix."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _raw as raw
from .._borrow import buffer_from_view
from .._buffer import Buffer, input_view
from .._calls import as_float, c_text, check, read_handle, read_struct
from .._device import device as find_device
from .._dtypes import as_dtype, dtype_from_code
from .._errors import ArgumentError, ArgumentTypeError
from .._layout import ShapeLike, as_integer, as_shape
from .._operation import DeviceLike, Operation
from .._tracking import caller, site_text
from ._communicator import (
    Communicator,
    Spreadable,
    collective,
    expect_communicator,
    find_communicator,
)
from ._order import Origin

if TYPE_CHECKING:
    from typing import SupportsIndex

    from numpy.typing import DTypeLike

    from .._buffer import Operand
    from .._device import Device
    from .._stream import StreamLike


class Matrix(Spreadable):
    """A matrix in compressed rows, from `csr` or `as_matrix`. It never changes.

    One that was made with `comm` has this rank's rows. All ranks then call `multiply` and
    `with_data` together, each with its own part of the vectors and the values.
    """

    __slots__ = ("_info", "_order")
    _release = raw.gsh_csr_release

    def __init__(self, handle: int, device: Device, comm: Communicator | None = None) -> None:
        super().__init__(handle, device, comm)
        self._info = read_struct(raw.gsh_csr_info, raw.gsh_csr_get_info, handle)
        self._order = Origin()

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return self._info.rows, self._info.columns

    @property
    def first_row(self) -> int:
        """Where this rank's rows begin among those of all ranks, counted from 0."""
        return int(self._info.first_row)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the stored values."""
        return dtype_from_code(self._info.dtype)

    @property
    def nnz(self) -> int:
        """The stored entries, with duplicates summed."""
        return int(self._info.entries)

    @property
    def data(self) -> Buffer:
        """The stored values, read-only, in the order of `indices`."""
        return self._array(raw.GSH_CSR_VALUES)

    @property
    def indices(self) -> Buffer:
        """Their columns, read-only: counted from 0, and ascending within each row."""
        return self._array(raw.GSH_CSR_INDICES)

    @property
    def indptr(self) -> Buffer:
        """Where each row starts in `data` and `indices`, and where the last ends; read-only."""
        return self._array(raw.GSH_CSR_OFFSETS)

    def _array(self, which: int) -> Buffer:
        view = read_struct(raw.gsh_view, raw.gsh_csr_get_view, self.handle, which)
        return buffer_from_view(view, self._device)

    @collective
    def with_data(
        self, data: object, *, order: str | None = None, stream: StreamLike = None
    ) -> Matrix:
        """Gives a matrix with this one's structure and new values.

        `order` is "given", as the compressed rows first gave them, or "stored", as in this one's
        `data`. It is needed where the rows came unsorted.
        """
        code = self._order.code(order)
        with Operation(data, device=self._device, stream=stream) as op:
            values = converted(op.inputs[0], self.dtype, "data")
            handle = read_handle(
                raw.gsh_csr_create_like_ordered, op.queue, self.handle, input_view(values), code
            )
        matrix = Matrix(handle, self._device, self._comm)
        matrix._order = self._order
        return matrix

    @collective
    def multiply(
        self,
        x: object,
        out: object = None,
        *,
        alpha: float = 1.0,
        beta: float = 0.0,
        stream: StreamLike = None,
    ) -> Any:
        """Gives `alpha * A @ x + beta * out`, in `out` if there is one."""
        alpha, beta = as_float(alpha, "alpha"), as_float(beta, "beta")
        if beta and out is None:
            raise ArgumentError(f"beta is {beta}, but there is no `out` for it to multiply")
        with Operation(x, out=out, device=self._device, stream=stream) as op:
            source = converted(op.inputs[0], self.dtype, "x")
            result, target = op.output(self.shape[:1], self.dtype)
            check(
                raw.gsh_csr_multiply(op.queue, self.handle, alpha, input_view(source), beta, target)
            )
        return result

    def __matmul__(self, x: object) -> Any:
        """The same as `multiply`."""
        return self.multiply(x)

    def __repr__(self) -> str:
        return self._describe(str(self.shape), str(self.dtype), f"with {self.nnz} entries")


@collective
def csr(
    data: object,
    indices: object,
    indptr: object,
    shape: ShapeLike,
    base: SupportsIndex = 0,
    *,
    dtype: DTypeLike | None = None,
    label: str | None = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
    comm: object = None,
) -> Matrix:
    """Makes a matrix of the three arrays of compressed rows, on the host or on a device.

    `indices` and `indptr` count from `base`, 0 or 1. A row's columns may come in any order, and the
    values of one that is named twice are summed. `dtype` is float32 or float64: by default that of
    `data`, or float64 for other numbers on the host. `label` names its memory in reports.

    With `comm`, an mpi4py communicator or a Communicator, a square matrix is spread over its ranks,
    in their order. Each gives its consecutive rows, if any, with the whole matrix's column numbers,
    and `shape` is (its rows, all columns).
    """
    extents, first = as_shape(shape), as_integer(base, "base")
    if len(extents) != 2:
        raise ArgumentError(f"a matrix has two axes, not shape {extents}", "GSH_SHAPE_MISMATCH")
    desc = raw.gsh_csr_desc(ctypes.sizeof(raw.gsh_csr_desc), as_int32(first, "base"))
    desc.label, desc.site = c_text(label, "label"), site_text(caller())
    if ranks := find_communicator(comm):
        desc.communicator = ranks._handle
    with Operation(data, indices, indptr, device=device, stream=stream) as op:
        values, columns, offsets = op.inputs
        if dtype is None:
            dtype = np.float32 if values.dtype.name == "float32" else np.float64
        arrays = _indices(offsets), _indices(columns), converted(values, as_dtype(dtype), "data")
        views = [input_view(array) for array in arrays]
        handle = read_handle(raw.gsh_csr_create, op.queue, *extents, *views, desc)
        matrix = Matrix(handle, op.device, ranks)
        if matrix._info.reordered:
            matrix._order = Origin.of_arrays(indices, arrays[0], first)
        return matrix


@collective
def as_matrix(
    A: Any,
    *,
    dtype: DTypeLike | None = None,
    label: str | None = None,
    device: DeviceLike = None,
    stream: StreamLike = None,
    comm: object = None,
) -> Matrix:
    """Copies a SciPy or CuPy sparse matrix of any format to a device; a Matrix is not copied.

    With `comm`, `A` has this rank's rows and all columns, as for `csr`.
    """
    if isinstance(A, Matrix):
        expect_communicator(A, find_communicator(comm))
        if device is not None and (asked := find_device(device)) is not A.device:
            raise ArgumentError(
                f"the matrix is on {A.device.id}, but the work is to run on {asked.id}",
                "GSH_WRONG_DEVICE",
            )
        if dtype is not None and as_dtype(dtype) != A.dtype:
            raise ArgumentTypeError(f"cannot convert a {A.dtype} Matrix to {as_dtype(dtype)}")
        return A
    if not is_matrix(A):
        raise ArgumentTypeError(
            f"expected a sparse matrix of SciPy, CuPy or gpushim, not {type(A).__name__}; "
            "scipy.sparse.csr_array makes one of a dense array, "
            "and gpushim.sparse.csr of three arrays. A function goes in gpushim.sparse.operator"
        )
    rows = A.tocsr()
    # The arrays may have room to spare after the last row.
    arrays = rows.data[: rows.nnz], rows.indices[: rows.nnz], rows.indptr
    matrix = csr(
        *arrays, rows.shape, dtype=dtype, label=label, device=device, stream=stream, comm=comm
    )
    matrix._order = matrix._order.within(A, rows, bool(matrix._info.reordered))
    return matrix


def is_matrix(given: object) -> bool:
    return isinstance(given, Matrix) or hasattr(given, "tocsr")


@contextmanager
def borrowed(
    given: object,
    dtype: DTypeLike | None,
    device: DeviceLike,
    stream: StreamLike,
    label: str | None,
    comm: object,
) -> Iterator[Matrix]:
    """As `as_matrix`, and closes the matrix afterwards unless it is the caller's."""
    matrix = as_matrix(given, dtype=dtype, label=label, device=device, stream=stream, comm=comm)
    try:
        yield matrix
    finally:
        if matrix is not given:
            matrix.close()


def converted(values: Operand, dtype: np.dtype[Any], name: str) -> Operand:
    """Rounds real numbers on the host to the matrix's type. C refuses any other mismatch."""
    if values.dtype.name == dtype.name:
        return values
    if isinstance(values, Buffer) or values.dtype.kind == "c" or dtype.kind != "f":
        raise ArgumentTypeError(
            f"{name} is {values.dtype} and cannot be used as {dtype}; a matrix and its vectors are "
            "float32 or float64, and only real arrays on the host are converted"
        )
    if values.dtype.kind == "f" and values.size:
        largest, limits = float(np.abs(values).max()), np.finfo(dtype)
        if 0 < largest < float(limits.tiny) or float(limits.max) < largest < np.inf:
            raise ArgumentError(
                f"{name} reaches {largest:g}, which is outside the range of {dtype}",
                "GSH_OUT_OF_RANGE",
            )
    with np.errstate(over="ignore"):
        return values.astype(dtype)


def flattened(vector: Operand) -> Operand:
    """Takes a single column, as SciPy's solvers do."""
    return vector[:, 0] if vector.shape[1:] == (1,) else vector


def _indices(given: Operand) -> Operand:
    """Widens the host's other integers, and an empty list, which NumPy reads as floats."""
    if isinstance(given, Buffer) or given.dtype.name in ("int32", "int64"):
        return given
    return given.astype(np.int64) if given.dtype.kind in "iu" or not given.size else given


def as_int32(value: int, name: str) -> int:
    """ctypes would wrap a larger one around."""
    if ctypes.c_int32(value).value != value:
        raise ArgumentError(f"{name} is {value}, which overflows 32 bits", "GSH_OUT_OF_RANGE")
    return value
