"""Turns of an array about its centre, their check, and the peers that take more than a call."""

from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from harness import Call
from racing import Shape
from rig import import_cupy, import_torch

Affine = NDArray[np.float64]

OBLIQUE = Rotation.from_euler("xyz", (20, 30, 10), degrees=True).as_matrix()

# The hardware's weights move in steps of 1/256 on each of three axes, and the data spans 0 to 1.
FILTER_TOLERANCE = 3 / 256

TEXTURE_KERNEL = """
extern "C" __global__ void turn(float *out, cudaTextureObject_t volume, int nz, int ny, int nx,
                                float zz, float zy, float zx, float z0,
                                float yz, float yy, float yx, float y0,
                                float xz, float xy, float xx, float x0) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < nx && y < ny && z < nz)
        out[(z * ny + y) * nx + x] = tex3D<float>(volume, xz * z + xy * y + xx * x + x0 + 0.5f,
                                                  yz * z + yy * y + yx * x + y0 + 0.5f,
                                                  zz * z + zy * y + zx * x + z0 + 0.5f);
}
"""


def about_centre(matrix: Any, shape: Shape) -> Affine:
    centre = (np.array(shape) - 1) / 2
    return np.column_stack([matrix, centre - matrix @ centre])


def list_turns(shape: Shape, count: int) -> dict[str, Affine]:
    """Gives `count` random turns, and for a volume the six quarter turns."""
    rng = np.random.default_rng(0)
    if len(shape) == 2:
        angles = rng.uniform(0, 2 * np.pi, count)
        random = [Rotation.from_rotvec((0, 0, angle)).as_matrix()[:2, :2] for angle in angles]
    else:
        random = [Rotation.from_quat(each).as_matrix() for each in rng.normal(size=(count, 4))]
    matrices = {f"random turn {i}": matrix for i, matrix in enumerate(random)}
    for axis, direction in enumerate(np.eye(3) if len(shape) == 3 else []):
        for degrees in (90, -90):
            turn = Rotation.from_rotvec(degrees * direction, degrees=True)
            matrices[f"{degrees}° about axis {axis}"] = np.rint(turn.as_matrix())
    return {name: about_centre(matrix, shape) for name, matrix in matrices.items()}


@cache
def list_checked(shape: Shape) -> NDArray[np.int64]:
    return np.random.default_rng(1).integers(shape, size=(5000, len(shape))).T


def is_turned(spline: NDArray[Any], order: int, affine: Affine, error: float, got: Any) -> bool:
    """Compares the checked points with SciPy's. It leaves out those that rounding could move across
    a tie, and those at the edge, where a texture and PyTorch fade to zero and SciPy jumps."""
    points = affine[:, :-1] @ list_checked(spline.shape) + affine[:, -1:]
    centre = (np.array(spline.shape)[:, None] - 1) / 2
    beyond = (np.abs(points - centre) - centre).max(axis=0)
    clear = (beyond < -0.01) | (beyond > 1)
    if order == 0:
        clear &= (np.abs(points % 1 - 0.5) > 2e-3).all(axis=0)
    exact = ndimage.map_coordinates(spline, points, np.float64, order, prefilter=False)
    return bool(np.abs(got - exact)[clear].max() <= error)


def make_points(affine: Affine, shape: Shape) -> Any:
    """Gives, as a CuPy array, where each element of the result comes from."""
    cupy = import_cupy()
    indices = [cupy.asarray(index) for index in np.indices(shape, sparse=True)]
    lines = [
        sum((factor * index for factor, index in zip(factors, indices, strict=True)), start)
        for *factors, start in affine.tolist()
    ]
    return cupy.stack([line.astype("float32") for line in lines])


def prepare_grid_sample(array: Any, affine: Affine, order: int) -> Call:
    """PyTorch's positions run from -1 to 1, with the last axis first."""
    cupy, torch, shape = import_cupy(), import_torch(), array.shape
    scale = 2 / (np.array(shape)[:, None] - 1)
    scaled = affine * scale
    scaled[:, -1] -= 1
    points = cupy.ascontiguousarray(cupy.moveaxis(make_points(scaled[::-1], shape), 0, -1))
    source, grid = torch.from_dlpack(array)[None, None], torch.from_dlpack(points)[None]
    mode = "bilinear" if order else "nearest"
    sample = partial(torch.nn.functional.grid_sample, source, grid, mode, "zeros", True)
    return lambda: sample()[0, 0]


def make_texture(volume: Any) -> Any:
    cuda = import_cupy().cuda
    texture, runtime = cuda.texture, cuda.runtime
    channel = texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat)
    array = texture.CUDAarray(channel, *reversed(volume.shape))
    array.copy_from(volume)
    return texture.TextureObject(
        texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array),
        texture.TextureDescriptor(
            (runtime.cudaAddressModeBorder,) * 3,
            runtime.cudaFilterModeLinear,
            runtime.cudaReadModeElementType,
        ),
    )


@cache
def compile_texture_kernel() -> Any:
    return import_cupy().RawKernel(TEXTURE_KERNEL, "turn")


def prepare_texture_kernel(texture: Call, shape: Shape, affine: Affine, block: Shape) -> Call:
    kernel, out = compile_texture_kernel(), import_cupy().zeros(shape, np.float32)
    grid = tuple(-(-extent // side) for extent, side in zip(shape[::-1], block, strict=True))
    arguments = (out, texture(), *map(np.int32, shape), *map(np.float32, affine.flat))

    def launch() -> Any:
        kernel(grid, block, arguments)
        return out

    return launch
