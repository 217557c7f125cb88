"""Aligned and registered host memory, bare pointers, and the pool's limit."""

import gc
import weakref

import numpy as np
import pytest

import gpushim as gs
from arrays import LAYOUTS, WRITABLE_LAYOUTS, assert_same, in_layout, random

A = random((3, 5, 7))
ALIGNMENTS = [1, 3, 1056, 4096, np.int32(1 << 16)]
# CUDA cannot lock every mapped file.
LOCKABLE = [layout for layout in LAYOUTS if layout != "memory-mapped"]


@pytest.mark.parametrize("alignment", ALIGNMENTS)
@pytest.mark.parametrize("memory", ["pooled", "plain", "pinned"])
def test_a_buffer_has_the_alignment_that_was_asked_for(dev, memory, alignment):
    options = {"memory": memory, "alignment": alignment}
    made = dev.empty(5, **options), dev.zeros(5, **options), dev.upload(A, **options)
    assert [buf.ptr % int(alignment) for buf in made] == [0, 0, 0]
    assert_same(made[2].download(), A)


@pytest.mark.parametrize("alignment", ALIGNMENTS)
@pytest.mark.parametrize("shape", [(3, 5), (), (0, 2)])
def test_an_aligned_array_is_an_ordinary_writable_one(shape, alignment):
    a = gs.empty_aligned(shape, ">i2", alignment)
    a[...] = 7
    assert (a.shape, a.dtype.str, a.ctypes.data % int(alignment)) == (shape, ">i2", 0)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_realign_keeps_values_type_and_order(layout):
    a = in_layout(layout, A)
    aligned = gs.realign(a, 1056 * 1021)
    assert aligned.ctypes.data % (1056 * 1021) == 0
    assert aligned.dtype == a.dtype
    assert aligned.flags["F" if layout == "fortran" else "C"]
    assert_same(aligned, a)
    assert gs.realign(aligned, 1056) is aligned


@pytest.mark.parametrize(
    ("alignment", "builtin"),
    [(0, ValueError), (-8, ValueError), (8.5, TypeError), ([8], TypeError)],
)
def test_an_alignment_must_be_a_positive_integer(dev, alignment, builtin):
    for call in (
        lambda: dev.empty(1, alignment=alignment),
        lambda: gs.empty_aligned(1, "f4", alignment),
        lambda: gs.realign(A, alignment),
    ):
        with pytest.raises(builtin, match="alignment"):
            call()


@pytest.mark.parametrize("layout", LOCKABLE)
def test_a_registered_array_is_read_and_written_in_place(dev, layout):
    a = in_layout(layout, A)
    with dev.register(a) as buf:
        assert (buf.ptr, buf.strides, buf.memory) == (a.ctypes.data, a.strides, "registered")
        assert buf.readonly == (layout not in WRITABLE_LAYOUTS)
        assert_same(dev.upload(buf).download(), a)
        assert_same(np.asarray(buf), a)
        assert not buf.copy().readonly
        if not buf.readonly:
            buf[1].fill(3)
            dev.synchronize()
            assert_same(a, np.stack([A[0], np.full_like(A[1], 3), A[2]]))


def test_an_array_can_be_registered_again_and_beside_another_in_its_page(dev):
    a = np.zeros(64, "int32")
    for value in (1, 2):
        with dev.register(a[:32]) as low, dev.register(a[32:]) as high:
            low.fill(value)
            high.fill(-value)
        dev.synchronize()
        assert a.tolist() == [value] * 32 + [-value] * 32


@pytest.mark.parametrize("how", ["register", "wrap", "from_pointer"])
def test_an_owner_lives_as_long_as_the_last_view(dev, how):
    a = A.copy()
    alive = weakref.ref(a)
    if how == "from_pointer":
        buf = gs.device("cpu").from_pointer(a.ctypes.data, a.shape, a.dtype, owner=a)
    else:
        buf = dev.register(a) if how == "register" else gs.wrap(a)
    view = buf[1:]
    del a, buf
    gc.collect()
    assert alive() is not None
    assert_same(view.download(), A[1:])
    view.close()
    dev.synchronize()
    assert alive() is None


def test_a_refused_import_does_not_hold_its_owner(dev):
    owner = A.copy()
    alive = weakref.ref(owner)
    with pytest.raises(gs.ArgumentError):
        dev.from_pointer(0, 3, "f4", owner=owner)
    del owner
    gc.collect()
    assert alive() is None


def test_a_pointer_takes_strides_and_stays_read_only_in_its_views(dev):
    buf = dev.upload(A)
    view = buf[::-1, 2].T
    frozen = dev.from_pointer(view.ptr, view.shape, "f4", view.strides, True, buf)
    assert_same(frozen.download(), A[::-1, 2].T)
    with pytest.raises(gs.ArgumentError, match="read-only"):
        frozen[1:].T.fill(0)
    assert dev.from_pointer(0, (0, 3), "f4").download().shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "builtin", "pattern"),
    [
        (lambda dev: dev.register([1.0]), TypeError, "not list"),
        (lambda dev: dev.register(np.ma.array(A)), TypeError, "masked"),
        (lambda dev: dev.from_pointer(-8, 1, "f4"), ValueError, "-8"),
        (lambda dev: dev.from_pointer(8.0, 1, "f4"), TypeError, "float"),
        (lambda dev: dev.from_pointer(0, (0, 2), "f4", (4,)), ValueError, "strides"),
        (lambda dev: dev.empty(1, memory="imported"), ValueError, "'pinned', not"),
        (lambda dev: setattr(dev, "memory_limit", 1.5), TypeError, "memory_limit"),
        (lambda dev: setattr(dev, "memory_limit", -1), ValueError, "-1"),
    ],
)
def test_bad_memory_arguments_are_refused_by_name(dev, call, builtin, pattern):
    with pytest.raises(builtin, match=pattern) as caught:
        call(dev)
    assert isinstance(caught.value, gs.Error)


def test_a_limit_refuses_the_first_byte_past_it_until_it_is_lifted(dev):
    assert dev.memory_limit is None
    dev.memory_limit = limit = dev.memory_stats().live_bytes + 1000
    try:
        assert dev.memory_limit == limit
        with dev.empty(1000, "u1"), pytest.raises(MemoryError, match="limit"):
            dev.empty(1, "u1")
    finally:
        dev.memory_limit = None
    assert dev.empty(1001, "u1").nbytes == 1001


def test_trimming_shrinks_the_pool_and_spares_live_buffers(dev):
    buf = dev.upload(A)
    dev.empty(128 << 20, "u1").close()
    dev.trim()
    assert dev.memory_stats().pooled_bytes < 128 << 20
    assert_same(buf.download(), A)


def test_one_line_that_allocates_with_changing_options_gets_each_of_them(dev):
    options = [(dtype, label) for dtype in ("u1", "f8") for label in ("a", "b")] * 2
    made = [dev.empty(3, dtype, label=label) for dtype, label in options]
    listed = dev.allocations()[-len(made) :]
    expected = [(3 * np.dtype(dtype).itemsize, label) for dtype, label in options]
    assert [(each.nbytes, each.label) for each in listed] == expected
