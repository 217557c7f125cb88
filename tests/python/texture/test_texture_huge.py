"""Arrays, textures and kernels' pointers past 2^32 bytes."""

import numpy as np
import pytest

from arrays import assert_same

# The small depth tests the test, where there is no GPU.
depths = pytest.mark.parametrize("depth", [3, pytest.param(4201, marks=pytest.mark.gpu)])
PLANE = 1021, 1019


def make_volume(depth):
    """Bytes in which no two planes are equal, held in a few KiB."""
    line = np.random.default_rng(1).integers(0, 256, 3 * depth + 2 * sum(PLANE), dtype="uint8")
    return np.lib.stride_tricks.as_strided(line, (depth, *PLANE), (3, 2, 1), writeable=False)


def find_probes(depth):
    """Both ends, and the planes that hold bytes 2^31 and 2^32."""
    inner = [offset // (PLANE[0] * PLANE[1]) for offset in (2**31, 2**32)]
    return [0, *(plane for plane in inner if plane < depth), depth - 1]


@depths
def test_a_huge_array_is_written_read_and_sampled_at_both_ends(dev, depth):
    volume, planes = make_volume(depth), find_probes(depth)
    with dev.texture(volume) as texture, dev.empty(volume.shape, "uint8") as back:
        texture.array.download(out=back)
        for z in planes:
            assert_same(back[z].download(), volume[z])
        points = [[PLANE[1] - 0.5, PLANE[0] - 0.5, z + 0.5] for z in planes]
        assert texture.sample(points).tolist() == volume[planes, -1, -1].tolist()
        with texture.resample(np.eye(3)) as resampled:
            for z in planes:
                assert_same(resampled[z].download(), volume[z].astype("float32"))
    dev.trim()


@depths
def test_a_kernel_gets_a_view_at_the_far_end_of_a_huge_buffer(dev, depth):
    source = "__global__ void mark(unsigned char *at, int value) { *at = value; }"
    with dev.compile(source) as module, dev.zeros((depth, *PLANE), "uint8") as volume:
        expected = np.zeros(depth, "uint8")
        for value, z in enumerate(find_probes(depth), 1):
            module.kernel("mark")(volume[z, -1, -1:], value, threads=1)
            expected[z] = value
        assert_same(volume[:, -1, -1].download(), expected)
    dev.trim()
