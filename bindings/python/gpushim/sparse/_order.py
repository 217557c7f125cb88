"""What C cannot see of the order of new values: the matrix or the arrays that they come from."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _raw as raw
from .._buffer import Buffer
from .._calls import Choices
from .._errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .._buffer import Operand

ORDERS = Choices("order", prefix="GSH_ENTRY_ORDER_")
REMEDY = 'pass the whole new matrix, or order="stored" for values by rows with ascending columns'


class UnsortedRow(NamedTuple):
    """SciPy and CuPy sort in place in calls that only seem to read, such as abs(A). One row shows
    whether they have."""

    indices: Any  # the caller's array, kept because the sorted values may outlive their matrix
    place: slice
    ascending: NDArray[Any]

    @staticmethod
    def find(indices: Any, offsets: Operand, base: int) -> UnsortedRow | None:
        columns = _on_host(indices)
        starts = (offsets.download() if isinstance(offsets, Buffer) else offsets) - base
        falls = np.r_[False, columns[1:] < columns[:-1], False]
        falls[starts] = False
        if not falls.any():
            return None
        row = np.searchsorted(starts, falls.argmax()) - 1
        place = slice(int(starts[row]), int(starts[row + 1]))
        return UnsortedRow(indices, place, np.sort(columns[place]))

    def is_sorted_in(self, indices: Any) -> bool:
        return np.array_equal(_on_host(indices[self.place]), self.ascending)


class Origin(NamedTuple):
    """Where a matrix came from. Values in another order would fit, and make another matrix."""

    format: str = "csr"
    row: UnsortedRow | None = None
    source: weakref.ref[Any] | None = None  # another library's matrix, if not stored as it was
    ambiguous: str | None = None  # the matrix for whose sake values must state their order

    @staticmethod
    def of_arrays(indices: Any, offsets: Operand, base: int) -> Origin:
        """For arrays that are not stored as given. Nothing tells sorted values from unsorted ones,
        but summed ones are fewer."""
        is_cupys = hasattr(indices, "get") and hasattr(indices, "__cuda_array_interface__")
        if not isinstance(indices, np.ndarray) and not is_cupys:
            return Origin(ambiguous="the matrix")
        row = UnsortedRow.find(indices, offsets, base)
        return Origin(row=row, ambiguous="the matrix" if row else None)

    def within(self, source: Any, rows: Any, reordered: bool) -> Origin:
        """For arrays that were those of `rows`, which is `source.tocsr()`."""
        if rows is not source:
            return Origin(getattr(source, "format", "another"))
        if not reordered:
            return self
        return self._replace(source=weakref.ref(source), ambiguous="the matrix")

    def after(self, old: Origin) -> Origin:
        """For a solver, whose caller may still assemble values as for a matrix that it had."""
        if self.ambiguous or not old.ambiguous:
            return self
        return self._replace(ambiguous="an earlier matrix of this solver")

    def code(self, order: str | None) -> int:
        """Gives C's constant for `order`, unless the values may well be in another."""
        code = 0 if order is None else ORDERS.value(order)
        if code == raw.GSH_ENTRY_ORDER_STORED:
            return code
        if self.format != "csr":
            raise ArgumentError(
                f"the matrix was given in {self.format} format, whose values are in another order; "
                + REMEDY
            )
        if self._was_sorted():
            raise ArgumentError(
                "the matrix was given with unsorted rows, and they have since been sorted in "
                f"place, so its data is in another order; {REMEDY}"
            )
        if not code and self.ambiguous:
            raise ArgumentError(
                f"{self.ambiguous} was given with unsorted rows or duplicates, which SciPy, CuPy "
                f"and gpushim rearrange, so the order of values alone is ambiguous; {REMEDY}, or "
                'order="given" for values in the order in which the present matrix was given'
            )
        return code

    def _was_sorted(self) -> bool:
        if self.row is None:
            return False
        source = self.source() if self.source else None
        return self.row.is_sorted_in(self.row.indices) or (
            source is not None and self.row.is_sorted_in(source.indices)
        )


def _on_host(array: Any) -> NDArray[Any]:
    return np.asarray(array if isinstance(array, np.ndarray) else array.get())
