"""The built library and gpuinfo as files and processes, with no help from the Python package."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "include"
LIBRARY = Path(os.environ.get("GPUSHIM_LIBRARY") or ROOT / "build/libgpushim.so.1").absolute()
# A second build of the library has no tests of its own, and runs those of the first.
TESTS = LIBRARY.parent / "tests" if (LIBRARY.parent / "tests").is_dir() else ROOT / "build/tests"
GPUINFO = LIBRARY.parent / "tools/gpuinfo/gpuinfo"

# Containers run as root, have fewer cores than ranks, and let no process read another's memory.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "GPUSHIM_THREADS": 1,
}


def run(*command, env=None, **options):
    """Runs a command with `env` laid over this process's environment; None unsets a variable."""
    merged = {k: str(v) for k, v in {**os.environ, **(env or {})}.items() if v is not None}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options}
    return subprocess.run(command, env=merged, encoding="utf-8", **options)


def output_of(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def program(*names):
    """Finds the first of these programs, or skips the test."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def gpuinfo(*arguments, **options):
    return run(GPUINFO, *arguments, **options)


def gpuinfo_json(*arguments, **options):
    return json.loads(output_of(GPUINFO, "--json", *arguments, **options))


def toolkit_version():
    """The CUDA version of this build as 1000 * major + 10 * minor, or 0 without CUDA."""
    toolkit = ctypes.c_int32()
    ctypes.CDLL(str(LIBRARY)).gsh_cuda_get_versions(ctypes.byref(toolkit), None)
    return toolkit.value


FIND_DEVICE = """
import ctypes, json, sys
library = ctypes.CDLL(sys.argv[1])
device, text, capacity = ctypes.c_uint64(), ctypes.create_string_buffer(4096), ctypes.c_int64(4096)
status = library.gsh_device_find(sys.argv[2].encode() or None, ctypes.byref(device))
if status == 0:
    library.gsh_device_get_text(device, b"id", text, capacity, None)
else:
    library.gsh_error_get_message(text, capacity)
said = text.value.decode()
library.gsh_status_get_name(status, text, capacity, None)
print(json.dumps([text.value.decode(), said]))
"""


def find_device(name="", env=None):
    """Asks a new process for a device. Gives the status's name, and the id or the error."""
    result = run(sys.executable, "-c", FIND_DEVICE, LIBRARY, name, env=env)
    assert (result.returncode, result.stderr) == (0, "")
    return tuple(json.loads(result.stdout))


def compile_for(architecture, path, *options, **settings):
    """Runs NVRTC as for a GPU of this architecture, which need not be there; see compile_for.c."""
    tool = LIBRARY.parent / "tests/c/compile_for"
    if not tool.exists():
        pytest.skip("needs a build with CUDA")
    return run(tool, str(architecture), path, *options, **settings)
