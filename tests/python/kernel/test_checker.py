"""The kernel checker, and what the CPU device catches without it."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import gpushim as gs

SEEDED = Path(__file__).resolve().parents[2] / "kernels/seeded.cu"
SMALL = """__device__ const char *word = "abc";
__global__ void total(const int *x, int *out, int first, int end) {
    for (int i = first; i < end; i++) *out += x[i];
}
__global__ void store(int *x, long at) { x[at] = 7; }
__global__ void follow(int **x, int *out) { *out = **x; }
template <class T> __global__ void on_demand(T *x) { x[threadIdx.x] = word[1]; }
__global__ void images(cudaTextureObject_t from, cudaSurfaceObject_t to) {
    surf2Dwrite(tex2D<float>(from, threadIdx.x, 0), to, 4 * threadIdx.x, 0);
}
__global__ void sneak(const int *x, int *other) { const_cast<int *>(x)[1] = 7; }
"""


def read_seeds():
    """Maps each kernel to its fault's message and lines, which a correct one lacks."""
    seeds, kernel = {}, None
    for number, line in enumerate(SEEDED.read_text().splitlines(), 1):
        if start := re.match(r"KERNEL\((\w+)\)", line):
            kernel = seeds.setdefault(start[1], {"lines": set()})
        elif mark := re.search(r"// (?:OTHER|FAULT (?:(\w+): )?(.*))", line):
            owner = seeds.setdefault(mark[1], {"lines": set()}) if mark[1] else kernel
            owner["lines"].add(number)
            owner["message"] = mark[2] or owner.get("message")
    return seeds


SEEDS = read_seeds()


@pytest.fixture(scope="module")
def cpu():
    return gs.device("cpu")


@pytest.fixture(scope="module")
def with_gcc():
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GPUSHIM_CXX", "g++")
        yield


@pytest.fixture(scope="module")
def seeded(cpu, with_gcc):
    with cpu.compile(SEEDED, check=True) as module:
        yield module


@pytest.fixture(scope="module")
def small(cpu, with_gcc):
    with cpu.compile(SMALL, check=True, file_name="small.cu") as module:
        yield module


def launch(module, name, *arguments, grid=1, block=1, **more):
    with module.kernel(name) as kernel:
        kernel(*arguments, grid=grid, block=block, **more)


@pytest.mark.parametrize("name", SEEDS)
def test_a_seeded_fault_is_found_at_its_lines_and_the_correct_kernel_passes(cpu, seeded, name):
    def run(bad):
        data = np.random.default_rng(0).permutation(250).astype(np.int32)
        data.flags.writeable = False
        with (
            cpu.register(data) as given,
            cpu.zeros(250, np.int32, label="out") as out,
            cpu.empty(256, np.int32, label="fresh") as fresh,
        ):
            launch(seeded, name, given, out, fresh, 250, bad, grid=4, block=64, shared=256)

    if lines := SEEDS[name]["lines"]:
        with pytest.raises(gs.KernelError, match=f'"{name}".*({SEEDS[name]["message"]})') as raised:
            run(True)
        named = re.findall(re.escape(str(SEEDED)) + r":(\d+)", str(raised.value))
        assert set(map(int, named)) == lines, raised.value
    run(False)
    cpu.synchronize()


def test_what_copies_operations_and_exports_write_counts_as_written(cpu, small):
    x, out = cpu.empty((4, 5), np.int32), cpu.zeros(1, np.int32)

    def unset():
        found = []
        for i in range(20):
            try:
                launch(small, "total", x, out, i, i + 1)
            except gs.KernelError as error:
                assert "nothing has written" in str(error)
                found.append(i)
        return found

    x[:, 0] = 1
    x[1] = np.arange(5, dtype=np.int32)
    gs.cumsum(x[1], out=x[2])
    launch(small, "store", x, 3)
    assert unset() == [1, 2, 4, 16, 17, 18, 19]
    assert x.ptr
    assert unset() == []


def test_an_address_in_memory_holds_until_its_buffer_is_freed(cpu, small):
    target, out = cpu.upload(np.int32([5])), cpu.zeros(1, np.int32)
    table = cpu.upload(np.uint64([target.ptr]))
    launch(small, "follow", table, out)
    assert out.item() == 5
    target.close()
    with pytest.raises(gs.KernelError, match=r"small\.cu:6"):
        launch(small, "follow", table, out)


def test_a_write_just_outside_is_an_overrun_and_is_not_made(cpu, small):
    whole = np.zeros(8, np.int32)
    with pytest.raises(gs.KernelError, match="element 4 of 4"):
        launch(small, "store", cpu.register(whole[:4]), 4)
    assert not whole.any()
    with pytest.raises(gs.OverrunError, match=r"small\.cu:5.*rho"):
        launch(small, "store", cpu.zeros(4, "i4", label="rho"), 4)
    cpu.synchronize()


def test_a_far_write_names_the_argument_and_not_what_lies_nearest(cpu, small):
    with cpu.zeros(4, "i4", label="one") as one, cpu.zeros(4, "i4", label="two") as two:
        with pytest.raises(gs.KernelError, match='of 4 in "one"'):
            launch(small, "store", one, (two.ptr - one.ptr) // 4 + 1000)
        assert not two.download().any()


@pytest.mark.parametrize("is_numpys", [True, False])
def test_a_read_only_view_of_writable_memory_is_not_written(cpu, small, is_numpys):
    host = np.zeros(4, np.int32)
    whole, other = cpu.register(host), cpu.zeros(1, np.int32)
    locked = host[:]
    locked.flags.writeable = False
    view = gs.wrap(locked) if is_numpys else cpu.from_pointer(whole.ptr, 4, "i4", readonly=True)
    with pytest.raises(gs.KernelError, match=r"small\.cu:11.*read-only"):
        launch(small, "sneak", view, other)
    assert not host.any()
    launch(small, "sneak", view, whole)
    assert host[1] == 7


def test_instances_on_demand_and_graphs_are_checked(cpu, small):
    with small.kernel("on_demand<short>") as kernel, cpu.graph() as graph:
        graph.launch(kernel, cpu.zeros(3, np.int16), grid=1, block=4)
        with pytest.raises(gs.KernelError, match=r"small\.cu:7.*2-byte element 3 of 3"):
            graph()


def test_textures_and_surfaces_raise_nothing(cpu, small):
    row = np.float32([[1, 2, 3]])
    array = cpu.array(np.zeros_like(row), writable=True)
    launch(small, "images", cpu.texture(row), array.surface(), block=3)
    assert np.array_equal(array.download(), row)


def test_clang_is_refused_by_name(cpu, monkeypatch):
    if not shutil.which("clang++"):
        pytest.skip("needs clang++")
    monkeypatch.setenv("GPUSHIM_CXX", "clang++")
    with pytest.raises(gs.NotSupportedError, match=r"checker needs GCC.*Clang"):
        cpu.compile("", check=True)


def test_check_reports_an_overrun_at_the_launch_on_every_device(dev, with_gcc):
    with (
        dev.compile(SMALL, check=True, file_name="small.cu") as module,
        pytest.raises(gs.OverrunError, match=r"store.*rho"),
    ):
        launch(module, "store", dev.zeros(4, np.int32, label="rho"), 4)


def test_without_the_checker_an_overrun_harms_nothing_and_is_reported_once(run_python):
    result = run_python(
        """
        cpu = gs.device("cpu")
        fill = cpu.compile("__global__ void k(double *x) { x[threadIdx.x] = 7; }").kernel("k")
        for look in "download", "synchronize":
            buffers = [cpu.zeros(3, label=f"number {i}", dtype="f8") for i in range(9)]
            fill(buffers[4], grid=1, block=1024)
            wait = getattr(buffers[4] if look == "download" else cpu, look)
            try:
                wait()
            except gs.OverrunError as error:
                print("number 4" in str(error))
            wait()
            print(sum(each.download().sum() for each in buffers))
        """,
        GPUSHIM_CHECK="0",
    )
    assert (result.stdout, result.stderr) == ("True\n21.0\n" * 2, "")
