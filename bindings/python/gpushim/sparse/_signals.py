"""Holds Python's signal handlers back during a collective call.

A handler may raise between any two instructions. In the middle of a message, that would leave the
other ranks waiting, or repeat a step. So handlers run only where every rank can be told.
"""

from __future__ import annotations

# The public module wraps each answer in an enum, which would take most of a small call's time.
import _signal as signal  # type: ignore[import-not-found]
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from types import FrameType

_NUMBERS = list(signal.valid_signals())

# These are the main thread's, since no other runs handlers.
_holding = False
_pending: dict[int, Callable[[], object]] = {}
_replaced: set[int] = set()


@dataclass(frozen=True)
class _StandIn:
    handler: Callable[[int, FrameType | None], object]

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if _holding:
            _pending[number] = partial(self.handler, number, frame)
        else:
            self.handler(number, frame)


def _raise(error: BaseException) -> None:
    raise error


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
        try:
            _replace_handlers()
        except BaseException as error:  # from a handler that was still in place
            _pending[0] = partial(_raise, error)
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
    try:
        _pending.pop(next(iter(_pending)))()
    finally:
        if _holding:  # a handler may install another
            _replace_handlers()
        handle_signals()
