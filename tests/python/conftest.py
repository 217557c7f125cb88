"""One suite for every device. GPUSHIM_DEVICE picks the device under test."""

import gc
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import gpushim as gs
from gpushim.scuda import Scuda

ROOT = Path(__file__).resolve().parents[2]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    # tools/check-gpu splits long files. A test's own runs of pytest must not be split again.
    index, count = map(int, os.environ.pop("GPUSHIM_TEST_SHARD", "0/1").split("/"))
    items[:] = items[index::count]


def pytest_runtest_setup(item):
    # Where a GPU was asked for and there is none, gs.device() raises, so nothing is skipped.
    if item.get_closest_marker("gpu") and gs.device().kind == "cpu":
        pytest.skip("needs a GPU, and the device under test is the CPU")


@pytest.fixture(scope="session", autouse=True)
def temporary_kernel_cache(tmp_path_factory):
    """Tests neither use nor fill the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GPUSHIM_CACHE_DIR", str(tmp_path_factory.mktemp("kernel_cache")))
        patch.delenv("GPUSHIM_CACHE_SIZE", raising=False)
        yield


@pytest.fixture(scope="session")
def dev():
    return gs.device()


@pytest.fixture(scope="session")
def shared_data():
    """The folder of scans and matrices, which are other people's work and are not committed."""
    folder = Path(os.environ.get("GPUSHIM_TEST_DATA") or ROOT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no test data at {folder}; set GPUSHIM_TEST_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def run_python(dev):
    """Runs code in a new process, with `np` and `gs` imported, on the device under test."""

    def run(code, **variables):
        env = {**os.environ, "GPUSHIM_DEVICE": dev.id, "GPUSHIM_LEAKS": "0", **variables}
        package = str(Path(gs.__file__).parents[1])
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [package, env.get("PYTHONPATH")]))
        script = "import numpy as np, gpushim as gs" + textwrap.dedent(code)
        # From 3.12, Python warns of any fork in a process that has threads.
        command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script]
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def scu(dev, monkeypatch):
    monkeypatch.setenv("GPUSHIM_DEVICE", dev.id)
    with Scuda() as made:
        yield made


@pytest.fixture(autouse=True)
def nothing_is_left_alive(dev):
    """Counts from the test's start, since an earlier failure's traceback may hold objects."""
    devices = {dev, gs.device("cpu")}

    def alive():
        dev.synchronize()
        return gs.count_handles(), sum(each.memory_stats().live_count for each in devices)

    handles_before, allocations_before = alive()
    yield
    if alive() != (handles_before, allocations_before):
        gc.collect()
    handles, allocations = alive()
    assert handles <= handles_before, f"the test left a handle open\n{dev.memory_report()}"
    assert allocations <= allocations_before, f"the test left memory alive\n{dev.memory_report()}"
