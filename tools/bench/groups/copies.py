"""Copies between NumPy's arrays and the GPU."""

from functools import partial
from typing import Any

import numpy as np

import staging
from harness import Call, Contender, Row, compare
from racing import CUBE, SMALL, UNEVEN, Data, each, race, with_torch
from results import Comparison, Target
from rig import compare_in_c, find_gpu, import_cupy, import_peer, import_torch

CASES = [CUBE, Data(UNEVEN.shape, "int16"), SMALL]
DOUBLES = Data((400, 420, 440), "float64")


def race_copies(data: Data, runs: dict[str, Call], expected: Any) -> Comparison:
    return race(data.name, runs, partial(np.array_equal, expected), batch=1)


def upload(data: Data, index: Any = ..., dtype: str | None = None) -> Comparison:
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()[index]
    wanted = dtype or data.dtype

    def with_pytorch() -> Any:
        torch = import_torch()
        return torch.from_numpy(host).to("cuda").to(getattr(torch, wanted))

    runs: dict[str, Call] = {
        "gpushim": partial(gpu.upload, host, dtype),
        "CuPy": partial(cupy.asarray, host, dtype),
        "PyTorch": with_pytorch,
        staging.NAME: partial(staging.upload, host, wanted),
    }
    return race_copies(data, runs, host.astype(wanted, copy=False))


def upload_pinned(data: Data) -> Comparison:
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()
    ours, theirs = gpu.empty(*data, memory="pinned"), import_peer("cupyx").empty_pinned(*data)
    ours.copy_from(host)
    theirs[...] = host
    our_out, their_out = gpu.zeros(*data), cupy.zeros(*data)
    return compare(
        Contender(
            "gpushim",
            lambda: our_out.copy_from(ours),
            gpu.synchronize,
            lambda _: our_out.download(),
        ),
        Contender(
            "CuPy", lambda: their_out.set(theirs), gpu.synchronize, lambda _: their_out.get()
        ),
        is_right=partial(np.array_equal, host),
        case=data.name,
    )


def upload_to_array(data: Data) -> Comparison:
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()
    channel = cupy.cuda.texture.ChannelFormatDescriptor(
        32, 0, 0, 0, cupy.cuda.runtime.cudaChannelFormatKindFloat
    )

    def peer(name: str, source: Call) -> Contender:
        array = cupy.cuda.texture.CUDAarray(channel, *reversed(data.shape))

        def fetch(_: None) -> Any:
            result = np.zeros_like(host)
            array.copy_to(result)
            return result

        return Contender(name, lambda: array.copy_from(source()), gpu.synchronize, fetch)

    with gpu.empty_array(*data) as ours:
        return compare(
            Contender(
                "gpushim", lambda: ours.copy_from(host), gpu.synchronize, lambda _: ours.download()
            ),
            peer("CuPy", lambda: host),
            peer("CuPy, through pinned memory", lambda: staging.pin(host, host.dtype).numpy()),
            is_right=partial(np.array_equal, host),
            case=data.name,
        )


def download_to_new(data: Data) -> Comparison:
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()
    theirs = cupy.asarray(host)
    runs: dict[str, Call] = {
        "gpushim": gpu.upload(host).download,
        "CuPy": theirs.get,
        "PyTorch": with_torch(lambda _, tensor: tensor.cpu(), theirs),
        "PyTorch, to pinned memory": with_torch(lambda _, tensor: staging.download(tensor), theirs),
    }
    return race_copies(data, runs, host)


def download_to_existing(data: Data) -> Comparison:
    gpu, cupy, host = find_gpu(), import_cupy(), data.make()
    theirs = cupy.asarray(host)
    # One target each, so that none passes the check on another's result.
    outs = [np.zeros_like(host) for _ in range(3)]
    runs: dict[str, Call] = {
        "gpushim": partial(gpu.upload(host).download, out=outs[0]),
        "CuPy": partial(theirs.get, out=outs[1]),
        staging.NAME: with_torch(
            lambda torch, tensor: torch.from_numpy(outs[2]).copy_(staging.download(tensor)), theirs
        ),
    }
    return race_copies(data, runs, host)


def row(work: str, measure: Any, factor: float, case: Data = CUBE) -> Row:
    return Row(
        work, measure, [Target(factor, peer="CuPy", case=case.name)], "uploads and downloads"
    )


ROWS = [
    row("upload a NumPy array", each(upload, CASES), 5),
    row("upload the view `a[:, 8:-8, 8:-8]`", each(upload, CASES, np.s_[:, 8:-8, 8:-8]), 8),
    row(
        "upload float64 as float32",
        each(upload, [DOUBLES, Data(SMALL.shape, "float64")], ..., "float32"),
        4,
        DOUBLES,
    ),
    row("upload to a texture's 3D array", each(upload_to_array, [CUBE, UNEVEN, SMALL]), 5),
    Row("upload from pinned memory", each(upload_pinned, CASES), topic="uploads and downloads"),
    row("download into an existing array", each(download_to_existing, CASES), 2.5),
    row("download into a new array", each(download_to_new, CASES), 5),
    Row(
        "copies of 4 KiB to 16 MiB, from C",
        partial(compare_in_c, "small_copies"),
        [Target(1.1, "time")],
        "uploads and downloads",
    ),
]
