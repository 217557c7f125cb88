"""Programs built against an unpacked archive."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from old_glibc import find_loader, launcher

from native import output_of, run

PROGRAM = Path(__file__).with_name("rotate.c")

CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.19)
project(user C)
find_package(gpushim 1.1 REQUIRED)
add_executable(rotate rotate.c)
target_link_libraries(rotate gpushim::gpushim)
"""


def test_pkg_config_builds_the_main_job_which_runs_under_the_old_glibc(
    machine, unpack, bare, tmp_path
):
    prefix = unpack(machine.name)
    env = bare | {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    flags = output_of("pkg-config", "--cflags", "--libs", "gpushim", env=env).split()
    output_of(machine.tool("gcc"), PROGRAM, *flags, "-o", tmp_path / "rotate", env=bare)
    said = output_of(*launcher(machine, prefix / "lib"), tmp_path / "rotate", env=bare)
    assert said == "0 wrong under glibc 2.28\n"


def test_cmake_builds_the_main_job_with_the_systems_compiler(prefix, bare, tmp_path):
    shutil.copy(PROGRAM, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_LISTS)
    options = {"env": bare, "cwd": tmp_path}
    output_of("cmake", "-GNinja", "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}", ".", **options)
    output_of("cmake", "--build", "b", **options)
    assert output_of(tmp_path / "b/rotate", **options).startswith("0 wrong")


def test_gpuinfo_finds_its_library_which_has_cuda(machine, unpack, bare):
    gpuinfo = unpack(machine.name) / "bin/gpuinfo"
    report = json.loads(output_of(*launcher(machine), gpuinfo, "--json", env=bare))
    assert report["cuda"]["toolkit_version"] == "13.0"
    assert "cpu" in [device["id"] for device in report["devices"]]


@pytest.mark.parametrize("env", [{}, {"GPUSHIM_CHECK": 1, "CK_RUN_CASE": "guard"}], ids=str)
def test_the_c_suite_passes_on_the_cpu_device(machine, env, unpack, bare, tmp_path):
    # The suite looks for its module beside the process's own file, which is then the loader.
    loader = shutil.copy(find_loader(machine), tmp_path)
    shutil.copy(machine.build / "tests/c/ahead.so", tmp_path)
    suite = shutil.copy(machine.build / "tests/c/test_gpushim", tmp_path)
    runtime = Path(output_of(machine.tool("g++"), "-print-file-name=libstdc++.so.6").strip())
    words = launcher(machine, unpack(machine.name) / "lib", runtime.parent, loader=loader)
    env = bare | env | {"GPUSHIM_DEVICE": "cpu", "GPUSHIM_CXX": machine.tool("g++")}
    done = run(*words, suite, env=env, stderr=subprocess.STDOUT, timeout=3600)
    assert done.returncode == 0 and "Failures: 0, Errors: 0" in done.stdout, done.stdout
