"""A new constant, or a launch that does not match its kernel, cannot go unnoticed."""

import json
import re
import shlex
import shutil

import numpy as np
import pytest

from native import INCLUDE, ROOT, run

DTYPES = re.findall(
    r'X\((\w+), \d+, "(\w+)", \'(.)\', (\d+)\)', (INCLUDE / "gpushim/view.h").read_text()
)
HEADERS = {
    "METHOD": "solver.h",
    "PRECONDITIONER": "operator.h",
    "EXTEND": "resample.h",
    "ADDRESS": "texture.h",
}

# Each source, and the choices that it or its headers spell out.
PLACES = {
    "lib/base/number.c": "DTYPE",
    "lib/core/memory/dlpack.c": "DTYPE",
    "lib/cpu/texture.c": "DTYPE ADDRESS",
    "lib/ops/sort/keys.c": "DTYPE",
    "lib/ops/solve/method.c": "METHOD",
    "lib/ops/solve/engine.c": "METHOD PRECONDITIONER",
    "kernels/prefilter.cpp": "DTYPE EXTEND",
}


def constants_of(choice):
    if choice == "DTYPE":
        return [row[0] for row in DTYPES]
    text = (INCLUDE / "gpushim" / HEADERS[choice]).read_text()
    return re.findall(rf"(GSH_{choice}_\w+) = \d", text)


@pytest.fixture(scope="module")
def check():
    """Checks a text as the build compiles `source`, but with no blanket -Werror."""
    database = ROOT / "build/compile_commands.json"
    if not database.exists():
        pytest.skip("the library's build folder is not here")
    entries = json.loads(database.read_text())

    def check(source, text=None, include=INCLUDE):
        entry = next(each for each in entries if each["file"].removeprefix("../") == source)
        words = shlex.split(entry["command"])
        compiler, *flags = (word for word in words[: words.index("-MD")] if "ccache" not in word)
        flags = [flag for flag in flags if flag != "-Werror"]
        language = "c" if source.endswith(".c") else "c++"
        given = [entry["file"]] if text is None else ["-x", language, "-"]
        flags += ["-fdiagnostics-color=never", "-fsyntax-only"]
        command = [compiler, f"-I{include}", *flags, *given]
        done = run(*command, input=text, cwd=entry["directory"], env={"LC_ALL": "C"})
        errors = "\n".join(re.findall(r"error: .*", done.stderr))
        assert bool(errors) == bool(done.returncode), done.stderr
        return errors

    return check


def copy_headers(folder, row):
    """Gives the public headers, with one more row in the table of types."""
    shutil.copytree(INCLUDE, folder, dirs_exist_ok=True)
    view = folder / "gpushim/view.h"
    start = "#define GSH_DTYPE_TABLE(X)"
    view.write_text(re.sub(rf"({re.escape(start)}(.*\\\n)*.*)", rf"\1 X({row})", view.read_text()))
    return folder


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """The public headers, with a new constant for each choice."""
    row = f"GSH_DTYPE_NEW, {len(DTYPES) + 1}, \"new\", 'f', 2"
    folder = copy_headers(tmp_path_factory.mktemp("include"), row)
    for choice, name in HEADERS.items():
        header, start = folder / "gpushim" / name, f"enum gsh_{choice.lower()}_constant {{"
        header.write_text(header.read_text().replace(start, f"{start} GSH_{choice}_NEW = 99,"))
    return folder


@pytest.mark.parametrize("source", PLACES)
def test_a_new_constant_stops_the_build_where_it_needs_a_case(check, grown, source):
    named = re.findall(r"GSH_(\w+)_NEW\W+not handled", check(source, include=grown))
    assert set(named) == set(PLACES[source].split())


@pytest.mark.parametrize(
    ("step", "size", "error"),
    [(1, 2, None), (2, 2, "the next number"), (1, 3, "power of two"), (1, 32, "MAX_ITEM_BYTES")],
)
def test_a_type_has_the_next_number_and_a_size_that_copies_take(check, tmp_path, step, size, error):
    include = copy_headers(tmp_path, f"GSH_NEW, {len(DTYPES) + step}, \"new\", 'u', {size}")
    errors = check("lib/base/dtype.c", include=include)
    assert error in errors if error else not errors


def test_each_switch_or_table_of_a_choice_says_what_it_covers():
    sources = [*ROOT.glob("lib/**/*.[ch]"), *ROOT.glob("kernels/*/*")]
    covered = {}
    for choice in ["DTYPE", *HEADERS]:
        names = "|".join(constants_of(choice))
        case = re.compile(rf"case ({names}):|\[({names})\] =|, ({names})\}},\n")
        for path in sources:
            if case.search(text := path.read_text()):
                covered[path, choice] = f"COVERS(gsh_{choice.lower()}_constant," in text
    assert covered[ROOT / "lib/ops/solve/method.c", "METHOD"]
    assert [place for place in covered if not covered[place]] == []


def test_numpy_has_each_element_type():
    types = [np.dtype(name) for _, name, _, _ in DTYPES]
    found = [(f"GSH_{t.name.upper()}", t.name, t.kind, str(t.itemsize)) for t in types]
    assert found == DTYPES


def test_julia_and_fortran_have_each_element_type():
    julia = (ROOT / "bindings/julia/src/layout.jl").read_text()
    assert re.findall(r"\w => (GSH_\w+)", julia) == constants_of("DTYPE")
    fortran = (ROOT / "bindings/fortran/text.f90").read_text()
    assert set(re.findall(r"GSH_BOOL[:,] ?(GSH_\w+)", fortran)) == {DTYPES[-1][0]}


@pytest.mark.parametrize("choice", HEADERS)
def test_fortran_has_a_word_for_each_constant(choice):
    """Python and Julia make theirs from the constants' names."""
    text = "".join(path.read_text() for path in ROOT.glob("bindings/fortran/*.f90"))
    found = re.findall(rf"choice\('[\w-]+', (GSH_{choice}_\w+)\)", text)
    assert set(found) == set(constants_of(choice)) != set()


LAUNCH = """
#include <core/device/builtin.h>
#include <kernels/sort/sort.h>
#include <kernels/sparse/sparse.h>
gsh_status launch(stream *queue, launch_shape *shape, sort_widen_arguments *widening,
                  multiply_arguments *product) {
    return builtin_launch(queue, shape, %s);
}
"""


@pytest.mark.parametrize(
    ("work", "error"),
    [
        ("sort_widen_kernel(widening)", None),
        ("csr_multiply_kernel(GSH_FLOAT32, product)", None),
        ("sort_gather_kernel(widening)", "incompatible pointer type"),
        ("csr_multiply_kernel(GSH_FLOAT32, widening)", "incompatible pointer type"),
        ("csr_multiply_kernel(product)", "too few arguments"),
        ("sort_wide_kernel(widening)", "sort_wide_kernel"),
    ],
)
def test_a_launch_must_match_its_kernel(check, work, error):
    errors = check("lib/ops/sort/plain.c", LAUNCH % work)
    assert error in errors if error else not errors


DEFINITION = """
#define BUILTIN_FILE "sort"
#define __global__
#define __grid_constant__
#define GSH_EXPORT_KERNEL(name)
#include <kernels/sort/sort.h>
void widen(const sort_widen_arguments &job);
DEFINE_KERNEL(%s) { widen(job); }
"""


@pytest.mark.parametrize(
    ("name", "error"),
    [("sort_widen", None), ("sort_gather", "widen"), ("sort_wide", "sort_wide_parameter")],
)
def test_a_definition_must_match_its_declaration(check, name, error):
    errors = check("kernels/sort.cpp", DEFINITION % name)
    assert error in errors if error else not errors
