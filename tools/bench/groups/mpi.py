"""One system over several ranks, beside one rank. The ranks run over_ranks.py."""

import importlib.util
import json
import shutil
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

from harness import Row, Unavailable
from racing import each
from results import Comparison, Target, Timing
from rig import read_output

PROGRAM = Path(__file__).resolve().parents[1] / "over_ranks.py"
SIDE = 100
SOLVES = {"jacobi": "30 iterations of Jacobi-CG", "amg": "5 of AMG-CG", "set-up": "AMG's set-up"}
COUNTS = {"sums": "sums", "messages": "messages", "message_bytes": "bytes"}

# Containers run as root, have fewer cores than ranks, and let no process read another's memory.
OPEN_MPI = """--allow-run-as-root --oversubscribe --bind-to none --timeout 110
--mca mpi_yield_when_idle 1 --mca btl_vader_single_copy_mechanism none"""


@cache
def launch(ranks: int, work: str, side: int = SIDE) -> Any:
    if not shutil.which("mpirun") or not importlib.util.find_spec("mpi4py"):
        raise Unavailable("needs Open MPI and mpi4py")
    launcher = ["mpirun", *OPEN_MPI.split(), "-x", "GPUSHIM_THREADS=1", "-n", str(ranks)]
    # Run by mpi4py, a rank that raises ends the others.
    python = ["-wdir", str(PROGRAM.parent), sys.executable, "-m", "mpi4py", str(PROGRAM)]
    return json.loads(read_output(*launcher, *python, work, str(side), "cpu"))


def count_iterations(ranks: int) -> Comparison:
    count = Timing("gpushim", [launch(ranks, "multigrid")["iterations"]], "iterations")
    return Comparison(count, case=f"on {ranks}")


def time_ranks(solve: str, ranks: int, side: int) -> Comparison:
    seconds = launch(ranks, "times", side)[solve]
    alone = Timing("one process with no `comm=`", seconds["alone"])
    return Comparison(Timing("gpushim", seconds["spread"]), [alone], SOLVES[solve])


def compare_peaks(of: str) -> Comparison:
    eight, one = ([launch(ranks, "multigrid")[of]] for ranks in (8, 1))
    return Comparison(Timing("gpushim", eight, "MiB"), [Timing("one rank", one, "MiB")])


def count_traffic(count: str, kind: str, ranks: int) -> Comparison:
    most = max(counts[count] for counts in launch(ranks, "traffic")[kind])
    return Comparison(Timing("gpushim", [most], COUNTS[count]))


ROWS = [
    Row(f"two ranks, {SIDE}³", each(time_ranks, SOLVES, 2, SIDE), [Target(1.5)]),
    Row("one rank, 64³", each(time_ranks, SOLVES, 1, 64), [Target(1.1, "time")]),
    Row(
        "AMG-CG's iterations, by ranks; the target is 1.5 times one rank's, plus 2",
        each(count_iterations, (1, 2, 4, 8)),
    ),
    *(
        Row(
            f"the peak of a rank's {of}, of 8", partial(compare_peaks, of), [Target(0.25, "memory")]
        )
        for of in ("device", "process")
    ),
    *(
        Row(
            f"an iteration of {name}, on the busiest of {ranks} ranks",
            each(count_traffic, COUNTS, kind, ranks),
        )
        for kind, name in [("jacobi", "Jacobi-CG"), ("amg", "AMG-CG")]
        for ranks in (4, 8)
    ),
]
