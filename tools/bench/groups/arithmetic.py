"""Operators, formulas and sums of large arrays that are on the GPU already, and one on the CPU."""

import math
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gpushim as gs
from harness import Comparison, Contender, Row, Target, compare, interleave
from rig import find_gpu, find_ordinal, import_cupy, import_torch, read_cases, read_output

CUBE = (512, 512, 512)
UNEVEN = (401, 419, 443)
BATCH = 10
FORMULA = "a*b + 2*c - sqrt(a)"


@dataclass(frozen=True)
class Case:
    """`arrange` makes the operands from dense arrays, in any library that indexes as NumPy does."""

    name: str
    shape: tuple[int, ...] = CUBE
    dtype: str = "float32"
    arrange: Callable[..., Sequence[Any]] = lambda *arrays: arrays


@dataclass(frozen=True)
class Operands:
    host: Sequence[Any]
    ours: Sequence[Any]
    cupy: Sequence[Any]
    torch: Sequence[Any]


PLAIN = [Case("512³ float32")]
VARIED = [
    Case("401 x 419 x 443", UNEVEN),
    Case("4 million", (161, 157, 163)),
    Case("float64", UNEVEN, "float64"),
    Case("float16", UNEVEN, "float16"),
    Case("cropped", UNEVEN, arrange=lambda *arrays: [x[1:-1, 1:-1, 1:-1] for x in arrays]),
    Case("every other", UNEVEN, arrange=lambda *arrays: [x[..., ::2] for x in arrays]),
    Case("b is a row", UNEVEN, arrange=lambda a, b, *c: (a, b[0, 0], *c)),
    Case("b is a column", UNEVEN, arrange=lambda a, b, *c: (a, b[..., :1], *c)),
    Case("b is transposed", (8191, 8191), arrange=lambda a, b, *c: (a, b.T, *c)),
]
INTEGERS = [Case("uint8", UNEVEN, "uint8"), Case("int32", UNEVEN, "int32")]
CASTS = [
    ("uint8", "float32"),
    ("int16", "float32"),
    ("float64", "float32"),
    ("float32", "float16"),
    ("float32", "int32"),
    ("float32", "uint8"),
]
SUMMED = [
    Case("401 x 419 x 443", UNEVEN),
    Case("float64", UNEVEN, "float64"),
    Case("uint8", UNEVEN, "uint8"),
    Case("20 million x 3", (20_000_003, 3)),
    Case("3 x 20 million", (3, 20_000_003)),
]


@cache
def make_values(seed: int) -> NDArray[np.float32]:
    """Every type holds these, and the sum of two."""
    return np.random.default_rng(seed).random(math.prod(CUBE), np.float32) * 100


def make_operands(case: Case, count: int) -> Operands:
    gpu, cupy, torch = find_gpu(), import_cupy(), import_torch()
    dense = [
        make_values(seed)[: math.prod(case.shape)]
        .reshape(case.shape)
        .astype(case.dtype, copy=False)
        for seed in range(count)
    ]
    theirs = case.arrange(*map(cupy.asarray, dense))
    ours = case.arrange(*map(gpu.upload, dense))
    return Operands(case.arrange(*dense), ours, theirs, [torch.from_dlpack(x) for x in theirs])


def thin_out(array: Any) -> Any:
    """Keeps the last element of each axis, and every seventh before it."""
    return array[tuple(slice((extent - 1) % 7, None, 7) for extent in array.shape)]


def download(result: Any) -> Any:
    if isinstance(result, gs.Buffer):
        return result.download()
    return result.cpu().numpy() if hasattr(result, "cpu") else result.get()


def race(
    case: str,
    runs: dict[str, Callable[[], Any]],
    is_right: Callable[[Any], bool],
    fetch: Callable[[Any], Any] = download,
) -> Comparison:
    contenders = [Contender(name, run, find_gpu().synchronize, fetch) for name, run in runs.items()]
    return replace(compare(*contenders, is_right=is_right, batch=BATCH), case=case)


def race_elementwise(
    case: str, runs: dict[str, Callable[[], Any]], host: Sequence[Any], model: Callable[..., Any]
) -> Comparison:
    """`model` is NumPy's way. A peer may round less often, and terms may cancel."""
    expected = model(*map(thin_out, np.broadcast_arrays(*host)))
    error = 4 * np.spacing(expected.max()) if expected.dtype.kind == "f" else 0

    def is_right(result: Any) -> bool:
        is_alike = (result.shape, result.dtype) == (expected.shape, expected.dtype)
        return is_alike and np.allclose(result, expected, rtol=0, atol=float(error))

    return race(case, runs, is_right, lambda result: download(thin_out(result)))


def race_sums(case: str, runs: dict[str, Callable[[], Any]], expected: Any) -> Comparison:
    """The peers add float32 up in float32."""

    def is_right(result: Any) -> bool:
        return result.shape == expected.shape and np.allclose(result, expected, rtol=1e-3, atol=0)

    return race(case, runs, is_right)


def add(case: Case) -> Comparison:
    x = make_operands(case, 2)
    runs = {"gpushim": lambda: x.ours[0] + x.ours[1], "PyTorch": lambda: x.torch[0] + x.torch[1]}
    return race_elementwise(case.name, runs, x.host, np.add)


def cast(shape: tuple[int, ...], types: tuple[str, str]) -> Comparison:
    source, target = types
    x = make_operands(Case(source, shape, source), 1)
    runs: dict[str, Callable[[], Any]] = {
        "gpushim": partial(x.ours[0].astype, target),
        "PyTorch": partial(x.torch[0].to, getattr(import_torch(), target)),
    }
    return race_elementwise(f"{source} to {target}", runs, x.host, lambda a: a.astype(target))


def by_operators(library: Any, a: Any, b: Any, c: Any) -> Any:
    return a * b + 2 * c - library.sqrt(a)


def fuse(peer: str, case: Case) -> Comparison:
    x = make_operands(case, 3)
    a, b, c = x.ours
    runs: dict[str, Callable[[], Any]] = {"gpushim": partial(gs.evaluate, FORMULA, a=a, b=b, c=c)}
    if peer == "PyTorch":
        runs[peer] = partial(by_operators, import_torch(), *x.torch)
    else:
        body = "y = a * b + T(2) * c - sqrt(a)"
        runs[peer] = partial(import_cupy().ElementwiseKernel("T a, T b, T c", "T y", body), *x.cupy)
    return race_elementwise(case.name, runs, x.host, partial(by_operators, np))


def sum_squares(case: Case) -> Comparison:
    x = make_operands(case, 2)
    runs = {
        "gpushim": lambda: gs.evaluate("sum((a - b) ** 2)", a=x.ours[0], b=x.ours[1]),
        "PyTorch": lambda: ((x.torch[0] - x.torch[1]) ** 2).sum(),
    }
    return race_sums(case.name, runs, np.square(x.host[0] - x.host[1]).sum(dtype=np.float64))


def sum_each_way(case: Case) -> list[Comparison]:
    x, cases = make_operands(case, 1), []
    for axis in None, *range(len(case.shape)):
        axes = () if axis is None else (axis,)
        libraries = {"gpushim": x.ours[0], "CuPy": x.cupy[0], "PyTorch": x.torch[0]}
        runs: dict[str, Callable[[], Any]] = {
            name: partial(array.sum, *axes) for name, array in libraries.items()
        }
        name = f"{case.name}, {'all' if axis is None else f'axis {axis}'}"
        cases.append(race_sums(name, runs, x.host[0].sum(axis, np.float64)))
    return cases


FIRST_ADDITION = """
import time, numpy as np
{start}
host = np.arange(1000, dtype=np.float32)
a, b = upload(host), upload(2 * host)
wait()
start = time.perf_counter()
c = a + b
wait()
print(time.perf_counter() - start)
assert np.array_equal(download(c), 3 * host)
"""


def time_first_addition(start: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        caches = [f"{name}={empty}" for name in ("CUPY_CACHE_DIR", "GPUSHIM_CACHE_DIR")]
        script = FIRST_ADDITION.format(start=start)
        return float(read_output("env", *caches, sys.executable, "-c", script))


def add_in_a_new_process() -> Comparison:
    import_cupy()
    starts = {
        "gpushim": "import gpushim as gs; dev = gs.device(); "
        "upload, download, wait = dev.upload, gs.Buffer.download, dev.synchronize",
        "CuPy": f"import cupy; dev = cupy.cuda.Device({find_ordinal()}); dev.use(); "
        "upload, download, wait = cupy.asarray, cupy.asnumpy, dev.synchronize",
    }
    samplers = {name: partial(time_first_addition, start) for name, start in starts.items()}
    ours, theirs = interleave(samplers, rounds=3)
    return Comparison(ours, [theirs])


def fuse_on_two_cores() -> list[Comparison]:
    script = Path(__file__).parents[1] / "cpu_formula.py"
    return read_cases("env", "GPUSHIM_THREADS=2", sys.executable, script)


def row(
    work: str, factor: float, measure: Callable[[Any], Comparison], cases: Sequence[Any]
) -> Row:
    return Row(work, Target(factor), lambda: [measure(case) for case in cases])


AGAIN = "the same, in other shapes, layouts and types"
ROWS = [
    row("a + b, 512³ float32", 0.95, add, PLAIN),
    row(AGAIN, 0.95, add, VARIED + INTEGERS),
    row("astype float64, 512³ float32", 0.95, partial(cast, CUBE), [("float32", "float64")]),
    row("other casts, 401 x 419 x 443", 0.95, partial(cast, UNEVEN), CASTS),
    row(f"`{FORMULA}`, 512³ float32", 2.8, partial(fuse, "PyTorch"), PLAIN),
    row("the same, beside a compiled kernel", 1.1, partial(fuse, "ElementwiseKernel"), PLAIN),
    row(AGAIN, 1.1, partial(fuse, "ElementwiseKernel"), VARIED),
    row("`sum((a - b) ** 2)`, 512³ float32", 2.5, sum_squares, PLAIN),
    # That sum is beyond float16.
    row(AGAIN, 2.5, sum_squares, [case for case in VARIED if case.dtype != "float16"]),
    Row("sum of 512³ float32, and along each axis", Target(0.95), partial(sum_each_way, *PLAIN)),
    Row(
        "the same, in other shapes and types",
        Target(0.95),
        lambda: [each for case in SUMMED for each in sum_each_way(case)],
    ),
    Row("first a + b of a new process, cold cache", Target(10), add_in_a_new_process),
    Row("`a*b + 2*c - d` on two CPU threads", Target(2), fuse_on_two_cores),
]
