"""The test suites: how each is run, and how its output is read."""

import os
import re
import tempfile
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from . import julia
from .shell import PYTHON, ROOT, Command, capture
from .tally import Suite, Tally, conclude

# Each with the environment that tests/c/meson.build gives it, and then again with GUARDED added.
C_SUITES = {"test_gpushim": {}, "test_gpushim_simulated": {"GPUSHIM_DEVICE": "cuda"}}
GUARDED = {"GPUSHIM_CHECK": "1", "CK_RUN_CASE": "guard"}

# The Python tests that take other paths on a GPU, and that need no real one.
SIMULATED_TOPICS = """array buffer capture graph layouts mapping ndimage_arguments order rules scan
reference_order search several_gpus sort sparse streams strided texture texture_memory
tiled_filters tiled_progress tiled_resampling values"""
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


def list_c_suites(folder: Path, env: Mapping[str, str], devices: Collection[str]) -> list[Suite]:
    """`devices` has "cpu" for the default device, and "cuda" for the simulated GPUs."""
    # LD_LIBRARY_PATH beats a program's run path, so build/ on it would hide a sanitized library.
    env = {**env, "LD_LIBRARY_PATH": os.pathsep.join([str(folder), os.environ["LD_LIBRARY_PATH"]])}
    runs = [("test_faults_simulated", f", {on}", {"GPUSHIM_DEVICE": on}) for on in devices]
    for program, own in C_SUITES.items():
        # The short run with guards is never left out.
        runs += [(program, "", own)] if own.get("GPUSHIM_DEVICE", "cpu") in devices else []
        runs += [(program, ", guarded", own | GUARDED)]
    return [
        partial(_run_check, folder / "tests/c" / program, suffix, {**env, **own})
        for program, suffix, own in runs
    ]


def list_races(folder: Path) -> list[Suite]:
    """ThreadSanitizer gives a program that raced a status of its own, which counts as a failure."""
    env = {
        "GPUSHIM_DEVICE": "cpu",
        "CK_INCLUDE_TAGS": "communicator graph launch races spread threads",
        "LD_LIBRARY_PATH": "",
    }
    return [
        partial(_run_check, folder / "tests/c" / program, "", env | own)
        for program, own in C_SUITES.items()
    ]


def list_python_suites(build: Path) -> list[Suite]:
    """One for each folder. The huge tests take turns in one, as together they would not fit."""
    groups: dict[str, list[Path]] = {}
    for path in sorted([*ROOT.glob("tests/abi/test_*.py"), *ROOT.glob("tests/python/*/test_*.py")]):
        groups.setdefault("huge" if path.stem.endswith("huge") else path.parent.name, []).append(
            path
        )
    library = build / "tests/c/simulated/libgpushim.so.1"
    env = {"GPUSHIM_LIBRARY": str(library), "GPUSHIM_DEVICE": "cuda"}
    return [
        partial(_run_pytest, "simulated GPUs", ["-m", "not gpu", *SIMULATED_TESTS], env),
        *(
            partial(_run_pytest, name, files, {})
            for name, files in groups.items()
            if name != "ranks"
        ),
    ]


def list_lone_suites() -> list[Suite]:
    """Waiting ranks give way, so beside other work their tests take six times as long."""
    files = sorted(ROOT.glob("tests/python/ranks/test_*.py"))
    return [partial(_run_pytest, "ranks", files, {})] if files else []


def run_package_tests(*, with_cuda: bool) -> Tally:
    wheel = {"GPUSHIM_TEST_WHEEL_CUDA": "enabled" if with_cuda else "disabled"}
    return _run_pytest("packages", ["tests/packages"], wheel)


def run_release_tests() -> Tally:
    return _run_pytest("release", ["tests/release"], {})


def run_julia_tests() -> Tally:
    with tempfile.TemporaryDirectory(prefix="gpushim-test-") as scratch:
        command, env = julia.test_command(Path(scratch))
        result = capture(command, {**os.environ, **env})
    summary = JULIA_SUMMARY.search(result.stdout)
    passed, failed = map(int, summary.groups()) if summary else (0, 0)
    return conclude(Tally("Julia", passed, failed, output=result.stdout), result.returncode)


def _run_check(program: Path, suffix: str, env: Mapping[str, str]) -> Tally:
    result = capture([program], {**os.environ, **env, "CK_VERBOSITY": "normal"})
    summaries = [[int(count) for count in row] for row in CHECK_SUMMARY.findall(result.stdout)]
    failed = sum(failures + errors for _, failures, errors in summaries)
    passed = sum(checks for checks, _, _ in summaries) - failed
    name = f"{program.relative_to(ROOT)}{suffix}"
    return conclude(Tally(name, passed, failed, output=result.stdout), result.returncode)


def _run_pytest(name: str, arguments: Command, env: Mapping[str, str]) -> Tally:
    with tempfile.TemporaryDirectory(prefix="gpushim-test-") as scratch:
        report = Path(scratch, "junit.xml")
        options = ["-q", "-rfEs", f"--junit-xml={report}", f"--basetemp={scratch}/files"]
        # Idle BLAS threads spin, on cores that the other suites need.
        variables = {"OPENBLAS_NUM_THREADS": "1", **os.environ, **env}
        result = capture([PYTHON, "-m", "pytest", *options, *arguments], variables)
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    # A test that pytest was interrupted in is recorded without a name.
    outcomes = [
        {child.tag: child.get("message", "") for child in case}
        for case in cases
        if case.get("name")
    ]
    failed = sum("failure" in tags or "error" in tags for tags in outcomes)
    skips = [tags["skipped"] for tags in outcomes if "skipped" in tags and "error" not in tags]
    lacking = sum("GPUSHIM_TEST_DATA" in reason for reason in skips)
    passed = len(outcomes) - failed - len(skips)
    tally = Tally(f"pytest, {name}", passed, failed, len(skips), lacking, result.stdout)
    return conclude(tally, result.returncode)
