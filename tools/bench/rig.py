"""Finds the GPU, the peers and the helper programs that rows need, or says what is missing."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

import gpushim as gs
from harness import Comparison, Timing, Unavailable

TIMEOUT_SECONDS = 120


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
    ordinal = find_ordinal()
    try:
        import cupy
    except ImportError as error:
        raise Unavailable(f"needs CuPy: {error}") from error
    cupy.cuda.Device(ordinal).use()
    return cupy


def import_torch() -> Any:
    try:
        import torch
    except ImportError as error:
        raise Unavailable(f"needs PyTorch: {error}") from error
    if not torch.cuda.is_available():
        raise Unavailable("needs a PyTorch with CUDA")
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
