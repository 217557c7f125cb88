"""texture<> and surface<> references: their declarations and fetches, and the checks of binding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpushim as gs
from peers import ViaDLPack

SOURCE = """
#define AT int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, i = (z * 3 + y) * 4 + x
#define KERNEL(name, value) __global__ void name(float *o) { AT; o[i] = value; }
texture<float> line;
static texture<float, 2> plane;
namespace scan { texture<float, cudaTextureType3D, cudaReadModeElementType> volume; }
namespace { const texture<float, cudaTextureType1DLayered> rows; }
typedef texture<float, cudaTextureType2DLayered> stack;
stack sheets, never_used;
texture<float, cudaTextureTypeCubemap> sky;
texture<float, cudaTextureTypeCubemapLayered> skies;
texture<uchar4, 1, cudaReadModeNormalizedFloat> colours;
texture<short2, 2> pairs;
texture<float, 2> smooth(1, cudaFilterModeLinear, cudaAddressModeWrap);
__device__ float same_size[14];

KERNEL(by_index, tex1Dfetch(line, i))
KERNEL(on_line, tex1D(line, i + .5f))
KERNEL(on_plane, tex2D<float>(plane, x, y + 3 * z))
KERNEL(in_volume, tex3D(scan::volume, x, y, z))
KERNEL(in_rows, tex1DLayered(rows, x, y + 3 * z))
KERNEL(in_sheets, tex2DLayered(sheets, x, y, z))
KERNEL(in_sky, texCubemap(sky, 0, 0, 1))
KERNEL(in_skies, texCubemapLayered(skies, 0, -1, 0, z))
KERNEL(green, tex1Dfetch(colours, i).y)
KERNEL(second, tex2D(pairs, x, y + 3 * z).y)
KERNEL(wrapped, tex2D(smooth, x / 4.f + 1, (y + 3 * z + .5f) / 6))
KERNEL(constant, 7)
__global__ void bytes_of(size_t *o, cudaExtent e, cudaPitchedPtr p) { *o = e.depth * p.pitch; }
__global__ void gather(short4 *o) { *o = tex2Dgather(pairs, 2.2f, 1.1f, 1); }

__device__ __noinline__ float by_value(texture<float, 2> t, int x, int y) { return tex2D(t, x, y); }
template <class T> __device__ float by_reference(const T &t, int i) { return tex1Dfetch(t, i); }
KERNEL(passed, by_value(plane, x, y + 3 * z) + by_reference(line, i))

__device__ __noinline__ float first(int i) { return tex1Dfetch(line, i); }
__device__ float (*pointer)(int) = first;
KERNEL(through_pointer, pointer(i))
__global__ void give_pointer(float (**out)(int)) { *out = pointer; }
__global__ void take_pointer(float *o, float (**f)(int)) { *o = (*f)(0); }

#define SURFACE(shape, ...)                                                            \\
    surface<void, cudaSurfaceType##shape> s##shape;                                    \\
    __global__ void change##shape(float *o) {                                          \\
        AT;                                                                            \\
        float old;                                                                     \\
        surf##shape##read(&old, s##shape, __VA_ARGS__);                                \\
        o[i] = surf##shape##read<float>(s##shape, __VA_ARGS__, cudaBoundaryModeClamp); \\
        surf##shape##write(old + 100, s##shape, __VA_ARGS__);                          \\
    }
SURFACE(1D, 4 * i)
SURFACE(2D, 4 * x, y + 3 * z)
SURFACE(3D, 4 * x, y, z)
SURFACE(1DLayered, 4 * x, y + 3 * z)
SURFACE(2DLayered, 4 * x, y, z)
SURFACE(Cubemap, 4 * (x % 2), x / 2, y + 3 * z)
SURFACE(CubemapLayered, 4 * (x % 2), x / 2, y + 3 * z)
"""
RAMP = np.arange(24, dtype=np.float32) + 1
PLANE = RAMP.reshape(6, 4)


@pytest.fixture
def mod(dev):
    with dev.compile(SOURCE) as module:
        yield module


def run(module, name):
    out = module.device.zeros(24, np.float32)
    module.kernel(name)(out, grid=1, block=(4, 3, 2))
    return out.download()


@pytest.mark.parametrize(
    ("kernel", "name", "shape", "kind"),
    [
        ("on_line", "line", 24, "plain"),
        ("on_plane", "plane", (6, 4), "plain"),
        ("in_volume", "scan::volume", (2, 3, 4), "plain"),
        ("in_rows", "rows", (6, 4), "layered"),
        ("in_sheets", "sheets", (2, 3, 4), "layered"),
    ],
)
def test_a_kernel_needs_the_reference_that_it_uses_and_no_other(
    dev, mod, kernel, name, shape, kind
):
    with pytest.raises(gs.ArgumentError, match=f'"{kernel}".*"{name}", which is unbound'):
        run(mod, kernel)
    mod.bind_texture(name, dev.array(RAMP.reshape(shape), kind=kind).texture())
    assert_array_equal(run(mod, kernel), RAMP)
    mod.unbind(name)
    with pytest.raises(gs.ArgumentError, match=name):
        run(mod, kernel)
    assert_array_equal(run(mod, "constant"), 7)


def test_a_cubemap_is_read_by_direction(dev, mod):
    faces = np.broadcast_to(RAMP[:12].reshape(2, 6, 1, 1), (2, 6, 2, 2))
    mod.bind_texture("sky", dev.array(faces[0], kind="cubemap").texture())
    mod.bind_texture("skies", dev.array(faces, kind="layered_cubemap").texture())
    assert_array_equal(run(mod, "in_sky"), 5)
    assert_array_equal(run(mod, "in_skies"), np.repeat([4, 10], 12))


def test_a_gather_gives_one_channel_of_four_texels_in_cudas_order(dev, mod):
    pairs = np.arange(48, dtype=np.int16).reshape(6, 4, 2)
    mod.bind_texture("pairs", dev.texture(pairs, channels=2))
    assert_array_equal(run(mod, "second"), pairs[..., 1].ravel())
    out = dev.zeros(4, np.int16)
    mod.kernel("gather")(out, grid=1, block=1)
    assert_array_equal(out.download(), pairs[[1, 1, 0, 0], [1, 2, 2, 1], 1])


def test_a_buffer_is_read_in_place_as_the_declaration_says(dev, mod):
    data, colours = dev.upload(RAMP.reshape(2, 3, 4)), np.arange(96, dtype=np.uint8)
    mod.bind_texture("line", data)
    data.copy_from(2 * RAMP.reshape(2, 3, 4))
    assert_array_equal(run(mod, "by_index"), 2 * RAMP)
    mod.bind_texture("colours", ViaDLPack(dev.upload(colours)))
    assert_allclose(run(mod, "green"), colours[1::4] / 255, rtol=1e-6)
    with pytest.raises(gs.ArgumentError, match=r'"colours".*whole number of 4 channels'):
        mod.bind_texture("colours", dev.upload(colours[:-1]))
    pitched = dev.empty_pitched((6, 4), np.float32)
    pitched.copy_from(PLANE)
    mod.bind_texture("plane", pitched)
    assert_array_equal(run(mod, "on_plane"), RAMP)


@pytest.mark.parametrize(("kernel", "factor"), [("passed", 2), ("through_pointer", 1)])
def test_a_use_in_a_device_function_counts(dev, mod, kernel, factor):
    mod.bind_texture("plane", dev.texture(PLANE))
    with pytest.raises(gs.ArgumentError, match='"line"'):
        run(mod, kernel)
    mod.bind_texture("line", dev.upload(RAMP))
    assert_array_equal(run(mod, kernel), factor * RAMP)


def test_a_function_that_the_host_points_to_reads_the_latest_binding(dev, mod):
    out, address = dev.zeros(1, np.float32), dev.zeros(1, np.uint64)
    mod.bind_texture("line", dev.upload(RAMP))
    mod.kernel("give_pointer")(address, grid=1, block=1)
    mod.bind_texture("line", dev.upload(-RAMP))
    mod.kernel("take_pointer")(out, address, grid=1, block=1)
    assert out.item() == -1


def test_an_instance_compiled_on_demand_shares_the_modules_references(dev):
    mod = dev.compile("""
    static texture<float> for_instances;
    template <int N> __global__ void scaled(float *o) {
        int i = (threadIdx.z * 3 + threadIdx.y) * 4 + threadIdx.x;
        o[i] = N * tex1Dfetch(for_instances, i);
    }""")
    mod.bind_texture("for_instances", dev.upload(RAMP))
    assert_array_equal(run(mod, "scaled<3>"), 3 * RAMP)
    mod.bind_texture("for_instances", dev.upload(-RAMP))
    assert_array_equal(run(mod, "scaled<3>"), -3 * RAMP)
    mod.unbind("for_instances")
    with pytest.raises(gs.ArgumentError, match="for_instances"):
        run(mod, "scaled<3>")


@pytest.mark.parametrize(
    ("name", "shape", "kind"),
    [
        ("1D", 24, "plain"),
        ("2D", (6, 4), "plain"),
        ("3D", (2, 3, 4), "plain"),
        ("1DLayered", (6, 4), "layered"),
        ("2DLayered", (2, 3, 4), "layered"),
        ("Cubemap", (6, 2, 2), "cubemap"),
        ("CubemapLayered", (1, 6, 2, 2), "layered_cubemap"),
    ],
)
def test_a_surface_is_read_and_written(dev, mod, name, shape, kind):
    with pytest.raises(gs.ArgumentError, match=f'surface reference "s{name}"'):
        run(mod, f"change{name}")
    array = dev.array(RAMP.reshape(shape), kind=kind, writable=True)
    mod.bind_surface(f"s{name}", array.surface())
    assert_array_equal(run(mod, f"change{name}"), RAMP)
    assert_array_equal(array.download().ravel(), RAMP + 100)


def test_a_kernel_takes_cudas_extents_as_structs(dev, mod):
    out, words = dev.zeros(1, np.uint64), lambda *v: np.array(v, "u8," * len(v))[()]
    mod.kernel("bytes_of")(out, words(2, 3, 5), words(0, 7, 11, 13), grid=1, block=1)
    assert out.item() == 35


def test_halves_and_normalized_integers_are_fetched_as_floats(dev, mod):
    mod.bind_texture("plane", dev.texture(PLANE.astype(np.float16)))
    assert_array_equal(run(mod, "on_plane"), RAMP)
    mod.bind_texture("plane", dev.texture(PLANE.astype(np.uint8), read="normalized"))
    assert_allclose(run(mod, "on_plane"), RAMP / 255, rtol=1e-6)


SMOOTH = {"filter": "linear", "coords": "normalized", "address": "wrap"}


@pytest.mark.parametrize(
    ("name", "shape", "dtype", "options", "error", "cause"),
    [
        ("plane", (6, 4), "f8", {}, TypeError, "float32, but got 1 of float64"),
        ("plane", (6, 4), "u1", {"filter": "linear"}, TypeError, "got 1 of uint8"),
        ("plane", (3, 6, 2), "f4", {"channels": 2}, TypeError, "got 2 of float32"),
        ("plane", (2, 3, 4), "f4", {}, TypeError, "plain 2D, but got a plain 3D"),
        ("sheets", (6, 4), "f4", {}, TypeError, "layered 2D, but got a plain 2D"),
        ("colours", (6, 4), "u1", {"channels": 4}, TypeError, "cudaReadModeNormalizedFloat"),
        ("pairs", (3, 4, 2), "i2", {"channels": 2, "filter": "linear"}, TypeError, "ElementType"),
        ("s2D", (6, 4), "f4", {}, TypeError, "bind_surface"),
        ("smooth", (6, 4), "f4", {**SMOOTH, "filter": "point"}, ValueError, "filter linear"),
        ("smooth", (6, 4), "f4", {"filter": "linear"}, ValueError, "coordinates normalized"),
        ("smooth", (6, 4), "f4", {**SMOOTH, "address": ("wrap", "clamp")}, ValueError, "mode wrap"),
        ("same_size", 24, "f4", {}, gs.NotFoundError, "it has .*never_used"),
    ],
)
def test_a_texture_that_disagrees_with_the_declaration_is_refused(
    dev, mod, name, shape, dtype, options, error, cause
):
    with pytest.raises(error, match=f'"{name}".*{cause}'):
        mod.bind_texture(name, dev.texture(np.zeros(shape, dtype), **options))


def test_a_texture_that_agrees_with_the_initializer_stays_bound_after_a_refusal(dev, mod):
    mod.bind_texture("smooth", dev.texture(PLANE, **SMOOTH))
    with pytest.raises(gs.ArgumentError):
        mod.bind_texture("smooth", dev.texture(PLANE))
    assert_allclose(run(mod, "wrapped"), (PLANE + np.roll(PLANE, 1, 1)).ravel() / 2, rtol=1e-6)


def test_other_objects_are_refused_by_name(dev, mod):
    with pytest.raises(TypeError, match=r'"plane".*ndarray.*dev\.texture'):
        mod.bind_texture("plane", PLANE)
    with pytest.raises(TypeError, match=r'"plane".*bind_texture'):
        mod.bind_surface("plane", dev.array(PLANE, writable=True).surface())
    with pytest.raises(TypeError, match=r'"s3D".*plain 2D'):
        mod.bind_surface("s3D", dev.array(PLANE, writable=True).surface())
    with pytest.raises(TypeError, match='"plane" is a texture reference'):
        mod.variable("plane")


def test_the_cache_keeps_what_each_kernel_uses(dev, mod):
    with dev.compile(SOURCE) as again:
        assert (again.compilations, again.log) == (0, "")
        mod.bind_texture("line", dev.upload(RAMP))
        with pytest.raises(gs.ArgumentError, match='"line"'):
            run(again, "by_index")


def test_kernels_with_and_without_a_warps_lockstep_share_a_reference(dev):
    mod = dev.compile("""
    static texture<float> t;
    __global__ void plain(float *o) { *o = tex1Dfetch(t, 1); }
    __global__ void reduce(float *o) {
        __shared__ volatile float s[32];
        int i = (threadIdx.z * 3 + threadIdx.y) * 4 + threadIdx.x;
        s[i] = tex1Dfetch(t, i);
        __syncthreads();
        if (i < 4) { s[i] += s[i + 2]; s[i] += s[i + 1]; o[i] = s[i]; }
    }""")
    with pytest.raises(gs.ArgumentError, match='"t"'):
        run(mod, "reduce")
    mod.bind_texture("t", dev.upload(RAMP))
    assert (run(mod, "plain")[0], run(mod, "reduce")[0]) == (2, 1 + 2 + 3 + 4)


def test_a_source_may_give_the_names_other_meanings(dev):
    source = """
    __device__ int texture = 3;
    template <class T, int N> struct surface { T value = N; };
    enum cudaTextureReadMode_ { tex2Dgather_, fp_tex_double };
    #if 0
    texture<float, 2> old;
    #endif
    __global__ void k(float *o) { surface<float, 2> s; *o = texture < 4 ? s.value + 3 : 0; }"""
    assert run(dev.compile(source), "k")[0] == 5


def test_an_error_beside_a_reference_is_the_only_one_and_has_its_line(dev):
    source = "texture<float, 2> t;\n__global__ void k(float *o) { *o = tex2D(t, 0, mistake); }"
    with pytest.raises(gs.CompileError, match=r"mine\.cu[:(]2\b.*mistake") as caught:
        dev.compile(source, options=["-DTexel=3", "-DShape"], file_name="mine.cu")
    assert str(caught.value).count("error:") == 1
