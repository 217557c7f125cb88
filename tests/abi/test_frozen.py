"""Programs written for any release keep working: the surface only ever gains."""

import shutil

import pytest

pytest.importorskip("pycparser", reason="reading the headers needs pycparser")

import binary_surface
import c_surface
import pins
import python_surface
from native import output_of, program


@pytest.mark.parametrize("name", pins.PINS)
def test_nothing_that_is_pinned_has_changed(name):
    describe, find_breaks = pins.PINS[name]
    pinned = pins.read(name)
    assert len(pinned) > 30
    assert find_breaks(pinned, describe()) == []


def test_abidiff_finds_nothing_but_additions():
    program("abidiff")
    assert binary_surface.find_breaks(binary_surface.BASELINE, pins.LIBRARY) == []


# (header, old text, new text, what the report must name)
SIGNATURE = ("buffer.h", "parent, int64_t offset", "parent, int32_t offset", "gsh_buffer_slice")
FIELD = (
    "view.h",
    "    void *host;\n    int64_t offset;",
    "int64_t offset; void *host;",
    "gsh_view",
)
STATUS = ("status.h", "GSH_READ_ONLY, 6,", "GSH_READ_ONLY, 96,", "GSH_READ_ONLY")
FIXED_FIELD = (
    "launch.h",
    "int32_t kind;\n    int32_t dtype;",
    "int32_t dtype, kind;",
    "gsh_argument",
)
FIXED_SIZE = ("launch.h", "} gsh_argument;", "int64_t more; } gsh_argument;", "gsh_argument")
GROWTH = ("view.h", "} gsh_view;", "int64_t more; } gsh_view;", None)
FUNCTION = ("base.h", "GSH_API int64_t", "GSH_API void gsh_thing_do(void); GSH_API int64_t", None)


def edit_headers(folder, header, old, new):
    include = shutil.copytree(pins.INCLUDE, folder / "include")
    text = (include / "gpushim" / header).read_text()
    assert text.count(old) == 1
    (include / "gpushim" / header).write_text(text.replace(old, new))
    return include


def assert_names(breaks, culprit):
    assert culprit in "".join(breaks) if culprit else breaks == []


@pytest.mark.parametrize("edit", [SIGNATURE, FIELD, STATUS, FIXED_SIZE, GROWTH, FUNCTION])
def test_the_pins_catch_a_change_and_allow_an_addition(tmp_path, edit):
    edited = c_surface.describe_headers(edit_headers(tmp_path, *edit[:3]))
    assert_names(c_surface.find_breaks(pins.read("headers.txt"), edited), edit[3])


def build_empty_library(include, path):
    """Builds a library with the headers' functions, which do nothing."""
    functions = c_surface.read_api(include / "gpushim.h").functions
    # The prototypes get other names, since a callback is spelled as a bare address here.
    lines = [*(f"#define {name} declared_{name}" for name in functions), "#include <gpushim.h>"]
    for name, function in functions.items():
        lines.append(f"#undef {name}")
        parameters = ", ".join(f"{c_surface.spell(p.type)} {p.name}" for p in function.parameters)
        lines.append(f"{c_surface.spell(function.result)} {name}({parameters or 'void'}) {{}}")
    command = [program("cc"), "-g", "-w", "-shared", "-fPIC", f"-I{include}", "-o", path]
    output_of(*command, "-x", "c", "-", input="\n".join(lines))
    return path


@pytest.mark.parametrize("edit", [SIGNATURE, FIXED_FIELD, FIXED_SIZE, GROWTH, FUNCTION])
def test_abidiff_catches_a_change_and_allows_an_addition(tmp_path, edit):
    program("abidiff")
    baseline = tmp_path / "baseline.abi"
    binary_surface.record(build_empty_library(pins.INCLUDE, tmp_path / "old.so"), baseline)
    edited = build_empty_library(edit_headers(tmp_path, *edit[:3]), tmp_path / "new.so")
    assert_names(binary_surface.find_breaks(baseline, edited), edit[3])


@pytest.mark.parametrize(
    ("signature", "allowed"),
    [
        ("(a, out=None, extra=0, *, stream=None, more=1)", True),
        ("(a, out=None, stream=None)", True),
        ("(array, out=None, *, stream=None)", False),
        ("(a, extra=0, out=None, *, stream=None)", False),
        ("(a, out=0, *, stream=None)", False),
        ("(a, out=None, *, stream=None, needed)", False),
        ("(a, *, out=None, stream=None)", False),
        ("(a, out=None)", False),
        ("attribute", False),
    ],
)
def test_a_python_signature_may_only_gain_optional_parameters(signature, allowed):
    assert python_surface.is_compatible("(a, out=None, *, stream=None)", signature) == allowed
