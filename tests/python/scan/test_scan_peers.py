"""CuPy's and PyTorch's arrays are summed where they are."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same, random
from peers import import_cupy

pytestmark = pytest.mark.gpu


@pytest.fixture(params=["cupy", "torch"])
def peer(dev, request):
    """Gives the library's ways to the GPU and back."""
    if request.param == "cupy":
        cupy = import_cupy(dev)
        return cupy.asarray, cupy.asnumpy
    torch = pytest.importorskip("torch", minversion="2.11")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return lambda a: torch.as_tensor(a, device=dev.id), lambda tensor: tensor.cpu().numpy()


@pytest.mark.parametrize("step", [1, 3])
def test_their_array_takes_its_running_sums_and_differences_in_place(peer, step):
    upload, download = peer
    a = random(100_003, "int32")
    theirs, expected = upload(a), a.copy()
    view = theirs[::step]
    expected[::step] = np.cumsum(a[::step], dtype=a.dtype)
    assert gs.cumsum(view, out=view) is view
    assert_same(download(theirs), expected)
    gs.adjacent_difference(view, out=view)
    assert_same(download(theirs), a)


def test_their_array_is_reduced_to_a_buffer_or_into_an_array_of_theirs(peer):
    upload, download = peer
    a = random((301, 17), "int32")
    theirs, out = upload(a), upload(np.zeros(1, "int64"))
    assert gs.max(theirs.T).item() == a.max()
    gs.sum(theirs, out=out)
    assert download(out)[0] == a.sum()
