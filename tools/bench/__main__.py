"""Times gpushim beside its peers and prints a Markdown table for each group of rows."""

import argparse
import signal
import sys
import time
from contextlib import closing
from pathlib import Path

import chart
import report
import results
import runner
from groups import GROUPS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)}; by default all")
    add("--only", choices=["gpu", "cpu"], help="only the groups for a GPU, or for two CPU cores")
    add("--jobs", type=int, default=1, metavar="N", help="prepare N groups at once; one is timed")
    add("--json", type=Path, metavar="FILE", help="write every sample here, as the run goes")
    add("--read", type=Path, nargs="+", metavar="FILE", help="merge such files, and time nothing")
    add("--cases", action="store_true", help="also print every peer's time in every case")
    add("--chart", type=Path, metavar="FILE", help="also draw a PNG or SVG here")
    arguments = parser.parse_intermixed_args()
    for group in arguments.groups:
        if group not in GROUPS:
            parser.error(f"there is no group {group!r}; the groups are {', '.join(GROUPS)}")
    if arguments.jobs < 1:
        parser.error("--jobs takes a number from 1")
    if arguments.read and arguments.json:
        parser.error("--read times nothing, so there is nothing for --json to keep")
    arguments.runs = []
    for path in arguments.read or []:
        try:
            arguments.runs.append(results.load(path))
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"cannot read {path} as a file that --json wrote: {error}")
    for path in filter(None, [arguments.json, arguments.chart]):
        # A path that cannot be written is better found before the measurements than after.
        try:
            path.open("a").close()
        except OSError as error:
            parser.error(f"cannot write {path}: {error.strerror}")
    named = dict.fromkeys(arguments.groups or GROUPS)
    arguments.groups = [name for name in named if arguments.only in (None, GROUPS[name].needs)]
    return arguments


def record(run: results.Run, arguments: argparse.Namespace) -> None:
    start = time.monotonic()
    with closing(runner.measure(arguments.groups, arguments.jobs)) as rows:
        for news in rows:
            run.machine |= news.machine
            run.versions |= news.versions
            run.outcomes += news.outcomes
            if arguments.json:
                run.save(arguments.json)
            (row,) = news.outcomes
            line = f"{time.monotonic() - start:4.0f} s  {row.group}: {row.work}: {row.status}"
            print(line, file=sys.stderr, flush=True)


def main() -> int:
    arguments = parse_arguments()
    runs, is_whole = arguments.runs or [results.Run()], True
    if not arguments.read:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            record(runs[0], arguments)
        except KeyboardInterrupt:
            print("The run was cut off, so rows are missing.", file=sys.stderr)
            is_whole = False
    outcomes = [each for each in results.merge(runs) if each.group in arguments.groups]
    print(report.as_markdown(runs, outcomes, arguments.cases), flush=True)
    if arguments.chart:
        chart.draw(runs, outcomes, arguments.chart)
    return int(not is_whole or any(each.status == "failed" for each in outcomes))


if __name__ == "__main__":
    sys.exit(main())
