"""Buffers go to and come from JAX without a copy. JAX's arrays are always dense."""

import gc
import os
import time

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same
from peers import (
    COUNT,
    EMPTY_SHAPE,
    FRESH,
    HOST,
    PROTOCOLS,
    VIEWS,
    SlowStream,
    ViaInterface,
    assert_is_view,
    layout_of,
    ordinal,
    read_only,
)

pytestmark = pytest.mark.gpu


@pytest.fixture(scope="module")
def jax(dev):
    # Otherwise JAX takes three quarters of the GPU's memory.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    with jax.default_device(jax.devices()[ordinal(dev)]):
        yield jax


@pytest.fixture(autouse=True)
def jax_gives_back_what_it_borrowed(jax, dev):
    """JAX calls deleters later, on a thread of its own, so the check for leaks must wait."""
    before = dev.memory_stats().live_count
    yield
    for _ in range(20):
        dev.synchronize()
        if dev.memory_stats().live_count <= before:
            break
        gc.collect()
        time.sleep(0.02)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_jax_array_is_wrapped_where_it_lies(jax, dev, protocol):
    theirs = jax.device_put(HOST).block_until_ready()
    with gs.wrap(protocol(theirs)) as buf:
        assert buf.device is dev
        assert_is_view(buf, "whole", theirs.unsafe_buffer_pointer())


def test_a_result_that_jax_has_only_queued_is_read_when_it_is_ready(jax):
    theirs = jax.device_put(np.zeros(1 << 24, np.int32))
    for _ in range(200):
        theirs = theirs + 1
    assert gs.wrap(theirs)[-3:].download().tolist() == [200] * 3


@pytest.mark.parametrize("view", ["whole", "planes", "transposed"])
def test_jax_takes_a_dense_view_where_it_lies(jax, dev, view):
    buf = dev.upload(HOST)
    theirs = jax.dlpack.from_dlpack(VIEWS[view](buf))
    assert (theirs.unsafe_buffer_pointer(), theirs.shape) == layout_of(view, buf.ptr)[:2]
    assert_same(np.asarray(theirs), VIEWS[view](HOST))


def test_jax_takes_a_buffer_through_the_interface(jax, dev):
    buf = dev.upload(HOST)
    dev.synchronize()  # by this protocol, JAX does not wait for a default stream
    assert_same(np.asarray(jax.numpy.asarray(buf)), HOST)


def test_a_view_with_gaps_reaches_jax_as_a_copy(jax, dev):
    view = VIEWS["strided"](dev.upload(HOST))
    assert_same(np.asarray(jax.dlpack.from_dlpack(view.copy())), VIEWS["strided"](HOST))


@pytest.mark.parametrize("protocol", [lambda a: a, ViaInterface], ids=["itself", "interface"])
def test_a_jax_array_gives_a_read_only_buffer(jax, protocol):
    theirs = jax.device_put(HOST).block_until_ready()
    buf = gs.wrap(protocol(theirs))
    assert buf.readonly
    with pytest.raises(ValueError, match="read-only"):
        buf.fill(0)
    assert_same(np.asarray(theirs), HOST)


def test_a_read_only_buffer_is_refused_to_jax_which_asks_for_the_old_capsule(jax, dev):
    with pytest.raises(BufferError, match="read-only"):
        jax.dlpack.from_dlpack(read_only(dev.upload(HOST)))


def test_an_empty_jax_array_is_wrapped(jax, dev):
    empty = np.empty(EMPTY_SHAPE, "float32")
    buf = gs.wrap(jax.device_put(empty))
    assert (buf.device, buf.ptr) == (dev, 0)
    assert_same(buf.download(), empty)


def test_jax_takes_an_empty_buffer(jax, dev):
    theirs = jax.dlpack.from_dlpack(dev.empty(EMPTY_SHAPE, "float32"))
    assert (theirs.shape, theirs.dtype) == (EMPTY_SHAPE, np.float32)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_buffer_outlives_the_jax_array_that_it_wraps(jax, protocol):
    buf = gs.wrap(protocol(jax.device_put(HOST).block_until_ready()))
    gc.collect()
    others = jax.block_until_ready([jax.device_put(np.zeros_like(HOST)) for _ in range(8)])
    assert buf.ptr not in [each.unsafe_buffer_pointer() for each in others]
    assert_same(buf.download(), HOST)


def test_a_jax_array_outlives_the_buffer_that_it_took(jax, dev):
    with dev.upload(HOST, label="lent to JAX") as buf:
        theirs = jax.dlpack.from_dlpack(buf)
    dev.zeros(HOST.shape, HOST.dtype).close()
    assert "lent to JAX" in dev.memory_report()
    assert_same(np.asarray(theirs), HOST)


def test_jax_reads_a_buffer_after_its_stream(jax, dev):
    buf = dev.empty(COUNT, "int32")
    with SlowStream(dev) as slow:
        assert slow.race_buffer(buf, lambda: np.asarray(jax.dlpack.from_dlpack(buf))) == {FRESH}
