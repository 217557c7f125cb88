"""How the CPU device finds NVIDIA's headers, and what it makes of their PTX. These are mock-ups."""

import time

import numpy as np
import pytest

import gpushim as gs

SOURCE = "#include <cub/mock.cuh>\n__global__ void k(unsigned *o) {\no[threadIdx.x] = mock(); }"


@pytest.fixture
def cpu():
    return gs.device("cpu")


def install(folder, body, version=300000):
    (folder / "cub").mkdir(parents=True, exist_ok=True)
    (folder / "cub/version.cuh").write_text(f"#define CUB_VERSION {version}\n")
    function = f"inline unsigned mock() {{ unsigned r; {body}; return r; }}"
    (folder / "cub/mock.cuh").write_text(f"#include <gpushim/cpu/ptx.hpp>\n{function}")
    return folder / "cub/mock.cuh"


def run(cpu, **options):
    out = cpu.zeros(2, np.uint32)
    cpu.compile(SOURCE, **options).kernel("k")(out, grid=1, block=2)
    return out.download().tolist()


def test_the_cache_notices_other_headers_and_changed_ones(cpu, tmp_path, monkeypatch):
    first = install(tmp_path / "toolkit/include/cccl", "r = 1")
    install(tmp_path / "venv/lib/python3.12/site-packages/nvidia/cu13/include/cccl", "r = 2")
    # What was read in the second that it was written is not kept at all.
    time.sleep(1.02 - time.time() % 1)
    monkeypatch.setenv("GPUSHIM_CUDA_HEADERS", str(tmp_path / "toolkit"))
    assert run(cpu) == [1, 1]
    monkeypatch.setenv("GPUSHIM_CUDA_HEADERS", str(tmp_path / "venv"))
    assert run(cpu) == [2, 2]
    monkeypatch.setenv("GPUSHIM_CUDA_HEADERS", str(tmp_path / "toolkit"))
    install(first.parents[1], "r = 3")
    assert run(cpu) == [3, 3]


def test_headers_in_the_programs_own_folders_come_first(cpu, tmp_path):
    install(
        tmp_path,
        'asm("{ .reg .u32 a; mov.u32 a, %%laneid; add.u32 %0, a, %1; }" : "=r"(r) : "r"(7))',
    )
    assert run(cpu, include_dirs=[tmp_path]) == [7, 8]


@pytest.mark.parametrize(
    "instruction", ["add.sat.s32 %0, %0, 1;", "mov.u32 %0, %%smid;", "again: bra again;"]
)
def test_an_instruction_that_the_cpu_lacks_is_an_error(cpu, tmp_path, instruction):
    install(tmp_path, f'r = 0; asm("{instruction}" : "+r"(r))')
    with pytest.raises(gs.CompileError, match="inline PTX is not supported on the CPU"):
        run(cpu, include_dirs=[tmp_path])


@pytest.mark.parametrize(
    ("header", "advice"),
    [
        ("cub/mock.cuh", "`pip install nvidia-cuda-cccl`"),
        ("curand_kernel.h", "cccl nvidia-curand`"),
    ],
)
def test_missing_headers_are_named_with_what_to_install(cpu, tmp_path, monkeypatch, header, advice):
    install(tmp_path, "r = 1", version=200302)
    monkeypatch.setenv("GPUSHIM_CUDA_HEADERS", str(tmp_path))
    with pytest.raises(gs.CompileError) as caught:
        cpu.compile(SOURCE.replace("cub/mock.cuh", header))
    assert advice in str(caught.value)
    assert f"Tried: {tmp_path} (its CCCL is too old)" in str(caught.value)
