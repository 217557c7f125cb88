"""Each module here is a group, and has a list named ROWS."""

from typing import Literal, NamedTuple


class Group(NamedTuple):
    title: str
    needs: Literal["gpu", "cpu"] = "gpu"


GROUPS = {
    "copies": Group("Uploads and downloads"),
    "resampling": Group("Resampling"),
    "filters": Group("Filters"),
    "tiles": Group("Volumes larger than memory"),
    "arithmetic": Group("Arithmetic and sums"),
    "formulas": Group("Formulas"),
    "sorting": Group("Sorting, running sums and histograms"),
    "solvers": Group("Solvers"),
    "fdtd": Group("A field solver"),
    "small-calls": Group("Small calls from Python, on 1,000 float32"),
    "calls": Group("Allocations and launches"),
    "kernels": Group("Starting up, and kernels"),
    "scaling": Group("As a program grows"),
    "cpu": Group("The CPU device, with two threads beside NumPy's and SciPy's one", "cpu"),
    "checker": Group("The kernel checker", "cpu"),
    "mpi": Group("Over MPI, with one CPU thread for each rank", "cpu"),
}
