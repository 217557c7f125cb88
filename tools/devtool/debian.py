"""Debian and Ubuntu packages, unpacked inside .venv, so that set-up needs no root."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .shell import VENV, SetupError, prepend, require, say

UNPACKED = VENV / "debian"
PKG_CONFIG = "usr/lib/*/pkgconfig"


def pkg_config_folders() -> list[Path]:
    return sorted(UNPACKED.glob(PKG_CONFIG))


def activate() -> None:
    """Puts what has been unpacked within reach."""
    if UNPACKED.is_dir():
        prepend("PATH", UNPACKED / "usr/bin")
        prepend("LD_LIBRARY_PATH", *UNPACKED.glob("usr/lib/*-linux-gnu"))
        prepend("PKG_CONFIG_PATH", *pkg_config_folders())


def provide(program: str, package: str) -> None:
    if not shutil.which(program):
        unpack(package)


def unpack(*packages: str, instead: str = "") -> None:
    """Fetches the packages, and whichever of their dependencies the system lacks."""
    names = " ".join(packages)
    problem = f"cannot fetch {names}; on Debian or Ubuntu: sudo apt-get install {instead or names}"
    fetch = ["install", "--download-only", "--reinstall", "--no-install-recommends", "--yes"]
    _unpack(UNPACKED, fetch, packages, problem)
    activate()


def unpack_foreign(architecture: str, *packages: str) -> Path:
    """Fetches these packages alone, for any machine, and gives their folder for pkg-config."""
    home = VENV / f"debian-{architecture}"
    if not any(home.glob(PKG_CONFIG)):
        options = [f"--option=APT::Architecture{end}={architecture}" for end in ("", "s")]
        problem = f"cannot fetch {' '.join(packages)} for {architecture}, which takes Debian"
        _unpack(home, ["download"], packages, problem, options)
    return max(home.glob(PKG_CONFIG))


def _unpack(
    home: Path, fetch: list[str], packages: Sequence[str], problem: str, options: Sequence[str] = ()
) -> None:
    if not shutil.which("apt-get"):
        raise SetupError(problem)
    say(f"unpacking {' '.join(packages)} into {home}")
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="gpushim-apt-") as scratch:
        # Lists of our own, because a new machine's are empty or stale and only root can renew them.
        lists, archives = Path(scratch, "lists"), Path(scratch, "archives")
        for folder in lists, archives:
            (folder / "partial").mkdir(parents=True)
        apt = [
            "env",
            f"--chdir={archives}",
            "apt-get",
            f"--option=Dir::State::Lists={lists}",
            f"--option=Dir::Cache={scratch}",
            f"--option=Dir::Cache::Archives={archives}",
            "--option=Debug::NoLocking=true",
            *options,
        ]
        require([*apt, "update"], problem, quiet=True)
        require([*apt, *fetch, *packages], problem, quiet=True)
        for archive in archives.glob("*.deb"):
            require(["dpkg-deb", "--extract", archive, home], problem, quiet=True)
    _relocate_pkg_config_files(home)


def _relocate_pkg_config_files(home: Path) -> None:
    escaped = re.sub(r"""([\s\\'"#])""", r"\\\1", str(home))
    for path in home.glob(f"{PKG_CONFIG}/*.pc"):
        text = path.read_text()
        path.write_text(re.sub(r"(?m)^\w+=(?=/usr\b)", lambda name: name[0] + escaped, text))
