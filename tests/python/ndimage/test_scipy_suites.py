"""The installed SciPy's own tests pass, but for the differences in scipy_plugin.py."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import scipy

import gpushim as gs


@pytest.mark.parametrize("topic", ["filters", "interpolation"])
def test_scipys_own_tests_pass(dev, topic, tmp_path):
    home = Path(scipy.__file__).parent
    folders = [Path(__file__).parent, Path(gs.__file__).parents[1], os.environ.get("PYTHONPATH")]
    env = os.environ | {
        "GPUSHIM_DEVICE": dev.id,
        "PYTHONPATH": os.pathsep.join(map(str, filter(None, folders))),
    }
    # The project's own settings would apply, since its environment lies inside it.
    command = [sys.executable, "-m", "pytest", "-c", os.devnull, "--rootdir", home]
    command += ["--confcutdir", home, "-p", "scipy_plugin", "-p", "no:cacheprovider"]
    command += ["-q", "--tb=short", "--assert=plain", "--disable-warnings"]
    files = [topic, "splines"] if topic == "interpolation" else [topic]
    command += [home / f"ndimage/tests/test_{name}.py" for name in files]
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-20000:] + done.stderr

    names = set(getattr(scipy.ndimage, f"_{topic}").__all__) & set(gs.ndimage.__all__)
    assert names <= set(re.search(r"called: (.*)", done.stdout)[1].split())
