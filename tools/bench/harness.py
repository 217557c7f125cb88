"""What a row of the benchmark is, and how its contenders are checked and timed."""

import math
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from results import Comparison, Target, Timing

ROUNDS = 5

# A batch that lasts this long hides the cost of the wait at its end.
BATCH_SECONDS = 0.004

Call = Callable[[], Any]


class Unavailable(Exception):
    """This machine lacks the peer or the hardware that a row needs."""


class WrongResult(Exception):
    """A contender's result is wrong, so its time would mean nothing."""


@dataclass(frozen=True)
class Row:
    """The chart shows the rows that have a `topic`, which are those whose peer is a rival."""

    work: str
    measure: Callable[[], Comparison | list[Comparison]]
    targets: Sequence[Target] = ()
    topic: str = ""


@dataclass(frozen=True)
class Contender:
    """`run` queues the work, `wait` finishes it, and `fetch` brings run's result to the host."""

    name: str
    run: Call
    wait: Callable[[], object]
    fetch: Callable[[Any], Any] = lambda result: result


class Floor:
    """The right to time, which one process holds while the others are paused."""

    def __init__(self) -> None:
        self.ask: Callable[[bool], None] = lambda wanted: None
        self.depth = 0

    @contextmanager
    def held(self) -> Iterator[None]:
        if self.depth == 0:
            self.ask(True)
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
            if self.depth == 0:
                self.ask(False)


FLOOR = Floor()


def lazily(prepare: Callable[[], Call]) -> Call:
    """Puts off a peer's preparation until it is checked, so that a failure costs only that peer."""
    prepared = cache(prepare)
    return lambda: prepared()()


def interleave(samplers: Mapping[str, Callable[[], float]], rounds: int = ROUNDS) -> list[Timing]:
    """Takes samples in turn, after a warm-up, so that a drift in the machine hits all alike."""
    with FLOOR.held():
        for sample in samplers.values():
            sample()
        taken = [[sample() for sample in samplers.values()] for _ in range(rounds)]
    return [Timing(name, [each[i] for each in taken]) for i, name in enumerate(samplers)]


def time_batch(contender: Contender, batch: int) -> float:
    """Gives the seconds per run. The results are freed after the clock is read."""
    contender.wait()
    start = time.perf_counter()
    results = [contender.run() for _ in range(batch)]
    contender.wait()
    return (time.perf_counter() - start) / len(results)


def check(contender: Contender, is_right: Callable[[Any], bool]) -> None:
    if not is_right(contender.fetch(contender.run())):
        raise WrongResult(f"{contender.name} gave a wrong result")


def sift(
    peers: Sequence[Contender], is_right: Callable[[Any], bool]
) -> tuple[list[Contender], list[str]]:
    """Gives the peers that work, and a note on each of the others."""
    working, notes = [], []
    for peer in peers:
        try:
            check(peer, is_right)
            working.append(peer)
        except Unavailable as error:
            notes.append(f"{peer.name} {error}")
        except Exception as error:
            traceback.print_exc()
            notes.append(f"{peer.name} failed: {type(error).__name__}: {str(error)[:200]}")
    return working, notes


def compare(
    ours: Contender,
    *peers: Contender,
    is_right: Callable[[Any], bool],
    case: str = "",
    batch: int = 1,
    rounds: int = ROUNDS,
) -> Comparison:
    """Checks every contender's result, then times them, with up to `batch` runs in a sample."""

    def make_sampler(contender: Contender) -> Callable[[], float]:
        enough = math.ceil(BATCH_SECONDS / time_batch(contender, 1)) if batch > 1 else 1
        return partial(time_batch, contender, min(batch, enough))

    check(ours, is_right)
    working, notes = sift(peers, is_right)
    with FLOOR.held():
        first, *others = interleave(
            {each.name: make_sampler(each) for each in (ours, *working)}, rounds
        )
    return Comparison(first, others, case, notes)
