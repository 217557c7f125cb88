"""Buffers go to and come from PyTorch without a copy, and in stream order."""

import gc

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same
from peers import (
    COUNT,
    EMPTY_SHAPE,
    FORWARD_VIEWS,
    FRESH,
    HOST,
    PROTOCOLS,
    STALE,
    SlowStream,
    ViaDLPack,
    assert_is_view,
    layout_of,
    ordinal,
    read_only,
)

pytestmark = pytest.mark.gpu

# PyTorch has no negative strides, and its T is for two axes.
TENSOR_VIEWS = {**FORWARD_VIEWS, "transposed": lambda tensor: tensor.permute(2, 1, 0)}
WAIT_OR_CONTROL = [
    pytest.param({}, FRESH, id="waits"),
    pytest.param({"stream": -1}, STALE, id="control"),
]


@pytest.fixture(scope="module")
def torch(dev):
    torch = pytest.importorskip("torch", minversion="2.11")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    torch.cuda.set_device(ordinal(dev))
    return torch


@pytest.fixture(params=["dlpack", "interface"])
def to_torch(torch, dev, request):
    if request.param == "dlpack":
        return torch.from_dlpack
    return lambda buf: torch.as_tensor(buf, device=dev.id)


@pytest.mark.parametrize("view", FORWARD_VIEWS)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_tensors_view_is_wrapped_where_it_lies(torch, dev, protocol, view):
    theirs = torch.tensor(HOST, device=dev.id)
    with gs.wrap(protocol(TENSOR_VIEWS[view](theirs))) as buf:
        assert buf.device is dev
        assert_is_view(buf, view, theirs.data_ptr())


@pytest.mark.parametrize("view", FORWARD_VIEWS)
def test_pytorch_takes_a_view_where_it_lies(dev, to_torch, view):
    buf = dev.upload(HOST)
    theirs = to_torch(FORWARD_VIEWS[view](buf))
    strides = tuple(step * HOST.itemsize for step in theirs.stride())
    assert (theirs.data_ptr(), tuple(theirs.shape), strides) == layout_of(view, buf.ptr)
    assert_same(theirs.cpu().numpy(), FORWARD_VIEWS[view](HOST))


def test_each_side_sees_what_the_other_writes(dev, to_torch):
    buf = dev.zeros(4, "float32")
    theirs = to_torch(buf)
    theirs[:2].fill_(5)
    gs.wrap(theirs)[3:].fill(7)
    assert buf.download().tolist() == theirs.tolist() == [5, 5, 0, 7]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_empty_tensor_is_wrapped(torch, dev, protocol):
    buf = gs.wrap(protocol(torch.empty(EMPTY_SHAPE, device=dev.id)))
    assert (buf.device, buf.ptr) == (dev, 0)
    assert_same(buf.download(), np.empty(EMPTY_SHAPE, "float32"))


def test_pytorch_takes_an_empty_buffer(dev, to_torch):
    theirs = to_torch(dev.empty(EMPTY_SHAPE, "float32"))
    assert (theirs.is_cuda, tuple(theirs.shape)) == (True, EMPTY_SHAPE)


def test_pytorch_reads_a_read_only_buffer_through_dlpack(torch, dev):
    buf = read_only(dev.upload(HOST))
    theirs = torch.from_dlpack(buf)
    assert theirs.data_ptr() == buf.ptr
    assert_same(theirs.cpu().numpy(), HOST)


@pytest.mark.parametrize("pinned", [False, True], ids=["pageable", "pinned"])
def test_a_host_tensor_is_wrapped_where_it_lies(torch, pinned):
    theirs = torch.tensor(HOST).pin_memory() if pinned else torch.tensor(HOST)
    assert_is_view(gs.wrap(theirs), "whole", theirs.data_ptr())


def test_pytorch_takes_a_buffer_of_the_cpu(torch):
    buf = gs.device("cpu").upload(HOST)
    theirs = torch.from_dlpack(buf)
    assert (theirs.is_cuda, theirs.data_ptr()) == (False, buf.ptr)
    assert_same(theirs.numpy(), HOST)


def test_a_tensor_that_requires_grad_gives_a_read_only_buffer(torch, dev):
    theirs = torch.tensor(HOST, device=dev.id, requires_grad=True)
    buf = gs.wrap(theirs)
    assert buf.readonly
    assert_is_view(buf, "whole", theirs.data_ptr())


def test_a_tensor_that_is_only_flagged_as_conjugated_is_refused(torch, dev):
    with pytest.raises(BufferError, match="resolve_conj"):
        gs.wrap(torch.tensor([1j], device=dev.id).conj())


def test_a_bfloat16_tensor_is_refused_and_stays_usable(torch, dev):
    theirs = torch.ones(3, dtype=torch.bfloat16, device=dev.id)
    with pytest.raises(gs.Error, match="bfloat"):
        gs.wrap(theirs)
    assert theirs.tolist() == [1, 1, 1]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_buffer_holds_a_tensors_memory_until_its_last_view_goes(torch, dev, protocol):
    gc.collect()
    dev.synchronize()
    before = torch.cuda.memory_allocated()
    view = gs.wrap(protocol(torch.tensor(HOST, device=dev.id)))[1:]
    dev.synchronize()
    assert torch.cuda.memory_allocated() >= before + HOST.nbytes
    assert_same(view.download(), HOST[1:])
    del view
    dev.synchronize()
    assert torch.cuda.memory_allocated() == before


def test_a_tensor_holds_a_buffers_memory_until_it_goes(dev, to_torch):
    theirs = to_torch(dev.upload(HOST, label="lent to PyTorch"))
    dev.zeros(HOST.shape, HOST.dtype).close()
    assert "lent to PyTorch" in dev.memory_report()
    assert_same(theirs.cpu().numpy(), HOST)
    del theirs
    dev.synchronize()
    assert "lent to PyTorch" not in dev.memory_report()


@pytest.mark.parametrize(("forced", "expected"), WAIT_OR_CONTROL)
def test_a_wrapped_tensor_is_read_after_pytorchs_stream(torch, dev, forced, expected):
    theirs = torch.empty(COUNT, dtype=torch.int32, device=dev.id)

    def read():
        return gs.wrap(ViaDLPack(theirs, **forced)).download()

    with SlowStream(dev) as slow, torch.cuda.stream(torch.cuda.ExternalStream(slow.theirs.ptr)):
        assert slow.race(theirs.fill_, read, held=expected == STALE) == {expected}


@pytest.mark.parametrize(("forced", "expected"), WAIT_OR_CONTROL)
def test_pytorch_reads_a_buffer_after_its_stream(torch, dev, forced, expected):
    buf = dev.empty(COUNT, "int32")

    def read():
        return torch.from_dlpack(ViaDLPack(buf, **forced)).cpu()

    with SlowStream(dev) as slow:
        assert slow.race_buffer(buf, read, held=expected == STALE) == {expected}


def test_a_stream_of_pytorch_is_adopted_and_takes_work(torch, dev):
    theirs = torch.cuda.Stream()
    with dev.adopt_stream(theirs) as ours, dev.upload(HOST, stream=theirs) as buf:
        assert ours.ptr == theirs.cuda_stream
        assert_same(buf.download(stream=ours), HOST)
