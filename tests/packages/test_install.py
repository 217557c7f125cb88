"""Installing as users do, into clean places outside the checkout. These build from HEAD."""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from manual import find_blocks
from native import LIBRARY, ROOT, output_of, program, run

# One architecture, unoptimized, builds many times faster, and installs in the same way.
QUICK = ["-Csetup-args=-Dgpu_architectures=90", "-Csetup-args=-Doptimization=0"]

# Compiling the GPU's kernels once more takes minutes, which CI does not have.
WITH_CUDA = os.environ.get("GPUSHIM_TEST_WHEEL_CUDA") != "disabled"
QUICK += [] if WITH_CUDA else ["-Csetup-args=-Dcuda=disabled"]

# As on a machine with no toolkit, and with nothing of this checkout in reach.
BARE = dict.fromkeys(["GPUSHIM_LIBRARY", "PYTHONPATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH"]) | {
    "CUDA_HOME": os.devnull,
    "CUDA_PATH": None,
    "NVCC_APPEND_FLAGS": "-Ofc=max",
}

MAIN_JOB = """
import json, numpy as np, gpushim as gs
volume = np.random.default_rng(0).random((10, 20, 30), dtype=np.float32)
quarter_turn = [[1, 0, 0], [0, 0, 1], [0, -1, 0]]
with gs.device().texture(volume, filter="linear") as texture:
    turned = texture.resample(quarter_turn, (0, 0, 29), output_shape=(10, 30, 20)).download()
assert np.allclose(turned, np.rot90(volume, axes=(1, 2)))
print(json.dumps([gs.__file__, gs.get_library(), gs.get_include()]))
"""

PROGRAM = """
#include <gpushim.h>
#include <stdio.h>
int main(void) {
    gsh_device device;
    char id[16];
    return gsh_device_find("cpu", &device) || gsh_device_get_text(device, "id", id, 16, NULL) ||
           puts(id) < 0;
}
"""

CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.19)
project(user C)
find_package(gpushim ${WANTED} REQUIRED)
add_executable(user user.c)
target_link_libraries(user gpushim::gpushim)
"""


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """The environment of BARE, whose PATH has every program but nvcc and the checkout's."""
    folder = tmp_path_factory.mktemp("programs")
    for place in map(Path, os.environ["PATH"].split(os.pathsep)):
        if place.is_dir() and not place.is_relative_to(ROOT):
            for path in place.iterdir():
                if path.name != "nvcc" and not (folder / path.name).is_symlink():
                    (folder / path.name).symlink_to(path)
    return BARE | {"PATH": folder}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, bare):
    """From a git URL, so that it has only the files that git has."""
    folder = tmp_path_factory.mktemp("dist")
    options = ["--verbose", "--no-deps", "--no-cache-dir", "--wheel-dir", folder, *QUICK]
    done = run(sys.executable, "-m", "pip", "wheel", *options, f"git+{ROOT.as_uri()}", env=bare)
    assert done.returncode == 0, done.stderr
    assert ("site-packages/nvidia/cu13/bin/nvcc" in done.stderr) == WITH_CUDA
    (path,) = folder.glob("*.whl")
    return path


def install(home, bare, *arguments):
    output_of(sys.executable, "-m", "venv", "--without-pip", home, env=bare)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    output_of(*pip, "install", "--no-compile", *arguments, env=bare, cwd=home)


def check_installed(home, bare):
    paths = json.loads(output_of(home / "bin/python", "-c", MAIN_JOB, env=bare, cwd=home))
    assert all(Path(path).is_relative_to(home) for path in paths)
    assert Path(paths[-1], "gpushim/kernel.cuh").is_file()
    report = json.loads(output_of(home / "bin/gpuinfo", "--json", env=bare))
    assert report["cuda"].get("toolkit_version") == ("13.0" if WITH_CUDA else None)


def test_one_typed_wheel_serves_every_python(wheel):
    assert re.fullmatch(r"gpushim-[\d.]+-py3-none-linux_\w+\.whl", wheel.name)
    names = zipfile.ZipFile(wheel).namelist()
    assert any(name.endswith("gpushim/py.typed") for name in names)
    assert not any("__pycache__" in name for name in names)


def test_the_wheel_runs_the_main_job_and_its_extra_brings_nvrtc(wheel, bare, tmp_path):
    home = tmp_path.resolve() / "my env"
    install(home, bare, f"{wheel}[jit]")
    check_installed(home, bare)
    assert list(home.glob("lib/*/site-packages/nvidia/cu13/lib/libnvrtc.so.13"))


def test_pip_and_tools_dev_pin_the_same_compiler():
    pins = set(re.findall(r'"(nvidia-[\w-]+==[\d.]+)"', (ROOT / "pyproject.toml").read_text()))
    listed = set(re.findall(r"nvidia-\S+", (ROOT / "tools/requirements/cuda.txt").read_text()))
    assert pins == {pin for pin in listed if not re.search("nvrtc|curand", pin)}


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    """What `meson install` gives, under a DESTDIR: that folder, and the prefix within it."""
    folder = tmp_path_factory.mktemp("staged")
    meson = [sys.executable, "-m", "mesonbuild.mesonmain"]
    output_of(*meson, "install", "-C", LIBRARY.parent, "--no-rebuild", "--destdir", folder)
    (gpuinfo,) = folder.rglob("bin/gpuinfo")
    (folder / "user.c").write_text(PROGRAM)
    return folder, gpuinfo.parents[1]


def test_the_installed_gpuinfo_runs_and_its_man_page_has_every_option(staged):
    _, prefix = staged
    usage = output_of(prefix / "bin/gpuinfo", "--help", env=BARE)
    page = (prefix / "share/man/man1/gpuinfo.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"--[\w-]+", usage)) == set(re.findall(r"--[\w-]+", page))


def test_a_c_program_builds_through_pkg_config(staged, tmp_path):
    folder, prefix = staged
    (description,) = prefix.rglob("gpushim.pc")
    env = {"PKG_CONFIG_PATH": description.parent, "PKG_CONFIG_SYSROOT_DIR": folder}
    flags = output_of(program("pkg-config"), "--cflags", "--libs", "gpushim", env=env).split()
    output_of(program("cc"), folder / "user.c", *flags, "-o", tmp_path / "user")
    assert output_of(tmp_path / "user", env={"LD_LIBRARY_PATH": description.parents[1]}) == "cpu\n"


def test_a_c_program_builds_through_cmake_which_checks_the_version(staged, tmp_path):
    folder, prefix = staged
    shutil.copy(folder / "user.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_LISTS)
    cmake = program("cmake")
    configure = [cmake, "-GNinja", "-S", tmp_path, "-B", tmp_path / "b"]
    configure.append(f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of(*configure, "-DWANTED=1.0")
    output_of(cmake, "--build", tmp_path / "b")
    assert output_of(tmp_path / "b/user", env=BARE) == "cpu\n"
    for wanted in "99", "0.1...<1":
        assert "compatible" in run(*configure, f"-DWANTED={wanted}").stderr


def write_fortran_example(folder):
    """Writes the manual's first program, and gives the page."""
    page = ROOT / "docs/fortran.md"
    (folder / "turn.f90").write_text(find_blocks(page, "fortran")[0].code)
    return page


def test_a_fortran_program_builds_from_the_installed_source_through_pkg_config(staged, tmp_path):
    program("gfortran")
    folder, prefix = staged
    (description,) = prefix.rglob("gpushim.pc")
    env = {"PKG_CONFIG_PATH": description.parent, "PKG_CONFIG_SYSROOT_DIR": folder}
    blocks = find_blocks(write_fortran_example(tmp_path), "sh")
    (commands,) = [block for block in blocks if "pkg-config" in block.code]
    output_of("sh", "-ec", commands.code, env=env, cwd=tmp_path)
    output_of(tmp_path / "a.out", env={"LD_LIBRARY_PATH": description.parents[1]})
    assert {"gpushim_mpi.f90", "mpi.h"} <= {path.name for path in prefix.rglob("*mpi.*")}


def test_a_fortran_program_builds_from_the_installed_source_through_cmake(staged, tmp_path):
    program("gfortran")
    _, prefix = staged
    (lists,) = find_blocks(write_fortran_example(tmp_path), "cmake")
    (tmp_path / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.19)\n" + lists.code)
    cmake = program("cmake")
    output_of(cmake, "-GNinja", "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}", ".", cwd=tmp_path)
    output_of(cmake, "--build", tmp_path / "b")
    output_of(tmp_path / "b/turn", env=BARE)
