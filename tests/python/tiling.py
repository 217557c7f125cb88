"""Work under a memory limit."""

from contextlib import contextmanager

MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"]


@contextmanager
def room_for(dev, nbytes):
    """Leaves just `nbytes` beside what is alive."""
    dev.memory_limit = dev.memory_stats().live_bytes + nbytes
    try:
        yield
    finally:
        dev.memory_limit = None
