"""The floor plan of docs/architecture.md holds."""

import graphlib
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
LIB = ROOT / "lib"

# A folder may include its own headers and those of earlier rows.
LAYERS = [
    ["base"],
    ["compiler"],
    ["compiler/revise"],
    ["backend"],
    ["cpu", "cuda"],
    ["core/device"],
    ["core/memory"],
    ["core/copy"],
    ["core/texture"],
    ["core/kernel"],
    ["ops"],
    ["ops/formula", "ops/tile", "ops/ranks"],
    ["ops/resample", "ops/scan"],
    ["ops/filter", "ops/select", "ops/sort"],
    ["ops/sparse"],
    ["ops/precondition"],
    ["ops/solve"],
    ["ops/place"],
]
RANKS = {folder: rank for rank, row in enumerate(LAYERS) for folder in row}
CUDA_HEADER = re.compile(r"cuda[^/]*\.h|nvrtc\.h|driver_types\.h")
MOST_FILES = 40


def find_layer(path):
    """A backend's subfolders are part of it. Any other new folder needs a row."""
    folder = path.parent.relative_to(LIB)
    return folder.parts[0] if folder.parts[0] in ("cpu", "cuda") else folder.as_posix()


def find_wrong_includes(path, text):
    own = find_layer(path)
    for name in re.findall(r'^\s*#\s*include\s*["<](.*)[">]', text, re.MULTILINE):
        places = [(folder / name).resolve() for folder in (path.parent, LIB, ROOT)]
        header = next((place for place in places if place.is_file()), None)
        if header and header.is_relative_to(LIB):
            other = find_layer(header)
            allowed = other == own or RANKS[other] < RANKS[own]
        else:
            allowed = own == "cuda" or not CUDA_HEADER.fullmatch(name)
        if not allowed:
            yield f"{path.relative_to(ROOT)} includes {name}"


def test_every_include_follows_the_order_of_the_layers():
    sources = sorted(LIB.rglob("*.[ch]"))
    assert {find_layer(path) for path in sources} == set(RANKS)
    assert [line for path in sources for line in find_wrong_includes(path, path.read_text())] == []


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("base/text.c", "<backend/backend.h>"),
        ("cpu/sort.c", "<core/device/builtin.h>"),
        ("cpu/compiler/compile.c", "<cuda/gpu.h>"),
        ("core/memory/guard.c", "<core/copy/copy.h>"),
        ("core/memory/guard.c", '"../copy/copy.h"'),
        ("core/device/device.c", "<lib/ops/operand.h>"),
        ("ops/sparse/csr.c", "<ops/solve/solve.h>"),
        ("core/copy/copy.c", "<cuda_runtime.h>"),
    ],
)
def test_an_include_against_the_order_is_found(source, header):
    text = f"{(LIB / source).read_text()}#include {header}\n"
    assert list(find_wrong_includes(LIB / source, text)) == [
        f"lib/{source} includes {header[1:-1]}"
    ]


def test_kernels_and_public_headers_include_nothing_of_the_library():
    private = "|".join(folder.name for folder in LIB.iterdir() if folder.is_dir())
    for path in [*ROOT.glob("kernels/*/*"), *ROOT.glob("include/**/*.*")]:
        for name in re.findall(rf'#include ["<]((?:{private})/.*)[">]', path.read_text()):
            # The jobs that cross the backend table are plain structs, which CUB's callers take.
            is_job = path.parent.name == "cub" and name.endswith("_job.h")
            is_own = (path.parent / name).exists()
            assert is_job or is_own or not (LIB / name).exists(), f"{path} includes {name}"


def test_no_files_call_each_other_in_a_loop():
    archive = ROOT / "build/lib/libgpushim_core.a"
    if not archive.exists():
        pytest.skip("the library's objects are not here")
    listing = subprocess.check_output(["nm", "-APg", archive], text=True)
    rows = re.findall(r"([^/\[]+\.c)\.o\]?: (\S+) (\w)", listing)
    homes = {symbol: file for file, symbol, kind in rows if kind != "U"}
    assert homes["gsh_view_copy"] == "core_copy_copy.c"
    calls = graphlib.TopologicalSorter()
    for file, symbol, kind in rows:
        if kind == "U" and symbol in homes:
            calls.add(file, homes[symbol])
    calls.prepare()  # raises CycleError, which names the files


@pytest.mark.parametrize("top", ["lib", "kernels", "tests/python", "tests/c"])
def test_no_folder_is_crowded(top):
    for folder in [ROOT / top, *(ROOT / top).rglob("*/")]:
        if folder.is_dir() and folder.name != "__pycache__":
            assert sum(path.is_file() for path in folder.iterdir()) <= MOST_FILES, folder
