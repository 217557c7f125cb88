"""Both sides of the limits in docs/limits.md that need a compiler or a process of their own."""

import sys

import numpy as np
import pytest

import gpushim as gs
from native import INCLUDE, LIBRARY, find_device, output_of, program

# Each handle is to the same array, so only the table takes memory.
FILL_THE_TABLE = r"""
#include <gpushim.h>
#include <stdio.h>

int main(void) {
    gsh_device cpu;
    gsh_stream stream;
    gsh_texture texture;
    gsh_array last = {0}, next;
    gsh_view texel = {sizeof texel, .host = "x", .dtype = GSH_UINT8, .ndim = 1, .shape = {1}};
    char message[200];
    if (gsh_device_find("cpu", &cpu) || gsh_device_get_stream(cpu, &stream) ||
        gsh_texture_upload(stream, &texel, NULL, NULL, &texture))
        return 1;
    while (gsh_texture_get_array(texture, &next) == GSH_OK)
        last = next;
    gsh_error_get_message(message, sizeof message);
    printf("%lld\n%s\n", (long long)gsh_library_count_handles(), message);
    return gsh_array_release(last) || gsh_texture_get_array(texture, &next);
}
"""


def test_the_handle_after_2_to_the_24_is_refused_until_one_is_released(tmp_path):
    (tmp_path / "fill.c").write_text(FILL_THE_TABLE)
    link = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
    output_of(program("cc", "gcc", "clang"), f"-I{INCLUDE}", "fill.c", *link, cwd=tmp_path)
    count, message = output_of(tmp_path / "a.out").splitlines()
    assert int(count) == 2**24
    assert "16777216 handles are alive" in message


def test_there_may_be_1024_host_threads_but_no_more():
    assert find_device("cpu", {"GPUSHIM_THREADS": 1024}) == ("GSH_OK", "cpu")
    status, message = find_device("cpu", {"GPUSHIM_THREADS": 1025})
    assert status == "GSH_INVALID_ARGUMENT"
    assert "from 1 to 1024" in message


def summing_kernel(name, parameters):
    names = [f"a{i}" for i in range(parameters - 1)]
    declared = ", ".join(f"int {each}" for each in names)
    return (
        f'extern "C" __global__ void {name}(int *out, {declared}) {{ *out = {"+".join(names)}; }}'
    )


def test_a_kernel_may_have_256_parameters_and_a_compilation_65536_options(dev):
    source = summing_kernel("most", 256) + summing_kernel("more", 257)
    with pytest.raises(gs.Error, match="0 to 65536 strings"):
        dev.compile(source, options=[""] * 65537)
    module = dev.compile(source, options=[""] * 65536)
    out = dev.zeros(1, np.int32)
    module.kernel("most")(out, *range(255), grid=1, block=1)
    assert out.download()[0] == sum(range(255))
    with pytest.raises(gs.Error, match="the most is 256"):
        module.kernel("more")


def test_a_kernel_may_have_32764_bytes_of_parameters(dev):
    source = """struct block { char bytes[SIZE]; };
        __global__ void last(unsigned char *out, block b) { *out = b.bytes[SIZE - 1]; }"""
    out = dev.zeros(1, np.uint8)
    last = dev.compile(source, ["-DSIZE=32756"]).kernel("last")
    last(out, bytes(32755) + b"\x07", grid=1, block=1)
    assert out.item() == 7
    with pytest.raises(gs.Error, match="32764"):
        dev.compile(source, ["-DSIZE=32757"]).kernel("last")


def test_a_view_may_have_8_axes_but_no_more(dev):
    assert dev.zeros((1,) * 8).ndim == 8
    with pytest.raises(gs.Error, match="at most 8") as caught:
        dev.zeros((1,) * 9)
    assert caught.value.status == "GSH_INVALID_ARGUMENT"


@pytest.mark.parametrize(("depth", "compilations"), [(199, 0), (200, 1)])
def test_headers_that_nest_200_deep_are_not_cached(dev, tmp_path, monkeypatch, depth, compilations):
    monkeypatch.setenv("GPUSHIM_CACHE_DIR", str(tmp_path / "cache"))
    # The compilers have limits of their own, so only the cache's search goes down the chain.
    for level in range(1, depth):
        (tmp_path / f"{level}.h").write_text(f'#if 0\n#include "{level + 1}.h"\n#endif\n')
    (tmp_path / f"{depth}.h").touch()
    for expected in 1, compilations:
        with dev.compile('#include "1.h"', include_dirs=[tmp_path]) as module:
            assert module.compilations == expected


def test_a_restart_past_the_rows_is_lowered(dev):
    A = gs.sparse.csr([2.0, 4.0], [0, 1], [0, 1, 2], (2, 2), device=dev)
    with gs.sparse.Solver(A, "gmres", restart=sys.maxsize) as solver:
        assert np.allclose(solver.solve([2, 4]).x, 1)


def test_static_shared_and_constant_memory_have_a_gpus_limits(dev):
    def compile_with(shared, constant):
        return dev.compile(f"""
            __constant__ char first[32768], second[{constant - 32768}];
            __device__ char pass_on(int i) {{
                __shared__ char inner[{shared - 1024}];
                inner[i] = inner[i ^ 1] = first[i] + second[i];
                __syncthreads();
                return inner[i ^ 1];
            }}
            __global__ void k(char *x) {{
                __shared__ char outer[1024];
                outer[*x] = pass_on(x[1]);
                __syncthreads();
                *x = outer[x[2]];
            }}
            __global__ void other(char *x) {{ *x = pass_on(*x); }}""")

    kernel = compile_with(49152, 65536).kernel("k")
    most = dev.get_property("max_shared_memory_per_block") - 49152
    kernel(dev.zeros(3, np.int8), grid=1, block=1, shared=most)
    with pytest.raises(ValueError, match="shared memory"):
        kernel(dev.zeros(3, np.int8), grid=1, block=1, shared=most + 1)
    with pytest.raises(gs.CompileError, match="shared"):
        compile_with(49153, 65536)
    with pytest.raises(gs.CompileError, match="constant"):
        compile_with(49152, 65537)
