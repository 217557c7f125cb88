"""The methods that a Buffer has in common with NumPy's arrays, and that compute something."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, SupportsIndex

from ._dtypes import as_dtype
from ._errors import ArgumentError
from ._formula_text import NAMES, cast_text, clip_formula, reduction_text
from ._operators import Operators

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike

    from ._formula_text import Axes
    from ._stream import StreamLike


class Methods(Operators):
    """The part of Buffer that NumPy's functions, such as np.sum, call."""

    __slots__ = ()

    _dtype: np.dtype[Any]

    def astype(self, dtype: DTypeLike, *, copy: bool = True, stream: StreamLike = None) -> Any:
        """Gives the elements as another type, in a new Buffer, with C's casts as NumPy has.

        With `copy=False`, a Buffer that has the type already is given as it is.
        """
        if not copy and as_dtype(dtype) == self._dtype:
            return self
        return self._device._compute(cast_text(dtype), (self,), None, stream)

    def conj(self, *, stream: StreamLike = None) -> Any:
        """Gives the complex conjugates in a new Buffer, which for other types is a copy."""
        text = b"conj(a)" if self._dtype.kind == "c" else b"a"
        return self._device._compute(text, (self,), None, stream)

    def conjugate(self, *, stream: StreamLike = None) -> Any:
        """The same as `conj`."""
        return self.conj(stream=stream)

    def round(
        self, decimals: SupportsIndex = 0, out: object = None, *, stream: StreamLike = None
    ) -> Any:
        """Rounds to so many decimals, which may be negative, and halves to the even neighbour."""
        places, name = operator.index(decimals), self._dtype.name.encode()
        if places == 0 or (places > 0 and self._dtype.kind in "iu"):
            return self._device._compute(b"round(a)", (self,), out, stream)
        text = b"rint(a * b) / b" if places > 0 else b"rint(a / b) * b"
        operands = self, float(f"1e{abs(places)}")
        return self._device._compute(b"%s(%s)" % (name, text), operands, out, stream)

    def clip(
        self,
        min: object = None,
        max: object = None,
        out: object = None,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """Limits the elements to a range, either end of which may be None."""
        return self._device._compute(*clip_formula(self, min, max), out, stream)

    def sum(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: object = None,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.sum`."""
        text = reduction_text(b"sum", axis, keepdims, dtype)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def prod(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: object = None,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.prod`."""
        text = reduction_text(b"prod", axis, keepdims, dtype)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def mean(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: object = None,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.mean`."""
        text = reduction_text(b"mean", axis, keepdims, dtype)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def var(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: object = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.var`."""
        text = reduction_text(b"var", axis, keepdims, dtype, ddof)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def std(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: object = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.std`."""
        text = reduction_text(b"std", axis, keepdims, dtype, ddof)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def min(
        self,
        axis: Axes = None,
        out: object = None,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.min`."""
        text = reduction_text(b"min", axis, keepdims)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def max(
        self,
        axis: Axes = None,
        out: object = None,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.max`."""
        text = reduction_text(b"max", axis, keepdims)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def any(
        self,
        axis: Axes = None,
        out: object = None,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.any`."""
        text = reduction_text(b"any", axis, keepdims)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def all(
        self,
        axis: Axes = None,
        out: object = None,
        keepdims: bool = False,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.all`."""
        text = reduction_text(b"all", axis, keepdims)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def argmin(
        self,
        axis: SupportsIndex | None = None,
        out: object = None,
        *,
        keepdims: bool = False,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.argmin`."""
        text = reduction_text(b"argmin", axis, keepdims)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    def argmax(
        self,
        axis: SupportsIndex | None = None,
        out: object = None,
        *,
        keepdims: bool = False,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.argmax`."""
        text = reduction_text(b"argmax", axis, keepdims)
        return self._device._compute(text, (self,), out, stream, NAMES, True)

    # The modules that these call import this one.

    def cumsum(
        self,
        axis: int | None = None,
        dtype: DTypeLike | None = None,
        out: object = None,
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.cumsum`. With `dtype`, the elements are cast to it, and added up in it."""
        from ._running_sums import cumsum

        if dtype is None:
            return cumsum(self, out, axis=axis, stream=stream)
        sums = cumsum(self.astype(dtype, copy=False, stream=stream), axis=axis, stream=stream)
        if out is None:
            return sums.astype(dtype, copy=False, stream=stream)
        return self._device._compute(cast_text(dtype), (sums,), out, stream, NAMES, True)

    def argsort(
        self,
        axis: int | None = -1,
        kind: str | None = None,
        order: None = None,
        *,
        stable: bool | None = None,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.argsort`, which is stable, and so serves for every `kind`."""
        from ._sorting import argsort

        if order is not None:
            raise ArgumentError("a Buffer has no fields, so order must be None")
        return argsort(self, axis=axis, stream=stream)

    def take(
        self,
        indices: object,
        axis: int | None = None,
        out: object = None,
        mode: str = "raise",
        *,
        stream: StreamLike = None,
    ) -> Any:
        """As `gpushim.take`."""
        from ._selecting import take

        if mode != "raise":
            raise ArgumentError(f'mode must be "raise", not {mode!r}; clip the indices, or use %')
        return take(self, indices, axis, out, stream=stream)
