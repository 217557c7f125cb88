"""The quickest ways between NumPy and the GPU that a user of the peers can write in a few lines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig import import_torch

NAME = "PyTorch, through pinned memory"


def pin(host: NDArray[Any], dtype: Any) -> Any:
    """PyTorch gathers and converts on all cores, and keeps pinned memory for the next call."""
    torch = import_torch()
    pinned = torch.empty(host.shape, dtype=getattr(torch, np.dtype(dtype).name), pin_memory=True)
    return pinned.copy_(torch.from_numpy(host))


def upload(host: NDArray[Any], dtype: Any) -> Any:
    return pin(host, dtype).to("cuda", non_blocking=True)


def download(tensor: Any) -> Any:
    """Gives a tensor in pinned memory, which NumPy can take as it is."""
    pinned = import_torch().empty(tensor.shape, dtype=tensor.dtype, pin_memory=True)
    return pinned.copy_(tensor)
