"""The programs in docs/examples load a kernel that was built as its source says."""

import sys

import pytest

from manual import build_as_documented, compile_c, script_environment
from native import ROOT, run

EXAMPLES = ROOT / "docs/examples"
SOURCE = EXAMPLES / "axpy.cu"


@pytest.fixture(scope="module")
def image(dev, tmp_path_factory):
    return build_as_documented(SOURCE, ROOT, dev, tmp_path_factory.mktemp("image"))


@pytest.fixture(scope="module", params=["c", "python"])
def example(request, tmp_path_factory):
    """Runs the example on an image."""
    command = [sys.executable, EXAMPLES / "axpy.py"]
    if request.param == "c":
        command = [compile_c(EXAMPLES / "axpy.c", ROOT, tmp_path_factory.mktemp("program"))]
    env = {**script_environment(), "GPUSHIM_LEAKS": 1}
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
