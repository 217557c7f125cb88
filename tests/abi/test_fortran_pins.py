"""The Fortran pins notice what would stop a program from compiling, and allow the rest."""

import shutil

import pytest

pytest.importorskip("pycparser", reason="reading the headers needs pycparser")

import fortran_surface
import pins

DOT = "gs_dot(a, b, out, device, stream, stat, errmsg)\n"
MORE = DOT.replace("errmsg)", "errmsg, more)")


@pytest.mark.parametrize(
    ("file", "old", "new", "culprit"),
    [
        ("scans.f90", ", gs_dot\n", "\n", "gs_dot"),
        ("gpushim.f90", "    use gpushim_sorting\n", "", "gs_argsort"),
        ("gpushim.f90", "gs_arg, gs_struct", "gs_arg", "gs_struct"),
        ("launches.f90", "run_launch, run_graph", "run_launch", "gs_run"),
        ("gpushim_mpi.f90", ":: from_comm, ", ":: ", "gs_communicator"),
        ("handles.f90", "gs_object), public :: gs_event", "gs_object) :: gs_event", "gs_event%"),
        ("sorting.f90", "side", "edge", "gs_searchsorted"),
        ("scans.f90", "gs_dot(a, b,", "gs_dot(b, a,", "gs_dot"),
        ("textures.f90", "real(real64) function", "real function", "gs_scale"),
        ("gpushim_raw.f90", "other_axis", "second", "gsh_view_rotate"),
        ("scans.f90", DOT, MORE + "integer :: more\n", "gs_dot"),
        ("scans.f90", DOT, MORE + "integer, optional :: more\n", None),
        ("launches.f90", "run_graph", "replay", None),
    ],
)
def test_the_pins_catch_a_removal_and_allow_an_addition(tmp_path, file, old, new, culprit):
    for name in "fortran", "fortran-mpi":
        shutil.copytree(fortran_surface.SOURCES / name, tmp_path / name)
    (path,) = tmp_path.glob(f"*/{file}")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    edited = fortran_surface.describe_modules(tmp_path)
    broken = [
        each.split()[0] for each in fortran_surface.find_breaks(pins.read("fortran.txt"), edited)
    ]
    assert culprit in broken if culprit else broken == []
