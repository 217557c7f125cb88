"""Configures and builds, with whatever compilers and libraries that takes."""

import json
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import debian, python
from .shell import BUILD, PYTHON, ROOT, VENV, SetupError, capture, require, say, succeeds

Options = dict[str, str]

MESON: list[str | Path] = [PYTHON, "-m", "mesonbuild.mesonmain"]


def configured_options(folder: Path) -> Options:
    """Gives the options of a build folder, or none if it was not set up for this checkout."""
    try:
        about = json.loads((folder / "meson-info/meson-info.json").read_text())
        rows = json.loads((folder / "meson-info/intro-buildoptions.json").read_text())
    except (OSError, ValueError):
        return {}
    if about["directories"]["source"] != str(ROOT) or not (folder / "build.ninja").exists():
        return {}
    return {row["name"]: _spell(row["value"]) for row in rows}


def build(folder: Path = BUILD, options: Mapping[str, str] | None = None) -> None:
    """Brings a build folder up to date, silently if it is. It keeps the options it had before."""
    current = configured_options(folder)
    wanted = dict(options or {})
    if not current:
        _require_compilers()
    python.install("build")
    if (current | wanted).get("tests") == "enabled":
        wanted |= _provide_check()
    if (current | wanted).get("cuda") != "disabled" and "nvcc" not in wanted:
        wanted |= _provide_nvcc(current)
    configure(folder, wanted)
    make(folder)


def make(folder: Path, targets: Sequence[str | Path] = ()) -> None:
    ninja: list[str | Path] = ["ninja", "-C", folder, *targets]
    if "no work to do" not in capture([*ninja, "-n"]).stdout:
        require(ninja, f"cannot build {folder.name}/")


def _spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def configure(folder: Path, options: Options, cross_file: Path | None = None) -> None:
    """Does nothing to a folder that has these options already."""
    current = configured_options(folder)
    if current and all(current.get(name) == value for name, value in options.items()):
        return
    say(f"configuring {folder}")
    setup: list[str | Path] = [*MESON, "setup", folder, ROOT]
    if current:
        setup += ["--reconfigure"]
    else:
        # What a checkout that has moved remembers is full of its old path.
        shutil.rmtree(folder / "meson-private", ignore_errors=True)
        setup += ["--cross-file", cross_file] if cross_file else []
    setup += [f"-D{name}={value}" for name, value in options.items()]
    require(setup, f"cannot configure {folder.name}/", quiet=True)


def _require_compilers() -> None:
    for variable, usual, language in ("CC", "cc", "C"), ("CXX", "c++", "C++"):
        program = (shlex.split(os.environ.get(variable, "")) or [usual])[0]
        if not shutil.which(program):
            raise SetupError(
                f'no {language} compiler "{program}"; set {variable}, or on Debian or Ubuntu: '
                "sudo apt-get install gcc g++"
            )


def _provide_check() -> Options:
    if not succeeds(["pkg-config", "--exists", "check"]):
        debian.unpack("check", *([] if shutil.which("pkg-config") else ["pkg-config"]))
    # Meson reads PKG_CONFIG_PATH only when it first sets a folder up.
    folders = [str(folder) for folder in debian.pkg_config_folders()]
    return {"pkg_config_path": _spell(folders)} if folders else {}


def _provide_nvcc(current: Options) -> Options:
    chosen = current.get("nvcc", "")
    if not Path(chosen).is_relative_to(VENV) and (chosen or _has_toolkit()):
        return {}
    python.install("cuda")
    return {"nvcc": str(max(VENV.glob("lib/python*/site-packages/nvidia/cu13/bin/nvcc")))}


def _has_toolkit() -> bool:
    """Tells whether the machine has a toolkit that is new enough. -S hides NVIDIA's wheels."""
    return succeeds([PYTHON, "-S", ROOT / "tools/meson/find_nvcc.py"])
