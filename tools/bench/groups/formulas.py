"""Formulas that gpushim fuses with no compiler, beside the peers' compiled kernels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gpushim as gs
from harness import Call, Row, lazily
from operands import VARIED, Case, make_operands, race_elementwise, race_sums
from racing import CUBE, each
from results import Comparison, Target
from rig import import_cupy, import_torch

FORMULA, SQUARES = "a*b + 2*c - sqrt(a)", "sum((a - b) ** 2)"
EAGER, KERNEL = "PyTorch's operators", "`ElementwiseKernel`"


def list_torch_ways(function: Callable[..., Any], arrays: Any) -> dict[str, Call]:
    def prepare(compiled: bool) -> Call:
        torch = import_torch()
        tensors = [torch.from_dlpack(array) for array in arrays]
        if not compiled:
            return partial(function, *tensors)
        # After a few shapes it would stop compiling, and fall back to its operators.
        torch.compiler.reset()
        return partial(torch.compile(function, dynamic=False, fullgraph=True), *tensors)

    return {EAGER: lazily(lambda: prepare(False)), "`torch.compile`": lazily(lambda: prepare(True))}


def of_tensors(a: Any, b: Any, c: Any) -> Any:
    return a * b + 2 * c - a.sqrt()


def squares_of_tensors(a: Any, b: Any) -> Any:
    return ((a - b) ** 2).sum()


def fuse(case: Case) -> Comparison:
    x = make_operands(case, 3)
    a, b, c = x.ours
    body = "y = a * b + T(2) * c - sqrt(a)"
    runs: dict[str, Call] = {
        "gpushim": partial(gs.evaluate, FORMULA, a=a, b=b, c=c),
        KERNEL: partial(import_cupy().ElementwiseKernel("T a, T b, T c", "T y", body), *x.cupy),
        **list_torch_ways(of_tensors, x.cupy),
    }
    return race_elementwise(case.name, runs, x.host, lambda a, b, c: a * b + 2 * c - np.sqrt(a))


def sum_squares(case: Case) -> Comparison:
    x = make_operands(case, 2)
    runs: dict[str, Call] = {
        "gpushim": partial(gs.evaluate, SQUARES, a=x.ours[0], b=x.ours[1]),
        **list_torch_ways(squares_of_tensors, x.cupy),
    }
    return race_sums(case.name, runs, np.square(x.host[0] - x.host[1]).sum(dtype=np.float64))


TOPIC = "formulas, beside compiled kernels"
ROWS = [
    Row(
        f"`{FORMULA}`",
        each(fuse, VARIED),
        [Target(1.1, peer=KERNEL), Target(2.8, peer=EAGER, case=CUBE.name)],
        TOPIC,
    ),
    Row(
        f"`{SQUARES}`",
        # That sum is beyond float16.
        each(sum_squares, [case for case in VARIED if case.data.dtype != "float16"]),
        [Target(2.5, peer=EAGER)],
        TOPIC,
    ),
]
