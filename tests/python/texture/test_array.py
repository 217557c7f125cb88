"""Arrays of every kind hold every type bit for bit, whatever the route of the copy."""

from math import prod

import numpy as np
import pytest

import gpushim as gs
from arrays import DTYPES, LAYOUTS, WRITABLE_LAYOUTS, in_layout, zeros_in

KINDS = {
    "1d": ("plain", (13,)),
    "2d": ("plain", (6, 11)),
    "3d": ("plain", (3, 5, 7)),
    "layered 1d": ("layered", (6, 11)),
    "layered 2d": ("layered", (3, 5, 7)),
    "cubemap": ("cubemap", (6, 5, 5)),
    "layered cubemap": ("layered_cubemap", (4, 6, 3, 3)),
}
every_kind = pytest.mark.parametrize(("kind", "extents"), KINDS.values(), ids=KINDS)

TEXELS = [
    (dtype, channels)
    for dtype in map(np.dtype, DTYPES)
    for channels in (1, 2, 3, 4)
    if dtype.kind != "b" and dtype.itemsize * channels <= 16
]


def random_bits(extents, dtype, channels=1, seed=0):
    """Random bytes. Every third floating number is a NaN with a payload, quiet or signalling."""
    shape, dtype = (*extents, channels) if channels > 1 else extents, np.dtype(dtype)
    data = bytearray(np.random.default_rng(seed).bytes(prod(shape) * dtype.itemsize))
    if dtype.kind in "fc":
        real = np.finfo(dtype).dtype
        bits = np.frombuffer(data, f"u{real.itemsize}")
        bits[::3] |= np.array(np.inf, real).view(bits.dtype)
    return np.frombuffer(data, dtype).reshape(shape)


def assert_same_bits(got, expected):
    assert (got.shape, got.dtype.name) == (expected.shape, expected.dtype.name)
    got, expected = (np.ascontiguousarray(a, a.dtype.newbyteorder("=")) for a in (got, expected))
    assert np.array_equal(got.view(np.uint8), expected.view(np.uint8))


@pytest.mark.parametrize("layout", LAYOUTS)
@every_kind
def test_every_texel_makes_a_round_trip_in_every_layout(dev, kind, extents, layout):
    for dtype, channels in TEXELS:
        a = in_layout(layout, random_bits(extents, dtype, channels))
        out = zeros_in(layout, a) if layout in WRITABLE_LAYOUTS else None
        assert_same_bits(dev.array(a, kind, channels).download(out), a)


@pytest.mark.parametrize("order", ["C", "F"])
@every_kind
def test_every_texel_makes_a_round_trip_through_buffers(dev, kind, extents, order):
    for dtype, channels in TEXELS:
        a = random_bits(extents, dtype, channels)
        source = dev.upload(a) if order == "C" else dev.upload(a.T).T
        out = dev.zeros(a.shape, dtype) if order == "C" else dev.zeros(a.shape[::-1], dtype).T
        dev.array(source, kind, channels, writable=True).download(out)
        assert_same_bits(out.download(), a)


@pytest.mark.parametrize("channels", [1, 3, 4])
@every_kind
def test_a_region_changes_only_its_own_texels(dev, kind, extents, channels):
    a, b = (random_bits(extents, "float32", channels, seed) for seed in (1, 2))
    arr = dev.empty_array(a.shape, "float32", kind, channels)
    inner, origin = (slice(1, -1),) * len(extents), (1,) * len(extents)
    expected = a.copy()
    expected[inner] = b[inner]
    for patch in (b[inner], dev.upload(b)[inner], dev.upload(b[inner])):
        arr.copy_from(a)
        arr.copy_from(patch, origin=origin)
        assert_same_bits(arr.download(), expected)
    assert_same_bits(arr.download(np.empty_like(b[inner]), origin=origin), b[inner])
    assert_same_bits(arr.download(origin=origin), expected[(slice(1, None),) * len(extents)])


# A large copy crosses in pieces of 1 MiB, which here end within a row, an image, a cube or a stack.
@pytest.mark.parametrize("layout", ["c", "fortran"])
@pytest.mark.parametrize(
    ("kind", "extents", "channels"),
    [
        ("plain", (70001,), 4),
        ("plain", (3, 70001), 3),
        ("layered", (301, 2003), 1),
        ("layered", (2, 301, 303), 4),
        ("cubemap", (6, 201, 201), 2),
        ("layered_cubemap", (2, 6, 131, 131), 4),
        ("layered_cubemap", (37, 6, 33, 33), 3),
        ("layered_cubemap", (37, 6, 33, 33), 2),
    ],
    ids=str,
)
def test_a_large_array_and_a_region_of_it_make_a_round_trip(dev, kind, extents, channels, layout):
    a = in_layout(layout, random_bits(extents, "float32", channels))
    arr, tail = dev.array(a, kind, channels), a[(slice(1, None),) * len(extents)]
    assert_same_bits(arr.download(zeros_in(layout, a)), a)
    assert_same_bits(arr.download(zeros_in(layout, tail), origin=(1,) * len(extents)), tail)


def test_three_channels_are_copied_in_pieces_when_memory_is_short(dev):
    a = random_bits((5, 6, 101, 101), "float32", 3)
    source, out = dev.upload(a), dev.zeros(a.shape, a.dtype)
    arr = dev.empty_array(a.shape, a.dtype, "layered_cubemap", 3)
    dev.memory_limit = dev.memory_stats().live_bytes + arr.nbytes // 8
    try:
        arr.copy_from(source)
        arr.download(out)
    finally:
        dev.memory_limit = None
    assert_same_bits(out.download(), a)


@pytest.mark.parametrize("memory", ["pooled", "pinned"])
def test_a_buffer_need_not_be_aligned_to_whole_texels(dev, memory):
    a = random_bits((5, 7), "float32", 4)
    source, out = (dev.zeros(a.size + 1, a.dtype, memory)[1:].reshape(a.shape) for _ in range(2))
    source.copy_from(a)
    dev.array(source, channels=4).download(out)
    assert_same_bits(out.download(), a)


def test_an_array_converts_a_host_array_of_any_kind(dev):
    a = np.arange(2 * 6 * 3 * 3 * 3).reshape(2, 6, 3, 3, 3)
    arr = dev.array(a.tolist(), "layered_cubemap", np.int64(3), dtype="float16")
    assert_same_bits(arr.download(), a.astype("float16"))


def test_an_array_describes_itself_and_is_tracked_with_its_padding(dev):
    arr = dev.empty_array((2, 5, 7, 3), "uint16", "layered", 3, True, label="frames")
    assert (arr.shape, arr.kind, arr.channels, arr.writable) == ((2, 5, 7, 3), "layered", 3, True)
    entry = dev.allocations()[-1]
    assert (entry.nbytes, entry.kind, entry.label) == (2 * 5 * 7 * 4 * 2, "array", "frames")
    assert arr.nbytes == entry.nbytes
    assert "test_array.py:" in entry.site


def test_only_a_writable_1d_array_is_held_to_the_surfaces_smaller_limit(dev):
    width = dev.get_property("max_surface_1d") + 1
    assert dev.empty_array(width, "uint8").shape == (width,)
    with pytest.raises(gs.ArgumentError, match=f"writable plain 1D array is {width - 1}"):
        dev.empty_array(width, "uint8", writable=True)


def test_every_limit_of_images_is_known_and_the_cpus_are_an_h100s(dev):
    limits, on_cpu = (
        {key: n for key, n in each.properties.items() if "texture" in key or "surface" in key}
        for each in (dev, gs.device("cpu"))
    )
    assert limits.keys() == on_cpu.keys()
    assert min(limits.values()) > 0
    if dev.compute_capability == (9, 0):
        assert limits == on_cpu


def test_a_region_with_too_few_axes_is_not_told_to_be_the_whole_array(dev):
    arr, layer = dev.empty_array((2, 3, 4), "float32", "layered"), np.zeros((3, 4), "float32")
    for copy in (arr.copy_from, arr.download):
        with pytest.raises(gs.ArgumentError, match=r"\(3, 4\), but a region has as many axes"):
            copy(layer, origin=(1, 0, 0))


@pytest.mark.parametrize("last", [1, 2, 4, 5])
def test_a_spare_axis_is_called_channels_only_if_it_could_be(dev, last):
    with pytest.raises(gs.ArgumentError, match="1, 2 or 3 axes") as refusal:
        dev.empty_array((2, 3, 4, last), "float32")
    assert ("channels" in str(refusal.value)) == (last in (2, 4))


def test_an_image_given_as_data_says_what_to_call(dev):
    arr = dev.empty_array(3, "float32", writable=True)
    for given, remedy in [
        (arr, r"call its texture\(\), or download"),
        (arr.texture(), r"a Texture is not data.*array\.download"),
        (arr.surface(), r"a Surface is not data.*array\.download"),
    ]:
        for take in (dev.texture, dev.upload, arr.copy_from, np.asarray):
            with pytest.raises(gs.ArgumentTypeError, match=remedy):
                take(given)
