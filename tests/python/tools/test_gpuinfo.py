"""gpuinfo's flags and exit statuses. test_drivers.py covers what it says of a faulty driver."""

import csv
import os
import re

import pytest

from native import INCLUDE, gpuinfo, gpuinfo_json, output_of, program, toolkit_version

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
VERSION = ".".join(re.findall(r"GSH_VERSION_\w+ = (\d+)", (INCLUDE / "gpushim/base.h").read_text()))
FLAGS = {
    "-a": ["--all"],
    "-j": ["--json"],
    "-d": ["--device", "cpu"],
    "-r": ["--require", "8.0"],
    "-c": ["--compute-capability"],
    "-V": ["--version"],
    "-h": ["--help"],
}


def succeed(*arguments, **options):
    result = gpuinfo(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def rows(text):
    return dict(re.findall(r"^  (\S.*?)  +(\S.*)$", text, re.MULTILINE))


@pytest.fixture(scope="module")
def gpu():
    return gpuinfo_json("--device", "cuda")["devices"][0]


@pytest.fixture
def capability(gpu):
    return gpu["compute_capability_major"], gpu["compute_capability_minor"]


def test_help_names_every_flag_and_the_exit_statuses():
    text = succeed("--help")
    assert [short for short, (long, *_) in FLAGS.items() if f"{short}, {long}" not in text] == []
    assert "Exit status" in text


def test_version_names_the_release_and_the_toolkit():
    toolkit = toolkit_version()
    built = f"with CUDA {toolkit // 1000}.{toolkit % 1000 // 10}" if toolkit else "without CUDA"
    assert re.fullmatch(rf"gpushim {VERSION}, built {built}(; .+)?\n", succeed("--version"))


@pytest.mark.parametrize("short", FLAGS)
def test_each_short_flag_does_what_its_long_one_does(short):
    def outcome(*arguments):
        result = gpuinfo(*arguments, env=NO_GPU)
        return result.returncode, re.sub(r"(?i).*free.memory.*", "", result.stdout), result.stderr

    long, *values = FLAGS[short]
    assert outcome(short, *values) == outcome(long, *values)
    assert outcome(short, *values) != outcome()


def test_the_summary_lists_every_device_with_the_cpu_last():
    devices = gpuinfo_json()["devices"]
    headings = re.findall(r"^(cpu|cuda:\d+)  (.*)$", succeed(), re.MULTILINE)
    assert headings == [(device["id"], device["name"]) for device in devices]
    assert headings[-1][0] == "cpu"


def test_with_no_gpu_the_summary_says_so_and_still_succeeds():
    assert re.search(r"^No usable GPU: \w.+\n\ncpu  ", succeed(env=NO_GPU), re.MULTILINE)


def test_json_describes_the_cpu_as_the_system_does():
    report = gpuinfo_json("--device", "cpu")
    (cpu,) = report["devices"]
    assert report["version"] == VERSION
    assert report["cuda"]["status"] is None
    assert (cpu["id"], cpu["kind"], cpu["problem"]) == ("cpu", "cpu", None)
    assert cpu["integrated"] is True
    assert "compute_capability_major" not in cpu
    assert 1 <= cpu["cores"] <= len(os.sched_getaffinity(0))
    assert 0 < cpu["total_memory"] <= os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert report["units"]["total_memory"] == "bytes"


def test_all_shows_each_property_that_json_does_with_exact_sizes(dev):
    name = dev.properties["id"]
    (device,) = gpuinfo_json("--device", name)["devices"]
    text = succeed("--all", "--device", name)
    assert len(rows(text)) == len(device.keys() - {"problem", "compiler_problem"})
    assert rows(text)["Total memory"].endswith(f"({device['total_memory']} bytes)")
    assert rows(text)["Warp size"] == "32"
    assert rows(text)["Constant memory"] == "64.0 KiB (65536 bytes)"
    assert rows(text)["Unified addressing"] == "yes"


def test_text_and_json_name_the_compiler_and_where_it_is(dev):
    (device,) = gpuinfo_json("--device", dev.id)["devices"]
    assert device["compiler_problem"] is None
    assert os.path.isfile(re.search(r"/[^\s),;]+", device["compiler"])[0])
    assert rows(succeed("--device", dev.id))["Compiler"] == device["compiler"]


def test_with_no_compiler_the_report_says_what_to_install_and_still_succeeds(dev, tmp_path):
    env = {"PATH": tmp_path, "CXX": None, "GPUSHIM_CXX": None, "GPUSHIM_NVRTC": tmp_path}
    (device,) = gpuinfo_json("--device", dev.id, env=env)["devices"]
    assert device["compiler"] is None
    assert "install" in device["compiler_problem"].lower()
    shown = rows(succeed("--device", dev.id, env=env))["Compiler"]
    assert shown == f"none: {device['compiler_problem']}"


@pytest.mark.parametrize("name", ["cpu", "CPU", " cpu\n"])
def test_device_shows_that_device_alone(name):
    text = succeed("--device", name)
    assert re.findall(r"^(cpu|cuda:\d+)  ", text, re.MULTILINE) == ["cpu"]
    assert "No usable GPU" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["--device"], "--device"),
        (["--device", ""], "--device is empty"),
        (["--device", "tpu"], "tpu"),
        (["--device", "cuda:x"], "cuda:x"),
        (["--device", "%s%n"], "%s%n"),
        (["--require"], "--require"),
        (["--require", "eight"], "eight"),
        (["--require", "8.0.1"], "8.0.1"),
        (["--require", "-8"], "-8"),
        (["--compute-capability", "--json"], "does not go with"),
        (["--compute-capability", "--all"], "does not go with"),
        (["--device", "cuda:999", "--device", "cpu"], "one --device"),
        (["cpu"], 'unexpected argument "cpu"'),
    ],
)
def test_bad_usage_has_status_2_and_names_the_cause(arguments, cause):
    result = gpuinfo(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert "gpuinfo --help" in result.stderr


@pytest.mark.parametrize(
    "arguments", [["--require", "1.0"], ["--compute-capability"], ["--device", "cuda"]]
)
def test_asking_about_a_gpu_that_is_not_there_has_status_1(arguments):
    result = gpuinfo(*arguments, env=NO_GPU)
    assert (result.returncode, result.stdout) == (1, "")
    assert gpuinfo_json(env=NO_GPU)["cuda"]["problem"] in result.stderr


def test_a_gpu_number_past_the_last_has_status_1():
    result = gpuinfo("--device", "cuda:999")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("gpuinfo: ")


@pytest.mark.parametrize("arguments", [["--require", "1.0"], ["--compute-capability"]])
def test_the_cpu_meets_no_requirement(arguments):
    result = gpuinfo("--device", "cpu", *arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert "cpu has no compute capability" in result.stderr


def test_an_unmet_requirement_still_prints_the_report_that_was_asked_for():
    result = gpuinfo("--require", "99.0", "--json")
    assert result.returncode == 1
    assert '"id": "cpu"' in result.stdout


@pytest.mark.parametrize("flag", ["--version", "--help"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["--require", "99.0"],
        ["--require", "99.0", "--json"],
        ["--compute-capability"],
        ["--device", "cuda"],
        ["--device", "tpu"],
        ["--device", "cpu", "--all"],
    ],
    ids=" ".join,
)
def test_version_and_help_change_no_status_and_hide_no_complaint(flag, arguments):
    alone, result = gpuinfo(*arguments, env=NO_GPU), gpuinfo(flag, *arguments, env=NO_GPU)
    assert (result.returncode, result.stderr) == (alone.returncode, alone.stderr)
    assert result.stdout == succeed(flag, env=NO_GPU)


def test_output_that_cannot_be_written_has_status_3():
    with open("/dev/full", "w") as full:
        result = gpuinfo("--device", "cpu", stdout=full)
    assert result.returncode == 3
    assert "cannot write the output" in result.stderr


@pytest.mark.gpu
def test_a_gpu_is_described_as_nvidia_smi_describes_it(gpu, capability):
    query = "--query-gpu=uuid,name,compute_cap,memory.total,clocks.max.memory"
    listing = output_of(program("nvidia-smi"), query, "--format=csv,noheader,nounits")
    known = {uuid: rest for uuid, *rest in csv.reader(listing.splitlines(), skipinitialspace=True)}
    if "MIG" in gpu["name"]:
        pytest.skip("nvidia-smi describes the whole GPU, not this slice of it")
    name, version, mebibytes, megahertz = known[gpu["uuid"]]
    assert (gpu["name"], "{}.{}".format(*capability)) == (name, version)
    # The driver keeps some memory for itself.
    assert 0.9 * int(mebibytes) <= gpu["total_memory"] / 2**20 <= int(mebibytes) + 1
    assert 0 < gpu["free_memory"] <= gpu["total_memory"]
    double_data_rate = 2 * int(megahertz) * 1e6 * gpu["memory_bus_width"] / 8
    assert gpu["peak_bandwidth"] == pytest.approx(double_data_rate, rel=0.01)


@pytest.mark.gpu
def test_a_gpus_summary_gives_capability_memory_and_bandwidth(gpu, capability):
    shown = rows(succeed("--device", "cuda"))
    assert shown["Compute capability"] == "{}.{}".format(*capability)
    assert shown["Total memory"] == f"{gpu['total_memory'] / 2**30:.1f} GiB"
    assert shown["Peak memory bandwidth"] == f"{gpu['peak_bandwidth'] / 1e9:.0f} GB/s"


@pytest.mark.gpu
def test_compute_capability_prints_just_the_number(capability):
    assert succeed("--compute-capability") == "{}.{}\n".format(*capability)


@pytest.mark.gpu
def test_require_is_silently_met_up_to_the_gpus_own_capability(capability):
    major, minor = capability
    for met in f"{major}.{minor}", f"sm_{major}{minor}", f"{major - 1}.9":
        assert succeed("--require", met) == ""
    for unmet in f"{major}.{minor + 1}", f"{major + 1}.0":
        result = gpuinfo("--require", unmet)
        assert (result.returncode, result.stdout) == (1, "")
        assert f"capability {major}.{minor}, but {unmet} is required" in result.stderr


@pytest.mark.gpu
def test_every_requirement_must_be_met():
    for first, second in ("99.0", "1.5"), ("1.5", "99.0"):
        result = gpuinfo("--require", first, "--require", second)
        assert result.returncode == 1 and "99.0 is required" in result.stderr
