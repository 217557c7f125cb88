"""Builds the wheels and archives of a release into dist/."""

import gzip
import json
import os
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path

from . import fortran, julia, julia_package, manylinux, meson, python
from .manylinux import MACHINES, Machine
from .release import Release
from .shell import PYTHON, ROOT, SetupError, require, say

DIST = ROOT / "dist"

MOST_LIBRARY_BYTES = 25_000_000
MOST_WHEEL_BYTES = 15_000_000

# Any fixed time makes the same files give the same archive. This is the start of 2000.
ARCHIVE_TIME = 946_684_800

# What each language makes of the archives.
STEPS: list[Callable[[Release], None]] = [julia_package.write, fortran.write]


def build(url: str | None) -> None:
    python.install("build", "test", "packages", "release")
    manylinux.provide()
    julia.provide()
    fortran.provide()
    shutil.rmtree(DIST, ignore_errors=True)
    DIST.mkdir()
    archives, prefixes = {}, {}
    for machine in MACHINES:
        options = manylinux.choose_options(machine)
        prefixes[machine.name] = prefix = _install(machine, options)
        _hold_size(prefix / "lib/libgpushim.so.1", MOST_LIBRARY_BYTES)
        archives[machine.name] = _write_archive(machine, prefix)
        _hold_size(_build_wheel(machine, options), MOST_WHEEL_BYTES)
    release = Release(_read_version(MACHINES[0]), url, DIST, archives, prefixes)
    for step in STEPS:
        step(release)


def _read_version(machine: Machine) -> str:
    about = json.loads((machine.build / "meson-info/intro-projectinfo.json").read_text())
    return str(about["version"])


def _install(machine: Machine, options: dict[str, str]) -> Path:
    """Builds the C suite and what `meson install` needs, and gives the prefix that it fills."""
    own = {"wheel": "false", "prefix": "/"}
    meson.configure(machine.build, options | own, manylinux.write_cross_file(machine))
    targets = json.loads((machine.build / "meson-info/intro-targets.json").read_text())
    files = [Path(file) for each in targets if each["installed"] for file in each["filename"]]
    wanted = [file.relative_to(machine.build) for file in files]
    meson.make(machine.build, [*wanted, "tests/c/test_gpushim"])
    staged = machine.build / "staged"
    shutil.rmtree(staged, ignore_errors=True)
    prefix = staged / f"gpushim-{_read_version(machine)}"
    install: list[str | Path] = [*meson.MESON, "install", "--no-rebuild", "-C", machine.build]
    require([*install, "--destdir", prefix], "cannot install", quiet=True)
    (prefix / "share/doc/gpushim").mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", prefix / "share/doc/gpushim")
    return prefix


def _write_archive(machine: Machine, prefix: Path) -> Path:
    def make_plain(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        entry.mode = 0o755 if entry.mode & 0o100 else 0o644
        entry.mtime = ARCHIVE_TIME
        return entry

    path = DIST / f"{prefix.name}-linux-{machine.name}.tar.gz"
    with (
        gzip.GzipFile(path, "wb", compresslevel=6, mtime=ARCHIVE_TIME) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        archive.add(prefix, prefix.name, filter=make_plain)
    return path


def _build_wheel(machine: Machine, options: dict[str, str]) -> Path:
    """The archive's build folder serves, so that nothing is compiled again."""
    tag = f"manylinux_{manylinux.GLIBC.replace('.', '_')}_{machine.name}"
    binaries = ["libgpushim.so.1", "tools/gpuinfo/gpuinfo"]
    settings = [f"-Cbuild-dir={machine.build}", *(f"-Ccompile-args={each}" for each in binaries)]
    settings += [f"-Csetup-args=-D{name}={value}" for name, value in options.items()]
    # auditwheel cannot give a chosen tag to another machine's wheel, so the tests have it check.
    command: list[str | Path] = ["env", f"_PYTHON_HOST_PLATFORM={tag}", PYTHON, "-m", "build"]
    command += ["--wheel", "--no-isolation", "--skip-dependency-check", "--outdir", DIST]
    require([*command, *settings], "cannot build the wheel", quiet=True)
    # meson-python has changed their run paths in place, so the next archive must link its own.
    for each in binaries:
        (machine.build / each).unlink()
    (wheel,) = DIST.glob(f"*-{tag}.whl")
    return wheel


def _hold_size(path: Path, most: int) -> None:
    size = path.stat().st_size
    told = f"{os.path.relpath(path, ROOT)} is {size / 1e6:.1f} MB"
    if size >= most:
        raise SetupError(f"{told}, and must be under {most / 1e6:.0f} MB")
    say(told)
