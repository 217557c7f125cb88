"""Runs every test that needs a GPU, in parts that run side by side, and sums up."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from . import julia
from .shell import BUILD, PYTHON, ROOT, Command, SetupError, capture
from .suites import GUARDED

C_SUITE = BUILD / "tests/c/test_gpushim"
PYTEST: Command = [PYTHON, "-m", "pytest", "-q", "-rfEs", "--tb=short", "-p", "no:cacheprovider"]
NOTHING_COLLECTED = 5  # pytest's status for a file that skips itself
# They are slow, and never reach a device.
DEVICELESS = ("test_bindgen", "test_dev", "test_layers")
# So that none takes much over two minutes.
SHARDS = {"test_order": 6, "test_solver_limits": 2, "test_convection": 2}
# Those that take about a minute or more start first, in this order.
LONGEST = """*/test_order.py* sanitizer/solver julia */ranks/* */test_solver_limits.py*
*/test_convection.py* */test_solver.py sanitizer/misuse sanitizer/spread sanitizer/races
faults/ranks */test_scipy_suites.py */test_preconditioner.py c wheel/c */test_capture.py
faults/endurance */test_solver_assembled.py faults/solvers */docs/* *huge* sanitizer/* *"""


@dataclass(frozen=True)
class Part:
    name: str
    command: Command
    env: Mapping[str, str] = field(default_factory=dict)
    folder: Path = ROOT


@dataclass(frozen=True)
class Outcome:
    name: str
    verdict: str  # "ok", "skipped" or "FAILED"
    output: str


def check(logs: Path, patterns: list[str]) -> int:
    started = time.monotonic()
    build = Path(os.environ.get("LIBRARY_FOLDER") or BUILD).resolve()
    os.environ.setdefault("GPUSHIM_DEVICE", "cuda")
    os.environ.update(_use_library(build), OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="2")
    machine = _describe_machine(build)
    logs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="gpushim-check-") as scratch:
        parts = _list_c_parts() + _list_python_parts() + _list_other_parts(Path(scratch))
        if build == BUILD.resolve():
            parts += _list_own_build_parts() + _list_wheel_parts(Path(scratch))
        chosen = _choose(parts, patterns)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            outcomes = list(pool.map(partial(_run, logs), chosen))
    notes = [
        f"Not run: {what}"
        for name, what in [("julia", "Julia's tests"), ("wheel/c", "a wheel from dist/")]
        if all(part.name != name for part in parts)
    ]
    summary = _sum_up(outcomes, [*notes, *machine], len(parts), time.monotonic() - started)
    (logs / "summary.txt").write_text(summary)
    print(f"\n{summary}", end="")
    return int(any(outcome.verdict == "FAILED" for outcome in outcomes))


def _use_library(folder: Path) -> dict[str, str]:
    search = os.pathsep.join([str(folder), os.environ["LD_LIBRARY_PATH"]])
    return {"GPUSHIM_LIBRARY": str(folder / "libgpushim.so.1"), "LD_LIBRARY_PATH": search}


def _describe_machine(build: Path) -> list[str]:
    script = "import gpushim; d = gpushim.device(); print(f'Device: {d.name} ({d.id})')"
    device = capture([PYTHON, "-c", script])
    if device.returncode != 0:
        raise SetupError(f"there is no device to test: {device.stdout.splitlines()[-1]}")
    driver = capture(["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"])
    versions = capture([build / "tools/gpuinfo/gpuinfo", "--version"])
    return [
        device.stdout.strip(),
        f"Driver: {driver.stdout.split()[0] if driver.returncode == 0 else 'not known'}",
        f"Library: {versions.stdout.strip()}",
    ]


def _list_c_parts() -> list[Part]:
    return [Part("c", [C_SUITE]), Part("c/guarded", [C_SUITE], GUARDED)]


def _list_own_build_parts() -> list[Part]:
    """The program of faults holds its own copy of build/'s library."""
    # Some tests make CUDA calls fail on purpose.
    sanitizer = ["compute-sanitizer", "--report-api-errors", "no", "--error-exitcode", "1"]
    parts = []
    for path in sorted(ROOT.glob("tests/c/*/test_*.c")):
        case = path.stem.removeprefix("test_")
        env = {"CK_RUN_CASE": case}
        if path.parent.name == "faults":
            parts.append(Part(f"faults/{case}", [C_SUITE.with_name("test_faults")], env))
        elif case != GUARDED["CK_RUN_CASE"]:
            env["GPUSHIM_TEST_SANITIZER"] = "1"
            parts.append(Part(f"sanitizer/{case}", [*sanitizer, C_SUITE], env))
    return parts


def _list_python_parts() -> list[Part]:
    """They include Fortran's suite, the programs of tests/mpi, and release 1.0's fatbins."""
    files = sorted([*ROOT.glob("tests/python/*/test_*.py"), *ROOT.glob("tests/abi/test_*.py")])
    # These take turns, since together they would not fit in the GPU's memory.
    huge = [path for path in files if path.stem.endswith("huge")]
    parts = [Part("huge", [*PYTEST, *huge])]
    for path in files:
        if path in huge or path.stem in DEVICELESS:
            continue
        name, count = str(path.relative_to(ROOT)), SHARDS.get(path.stem, 1)
        for index in range(count):
            env = {"GPUSHIM_TEST_SHARD": f"{index}/{count}"}
            parts.append(Part(f"{name}:{index}" if count > 1 else name, [*PYTEST, path], env))
    return parts


def _list_other_parts(scratch: Path) -> list[Part]:
    parts = [
        Part("demo", [PYTHON, ROOT / "docs/examples/demo.py"], folder=scratch),
        # Without its files, the tests of release 1.0 would only skip.
        Part("release-1.0", [PYTHON, ROOT / "tests/python/docs/first_release.py"]),
    ]
    if shutil.which("julia"):
        (scratch / "julia").mkdir()
        parts.append(Part("julia", *julia.test_command(scratch / "julia")))
    return parts


def _list_wheel_parts(scratch: Path) -> list[Part]:
    """A wheel's library is another compiler's work, so it gets the whole C suite too."""
    wheels = sorted(ROOT.glob(f"dist/*_{os.uname().machine}.whl"), key=os.path.getmtime)
    if not wheels:
        return []
    site = scratch / "wheel"
    options = ["--no-index", "--no-deps", f"--target={site}"]
    installed = capture([PYTHON, "-m", "pip", "install", *options, wheels[-1]])
    if installed.returncode != 0:
        raise SetupError(f"cannot install {wheels[-1]}:\n{installed.stdout}")
    (library,) = site.rglob("libgpushim.so.1")
    alone = {"PYTHONPATH": str(site), "GPUSHIM_LIBRARY": ""}
    return [
        Part("wheel/demo", [PYTHON, ROOT / "docs/examples/demo.py"], alone, site),
        Part("wheel/c", [C_SUITE], _use_library(library.parent)),
    ]


def _choose(parts: list[Part], patterns: list[str]) -> list[Part]:
    def matches(part: Part, pattern: str) -> bool:
        return fnmatch(part.name, pattern) or part.name.partition(":")[0] == pattern

    def rank(part: Part) -> int:
        return [matches(part, pattern) for pattern in LONGEST.split()].index(True)

    for pattern in patterns:
        if not any(matches(part, pattern) for part in parts):
            names = " ".join(part.name for part in parts)
            raise SetupError(f'no part is called "{pattern}"; the parts are: {names}')
    chosen = [part for part in parts if any(matches(part, each) for each in patterns or ["*"])]
    return sorted(chosen, key=rank)


def _run(logs: Path, part: Part) -> Outcome:
    started = time.monotonic()
    path = logs / f"{re.sub('[/:]', '-', part.name.removeprefix('tests/python/'))}.log"
    limit = ["timeout", "--verbose", "--signal=INT", "--kill-after=5"]
    with path.open("w") as log:
        status = subprocess.call(
            [*limit, os.environ.get("LIMIT_SECONDS") or "300", *part.command],
            cwd=part.folder,
            env={**os.environ, **part.env},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    output = path.read_text(errors="replace")
    last = output.rstrip().rpartition("\n")[2]
    is_skipped = status in (0, NOTHING_COLLECTED) and re.match(r"\d+ skipped", last)
    verdict = "skipped" if is_skipped else "FAILED" if status else "ok"
    print(f"{verdict} {part.name}, {time.monotonic() - started:.0f} s: {last}", flush=True)
    return Outcome(part.name, verdict, output)


def _sum_up(outcomes: list[Outcome], notes: list[str], total: int, seconds: float) -> str:
    skips: Counter[str] = Counter()
    for outcome in outcomes:
        for count, reason in re.findall(r"(?m)^SKIPPED \[(\d+)\] \S+ (.*)", outcome.output):
            skips[reason] += int(count)
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    lines = [
        *(f"Skipped {count}: {reason}" for reason, count in skips.most_common()),
        *(f"FAILED: {outcome.name}" for outcome in outcomes if outcome.verdict == "FAILED"),
        *notes,
        f"Ran {len(outcomes)} of {total} parts in {seconds:.0f} s: {verdicts['ok']} passed, "
        f"{verdicts['skipped']} skipped, {verdicts['FAILED']} failed",
    ]
    return "".join(f"{line}\n" for line in lines)
