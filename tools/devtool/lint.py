"""Runs the formatters' checks, the linters and the type checker."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import debian, meson, python
from .shell import BUILD, PYTHON, ROOT, Command, SetupError, capture, exclusive

SOURCE_FOLDERS = ("include", "lib", "kernels", "bindings", "tests", "tools", "docs")
C_SUFFIXES = {".c", ".h", ".cc", ".cpp", ".hpp", ".cu", ".cuh"}
LAUNCHER = ROOT / "tools" / "dev"

# Other releases lay out and judge the same code differently.
LLVM_VERSION = 14

# These only steer code generation, and clang stops at any that is GCC's alone.
CODE_GENERATION_FLAGS = ("-f", "-mtls-dialect=", "-mstringop-strategy=")


def lint(paths: list[str]) -> int:
    files = _select(paths)
    c_files = [path for path in files if path.suffix in C_SUFFIXES]
    python_files = [path for path in files if path.suffix == ".py" or path == LAUNCHER]
    if not c_files and not python_files:
        raise SetupError(f"no C, C++, CUDA or Python source in {shlex.join(paths)}")
    with tempfile.TemporaryDirectory(prefix="gpushim-lint-") as scratch:
        with exclusive():
            jobs = _python_jobs(python_files) + _c_jobs(c_files, Path(scratch))
        failed = _run(jobs)
    print(f"lint: {len(failed)} of {len(jobs)} checks failed")
    for name in failed:
        print(f"  {name}")
    return int(bool(failed))


def _select(paths: list[str]) -> list[Path]:
    sources = [path for top in SOURCE_FOLDERS for path in sorted((ROOT / top).rglob("*"))]
    chosen = [Path(path).resolve() for path in paths] or [ROOT]
    for path in chosen:
        if not path.exists():
            raise SetupError(f"no such file or folder: {path}")
    return [path for path in sources if path.is_file() and any(map(path.is_relative_to, chosen))]


def _python_jobs(files: list[Path]) -> list[tuple[str, Command]]:
    if not files:
        return []
    python.install("test", "lint")
    jobs: list[tuple[str, Command]] = [
        ("ruff check", [PYTHON, "-m", "ruff", "check", *files]),
        ("ruff format", [PYTHON, "-m", "ruff", "format", "--check", *files]),
    ]
    # One run for each program, since each has a __main__ and imports its modules by bare name.
    programs: dict[str, list[Path]] = {}
    for path in files:
        parts = path.relative_to(ROOT).parts
        if parts[0] != "tests":
            programs.setdefault("/".join(parts[:2]), []).append(path)
    for name, members in programs.items():
        cache = ROOT / ".mypy_cache" / name
        jobs.append((f"mypy {name}", [PYTHON, "-m", "mypy", "--cache-dir", cache, *members]))
    return jobs


def _c_jobs(files: list[Path], scratch: Path) -> list[tuple[str, Command]]:
    if not files:
        return []
    meson.build(BUILD, {"tests": "enabled"})
    formatter, tidy = _provide_llvm("clang-format"), _provide_llvm("clang-tidy")
    jobs: list[tuple[str, Command]] = [("clang-format", [formatter, "-n", "--Werror", *files])]
    for path in _write_compile_commands(set(files), scratch):
        name = f"clang-tidy {_source_of(path).relative_to(ROOT)}"
        jobs.append((name, [tidy, "--quiet", "-p", scratch, path]))
    return jobs


def _provide_llvm(tool: str) -> str:
    versioned = f"{tool}-{LLVM_VERSION}"
    if shutil.which(versioned):
        return versioned
    if f"version {LLVM_VERSION}." in capture([tool, "--version"]).stdout:
        return tool
    debian.unpack(versioned)
    return versioned


def _source_of(compiled: Path) -> Path:
    """The host compiler builds kernels/*/NAME.cu through a generated build/kernels/NAME.cpp."""
    if compiled.is_relative_to(BUILD / "kernels"):
        included = re.search(r"#include <(kernels/.*)>", compiled.read_text())
        return ROOT / included[1] if included else compiled
    return compiled


def _write_compile_commands(files: set[Path], folder: Path) -> list[Path]:
    """Writes the build's commands for `files` as clang takes them, one for each, and lists them."""
    entries: dict[Path, dict[str, object]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        path = Path(entry["directory"], entry["file"]).resolve()
        if _source_of(path) in files and path not in entries:
            words = shlex.split(entry["command"])
            arguments = [word for word in words if not word.startswith(CODE_GENERATION_FLAGS)]
            arguments.append("-Wno-unknown-warning-option")
            entries[path] = {"directory": str(BUILD), "file": str(path), "arguments": arguments}
    (folder / "compile_commands.json").write_text(json.dumps(list(entries.values())))
    return list(entries)


def _run(jobs: list[tuple[str, Command]]) -> list[str]:
    """Runs the jobs on every core, shows what each failed one said, and names those."""
    failed = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(capture, [command for _, command in jobs])
        for (name, _), result in zip(jobs, results, strict=True):
            if result.returncode != 0:
                failed.append(name)
                print(f"== {name}\n{result.stdout}")
                sys.stdout.flush()
    return failed
