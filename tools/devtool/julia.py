"""Julia, from conda-forge where the machine has none, and how its tests are run."""

import os
import shutil
import uuid
from pathlib import Path

from . import conda
from .shell import PYTHON, ROOT, VENV, Command, prepend

HOME = VENV / "julia"
PACKAGE = ROOT / "bindings" / "julia"


def activate() -> None:
    if HOME.is_dir():
        prepend("PATH", HOME / "only")


def provide() -> None:
    if shutil.which("julia"):
        return
    conda.create(HOME, ["julia"], "the Julia tests need julia on PATH")
    # Its bin folder also has git, curl and more, which must not hide the machine's own.
    (HOME / "only").mkdir(exist_ok=True)
    (HOME / "only/julia").symlink_to("../bin/julia")
    activate()


def make_depot(scratch: Path) -> dict[str, str]:
    """Gives the environment of a new depot, in which Pkg needs no registry and no network."""
    # Pkg fetches a registry into a depot that has none, so this one gets an empty one.
    registry = scratch / "registries" / "Empty"
    registry.mkdir(parents=True)
    (registry / "Registry.toml").write_text(
        f'name = "Empty"\nuuid = "{uuid.uuid4()}"\n[packages]\n'
    )
    return {
        # The empty entry stands for Julia's own depots, which hold the compiled standard libraries.
        "JULIA_DEPOT_PATH": f"{scratch}{os.pathsep}",
        "JULIA_PKG_OFFLINE": "true",
        "JULIA_PKG_PRECOMPILE_AUTO": "0",
        "JULIA_PKG_SERVER": "",
    }


def test_command(scratch: Path) -> tuple[Command, dict[str, str]]:
    """Gives a run of Pkg.test, and its environment."""
    env = make_depot(scratch) | {"GPUSHIM_TEST_PYTHON": str(PYTHON)}
    # Nearly all the time goes into compiling code that runs once.
    script = "using Pkg; Pkg.test(julia_args=`-O0 --compile=min --threads=2`)"
    options = ["--startup-file=no", "-O0", f"--project={PACKAGE}"]
    return ["julia", *options, "-e", script], env
