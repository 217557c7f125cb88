"""What users are told when the NVIDIA driver is missing, a stub, too old or broken."""

import pytest

import mock_driver
from mock_driver import MockDriver
from native import find_device, gpuinfo, gpuinfo_json, toolkit_version

pytestmark = pytest.mark.skipif(not toolkit_version(), reason="the library was built without CUDA")

OLDEST_DRIVER = max(12040, toolkit_version() // 1000 * 1000)


def spell(version):
    return f"{version // 1000}.{version % 1000 // 10}"


# Name: how to make it, the status, and what the message must say.
ABSENT = {
    "no driver": (lambda mock: mock.hide(), "GSH_NO_DRIVER", "driver"),
    "stub": (
        lambda mock: mock.build(init=mock_driver.STUB_LIBRARY),
        "GSH_NO_DRIVER",
        "stub",
    ),
    "stub with no version": (
        lambda mock: mock.build(
            init=mock_driver.STUB_LIBRARY, version_result=mock_driver.STUB_LIBRARY
        ),
        "GSH_NO_DRIVER",
        "stub",
    ),
    "none visible": (
        lambda mock: mock.build(init=mock_driver.NO_DEVICE),
        "GSH_NO_DEVICE",
        "visible",
    ),
}
UNUSABLE = {
    "too old": (
        lambda mock: mock.build(init=0, version=11080),
        "GSH_DRIVER_TOO_OLD",
        "11.8",
    ),
    "mismatch": (
        lambda mock: mock.build(init=mock_driver.SYSTEM_DRIVER_MISMATCH),
        "GSH_DEVICE_UNUSABLE",
        "803",
    ),
    "unknown fault": (
        lambda mock: mock.build(init=mock_driver.UNKNOWN),
        "GSH_DEVICE_UNUSABLE",
        "999",
    ),
}
TROUBLES = ABSENT | UNUSABLE


@pytest.fixture
def mock(tmp_path):
    return MockDriver(tmp_path)


@pytest.mark.parametrize("trouble", ABSENT)
def test_with_no_gpu_the_default_device_is_the_cpu(mock, trouble):
    make, _, _ = ABSENT[trouble]
    assert find_device(env=make(mock).env) == ("GSH_OK", "cpu")


@pytest.mark.parametrize("trouble", UNUSABLE)
def test_an_unusable_gpu_is_an_error_that_says_how_to_ask_for_the_cpu(mock, trouble):
    make, expected, cause = UNUSABLE[trouble]
    status, message = find_device(env=make(mock).env)
    assert status == expected
    assert cause in message
    assert "GPUSHIM_DEVICE=cpu" in message


@pytest.mark.parametrize("trouble", TROUBLES)
def test_asking_for_cuda_fails_and_names_the_cause(mock, trouble):
    make, expected, cause = TROUBLES[trouble]
    env = make(mock).env
    by_variable = find_device(env=env | {"GPUSHIM_DEVICE": "cuda"})
    for status, message in by_variable, find_device("cuda", env), find_device("cuda:0", env):
        assert status == expected
        assert cause in message


@pytest.mark.parametrize("trouble", TROUBLES)
def test_the_cpu_can_be_had_whatever_is_wrong_with_the_driver(mock, trouble):
    make, _, _ = TROUBLES[trouble]
    assert find_device(env=make(mock).env | {"GPUSHIM_DEVICE": "cpu"}) == ("GSH_OK", "cpu")


@pytest.mark.parametrize("trouble", TROUBLES)
def test_gpuinfo_says_why_there_is_no_gpu_and_lists_the_cpu(mock, trouble):
    make, expected, cause = TROUBLES[trouble]
    env = make(mock).env
    report = gpuinfo_json(env=env)
    assert report["cuda"]["status"] == expected
    assert cause in report["cuda"]["problem"]
    assert [device["id"] for device in report["devices"]] == ["cpu"]

    summary = gpuinfo(env=env)
    assert (summary.returncode, summary.stderr) == (0, "")
    assert f"No usable GPU: {report['cuda']['problem']}\n" in summary.stdout
    assert "\ncpu  " in summary.stdout


@pytest.mark.parametrize("trouble", TROUBLES)
def test_scripts_that_need_a_gpu_get_status_1_and_the_cause(mock, trouble):
    make, _, cause = TROUBLES[trouble]
    env = make(mock).env
    for arguments in ["--require", "1.0"], ["--compute-capability"], ["--device", "cuda"]:
        result = gpuinfo(*arguments, env=env)
        assert (result.returncode, result.stdout) == (1, "")
        assert cause in result.stderr


def test_a_driver_just_too_old_is_refused_with_both_versions(mock):
    version = OLDEST_DRIVER - 10 if OLDEST_DRIVER % 1000 else OLDEST_DRIVER - 910
    status, message = find_device(env=mock.build(init=0, version=version).env)
    assert status == "GSH_DRIVER_TOO_OLD"
    assert spell(version) in message
    assert spell(OLDEST_DRIVER) in message


def test_the_oldest_supported_driver_is_asked_for_its_gpus(mock):
    mock.build(init=mock_driver.NO_DEVICE, version=OLDEST_DRIVER)
    assert find_device("cuda", mock.env)[0] == "GSH_NO_DEVICE"
    assert "cuInit" in mock.events()


def test_gpuinfo_gives_the_drivers_version_without_starting_cuda(mock):
    result = gpuinfo("--version", env=mock.build(init=0, version=12060).env)
    assert f"with CUDA {spell(toolkit_version())}; the driver runs CUDA up to 12.6" in result.stdout
    assert "cuInit" not in mock.events()


def test_an_empty_cuda_visible_devices_is_named_as_the_cause(mock):
    env = mock.build(init=mock_driver.NO_DEVICE).env | {"CUDA_VISIBLE_DEVICES": ""}
    assert find_device(env=env) == ("GSH_OK", "cpu")
    status, message = find_device("cuda", env)
    assert status == "GSH_NO_DEVICE"
    assert "CUDA_VISIBLE_DEVICES" in message


@pytest.mark.gpu
def test_an_empty_cuda_visible_devices_hides_a_real_gpu():
    env = {"CUDA_VISIBLE_DEVICES": "", "GPUSHIM_DEVICE": None}
    assert find_device(env=env) == ("GSH_OK", "cpu")
    cuda = gpuinfo_json(env=env)["cuda"]
    assert cuda["status"] == "GSH_NO_DEVICE"
    assert "CUDA_VISIBLE_DEVICES" in cuda["problem"]


def test_any_bytes_that_a_message_quotes_leave_the_json_valid(mock):
    hostile = 'a"b\\c\x01é\udcff'  # The last is the byte 0xFF, which is not UTF-8.
    env = mock.build(init=mock_driver.NO_DEVICE).env | {"CUDA_VISIBLE_DEVICES": hostile}
    assert 'a"b\\c\x01é\ufffd' in gpuinfo_json(env=env)["cuda"]["problem"]
