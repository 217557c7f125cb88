"""Shapes, strides and NumPy's basic indexing. Nothing here touches data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache
from math import prod
from operator import index
from typing import Any, SupportsIndex

from ._errors import ArgumentError, ArgumentTypeError, IndexingError
from ._raw import GSH_MAX_NDIM

Shape = tuple[int, ...]
ShapeLike = SupportsIndex | Sequence[SupportsIndex]

# ctypes wraps a larger integer around without a word, so C would never see that it was too large.
INT64_MAX = 2**63 - 1


def as_integers(given: Any, what: str) -> Shape:
    """Reads an integer, or a sequence of them, that C can take as int64_t."""
    try:
        if isinstance(given, (Mapping, Set)):  # which would give its keys, or any order
            raise TypeError
        many = isinstance(given, Iterable) and getattr(given, "ndim", None) != 0
        values = tuple(map(index, given)) if many else (index(given),)
    except TypeError:
        raise ArgumentTypeError(f"{what} must be made of integers, not {given!r}") from None
    for value in values:
        if abs(value) > INT64_MAX:
            shown = values if many else value
            raise ArgumentError(f"{what} {shown} overflows 64 bits", "GSH_OUT_OF_RANGE")
    return values


def as_integer(given: Any, what: str) -> int:
    """Reads one integer that C can take as int64_t."""
    try:
        return as_integers(index(given), what)[0]
    except TypeError:
        raise ArgumentTypeError(f"{what} must be an integer, not {given!r}") from None


def as_shape(given: ShapeLike) -> Shape:
    # Every allocation comes through here, so plain integers take a short cut.
    plain = (given,) if type(given) is int else given
    if type(plain) is tuple and len(plain) <= GSH_MAX_NDIM:
        for extent in plain:
            if type(extent) is not int or not 0 <= extent <= INT64_MAX:
                break
        else:
            return plain
    shape = as_integers(given, "shape")
    check_ndim(len(shape))
    if shape and min(shape) < 0:
        raise ArgumentError(f"shape {shape} has a negative extent")
    return shape


def broadcast_strides(shape: Shape, strides: Shape, target: Shape) -> Shape:
    """Lays a value over `target` as NumPy's stores do, which drop leading axes of length one."""
    missing = len(target) - len(shape)
    axes = [(1, 0)] * missing + list(zip(shape, strides, strict=True))
    dropped, kept = axes[: len(axes) - len(target)], axes[len(axes) - len(target) :]
    if any(n != 1 for n, _ in dropped) or any(
        n not in (1, wanted) for (n, _), wanted in zip(kept, target, strict=True)
    ):
        raise ArgumentError(f"cannot broadcast shape {shape} to {target}", "GSH_SHAPE_MISMATCH")
    return tuple(0 if n == 1 else stride for n, stride in kept)


def check_ndim(ndim: int) -> None:
    if ndim > GSH_MAX_NDIM:
        raise ArgumentError(f"got {ndim} axes, but at most {GSH_MAX_NDIM} are supported")


@lru_cache(maxsize=1024)
def dense_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple(itemsize * prod(shape[axis + 1 :]) for axis in range(len(shape)))


def is_dense(shape: Shape, strides: Shape, itemsize: int) -> bool:
    """Tells whether a layout is C-contiguous. Axes of length one have no say."""
    axes = zip(shape, strides, dense_strides(shape, itemsize), strict=True)
    return 0 in shape or all(extent == 1 or stride == dense for extent, stride, dense in axes)


def byte_range(shape: Shape, strides: Shape, itemsize: int) -> tuple[int, int]:
    """Gives the bytes that a non-empty layout spans, counted from the element at index 0."""
    reaches = [(extent - 1) * stride for extent, stride in zip(shape, strides, strict=True)]
    return sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0) + itemsize


def resolve_reshape(old: Shape, given: object) -> Shape:
    """Works out an extent of -1, and checks that the count of elements stays the same."""
    asked = new = as_integers(given, "shape")
    if new.count(-1) == 1 and (known := -prod(new)) > 0:
        new = tuple(prod(old) // known if extent == -1 else extent for extent in new)
    if prod(new) != prod(old):
        raise ArgumentError(f"cannot reshape {old} to {asked}", "GSH_SHAPE_MISMATCH")
    return as_shape(new)


def reshaped_strides(shape: Shape, strides: Shape, new: Shape, itemsize: int) -> Shape | None:
    """Gives strides that visit the same elements in the same order in shape `new`, if any do."""
    if is_dense(shape, strides, itemsize):
        return dense_strides(new, itemsize)
    # A run is a group of axes that steps evenly, as (length, stride). The fastest comes last.
    runs: list[tuple[int, int]] = []
    for extent, stride in zip(shape, strides, strict=True):
        if runs and runs[-1][1] == extent * stride:
            runs[-1] = runs[-1][0] * extent, stride
        elif extent != 1:
            runs.append((extent, stride))
    result = []
    left, step = runs.pop()
    for extent in reversed(new):
        if left == 1 and runs:
            left, step = runs.pop()
        if left % extent:
            return None
        result.append(step)
        left, step = left // extent, step * extent
    return tuple(reversed(result))


def retyped(shape: Shape, strides: Shape, old_size: int, new_size: int) -> tuple[Shape, Shape]:
    """Gives the layout of the same bytes in elements of another size."""
    if new_size == old_size:
        return shape, strides
    dense_rows = bool(shape) and (0 in shape or shape[-1] == 1 or strides[-1] == old_size)
    if not dense_rows or shape[-1] * old_size % new_size:
        raise ArgumentError(
            f"shape {shape} with strides {strides} has no view in elements of {new_size} bytes: "
            "the last axis must be dense, and hold a whole number of them",
            "GSH_SHAPE_MISMATCH",
        )
    return (*shape[:-1], shape[-1] * old_size // new_size), (*strides[:-1], new_size)


def apply_index(shape: Shape, strides: Shape, key: object) -> tuple[Shape, Shape, int]:
    """Gives the shape, strides and byte offset of `a[key]`."""
    items = key if isinstance(key, tuple) else (key,)
    extents: Shape = ()
    steps: Shape = ()
    axis = offset = 0
    for item in items:
        if item is None or item is Ellipsis:
            return _apply_unnumbered(shape, strides, items)
        try:
            extent, stride = shape[axis], strides[axis]
        except IndexError:
            raise _too_many(items, len(shape)) from None
        if type(item) is slice:
            try:
                start, stop, step = item.indices(extent)
            except TypeError:
                raise ArgumentTypeError(f"a slice must be made of integers, not {item}") from None
            except ValueError:
                raise ArgumentError("a slice's step cannot be zero") from None
            count = -((start - stop) // step)
            extents += (count if count > 0 else 0,)
            steps += (stride * step if count > 1 else stride,)
            offset += start * stride
        elif type(item) is int and 0 <= item < extent:
            offset += item * stride
        else:
            offset += _position(item, axis, extent) * stride
        axis += 1
    return extents + shape[axis:], steps + strides[axis:], offset


def _apply_unnumbered(
    shape: Shape, strides: Shape, items: tuple[object, ...]
) -> tuple[Shape, Shape, int]:
    """Spells out an ellipsis as slices, and puts in the new axes that None asks for."""
    if sum(item is Ellipsis for item in items) > 1:
        raise IndexingError("an index can hold only one ellipsis", "GSH_INVALID_ARGUMENT")
    spare = len(shape) - _count_indices(items)
    if spare < 0:
        raise _too_many(items, len(shape))
    spelt = [x for item in items for x in ([slice(None)] * spare if item is Ellipsis else [item])]
    extents, steps, offset = apply_index(shape, strides, tuple(x for x in spelt if x is not None))
    for at, item in enumerate(x for x in spelt if x is None or type(x) is slice):
        if item is None:
            extents, steps = (*extents[:at], 1, *extents[at:]), (*steps[:at], 0, *steps[at:])
    check_ndim(len(extents))
    return extents, steps, offset


def _count_indices(items: tuple[object, ...]) -> int:
    return sum(item is not None and item is not Ellipsis for item in items)


def _too_many(items: tuple[object, ...], ndim: int) -> IndexingError:
    return IndexingError(f"got {_count_indices(items)} indices for {ndim} axes")


def _position(item: Any, axis: int, extent: int) -> int:
    try:
        # NumPy reads a bool as a mask, not as 0 or 1.
        is_mask = isinstance(item, bool) or getattr(item, "dtype", None) == "bool"
        position = None if is_mask else index(item)
    except TypeError:
        position = None
    if position is None:
        raise IndexingError(
            f"an index must be an integer, a slice, ... or None, not {type(item).__name__}; "
            "a Buffer of bools or integers may be the whole index, and take() picks along any axis",
            "GSH_INVALID_ARGUMENT",
        )
    if not -extent <= position < extent:
        raise IndexingError(f"index {position} is out of bounds for axis {axis} of length {extent}")
    return position % extent
