"""What could harm a process: images, whole or damaged, peers' arrays and faulting kernels."""

import importlib.util
import shutil
import subprocess
import textwrap

import pytest

import gpushim as gs

SOURCE = """
__device__ float offset = 0.5f;
extern "C" __global__ void plain(float *y, float a, int n) {
    if (threadIdx.x < n) y[threadIdx.x] = a * threadIdx.x + offset;
}
__global__ void mangled(float *y, float a) { y[threadIdx.x] += a; }
__global__ void poke(int *data, long long at) { data[at] = 1; }
__global__ void give_up() { __trap(); }
"""
KINDS = ["fatbin", "cubin", "ptx"]
PRELUDE = f"""
dev, SOURCE, KINDS = gs.device(), {SOURCE!r}, {KINDS}

def refusal(call, *args, **keywords):
    try:
        call(*args, **keywords)
    except gs.Error as error:
        return f"{{error.status}}: {{error}}"
    raise AssertionError("it was not refused")
"""


@pytest.fixture
def run(run_python):
    """Gives the lines that a script prints, once it has exited silently with status 0."""

    def run(code, **variables):
        result = run_python(PRELUDE + textwrap.dedent(code), **variables)
        assert (result.returncode, result.stderr) == (0, ""), result.stderr
        return result.stdout.splitlines()

    return run


@pytest.fixture(scope="module")
def images(dev, tmp_path_factory):
    """A folder with own.KIND for the device, and other.fatbin and other.cubin for another GPU."""
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on PATH")
    folder = tmp_path_factory.mktemp("images")
    (folder / "kernels.cu").write_text(SOURCE)
    major, minor = dev.compute_capability or (9, 0)

    def nvcc(*arguments):
        subprocess.run(["nvcc", *arguments], cwd=folder, check=True, timeout=120)

    nvcc("-ptx", "-arch=compute_75", "kernels.cu", "-o", "own.ptx")
    for name, sm in ("own", f"{major}{minor}"), ("other", "80" if major == 7 else "75"):
        for kind in "fatbin", "cubin":
            target = f"-gencode=arch=compute_{sm},code=sm_{sm}"
            nvcc(f"-{kind}", target, "own.ptx", "-o", f"{name}.{kind}")
    return folder


@pytest.mark.parametrize(
    ("kind", "words"), [("fatbin", "a fatbin"), ("cubin", "a cubin"), ("ptx", "PTX")]
)
def test_the_cpu_says_what_kind_of_image_nvcc_made(images, kind, words):
    with pytest.raises(gs.ImageError, match=f"own.{kind}.*cpu cannot run {words} for sm_"):
        gs.device("cpu").load(images / f"own.{kind}")


@pytest.mark.parametrize("kind", ["fatbin", "cubin"])
def test_a_truncated_binary_is_found_out_before_any_driver_sees_it(images, kind):
    image = (images / f"own.{kind}").read_bytes()
    for end in 10, len(image) // 2, len(image) - 1:
        with pytest.raises(gs.ImageError, match="truncated"):
            gs.device("cpu").load(image[:end])


@pytest.mark.gpu
def test_each_kind_of_image_runs_with_types_unknown_declared_or_mangled(run, images):
    lines = run(
        """
        import os, pathlib
        for kind in KINDS:
            path = pathlib.Path(os.environ["IMAGES"], f"own.{kind}")
            for mod in dev.load(path), dev.load(path.read_bytes()):
                assert mod.kernels == ["give_up", "mangled", "plain", "poke"], mod.kernels
                y, unknown = dev.zeros(3, "float32"), mod.kernel("plain")
                assert unknown.parameters == ("", "", "") and mod.compilations == 0
                unknown(y, np.float32(2), np.int32(3), threads=3)
                print(y.download().tolist())
                mod.variable("offset", "float32").fill(10)
                declared = mod.kernel("plain", "float *y, float a, int n")
                declared(y, 3, 3, threads=3)
                mod.kernel("mangled")(y, 100, grid=1, block=3)
                print(y.download().tolist())
        print(refusal(unknown, y, 2.0, np.int32(3), threads=3))
        print(refusal(unknown, y, np.float64(2), np.int32(3), threads=3))
        print(refusal(declared, dev.zeros(3), 2.0, 3, threads=3))
        print(refusal(mod.kernel("mangled"), dev.zeros(3), 2.0, grid=1, block=3))
        print(refusal(mod.kernel, "plain", "float *, double, int"))
        """,
        IMAGES=str(images),
    )
    assert lines[:12] == ["[0.5, 2.5, 4.5]", "[110.0, 113.0, 116.0]"] * 6
    causes = ["declare", "8 bytes, but it takes 4", "float64", "float64", "declared as double"]
    for line, cause in zip(lines[12:], causes, strict=True):
        assert line.startswith("GSH_TYPE_MISMATCH") and cause in line


@pytest.mark.gpu
def test_a_truncated_image_or_one_for_another_gpu_is_refused_as_such(run, images):
    lines = run(
        """
        import os, pathlib
        folder = pathlib.Path(os.environ["IMAGES"])
        for kind in KINDS:
            image = (folder / f"own.{kind}").read_bytes()
            cut = image.index(b"ret;") if kind == "ptx" else len(image) // 2
            for end in 10, cut:
                print(refusal(dev.load, image[:end]).split(":")[0])
        for kind in "fatbin", "cubin":
            message = refusal(dev.load, folder / f"other.{kind}")
            print(message.split(":")[0], "-arch=sm_%d%d" % dev.compute_capability in message)
        dev.check()
        """,
        IMAGES=str(images),
    )
    assert lines == ["GSH_INVALID_IMAGE"] * 6 + ["GSH_WRONG_ARCHITECTURE True"] * 2


PEERS = {
    "cupy": """
        import cupy
        cupy.cuda.Device(int(dev.id[5:])).use()
        busy = cupy.cuda.Stream(non_blocking=True)
        zeros = lambda: cupy.zeros(1 << 22, "float32")
        wide = lambda a: cupy.zeros(4, "float64")
        """,
    "torch": """
        import torch
        busy = torch.cuda.stream(torch.cuda.Stream(dev.id))
        zeros = lambda: torch.zeros(1 << 22, device=dev.id)
        wide = lambda a: a.double()
        """,
}


@pytest.mark.gpu
@pytest.mark.parametrize("peer", PEERS)
def test_a_peers_array_is_an_argument_after_the_work_on_its_own_stream(run, peer):
    if not importlib.util.find_spec(peer):
        pytest.skip(f"{peer} is not installed")
    lines = run(
        PEERS[peer]
        + """
        add, ours = dev.compile(SOURCE).kernel("mangled"), dev.stream(non_blocking=True)
        with busy:
            a = zeros()
            for _ in range(200):
                a += 1
            add(a[1:], 0.5, grid=1, block=2, stream=ours)
            ours.synchronize()
            print(a[:4].tolist())
            print(refusal(add, a[::2], 1, grid=1, block=2))
            print(refusal(add, wide(a), 1, grid=1, block=2))
        """,
        PYTHONWARNINGS="ignore",
    )
    assert lines[0] == "[200.0, 200.5, 200.5, 200.0]"
    assert "argument 1 (float *)" in lines[1] and "not contiguous" in lines[1]
    assert "argument 1 (float *)" in lines[2] and "float64" in lines[2]


@pytest.mark.gpu
def test_a_fault_loses_the_device_for_good_and_the_process_exits_cleanly(run):
    lines = run(
        """
        mod, data, graph = dev.compile(SOURCE), dev.zeros(4, "int32"), dev.graph()
        poke = mod.kernel("poke")
        step = poke.bind(data, 0, threads=1)
        graph.add(step)
        graph()
        poke(None, 0, threads=1)
        for call in dev.synchronize, dev.synchronize, data.download, step, graph, dev.check:
            print(refusal(call).split(":")[0])
        step.close()
        print(gs.device("cpu").upload([1, 2]).download().tolist())
        """,
        GPUSHIM_CHECK="0",
    )
    assert lines == ["GSH_DEVICE_LOST"] * 6 + ["[1, 2]"]


def test_check_mode_names_the_kernel_that_overran_or_faulted(dev, run):
    lines = run(
        """
        mod, data = dev.compile(SOURCE), dev.zeros(4, "int32", label="rho")
        mod.kernel("poke")(data, 3, grid=1, block=1)
        print(refusal(mod.kernel("poke"), data, 4, grid=1, block=1))
        print(refusal(mod.kernel("give_up"), grid=1, block=1))
        """,
        GPUSHIM_CHECK="1",
    )
    assert lines[0].startswith('GSH_OVERRUN: kernel "poke"') and "rho" in lines[0]
    status = "GSH_KERNEL_FAILED" if dev.kind == "cpu" else "GSH_DEVICE_LOST"
    assert lines[1].startswith(f'{status}: kernel "give_up"')


def test_a_trap_on_the_cpu_is_a_kernel_error_and_the_device_stays_usable():
    cpu = gs.device("cpu")
    mod, data = cpu.compile(SOURCE), cpu.zeros(2, "int32")
    with pytest.raises(gs.KernelError, match="give_up"):
        mod.kernel("give_up")(grid=1, block=1)
    mod.kernel("poke")(data, 1, grid=1, block=1)
    assert data.download().tolist() == [0, 1]
