"""The operands of arithmetic in many shapes, layouts and types, and the checks of its results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness import Call
from racing import CUBE, SMALL, UNEVEN, Data, race
from results import Comparison
from rig import find_gpu, import_cupy


@dataclass(frozen=True)
class Case:
    """`arrange` makes the operands from dense arrays, in any library that indexes as NumPy does."""

    data: Data
    layout: str = ""
    arrange: Callable[..., Sequence[Any]] = lambda *arrays: arrays

    @property
    def name(self) -> str:
        return self.layout or self.data.name


@dataclass(frozen=True)
class Operands:
    host: Sequence[Any]
    ours: Sequence[Any]
    cupy: Sequence[Any]


def typed(dtype: str) -> Case:
    return Case(Data(UNEVEN.shape, dtype))


VARIED = [
    *map(Case, [CUBE, UNEVEN, SMALL]),
    *map(typed, ["float64", "float16"]),
    Case(UNEVEN, "cropped", lambda *arrays: [x[1:-1, 1:-1, 1:-1] for x in arrays]),
    Case(UNEVEN, "every other", lambda *arrays: [x[..., ::2] for x in arrays]),
    Case(UNEVEN, "b is a row", lambda a, b, *c: (a, b[0, 0], *c)),
    Case(UNEVEN, "b is a column", lambda a, b, *c: (a, b[..., :1], *c)),
    Case(Data((8191, 8191)), "b is transposed", lambda a, b, *c: (a, b.T, *c)),
]


def make_operands(case: Case, count: int) -> Operands:
    """Every type holds these values, and the sum of two."""
    gpu, cupy = find_gpu(), import_cupy()
    dense = [case.data.make(seed, top=100) for seed in range(count)]
    ours, theirs = (case.arrange(*map(upload, dense)) for upload in (gpu.upload, cupy.asarray))
    return Operands(case.arrange(*dense), ours, theirs)


def thin_out(array: Any) -> Any:
    """Keeps the last element of each axis, and every seventh before it."""
    return array[tuple(slice((extent - 1) % 7, None, 7) for extent in array.shape)]


def race_elementwise(
    case: str, runs: dict[str, Call], host: Sequence[Any], model: Callable[..., Any]
) -> Comparison:
    """`model` is NumPy's way. A peer may round less often, and terms may cancel."""
    expected = model(*map(thin_out, np.broadcast_arrays(*host)))
    error = 4 * np.spacing(expected.max()) if expected.dtype.kind == "f" else 0

    def is_right(result: Any) -> bool:
        is_alike = (result.shape, result.dtype) == (expected.shape, expected.dtype)
        return is_alike and np.allclose(result, expected, rtol=0, atol=float(error))

    return race(case, runs, is_right, thin_out)


def race_sums(case: str, runs: dict[str, Call], expected: Any) -> Comparison:
    """The peers add float32 up in float32."""

    def is_right(result: Any) -> bool:
        return result.shape == expected.shape and np.allclose(result, expected, rtol=1e-3, atol=0)

    return race(case, runs, is_right)
