"""Runs the test suites and counts what they report."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from . import julia
from .shell import PYTHON, ROOT, Command, capture

# Each with the environment that tests/c/meson.build gives it, and then again with GUARDED added.
C_SUITES = {"test_gpushim": {}, "test_gpushim_simulated": {"GPUSHIM_DEVICE": "cuda"}}
GUARDED = {"GPUSHIM_CHECK": "1", "CK_RUN_CASE": "guard"}

# The Python tests that take other paths on a GPU, and that need no real one.
SIMULATED_TOPICS = """array buffer capture graph layouts mapping ndimage_arguments order scan search
several_gpus sort sparse streams strided texture texture_memory values"""
SIMULATED_TESTS = [
    path
    for topic in SIMULATED_TOPICS.split()
    for path in ROOT.glob(f"tests/python/*/test_{topic}.py")
]

CHECK_SUMMARY = re.compile(r"^\d+%: Checks: (\d+), Failures: (\d+), Errors: (\d+)$", re.MULTILINE)
JULIA_SUMMARY = re.compile(r"^Julia tests: (\d+) passed, (\d+) failed$", re.MULTILINE)

SANITIZED = {
    "GPUSHIM_DEVICE": "cpu",
    "ASAN_OPTIONS": "detect_leaks=1:allocator_may_return_null=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
}


@dataclass(frozen=True)
class Tally:
    name: str
    passed: int = 0
    failed: int = 0
    skipped: int = 0


def conclude(name: str, status: int, passed: int, failed: int, skipped: int = 0) -> Tally:
    """A suite that crashed, or that ran nothing, has failed whatever it reported."""
    if failed == 0 and (status != 0 or passed == 0):
        print(f"{name}: exit status {status} after {passed} passed tests; counted as a failure")
        failed = 1
    return Tally(name, passed, failed, skipped)


def run_check(name: str, command: Command, env: Mapping[str, str]) -> Tally:
    _announce(name)
    return _count_check(name, _capture_check(command, env))


def _capture_check(command: Command, env: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    return capture(command, {**os.environ, **env, "CK_VERBOSITY": "normal"})


def _count_check(name: str, result: subprocess.CompletedProcess[str]) -> Tally:
    sys.stdout.write(result.stdout)
    summaries = [[int(count) for count in row] for row in CHECK_SUMMARY.findall(result.stdout)]
    failed = sum(failures + errors for _, failures, errors in summaries)
    passed = sum(checks for checks, _, _ in summaries) - failed
    return conclude(name, result.returncode, passed, failed)


def run_c_suites(folder: Path, env: Mapping[str, str]) -> list[Tally]:
    """The faults are slow and need little memory, so the CPU's run beside all the rest."""
    faults = folder / "tests" / "c" / "test_faults_simulated"
    name = str(faults.relative_to(ROOT))
    with ThreadPoolExecutor(1) as pool:
        on_cpu = pool.submit(_capture_check, [faults], {**env, "GPUSHIM_DEVICE": "cpu"})
        tallies = _run_main_suites(folder, env)
        tallies.append(run_check(f"{name}, cuda", [faults], {**env, "GPUSHIM_DEVICE": "cuda"}))
        _announce(f"{name}, cpu")
        return [*tallies, _count_check(f"{name}, cpu", on_cpu.result())]


def _run_main_suites(folder: Path, env: Mapping[str, str]) -> list[Tally]:
    # LD_LIBRARY_PATH beats a program's run path, so build/ on it would hide a sanitized library.
    search = os.pathsep.join([str(folder), os.environ["LD_LIBRARY_PATH"]])
    tallies = []
    for suite, own in C_SUITES.items():
        program = folder / "tests" / "c" / suite
        name = str(program.relative_to(ROOT))
        variables = {**env, **own, "LD_LIBRARY_PATH": search}
        tallies.append(run_check(name, [program], variables))
        tallies.append(run_check(f"{name}, guarded", [program], variables | GUARDED))
    return tallies


def run_races(folder: Path) -> list[Tally]:
    """ThreadSanitizer gives a program that raced a status of its own, which counts as a failure."""
    env = {
        "GPUSHIM_DEVICE": "cpu",
        "CK_INCLUDE_TAGS": "graph launch races threads",
        "LD_LIBRARY_PATH": "",
    }
    return [
        run_check(suite, [folder / "tests" / "c" / suite], env | own)
        for suite, own in C_SUITES.items()
    ]


def run_bindgen_check() -> Tally:
    name = "bindgen --check"
    _announce(name)
    status = subprocess.call([PYTHON, "tools/bindgen", "--check"], cwd=ROOT)
    return Tally(name, passed=int(status == 0), failed=int(status != 0))


def run_pytest() -> Tally:
    return _run_pytest("pytest", [], {})


def run_simulated_pytest(folder: Path) -> Tally:
    library = folder / "tests" / "c" / "simulated" / "libgpushim.so.1"
    env = {"GPUSHIM_LIBRARY": str(library), "GPUSHIM_DEVICE": "cuda"}
    return _run_pytest("pytest, simulated GPUs", ["-m", "not gpu", *SIMULATED_TESTS], env)


def run_package_tests() -> Tally:
    return _run_pytest("pytest, packages", ["tests/packages"], {})


def run_julia_tests() -> Tally:
    name = "Julia, Pkg.test"
    _announce(name)
    with tempfile.TemporaryDirectory(prefix="gpushim-test-") as scratch:
        command, env = julia.test_command(Path(scratch))
        result = capture(command, {**os.environ, **env})
    sys.stdout.write(result.stdout)
    summary = JULIA_SUMMARY.search(result.stdout)
    passed, failed = map(int, summary.groups()) if summary else (0, 0)
    return conclude(name, result.returncode, passed, failed)


def _run_pytest(name: str, arguments: Command, env: Mapping[str, str]) -> Tally:
    _announce(name)
    with tempfile.TemporaryDirectory(prefix="gpushim-test-") as scratch:
        report = Path(scratch, "junit.xml")
        command: Command = [PYTHON, "-m", "pytest", "-q", "-rfEs", f"--junit-xml={report}"]
        status = subprocess.call([*command, *arguments], cwd=ROOT, env={**os.environ, **env})
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    # A test that pytest was interrupted in is recorded without a name.
    outcomes = [{child.tag for child in case} for case in cases if case.get("name")]
    failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
    skipped = sum("skipped" in tags and "error" not in tags for tags in outcomes)
    return conclude(name, status, len(outcomes) - failed - skipped, failed, skipped)


def report(tallies: list[Tally]) -> int:
    """Prints a row for each suite, then the total as the last line, and gives the exit status."""
    width = max(len(tally.name) for tally in tallies)
    print(f"\n{'suite':{width}}  passed  failed  skipped")
    for tally in tallies:
        print(f"{tally.name:{width}}  {tally.passed:6}  {tally.failed:6}  {tally.skipped:7}")
    failed = sum(tally.failed for tally in tallies)
    print(f"{sum(tally.passed for tally in tallies)} passed, {failed} failed")
    return int(failed > 0)


def _announce(name: str) -> None:
    print(f"\n== {name}", flush=True)
