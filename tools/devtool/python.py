"""The virtual environment and the packages in it."""

import shutil
import sys
from pathlib import Path

from . import debian
from .shell import PYTHON, ROOT, VENV, prepend, require, say, succeeds

REQUIREMENTS = ROOT / "tools" / "requirements"

# A copy of each requirements file as it was when pip last satisfied it.
INSTALLED = VENV / "installed"

# Where .venv was when it was filled: its scripts hold that path.
ORIGIN = VENV / "origin"

NO_VENV = "cannot make .venv; on Debian or Ubuntu: sudo apt-get install python3-venv"


def install(*groups: str) -> None:
    """Installs each tools/requirements/GROUP.txt that is new or has changed."""
    prepend("PATH", PYTHON.parent)
    if not PYTHON.exists() or (ORIGIN.exists() and ORIGIN.read_bytes() != bytes(VENV)):
        _create()
    stale = [group for group in groups if not _is_installed(REQUIREMENTS / f"{group}.txt")]
    if not stale:
        return
    if not succeeds([PYTHON, "-c", "import pip"]):
        _install_pip()
    INSTALLED.mkdir(exist_ok=True)
    ORIGIN.write_bytes(bytes(VENV))
    for group in stale:
        path = REQUIREMENTS / f"{group}.txt"
        say(f"installing {path.relative_to(ROOT)} into {VENV}")
        options = ["--quiet", "--disable-pip-version-check", "--no-compile"]
        require(
            [PYTHON, "-m", "pip", "install", *options, "-r", path],
            f"cannot install {path.relative_to(ROOT)}; with no network, see GPUSHIM_DEV_PREBUILT",
        )
        shutil.copyfile(path, INSTALLED / path.name)


def _is_installed(requirements: Path) -> bool:
    record = INSTALLED / requirements.name
    return record.exists() and record.read_bytes() == requirements.read_bytes()


def _create() -> None:
    say(f"making {VENV}")
    # Whatever is there belongs to another path, or to a Python that has since been removed.
    for folder in PYTHON.parent, VENV / "lib", INSTALLED, debian.UNPACKED:
        shutil.rmtree(folder, ignore_errors=True)
    require([sys.executable, "-m", "venv", "--without-pip", VENV], NO_VENV, quiet=True)


def _install_pip() -> None:
    if succeeds([PYTHON, "-m", "ensurepip", "--default-pip"]):
        return
    # Debian keeps ensurepip in a package of its own, but pip's wheel can install itself.
    debian.unpack("python3-pip-whl", instead="python3-venv")
    wheel = max(debian.UNPACKED.glob("usr/share/python-wheels/pip-*.whl"))
    require([PYTHON, wheel / "pip", "install", "--no-index", wheel], NO_VENV, quiet=True)
