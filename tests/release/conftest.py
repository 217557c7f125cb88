"""The files that `tools/dev package` has built, tried outside the checkout as users would."""

import os
from pathlib import Path

import pytest

from devtool import manylinux
from native import ROOT, output_of


@pytest.fixture(scope="session")
def dist():
    return Path(os.environ.get("GPUSHIM_TEST_DIST") or ROOT / "dist")


@pytest.fixture(scope="session")
def bare():
    """For `native.run`: nothing of the checkout is in reach."""
    return dict.fromkeys(["GPUSHIM_LIBRARY", "PYTHONPATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH"])


@pytest.fixture(scope="session")
def unpack(dist, tmp_path_factory):
    """Unpacks a machine's archive in a new place, and gives its one folder."""

    def unpack(machine):
        (path,) = dist.glob(f"gpushim-*-linux-{machine}.tar.gz")
        folder = tmp_path_factory.mktemp("unpacked")
        output_of("tar", "-xf", path, "-C", folder)
        (top,) = folder.iterdir()
        return top

    return unpack


@pytest.fixture(scope="session")
def archive(dist):
    (path,) = dist.glob("gpushim-*-linux-x86_64.tar.gz")
    return path


@pytest.fixture(scope="session")
def prefix(unpack):
    return unpack("x86_64")


@pytest.fixture(params=manylinux.MACHINES, ids=lambda each: each.name)
def machine(request):
    return request.param
