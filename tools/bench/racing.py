"""Random data, and races between calls whose results are arrays of any library."""

import math
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import gpushim as gs
from harness import ROUNDS, Call, Contender, compare, lazily
from results import Comparison
from rig import find_gpu, import_torch

Shape = tuple[int, ...]


@cache
def make_stock(seed: int, count: int) -> NDArray[np.float32]:
    return np.random.default_rng(seed).random(count, np.float32)


class Data(NamedTuple):
    shape: Shape
    dtype: str = "float32"

    @property
    def name(self) -> str:
        first, *rest = self.shape
        if rest and set(rest) == {first}:
            return f"{first}{'²³'[len(rest) - 1]} {self.dtype}"
        extents = "\N{MULTIPLICATION SIGN}".join(map(str, self.shape)) if rest else f"{first:,}"
        return f"{extents} {self.dtype}"

    def make(self, seed: int = 0, top: float | None = None) -> NDArray[Any]:
        """From 0 to `top`: by default 1, or an integer type's greatest. Do not write to it."""
        count = math.prod(self.shape)
        values = make_stock(seed, 1 << (count - 1).bit_length())[:count].reshape(self.shape)
        if top is None and np.dtype(self.dtype).kind != "f":
            top = np.iinfo(self.dtype).max
        return (values if top is None else values * np.float32(top)).astype(self.dtype, copy=False)


CUBE = Data((512, 512, 512))
UNEVEN = Data((401, 419, 443))
SMALL = Data((161, 157, 163))
IMAGE = Data((6007, 6011))


def download(result: Any) -> Any:
    if isinstance(result, np.ndarray | np.generic):
        return result
    if isinstance(result, gs.Buffer):
        return result.download()
    return result.cpu().numpy() if hasattr(result, "cpu") else result.get()


def with_torch(call: Callable[..., Any], *arrays: Any) -> Call:
    """Gives `call` PyTorch, and tensors over the memory of these CuPy arrays."""

    def prepare() -> Call:
        torch = import_torch()
        return partial(call, torch, *map(torch.from_dlpack, arrays))

    return lazily(prepare)


def empty_pools() -> None:
    """Three libraries, in several processes, would otherwise hoard the GPU's memory."""
    find_gpu().trim()
    if "cupy" in sys.modules:
        sys.modules["cupy"].get_default_memory_pool().free_all_blocks()
    if "torch" in sys.modules:
        sys.modules["torch"].cuda.empty_cache()


def race(
    case: str,
    runs: Mapping[str, Call],
    is_right: Callable[[Any], bool],
    pick: Callable[[Any], Any] = lambda result: result,
    batch: int = 10,
    rounds: int = ROUNDS,
) -> Comparison:
    """Times calls on the GPU, ours first. `is_right` gets what `pick` takes from each result."""
    wait = find_gpu().synchronize
    contenders = [
        Contender(name, run, wait, lambda result: download(pick(result)))
        for name, run in runs.items()
    ]
    timed = compare(*contenders, is_right=is_right, case=case, batch=batch, rounds=rounds)
    empty_pools()
    return timed


def each(measure: Callable[..., Comparison], cases: Any, *more: Any) -> Callable[[], Any]:
    """Makes a row's `measure` from that of one case."""
    return lambda: [measure(case, *more) for case in cases]
