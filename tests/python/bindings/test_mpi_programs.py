"""<gpushim/mpi.h> and Fortran's gpushim_mpi under mpirun: the examples, and tests/mpi."""

import os
import re

import pytest

from native import INCLUDE, LIBRARY, OPEN_MPI, ROOT, output_of, program, run

# A second build of the library has no tests of its own, and runs those of the first.
TESTS = LIBRARY.parent / "tests" if (LIBRARY.parent / "tests").is_dir() else ROOT / "build/tests"
OK, INVALID = "GSH_OK", "GSH_INVALID_ARGUMENT"

# What every rank must get from each case: a status, or a count of wrong values, and a pattern.
REFUSALS = {
    "early": (INVALID, "^MPI has not been initialized"),
    "null": (INVALID, "MPI_COMM_NULL"),
    "inter": (INVALID, "intercommunicator"),
    "late": (INVALID, "MPI has been finalized"),
    "left": ("0", ""),
}
CASES = {
    "c": {
        **REFUSALS,
        "flags": (INVALID, "^rank 2: .*flag"),
        "first malloc": ("GSH_OUT_OF_MEMORY", "^rank 1: no host memory"),
        "second malloc": ("GSH_OUT_OF_MEMORY", "^rank 2: no host memory"),
        "matrix": (OK, ""),
        "NaN": (INVALID, "^rank 1: .*row 1"),
        "solve": (OK, ""),
        "error": ("0", ""),
        "late release": (OK, ""),
    },
    "fortran": {
        **REFUSALS,
        "no shape": (INVALID, "with comm, shape must be given"),
        "shape": ("GSH_SHAPE_MISMATCH", r"^rank 1: shape is \(0\)"),
        "column": ("GSH_OUT_OF_RANGE", f"^rank 2: (?=.*row 3).*{2**32 + 2}"),
        "method": (INVALID, '^rank 2: method is "sor"'),
        "matrix-free": ("0", ""),
        "maxiter": ("GSH_SHAPE_MISMATCH", "^rank 0: maxiter must be one number"),
        "alias": ("GSH_INVALID_HANDLE", "already released"),
        "alpha": ("GSH_SHAPE_MISMATCH", "^rank 1: alpha must be one number"),
        "product": ("0", ""),
        "kind": (INVALID, '^rank 2: kind is "ilu"'),
        "jacobi": ("0", ""),
        "NaN": (INVALID, "^rank 2: .*row 3"),
        "outcome": ("GSH_OUT_OF_ITERATIONS", "^(?!rank)"),
        "history": ("0", ""),
        "reuse": (INVALID, '^rank 2: reuse is "most"'),
        "null matrix": ("GSH_INVALID_HANDLE", "^rank 0: "),
        "null solver": ("GSH_INVALID_HANDLE", "^rank 1: "),
        "solve": ("0", ""),
    },
}


def launch(name, *arguments, folder):
    """Runs a program on three ranks, each of which prints to a file named by its number."""
    path = TESTS / "mpi" / name
    if not path.exists():
        pytest.skip("the build found no MPI to compile with")
    mpirun = ["timeout", "120", program("mpirun"), "--oversubscribe", "-n", "3"]
    env = {**OPEN_MPI, "GPUSHIM_LEAKS": 1, "LD_LIBRARY_PATH": library_path()}
    env["OMPI_MCA_odls_base_sigkill_timeout"] = 0  # or a job that fails takes seconds to end
    redirect = ["sh", "-c", 'exec "$0" "$@" > "$OMPI_COMM_WORLD_RANK"']
    result = run(*mpirun, *redirect, path, *arguments, env=env, cwd=folder)
    return result, [(folder / str(rank)).read_text() for rank in range(3)]


def library_path():
    return os.pathsep.join([str(LIBRARY.parent), os.environ.get("LD_LIBRARY_PATH", "")])


@pytest.mark.parametrize("language", CASES)
def test_the_example_solves_poissons_equation_in_few_iterations(language, tmp_path):
    result, printed = launch(f"poisson_{language}", folder=tmp_path)
    assert (result.returncode, "gpushim" in result.stderr) == (0, False), result.stderr
    iterations, error = re.fullmatch(r"3 ranks, (\d+) iterations, .* (\S+)\n", printed[0]).groups()
    assert int(iterations) <= 20
    assert 0 < float(error) < 1e-5


@pytest.mark.parametrize("language", CASES)
def test_all_ranks_get_the_same_from_each_case(language, tmp_path):
    result, printed = launch(f"ranks_{language}", folder=tmp_path)
    assert result.returncode == 0, result.stderr
    assert printed[0] == printed[1] == printed[2]
    found = {name: rest for name, *rest in (line.split("|", 2) for line in printed[0].splitlines())}
    assert found.keys() == CASES[language].keys()
    for name, (status, pattern) in CASES[language].items():
        assert found[name][0] == status, (name, found[name])
        assert re.search(pattern, found[name][1]), (name, found[name])


def test_a_mistake_on_one_rank_with_no_stat_stops_the_job_with_its_message(tmp_path):
    result, _ = launch("ranks_fortran", "stop", folder=tmp_path)
    assert result.returncode == 1
    assert 'gpushim: rank 2: method is "sor"' in result.stderr


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_the_header_compiles_alone(language, standard):
    if not (TESTS / "mpi/ranks_c").exists():
        pytest.skip("the build found no MPI to compile with")
    compiler = program("cc", "gcc") if language == "c" else program("c++", "g++")
    folders = output_of(program("mpicc"), "--showme:incdirs").split()
    flags = ["-DOMPI_SKIP_MPICXX", "-I", INCLUDE, *(f"-isystem{each}" for each in folders)]
    strict = ["-Wall", "-Wextra", "-Wconversion", "-pedantic-errors", "-Werror", "-fsyntax-only"]
    source = "#include <gpushim/mpi.h>\n" * 2
    output_of(compiler, f"-std={standard}", *flags, *strict, "-x", language, "-", input=source)
