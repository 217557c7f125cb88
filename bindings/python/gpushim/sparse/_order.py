"""Whether another library's `data` is still in the order in which a matrix was given."""

from __future__ import annotations

import weakref
from typing import Any, NamedTuple

from .._errors import ArgumentError


class GivenOrder(NamedTuple):
    """Values in another order would fit, and silently make another matrix."""

    format: str = "csr"
    unsorted: weakref.ref[Any] | None = None  # the source, if its rows were

    @staticmethod
    def of(source: Any, rows: Any, reordered: bool) -> GivenOrder:
        if rows is not source:
            return GivenOrder(getattr(source, "format", "another"))
        unsorted = reordered and not _is_sorted(source)
        return GivenOrder(unsorted=weakref.ref(source) if unsorted else None)

    def check(self) -> None:
        if self.format != "csr":
            raise ArgumentError(
                f"the matrix was given in {self.format} format, whose values are in another order; "
                "pass the whole new matrix, or start from its tocsr()"
            )
        # SciPy sorts a matrix in place in calls that only seem to read it, such as abs(A).
        source = self.unsorted() if self.unsorted else None
        if source is not None and _is_sorted(source):
            raise ArgumentError(
                "the matrix was given with unsorted rows, and they have since been sorted in "
                "place, so its data is in another order; pass the whole new matrix"
            )


def _is_sorted(rows: Any) -> bool:
    """The matrix's own flag goes stale when another that shares its arrays is sorted."""
    if not hasattr(rows, "has_sorted_indices"):
        return True
    fresh = type(rows)((rows.data, rows.indices, rows.indptr), shape=rows.shape)
    return bool(fresh.has_sorted_indices)
