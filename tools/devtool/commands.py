"""Usage: tools/dev COMMAND [ARGUMENT]...

  demo [VOLUME]         rotate a .npy or .npz volume, or a phantom, through a 3D texture
  test [--all | --release]
                        run the C suites, again under ASan and UBSan, pytest, and the Julia tests
                        where julia is on PATH; --all also fetches Julia and abidiff, and builds
                        and installs packages; --release also runs `races`, sanitizes the CPU
                        device's own run, and gives the wheel CUDA
  build [-DNAME=VALUE]  only build, into build/; Meson options such as -Dcuda=disabled are kept
  run CMD...            run CMD with the library, gpuinfo, the Python package and SciPy in reach
  lint [PATH]...        run clang-format, clang-tidy, ruff and mypy, on everything by default
  bench [ARGUMENT]...   run the benchmarks; see tools/dev bench --help
  check-gpu LOGS [PART]...
                        run every test that needs a GPU, or only those parts, with logs in LOGS
  toolkits [PART]...    also build with CUDA 12.9, compare the two libraries with abidiff, and run
                        the same test programs and Python tests against both, on a GPU
  package [--url BASE]  build wheels and archives for x86-64 and AArch64 into dist/, and test them;
                        BASE is where those files will be served, for Julia's package
  races                 run the C tests of threads under ThreadSanitizer
  fuzz [SECONDS] [PARSER]...
                        run libFuzzer, which needs clang, on each parser; 120 s each by default

Each command first sets up what it lacks, inside .venv/ and without root: Meson and Ninja, the
Python packages, Check, and NVIDIA's compiler where there is no CUDA toolkit 12.8 or later.
It needs Python 3.10 and C and C++ compilers. To start afresh, delete .venv/ and build*/.

Environment:
  GPUSHIM_DEVICE=NAME     run on cpu, cuda or cuda:N instead of the default device
  GPUSHIM_DEV_PREBUILT=1  install and build nothing: use the Python on PATH and build/ as they
                          are, as on a machine with no network. `test` then runs the C suites
                          in build/ and pytest.
"""

import os
import shutil
import signal
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NoReturn

from . import debian, fuzzing, gpu_check, julia, meson, python, suites
from . import package as packages
from . import toolkits as both_toolkits
from .lint import lint
from .shell import (
    BUILD,
    PREBUILT,
    PYTHON,
    ROOT,
    SetupError,
    exclusive,
    prepend,
    say,
)
from .tally import Suite, Tally, report, run_side_by_side

LIBRARY = BUILD / "libgpushim.so.1"

WITH_TESTS = {"tests": "enabled"}
WITH_SANITIZERS = WITH_TESTS | {
    "cuda": "disabled",
    "b_lundef": "false",
    "debug": "true",
    "optimization": "1",
}
SANITIZERS = {"build-asan": "address,undefined", "build-tsan": "thread"}


class UsageError(Exception):
    pass


def demo(arguments: list[str]) -> int:
    return run([str(PYTHON), str(ROOT / "docs/examples/demo.py"), *arguments])


def bench(arguments: list[str]) -> int:
    return run([str(PYTHON), str(ROOT / "tools/bench"), *arguments])


def run(arguments: list[str]) -> int:
    if not arguments:
        raise UsageError("run needs a command, as in: tools/dev run gpuinfo")
    _prepare({})
    _become(arguments)


def build(arguments: list[str]) -> int:
    options = dict(WITH_TESTS)
    for argument in arguments:
        name, equals, value = argument.removeprefix("-D").partition("=")
        if not (argument.startswith("-D") and name and equals):
            raise UsageError(f'build takes options written -DNAME=VALUE, not "{argument}"')
        options[name] = value
    with exclusive():
        meson.build(BUILD, options)
    return 0


def test(arguments: list[str]) -> int:
    for_release = arguments == ["--release"]
    everything = for_release or arguments == ["--all"]
    if arguments and not everything:
        raise UsageError("test takes only --all or --release; for some tests: tools/dev run pytest")
    if everything and PREBUILT:
        raise UsageError("test --all installs and builds, which GPUSHIM_DEV_PREBUILT forbids")
    try:
        _prepare(WITH_TESTS)
        chosen = _provide_slow_suites(everything, for_release)
    except SetupError as error:
        # Binaries left from an earlier build would pass for code that no longer compiles.
        say(str(error))
        return report([Tally("building", failed=1)])
    # The suite runs once on the simulated GPUs: under the sanitizers, where they can be built.
    devices = ["cpu", "cuda"] if PREBUILT else ["cpu"]
    chosen += suites.list_python_suites(BUILD) + suites.list_c_suites(BUILD, {}, devices)
    return report(run_side_by_side(chosen) + run_side_by_side(suites.list_lone_suites()))


def _provide_slow_suites(everything: bool, for_release: bool) -> list[Suite]:
    """Those that need builds or programs of their own."""
    if PREBUILT:
        say("GPUSHIM_DEV_PREBUILT is set, so the sanitizers are not run")
        return []
    chosen: list[Suite] = []
    if for_release:
        chosen += suites.list_races(_build_sanitized("build-tsan"))
    # Fetching keeps one core busy at most.
    with exclusive(), ThreadPoolExecutor(1) as beside:
        fetched = beside.submit(_fetch_for_all) if everything else None
        meson.build(ROOT / "build-asan", _sanitized_options("build-asan"))
    if fetched:
        fetched.result()
        chosen.append(partial(suites.run_package_tests, with_cuda=for_release))
    if shutil.which("julia"):
        chosen.append(suites.run_julia_tests)
    # The simulated GPUs do their work on the CPU device, so they reach most of its code too.
    devices = ["cpu", "cuda"] if for_release else ["cuda"]
    return chosen + suites.list_c_suites(ROOT / "build-asan", suites.SANITIZED, devices)


def _fetch_for_all() -> None:
    julia.provide()
    python.install("packages")
    debian.provide("abidiff", "abigail-tools")


def check_gpu(arguments: list[str]) -> int:
    if not arguments:
        raise UsageError("check-gpu needs a folder for its logs")
    _prepare(WITH_TESTS)
    return gpu_check.check(Path(arguments[0]).resolve(), arguments[1:])


def toolkits(arguments: list[str]) -> int:
    _prepare(WITH_TESTS)
    same = True
    if PREBUILT:
        say("GPUSHIM_DEV_PREBUILT is set, so the libraries are neither built nor compared")
    else:
        with exclusive():
            debian.provide("abidiff", "abigail-tools")
            both_toolkits.build_older()
        same = both_toolkits.compare_binaries()
    return int(not (both_toolkits.run_tests(arguments) and same))


def package(arguments: list[str]) -> int:
    words = arguments[0].split("=", 1) + arguments[1:] if arguments else []
    if words and not (len(words) == 2 and words[0] == "--url" and "://" in words[1]):
        raise UsageError("package takes only --url BASE, as in: --url https://example.org/gpushim")
    with exclusive():
        packages.build(words[1].rstrip("/") if words else None)
    return report(run_side_by_side([suites.run_release_tests]))


def races(arguments: list[str]) -> int:
    if arguments:
        raise UsageError("races takes no arguments")
    return report(run_side_by_side(suites.list_races(_build_sanitized("build-tsan"))))


def fuzz(arguments: list[str]) -> int:
    known = fuzzing.list_parsers()
    seconds, *parsers = arguments or ["120"]
    if not (seconds.isdecimal() and 0 < int(seconds) < 2**31 and set(parsers) <= set(known)):
        raise UsageError(f"fuzz takes whole seconds, from 1, and then any of: {' '.join(known)}")
    return int(not fuzzing.run(parsers or known, int(seconds)))


def _sanitized_options(name: str) -> dict[str, str]:
    werror = meson.configured_options(BUILD).get("werror", "false")
    return WITH_SANITIZERS | {"b_sanitize": SANITIZERS[name], "werror": werror}


def _build_sanitized(name: str) -> Path:
    with exclusive():
        meson.build(ROOT / name, _sanitized_options(name))
    return ROOT / name


def _prepare(options: Mapping[str, str]) -> None:
    """Builds, and puts the result within reach of every program that is started from now on."""
    if not PREBUILT:
        with exclusive():
            python.install("test")
            meson.build(BUILD, options)
    elif not LIBRARY.exists():
        raise SetupError(f"GPUSHIM_DEV_PREBUILT is set, but there is no {LIBRARY}")
    os.environ["GPUSHIM_LIBRARY"] = str(LIBRARY)
    prepend("PATH", BUILD / "tools/gpuinfo")
    prepend("PYTHONPATH", ROOT / "bindings/python")
    prepend("PKG_CONFIG_PATH", BUILD / "tools/package")
    prepend("LD_LIBRARY_PATH", BUILD)


def _become(command: list[str]) -> NoReturn:
    """Hands the process over, so that the folder, signals and exit status are the command's own."""
    # Python ignores these, and a program inherits what is ignored.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        say(f'cannot run "{command[0]}": {error}')
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)


COMMANDS: dict[str, Callable[[list[str]], int]] = {
    command.__name__.replace("_", "-"): command
    for command in (demo, test, build, run, lint, bench, check_gpu, toolkits, package, races, fuzz)
}


def _wants_help(name: str, arguments: list[str]) -> bool:
    flags = ("-h", "--help")
    answers_itself = name in ("demo", "bench")
    asked_of_command = bool(arguments) and arguments[0] in flags and not answers_itself
    return name in (*flags, "help") or asked_of_command


def main(argv: list[str]) -> int:
    if not argv:
        sys.stderr.write(__doc__)
        return 2
    name, *arguments = argv
    if _wants_help(name, arguments):
        sys.stdout.write(__doc__)
        return 0
    try:
        if name not in COMMANDS:
            raise UsageError(f'no command "{name}"; the commands are {", ".join(COMMANDS)}')
        if not PREBUILT:
            debian.activate()
            julia.activate()
        elif name in ("build", "lint", "package", "races"):
            raise UsageError(f"{name} installs and builds, which GPUSHIM_DEV_PREBUILT forbids")
        return COMMANDS[name](arguments)
    except UsageError as error:
        say(f"{error}\nTry 'tools/dev --help'.")
        return 2
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
