"""The Fortran suite on the archive's module, with other default kinds and with flang."""

import functools
import re

import pytest

from native import ROOT, output_of, program, run

SUITE = ROOT / "tests/fortran"
FLANG = ROOT / ".venv/fortran/bin/flang"
INTEGERS, REALS = ("-fdefault-integer-8",), ("-fdefault-real-8",)

FORMS = {
    "integer-8": ("gfortran", INTEGERS),
    "real-8": ("gfortran", REALS),
    "both": ("gfortran", INTEGERS + REALS),
    "flang": ("flang", ()),
    "flang with both": ("flang", INTEGERS + REALS),
}


def find_tools(compiler):
    """Gives the Fortran compiler, the C compiler with its header, and what linking takes."""
    if compiler == "gfortran":
        return program("gfortran"), program("gcc"), []
    (runtime,) = ROOT.glob(".venv/debian/usr/lib/llvm-*/lib/clang/*/lib/*/libflang_rt.runtime.a")
    return FLANG, FLANG.with_name("clang"), [f"-L{runtime.parent}", "--sysroot=/"]


@pytest.fixture(scope="module")
def build_module(prefix, tmp_path_factory):
    @functools.cache
    def build_module(compiler, flags):
        fortran, c, _ = find_tools(compiler)
        folder, sources = tmp_path_factory.mktemp("module"), prefix / "share/gpushim/fortran"
        output_of(c, "-c", f"-I{prefix}/include", sources / "describe.c", cwd=folder)
        output_of(fortran, "-c", *flags, sources / "gpushim.f90", cwd=folder)
        return folder

    return build_module


def link(compiler, module, prefix):
    library = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lgpushim"]
    return [f"-I{module}", *module.glob("*.o"), *library, *find_tools(compiler)[2]]


@pytest.fixture(scope="module")
def image(prefix, tmp_path_factory):
    """The suite loads ../c/ahead.so, from where its program is."""
    path = tmp_path_factory.getbasetemp() / "c/ahead.so"
    path.parent.mkdir()
    options = ["-std=c++17", "-shared", "-fPIC", f"-I{prefix}/include", "-x", "c++"]
    output_of(program("g++"), *options, ROOT / "tests/c/ahead.cu", "-o", path)


@pytest.mark.usefixtures("image")
@pytest.mark.parametrize("form", FORMS)
def test_the_suite_passes(form, build_module, prefix, bare, tmp_path):
    compiler, flags = FORMS[form]
    fortran, module = find_tools(compiler)[0], build_module(compiler, flags)
    tests = sorted(SUITE.glob("test_*.f90"))
    for source in SUITE / "checks.f90", SUITE / "table.f90", *tests, SUITE / "main.f90":
        # The other tests mean float32 by `real`, and float64 by `double precision`.
        own = [each for each in flags if source.stem == "test_kinds" or each not in REALS]
        output_of(fortran, "-c", *own, f"-I{module}", source, cwd=tmp_path)
    output_of(fortran, *tmp_path.glob("*.o"), *link(compiler, module, prefix), cwd=tmp_path)
    result = run(tmp_path / "a.out", env=bare | {"GPUSHIM_LEAKS": 1}, cwd=ROOT)
    count = sum(len(re.findall(r"call test\(", path.read_text())) for path in tests)
    assert (result.returncode, result.stdout.count("pass: ")) == (0, count), result
    assert result.stderr == ""


def test_the_mpi_module_solves_with_wide_default_kinds(build_module, prefix, bare, tmp_path):
    module = build_module("gfortran", INTEGERS + REALS)
    sources = [
        prefix / "share/gpushim/fortran/gpushim_mpi.f90",
        ROOT / "tests/release/fortran/ranks.f90",
    ]
    libraries = link("gfortran", module, prefix)
    output_of(program("mpifort"), *INTEGERS, *REALS, *sources, *libraries, cwd=tmp_path)
    launch = [program("mpirun"), "--allow-run-as-root", "--oversubscribe", "-np", "2"]
    assert output_of(*launch, tmp_path / "a.out", env=bare).split() == ["solved"] * 2


def test_another_compilers_header_is_refused(build_module, prefix, bare, tmp_path):
    module, foreign = build_module("gfortran", INTEGERS), build_module("flang", ())
    sources = [
        ROOT / "tests/release/fortran/rotate.f90",
        module / "gpushim.o",
        foreign / "describe.o",
    ]
    library = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lgpushim"]
    output_of(program("gfortran"), f"-I{module}", *sources, *library, cwd=tmp_path)
    result = run(tmp_path / "a.out", env=bare)
    assert result.returncode > 0
    assert "ISO_Fortran_binding.h of another Fortran compiler" in result.stderr
