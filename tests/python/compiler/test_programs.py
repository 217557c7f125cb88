"""Whole programs, and other source that a compiler refuses as it stands.

Each program's kernel k writes 7. It runs on the device under test, and where that is the CPU, NVRTC
compiles it as well.
"""

import re

import numpy as np
import pytest

import gpushim as gs
from native import compile_for

MAIN = "\nint main() { k<<<1, 1>>>(nullptr); }\n"
SEVEN = "__global__ void k(int *out) { *out = 7; }"
MARK = "\ufeff"

# A text is app.cu, and a dict gives several files.
PROGRAMS = {
    "host code of every kind": r"""
        #include <iostream>
        #include <vector>
        #include <sys/time.h>
        #include <thrust/device_vector.h>
        #include <mpi.h>
        #include "timer.h"
        #if !defined(__linux__) && !defined(_WIN32)
        #error "unknown system"
        #endif
        #define CHECK(call) do { if (call) std::cerr << "failed }" << '{'; } while (0)
        using namespace std;
        using namespace std::chrono;
        using std::cout;
        static vector<float> out(32);
        struct Log { ofstream file; Log() try : file("log") {} catch (...) {} } log_file;
        ostream &operator<<(ostream &to, const Log &) { return to; }
        auto lambda = [](int x) { return Timer(x); };
        enum { THREE = 3 };
        typedef struct { int a; } Pair;
        const int FOUR = THREE + 1;
        __global__ void k(int *out) { Pair p{THREE}; *out = p.a + FOUR; }
        template <class T>
        void launch(T *p) { k << <1, 1 >> > (p); CHECK(cudaThreadSynchronize()); }
        template void launch<int>(int *);
        #define INSTANTIATE(T) template void launch<T>(T *);
        INSTANTIATE(const int)
        int main() {
            #pragma omp parallel for
            for (int i = 0; i < 1; i++) launch<int>(nullptr);
        }""",
    "classes with members for the host": """
        struct Field {
            int *data, size{2};
            Field(int n) : data{nullptr}, size(n) { cudaMalloc(&data, n); }
            __device__ Field() {}
            ~Field() { cudaFree(data); }
            void print(std::ostream &to) const;
            std::vector<int> download() { return {}; }
            __device__ int five() const;
            friend std::ostream &operator<<(std::ostream &to, const Field &) { return to; }
        };
        void Field::print(std::ostream &to) const { to << size; }
        __device__ int Field::five() const { return 5; }
        __global__ void k(int *out) { Field f; *out = f.size + f.five(); }"""
    + MAIN,
    "overloads and specializations that only a type chooses": """
        typedef float real;
        template <class T> struct Traits { static const int value = 100; };
        template <> struct Traits<real> { static const int value = 1; };
        template <> struct Traits<std::string> { static const int value = 200; };
        __device__ int pick(int) { return 300; }
        int pick(float) { return 2; }
        constexpr int four() { return 4; }
        __global__ void k(int *out) { *out = Traits<float>::value + pick(1.f) + four(); }"""
    + MAIN,
    "specializations and members that are easy to lose": """
        #define SPECIAL(type) template <> struct Traits<type>
        template <int N> struct Base { static const int value = N; };
        template <class T> struct Is { using type = void; };
        template <class T, class = void> struct Traits : Base<100> {};
        struct One { static const int value = 1; };
        template <> struct Traits<float> : One {};
        template <class T> struct Traits<T *, typename Is<T>::type> : Base<1> {};
        SPECIAL(char) { static const int value = 1; };
        template <class T> constexpr int weight = 100;
        template <> constexpr int weight<int> = 1;
        struct Layout { float (*unused)(int); void (Layout::*method)(); double x; };
        __global__ void k(int *out) {
            *out = Traits<float>::value + Traits<int *>::value + Traits<char>::value + weight<int> +
                   (sizeof(Layout) - 8) / 8;
        }"""
    + MAIN,
    "the user's own names that are the host library's too": """
        template <class T> struct vector { T x; };
        template <class T, int = 0> struct Rank { enum { value = 100 }; };
        template <class T> struct Rank<vector<T>> { enum { value = 1 }; };
        template <int cin> struct Rank<char, cin> { enum { value = 2 }; };
        constexpr int taps(double) { return 100; }
        constexpr int taps(int cout) { return 4; }
        __global__ void k(int *out) {
            *out = Rank<vector<int>>::value + Rank<char, 3>::value + taps(1);
        }"""
    + MAIN,
    "layouts and versions that host code lies beside": r"""
        #include <cuda.h>
        #define PACKED _Pragma("pack(push, 1)")
        PACKED
        struct Header { int unused; };
        struct Record { char tag; int x; };
        _Pragma("pack(pop)")
        void save() { cudaFree(0); }
        struct Loose { char tag; int x; };
        struct Shape { inline virtual void free(cudaStream_t); int x; };
        static_assert(sizeof(Record) == 5 && sizeof(Loose) == 8 && sizeof(Shape) == 16, "");
        __global__ void k(int *out) {
        #if CUDA_VERSION >= 9000 && __CUDACC_VER_MAJOR__ >= 9
            *out = sizeof(Record) + sizeof(Shape) / sizeof(Loose);
        #endif
        }"""
    + MAIN,
    "functions that are marked for the host alone": """
        struct Pair {
            int a, b;
            __host__ Pair(const char *) : a(0), b(0) {}
            __device__ __host__ Pair() : a(3), b(4) {}
        };
        __host__ int blocks_for(int n) { return n / 32; }
        __global__ void k(int *out) { *out = Pair().a + Pair().b; }""",
    "host code that shares a name with device code": """
        #include "timer.h"
        __device__ int step(int x) { return x + 1; }
        void step() { timer_start(); }
        struct value { std::vector<int> all; };
        __global__ void k(int *out) { int value = 6; *out = step(value); }"""
    + MAIN,
    "macros and branches that hide the structure": """
        #define BOTH __host__ __device__
        #define CONSTANT(name, number) BOTH int get_##name() { return number; }
        #define BEGIN namespace mine {
        #define END }
        BEGIN
        CONSTANT(seven, 7)
        END
        #if 0
        it's { unbalanced
        #endif
        #ifdef ON_HOST
        void k(int *out) {
        #else
        __global__ void k(int *out) {
        #endif
            *out = mine::get_seven();
        }
        #ifdef VERBOSE
        void report(int level) {
        #else
        void report() {
        #endif
            std::cout << 1;
        }"""
    + MAIN,
    "headers that hold host code": {
        "app.cu": '#include "inc/util.h"\n#include "inc/util.h"\n#include "inc/k.cu"' + MAIN,
        "inc/util.h": '#pragma once\n#include <map>\n#include "n.h"\nstd::map<int, int> table;',
        "inc/n.h": "#ifndef N_H\n#define N_H\nconst int N = 7;\nvoid f() { cudaFree(0); }\n#endif",
        "inc/k.cu": "__global__ void k(int *out) { *out = N; }",
    },
    "types that host libraries give to kernels": """
        #include <cufft.h>
        struct Volume { cudaExtent size; cudaStream_t stream; cudaTextureReadMode mode; };
        static_assert(sizeof(Volume) == 40 && sizeof(cudaPitchedPtr) == 32, "");
        __global__ void k(int *out) {
            *out = Volume{}.size.depth;
        #if CUDART_VERSION >= 9000
            cufftComplex z{7, 0};
            *out = z.x;
        #endif
        }"""
    + MAIN,
    "constants from constants, and retired functions": """
        static __inline__ __device__ bool fits() { return UINT_MAX > 0 && FLT_MAX > 0; }
        template <class T> __global__ void other(T *out) { *out = fits(); }
        static const float half_of = 3.5f, scale = 1 / half_of;
        const float twice = 24.5f * scale;
        __global__ void k(int *out) { *out = mul24(int(twice + 0.5f), saturate(9.f)); }""",
    "the library's constants as a program's own names": """
        namespace mine { constexpr float FLT_MAX = 3; enum { INT_MAX = 1 }; }
        const double M_PI = 3;
        __global__ void k(int *out) { *out = mine::FLT_MAX + M_PI + mine::INT_MAX; }""",
    "headers as a Windows editor saves them": {
        "app.cu": MARK + '#include "a.h"\r\n__global__ void k(int *out) { *out = V; }\r\n',
        "a.h": MARK + '#include "b.h"\r\n',
        "b.h": MARK + "#define V \\\r\n 7\r\n",
    },
}


def write(folder, files):
    for name, text in (files if isinstance(files, dict) else {"app.cu": files}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder / "app.cu"


def result_of(module, name="k"):
    out = module.device.zeros(1, np.int32)
    module.kernel(name)(out, grid=1, block=1)
    return out.item()


@pytest.mark.parametrize("kind", PROGRAMS)
def test_a_program_gives_its_kernel(dev, tmp_path, kind):
    assert result_of(dev.compile(write(tmp_path, PROGRAMS[kind]))) == 7


@pytest.mark.parametrize("kind", PROGRAMS)
def test_nvrtc_compiles_it(tmp_path, kind):
    result = compile_for(90, write(tmp_path, PROGRAMS[kind]))
    assert result.returncode == 0, result.stderr


def test_variables_and_instances_work_and_the_cache_sees_a_header_appear(dev, tmp_path):
    source = """#include "extra.h"
        struct Add { __device__ int operator()(int x) const { return x + 2; } };
        __constant__ int bias[2];
        template <class F> __global__ void k(int *out) { *out = F()(bias[1]); }
        int main() { cudaMemcpyToSymbol(bias, 0, 8); k<Add><<<1, 1>>>(nullptr); }"""
    path = write(tmp_path, source)
    module = dev.compile(path)
    assert re.search(r'app\.cu[:(]1\b.*"extra.h" was not found', module.log)
    module.variable("bias").copy_from(np.array([0, 5], np.int32))
    assert result_of(module, "k<Add>") == 7
    assert dev.compile(path).compilations == 0
    (tmp_path / "extra.h").write_text("#error it is read now")
    with pytest.raises(gs.CompileError, match="it is read now"):
        dev.compile(path)


def test_a_programs_texture_references_are_kept(dev):
    module = dev.compile("""#include <iostream>
        typedef texture<int, 1> Line;
        Line first;
        static texture<int, 1> second;
        __global__ void k(int *out) { *out = tex1D(first, 0.5f) + tex1D(second, 1.5f); }
        void bind(texture<int, 1> &line, cudaArray *to) { cudaBindTextureToArray(line, to); }
        int main() { bind(first, 0); second.normalized = false; k<<<1, 1>>>(nullptr); }""")
    line = dev.texture(np.array([3, 4], np.int32))
    module.bind_texture("first", line)
    module.bind_texture("second", line)
    assert result_of(module) == 7


TESTS_A_MACRO = """#include "config.h"
    #ifndef WIDTH
    #define WIDTH 7
    #endif
    __global__ void k(int *out) { *out = WIDTH; }"""

# The source, and what its error must say.
FAULTS = {
    "in a kernel": (
        "#include <vector>\nstd::vector<int> v;\n__global__ void k(int *out) {\nmistake; }" + MAIN,
        r"app\.cu[:(]4\b.*mistake",
    ),
    "in a header": (
        {"app.cu": '#include "k.h"' + MAIN, "k.h": "\n\n__global__ void k(int *) { mistake; }"},
        r"k\.h[:(]3\b.*mistake",
    ),
    "in a helper that an overload could stand in for": (
        "__device__ int f(int) { return 0; }\nint f(float) { return mistake; }\n"
        "__global__ void k(int *out) { *out = f(1.f); }" + MAIN,
        r"app\.cu[:(]2\b.*mistake",
    ),
    "in a kernel's qualifier": (
        "__device__ int x;\n__globl__ void k(int *) {}" + MAIN,
        "__globl__",
    ),
    "a variable that the host sets": (
        "int n = 1;\n__global__ void k(int *out) { *out = n; }\nint main() { n = 2; cudaFree(0); }",
        r"app\.cu[:(]2\b.*\bn\b",
    ),
    "a variable that the host sets through a macro": (
        "int n = 1;\n#define SET n = 2\n__global__ void k(int *out) { *out = n; }\n"
        "int main() { SET; cudaFree(0); }",
        r"app\.cu[:(]3\b.*\bn\b",
    ),
    "a missing header with no host code": ('#include "absent.h"\n' + SEVEN, r"absent\.h"),
    "a missing header that may define a macro": (
        TESTS_A_MACRO + MAIN,
        r'"config\.h" was not found, and it may define WIDTH',
    ),
    "a missing header that may hold a kernel": (
        '#include "more.cuh"\n' + SEVEN + "\nint main() { other<<<1, 1>>>(); }",
        r'"more\.cuh" was not found, and it may hold the kernel other',
    ),
    "an #error about device code": (
        "#define N 9\n#if N > 8\n#error N is too large\n#endif\n__device__ int all[N];"
        + SEVEN
        + MAIN,
        r"app\.cu[:(]3\b.*N is too large",
    ),
    "a launch from a kernel": (
        "__global__ void child() {}\n__global__ void k(int *) {\nchild<<<1, 1>>>(); }" + MAIN,
        r"app\.cu:3: error: a launch from a kernel",
    ),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_an_error_is_named_with_its_line_and_without_the_host_code(dev, tmp_path, kind):
    source, expected = FAULTS[kind]
    with pytest.raises(gs.CompileError, match=expected) as caught:
        dev.compile(write(tmp_path, source))
    assert not re.search("vector|main|cudaFree", str(caught.value).replace(str(tmp_path), ""))


@pytest.mark.parametrize("kind", FAULTS)
def test_nvrtc_names_it(tmp_path, kind):
    source, expected = FAULTS[kind]
    assert re.search(expected, compile_for(90, write(tmp_path, source)).stderr)


def test_an_option_settles_a_macro_that_a_missing_header_may_define(dev):
    assert result_of(dev.compile(TESTS_A_MACRO + MAIN, "-UWIDTH")) == 7


def test_a_forced_header_may_hold_host_code(dev):
    headers = {"all.h": "const int N = 7;\nvoid reset() { cudaDeviceReset(); }"}
    source = "__global__ void k(int *out) { *out = N; }"
    assert result_of(dev.compile(source, "-include all.h", headers=headers)) == 7
