"""Template instances that are compiled on demand use their module's own variables."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpushim as gs

ONE = {"grid": 1, "block": 1}

# Each declares an int that starts at 0, and names it.
PLACES = {
    "__device__ int x;": "x",
    "int x;": "x",
    "static __device__ int x;": "x",
    "__device__ static int y = 1, x[2] = {1};": "x[y]",
    "namespace { __device__ int x; }": "x",
    "namespace { static __device__ struct { int a, b; } x; }": "x.b",
    "__device__ int x[4], *p = x + 2;": "*p",
    "static __device__ int x[4], *const p = x + 3;": "*p",
    "__device__ int x; __constant__ int *p = &x;": "*p",
    "template <class T> __device__ T x;": "x<int>",
    "template <class T> static __device__ T x;": "x<int>",
    "__device__ int &f() { static int x; return x; }": "f()",
    "static __device__ int &f(); __device__ int &f() { static int x; return x; }": "f()",
    "namespace { __device__ __noinline__ int &f() { static int x; return x; } }": "f()",
    "template <class T> static __device__ T &f() { static T x; return x; }": "f<int>()",
    "struct S { __device__ int &f(); }; int &S::f() { static int x; return x; }": "S().f()",
    """static __device__ int &f(bool first) {
        if (first) { static int x = 9; return x; }
        static int x;
        return x;
    }""": "f(threadIdx.x > 2000)",
}
ADD = "".join(
    f"namespace n{i} {{ {place} int add(int v) {{ return atomicAdd(&{use}, v) + v; }} }}\n"
    for i, (place, use) in enumerate(PLACES.items())
)
ADD_ALL = "".join(f"out[{i}] = n{i}::add(v);" for i in range(len(PLACES)))
ADD += f"""
__global__ void plain(int *out, int v) {{ {ADD_ALL} }}
template <class T> __global__ void add(int *out, T v) {{ {ADD_ALL} }}
"""

SOURCE = """
__device__ float table[4], *cursor = table + 1;
__constant__ float weights[2];
__device__ const float fixed[3] = {1, 2, 3}, *last = fixed + 2, *chosen;
__device__ unsigned total;
template <class T> __device__ T tally;

template <class T> __global__ void work(T *out, float *const *stored, float *direct) {
    cursor[0] = weights[0];
    stored[0][2] = weights[1];
    direct[3] = table[1] + table[2];
    chosen = weights;
    out[0] = cursor - table;
    out[1] = last - fixed;
    out[2] = direct == table;
}
__global__ void read_chosen(float *out) { *out = chosen[1]; }
template <int N> __global__ void count() { atomicAdd(&total, N); }
template <int N> __global__ void keep() { tally<int> += N; }
"""


@pytest.fixture(params=["", "clang++"])
def compiler(request, dev, monkeypatch):
    if request.param:
        if dev.kind != "cpu" or not shutil.which(request.param):
            pytest.skip("needs Clang and the CPU device")
        monkeypatch.setenv("GPUSHIM_CXX", request.param)


def refusal(module, name):
    cure = re.escape(f'instances=["{name}"]')
    with pytest.raises(gs.NotSupportedError, match=cure) as caught:
        module.kernel(name)
    return str(caught.value)


def test_instances_share_each_kind_of_variable_also_from_the_cache(dev, compiler):
    out = dev.zeros(len(PLACES), "int32")
    for _ in range(2):
        module = dev.compile(ADD)
        assert module.log == ""
        for step, name in enumerate(["plain", "add<int>", "add<short>", "plain", "add<int>"], 1):
            module.kernel(name)(out, 10, **ONE)
            assert out.download().tolist() == [10 * step] * len(PLACES), name
    assert module.compilations == 0


@pytest.mark.parametrize("options", ["", "-G"])
def test_a_variable_has_one_address_however_an_instance_reaches_it(dev, options):
    module = dev.compile(SOURCE, options)
    table, weights = module.variable("table"), module.variable("weights")
    out, stored = dev.zeros(3, "float32"), dev.upload(np.array([table.ptr], np.uint64))
    work = module.kernel("work<float>")
    weights.copy_from(np.array([5, 7], np.float32))
    work(out, stored, table, **ONE)
    assert table.download().tolist() == [0, 5, 7, 12]
    assert out.download().tolist() == [1, 2, 1]
    weights.fill(9)
    module.kernel("read_chosen")(out, **ONE)
    assert out[0].item() == 9


def test_streams_graphs_and_bound_launches_lose_no_write(dev):
    module = dev.compile(SOURCE)
    ones, tens = module.kernel("count<1>"), module.kernel("count<10>")
    streams = dev.stream(), dev.stream()
    bound, graph = ones.bind(grid=64, block=64), dev.graph()
    graph.launch(tens, grid=64, block=64)
    graph.add(bound)

    def repeat(work, stream):
        for _ in range(100):
            work(stream=stream)
        stream.synchronize()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(repeat, [bound, graph], streams))
    assert module.variable("total").item() == 100 * 64 * 64 * 12


def test_instances_made_at_once_share_a_variable_that_the_module_lacks(dev):
    module = dev.compile(SOURCE)
    with ThreadPoolExecutor(2) as pool:
        kernels = list(pool.map(module.kernel, ["keep<1>", "keep<20>"]))
    for kernel in kernels:
        kernel(**ONE)
    assert module.variable("tally<int>", "int32").item() == 21


STATIC = """
__device__ int access(bool store, int v) { static int kept; if (store) kept = v; return kept; }
template <bool Store> __global__ void use(int *out, int v) {
    if (Store) access(true, v); else *out = access(false, v);
}
"""


@pytest.mark.parametrize("names", [("use<true>", "use<false>"), ("use<false>", "use<true>")])
def test_a_static_that_one_instance_only_writes_and_one_only_reads_is_never_lost(dev, names):
    module = dev.compile(STATIC)
    module.kernel(names[0])
    if dev.kind == "cuda":
        assert "::kept" in refusal(module, names[1])
        module = dev.compile(STATIC, instances=names)
    out = dev.zeros(1, "int32")
    module.kernel("use<true>")(out, 42, **ONE)
    module.kernel("use<false>")(out, 0, **ONE)
    assert out.item() == 42


FUNCTIONS = """
#include <new>
static __device__ int twice(int x) { return 2 * x + OFFSET; }
__device__ int negate(int x) { return -x; }
__device__ int (*operation)(int) = negate;
struct Shape { __device__ virtual int sides() const { return 0; } };
struct Square : Shape { __device__ int sides() const override { return 4 + OFFSET; } };
__global__ void prepare(Shape *shape) { operation = twice; new (shape) Square; }
template <class T> __global__ void call(T *out) {
    out[threadIdx.x] = operation(5) + 100 * (operation == twice);
}
template <class T> __global__ void ask(T *out, Shape *shape) { out[threadIdx.x] = shape->sides(); }
template <class T> __global__ void apart(T *out) { out[threadIdx.x] = twice(1); }
"""


@pytest.mark.parametrize(("offset", "added"), [("0", [0, 0]), ("threadIdx.x", [0, 1])])
def test_function_pointers_and_virtual_calls_are_right_or_refused(dev, compiler, offset, added):
    module = dev.compile(FUNCTIONS, f"-DOFFSET={offset}")
    out, shape = dev.zeros(2, "int32"), dev.zeros(8, "uint8")

    def result(name, *more):
        module.kernel(name)(out, *more, grid=1, block=2)
        return (out.download() - added).tolist()

    assert result("apart<int>") == [2, 2]
    if dev.kind == "cuda" or offset != "0":
        names = ["call<int>", "ask<int>"]
        assert all("function pointers" in refusal(module, name) for name in names)
        module = dev.compile(FUNCTIONS, f"-DOFFSET={offset}", instances=names)
    module.kernel("prepare")(shape, **ONE)
    assert (result("call<int>"), result("ask<int>", shape)) == ([110, 110], [4, 4])


@pytest.mark.gpu
def test_constant_memory_under_another_spelling_is_refused(dev):
    source = """__attribute__((constant)) int c;
    template <class T> __global__ void read(T *out) { *out = c; }"""
    assert '"c"' in refusal(dev.compile(source), "read<int>")


def test_on_the_cpu_no_constructor_runs_again_and_a_private_static_is_refused():
    cpu = gs.device("cpu")
    module = cpu.compile("""
    struct Count { int n; __device__ Count() { n = rand() < 0; } };
    __device__ Count count;
    static union { int hidden; float other; };
    __global__ void show(int *out) { *out = hidden; }
    template <class T> __global__ void read(T *out) { *out = count.n; }
    template <class T> __global__ void hide(T v) { hidden = v; }""")
    module.variable("count", "int32").fill(7)
    out = cpu.zeros(1, "int32")
    module.kernel("read<int>")(out, **ONE)
    assert out.item() == 7
    assert "cannot share the variable" in refusal(module, "hide<int>")
