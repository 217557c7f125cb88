"""One system over several ranks, beside one rank. The ranks run over_ranks.py."""

import importlib.util
import json
import shutil
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

from harness import Comparison, Row, Target, Timing, Unavailable
from rig import find_gpu, read_output

PROGRAM = Path(__file__).resolve().parents[1] / "over_ranks.py"
SIDE = 100
SOLVES = {"jacobi": "Jacobi-CG", "amg": "AMG-CG", "amg with set-up": "AMG-CG with its set-up"}
COUNTS = {"sums": "sums", "messages": "messages", "message_bytes": "bytes"}

# Containers run as root, have fewer cores than ranks, and let no process read another's memory.
OPEN_MPI = """--allow-run-as-root --oversubscribe --bind-to none --timeout 110
--mca mpi_yield_when_idle 1 --mca btl_vader_single_copy_mechanism none"""


@cache
def launch(ranks: int, work: str, device: str = "cpu") -> Any:
    if not shutil.which("mpirun") or not importlib.util.find_spec("mpi4py"):
        raise Unavailable("needs Open MPI and mpi4py")
    launcher = ["mpirun", *OPEN_MPI.split(), "-x", "GPUSHIM_THREADS=1", "-n", str(ranks)]
    # Run by mpi4py, a rank that raises ends the others.
    python = ["-wdir", str(PROGRAM.parent), sys.executable, "-m", "mpi4py", str(PROGRAM)]
    return json.loads(read_output(*launcher, *python, work, str(SIDE), device))


def count_iterations() -> list[Comparison]:
    limit = Timing("the limit", [1.5 * launch(1, "multigrid")["iterations"] + 2], "iterations")
    cases = []
    for ranks in 2, 4, 8:
        count = Timing(f"{ranks} ranks", [launch(ranks, "multigrid")["iterations"]], "iterations")
        cases.append(Comparison(count, [limit], case=count.name))
    return cases


def time_ranks(ranks: int, solve: str, device: str = "cpu") -> Comparison:
    seconds = launch(ranks, "times", device)[solve]
    spread = Timing("one rank" if ranks == 1 else f"{ranks} ranks", seconds["spread"])
    return Comparison(spread, [Timing("no comm=", seconds["alone"])], case=SOLVES[solve])


def time_one_rank(on_gpu: bool) -> list[Comparison]:
    return [time_ranks(1, solve, find_gpu().id if on_gpu else "cpu") for solve in SOLVES]


def compare_peaks(of: str) -> Comparison:
    eight, one = ([launch(ranks, "multigrid")[of]] for ranks in (8, 1))
    return Comparison(Timing("8 ranks", eight, "MiB"), [Timing("one rank", one, "MiB")])


def compare_traffic(kind: str, count: str) -> Comparison:
    def busiest(ranks: int) -> Timing:
        most = max(each[count] for each in launch(ranks, "traffic")[kind])
        return Timing(f"{ranks} ranks", [most], COUNTS[count])

    return Comparison(busiest(8), [busiest(4)])


OwnRow = partial(Row, has_peer=False)

ROWS = [
    OwnRow("AMG-CG's iterations on 2, 4 and 8 ranks", Target(1, "count"), count_iterations),
    *(
        OwnRow(f"{name} on two ranks", Target(1.5), partial(time_ranks, 2, solve))
        for solve, name in SOLVES.items()
    ),
    OwnRow("one rank on the CPU device", Target(1.1, "time"), partial(time_one_rank, False)),
    OwnRow("one rank on a GPU", Target(1.1, "time"), partial(time_one_rank, True)),
    *(
        OwnRow(f"the peak of a rank's {of}", Target(0.25, "memory"), partial(compare_peaks, of))
        for of in ("device", "process")
    ),
    # A slab has two neighbours however many there are. The rest allows for the coarse levels.
    *(
        OwnRow(
            f"a rank's {unit} in an iteration of {SOLVES[kind]}",
            Target(1.5, "count"),
            partial(compare_traffic, kind, count),
        )
        for kind in ("jacobi", "amg")
        for count, unit in COUNTS.items()
    ),
]
