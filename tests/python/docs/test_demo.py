"""The demo, run as its users run it."""

import importlib.util
import io
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

DEMO = Path(__file__).resolve().parents[3] / "docs" / "examples" / "demo.py"
VOLUME = np.random.default_rng(0).integers(0, 100, (9, 14, 11)).astype(np.float32)


@pytest.fixture(scope="module")
def demo():
    spec = importlib.util.spec_from_file_location("demo", DEMO)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def run_demo(demo, dev, tmp_path, monkeypatch, capsys):
    """Runs the demo's main in tmp_path, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["demo.py", *map(str, arguments)])
        return demo.main(), *capsys.readouterr()

    return run


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def write(contents, name="scan"):
    Path(name).write_bytes(contents)
    return name


def test_with_no_argument_it_rotates_a_phantom_draws_it_and_frees_everything(run_demo, dev):
    status, output, errors = run_demo()
    assert (status, errors) == (0, "")
    assert dev.name in output
    assert "check passed" in output
    assert output.endswith(dev.memory_report().rstrip() + "\n")
    assert dev.memory_stats().live_count == 0
    assert imread("gpushim-demo.png")[..., 0].std() > 0.1


@pytest.mark.parametrize("name", ["head_phantom_ct_i16.npz", "tooth_ct_u16.npz"])
def test_a_real_scan_matches_scipy(run_demo, shared_data, name):
    status, output, _ = run_demo(shared_data / "volumes" / name)
    assert status == 0
    assert "check passed" in output
    assert "note:" not in output


@pytest.mark.parametrize(
    ("contents", "note"),
    [
        pytest.param(npy(VOLUME.astype(np.int8)), None, id="int8"),
        pytest.param(npy(VOLUME.astype(np.float16)), None, id="float16"),
        pytest.param(npy(np.asfortranarray(VOLUME.astype(">u2"))), None, id="Fortran, big-endian"),
        pytest.param(npy(VOLUME[:1]), None, id="one slice"),
        pytest.param(npy(VOLUME.astype(np.float64)), "converted float64", id="float64"),
        pytest.param(npy(VOLUME.astype(np.int64)), "converted int64", id="int64"),
        pytest.param(npy(VOLUME > 50), "converted bool", id="bool"),
        pytest.param(npy(np.where(VOLUME > 90, np.nan, VOLUME)), "NaN", id="NaN"),
        pytest.param(npz(ct=VOLUME, notes={"a": 1}, spacing=2), None, id="the only 3D array"),
        pytest.param(npz(mask=VOLUME > 0, volume=VOLUME), None, id="the key volume"),
    ],
)
def test_a_volume_of_any_real_type_passes_and_a_conversion_is_told(run_demo, contents, note):
    status, output, _ = run_demo(write(contents, "a $\\scan$"))
    assert status == 0
    assert "check passed" in output
    assert note in output if note else "note:" not in output


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        pytest.param(b"", "not a .npy or .npz", id="empty"),
        pytest.param(b"1,2,3\n", "not a .npy or .npz", id="text"),
        pytest.param(npy(VOLUME)[:-9], "cannot read", id="cut .npy"),
        pytest.param(npz(volume=VOLUME)[:-9], "cannot read", id="cut .npz"),
        pytest.param(npy(VOLUME.astype(object)), "cannot read", id="pickled"),
        pytest.param(npy(VOLUME[0]), "(14, 11)", id="2D"),
        pytest.param(npy(VOLUME[:0]), "(0, 14, 11)", id="no voxels"),
        pytest.param(npy(VOLUME * 1j), "complex64", id="complex"),
        pytest.param(npy(VOLUME * np.nan), "no finite value", id="all NaN"),
        pytest.param(npy(VOLUME.astype(float) * 1e300), "too large for float32", id="huge"),
        pytest.param(npz(a=VOLUME, b=VOLUME), "['a', 'b']", id="two volumes"),
        pytest.param(npz(volume=VOLUME, spacing=[1, 0, 1]), "spacing", id="zero spacing"),
        pytest.param(npz(volume=VOLUME, spacing=[1, 2]), "spacing", id="two spacings"),
    ],
)
def test_a_bad_file_is_refused_by_name_with_the_cause(run_demo, contents, cause):
    status, _, errors = run_demo(write(contents, "bad.npz"))
    assert status == 2
    assert "bad.npz" in errors
    assert cause in errors
    assert not Path("gpushim-demo.png").exists()


def test_a_missing_file_is_named(run_demo):
    status, _, errors = run_demo("absent.npy")
    assert status == 2
    assert "absent.npy: No such file" in errors


def test_a_tenth_of_a_voxel_of_error_fails_the_check(demo, run_demo, monkeypatch):
    rotate = demo.rotate
    monkeypatch.setattr(demo, "rotate", lambda *given: rotate(*given[:-1], given[-1] + 0.1))
    status, output, _ = run_demo(write(npy(VOLUME)))
    assert status == 1
    assert "check FAILED" in output


def test_a_ball_scanned_with_unequal_spacing_is_the_same_ball_after_rotating(demo, dev):
    shape, spacing = (21, 61, 41), np.array([3.0, 1.0, 1.5])
    position = (np.indices(shape).T - (np.array(shape) - 1) / 2) * spacing
    ball = np.exp(-((position / 12) ** 2).sum(axis=-1)).T.astype(np.float32)
    rotated = demo.rotate(dev, ball, *demo.make_rotation(shape, spacing))
    # Linear interpolation errs by at most h²/8 times the second derivative, on each axis.
    bound = (spacing**2).sum() / 8 * 2 / 12**2 + 3 / 256
    assert np.abs(rotated - ball).max() < bound


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_a_volume_at_its_types_lowest_values_passes(run_demo, dtype):
    np.save("low.npy", (VOLUME % 2 + np.iinfo(dtype).min).astype(dtype))
    status, output, _ = run_demo("low.npy")
    assert (status, "check passed" in output) == (0, True)
