"""PyCUDA's headers, and references in modules that are built ahead of time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpushim as gs
import simulated
from native import INCLUDE, output_of, program

TYPES = {
    "int16": ("short", "short"),
    "float32": ("float", "fp_tex_float"),
    "float64": ("double", "fp_tex_double"),
    "complex64": ("pycuda::complex<float>", "fp_tex_cfloat"),
    "complex128": ("pycuda::complex<double>", "fp_tex_cdouble"),
}
FOR_TYPE = """
namespace {dtype} {{
texture<{texel}, 1, cudaReadModeElementType> line;
texture<{texel}, 2> plane;
texture<{texel}, 3> volume;
texture<{texel}, cudaTextureType2DLayered> sheets;
surface<void, 3> solid;
surface<void, cudaSurfaceType2DLayered> layers;
__global__ void read({value} *o) {{
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, i = (z * 3 + y) * 4 + x;
    o[i] = fp_tex1Dfetch(line, i);
    o[24 + i] = fp_tex2D(plane, x, y + 3 * z);
    o[48 + i] = fp_tex3D(volume, x, y, z);
    o[72 + i] = fp_tex2DLayered(sheets, x, y, z);
    fp_surf3Dread(&o[96 + i], solid, x, y, z, cudaBoundaryModeClamp);
    fp_surf2DLayeredread(&o[120 + i], layers, x, y, z, cudaBoundaryModeClamp);
    {value} twice = o[i] + o[i];
    fp_surf3Dwrite(twice, solid, x, y, z, cudaBoundaryModeClamp);
    fp_surf2DLayeredwrite(twice, layers, x, y, z, cudaBoundaryModeClamp);
}}
}}
"""
W = 0.5 - 2j
FORMULAS = {
    "z * w - 2.0 / z + (1 - z) / w": lambda z: z * W - 2 / z + (1 - z) / W,
    "(w += z, w *= 2, w /= z, w -= 1)": lambda z: (W + z) * 2 / z - 1,
    "pycuda::polar(abs(z), arg(z)) + norm(z)": lambda z: z + abs(z) ** 2,
    "conj(z) * z.imag()": lambda z: z.conjugate() * z.imag,
    "pow(z, -3) + pow(z, 0.5) + pow(z, w) + pow(2.0, z)": lambda z: z**-3 + z**0.5 + z**W + 2**z,
    **{
        f"{name}(z)": getattr(np, name)
        for name in ["sqrt", "exp", "log", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
    },
}
PYCUDA = "\n".join(
    [
        "#include <pycuda-helpers.hpp>",
        *(FOR_TYPE.format(dtype=k, value=v[0], texel=v[1]) for k, v in TYPES.items()),
        'extern "C" {\n#include <pycuda-complex.hpp>',
        "__global__ void formulas(pycuda::complex<double> *o, pycuda::complex<double> z) {",
        *(f"{{ pycuda::complex<double> w(0.5, -2); *o++ = {text}; }}" for text in FORMULAS),
        "}}",
    ]
)


@pytest.mark.parametrize("dtype", TYPES)
def test_pycudas_helpers_carry_every_bit(dev, dtype):
    parts = np.random.default_rng(0).uniform(-100, 100, (2, 2, 3, 4))
    a = (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)
    solid, layers = (dev.array(a, kind=kind, writable=True) for kind in ("plain", "layered"))
    module, out = dev.compile(PYCUDA), dev.zeros((6, *a.shape), dtype)
    module.bind_texture(f"{dtype}::line", dev.upload(a))
    module.bind_texture(f"{dtype}::plane", dev.texture(a.reshape(6, 4)))
    module.bind_texture(f"{dtype}::volume", dev.texture(a))
    module.bind_texture(f"{dtype}::sheets", dev.array(a, kind="layered").texture())
    module.bind_surface(f"{dtype}::solid", solid.surface())
    module.bind_surface(f"{dtype}::layers", layers.surface())
    module.kernel(f"{dtype}::read")(out, grid=1, block=(4, 3, 2))
    assert_array_equal(out.download(), [a] * 6)
    assert_array_equal([solid.download(), layers.download()], [a + a] * 2)


def test_data_that_a_helper_would_misread_is_refused(dev):
    module = dev.compile(PYCUDA)
    for declared, given in ("float64", "complex64"), ("complex64", "float64"), ("float64", "int64"):
        with pytest.raises(TypeError, match=f"{declared}::plane.*{given}"):
            module.bind_texture(f"{declared}::plane", dev.texture(np.zeros((2, 2), given)))
    with pytest.raises(TypeError, match="linear filter on float64"):
        module.bind_texture("float64::plane", dev.texture(np.zeros((2, 2)), filter="linear"))


@pytest.mark.parametrize("z", [1.5 + 0.25j, -0.75 - 2j, -3 + 1e-3j])
def test_pycudas_complex_numbers_agree_with_numpy(dev, z):
    out = dev.zeros(len(FORMULAS), np.complex128)
    dev.compile(PYCUDA).kernel("formulas")(out, z, grid=1, block=1)
    assert_allclose(out.download(), [each(z) for each in FORMULAS.values()], rtol=1e-13)


AHEAD = """
static texture<float> line;
namespace ns { texture<float, 2> plane(0, cudaFilterModePoint); }
texture<float, 3> never_used;
surface<void, 2> canvas;
__device__ __noinline__ float first(texture<float> t) { return tex1Dfetch(t, 0); }
__global__ void from_line(float *o) { *o = first(line); }
__global__ void from_plane(float *o) { surf2Dwrite(*o = tex2D(ns::plane, 1, 0), canvas, 0, 0); }
GSH_EXPORT_KERNEL(from_line)
GSH_EXPORT_KERNEL(from_plane)
"""


def build(dev, folder, *options):
    source, image = folder / "ahead.cu", folder / "ahead.bin"
    source.write_text(AHEAD)
    if dev.kind == "cpu" or simulated.IS_SIMULATED:
        command = [program("c++"), "-std=c++17", "-O2", "-shared", "-fPIC", "-xc++"]
    else:
        command = [program("nvcc"), "-arch=sm_{}{}".format(*dev.compute_capability), *options]
    header = ["-include", "gpushim/references.cuh", "-DGSH_MARK_REFERENCES"]
    output_of(*command, f"-I{INCLUDE}", *header, source, "-o", image)
    return image


@pytest.mark.parametrize(
    "form", ["-fatbin", *(pytest.param(each, marks=pytest.mark.gpu) for each in ("-cubin", "-ptx"))]
)
def test_a_module_built_ahead_of_time_is_bound_and_checked_alike(dev, tmp_path, form):
    module, out = dev.load(build(dev, tmp_path, form)), dev.zeros(1, np.float32)

    def run(name):
        module.kernel(name)(out, grid=1, block=1)
        return out.item()

    with pytest.raises(gs.ArgumentError, match='"line", which is unbound'):
        run("from_line")
    for value in 3, 4:
        module.bind_texture("line", dev.upload(np.float32([value])))
        assert run("from_line") == value
    with pytest.raises(TypeError, match="ns::plane"):
        module.bind_texture("ns::plane", dev.texture(np.zeros((1, 2))))
    with pytest.raises(ValueError, match=r"ns::plane.*filter point"):
        module.bind_texture("ns::plane", dev.texture(np.float32([[5, 6]]), filter="linear"))
    module.bind_texture("ns::plane", dev.texture(np.float32([[5, 6]])))
    with pytest.raises(gs.ArgumentError, match='"canvas", which is unbound'):
        run("from_plane")
    assert run("from_line") == 4
    canvas = dev.array(np.float32([[0]]), writable=True)
    module.bind_surface("canvas", canvas.surface())
    assert (run("from_plane"), canvas.download().item()) == (6, 6)
    with pytest.raises(gs.ArgumentError, match=r'"never_used" is unbound, and a graph'):
        dev.graph().launch(module.kernel("from_line"), out, grid=1, block=1)


@pytest.mark.gpu
def test_a_fatbin_that_hides_its_references_is_refused(dev, tmp_path):
    with pytest.raises(gs.Error, match="compress=false"):
        dev.load(build(dev, tmp_path, "-fatbin", "-Xfatbin", "-compress-all"))
