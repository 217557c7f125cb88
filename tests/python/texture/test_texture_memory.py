"""Textures over Buffers, and the memory that textures and surfaces keep alive for kernels."""

import numpy as np
import pytest

from arrays import assert_same, random

SOURCE = """
__global__ void number_rows(float *first_row, long long pitch) {
    float *row = (float *)((char *)first_row + threadIdx.y * pitch);
    row[threadIdx.x] = 10 * threadIdx.y + threadIdx.x;
}
__global__ void gather(float *out, cudaTextureObject_t line) {
    out[threadIdx.x] = tex1Dfetch<float>(line, (int)threadIdx.x);
}
__global__ void gather_rgb(uchar4 *out, cudaTextureObject_t image) {
    out[threadIdx.x] = tex1D<uchar4>(image, threadIdx.x + 0.5f);
}
__global__ void add_one(cudaSurfaceObject_t image, float *out) {
    const int x = threadIdx.x, y = threadIdx.y;
    const float value = surf2Dread<float>(image, 4 * x, y) + 1;
    surf2Dwrite(value, image, 4 * x, y);
    out[y * blockDim.x + x] = value;
}
"""


@pytest.fixture(scope="module")
def kernels(dev):
    with dev.compile(SOURCE) as module:
        yield module.kernel


def centres(rows, columns):
    return np.indices((rows, columns)).reshape(2, -1).T[:, ::-1] + 0.5


@pytest.mark.parametrize(
    ("dtype", "channels"),
    [("uint8", 1), ("int16", 2), ("float16", 4), ("float32", 4), ("int32", 1), ("complex128", 1)],
)
def test_linear_and_pitched_memory_are_read_in_place(dev, dtype, channels):
    texel = (channels,) if channels > 1 else ()
    a = random((3, 5, *texel), dtype)
    flat = a.reshape(15, *texel)
    line, rows = dev.empty(flat.shape, dtype), dev.empty_pitched(a.shape, dtype)
    allocations = dev.allocations()
    over_line, over_rows = line.texture(channels=channels), rows.texture(channels=channels)
    assert dev.allocations() == allocations
    line.copy_from(flat)
    rows.copy_from(a)
    np.testing.assert_array_equal(over_line.sample(np.arange(15) + 0.5), flat)
    np.testing.assert_array_equal(over_rows.sample(centres(3, 5)), flat)


@pytest.mark.parametrize("address", ["clamp", "border", "wrap", "mirror"])
def test_a_cropped_buffer_is_filtered_and_addressed_as_an_array_is(dev, address):
    a, points = random((9, 128)), 3 * random((200, 2), seed=1) - 1
    settings = "linear", address, "normalized"
    got = dev.upload(a)[2::2, :37].texture(*settings).sample(points)
    expected = dev.texture(a[2::2, :37], *settings).sample(points)
    np.testing.assert_allclose(got, expected, rtol=0, atol=1 / 128)


@pytest.mark.parametrize("memory", ["pooled", "plain", "pinned"])
def test_a_kernel_writes_pitched_memory_through_its_first_row(dev, kernels, memory):
    rows = dev.empty_pitched((3, 5), "float32", memory, label="field")
    entry = dev.allocations()[-1]
    assert (entry.nbytes, entry.kind, entry.label) == (3 * 512, memory, "field")
    assert "test_texture_memory.py:" in entry.site
    kernels("number_rows")(rows[0], rows.strides[0], grid=1, block=(5, 3))
    expected = np.add.outer([0, 10, 20], range(5)).astype("float32")
    assert_same(rows.texture().sample(centres(3, 5)), expected.ravel())


def test_a_buffer_and_its_texture_may_be_closed_while_a_launch_is_queued(dev, kernels):
    a, out, stream = random(32), dev.zeros(32, "float32"), dev.stream(non_blocking=True)
    with dev.upload(a) as line, line.texture() as tex:
        kernels("gather")(out, tex, grid=1, block=32, stream=stream)
    dev.zeros(32, "float32").download()
    assert_same(out.download(), a)


def test_a_kernel_sees_zero_in_the_channel_that_pads_three(dev, kernels):
    a, out = random((5, 3), "uint8"), dev.empty((5, 4), "uint8")
    dev.upload(np.full((5, 4), 255, "uint8")).close()  # soils what the pool hands out next
    kernels("gather_rgb")(out, dev.texture(a, channels=3), grid=1, block=5)
    assert_same(out.download(), np.pad(a, [(0, 0), (0, 1)]))


def test_a_write_through_a_surface_shows_in_an_older_texture(dev, kernels):
    a = random((3, 5))
    tex = dev.texture(a, writable=True)
    assert_same(tex.sample(centres(3, 5)), a.ravel())
    kernels("add_one")(tex.array.surface(), dev.empty(15, "float32"), grid=1, block=(5, 3))
    assert_same(tex.sample(centres(3, 5)), a.ravel() + 1)


def test_a_download_waits_for_another_streams_write_through_a_surface(dev, kernels):
    a, stream = random((3, 5)), dev.stream(non_blocking=True)
    surface, out = dev.array(a, writable=True).surface(), dev.empty(15, "float32")
    kernels("add_one")(surface, out, grid=1, block=(5, 3), stream=stream)
    assert_same(surface.array.download(), a + 1)


def test_a_graph_and_its_queued_work_keep_a_closed_surface_and_array_alive(dev, kernels):
    a, out = np.arange(15, dtype="float32").reshape(3, 5), dev.empty((3, 5), "float32")
    stream, before = dev.stream(non_blocking=True), dev.memory_stats().live_bytes
    with dev.graph() as graph:
        with dev.array(a, writable=True) as arr, arr.surface() as surface:
            graph.launch(kernels("add_one"), surface, out, grid=1, block=(5, 3))
        assert dev.memory_stats().live_bytes == before + a.nbytes
        graph(stream=stream)
        graph(stream=stream)
    assert dev.memory_stats().live_bytes == before
    assert_same(out.download(), a + 2)
