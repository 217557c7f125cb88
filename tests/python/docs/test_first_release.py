"""What followed release 1.0's manual, or was built against its headers, runs on this library."""

import sys
from pathlib import Path

import numpy as np
import pytest
from first_release import FOLDER, MISSING, unpack

from manual import (
    build_as_documented,
    compile_c,
    find_blocks,
    run_c_block,
    run_fortran_block,
    run_page,
    script_environment,
)
from native import output_of

if not unpack():
    pytest.skip(MISSING, allow_module_level=True)

PAGES = [FOLDER / "README.md", *sorted(FOLDER.glob("docs/*.md"))]
EXAMPLES = FOLDER / "docs/examples"
C_PROGRAMS = {
    page.name: block for page in PAGES for block in find_blocks(page, "c") if "main(" in block.code
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if find_blocks(page, "python")], ids=lambda page: page.name
)
def test_a_pages_python_blocks_still_run(page, dev, tmp_path):
    run_page(page, dev, tmp_path)


@pytest.mark.parametrize("page", ["c-api.md", "solvers.md"])
def test_a_c_program_built_against_its_headers_still_runs(page, tmp_path):
    run_c_block(C_PROGRAMS[page], FOLDER, tmp_path)


@pytest.mark.parametrize(
    "block", find_blocks(FOLDER / "docs/fortran.md", "fortran"), ids=lambda block: str(block.line)
)
def test_a_fortran_program_still_builds_and_runs(block, tmp_path):
    run_fortran_block(block, tmp_path)


@pytest.mark.parametrize("example", ["demo.py", "fdtd"])
def test_an_example_still_passes_its_own_check(example, tmp_path):
    output_of(sys.executable, EXAMPLES / example, cwd=tmp_path, env=script_environment())


def test_axpy_still_loads_its_fatbin_or_cpu_module_from_c_and_from_python(dev, tmp_path):
    image = build_as_documented(EXAMPLES / "axpy.cu", FOLDER, dev, tmp_path)
    in_c = compile_c(EXAMPLES / "axpy.c", FOLDER, tmp_path)
    for command in [in_c], [sys.executable, EXAMPLES / "axpy.py"]:
        said = output_of(*command, image, env=script_environment())
        assert said.split()[-1] == str(1000**2)


def test_a_fatbin_or_cpu_module_still_has_its_textures_surfaces_and_warps(dev, tmp_path):
    source = Path(__file__).with_name("first_release.cu")
    module = dev.load(build_as_documented(source, FOLDER, dev, tmp_path))
    image = np.arange(4 * 64.0).reshape(4, 64) ** 2

    halved = dev.empty_array((2, 32), np.float64, writable=True)
    module.kernel("halve")(halved.surface(), dev.texture(image), grid=1, block=(32, 2))
    assert halved.download().tolist() == image.reshape(2, 2, 32, 2).mean(axis=(1, 3)).tolist()

    total = dev.upload(np.zeros(1, np.float32))
    module.kernel("sum_row")(total, dev.texture(image, dtype=np.float32), 2, grid=3, block=64)
    assert total.download()[0] == 3 * image[2].sum()
