"""The fpm package, in a project outside the checkout, with the archive's library."""

import shutil

import pytest

from native import ROOT, output_of, program, run

FPM = ROOT / ".venv/fortran/bin/fpm"
ROTATE = ROOT / "tests/release/fortran/rotate.f90"


@pytest.fixture
def package(dist, tmp_path):
    (path,) = dist.glob("gpushim-*-fpm.tar.gz")
    output_of("tar", "-xf", path, "-C", tmp_path)
    return tmp_path / path.name.removesuffix(".tar.gz")


@pytest.fixture
def fpm(prefix, bare, tmp_path):
    """Makes a project of one program, and runs fpm in it as the manual says."""

    def fpm(source, dependencies, *arguments):
        project = tmp_path / "project"
        (project / "app").mkdir(parents=True)
        shutil.copy(source, project / "app/main.f90")
        (project / "fpm.toml").write_text(f'name = "job"\n[dependencies]\n{dependencies}\n')
        env = bare | {"FPM_LDFLAGS": f"-L{prefix}/lib -Wl,-rpath,{prefix}/lib", "GPUSHIM_LEAKS": 1}
        env |= {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1}
        result = run(FPM, "run", *arguments, cwd=project, env=env)
        assert result.returncode == 0, result.stdout + result.stderr
        assert "runtime warning" not in result.stderr
        return result.stdout

    return fpm


def test_the_package_has_the_releases_version(package):
    version = package.name.split("-")[1]
    assert f'version = "{version}"' in (package / "fpm.toml").read_text()


def test_as_a_path_it_rotates_a_volume(fpm, package):
    assert "reals of 32 bits" in fpm(ROTATE, f'gpushim.path = "../{package.name}"')


def test_from_git_it_rotates_a_volume_with_wide_default_kinds(fpm):
    flags = "-fdefault-integer-8 -fdefault-real-8"
    assert "reals of 64 bits" in fpm(ROTATE, f'gpushim.git = "{ROOT.as_uri()}"', "--flag", flags)


def test_with_fpms_mpi_it_solves_over_ranks(fpm, package):
    program("mpifort")
    dependencies = f'gpushim-mpi.path = "../{package.name}/bindings/fortran-mpi"\nmpi = "*"'
    dependencies += "\n[fortran]\nimplicit-external = true\nimplicit-typing = true"
    ranks = ["--runner-args", " -np 2 --oversubscribe"]
    assert "iterations" in fpm(ROOT / "docs/examples/poisson_mpi.f90", dependencies, *ranks)
