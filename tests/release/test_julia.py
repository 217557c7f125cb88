"""The Julia package, added from a git URL into an empty depot, with archives behind file://."""

import shutil
import sys
from pathlib import Path

import pytest

from native import ROOT, output_of, program, run

sys.path.append(str(ROOT / "tools"))
from devtool import julia, julia_package
from devtool.release import Release

MAIN_JOB = Path(__file__).with_name("main_job.jl")
ADD = "using Pkg; Pkg.add(url=ARGS[1])"
WHICH = "using GPUShim; print(GPUShim.Raw.library)"

DOWNLOAD_FOR = """
using Pkg.Artifacts, Base.BinaryPlatforms
print(ensure_artifact_installed("gpushim", ARGS[1]; platform=Platform(ARGS[2], "linux")))
"""


@pytest.fixture(scope="module")
def repository(dist, tmp_path_factory):
    host = tmp_path_factory.mktemp("host") / "our files"
    host.mkdir()
    archives = {
        path.name.removesuffix(".tar.gz").rpartition("-")[2]: Path(shutil.copy(path, host))
        for path in dist.glob("gpushim-*-linux-*.tar.gz")
    }
    version = archives["x86_64"].name.split("-")[1]
    julia_package.write(Release(version, host.as_uri(), host, archives, {}))
    return Path(shutil.move(host / julia_package.NAME, tmp_path_factory.mktemp("git")))


class User:
    """Someone with a new depot and a new project."""

    def __init__(self, home, bare):
        self.home = home
        self.command = [program("julia"), "--startup-file=no", "-O0", f"--project={home}"]
        self.env = bare | julia.make_depot(home / "depot")

    def run(self, *arguments, **env):
        return run(*self.command, *arguments, env=self.env | env, cwd=self.home)

    def output_of(self, *arguments, **env):
        return output_of(*self.command, *arguments, env=self.env | env, cwd=self.home)


@pytest.fixture(scope="module")
def user(repository, bare, tmp_path_factory):
    user = User(tmp_path_factory.mktemp("my project"), bare)
    user.output_of("-e", ADD, repository.as_uri())
    return user


def test_add_and_using_are_enough_to_rotate_a_volume_and_compile_a_kernel(user):
    library = user.output_of(
        shutil.copy(MAIN_JOB, user.home), GPUSHIM_CACHE_DIR=user.home / "cache"
    )
    assert Path(library).is_relative_to(user.home / "depot/artifacts")


def test_the_preference_and_then_the_variable_choose_another_library(user, prefix, tmp_path):
    preferred = prefix / "lib/libgpushim.so.1"
    given = shutil.copy(preferred, tmp_path)
    preferences = user.home / "LocalPreferences.toml"
    preferences.write_text(f"[GPUShim]\nlibrary = '{preferred}'\n")
    try:
        assert user.output_of("-e", WHICH) == str(preferred)
        assert user.output_of("-e", WHICH, GPUSHIM_LIBRARY=given) == given
    finally:
        preferences.unlink()


def test_a_missing_artifact_comes_back_as_the_error_says(user):
    shutil.rmtree(user.home / "depot/artifacts")
    assert "run Pkg.instantiate()" in user.run("-e", WHICH).stderr
    assert "depot/artifacts" in user.output_of("-e", f"using Pkg; Pkg.instantiate(); {WHICH}")


@pytest.mark.parametrize(("machine", "elf_machine"), [("x86_64", 62), ("aarch64", 183)])
def test_pkg_accepts_each_machines_archive(user, repository, machine, elf_machine):
    artifact = user.output_of("-e", DOWNLOAD_FOR, repository / "Artifacts.toml", machine)
    (library,) = Path(artifact).glob("*/lib/libgpushim.so.1")
    assert library.read_bytes()[18] == elf_machine


def test_the_checkout_has_no_artifact_and_says_what_to_do(bare, prefix, tmp_path):
    user = User(tmp_path, bare)
    package = shutil.copytree(julia.PACKAGE, tmp_path / "checkout")
    user.output_of("-e", "using Pkg; Pkg.develop(path=ARGS[1])", package)
    assert "tools/dev package --url BASE" in user.run("-e", WHICH).stderr
    found = user.output_of("-e", WHICH, LD_LIBRARY_PATH=prefix / "lib")
    assert found == str(prefix / "lib/libgpushim.so.1")
