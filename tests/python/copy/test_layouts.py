"""Every layout of a host array gives the same result as its clean copy."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest

from arrays import (
    ARRAY_DTYPES,
    DTYPES,
    LAYOUTS,
    WRITABLE_LAYOUTS,
    assert_same,
    in_layout,
    random,
    zeros_in,
)

MIB = 1 << 20


@pytest.fixture(params=["upload", "array"])
def to_device(request, dev):
    """Makes a Buffer or an Array."""
    return getattr(dev, request.param)


@pytest.fixture(scope="module")
def large():
    """37 MiB: several staging chunks for each thread, and no whole number of them."""
    return random((151, 211, 307))


@contextmanager
def numpy_allocates_under(limit):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_buffer_takes_every_type_in_every_layout(dev, dtype, layout):
    a = in_layout(layout, random((3, 5, 7), dtype))
    buf = dev.upload(a)
    assert buf.dtype == dtype
    assert buf.strides == np.empty(a.shape, dtype).strides
    assert_same(buf.download(), a)


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_buffer_downloads_every_type_into_every_layout(dev, dtype, layout):
    a = random((3, 5, 7), dtype)
    out = zeros_in(layout, a)
    assert dev.upload(a).download(out) is out
    assert_same(out, a)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(13,), (6, 11), (3, 5, 7)], ids=str)
def test_an_array_takes_every_type_in_every_layout(dev, shape, layout):
    for dtype in ARRAY_DTYPES:
        a = in_layout(layout, random(shape, dtype))
        assert_same(dev.array(a).download(), a)


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
@pytest.mark.parametrize("shape", [(13,), (6, 11), (3, 5, 7)], ids=str)
def test_an_array_downloads_every_type_into_every_layout(dev, shape, layout):
    for dtype in ARRAY_DTYPES:
        a = random(shape, dtype)
        assert_same(dev.array(a).download(zeros_in(layout, a)), a)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_large_array_uploads_from_any_layout_with_no_copy_in_python(to_device, large, layout):
    a = in_layout(layout, large)
    with numpy_allocates_under(MIB):
        stored = to_device(a)
    assert_same(stored.download(), a)


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
def test_a_large_array_downloads_to_any_layout_with_no_copy_in_python(to_device, large, layout):
    stored, out = to_device(large), zeros_in(layout, large)
    with numpy_allocates_under(MIB):
        stored.download(out)
    assert_same(out, large)


@pytest.mark.parametrize(
    "shape", [(2, 3001, 4099), (401, 131071), (16001, 1501, 1), (3, 1, 8001)], ids=str
)
def test_huge_planes_long_rows_and_tiny_rows_make_the_round_trip(to_device, shape):
    a = random(shape, "uint16")
    assert_same(to_device(a).download(), a)


@pytest.mark.parametrize(
    "key", [np.s_[:, 8:-8, 8:-8], np.s_[::-1, :, ::-1], np.s_[..., 1:]], ids=str
)
@pytest.mark.parametrize("transposed", [False, True])
def test_a_large_view_of_a_buffer_copies_in_every_direction(dev, large, key, transposed):
    def view(x):
        return x[key].T if transposed else x[key]

    buf, expected = dev.zeros(large.shape, large.dtype), np.zeros_like(large)
    view(buf).copy_from(view(large))
    view(expected)[...] = view(large)
    assert_same(buf.download(), expected)
    assert_same(view(buf).download(), view(large))
    assert_same(dev.array(view(buf)).download(), view(large))


@pytest.mark.parametrize("memory", ["pooled", "plain", "pinned"])
def test_a_large_array_passes_through_every_kind_of_memory(dev, large, memory):
    source, target = dev.upload(large, memory=memory), dev.empty(large.shape, "f4", memory)
    target.copy_from(source.copy())
    assert_same(dev.upload(target).download(), large)
    assert_same(dev.array(target).download(), large)


def test_the_source_may_change_as_soon_as_an_upload_returns(to_device, large):
    a = large.copy()
    stored = to_device(a)
    a[::-1] = -1
    assert_same(stored.download(), large)


@pytest.mark.parametrize(
    "shape", [(), (0,), (3, 0, 5), (1,), (1, 5, 1), (2, 1, 3, 1, 2, 3, 1, 2)], ids=str
)
def test_empty_and_degenerate_shapes_make_the_round_trip(dev, shape):
    a = random(shape)
    assert_same(dev.upload(a).download(), a)
    assert_same(dev.upload(a.T).T.copy().download(), a)
    assert_same(dev.upload(a, dtype="float64").download(), a.astype("float64"))
    assert_same(dev.zeros(shape, "int16").download(), np.zeros(shape, "int16"))


def test_a_new_axis_with_its_zero_stride_is_fine_in_an_output(to_device):
    a, out = random((3, 1, 5)), np.zeros((5, 3), "float32")
    to_device(a).download(out.T[:, None])
    assert_same(out.T, a[:, 0])


@pytest.mark.parametrize(
    "given", [[[1, 2, 3], [4, 5, 6]], (1.5, 2.5), 7, np.float32(2), [], range(4), [True]], ids=repr
)
def test_lists_and_scalars_upload_as_numpy_reads_them(dev, given):
    assert_same(dev.upload(given).download(), np.asarray(given))


@pytest.mark.filterwarnings("error")
def test_the_results_of_broadcast_arrays_upload_without_a_warning(dev):
    x, _ = np.broadcast_arrays(np.arange(3), np.arange(5)[:, None])
    assert_same(dev.upload(x).download(), x)


def test_every_bit_survives_a_change_of_byte_order(to_device):
    bits = np.array([0x7FA00001, 0xFFC12345, 0x80000000, 0x00000001, 0x7F800000], ">u4")
    assert_same(to_device(bits.view(">f4")).download().view("u4"), bits)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_dtype_converts_any_layout_as_astype_does(to_device, layout):
    a = in_layout(layout, random((3, 5, 7), "float64") * 200 - 100)
    for dtype in ("float32", "float16", "int8"):
        assert_same(to_device(a, dtype=dtype).download(), a.astype(dtype))


@pytest.mark.parametrize("shape", [(151, 211, 307), (2, 2311, 2309)], ids=str)
def test_dtype_converts_a_large_array_without_a_second_copy(to_device, shape):
    a = random(shape, "int16")[::-1]
    with numpy_allocates_under(a.size * 4 // 2):
        stored = to_device(a, dtype="float32")
    assert_same(stored.download(), a.astype("float32"))


def test_dtype_narrows_a_type_that_the_library_does_not_have(dev):
    a = np.arange(5, dtype=np.longdouble) / 3
    assert_same(dev.upload(a, dtype="float64").download(), a.astype("float64"))
