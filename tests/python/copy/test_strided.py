"""Random views, copies and fills do what NumPy's do, and touch nothing else."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices

from arrays import ARRAY_DTYPES, DTYPES, assert_same, random

dtypes = st.sampled_from(DTYPES)
shapes = array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=5)
volume_shapes = array_shapes(min_dims=1, max_dims=3, max_side=9)


@st.composite
def windows(draw, shape, side=None):
    """Gives a parent's shape, and a function that cuts a view of `shape` from such a parent."""
    order = draw(st.permutations(range(len(shape))))
    parent, key = [], []
    for extent in (shape[axis] for axis in order):
        step, start = draw(st.sampled_from([1, 1, 2, 3])), draw(st.integers(0, 2))
        parent.append(side or start + extent * step + draw(st.integers(0, 1)))
        key.append(slice(start, start + extent * step, step))
    flips = [slice(None, None, draw(st.sampled_from([1, -1]))) for _ in shape]
    back = np.argsort(order).tolist()
    return tuple(parent), lambda a: a[(*key, ...)][(*flips, ...)].transpose(back)


def in_either_byte_order(data, a):
    return a.astype(a.dtype.newbyteorder()) if data.draw(st.booleans()) else a


@settings(max_examples=200)
@given(st.data(), shapes, dtypes)
def test_indexing_twice_selects_what_numpy_selects(dev, data, shape, dtype):
    a = random(shape, dtype)
    buf = dev.upload(a)
    for _ in range(2):
        key = data.draw(basic_indices(a.shape, allow_newaxis=True, max_dims=7))
        a, buf = np.asarray(a[key]), buf[key]
        assert buf.contiguous == a.flags.c_contiguous
        assert_same(buf.download(), a)


@settings(max_examples=300)
@given(st.data(), shapes, dtypes, st.sampled_from(["upload", "download", "device"]))
def test_a_strided_copy_changes_what_numpy_would_change(dev, data, shape, dtype, direction):
    source_shape, source_view = data.draw(windows(shape))
    target_shape, target_view = data.draw(windows(shape))
    source, expected = random(source_shape, dtype, 1), random(target_shape, dtype, 2)
    if direction == "download":
        got = in_either_byte_order(data, expected.copy())
        source_view(dev.upload(source)).download(target_view(got))
    else:
        given = dev.upload(source) if direction == "device" else in_either_byte_order(data, source)
        target = dev.upload(expected)
        target_view(target).copy_from(source_view(given))
        got = target.download()
    target_view(expected)[...] = source_view(source)
    assert_same(got, expected)


@given(st.data(), array_shapes(max_dims=3, max_side=5), dtypes)
def test_an_overlapping_copy_reads_the_old_values(dev, data, shape, dtype):
    parent, source_view = data.draw(windows(shape, side=17))
    _, target_view = data.draw(windows(shape, side=17))
    a = random(parent, dtype)
    buf = dev.upload(a)
    target_view(buf).copy_from(source_view(buf))
    target_view(a)[...] = source_view(a).copy()
    assert_same(buf.download(), a)


@given(st.data(), shapes, dtypes)
def test_a_strided_fill_changes_what_numpy_would_change(dev, data, shape, dtype):
    parent, view = data.draw(windows(shape))
    a, value = random(parent, dtype), random((), dtype, 1)[()]
    buf = dev.upload(a)
    view(buf).fill(value)
    view(a)[...] = value
    assert_same(buf.download(), a)


@settings(max_examples=150)
@given(st.data(), volume_shapes, st.sampled_from(ARRAY_DTYPES), st.booleans())
def test_a_region_of_an_array_is_written_and_read_through_any_view(dev, data, shape, dtype, host):
    origin = [data.draw(st.integers(0, 3)) for _ in shape]
    region = tuple(slice(at, at + n) for at, n in zip(origin, shape, strict=True))
    parent, view = data.draw(windows(shape))
    a, source = random([n + 3 for n in shape], dtype), random(parent, dtype, 1)
    arr = dev.array(a)
    arr.copy_from(view(source if host else dev.upload(source)), origin=origin)
    a[region] = view(source)
    assert_same(arr.download(), a)

    expected = random(parent, dtype, 2)
    out = expected.copy() if host else dev.upload(expected)
    arr.download(view(out), origin=origin)
    view(expected)[...] = a[region]
    assert_same(out if host else out.download(), expected)
