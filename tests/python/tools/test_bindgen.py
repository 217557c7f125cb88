"""The binding generator, run on a copy of the headers."""

import ctypes
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gpushim import _raw

pytest.importorskip("pycparser", reason="the binding generator needs pycparser")

ROOT = Path(__file__).resolve().parents[3]
RAW = "bindings/python/gpushim/_raw.py"


@pytest.fixture
def tree(tmp_path):
    for folder in ("include", "tools/bindgen", "bindings/python"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def bindgen(root, *arguments):
    command = [sys.executable, root / "tools/bindgen", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def declare(tree, declaration):
    with open(tree / "include/gpushim.h", "a") as header:
        print(declaration, file=header)


def test_the_committed_raw_layer_is_current():
    done = bindgen(ROOT, "--check")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_new_function_makes_the_raw_layer_stale_until_it_is_generated(tree):
    declare(tree, "GSH_API gsh_status gsh_thing_get(gsh_buffer b, const char *key, void **out);")
    assert bindgen(tree, "--check").returncode == 1
    assert "gsh_thing_get" not in (tree / RAW).read_text()
    assert bindgen(tree).returncode == bindgen(tree, "--check").returncode == 0
    expected = '("gsh_thing_get", c.c_int32, gsh_buffer, c.c_char_p, P(c.c_void_p))'
    assert expected in (tree / RAW).read_text()


def test_a_new_python_module_gets_a_page_that_goes_stale_with_its_docstrings(tree):
    module = tree / "bindings/python/gpushim/waves.py"
    source = '__all__ = ["hum"]\ndef hum(a: int, *, key: str = "c") -> int:\n    "Gives |a|."\n'
    module.write_text(source)
    assert bindgen(tree).returncode == 0
    page = (tree / "docs/reference/gpushim.waves.md").read_text()
    assert 'gpushim.waves.hum(a, *, key="c")\n```\n\nGives \\|a\\|.' in page
    assert "(gpushim.waves.md)" in (tree / "docs/reference/gpushim.md").read_text()
    module.write_text(source.replace("Gives", "Finds"))
    done = bindgen(tree, "--check")
    assert done.returncode == 1 and "gpushim.waves.md is stale" in done.stderr


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ("GSH_API void gsh_thing_set(long n);", "'long'"),
        ("GSH_API void gsh_thing_log(const char *format, ...);", "variadic"),
        ("typedef union gsh_thing { int32_t a; } gsh_thing;", "'union'"),
        ("GSH_API int32_t gsh_things;", "declaration"),
    ],
)
def test_what_the_abi_forbids_is_refused_with_its_place(tree, declaration, cause):
    declare(tree, declaration)
    done = bindgen(tree)
    assert done.returncode == 2
    assert "gpushim.h:" in done.stderr and cause in done.stderr


def test_every_struct_is_laid_out_as_the_c_compiler_lays_it_out():
    lines = ["#include <stddef.h>", "#include <gpushim.h>"]
    for name, struct in vars(_raw).items():
        if isinstance(struct, type) and issubclass(struct, ctypes.Structure):
            facts = [f"sizeof({name}) == {ctypes.sizeof(struct)}"]
            facts += [
                f"offsetof({name}, {f}) == {getattr(struct, f).offset}" for f, _ in struct._fields_
            ]
            lines += [f'_Static_assert({fact}, "{fact}");' for fact in facts]
    assert any("gsh_view, strides" in line for line in lines)
    command = ["cc", "-fsyntax-only", "-I", ROOT / "include", "-x", "c", "-"]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)
