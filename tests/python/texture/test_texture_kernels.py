"""CUDA's own texture and surface functions, in a user's kernel."""

from pathlib import Path

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same, random
from images import GEOMETRIES, filter_tolerance, padded

SOURCE = Path(__file__).parents[2] / "kernels" / "plain_images.cu"
TYPES = {
    "float": ("float32", 1),
    "float2": ("float32", 2),
    "uchar4": ("uint8", 4),
    "short": ("int16", 1),
    "uint4": ("uint32", 4),
}
INSTANCES = [
    *(f"fetch<{name}>" for name in TYPES),
    *(f"replace<{name}, cudaBoundaryModeTrap>" for name in TYPES),
    *(f"replace<float, cudaBoundaryMode{mode}>" for mode in ("Zero", "Clamp")),
]
HOW = [*GEOMETRIES, "linear memory"]


@pytest.fixture(scope="module")
def module(dev):
    with dev.compile(SOURCE, instances=INSTANCES) as compiled:
        yield compiled


def launch(module, kernel, name, image, how, at, *more):
    """Gives the values read, which both spellings of a function must agree on."""
    dev, (dtype, channels) = module.device, TYPES[name]
    returned, written = (dev.zeros((len(at), channels), dtype) for _ in range(2))
    arguments = returned, written, image, HOW.index(how), *map(dev.upload, (at, *more))
    module.kernel(kernel)(*arguments, grid=len(at), block=1)
    assert_same(written.download(), returned.download())
    return returned.download().ravel()


def fetch(module, name, tex, how, points):
    return launch(module, f"fetch<{name}>", name, tex, how, padded(points, "float32"))


def replace(module, name, arr, how, at, values, mode="Trap"):
    kernel = f"replace<{name}, cudaBoundaryMode{mode}>"
    return launch(module, kernel, name, arr.surface(), how, padded(at, "int32"), values)


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("how", GEOMETRIES)
def test_a_kernel_reads_each_kind_and_what_it_writes_shows_in_the_next_launch(
    dev, module, how, name
):
    geometry, (dtype, channels) = GEOMETRIES[how], TYPES[name]
    old, new = (geometry.data(dtype, channels, seed) for seed in (0, 1))
    arr = dev.array(old, geometry.kind, channels, writable=True)
    tex, centres = arr.texture(), geometry.points(geometry.centres())
    in_bytes = geometry.indices()
    in_bytes[:, 0] *= channels * old.itemsize
    assert_same(fetch(module, name, tex, how, centres), old.ravel())
    assert_same(replace(module, name, arr, how, in_bytes, new), old.ravel())
    assert_same(fetch(module, name, tex, how, centres), new.ravel())
    assert_same(arr.download(), new)


@pytest.mark.parametrize("dtype", ["float32", "float16", "uint16"])
@pytest.mark.parametrize("how", GEOMETRIES)
def test_a_linear_fetch_times_the_scale_blends_within_a_layer_and_a_face(dev, module, how, dtype):
    geometry = GEOMETRIES[how]
    a, places = geometry.data(dtype, 2), geometry.places()
    tex = dev.texture(a, "linear", kind=geometry.kind, channels=2)
    got = fetch(module, "float2", tex, how, geometry.points(places)) * tex.scale
    expected = geometry.interpolate(a, places, 1).ravel()
    np.testing.assert_allclose(got, expected, rtol=0, atol=filter_tolerance(a))


@pytest.mark.parametrize("name", TYPES)
def test_linear_memory_is_fetched_by_index(dev, module, name):
    dtype, channels = TYPES[name]
    a, indices = random((41, channels), dtype), np.arange(41)[::-1, None]
    tex = dev.upload(a.squeeze()).texture(channels=channels)
    assert_same(fetch(module, name, tex, "linear memory", indices), a[::-1].ravel())


def test_a_surface_moves_bytes_whatever_the_arrays_type(dev, module):
    a, values = random((3, 5), "float64"), random((1, 2), "float32")
    arr = dev.array(a, writable=True)
    assert_same(replace(module, "float2", arr, "2d", [[32, 1]], values).view("float64"), a[1, 4:])
    a[1, 4] = values.view("float64").item()
    assert_same(arr.download(), a)


OUTSIDE = [[-4, 1], [4 * 5, 1], [8, -1], [8, 3]]


def test_outside_a_surface_the_zero_mode_reads_zero_and_writes_nothing(dev, module):
    a = random((3, 5))
    arr = dev.array(a, writable=True)
    assert replace(module, "float", arr, "2d", OUTSIDE, random(4), "Zero").tolist() == [0] * 4
    assert_same(arr.download(), a)


def test_outside_a_surface_the_clamp_mode_reads_the_nearest_texel(dev, module):
    a = random((3, 5))
    got = replace(module, "float", dev.array(a, writable=True), "2d", OUTSIDE, random(4), "Clamp")
    assert_same(got, a[[1, 1, 0, 2], [0, 4, 2, 2]])


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [*((x, y, "outside its array") for x, y in OUTSIDE), (1, 0, "counts bytes")],
)
def test_the_cpu_stops_a_kernel_where_a_gpu_would_trap(dev, module, x, y, cause):
    if dev.kind != "cpu":
        pytest.skip("a trap would lose the GPU to the other tests")
    a = random((3, 5))
    arr = dev.array(a, writable=True)
    with pytest.raises(gs.KernelError, match=cause):
        module.kernel("poke")(arr.surface(), x, y, grid=1, block=1)
        dev.synchronize()
    assert_same(arr.download(), a)


def test_a_plain_handle_refuses_a_filter_that_the_hardware_would_ignore(dev, module):
    tex = dev.texture(random(5, "float64"), "linear")
    with pytest.raises(gs.ArgumentTypeError, match="linear filter on float64.*take a gsh::texture"):
        fetch(module, "float", tex, "1d", [[0.5]])


@pytest.mark.parametrize("given", ["the other", 0, 64])
def test_the_cpu_stops_a_kernel_whose_handle_is_not_the_image_that_it_uses(dev, module, given):
    if dev.kind != "cpu":
        pytest.skip("a GPU's handles cannot be told apart")
    a = random((3, 5))
    arr, out = dev.array(a, writable=True), dev.zeros(4, "float32")
    for_surface, for_texture = (
        (given,) * 2 if given != "the other" else (arr.texture(), arr.surface())
    )
    with pytest.raises(gs.KernelError, match="needs a surface, but got a texture or a number"):
        module.kernel("poke")(for_surface, 0, 0, grid=1, block=1)
        dev.synchronize()
    with pytest.raises(gs.KernelError, match="needs a texture, but got a surface or a number"):
        module.kernel("fetch<float>")(out, out, for_texture, 1, out, grid=1, block=1)
        dev.synchronize()
    assert_same(arr.download(), a)


def test_data_given_for_a_handle_is_told_to_be_a_texture_or_a_surface(dev, module):
    for data in (random(5), dev.upload(random(5))):
        with pytest.raises(gs.ArgumentTypeError, match=r"argument 1 .*a texture or a surface$"):
            module.kernel("poke")(data, 0, 0, grid=1, block=1)
