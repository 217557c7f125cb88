"""Shows that programs run unchanged on builds of the library from two major versions of CUDA."""

import ctypes
import os
import subprocess
from pathlib import Path

from . import conda, meson
from .shell import BUILD, PYTHON, ROOT, VENV, SetupError

OLDER = "12.9"
HOME = VENV / f"cuda-{OLDER}"
OLDER_BUILD = ROOT / f"build-cuda-{OLDER}"
PARTS = ("nvcc-impl", "cudart-static", "cudart-dev", "cccl", "nvtx-dev")
LOGS = BUILD / "toolkit-logs"


def build_older() -> None:
    nvcc = HOME / "bin/nvcc"
    if not nvcc.exists():
        packages = [f"cuda-{part}={OLDER}" for part in PARTS]
        conda.create(HOME, packages, f"the second build needs CUDA {OLDER} in {HOME}")
    alike = ("werror", "gpu_architectures")
    options = {name: meson.configured_options(BUILD)[name] for name in alike}
    meson.build(OLDER_BUILD, options | {"cuda": "enabled", "nvcc": str(nvcc), "tests": "disabled"})


def read_toolkit(folder: Path) -> str:
    version = ctypes.c_int32()
    ctypes.CDLL(str(folder / "libgpushim.so.1")).gsh_cuda_get_versions(ctypes.byref(version), None)
    return f"{version.value // 1000}.{version.value % 1000 // 10}"


def compare_binaries() -> bool:
    command: list[str | Path] = [PYTHON, ROOT / "tests/abi/binary_surface.py"]
    same = subprocess.call([*command, *(f / "libgpushim.so.1" for f in (BUILD, OLDER_BUILD))]) == 0
    print("ok abidiff: no difference" if same else "FAILED abidiff", flush=True)
    return same


def run_tests(parts: list[str]) -> bool:
    """Runs the test programs of build/, and the Python tests, against each library in turn."""
    folders = {read_toolkit(folder): folder for folder in (BUILD, OLDER_BUILD)}
    if len({toolkit.partition(".")[0] for toolkit in folders} - {"0"}) < 2:
        raise SetupError(
            f"the builds need toolkits of two major versions, not {' and '.join(folders)}; "
            "run tools/dev build -Dnvcc=PATH with an nvcc of CUDA 13"
        )
    statuses = []
    for toolkit, folder in folders.items():
        print(f"== the library built with CUDA {toolkit}", flush=True)
        command: list[str | Path] = [ROOT / "tools/check-gpu", LOGS / toolkit, *parts]
        statuses.append(subprocess.call(command, env={**os.environ, "LIBRARY_FOLDER": str(folder)}))
    return not any(statuses)
