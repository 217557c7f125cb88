"""Runs suites side by side, and counts what they report."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace

# More at once could run a GPU or the host out of memory.
MOST_AT_ONCE = 4


@dataclass(frozen=True)
class Tally:
    name: str
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    lacking_data: int = 0  # of the skipped
    output: str = ""
    seconds: float = 0


Suite = Callable[[], Tally]


def conclude(tally: Tally, status: int) -> Tally:
    """A suite that crashed, or that found no test, has failed whatever it reported."""
    if tally.failed or (status == 0 and tally.passed + tally.skipped > 0):
        return tally
    remark = f"exit status {status} after {tally.passed} passed tests; counted as a failure\n"
    return replace(tally, failed=1, output=tally.output + remark)


def run_side_by_side(suites: Sequence[Suite]) -> list[Tally]:
    """Starts them in order, so the longest should come first. Each one's output is kept whole."""
    pool = ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_AT_ONCE))
    try:
        runs = [pool.submit(_time, suite) for suite in suites]
        for run in as_completed(runs):
            sys.stdout.write(f"\n== {run.result().name}\n{run.result().output}")
            sys.stdout.flush()
    finally:
        pool.shutdown(cancel_futures=True)
    return [run.result() for run in runs]


def _time(suite: Suite) -> Tally:
    start = time.monotonic()
    return replace(suite(), seconds=time.monotonic() - start)


def report(tallies: list[Tally]) -> int:
    """Prints a row for each suite, then the total as the last line, and gives the exit status."""
    width = max(len(tally.name) for tally in tallies)
    print(f"\n{'suite':{width}}  passed  failed  skipped  seconds")
    for tally in sorted(tallies, key=lambda each: each.name):
        counts = f"{tally.passed:6}  {tally.failed:6}  {tally.skipped:7}"
        print(f"{tally.name:{width}}  {counts}  {tally.seconds:7.0f}")
    if lacking := sum(tally.lacking_data for tally in tallies):
        print(f"{lacking} skipped for want of real scans and matrices; set GPUSHIM_TEST_DATA")
    failed = sum(tally.failed for tally in tallies)
    print(f"{sum(tally.passed for tally in tallies)} passed, {failed} failed")
    return int(failed > 0)
