"""Stand-ins for what a fork would leave locked, since a child has only the thread that forked."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


os.register_at_fork(after_in_child=_count_fork)


class ProcessLock:
    """`with lock.here():` takes a lock of this process's own."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def here(self) -> threading.Lock:
        return self._locks.setdefault(_forks, threading.Lock())


class cached_property(Generic[T]):
    """As that of functools, which holds a lock before Python 3.12. The first value found stays."""

    def __init__(self, find: Callable[[Any], T]) -> None:
        self._find, self.__doc__ = find, find.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return cast("T", self)
        return cast("T", vars(instance).setdefault(self._find.__name__, self._find(instance)))
