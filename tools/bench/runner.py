"""Runs each group in a process of its own, several at a time if asked.

Making data, compiling and checking take longer than the timing does, and may overlap. While one
process times, the others are paused.
"""

import importlib
import multiprocessing
import os
import signal
import time
import traceback
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait

from groups import GROUPS
from harness import FLOOR, Row, Unavailable
from results import Outcome, Run

# What a paused process had queued on the GPU drains in this time, or else in the warm-up.
SETTLE_SECONDS = 0.01

# A process that has the floor for longer is taken to hang.
FLOOR_SECONDS = 150


def attempt(row: Row, blank: Outcome) -> Outcome:
    try:
        measured = row.measure()
    except Unavailable as error:
        return replace(blank, status="skipped", reason=str(error))
    except Exception as error:
        traceback.print_exc()
        return replace(blank, reason=f"{type(error).__name__}: {error}")
    cases = measured if isinstance(measured, list) else [measured]
    return replace(blank, status="measured", cases=cases)


def work(group: str, first: int, pipe: Connection) -> None:
    """Measures a group's rows from `first` on, up to a failure, which may spoil the GPU's context.
    Before each row it sends the outcome that stands if the process should die."""

    def ask(wanted: bool) -> None:
        pipe.send(wanted)
        pipe.recv()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Idle helper threads and processes of these would take cores from what is being timed.
    os.environ.update(
        OPENBLAS_NUM_THREADS="1", OMP_WAIT_POLICY="passive", TORCHINDUCTOR_COMPILE_THREADS="1"
    )
    if GROUPS[group].needs == "cpu":
        os.environ.update(GPUSHIM_DEVICE="cpu", GPUSHIM_THREADS="2")
    FLOOR.ask = ask
    rig = importlib.import_module("rig")
    rows = importlib.import_module(f"groups.{group.replace('-', '_')}").ROWS
    pipe.send(Run())
    for place, row in list(enumerate(rows))[first:]:
        blank = Outcome(group, place, row.work, "failed", row.targets, row.topic)
        pipe.send(blank)
        outcome = attempt(row, blank)
        pipe.send(Run(rig.describe_machine(), rig.list_versions(), [outcome]))
        if outcome.status == "failed":
            return


@dataclass
class Worker:
    process: multiprocessing.process.BaseProcess
    pending: Outcome | None

    def signal(self, number: int) -> None:
        if self.process.pid and self.process.is_alive():
            os.kill(self.process.pid, number)


class Pool:
    def __init__(self, groups: Sequence[str]) -> None:
        self.waiting = [(group, 0) for group in groups]
        self.workers: dict[Connection, Worker] = {}
        self.timing: Connection | None = None

    def start(self, group: str, first: int) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=work, args=(group, first, theirs))
        process.start()
        theirs.close()
        self.workers[ours] = Worker(process, Outcome(group, -1, "starting the group", "failed"))

    def give_floor(self, pipe: Connection | None) -> None:
        self.timing = pipe
        for other, worker in self.workers.items():
            worker.signal(signal.SIGCONT if pipe in (None, other) else signal.SIGSTOP)
        if pipe and len(self.workers) > 1:
            time.sleep(SETTLE_SECONDS)

    def end(self, pipe: Connection) -> Run:
        worker = self.workers.pop(pipe)
        worker.process.kill()
        worker.process.join()
        self.give_floor(None)
        if worker.pending is None:
            return Run()
        return Run(outcomes=[replace(worker.pending, reason="its process died or hung")])

    def listen(self) -> Run:
        """Deals with one message, and gives what it adds to the results."""
        if self.timing and not self.timing.poll(FLOOR_SECONDS):
            return self.end(self.timing)
        ready = [self.timing] if self.timing else wait(list(self.workers))
        pipe = next(each for each in self.workers if each in ready)
        try:
            message = pipe.recv()
            if isinstance(message, bool):
                self.give_floor(pipe if message else None)
                pipe.send(None)
                return Run()
        except (EOFError, OSError):
            return self.end(pipe)
        self.workers[pipe].pending = message if isinstance(message, Outcome) else None
        return message if isinstance(message, Run) else Run()


def measure(groups: Sequence[str], jobs: int) -> Generator[Run, None, None]:
    """Gives each row as it ends. After one that failed, its group goes on in a new process."""
    pool = Pool(groups)
    try:
        while pool.waiting or pool.workers:
            while pool.waiting and len(pool.workers) < jobs and not pool.timing:
                pool.start(*pool.waiting.pop(0))
            news = pool.listen()
            for outcome in news.outcomes:
                if outcome.status == "failed" and outcome.place >= 0:
                    pool.waiting.insert(0, (outcome.group, outcome.place + 1))
                yield news
    finally:
        for worker in pool.workers.values():
            worker.process.kill()
