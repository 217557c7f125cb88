"""A NumPy volume goes to the GPU, is rotated through a 3D texture, and comes back."""

import sys
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

import gpushim as gs
from harness import Comparison, Contender, Row, Target, WrongResult, compare, interleave
from rig import compare_in_c, find_gpu, find_ordinal, import_cupy, read_output

Volume = NDArray[np.float32]

SIDE = 512
SHAPE = (SIDE, SIDE, SIDE)
MATRIX = Rotation.from_euler("xyz", (20, 30, 10), degrees=True).as_matrix()
CENTRE = np.full(3, (SIDE - 1) / 2)
OFFSET = CENTRE - MATRIX @ CENTRE

# The hardware's weights move in steps of 1/256 on each of three axes, and the data spans 0 to 1.
FILTER_TOLERANCE = 3 / 256

# Both scripts turn 0, 1, 2... into 1, 2, 3..., CuPy's with its cheapest kind of kernel.
# The monotonic clock is the same in every process, so the parent can subtract its own reading.
FIRST_RESULT_SCRIPT = """
import time, numpy
a = numpy.arange(1024, dtype="float32")
{work}
print(time.monotonic(), (result[:-1] == a[1:]).all())
"""
FIRST_RESULT_WORK = {
    "gpushim": "import gpushim\n"
    "result = gpushim.device('cuda:{ordinal}').texture(a).resample([[1.0]], 1.0).download()",
    "CuPy": "import cupy\ncupy.cuda.Device({ordinal}).use()\nresult = (cupy.asarray(a) + 1).get()",
}


@cache
def make_volume() -> Volume:
    return np.random.default_rng(0).random(SHAPE, dtype=np.float32)


def ours(run: Callable[[], Any], **options: Any) -> Contender:
    return Contender("gpushim", run, find_gpu().synchronize, **options)


def peer(name: str, run: Callable[[], Any], **options: Any) -> Contender:
    return Contender(name, run, import_cupy().cuda.Device().synchronize, **options)


def compare_copies(expected: Volume, *contenders: Contender) -> Comparison:
    return compare(*contenders, is_right=partial(np.array_equal, expected), nbytes=expected.nbytes)


def is_rotated(result: Volume) -> bool:
    """Compares random voxels with SciPy's, since all of them would take longer than the group."""
    indices = np.random.default_rng(1).integers(SIDE, size=(3, 100_000))
    points = MATRIX @ indices + OFFSET[:, None]
    expected = ndimage.map_coordinates(make_volume(), points, order=1)
    # Just past the outermost texel centres a texture fades to zero, where SciPy's "constant" jumps.
    beyond = np.abs(points - CENTRE[:, None]).max(axis=0) - CENTRE[0]
    comparable = (beyond < -0.01) | (beyond > 1)
    error = np.abs(result[tuple(indices)] - expected)[comparable]
    return bool(error.max() <= FILTER_TOLERANCE)


def cupy_rotations() -> dict[str, Callable[..., Any]]:
    """Gives CuPy's two linear rotations, with their matrix already on the device."""
    cupy = import_cupy()
    from cupyx.scipy.ndimage import affine_transform

    homogeneous = np.eye(4, dtype=np.float32)
    homogeneous[:3, :3], homogeneous[:3, 3] = MATRIX, OFFSET
    rotate = partial(affine_transform, matrix=cupy.asarray(homogeneous), order=1)
    return {"CuPy": rotate, "CuPy, texture_memory": partial(rotate, texture_memory=True)}


def upload_to_buffer(index: tuple[slice, ...] = ()) -> Comparison:
    gpu, cupy, source = find_gpu(), import_cupy(), make_volume()[index]
    return compare_copies(
        source,
        ours(lambda: gpu.upload(source), fetch=gs.Buffer.download),
        peer("CuPy", lambda: cupy.asarray(source), fetch=cupy.asnumpy),
    )


def upload_converted() -> Comparison:
    gpu, cupy, source = find_gpu(), import_cupy(), np.random.default_rng(0).random((400, 420, 440))
    return compare_copies(
        source.astype(np.float32),
        ours(lambda: gpu.upload(source, np.float32), fetch=gs.Buffer.download),
        peer("CuPy", lambda: cupy.asarray(source, np.float32), fetch=cupy.asnumpy),
    )


def upload_to_array() -> Comparison:
    gpu, cupy, volume = find_gpu(), import_cupy(), make_volume()
    channel = cupy.cuda.texture.ChannelFormatDescriptor(
        32, 0, 0, 0, cupy.cuda.runtime.cudaChannelFormatKindFloat
    )
    theirs = cupy.cuda.texture.CUDAarray(channel, *reversed(SHAPE))

    def fetch_theirs(_: None) -> Volume:
        host = np.zeros(SHAPE, np.float32)
        theirs.copy_to(host)
        return host

    with gpu.empty_array(SHAPE, np.float32) as array:
        return compare_copies(
            volume,
            ours(lambda: array.copy_from(volume), fetch=lambda _: array.download()),
            peer("CuPy", lambda: theirs.copy_from(volume), fetch=fetch_theirs),
        )


def download(into_existing: bool) -> Comparison:
    gpu, cupy, volume = find_gpu(), import_cupy(), make_volume()
    theirs = cupy.asarray(volume)
    # One target each, so that neither passes the check on the other's result.
    our_out, their_out = (np.zeros_like(volume) if into_existing else None for _ in range(2))
    with gpu.upload(volume) as buffer:
        return compare_copies(
            volume,
            ours(lambda: buffer.download(out=our_out)),
            peer("CuPy", lambda: theirs.get(out=their_out)),
        )


def rotate_on_device() -> Comparison:
    gpu, cupy, volume = find_gpu(), import_cupy(), make_volume()
    theirs = cupy.asarray(volume)
    peers = [
        peer(name, partial(rotate, theirs, output=cupy.zeros_like(theirs)), fetch=cupy.asnumpy)
        for name, rotate in cupy_rotations().items()
    ]
    with (
        gpu.texture(volume, filter="linear", address="border") as texture,
        gpu.zeros(SHAPE, np.float32) as out,
    ):
        resample = ours(lambda: texture.resample(MATRIX, OFFSET, out=out), fetch=gs.Buffer.download)
        return compare(resample, *peers, is_right=is_rotated, batch=10)


def rotate_from_host() -> Comparison:
    gpu, cupy, volume = find_gpu(), import_cupy(), make_volume()

    def with_gpushim() -> Any:
        with (
            gpu.texture(volume, filter="linear", address="border") as texture,
            texture.resample(MATRIX, OFFSET) as rotated,
        ):
            return rotated.download()

    def with_cupy(rotate: Callable[..., Any]) -> Any:
        return rotate(cupy.asarray(volume)).get()

    peers = [peer(name, partial(with_cupy, rotate)) for name, rotate in cupy_rotations().items()]
    return compare(ours(with_gpushim), *peers, is_right=is_rotated)


def time_first_result(name: str) -> float:
    script = FIRST_RESULT_SCRIPT.format(work=FIRST_RESULT_WORK[name].format(ordinal=find_ordinal()))
    start = time.monotonic()
    finish, is_right = read_output(sys.executable, "-c", script).split()
    if is_right != "True":
        raise WrongResult(f"{name} gave a wrong result")
    return float(finish) - start


def start_process() -> Comparison:
    import_cupy()
    # The warm-up fills CuPy's kernel cache on disk.
    samplers = {name: partial(time_first_result, name) for name in FIRST_RESULT_WORK}
    our_timing, their_timing = interleave(samplers, rounds=3)
    return Comparison(our_timing, [their_timing])


ROWS = [
    Row(f"upload {SIDE}³ float32 to a buffer", Target(5), upload_to_buffer),
    Row("upload it to a 3D array", Target(5), upload_to_array),
    Row(
        "upload the view `a[:, 8:-8, 8:-8]`",
        Target(8),
        partial(upload_to_buffer, np.s_[:, 8:-8, 8:-8]),
    ),
    Row("upload 400 by 420 by 440 float64 as float32", Target(4), upload_converted),
    Row("download into an existing array", Target(2.5), partial(download, into_existing=True)),
    Row("download into a new array", Target(5), partial(download, into_existing=False)),
    Row("copies of 4 KiB to 16 MiB", Target(1.1, of="time"), partial(compare_in_c, "small_copies")),
    Row(f"rotate {SIDE}³, linear filter, from a ready texture", Target(2.8), rotate_on_device),
    Row("rotate from NumPy array to NumPy array", Target(6), rotate_from_host),
    Row("new process to first kernel result", Target(0.65, of="time"), start_process),
]
