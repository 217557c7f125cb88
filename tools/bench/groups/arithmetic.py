"""Operators, casts and sums of large arrays that are on the GPU already."""

from functools import partial

import numpy as np

from harness import Call, Row
from operands import VARIED, Case, make_operands, race_elementwise, race_sums, typed
from racing import CUBE, SMALL, UNEVEN, Data, each, with_torch
from results import Comparison, Target

CASTS = [
    ("float32", "float64"),
    ("uint8", "float32"),
    ("int16", "float32"),
    ("float64", "float32"),
    ("float32", "float16"),
    ("float32", "int32"),
    ("float32", "uint8"),
]
SUMMED = [
    *map(Case, [CUBE, UNEVEN, SMALL, Data((20_000_003, 3)), Data((3, 20_000_003))]),
    *map(typed, ["float64", "uint8"]),
]


def add(case: Case) -> Comparison:
    x = make_operands(case, 2)
    runs: dict[str, Call] = {
        "gpushim": lambda: x.ours[0] + x.ours[1],
        "CuPy": lambda: x.cupy[0] + x.cupy[1],
        "PyTorch": with_torch(lambda _, a, b: a + b, *x.cupy),
    }
    return race_elementwise(case.name, runs, x.host, np.add)


def cast(types: tuple[str, str]) -> Comparison:
    source, target = types
    x = make_operands(typed(source), 1)
    runs: dict[str, Call] = {
        "gpushim": partial(x.ours[0].astype, target),
        "CuPy": partial(x.cupy[0].astype, target),
        "PyTorch": with_torch(lambda torch, a: a.to(getattr(torch, target)), *x.cupy),
    }
    return race_elementwise(f"{source} to {target}", runs, x.host, lambda a: a.astype(target))


def sum_each_way(case: Case) -> list[Comparison]:
    x = make_operands(case, 1)

    def along(axis: int | None) -> Comparison:
        axes = () if axis is None else (axis,)
        runs: dict[str, Call] = {
            "gpushim": partial(x.ours[0].sum, *axes),
            "CuPy": partial(x.cupy[0].sum, *axes),
            "PyTorch": with_torch(lambda _, a: a.sum(*axes), *x.cupy),
        }
        name = f"{case.name}, {'all' if axis is None else f'axis {axis}'}"
        return race_sums(name, runs, x.host[0].sum(axis, np.float64))

    return [along(axis) for axis in (None, *range(len(case.data.shape)))]


ROWS = [
    Row(
        "`a + b`",
        each(add, [*VARIED, typed("uint8"), typed("int32")]),
        [Target(0.95, peer="PyTorch")],
        "arithmetic and casts",
    ),
    Row(
        f"`astype` of {UNEVEN.name.split()[0]}",
        each(cast, CASTS),
        [Target(0.95, peer="PyTorch")],
        "arithmetic and casts",
    ),
    Row(
        "a sum of all, and along each axis",
        lambda: [way for case in SUMMED for way in sum_each_way(case)],
        [Target(0.95)],
        "sums",
    ),
]
