"""Work shows by name to a profiler, for which tests/c/profiler.c stands in."""

import collections
import re
import sys

import pytest

from native import INCLUDE, LIBRARY, OPEN_MPI, ROOT, output_of, program, toolkit_version

PROFILER = ROOT / "build/tests/c/libprofiler.so"
PROFILED = {"NVTX_INJECTION64_PATH": PROFILER, "PYTHONPATH": ROOT / "bindings/python"}
# They do no work, or a binding calls them over and over while it waits.
UNSHOWN = {"gsh_stream_get_device", "gsh_stream_get_native", "gsh_stream_poll"}
SHORTHANDS = {
    "gsh_csr_create_like": "gsh_csr_create_like_ordered",
    "gsh_solver_set_values": "gsh_solver_set_values_ordered",
    "gsh_solver_set_matrix": "gsh_solver_update",
}

pytestmark = pytest.mark.skipif(
    not (toolkit_version() and PROFILER.exists()), reason="needs a build with CUDA, for NVTX"
)


def read_ranges(log):
    """Gives each range with the ranges that it lies in, and checks that all have ended."""
    stacks, paths = collections.defaultdict(list), []
    for thread, event, name in re.findall(r"(?m)^(\d+)\tgpushim\t(\w+)\t(.*)$", log):
        if event == "begin":
            stacks[thread].append(name)
            paths.append(" > ".join(stacks[thread]))
        else:
            stacks[thread].pop()
    assert not any(stacks.values())
    return paths


def record(*arguments):
    return read_ranges(output_of(sys.executable, "-c", *arguments, env=PROFILED))


REFUSED_CALLS = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
for name in sys.argv[2:]:
    junk = [ctypes.create_string_buffer(4096) for _ in range(12)]
    assert library[name](*junk) != 0, name
"""


def test_every_call_on_a_stream_shows_under_its_name_and_ends_when_it_is_refused():
    headers = "".join(path.read_text() for path in INCLUDE.glob("gpushim/*.h"))
    names = sorted(set(re.findall(r"(gsh_\w+)\(gsh_stream \w+[,)]", headers)) - UNSHOWN)
    names.remove("gsh_stream_release")
    assert len(names) > 70
    paths = record(REFUSED_CALLS, LIBRARY, *names)
    assert [path for path in paths if ">" not in path] == [SHORTHANDS.get(n, n) for n in names]


WORK = """
import numpy as np, gpushim as gs
n = 3000
columns = np.clip(np.arange(n)[:, None] + [-1, 0, 1], 0, n - 1).ravel()
matrix = gs.sparse.csr(np.tile([-1, 2.01, -1], n), columns, 3 * np.arange(n + 1), (n, n))
gs.sparse.Solver(matrix, preconditioner="amg").solve(np.ones(n))
gs.evaluate("x % 3 + x % 5", x=gs.device().upload(np.arange(4)))
try:
    gs.device().compile("__global__ void broken( {}")
except gs.CompileError:
    pass
"""


def test_phases_lie_within_their_calls_even_where_one_fails():
    paths = "\n".join(record(WORK))
    for expected in [
        "gsh_solver_create > solver set-up > preconditioner set-up > multigrid level 0",
        "gsh_solver_create > solver set-up > preconditioner set-up > multigrid level 1",
        r"gsh_solver_\w+ > iterations from 1",
        r"gsh_solver_\w+ > measure the residual",
        r"gsh_formula_\w+ > x % 3 \+ x % 5",
        "gsh_module_compile > compile .+",
    ]:
        assert re.search(f"^{expected}$", paths, re.MULTILINE), expected


def test_sums_and_exchanges_between_ranks_lie_within_the_iterations(tmp_path):
    example = ROOT / "build/tests/mpi/poisson_c"
    if not example.exists():
        pytest.skip("the build found no MPI to compile with")
    # Each rank has its own file, since mpirun would cut their lines into each other.
    ranks = [program("mpirun"), "--oversubscribe", "-n", "2", "sh", "-c", '"$0" > $$', example]
    output_of(*ranks, cwd=tmp_path, env={**PROFILED, **OPEN_MPI})
    paths = read_ranges("".join(path.read_text() for path in tmp_path.iterdir()))
    for phase in ["sum over ranks", "start an exchange", "finish an exchange"]:
        assert f"gsh_solver_solve > iterations from 1 > {phase}" in paths
