"""The registration example finds motions that SciPy has made."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from scipy import ndimage
from scipy.spatial.transform import Rotation

EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"


@pytest.fixture
def register(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    return importlib.import_module("register")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["head_phantom_ct_i16.npz", "tooth_ct_u16.npz"])
def test_a_real_scans_motion_is_found_to_a_twentieth(register, dev, shared_data, name, seed):
    with np.load(shared_data / "volumes" / name) as file:
        scan, spacing = np.float32(file["volume"][::2, ::2, ::2]), 2 * file["spacing"]
    random = np.random.default_rng(seed)
    turn = Rotation.from_euler("xyz", random.uniform(-8, 8, 3), degrees=True)
    voxels, centre = random.uniform(-2, 2, 3), (np.array(scan.shape) - 1) / 2
    back = np.diag(1 / spacing) @ turn.inv().as_matrix() @ np.diag(spacing)
    moved = ndimage.affine_transform(scan, back, centre - back @ (centre + voxels), mode="nearest")
    moved += random.normal(0, scan.std() / 10, scan.shape)

    grid = register.centred_grid(scan.shape, spacing)
    found = register.register(dev.upload(scan), dev.upload(moved), grid)
    assert np.linalg.norm(found[:3, 3] / spacing - voxels) < 0.05
    assert np.degrees((Rotation.from_matrix(found[:3, :3]) * turn.inv()).magnitude()) < 0.05


def test_it_checks_and_draws_a_file_and_names_one_that_is_bad(register, monkeypatch, capsys):
    np.save("scan.npy", register.make_phantom()[0][::2, ::2, ::2])
    monkeypatch.setattr(sys, "argv", ["register.py", "scan.npy"])
    assert register.main() == 0
    assert "check passed" in capsys.readouterr().out
    assert imread("gpushim-registration.png")[..., 0].std() > 0.1

    np.save("scan.npy", np.ones((9, 9, 9)))
    assert register.main() == 2
    assert "cannot use scan.npy: all its voxels are alike" in capsys.readouterr().err
