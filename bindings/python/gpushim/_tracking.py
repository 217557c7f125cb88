"""What memory is alive, and which line made it."""

import ctypes
import os
from collections.abc import Callable
from dataclasses import dataclass
from sys import _getframe
from types import CodeType, FrameType
from typing import TypeVar

import numpy as np

from . import _raw as raw
from ._calls import Choices, c_text, check, read_handle, read_struct, read_text
from ._layout import INT64_MAX, as_integer

# The other kinds can be reported, but not asked of an allocation.
MEMORY = Choices("memory", without=("array", "imported", "registered"))

# NumPy's frames lie between the user's and ours in a call such as np.sum(buffer).
_INTERNAL = tuple(os.path.dirname(file) + os.sep for file in (__file__, np.__file__))

_REMEMBERED = 1024

PlanT = TypeVar("PlanT")


# Neither is a tuple, which could never gain a field once programs had unpacked it.
@dataclass(frozen=True)
class MemoryStats:
    """A device's totals. Views add nothing to them."""

    live_bytes: int
    live_count: int
    peak_bytes: int
    pooled_bytes: int


@dataclass(frozen=True)
class Allocation:
    """One live allocation. `kind` is "pooled", "plain", "pinned" or "array"."""

    nbytes: int
    kind: str
    label: str
    site: str


def count_handles() -> int:
    """Counts the open objects of the whole process, apart from devices and default streams."""
    return raw.gsh_library_count_handles()


def memory_stats(device: int) -> MemoryStats:
    stats = read_struct(raw.gsh_memory_stats, raw.gsh_device_get_memory_stats, device)
    return MemoryStats(*(getattr(stats, name) for name in MemoryStats.__match_args__))


def allocations(device: int) -> list[Allocation]:
    count = ctypes.c_int64()
    snapshot = read_handle(raw.gsh_snapshot_create, device, count)
    try:
        return [_allocation(snapshot, index) for index in range(count.value)]
    finally:
        check(raw.gsh_snapshot_release(snapshot))


def _allocation(snapshot: int, index: int) -> Allocation:
    info = read_struct(raw.gsh_allocation_info, raw.gsh_snapshot_get_info, snapshot, index)
    return Allocation(
        info.nbytes,
        read_text(raw.gsh_memory_get_name, info.memory),
        read_text(raw.gsh_snapshot_get_label, snapshot, index),
        read_text(raw.gsh_snapshot_get_site, snapshot, index),
    )


def memory_limit(device: int) -> int | None:
    limit = read_struct(raw.gsh_memory_stats, raw.gsh_device_get_memory_stats, device).limit_bytes
    return None if limit == INT64_MAX else int(limit)


def set_memory_limit(device: int, nbytes: int | None) -> None:
    limit = as_integer(INT64_MAX if nbytes is None else nbytes, "memory_limit")
    check(raw.gsh_device_set_memory_limit(device, limit))


def _users_frame(frame: FrameType) -> FrameType:
    while frame.f_code.co_filename.startswith(_INTERNAL) and frame.f_back:
        frame = frame.f_back
    return frame


def caller() -> tuple[str, int]:
    """Gives the file and line of the nearest frame outside the package."""
    frame = _users_frame(_getframe(1))
    return frame.f_code.co_filename, frame.f_lineno


def site_text(site: tuple[str, int]) -> bytes | None:
    return c_text(f"{os.path.basename(site[0])}:{site[1]}", "site")


def by_site(make: Callable[..., PlanT]) -> Callable[[int, tuple[object, ...]], PlanT]:
    """Remembers what `make(site, *options)` gives, for each instruction of the user's that calls.

    The function that it gives takes the options, and before them how many of the package's frames
    at least lie above it. Finding a frame's line takes longer than a small call may.
    """
    # Each holds its code object, so that no other can take that id.
    plans: dict[object, tuple[PlanT, CodeType]] = {}

    def find(depth: int, options: tuple[object, ...]) -> PlanT:
        try:
            frame = _getframe(depth + 1)
            if known := plans.get((id(frame.f_code), frame.f_lasti, options)):
                return known[0]
        except (TypeError, ValueError):  # an option is no key, or no Python code has called
            return make(site_text(caller()), *options)
        frame = _users_frame(frame)
        key = id(frame.f_code), frame.f_lasti, options
        if (known := plans.get(key)) is None:
            if len(plans) >= _REMEMBERED:
                plans.clear()
            site = site_text((frame.f_code.co_filename, frame.f_lineno))
            plans[key] = known = make(site, *options), frame.f_code
        return known[0]

    return find
