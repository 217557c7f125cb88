"""Runs libFuzzer, under ASan and UBSan, on each harness in tests/fuzz."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from . import meson
from .shell import ROOT, SetupError, require, say

HARNESSES = ROOT / "tests" / "fuzz"
# Keeps what each run has learnt for the next, and the inputs that failed.
FOLDER = ROOT / "build-fuzz"

# The parsers, and what they call. Each harness takes what it needs from an archive of them.
SOURCES = """
    base/*.c compiler/*.c compiler/revise/*.c cpu/compiler/*.c core/device/device_choice.c
    core/device/property.c cuda/compiler/input.c ops/solve/settings.c
"""
CLANG = ["clang", "-std=gnu11", "-O1", "-g", "-D_GNU_SOURCE", "-I.", "-Iinclude", "-Ilib"]
CLANG += ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
# A formula is run as well as read, which takes the whole library.
LIBRARY_OPTIONS = {
    "cuda": "disabled",
    "tests": "disabled",
    "b_sanitize": "address,undefined",
    "b_lundef": "false",
    "optimization": "1",
    "c_args": "['-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all']",
    "cpp_args": "['-fno-sanitize-recover=all']",
}
ADVICE = "it needs clang and libFuzzer; on Debian: sudo apt-get install clang libclang-rt-dev"


def list_parsers() -> list[str]:
    return sorted(path.stem.removeprefix("fuzz_") for path in HARNESSES.glob("fuzz_*.c"))


def run(parsers: list[str], seconds: int) -> bool:
    """Fuzzes the parsers one after another, and tells whether all were clean."""
    if not shutil.which("clang"):
        raise SetupError(f"cannot fuzz: {ADVICE}")
    archive = _build_archive()
    failed = [parser for parser in parsers if not _fuzz(parser, archive, seconds)]
    return not failed


def _build_archive() -> Path:
    say(f"building in {FOLDER}")
    FOLDER.mkdir(exist_ok=True)
    sources = [path for pattern in SOURCES.split() for path in (ROOT / "lib").glob(pattern)]
    objects = {path: FOLDER / f"{path.parent.name}_{path.stem}.o" for path in sources}
    for source, path in objects.items():
        require([*CLANG, "-c", source, "-o", path], f"cannot compile {source}")
    archive = FOLDER / "parsers.a"
    archive.unlink(missing_ok=True)
    require(["ar", "rcs", archive, *objects.values()], "cannot archive the parsers")
    return archive


def _build_library() -> list[str | Path]:
    """Gives what links a harness to it."""
    folder = FOLDER / "library"
    os.environ.update(CC="clang", CXX="clang++")
    meson.build(folder, LIBRARY_OPTIONS)
    return [folder / "libgpushim.so", f"-Wl,-rpath,{folder}", "-fsanitize-link-c++-runtime"]


def _sow(parser: str, corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(json.loads((HARNESSES / "seeds.json").read_text())[parser]):
        (corpus / f"seed-{number}").write_bytes(seed.encode("latin-1"))
    if parser == "binary":
        source = FOLDER / "seed.c"
        source.write_text(
            "extern __thread int shared; __thread int own; int *f() {return &shared;}"
        )
        small = ["-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro"]
        require(["clang", *small, source, "-o", corpus / "seed-elf"], "cannot make a seed")


def _fuzz(parser: str, archive: Path, seconds: int) -> bool:
    program, corpus = FOLDER / parser, FOLDER / "corpus" / parser
    sources = [HARNESSES / "entry.c", HARNESSES / f"fuzz_{parser}.c"]
    libraries = [*(_build_library() if parser == "formula" else []), archive, "-lm"]
    require([*CLANG, *sources, *libraries, "-o", program], f"cannot build {parser}; {ADVICE}")
    _sow(parser, corpus)
    limits = [f"-max_total_time={seconds}", "-max_len=4096", "-timeout=25"]
    with tempfile.TemporaryDirectory(prefix="gpushim-fuzz-") as scratch:
        result = subprocess.run(
            [program, *limits, f"-artifact_prefix={program}-", corpus],
            cwd=scratch,
            # The path could lead to another build of the library.
            env={
                name: value
                for name, value in os.environ.items()
                if "GPUSHIM" not in name and name != "LD_LIBRARY_PATH"
            },
            capture_output=True,
            text=True,
            errors="replace",
        )
    done = re.search(r"^Done (\d+) runs", result.stderr, re.MULTILINE)
    if result.returncode == 0 and done:
        print(f"{parser}: clean after {done[1]} inputs", flush=True)
        return True
    progress = re.compile(r"#\d+\t|INFO:|\tNEW_FUNC")
    report = [line for line in result.stderr.splitlines() if not progress.match(line)]
    print(f"{parser}: FAILED", *report[-80:], sep="\n", flush=True)
    return False
