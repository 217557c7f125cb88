"""The fpm package, and the tools that try it: fpm and flang."""

import shutil
import tempfile
from pathlib import Path

from . import conda, debian
from .release import Release
from .shell import ROOT, VENV

HOME = VENV / "fortran"
FLANG = 22


def provide() -> None:
    if not (HOME / "bin/fpm").exists():
        conda.create(HOME, ["fpm", f"flang={FLANG}"], "the Fortran package's tests need fpm")
    # conda-forge's flang comes without its runtime.
    if not any(debian.UNPACKED.glob(f"usr/lib/llvm-{FLANG}/lib/clang/*/lib/*/libflang_rt.*")):
        debian.unpack(f"libflang-{FLANG}-dev")


def write(release: Release) -> None:
    """Packs the part of the repository that fpm reads."""
    with tempfile.TemporaryDirectory(prefix="gpushim-fpm-") as scratch:
        top = Path(scratch, f"{release.top}-fpm")
        for name in "bindings/fortran", "bindings/fortran-mpi", "include":
            shutil.copytree(ROOT / name, top / name, ignore=shutil.ignore_patterns("meson.build"))
        for name in "fpm.toml", "LICENSE":
            shutil.copy(ROOT / name, top)
        shutil.make_archive(str(release.folder / top.name), "gztar", scratch, top.name)
