"""The CPU device's compiler and loader: what they find in a source, and what they refuse."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gpushim as gs

INCLUDE = Path(__file__).resolve().parents[3] / "include"

# Each kernel writes its own number.
DECLARATIONS = r"""
#include "more.cuh"
#define MAKE(name, value) extern "C" __global__ void name(int *out) { *out = value; }
MAKE(step, 1)
static __global__ void __launch_bounds__(64, 2) local(int *__restrict__ out) { *out = 2; }
namespace a { namespace b {
struct pair { int x, y; __device__ int sum() const { return x + y; } };
__global__ void nested(int *out) { *out = pair{1, 2}.sum(); }
__global__ void outside(int *out);
}}
__global__ void a::b::outside(int *out) { *out = 4; }
namespace { __global__ void hidden(int *out) {
    extern __shared__ int words[];
    words[threadIdx.x] = 5;
    __syncthreads();
    *out = words[0];
} }
extern "C" { void __global__ braced(int *out) { const char *text = "} {"; *out = text[1] - 26; } }
__global__ void twice(int *out) { *out = 7; }
__global__ void twice(float *out, int = (1 < 2)) { *out = 0; }
template <class T, int N = (3 > 2) + 7> __global__ void __launch_bounds__(4 * N) typed(T *out) {
    *out = N;
}
template __global__ void typed(int *);
template __global__ void typed<int, 9>(int *);
template <> __global__ void typed<int, 1>(int *out) { *out = 10; }
__global__ void norm(int *out) { asm volatile("" ::: "memory"); *out = 12; }
"""
NUMBERS = {
    "step": 1,
    "local": 2,
    "a::b::nested": 3,
    "a::b::outside": 4,
    "hidden": 5,
    "braced": 6,
    "twice(int *)": 7,
    "typed<int, 8>": 8,
    "typed<int, 9>": 9,
    "typed<int, 1>": 10,
    "included": 11,
    "norm": 12,
    "typed<int, 13>": 13,
}

VARIABLES = """
__constant__ float weights[2][3] = {{1, 2, 3}, {4, 5, 6}};
static __constant__ int offset = 10;
namespace ns { __device__ unsigned long long first, second[4] = {1, 2}; }
__device__ const short fixed[2] = {7, 8};
__device__ float doubled(float x) { return 2 * x; }
__device__ float (*chosen)(float) = doubled;
__device__ struct { int a; double b; } record;
__global__ void total(float *out) {
    *out = chosen(weights[1][2]) + offset + ns::first++ + ns::second[1] + fixed[1] + record.a;
}
"""

AHEAD = """
#include <gpushim/kernel.cuh>
__constant__ int added = 1;
template <class T> __device__ T &calls() { static T count; return count; }
template <class T> __global__ void flip(T *data) {
    extern __shared__ T row[];
    row[threadIdx.x] = data[threadIdx.x] + added + calls<int>();
    __syncthreads();
    data[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];
    if (threadIdx.x == 0) calls<int>()++;
}
GSH_EXPORT_KERNEL(flip<float>)
"""


@pytest.fixture
def cpu():
    return gs.device("cpu")


@pytest.fixture(params=["g++", "clang++"])
def compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("GPUSHIM_CXX", request.param)
    return request.param


def build(folder, source, compiler="c++", *options):
    """The manual's command."""
    (folder / "kernels.cu").write_text(source)
    command = [compiler, "-std=c++17", "-O2", "-shared", "-fPIC", "-fno-semantic-interposition"]
    command += ["-fno-strict-aliasing", *["-fno-extern-tls-init"] * (compiler == "g++"), *options]
    command += ["-I", INCLUDE, "-x", "c++", "kernels.cu", "-o", "kernels.so"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "kernels.so"


def result(device, kernel, dtype="i4", block=1):
    out = device.zeros(1, dtype)
    kernel(out, grid=1, block=block, shared=1024)
    return out.download()[0]


def test_kernels_are_found_however_they_are_declared(cpu, compiler):
    headers = {"more.cuh": "#pragma once\n__global__ void included(int *out) { *out = 11; }"}
    module = cpu.compile(DECLARATIONS, headers=headers, instances=["typed<int, 13>"])
    assert len(module.kernels) == len(NUMBERS) + 1
    assert {name: result(cpu, module.kernel(name)) for name in NUMBERS} == NUMBERS
    for name, bound in {"local": 64, "typed<int, 9>": 36}.items():
        assert result(cpu, module.kernel(name), block=bound) == NUMBERS[name]
        with pytest.raises(gs.Error, match=str(bound)):
            result(cpu, module.kernel(name), block=bound + 1)


def test_variables_have_their_types_and_belong_to_one_load(cpu, compiler):
    module, other = cpu.compile(VARIABLES), cpu.compile(VARIABLES)
    weights, second = module.variable("weights"), module.variable("ns::second")
    assert (weights.dtype, weights.download().tolist()) == ("f4", [[1, 2, 3], [4, 5, 6]])
    assert (second.dtype, second.download().tolist()) == ("u8", [1, 2, 0, 0])
    assert module.variable("record").nbytes == 16
    weights.fill(50)
    module.variable("offset").fill(1000)
    assert result(cpu, module.kernel("total"), "f4") == 100 + 1000 + 2 + 8
    assert result(cpu, other.kernel("total"), "f4") == 12 + 10 + 2 + 8
    assert module.variable("ns::first").download() == 1
    with pytest.raises(gs.Error, match="read-only"):
        module.variable("fixed").fill(0)


@pytest.mark.parametrize("options", [(), ("-s",)])
def test_a_module_built_ahead_of_time_has_barriers_and_its_own_variables(
    cpu, compiler, tmp_path, options
):
    path = build(tmp_path, AHEAD, compiler, *options)
    modules = [cpu.load(path), cpu.load(path.read_bytes())]
    modules[1].variable("added").fill(0)
    for module, added in zip(modules, (1, 0), strict=True):
        data = cpu.upload(np.arange(100, dtype="f4"))
        module.kernel("flip<float>")(data, grid=1, block=100, shared=400)
        np.testing.assert_array_equal(data.download(), np.arange(100)[::-1] + added)


def test_every_name_for_dynamic_shared_memory_has_one_address(cpu, compiler):
    source = """__device__ void *open() { extern __shared__ int rows[]; return rows; }
    namespace {
    struct cell { int value; };
    template <class T> __device__ void *typed() { extern __shared__ T cells[]; return cells; }
    __global__ void k(int *out) {
        extern __shared__ int words[];
        void *volatile all[] = {open(), typed<cell>(), words};
        *out = (all[0] == all[1]) + (all[0] == all[2]);
    }
    }"""
    assert result(cpu, cpu.compile(source).kernel("k")) == 2


def test_shared_memory_that_the_linker_has_misplaced_is_refused(cpu, tmp_path):
    # As GCC 13 and later compile an extern __shared__ array in an unnamed namespace.
    source = """#include <gpushim/kernel.cuh>
    extern thread_local int cells[] __attribute__((tls_model("local-dynamic")));
    extern thread_local int words[] __attribute__((tls_model("local-dynamic")));
    __global__ void k(int *out) { cells[*out] = words[*out]; }
    GSH_EXPORT_KERNEL(k)"""
    with pytest.raises(gs.ImageError, match="outside any unnamed namespace"):
        cpu.load(build(tmp_path, source, "g++"))


def test_a_module_that_cannot_be_unloaded_is_not_taken_for_the_next(cpu, tmp_path):
    source = "#include <gpushim/kernel.cuh>\n__global__ void k(int *out) { *out = N; }\n"
    for number in (1, 2):
        path = build(
            tmp_path, source + "GSH_EXPORT_KERNEL(k)", "c++", f"-DN={number}", "-znodelete"
        )
        with cpu.load(path) as module:
            assert result(cpu, module.kernel("k")) == number


@pytest.mark.parametrize(
    ("more", "message"),
    [("", "no gpushim module"), ("long gpushim_cpu_module_v99[4];", "version 99")],
)
def test_a_foreign_or_newer_object_is_refused_before_it_runs(cpu, tmp_path, capfd, more, message):
    source = f'#include <unistd.h>\nlong ran = write(1, "ran", 3); {more}'
    with pytest.raises(gs.Error, match=message):
        cpu.load(build(tmp_path, source))
    assert capfd.readouterr().out == ""


def test_errors_name_the_users_file_and_line(cpu, compiler):
    source = '\ufeff#include "h.cuh"\r\n__global__ void k() {}\r\n__global__ void j() { oops; }'
    with pytest.raises(gs.CompileError) as caught:
        cpu.compile(source, file_name="my $(dir)/a b.cu", headers={"h.cuh": "\nint x = absent;"})
    for part in ("my $(dir)/a b.cu:3:", "h.cuh:2:", "void j() { oops; }"):
        assert part in str(caught.value)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('__global__ void k(int *p) {\nasm("mov.u32 %0, %%laneid;" : "=r"(*p)); }', ":2:.*PTX"),
        (
            "#include <mma.h>\nusing namespace nvcuda::wmma;\n"
            "__global__ void k() { fragment<accumulator, 16, 16, 16, float> c; }",
            r"(?s)(?=.*no tensor cores).*:3:",
        ),
        ("__device__ int absent(); __global__ void k(int *p) { *p = absent(); }", "absent"),
    ],
)
def test_what_the_cpu_cannot_run_fails_to_compile_by_name(cpu, source, message):
    with pytest.raises(gs.CompileError, match=message):
        cpu.compile(source)


def test_work_that_is_only_for_newer_gpus_is_not_passed_by(cpu, tmp_path):
    (tmp_path / "put.cuh").write_text("""struct Box { __device__ void put(int *p) const {
        #ifdef __CUDA_ARCH__
        #if __CUDA_ARCH__ > 600
            asm("st.u32 [%0], 1;" : : "l"(p));
        #endif
        #endif
        } };""")
    source = """#include "put.cuh"
        __global__ void whole(int *p) { // needs sm_80
        #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
            return;
        #endif
        }
        __global__ void part(int *p) {
            int i = threadIdx.x;
        #if (__CUDA_ARCH__ >= 700)
            if (i == 0) { p[i] = 1; }
        #endif
        }
        __global__ void in_header(int *p) { Box().put(p); }
        __global__ void right(int *p) {
            __shared__ int s[2];
            s[threadIdx.x] = 10 + threadIdx.x;
        #if __CUDA_ARCH__ >= 700
            const unsigned mask = 3;
            __syncwarp(mask);
            __nanosleep(10);
            asm volatile("cp.async.commit_group;");
        #endif
            int value = s[1 - threadIdx.x];
        #if __CUDA_ARCH__ >= 800
            if (value > 0) { p[threadIdx.x] = fast(value); return; }
        #endif
        #if __CUDA_ARCH__ < 300
            value = 0;
        #endif
        #if defined(FAST) && __CUDA_ARCH__ >= 800
            value = 0;
        #endif
            value += 100;
        #if __CUDA_ARCH__ >= 800
            value = fast(value);
        #endif
        #if __CUDA_ARCH__ < 800
            value += 100;
        #endif
            value += 100;
        #if __CUDA_ARCH__ >= 800
            *p = fast(value);
        #else
            p[threadIdx.x] = value;
        #endif
        }"""
    module, out = cpu.compile(source, include_dirs=[tmp_path]), cpu.zeros(2, np.int32)
    for name, place in (("whole", ":3 "), ("part", ":9 "), ("in_header", "put.cuh:3 ")):
        with pytest.raises(gs.KernelError, match=f"{place}.*__CUDA_ARCH__"):
            module.kernel(name)(out, grid=1, block=1)
    module.kernel("right")(out, grid=1, block=2)
    assert list(out.download()) == [311, 310]


def test_options_are_those_of_nvcc(cpu, tmp_path):
    (tmp_path / "b.h").write_text("#define B 20")
    source = """#include <b.h>
    __device__ inline void unused() { asm("trap;"); }
    #if defined(__CUDACC__) && __CUDA_ARCH__ >= 600 && !defined(GONE)
    __global__ void k(int *out) { *out = A + B + C; }
    #endif"""
    options = ["-DA=1 + 2", "--define-macro=C=300", "-DGONE", "-U", "GONE", f"-I{tmp_path}", "-G"]
    options += ["-std=c++14", "--use_fast_math", "--fmad=false", "-arch=sm_90", "-lineinfo"]
    assert result(cpu, cpu.compile(source, options=options).kernel("k")) == 323
    for option in ("--frobnicate", "-fplugin=x", "-std=c++5", "-D"):
        with pytest.raises(gs.Error, match=option.replace("+", r"\+")):
            cpu.compile(source, options=[option])


def test_a_header_in_memory_is_never_written_outside_the_private_folder(cpu):
    with pytest.raises(gs.Error, match="cannot be named"):
        cpu.compile("", headers={"../../x.h": ""})


def test_a_missing_compiler_is_named(cpu, monkeypatch):
    monkeypatch.setenv("GPUSHIM_CXX", "no-such-c++")
    with pytest.raises(gs.Error, match=r'GPUSHIM_CXX is "no-such-c\+\+"'):
        cpu.compile("")


def test_compiling_needs_no_sigchld_and_leaves_no_files(run_python, tmp_path):
    scratch = tmp_path / "odd ' name"
    scratch.mkdir()
    done = run_python(
        """
        import signal
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        print(*gs.device().compile("__global__ void k() {}").kernels)
        try:
            gs.device().compile("__global__ void k() { oops; }")
        except gs.CompileError as error:
            print("oops" in str(error))
        """,
        GPUSHIM_DEVICE="cpu",
        GPUSHIM_CACHE_DIR=str(tmp_path / "cache"),
        TMPDIR=str(scratch),
    )
    assert done.stdout.split() == ["k", "True"], done.stderr
    assert list(scratch.iterdir()) == []


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_gdb_stops_in_a_thread_that_has_waited_and_shows_its_index():
    source = "__global__ void k(int *p) {\n__syncthreads();\nif (threadIdx.x == 3)\n*p = 1;\n}"
    script = f"""import sys; sys.path.insert(0, {str(Path(gs.__file__).parents[1])!r})
import gpushim as gs
cpu = gs.device("cpu")
k = cpu.compile({source!r}, file_name="k.cu", options=["-G"]).kernel("k")
k(cpu.zeros(1, "i4"), grid=1, block=8)"""
    steps = ["set breakpoint pending on", "break k.cu:4", "run", "print threadIdx"]
    command = ["gdb", "-batch", "-nx", *(word for step in steps for word in ("-ex", step))]
    command += ["--args", sys.executable, "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "{x = 3, y = 0, z = 0}" in done.stdout, done.stdout + done.stderr


def test_more_modules_live_than_the_process_has_descriptors(run_python):
    done = run_python("""
    import resource

    cpu, source = gs.device("cpu"), "__device__ int n; __global__ void step() { n++; }"
    modules = [cpu.compile(source)]
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    modules += [cpu.compile(source) for _ in range(99)]
    for module in modules:
        module.kernel("step")(threads=1, block=1)
    print({module.variable("n").item() for module in modules})
    """)
    assert (done.stdout, done.stderr) == ("{1}\n", "")


def test_an_exit_during_a_compile_ends_the_compiler_and_leaves_no_folder(run_python, tmp_path):
    scratch, compiler, pipe = tmp_path / "scratch", tmp_path / "slow-c++", tmp_path / "pipe"
    scratch.mkdir()
    os.mkfifo(pipe)
    # Like a real one, it leaves the work to a child. The pipe ends when both have gone.
    compiler.write_text(
        f"""#!/bin/sh
        exec 3>'{pipe}'
        (touch '{tmp_path}/started'; sleep 20; mkdir -p "$TMPDIR"; echo survived >&3) &
        wait"""
    )
    compiler.chmod(0o700)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        done = run_python(
            f"""
            import os, sys, threading, time
            threading.Thread(target=gs.device("cpu").compile, args=[""], daemon=True).start()
            while not os.path.exists("{tmp_path}/started"):
                time.sleep(0.01)
            if os.fork() == 0:
                sys.exit()
            os.wait()
            print(len(os.listdir("{scratch}")))
            """,
            TMPDIR=str(scratch),
            GPUSHIM_CXX=str(compiler),
        )
        os.set_blocking(reader.fileno(), True)
        assert reader.read() == ""
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n", "")
    assert list(scratch.iterdir()) == []


def test_what_a_gpu_survives_leaves_the_process_alive(cpu, compiler):
    module = cpu.compile(
        """__device__ int forgetful(int *x) { x[threadIdx.x] = 7; }
        __global__ void no_return(int *x) { forgetful(x); x[threadIdx.x]++; }
        __global__ void divide(int *x, bool wait) {
            if (wait) __syncthreads();
            x[threadIdx.x] = 16 % x[threadIdx.x];
        }""",
        file_name="mine.cu",
    )
    for wait in False, True:
        with pytest.raises(gs.KernelError, match=r"divide.*mine\.cu:5: .* by zero"):
            module.kernel("divide")(cpu.upload(np.int32([3, 0])), wait, grid=1, block=2)
    x = cpu.zeros(2, np.int32)
    try:
        module.kernel("no_return")(x, grid=1, block=2)
        assert x.download().tolist() == [8, 8]
    except gs.KernelError as error:  # from GCC 13 on
        assert "without returning" in str(error)
