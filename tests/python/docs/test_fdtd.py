"""The field solver in docs/examples/fdtd, alone and under mpirun."""

import re
import sys

import numpy as np
import pytest
from matplotlib.image import imread
from numpy.testing import assert_array_equal

from native import OPEN_MPI, ROOT, output_of, program, run

# Half waves (1, 1, 0), (1, 0, 1) and (0, 1, 1) in the default box of 30 by 24 by 18 mm, in GHz.
RESONANCES = 299.792458 / 2 * np.hypot([1 / 30, 1 / 30, 1 / 24], [1 / 24, 1 / 18, 1 / 18])


def fdtd(*options, ranks=0):
    launcher = [program("mpirun"), "--oversubscribe", "-n", str(ranks)] if ranks else []
    return [*launcher, sys.executable, ROOT / "docs/examples/fdtd", *map(str, options)]


def found(output):
    return [float(each) for each in re.findall(r"(?m)^ *([\d.]+) +[\d.]+ +\S+%$", output)]


def test_a_metal_box_rings_at_its_three_lowest_resonances(tmp_path):
    output = output_of(*fdtd(), cwd=tmp_path)
    assert found(output) == pytest.approx(RESONANCES, rel=0.005)
    assert imread(tmp_path / "fdtd.png").std() > 0.05


def test_a_box_full_of_dielectric_rings_lower_by_its_refractive_index(tmp_path):
    coarse = ["--cells", 15, 12, 9, "--cell-mm", 2]
    output = output_of(*fdtd(*coarse, "--radius", 99, "--permittivity", 2.25), cwd=tmp_path)
    assert found(output) == pytest.approx(RESONANCES / 1.5, rel=0.005)


def test_a_conductor_damps_the_field_at_the_rate_that_theory_gives(tmp_path):
    options = ["--cells", 9, 8, 7, "--radius", 99, "--permittivity", 1, "--steps", 1500]
    signals = []
    for conductivity in 0, 0.01:
        output_of(*fdtd(*options, "--conductivity", conductivity, "--save", "s.npz"), cwd=tmp_path)
        signals.append(np.load(tmp_path / "s.npz")["signal"])
    seconds = np.arange(1500) * 0.57e-3 / 299792458
    undamped = signals[1] * np.exp(0.01 / (2 * 8.8541878e-12) * seconds)[:, None]
    # The pulse is over by step 100, and until then a part of it has had less time to decay.
    ratios = [undamped[part].std() / signals[0][part].std() for part in np.s_[100:800, 800:]]
    assert ratios[0] == pytest.approx(ratios[1], rel=0.01)
    assert signals[1][800:].std() < signals[0][800:].std() / 2


def test_one_two_and_three_ranks_give_identical_fields(tmp_path):
    # Three ranks get one, two and two planes, and the ball spans them all.
    options = ["--cells", 131, 7, 5, "--radius", 2.2, "--conductivity", 0.5, "--steps", 150]
    runs = []
    for ranks in 1, 2, 3:
        command = fdtd(*options, "--save", f"{ranks}.npz", ranks=ranks)
        output = output_of(*command, cwd=tmp_path, env=OPEN_MPI)
        assert re.findall(r"rank (\d): .* MiB", output) == [str(rank) for rank in range(ranks)]
        runs.append(dict(np.load(tmp_path / f"{ranks}.npz")))
    assert runs[0]["e"].shape == (5, 3, 7, 131)
    assert runs[0]["h"].any(axis=(1, 2, 3)).all() and runs[0]["signal"].any()
    for other in runs[1:]:
        for name, expected in runs[0].items():
            assert_array_equal(other[name], expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cells", 1, 5, 5], "at least 2 each way"),
        (["--permittivity", "nan"], "--permittivity is nan"),
        (["--conductivity", 1e40], "--conductivity is 1e+40"),
        (["--picture", "out.xyz"], "cannot draw out.xyz"),
        (["--picture", "plain"], "cannot draw plain"),
        (["--save", "no/such.npz"], "cannot write no/such.npz"),
    ],
)
def test_bad_options_are_refused_before_the_run(tmp_path, options, cause):
    result = run(*fdtd(*options), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
