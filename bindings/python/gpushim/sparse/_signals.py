"""Holds Python's signal handlers back during a collective call.

A handler may raise between any two instructions. In the middle of a message, that would leave the
other ranks waiting, or repeat a step. So handlers run only where every rank can be told.
"""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType

_NUMBERS = [int(number) for number in signal.valid_signals()]

# These are the main thread's, since no other runs handlers.
_holding = False
_pending: dict[int, tuple[_StandIn, FrameType | None]] = {}
_replaced: set[int] = set()


@dataclass(frozen=True)
class _StandIn:
    handler: Callable[[int, FrameType | None], object]

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if _holding:
            _pending[number] = self, frame
        else:
            self.handler(number, frame)


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _replace_handlers() -> None:
    for number in _NUMBERS:
        handler = signal.getsignal(number)
        if callable(handler) and not isinstance(handler, _StandIn):
            _replaced.add(number)
            signal.signal(number, _StandIn(handler))


def _restore_handlers() -> None:
    while _replaced:
        number = _replaced.pop()
        if isinstance(present := signal.getsignal(number), _StandIn):
            signal.signal(number, present.handler)


@contextmanager
def signals_held() -> Iterator[None]:
    global _holding
    if _holding or not _is_main_thread():
        yield
        return
    try:
        _holding = True
        _replace_handlers()
        yield
    finally:
        _holding = False
        try:
            _restore_handlers()
        finally:
            handle_signals()


def handle_signals() -> None:
    """Runs the handlers of the signals that have come."""
    if not _pending or not _is_main_thread():
        return
    number = next(iter(_pending))
    stand_in, frame = _pending.pop(number)
    try:
        stand_in.handler(number, frame)
    finally:
        if _holding:  # a handler may install another
            _replace_handlers()
        handle_signals()
