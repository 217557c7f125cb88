"""Modules: compiling, finding kernels by name, and variables."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpushim as gs

SOURCE = """
#include "half.h"
#warning "mind the gap"
__device__ int counter = 5;
__constant__ float table[2][3] = {{1, 2, 3}, {4, 5, 6}};
struct Range { float low, high; };
__device__ Range range = {-1, 1};
namespace physics {
__device__ double gravity = 9.5;
__global__ void fall(double *out) { *out = gravity; }
}
__global__ void put(int *out) { *out = FROM_OPTION; }
__global__ void put(float *out) { *out = FROM_HEADER; }
extern "C" __global__ void count(float *out) { *out = table[1][2] + range.high + counter++; }
template <typename T> __global__ void scale(T *out) { *out = T(table[0][1] * counter++); }
"""


@pytest.fixture(scope="module")
def mod(dev):
    headers = {"half.h": "#define FROM_HEADER 0.5f\n"}
    with dev.compile(
        SOURCE, "-DFROM_OPTION=42", headers=headers, instances="scale<float>"
    ) as module:
        yield module


def result(kernel, dtype):
    out = kernel.device.zeros(1, dtype)
    kernel(out, grid=1, block=1)
    return out.item()


def test_kernels_are_listed_by_their_names_in_the_source(mod):
    names = ["count", "physics::fall", "put(float*)", "put(int*)", "scale<float>"]
    assert [name.replace(" ", "") for name in mod.kernels] == names
    assert [mod.kernel(name).name for name in mod.kernels] == mod.kernels


def test_an_overload_is_chosen_by_its_parameters(mod):
    assert result(mod.kernel("put(int *)"), "int32") == 42
    assert result(mod.kernel("put(float*)"), "float32") == 0.5
    with pytest.raises(gs.NotFoundError, match=r"overloaded.*put\(float.*put\(int"):
        mod.kernel("put")


def test_a_missing_name_is_refused_with_those_that_exist(mod):
    with pytest.raises(LookupError, match='no kernel "fell".*physics::fall'):
        mod.kernel("fell")
    with pytest.raises(LookupError, match='no variable "tabel".*table'):
        mod.variable("tabel")


def test_declared_types_must_agree_with_known_ones(mod):
    assert mod.kernel("count", "float *out").parameters == ("float *",)
    with pytest.raises(TypeError, match=r"parameter 1: declared as int \*"):
        mod.kernel("count", "int *out")
    with pytest.raises(TypeError, match="2 were declared"):
        mod.kernel("count", "float *, int")


def test_a_kernel_tells_what_it_takes_of_the_device(dev, mod):
    kernel, on_gpu = mod.kernel("count"), dev.kind == "cuda"
    assert (kernel.registers > 0, kernel.ptr != 0, mod.ptr != 0) == (on_gpu,) * 3
    assert (kernel.local_bytes, kernel.shared_bytes) == (0, 0)
    assert 32 <= kernel.best_block_threads <= kernel.max_block_threads == 1024


def test_warnings_are_in_the_log(mod):
    assert "mind the gap" in mod.log


def test_a_variable_has_its_own_type_shape_and_first_value(mod):
    table = mod.variable("table").download()
    assert table.dtype == np.float32
    assert_array_equal(table, [[1, 2, 3], [4, 5, 6]])
    assert (mod.variable("counter").shape, mod.variable("counter").dtype) == ((), np.int32)
    assert mod.variable("range").download().tobytes() == struct.pack("ff", -1, 1)


def test_kernels_and_the_host_see_each_others_writes_to_a_variable(mod):
    mod.variable("physics::gravity").fill(1.625)
    assert result(mod.kernel("physics::fall"), "float64") == 1.625
    counter = mod.variable("counter")
    counter.fill(100)
    assert result(mod.kernel("count"), "float32") == 107
    assert counter.item() == 101


def test_an_instance_compiled_on_demand_shares_the_variables(mod):
    counter, table = mod.variable("counter"), mod.variable("table")
    counter.fill(10)
    table[0, 1] = 3
    try:
        assert result(mod.kernel("scale<int>"), "int32") == 30
        assert result(mod.kernel("scale<float>"), "float32") == 33
        compilations = mod.compilations
        assert result(mod.kernel("scale<int>"), "int32") == 36
        assert (counter.item(), mod.compilations) == (13, compilations)
    finally:
        table[0, 1] = 2


def test_an_instance_compiled_on_demand_writes_to_a_variable_that_is_its_argument(mod):
    gravity, counter = mod.variable("physics::gravity"), mod.variable("counter")
    counter.fill(7)
    mod.kernel("scale<double>")(gravity, grid=1, block=1)
    assert (gravity.item(), counter.item()) == (14, 8)


def test_a_variables_bytes_can_be_read_as_another_type_and_shape(mod):
    assert_array_equal(mod.variable("range", "float32").download(), [-1, 1])
    assert_array_equal(mod.variable("table", shape=(3, -1)).download(), [[1, 2], [3, 4], [5, 6]])
    assert mod.variable("table", np.uint32).shape == (2, 3)
    assert mod.variable("range", "complex64", ()).item() == -1 + 1j


@pytest.mark.parametrize(("dtype", "shape"), [("complex128", None), (None, 7), ("float64", 2)])
def test_a_type_or_shape_that_does_not_fill_a_variable_is_refused(mod, dtype, shape):
    with pytest.raises(ValueError, match='"table" has 24 bytes'):
        mod.variable("table", dtype, shape)


def test_a_file_finds_its_includes_and_what_it_made_outlives_it(dev, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, header, text in ("my kernels", "near.h", "NEAR 3"), ("other", "far.h", "FAR 4"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / header).write_text(f"#define {text}\n")
    source = tmp_path / "my kernels" / "sum.cu"
    source.write_bytes(
        b'\xef\xbb\xbf#include "near.h"\r\n#include <far.h>\r\n// \xb5m\r\n'
        b"__device__ int base = 10;\r\n"
        b"__global__ void sum(int *out) { *out = base + NEAR + FAR; }\r\n"
    )
    with dev.compile(source, include_dirs="other") as module:
        kernel, base = module.kernel("sum"), module.variable("base")
    with pytest.raises(gs.ClosedError):
        module.kernel("sum")
    assert result(kernel, "int32") == 17
    kernel.close()
    assert base.item() == 10


def test_a_compile_error_names_the_users_file_and_line(dev, tmp_path):
    source = tmp_path / "broken.cu"
    source.write_text("__global__ void f(int *out) {\n\n    *out = missing;\n}\n")
    with pytest.raises(gs.CompileError, match=r"broken\.cu[:(]3\b.*missing") as caught:
        dev.compile(source)
    assert "missing" in caught.value.log
    with pytest.raises(gs.CompileError, match=r"cell\.cu[:(]3\b"):
        dev.compile(source.read_text(), file_name="cell.cu")


def test_a_raw_string_among_the_parameters_moves_no_line(dev):
    source = '__global__ void f(int n = sizeof R"(\n)") {}\n__device__ int x = missing;\n'
    with pytest.raises(gs.CompileError, match=r"kernel\.cu[:(]3\b.*missing"):
        dev.compile(source)


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        ({"source": None}, TypeError, "source must be a string"),
        ({"source": "int a;\0"}, ValueError, "zero character"),
        ({"options": [3]}, TypeError, "options must be a string"),
        ({"include_dirs": ["a\0b"]}, ValueError, "zero character"),
        ({"headers": ["a.h"]}, TypeError, "headers must be a dict"),
        ({"headers": {"a.h": None}}, TypeError, "headers must be a string"),
    ],
)
def test_a_request_that_c_cannot_carry_is_refused(dev, arguments, kind, cause):
    with pytest.raises(kind, match=cause) as caught:
        dev.compile(**{"source": "", **arguments})
    assert isinstance(caught.value, gs.Error)


def test_a_missing_file_is_named(dev, tmp_path):
    for attempt in dev.compile, dev.load:
        with pytest.raises(gs.NotFoundError, match="absent.cu"):
            attempt(tmp_path / "absent.cu")


def test_the_compiler_is_named(dev):
    assert ("nvrtc" in dev.compiler.lower()) == (dev.kind == "cuda")


@pytest.mark.parametrize(
    ("image", "cause"),
    [(b"", "empty"), (bytearray(b"GIF89a"), "not a fatbin"), (SOURCE.encode(), "compile it")],
    ids=["empty", "foreign", "source"],
)
def test_what_is_no_image_is_refused_as_what_it_is(dev, image, cause):
    with pytest.raises(gs.ImageError, match=cause) as caught:
        dev.load(image)
    assert caught.value.status == "GSH_INVALID_IMAGE"


def test_the_cpu_refuses_a_fatbin_by_name():
    empty_fatbin = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 0)
    with pytest.raises(gs.ImageError, match="cpu cannot run a fatbin") as caught:
        gs.device("cpu").load(empty_fatbin)
    assert caught.value.status == "GSH_WRONG_ARCHITECTURE"


def test_macros_from_options_reach_the_users_code_and_not_the_librarys(dev):
    source = """
    #include <cassert>
    #include <cmath>
    #ifdef GONE
    #error GONE is defined
    #endif
    __global__ void put(T *out) { assert(!out); *out = TWICE(N) + ON + M_PI + FORCED; }
    """
    options = ["-DT=double", "-D", "N=1 + 2", "-DTWICE(x)=2 * (x)", "--define-macro=ON", "-DGONE"]
    options += ["-UGONE", "-DM_PI=0.25", "-DNDEBUG", "-include", "forced.h"]
    headers = {"forced.h": "#pragma once\nconstexpr T FORCED = 100;\n"}
    with dev.compile(source, options, headers=headers) as module:
        assert module.log == ""
        assert result(module.kernel("put"), np.float64) == 107.25


def test_text_of_several_lines_is_an_image_and_no_path(dev):
    with pytest.raises(gs.ImageError, match="is CUDA source"):
        dev.load("__global__ void k() {\n}")
    with pytest.raises(gs.ImageError, match="cpu cannot run PTX for sm_90"):
        gs.device("cpu").load(".version 8.0\n.target sm_90\n")


VARIABLE_FORMS = {
    "__constant__ float c(.5f);": "c",
    "__device__ float c(.5f);": "c",
    "constexpr float Q = 1; __constant__ float c(Q);": "c",
    "constexpr float Q = 1; __device__ float c(Q);": "c",
    "__constant__ struct __align__(4) S { float x; } c = {1};": "c.x",
    "struct B { float x; }; __constant__ struct S : B {} c;": "c.x",
    "struct S { float x; }; __constant__ struct S c{1};": "c.x",
}


def test_an_instance_shares_a_variable_however_it_is_declared(dev):
    source = "".join(f"namespace n{i} {{ {form} }}\n" for i, form in enumerate(VARIABLE_FORMS))
    uses = ", ".join(f"n{i}::{use}" for i, use in enumerate(VARIABLE_FORMS.values()))
    body = f"const float all[] = {{{uses}}}; out[threadIdx.x] = all[threadIdx.x];"
    source += f"__global__ void plain(float *out) {{ {body} }}\n"
    module = dev.compile(source + f"template <class T> __global__ void read(T *out) {{ {body} }}")
    count = len(VARIABLE_FORMS)
    for i in range(count):
        module.variable(f"n{i}::c", "float32").fill(10 + i)
    out = dev.zeros(count, "float32")
    module.kernel("read<float>")(out, grid=1, block=count)
    assert out.download().tolist() == list(range(10, 10 + count))
    assert [module.variable(f"n{i}::c").dtype for i in range(3)] == ["float32"] * 3


def test_a_relative_include_folder_is_harmless_where_the_working_folder_has_gone(
    dev, tmp_path, monkeypatch
):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert len(dev.compile("__global__ void idle() {}", include_dirs=["inc"]).kernels) == 1
