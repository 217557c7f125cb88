"""The number of host threads heeds a container's CPU quota. The control groups here are mocks."""

import pytest

from native import gpuinfo_json, output_of, program

CORES = 64
MOCK = f"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FILE *fopen64(const char *path, const char *mode) {{
    if (strcmp(path, "/proc/self/cgroup") == 0)
        path = getenv("MOCK_GROUPS");
    else if (strcmp(path, "/proc/self/mountinfo") == 0)
        path = getenv("MOCK_MOUNTS");
    return ((__typeof__(fopen64) *)dlsym(RTLD_NEXT, "fopen64"))(path, mode);
}}

int sched_getaffinity(pid_t process, size_t nbytes, cpu_set_t *mask) {{
    memset(mask, 0, nbytes);
    memset(mask, 0xff, {CORES} / 8);
    return 0;
}}
"""


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    library = tmp_path_factory.mktemp("mock") / "mock.so"
    compiler = program("cc", "gcc", "clang")
    output_of(compiler, "-shared", "-fPIC", "-xc", "-", "-o", library, "-ldl", input=MOCK)
    return library


@pytest.fixture
def count_threads(mock, tmp_path):
    def count(groups, mounts, files, threads=None):
        for name, text in {"groups": groups, "mounts": mounts, **files}.items():
            if text is not None:
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(text.replace("@", f"{tmp_path}/") + "\n")
        env = {"MOCK_GROUPS": tmp_path / "groups", "MOCK_MOUNTS": tmp_path / "mounts"}
        env |= {"LD_PRELOAD": mock, "GPUSHIM_THREADS": threads}
        (cpu,) = gpuinfo_json("--device", "cpu", env=env)["devices"]
        assert cpu["cores"] == CORES
        return cpu["host_threads"]

    return count


def v2_mount(root="/", place="v2"):
    return f"30 24 0:26 {root} @{place} rw,nosuid shared:4 master:1 - cgroup2 cgroup2 rw,nsdelegate"


def v1_mount(controllers, root="/"):
    return f"31 24 0:27 {root} @{controllers} rw - cgroup cgroup rw,{controllers}"


def v1_files(folder, quota, period=100_000):
    return {f"{folder}/cpu.cfs_quota_us": str(quota), f"{folder}/cpu.cfs_period_us": str(period)}


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ("400000 100000", 4),
        ("250000 100000", 3),
        ("1000 100000", 1),
        ("100000 20000", 5),
        ("9900000 100000", CORES),
        ("17592186044415 1000", CORES),
        ("max 100000", CORES),
        ("100000 0", CORES),
        ("100000", CORES),
        ("", CORES),
    ],
)
def test_a_quota_is_rounded_up_to_whole_threads(count_threads, limit, expected):
    assert count_threads("0::/", v2_mount(), {"v2/cpu.max": limit}) == expected


@pytest.mark.parametrize("tightest", ["", "pods", "pods/a:b", "pods/a:b/job"])
def test_the_tightest_of_a_group_and_its_ancestors_counts(count_threads, tightest):
    quotas = {"": 12, "pods": 8, "pods/a:b/job": 9, "pods/other": 1, "pods/a:b/job/in": 1, "..": 1}
    quotas[tightest] = 3
    files = {f"v2/{group}/cpu.max": f"{cores}00000 100000" for group, cores in quotas.items()}
    assert count_threads("0::/pods/a:b/job", v2_mount(), files) == 3


@pytest.mark.parametrize("controllers", ["cpu", "cpu,cpuacct", "cpuacct,cpu"])
def test_version_1_is_found_among_other_controllers(count_threads, controllers):
    groups = f"5:cpuset:/b\n4:{controllers}:/a/job\n3:name=cpu:/b\n0::/b"
    mounts = "\n".join(["20 1 8:1 / / rw - ext4 /dev/sda rw", v1_mount("cpuset"), v2_mount()])
    files = v1_files(f"{controllers}/a/job", -1) | v1_files(f"{controllers}/a", 300_000, 50_000)
    files |= v1_files(f"{controllers}/b", 1000) | v1_files("cpuset/a", 1000)
    assert count_threads(groups, f"{mounts}\n{v1_mount(controllers)}", files) == 6


@pytest.mark.parametrize(
    ("group", "expected"),
    [("/docker/c1", 5), ("/docker/c1/job", 2), ("/docker/c12", CORES), ("/docker", CORES)],
)
def test_a_mount_may_show_only_part_of_the_hierarchy(count_threads, group, expected):
    files = v1_files("cpu", 500_000) | v1_files("cpu/job", 200_000) | v1_files("cpu2", 1000)
    assert count_threads(f"4:cpu:{group}", v1_mount("cpu", "/docker/c1"), files) == expected


def test_paths_may_have_spaces_and_backslashes(count_threads):
    mount = v2_mount(r"/a\134x2db", r"my\040groups")
    assert count_threads(r"0::/a\x2db/c d", mount, {"my groups/c d/cpu.max": "7 1"}) == 7


@pytest.mark.parametrize(
    ("groups", "mounts"),
    [
        (None, v2_mount()),
        ("0::/", None),
        ("0::/../other", v2_mount()),
        ("0::/" + "long/" * 1000, v2_mount(place="none")),
        ("nonsense\n:\n", v2_mount()),
        ("0::/", "nonsense\n1 2 3 / - \n - cgroup2"),
    ],
    ids=["no groups", "no mounts", "outside the namespace", "long", "bad groups", "bad mounts"],
)
def test_a_group_that_cannot_be_found_sets_no_limit(count_threads, groups, mounts):
    assert count_threads(groups, mounts, {"v2/cpu.max": "1 1", "other/cpu.max": "1 1"}) == CORES


def test_the_users_own_count_overrides_the_quota(count_threads):
    assert count_threads("0::/", v2_mount(), {"v2/cpu.max": "2 1"}, threads=9) == 9
