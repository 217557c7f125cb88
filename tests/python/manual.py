"""The manual's blocks of code and its examples. A `tree` is a release's top folder."""

import importlib.util
import os
import re
import sys
from typing import NamedTuple

import pytest

from native import LIBRARY, ROOT, TESTS, output_of, program, run

FENCE = re.compile(r"^```(\w*)(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    line: int
    needs: list[str]
    code: str


def find_blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return [
        Block(text.count("\n", 0, match.start(3)) + 1, match[2].split(), match[3])
        for match in FENCE.finditer(text)
        if match[1] == language
    ]


def join_blocks(blocks):
    """Makes one script in which each line has the number that it has on the page."""
    script = ""
    for block in blocks:
        script += "\n" * (block.line - 1 - script.count("\n")) + block.code
    return script


def assert_runs_cleanly(*command, **options):
    result = run(*command, **options)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr


def is_met(need, dev):
    if need == "gpu":
        return dev.kind == "cuda"
    assert need.startswith("needs="), f"a fence has the unknown word {need!r}"
    return importlib.util.find_spec(need.removeprefix("needs=")) is not None


def script_environment():
    # Dask would take the tests' folder `sparse` for the package of that name.
    paths = [path for path in sys.path if path != str(ROOT / "tests" / "python")]
    return {"PYTHONPATH": os.pathsep.join(paths), "GPUSHIM_LIBRARY": LIBRARY}


def run_page(page, dev, folder):
    blocks = [b for b in find_blocks(page, "python") if all(is_met(n, dev) for n in b.needs)]
    if not blocks:
        pytest.skip("every block needs a GPU or a module that is not here")
    script = folder / f"{page.stem}_md.py"
    script.write_text(join_blocks(blocks), encoding="utf-8")
    assert_runs_cleanly(sys.executable, script, cwd=folder, env=script_environment())


def compile_c(source, tree, folder):
    flags = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{tree}/include"]
    link = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-o", folder / source.stem]
    output_of(program("cc", "gcc", "clang"), *flags, source, *link)
    return link[-1]


def run_c_block(block, tree, folder):
    source = folder / "example.c"
    source.write_text(join_blocks([block]), encoding="utf-8")
    assert_runs_cleanly(compile_c(source, tree, folder), cwd=folder, env={"GPUSHIM_LEAKS": "1"})


def compile_fortran(folder, *arguments):
    """Builds a.out with the module that the Fortran suite has."""
    module = TESTS / "fortran/libgpushim_fortran.a"
    link = [module, LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
    output_of(program("gfortran"), f"-I{module}.p", *arguments, *link, cwd=folder)


def run_fortran_block(block, folder):
    (folder / "example.f90").write_text(join_blocks([block]), encoding="utf-8")
    compile_fortran(folder, "-std=f2018", "-O2", "-Wall", "-Werror", "example.f90")
    assert_runs_cleanly(folder / "a.out", env={"GPUSHIM_LEAKS": "1"})


def build_as_documented(source, tree, dev, folder):
    """Builds kernels ahead of time, with the command in the comment of the tree's axpy.cu."""
    compiler = "nvcc" if dev.kind == "cuda" and dev.name != "Simulated GPU" else "g++"
    example = (tree / "docs/examples/axpy.cu").read_text(encoding="utf-8")
    comment = " ".join(re.findall(r"^//(.*)", example, re.MULTILINE))
    words = re.search(rf"{re.escape(compiler)} (.*? -o \S+)", comment)[1].split()
    paths = {"include": tree / "include", "axpy.cu": source}
    found = program(compiler, f"/usr/local/cuda/bin/{compiler}")
    output_of(found, *(paths.get(word, word) for word in words), cwd=folder)
    return folder / words[-1]
