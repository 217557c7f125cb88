"""What NVRTC is given. These need no GPU; set GPUSHIM_NVRTC to try another release."""

import pytest

from native import compile_for

IDLE = "__global__ void k() {}"


@pytest.fixture
def compiled(tmp_path):
    def compile_text(source, *options, architecture=90):
        (tmp_path / "k.cu").write_text(source)
        result = compile_for(architecture, tmp_path / "k.cu", *options)
        return result.stderr if result.returncode else result.stdout.splitlines()

    return compile_text


@pytest.mark.parametrize(
    "options",
    [
        "-arch=sm_80",
        "-arch compute_75",
        "--gpu-architecture=sm_35 -code=sm_35",
        "-arch=sm_100a",
        "-gencode arch=compute_50,code=sm_50 -gencode=arch=compute_60,code=compute_60",
    ],
)
def test_a_makefiles_architecture_gives_code_for_the_gpu_at_hand(compiled, options):
    source = 'static_assert(__CUDA_ARCH__ == 890, "");' + IDLE
    assert compiled(source, options, architecture=89) == ["a cubin for sm_89"]


def test_the_variant_of_the_gpu_at_hand_is_heeded(compiled):
    source = "#ifndef __CUDA_ARCH_FEAT_SM90_ALL\n#error plain\n#endif\n" + IDLE
    assert "plain" in compiled(source, "-arch=sm_90")
    assert compiled(source, "-arch=sm_90a")[0].startswith("a cubin for sm_90")


def test_a_word_that_is_no_architecture_is_refused(compiled):
    assert 'got "hopper"' in compiled(IDLE, "-arch=hopper")


def test_a_gpu_that_nvrtc_does_not_know_is_named(compiled):
    assert "does not know sm_990" in compiled(IDLE, architecture=990)


def test_a_launch_from_a_kernel_is_named_in_relocatable_code_too(compiled):
    source = "#include <cuda_runtime.h>\n" + IDLE + "\n__global__ void parent() { k<<<1, 1>>>(); }"
    assert "k.cu:3: error: a launch from a kernel" in compiled(source, "-rdc=true")


def test_types_are_known_under_cpp11(compiled):
    source = '__device__ float table[3]; extern "C" __global__ void k(float *, int) {}'
    assert sorted(compiled(source, "-std=c++11")[1:]) == ["k: float*, int", "table: float [3]"]


def test_a_program_may_define_the_preludes_macros_again(compiled):
    source = '#define M_PI 3\n#define FLT_MAX 4\nstatic_assert(M_PI + FLT_MAX == 7, "");' + IDLE
    assert compiled(source) == ["a cubin for sm_90"]


def test_complex_numbers_limits_and_tensor_cores_compile(compiled):
    source = """
    #include <limits>
    #include <complex>
    #include <thrust/complex.h>
    #include <mma.h>
    #define SPELL(x) #x
    #define EXPAND(x) SPELL(x)
    static_assert(sizeof(EXPAND(__host__)) > 1, "Thrust's header left __host__ empty");
    __global__ void k(float *out, thrust::complex<float> z) {
        out[0] = thrust::abs(2 * thrust::exp(z) / z) + std::abs(std::complex<float>(out[1], 2));
        out[1] = std::numeric_limits<float>::max() + nvcuda::wmma::mem_row_major;
    }"""
    assert compiled(source) == ["a cubin for sm_90"]
