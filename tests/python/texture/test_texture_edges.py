"""Corner cases of textures and surfaces, against what tools/record_textures.py saw on an H100."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]
RECORDING = ROOT / "tests" / "data" / "h100_texture_edges.npz"

_spec = importlib.util.spec_from_file_location("recorder", ROOT / "tools" / "record_textures.py")
recorder = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(recorder)

HARDWARE, PAIRS = recorder.load(RECORDING)
RECORDED = [pytest.param(*pair, id=pair[0].name) for pair in PAIRS]
UNUSUAL_POINTS = [
    p for p in RECORDED if p.values[0].name.startswith(("cube", "nan", "inf", "huge"))
]


@pytest.fixture(scope="module")
def module(dev):
    with dev.compile(recorder.SOURCE) as compiled:
        yield compiled


def assert_same_answer(got, expected, case):
    """A linear filter's weights have 8 bits, and a normalized value may be a rounding apart."""
    assert got.dtype == expected.dtype
    integers = case.data.dtype.kind != "f"
    unit = np.iinfo(case.data.dtype).max if integers else 1
    if case.settings.get("filter") == "linear":
        values = np.append(case.data.astype(float), case.settings.get("border", 0))
        np.testing.assert_allclose(got, expected, rtol=0, atol=np.ptp(values) / unit / 128)
    elif case.settings.get("read") == "normalized":
        np.testing.assert_allclose(got, expected, rtol=2**-23)
    else:
        np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize(("case", "expected"), RECORDED)
def test_the_device_answers_as_the_recorded_hardware_did(module, case, expected):
    assert_same_answer(recorder.ask(module, case), expected, case)


@pytest.mark.parametrize(("case", "expected"), UNUSUAL_POINTS)
def test_the_software_filter_answers_as_the_recorded_hardware_did(dev, case, expected):
    got = dev.texture(case.data, dtype=np.float64, **case.settings).sample(case.arguments)
    assert_same_answer(got.astype(np.float32)[:, None], expected, case)


def test_the_recording_is_an_h100s_and_has_every_case():
    assert "H100" in HARDWARE
    assert [case.name for case, _ in PAIRS] == [case.name for case in recorder.all_cases()]


def test_a_recording_is_small_and_holds_all_that_a_replay_needs(dev, module, tmp_path):
    path = tmp_path / "edges.npz"
    assert recorder.main([str(path)]) == 0
    assert path.stat().st_size < 300_000
    device, pairs = recorder.load(path)
    assert device == dev.name
    assert [case.name for case, _ in pairs] == [case.name for case in recorder.all_cases()]
    for case, answer in pairs:
        assert_same_answer(recorder.ask(module, case), answer, case)
        with pytest.raises(AssertionError):
            assert_same_answer(answer + 2, answer, case)
