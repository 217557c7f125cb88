"""Finds the GPU, the peers and the helper programs that rows need, or says what is missing."""

import json
import os
import platform
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import gpushim as gs
from harness import FLOOR, Unavailable
from results import Comparison, Timing

TIMEOUT_SECONDS = 120
PACKAGES = {
    **{name.lower(): name for name in ("gpushim", "NumPy", "SciPy", "CuPy", "PyAMG", "NumExpr")},
    "torch": "PyTorch",
    "cuda.core": "cuda.core",
}


@cache
def describe_machine() -> dict[str, str]:
    cpu, device = gs.device("cpu"), gs.device()
    machine = {"CPU": f"{cpu.name}, {cpu.properties['cores']} cores"}
    if device.kind == "cuda":
        machine["GPU"] = device.name
        machine["CUDA"] = "driver for {driver_version}, built with {toolkit_version}".format_map(
            device.properties
        )
    return machine


def list_versions() -> dict[str, str]:
    """Of the packages that the rows have imported."""
    modules = {name: sys.modules.get(module) for module, name in PACKAGES.items()}
    versions = {
        name: str(getattr(module, "__version__", "")) for name, module in modules.items() if module
    }
    return versions | {"Python": platform.python_version()}


def import_peer(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise Unavailable(f"needs {name}: {error}") from error


def find_gpu() -> gs.Device:
    device = gs.device()
    if device.kind != "cuda":
        raise Unavailable("needs a GPU, and the default device is the CPU")
    return device


def find_ordinal() -> int:
    """Gives CUDA's number for the GPU under test, so that a peer can work on the same one."""
    return int(find_gpu().id.removeprefix("cuda:"))


@cache
def import_cupy() -> Any:
    ordinal, cupy = find_ordinal(), import_peer("cupy")
    cupy.cuda.Device(ordinal).use()
    return cupy


@cache
def import_torch() -> Any:
    ordinal, torch = find_ordinal(), import_peer("torch")
    if not torch.cuda.is_available():
        raise Unavailable("needs a PyTorch with CUDA")
    torch.cuda.set_device(ordinal)
    return torch


def find_program(name: str) -> Path:
    """Finds one of this folder's programs or images in the library's build folder."""
    library = os.environ.get("GPUSHIM_LIBRARY")
    if not library:
        raise Unavailable(f"needs GPUSHIM_LIBRARY, to find {name} in the same build folder")
    program = Path(library).absolute().parent / "tools" / "bench" / name
    if not program.is_file():
        raise Unavailable(f"needs {program}, which a build with CUDA makes")
    return program


def read_output(*command: str | Path) -> str:
    with FLOOR.held():
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with status {done.returncode}: {done.stderr}")
    return done.stdout


def compare_in_c(program: str) -> list[Comparison]:
    ordinal = find_ordinal()
    return read_cases(find_program(program), str(ordinal))


def read_cases(*command: str | Path) -> list[Comparison]:
    """Runs one of this folder's programs, and reads the cases that it prints."""
    cases = []
    for line in read_output(*command).splitlines():
        case = json.loads(line)
        ours, *peers = (Timing(name, samples) for name, samples in case["seconds"].items())
        cases.append(Comparison(ours, peers, case=case["case"]))
    return cases
