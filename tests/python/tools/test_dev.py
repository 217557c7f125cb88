"""tools/dev: its usage, running commands from a prebuilt tree, and counting results honestly."""

import shutil
import sys

import pytest

from native import GPUINFO, LIBRARY, ROOT, run

UNSET = dict.fromkeys(["GPUSHIM_LIBRARY", "PYTHONPATH", "PYTEST_ADDOPTS"])
PREBUILT = UNSET | {"GPUSHIM_DEV_PREBUILT": "1"}
PASSING_SUITE = "echo '100%: Checks: 5, Failures: 0, Errors: 0'"
PASSING_TESTS = "import pytest\ndef test_one(): pass\ndef test_two(): pytest.skip()\n"


@pytest.fixture
def tree(tmp_path):
    """A prebuilt checkout, in a path with a space."""
    root = tmp_path / "my checkout"
    shutil.copytree(ROOT / "tools/devtool", root / "tools/devtool")
    shutil.copy(ROOT / "tools/dev", root / "tools")
    for folder in "build/tools/gpuinfo", "build/tests/c", "docs/examples":
        (root / folder).mkdir(parents=True)
    (root / "bindings").symlink_to(ROOT / "bindings")
    (root / "build/libgpushim.so.1").symlink_to(LIBRARY)
    (root / "build/tools/gpuinfo/gpuinfo").symlink_to(GPUINFO)
    return root


def tools_dev(tree, *arguments, **options):
    return run(sys.executable, tree / "tools/dev", *arguments, env=PREBUILT, **options)


def write_suite(tree, name, script):
    path = tree / "build/tests/c" / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def write_tests(tree, text):
    """The second file runs on the simulated GPUs too."""
    for name, tests in ("sample/test_sample", text), ("memory/test_buffer", "def test_one(): pass"):
        (tree / "tests/python" / name).parent.mkdir(parents=True)
        (tree / f"tests/python/{name}.py").write_text(tests)


def test_help_names_every_command(tree):
    result = tools_dev(tree, "--help")
    assert result.returncode == 0
    for command in "demo", "test", "build", "run", "lint", "bench", "races", "fuzz":
        assert f"\n  {command} " in result.stdout


@pytest.mark.parametrize(
    "arguments", [[], ["tset"], ["run"], ["test", "extra"], ["build"], ["races"], ["fuzz", "0"]]
)
def test_bad_usage_has_status_2_and_sets_nothing_up(tree, arguments):
    result = tools_dev(tree, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert "tools/dev" in result.stderr
    assert not (tree / ".venv").exists()


def test_run_leaves_arguments_input_folder_and_status_to_the_command(tree, tmp_path):
    script = 'cat; pwd -P; printf "%s\\n" "$1"; exit 7'
    result = tools_dev(tree, "run", "sh", "-c", script, "sh", "a $b *", input="in\n", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (7, f"in\n{tmp_path.resolve()}\na $b *\n")


def test_run_puts_gpuinfo_and_the_python_package_in_reach(tree):
    assert tools_dev(tree, "run", "gpuinfo", "--version").stdout.startswith("gpushim ")
    script = "import gpushim; print(gpushim.device('cpu').kind)"
    assert tools_dev(tree, "run", sys.executable, "-c", script, cwd=tree).stdout == "cpu\n"


def test_run_names_a_command_that_does_not_exist(tree):
    result = tools_dev(tree, "run", "no-such-command")
    assert result.returncode == 127
    assert "no-such-command" in result.stderr


def test_a_relative_volume_is_the_callers(tree, tmp_path):
    (tree / "docs/examples/demo.py").write_text("import sys; print(open(sys.argv[1]).read())")
    (tmp_path / "my scan.npy").write_text("found")
    assert tools_dev(tree, "demo", "my scan.npy", cwd=tmp_path).stdout == "found\n"


def test_the_simulated_suite_runs_on_its_simulated_gpu(tree):
    write_suite(tree, "test_gpushim_simulated", 'echo "device: $GPUSHIM_DEVICE"')
    (tree / "pytest.ini").write_text("[pytest]\nnorecursedirs = *\n")
    assert "device: cuda\n" in tools_dev(tree, "test").stdout


def test_a_prebuilt_tree_without_its_library_says_so(tree):
    (tree / "build/libgpushim.so.1").unlink()
    result = tools_dev(tree, "test")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "0 passed, 1 failed")
    assert "libgpushim.so.1" in result.stderr


@pytest.mark.parametrize(
    ("suite", "tests", "passed", "failed"),
    [
        (PASSING_SUITE, PASSING_TESTS, 33, 0),
        ("echo '50%: Checks: 6, Failures: 2, Errors: 1'; exit 1", PASSING_TESTS, 29, 6),
        ("kill -KILL $$", PASSING_TESTS, 23, 2),
        (f"{PASSING_SUITE}; exit 23", PASSING_TESTS, 33, 2),
        ("echo '100%: Checks: 0, Failures: 0, Errors: 0'", PASSING_TESTS, 23, 2),
        (None, PASSING_TESTS, 23, 2),
        (PASSING_SUITE, PASSING_TESTS + "def test_three(): assert False\n", 33, 1),
        (PASSING_SUITE, "import os\ndef test_one(): os._exit(0)\n", 32, 1),
        (PASSING_SUITE, "import no_such_module\n", 32, 1),
        (PASSING_SUITE, "", 32, 1),
    ],
    ids=[
        "all pass",
        "C failures",
        "C crash",
        "C fault at exit",
        "C suite empty",
        "C suite unbuilt",
        "pytest failure",
        "pytest dies",
        "pytest cannot collect",
        "pytest empty",
    ],
)
def test_the_last_line_counts_what_really_happened(tree, suite, tests, passed, failed):
    write_suite(tree, "test_gpushim", PASSING_SUITE)
    write_suite(tree, "test_faults_simulated", PASSING_SUITE)
    if suite:
        write_suite(tree, "test_gpushim_simulated", suite)
    write_tests(tree, tests)
    result = tools_dev(tree, "test")
    assert result.stdout.splitlines()[-1] == f"{passed} passed, {failed} failed"
    assert result.returncode == (1 if failed else 0)


def test_tests_that_lack_the_shared_data_are_counted_before_the_last_line(tree):
    write_tests(tree, f"{PASSING_TESTS}def test_scan(): pytest.skip('set GPUSHIM_TEST_DATA')")
    assert tools_dev(tree, "test").stdout.splitlines()[-2].startswith("1 skipped for want of")
