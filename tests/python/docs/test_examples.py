"""The programs in docs/examples load a kernel that was built as its source says."""

import os
import re
import sys

import pytest

from native import INCLUDE, LIBRARY, ROOT, output_of, program, run

EXAMPLES = ROOT / "docs/examples"
SOURCE = EXAMPLES / "axpy.cu"


def documented_command(compiler):
    comment = " ".join(re.findall(r"^//(.*)", SOURCE.read_text(encoding="utf-8"), re.MULTILINE))
    words = re.search(rf"{re.escape(compiler)} (.*? -o \S+)", comment)[1].split()
    paths = {"include": INCLUDE, SOURCE.name: SOURCE}
    return [program(compiler, f"/usr/local/cuda/bin/{compiler}"), *(paths.get(w, w) for w in words)]


@pytest.fixture(scope="module")
def image(dev, tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    on_gpu = dev.kind == "cuda" and dev.name != "Simulated GPU"
    command = documented_command("nvcc" if on_gpu else "g++")
    output_of(*command, cwd=folder)
    return folder / command[-1]


@pytest.fixture(scope="module", params=["c", "python"])
def example(request, tmp_path_factory):
    """Runs the example on an image."""
    command = [sys.executable, EXAMPLES / "axpy.py"]
    if request.param == "c":
        command = [tmp_path_factory.mktemp("program") / "axpy"]
        flags = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{INCLUDE}"]
        link = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-o", command[0]]
        output_of(program("cc", "gcc", "clang"), *flags, EXAMPLES / "axpy.c", *link)
    env = {"PYTHONPATH": os.pathsep.join(sys.path), "GPUSHIM_LIBRARY": LIBRARY, "GPUSHIM_LEAKS": 1}
    return lambda path: run(*command, path, env=env)


def test_the_first_odd_numbers_sum_to_a_square(example, image):
    result = example(image)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.split()[-1] == str(1000**2)


def test_source_in_place_of_an_image_is_explained(example):
    result = example(SOURCE)
    assert result.returncode == 1
    assert "is CUDA source; compile it" in result.stderr
    assert "Traceback" not in result.stderr
