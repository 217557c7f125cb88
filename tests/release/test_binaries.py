"""What the binaries ask of the system that loads them."""

import json
import re
import shlex
import sys
import zipfile

import pytest

from devtool.manylinux import X86_64
from native import ROOT, output_of

GLIBC_PARTS = r"lib(c|dl|m|pthread|rt)\.so\.\d|ld-linux-[\w-]+\.so\.\d"


def read(machine, option, path):
    return output_of(machine.tool("readelf"), "--wide", option, path)


@pytest.fixture
def wheel(machine, dist):
    (path,) = dist.glob(f"gpushim-*-py3-none-manylinux_2_28_{machine.name}.whl")
    return path


@pytest.fixture(params=["archive", "wheel"])
def binaries(request, machine, unpack, wheel, tmp_path):
    """The library, and then gpuinfo."""
    top = tmp_path
    if request.param == "archive":
        top = unpack(machine.name)
    else:
        zipfile.ZipFile(wheel).extractall(top)
    (library,), (gpuinfo,) = top.rglob("libgpushim*.so.1"), top.rglob("gpuinfo")
    return library, gpuinfo


def test_auditwheel_accepts_the_wheel(wheel):
    said = " ".join(output_of(sys.executable, "-m", "auditwheel", "show", wheel).split())
    (minor,) = re.findall(r'consistent with the following platform tag: "manylinux_2_(\d+)_', said)
    assert int(minor) <= 28


def test_they_need_glibc_alone_and_no_folder_of_the_builder(machine, binaries):
    for path in binaries:
        dynamic = read(machine, "--dynamic", path)
        needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)) - {"libgpushim.so.1"}
        assert needed and all(re.fullmatch(GLIBC_PARTS, name) for name in needed)
        folders = ":".join(re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic)).split(":")
        assert all(folder.startswith("$ORIGIN") for folder in folders if folder)
        versions = re.findall(r"GLIBC_2\.(\d+)", read(machine, "--version-info", path))
        assert max(map(int, versions)) <= 28
        assert ".symtab" not in read(machine, "--sections", path)


def test_they_load_where_pages_are_largest(machine, binaries):
    page = 4096 if machine == X86_64 else 65536
    for path in binaries:
        aligned = re.findall(r"(?m)^ *LOAD .* (0x\w+)$", read(machine, "--segments", path))
        assert min(int(each, 16) for each in aligned) >= page


def test_the_library_is_not_marked_for_shadow_stacks(machine, binaries):
    assert not re.search("SHSTK|GCS", read(machine, "--notes", binaries[0]))


@pytest.mark.parametrize(("source", "marked"), [("fiber.c", False), ("stacks.c", True)])
def test_a_compiler_that_marks_by_default_leaves_the_stack_switch_out(source, marked, tmp_path):
    """Ubuntu's and Fedora's do. One object without the mark keeps it off the library."""
    entries = json.loads((X86_64.build / "compile_commands.json").read_text())
    (entry,) = (each for each in entries if each["file"].endswith(f"lib/cpu/{source}"))
    compiler, *words = shlex.split(entry["command"])
    words = [*words[: words.index("-MD")], "-c", ROOT / "lib/cpu" / source, "-o", tmp_path / "o"]
    output_of(compiler, "-fcf-protection=full", *words, cwd=entry["directory"])
    notes = read(X86_64, "--notes", tmp_path / "o")
    assert "IBT" in notes and ("SHSTK" in notes) == marked
