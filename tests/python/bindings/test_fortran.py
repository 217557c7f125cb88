"""The Fortran module: its suite in tests/fortran, its raw layer, and its page of the manual."""

import re
import sys

import pytest

from manual import compile_fortran, find_blocks, run_fortran_block
from native import LIBRARY, ROOT, TESTS, output_of, program, run

BUILT = TESTS / "fortran"
SOURCES = ROOT / "bindings/fortran"
PAGE = ROOT / "docs/fortran.md"

NAMES = [
    name
    for path in sorted((ROOT / "tests/fortran").glob("test_*.f90"))
    for name in re.findall(r"call test\('(.*)'\)", path.read_text())
]


@pytest.fixture(scope="module")
def suite():
    if not (BUILT / "test_fortran").exists():
        program("gfortran")
        pytest.fail("the build has no Fortran suite; set it up again, now that gfortran is here")
    return BUILT / "test_fortran"


@pytest.fixture(scope="module")
def outcome(suite):
    env = {"GPUSHIM_LEAKS": "1", "LD_LIBRARY_PATH": LIBRARY.parent}
    assert f"{LIBRARY.parent}/libgpushim" in output_of(program("ldd"), suite, env=env)
    return run(suite, env=env, cwd=ROOT)


@pytest.mark.parametrize("name", NAMES)
def test_in_fortran(name, outcome):
    assert f"pass: {name}" in outcome.stdout.splitlines(), outcome.stdout + outcome.stderr


def test_the_suite_ends_cleanly_with_nothing_left_alive(outcome):
    assert (outcome.returncode, outcome.stderr) == (0, "")
    assert len(outcome.stdout.splitlines()) == len(NAMES)


def test_the_suite_passes_on_simulated_gpus_which_run_work_late(suite):
    simulated = TESTS / "c/simulated"
    env = {"LD_LIBRARY_PATH": simulated, "GPUSHIM_DEVICE": "cuda"}
    assert str(simulated) in output_of(program("ldd"), suite, env=env)
    result = run(suite, env=env, cwd=ROOT)
    assert (result.returncode, result.stdout.count("pass: ")) == (0, len(NAMES)), result.stdout


def test_a_failure_with_errmsg_but_no_stat_stops_the_program_with_its_message(suite):
    result = run(suite, "fail")
    assert result.returncode > 0
    assert re.search(r"gpushim: .*abacus", result.stderr)


def test_the_suite_needs_no_fortran_runtime(suite):
    libraries = output_of(program("ldd"), suite)
    assert "libgpushim.so.1" in libraries
    assert not re.search("gfortran|quadmath", libraries)


def test_every_size_offset_and_constant_is_that_of_c(tmp_path):
    gfortran = program("gfortran")
    probed = output_of(sys.executable, ROOT / "tools/bindgen/probe.py")
    expected = dict(map(str.split, probed.splitlines()))
    structs = [name for name in expected if name.islower() and "." not in name]
    asked = {name: name for name in expected if name.isupper()}
    asked |= {name: f"c_sizeof(v{name})" for name in structs}
    for name in filter(lambda name: "." in name, expected.copy()):
        struct, field = name.split(".")
        asked[name] = f"loc(v{struct}%{field}) - loc(v{struct})"
        if field == "struct_size":
            asked[f"{name}'s value"] = f"v{struct}%{field}"
            expected[f"{name}'s value"] = expected[struct]
    lines = ["use iso_c_binding", "use gpushim_raw", "implicit none"]
    lines += [f"type({name}) :: v{name}" for name in structs]
    lines += [f"print *, {value}" for value in asked.values()]
    (tmp_path / "abi.f90").write_text("\n".join([*lines, "end", ""]))
    output_of(gfortran, SOURCES / "gpushim_raw.f90", "abi.f90", cwd=tmp_path)
    assert dict(zip(asked, output_of(tmp_path / "a.out").split(), strict=True)) == expected


@pytest.mark.parametrize("block", find_blocks(PAGE, "fortran"), ids=lambda block: str(block.line))
def test_the_manuals_programs_run_and_free_what_they_made(block, tmp_path):
    run_fortran_block(block, tmp_path)


WIDE_KINDS = ["-fdefault-integer-8", "-fdefault-real-8"]


def test_a_program_with_wide_default_kinds_calls_a_module_built_without(suite, tmp_path):
    (tmp_path / "main.f90").write_text("use checks; call test_kinds(); call finish(); end\n")
    sources = [ROOT / "tests/fortran" / name for name in ("checks.f90", "test_kinds.f90")]
    compile_fortran(tmp_path, *WIDE_KINDS, *sources, "main.f90")
    assert output_of(tmp_path / "a.out").count("pass: ") == sources[1].read_text().count(
        "call test("
    )


def test_the_module_compiles_cleanly_with_wide_default_kinds(tmp_path):
    listed = (SOURCES / "meson.build").read_text().split("fortran_describe")[0]
    sources = [SOURCES / name for name in re.findall(r"\w+\.f90", listed)]
    flags = [*WIDE_KINDS, "-fsyntax-only", "-std=f2018", "-Wall", "-Werror"]
    output_of(program("gfortran"), *flags, *sources, cwd=tmp_path)


def test_the_manual_names_every_procedure_and_the_suite_calls_each():
    exported = " ".join(re.findall(r"public :: (.*)", "".join(read_sources(SOURCES))))
    names = set(re.findall(r"\bgs_\w+", exported)) - {
        "gs_event",
        "gs_launch",
        "gs_mapping",
        "gs_object",
        "gs_product",
    }
    for text in PAGE.read_text(encoding="utf-8"), "".join(read_sources(ROOT / "tests/fortran")):
        assert names - set(re.findall(r"\bgs_\w+", text)) == set()


def read_sources(folder):
    return [path.read_text() for path in folder.glob("*.f90")]
