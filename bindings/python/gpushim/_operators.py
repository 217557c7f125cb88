"""A Buffer's operators. Each is a formula, and runs when it is written."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from ._errors import ArgumentTypeError
from ._resource import DeviceObject
from ._ufuncs import apply_ufunc

if TYPE_CHECKING:
    from ._buffer import Buffer

_Unary: TypeAlias = Callable[["Operators"], "Buffer"]
_Binary: TypeAlias = Callable[["Operators", Any], "Buffer"]

_PROTOCOLS = "__array__", "__dlpack__", "__cuda_array_interface__"


def _is_data(other: object) -> bool:
    # An instance's property may raise, which is for the import to report.
    own = getattr(other, "__dict__", ()) if not isinstance(other, type) else ()
    return isinstance(other, (numbers.Number, list, tuple, range)) or any(
        hasattr(type(other), name) or name in own for name in _PROTOCOLS
    )


def _asks_to_answer(other: object) -> bool:
    """NumPy's convention. Left to itself, another operand would answer on the CPU device only."""
    return getattr(type(other), "__array_ufunc__", True) is None and not _is_data(other)


def _unary(text: bytes) -> _Unary:
    def apply(self: Operators) -> Any:
        return self._device._compute(text, (self,))

    return apply


def _binary(symbol: bytes) -> tuple[_Binary, _Binary, _Binary]:
    text = b"a %s b" % symbol

    def forward(self: Operators, other: object) -> Any:
        if not isinstance(other, _USUAL) and _asks_to_answer(other):
            return NotImplemented
        return self._device._compute(text, (self, other))

    def reflected(self: Operators, other: object) -> Any:
        return self._device._compute(text, (other, self))

    def in_place(self: Operators, other: object) -> Any:
        return self._device._compute(text, (self, other), self)

    return forward, reflected, in_place


def _comparison(symbol: bytes) -> _Binary:
    text = b"a %s b" % symbol

    def compare(self: Operators, other: object) -> Any:
        if not (isinstance(other, _USUAL) or _is_data(other)):
            return NotImplemented  # so that a Buffer is unequal to None, or to a string
        return self._device._compute(text, (self, other))

    return compare


class Operators(DeviceObject):
    """The part of Buffer that Python's operators and NumPy's ufuncs reach."""

    __slots__ = ()

    __add__, __radd__, __iadd__ = _binary(b"+")
    __sub__, __rsub__, __isub__ = _binary(b"-")
    __mul__, __rmul__, __imul__ = _binary(b"*")
    __truediv__, __rtruediv__, __itruediv__ = _binary(b"/")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _binary(b"//")
    __mod__, __rmod__, __imod__ = _binary(b"%")
    __pow__, __rpow__, __ipow__ = _binary(b"**")
    __lshift__, __rlshift__, __ilshift__ = _binary(b"<<")
    __rshift__, __rrshift__, __irshift__ = _binary(b">>")
    __and__, __rand__, __iand__ = _binary(b"&")
    __or__, __ror__, __ior__ = _binary(b"|")
    __xor__, __rxor__, __ixor__ = _binary(b"^")

    __neg__ = _unary(b"-a")
    __pos__ = _unary(b"+a")
    __invert__ = _unary(b"~a")
    __abs__ = _unary(b"abs(a)")

    __lt__ = _comparison(b"<")
    __le__ = _comparison(b"<=")
    __gt__ = _comparison(b">")
    __ge__ = _comparison(b">=")
    __eq__ = _comparison(b"==")  # type: ignore[assignment]
    __ne__ = _comparison(b"!=")  # type: ignore[assignment]
    __hash__ = DeviceObject.__hash__

    def __divmod__(self, other: object) -> tuple[Buffer, Buffer]:
        return self // other, self % other

    def __rdivmod__(self, other: object) -> tuple[Buffer, Buffer]:
        return self.__rfloordiv__(other), self.__rmod__(other)

    def __matmul__(self, other: object) -> NoReturn:
        raise ArgumentTypeError(
            "a Buffer has no matrix product; use gs.dot, or lend it to CuPy or PyTorch"
        )

    __rmatmul__ = __matmul__

    def __contains__(self, value: object) -> bool:
        equal: Any = self == value
        return equal is not False and bool(equal.any())

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return apply_ufunc(self._device, ufunc, method, inputs, options)


_USUAL = Operators, float, int
