"""Kernels written for CUDA alone, in tests/kernels, give NumPy's results on every device."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage, special

import gpushim as gs

KERNELS = Path(__file__).parents[2] / "kernels"


@pytest.fixture
def check(dev):
    """Holds `run(device, module)` to the expected array, and a GPU's result to the CPU's."""

    def check(name, run, expected, atol=0):
        results = []
        for device in dict.fromkeys([dev, gs.device("cpu")]):
            with device.compile(
                (KERNELS / f"{name}.cu").read_text(), file_name=f"{name}.cu"
            ) as mod:
                results.append(run(device, mod))
        for result in results:
            np.testing.assert_allclose(result, expected, rtol=0, atol=atol)
        np.testing.assert_allclose(results[0], results[-1], rtol=0, atol=atol)

    return check


@pytest.fixture
def rng():
    return np.random.default_rng(4)


def blocks(n, size):
    return -(-n // size)


def in_rows(a, length):
    return np.pad(a, (0, -a.size % length)).reshape(-1, length)


@pytest.mark.parametrize("n", [1, 100_003])
def test_vector_add_matches_numpy(check, rng, n):
    a, b = rng.random((2, n), np.float32)

    def run(dev, mod):
        c = dev.zeros(n, np.float32)
        mod.kernel("vector_add")(dev.upload(a), dev.upload(b), c, n, threads=n)
        return c.download()

    check("vector_add", run, a + b)


@pytest.mark.parametrize(("name", "dtype"), [("float", np.float32), ("long long", np.int64)])
def test_a_template_with_a_grid_stride_loop_covers_every_element(check, rng, name, dtype):
    x, y = rng.integers(-1000, 1000, (2, 10_007)).astype(dtype)

    def run(dev, mod):
        out = dev.upload(y)
        mod.kernel(f"axpy<{name}>")(out, dev.upload(x), 3, x.size, grid=7, block=96)
        return out.download()

    check("vector_add", run, y + 3 * x)


@pytest.mark.parametrize(("m", "k", "n"), [(1, 1, 1), (37, 53, 71)])
def test_a_tiled_matrix_product_matches_numpy(check, rng, m, k, n):
    a, b = (rng.integers(-9, 10, shape).astype(np.float32) for shape in [(m, k), (k, n)])

    def run(dev, mod):
        c = dev.zeros((m, n), np.float32)
        product = mod.kernel("matrix_product")
        product(dev.upload(a), dev.upload(b), c, m, k, n, threads=(n, m), block=(16, 16))
        return c.download()

    check("matrix_product", run, a @ b)


@pytest.mark.parametrize(("height", "width"), [(1, 33), (131, 77)])
def test_a_tiled_transpose_matches_numpy(check, rng, height, width):
    a = rng.random((height, width), np.float32)

    def run(dev, mod):
        out = dev.zeros((width, height), np.float32)
        grid = blocks(width, 32), blocks(height, 32)
        mod.kernel("transpose")(out, dev.upload(a), width, height, grid=grid, block=(32, 8))
        return out.download()

    check("transpose", run, a.T)


@pytest.mark.parametrize("block", [1, 64, 1024])
def test_a_tree_reduction_sums_each_block(check, rng, block):
    a = rng.integers(-1000, 1000, 5003, np.int32)

    def run(dev, mod):
        sums = dev.zeros(blocks(a.size, block), np.int32)
        tree_sum = mod.kernel("tree_sum")
        tree_sum(dev.upload(a), sums, a.size, threads=a.size, block=block, shared=4 * block)
        return sums.download()

    check("reduction", run, in_rows(a, block).sum(axis=1))


@pytest.mark.parametrize("block", [32, 160, 1024])
def test_a_shuffle_reduction_sums_the_array(check, rng, block):
    a = rng.integers(-(2**30), 2**30, 50_021).astype(np.float64)

    def run(dev, mod):
        total = dev.zeros(1, np.float64)
        mod.kernel("shuffle_sum")(dev.upload(a), total, a.size, grid=13, block=block)
        return total.download()

    check("reduction", run, a.sum())


def test_the_last_block_to_finish_sees_every_other_blocks_sum(check, rng):
    arrays = rng.integers(-(2**30), 2**30, (2, 20_011)).astype(np.float64)
    n = arrays.shape[1]

    def run(dev, mod):
        partial, totals = dev.zeros(blocks(n, 96), np.float64), dev.zeros((2, 1), np.float64)
        for i, a in enumerate(arrays):
            mod.kernel("single_pass_sum")(dev.upload(a), partial, totals[i], n, threads=n, block=96)
        return totals.download()[:, 0]

    check("reduction", run, arrays.sum(axis=1))


def test_a_histogram_with_shared_atomics_matches_numpy(check, rng):
    data = (256 * rng.random(200_003) ** 3).astype(np.uint8)

    def run(dev, mod):
        counts = dev.zeros(256, np.uint32)
        mod.kernel("histogram")(dev.upload(data), data.size, counts, grid=37, block=100)
        return counts.download()

    check("histogram", run, np.bincount(data, minlength=256))


@pytest.mark.parametrize("block", [96, 1024])
def test_a_block_scan_matches_cumsum(check, rng, block):
    a = rng.integers(-1000, 1000, 4999, np.int32)

    def run(dev, mod):
        out = dev.zeros(a.size, np.int32)
        mod.kernel("block_scan")(dev.upload(a), out, a.size, threads=a.size, block=block)
        return out.download()

    check("scan", run, in_rows(a, block).cumsum(axis=1).ravel()[: a.size])


def test_compaction_by_ballot_keeps_exactly_the_positive_values(check, rng):
    a = rng.integers(-1000, 300, 10_007, np.int32)

    def run(dev, mod):
        out, count = dev.zeros(a.size, np.int32), dev.zeros(1, np.int32)
        mod.kernel("keep_positive")(dev.upload(a), out, count, a.size, threads=a.size, block=128)
        return np.sort(out.download()[: count.download()[0]])

    check("compaction", run, np.sort(a[a > 0]))


@pytest.mark.parametrize(("length", "block"), [(3, 4), (777, 1024)])
def test_a_bitonic_sort_orders_each_row(check, rng, length, block):
    a = rng.standard_normal((5, length), np.float32)

    def run(dev, mod):
        rows = dev.upload(a)
        mod.kernel("bitonic_sort")(rows, length, grid=len(a), block=block, shared=4 * block)
        return rows.download()

    check("bitonic_sort", run, np.sort(a))


@pytest.mark.parametrize(("height", "width"), [(1, 3), (45, 83)])
def test_a_stencil_with_a_halo_and_constant_weights_matches_scipy(check, rng, height, width):
    a, weights = (rng.integers(-9, 10, s).astype(np.float32) for s in [(height, width), (5, 5)])

    def run(dev, mod):
        out = dev.zeros(a.shape, np.float32)
        mod.variable("weights").copy_from(weights)
        stencil = mod.kernel("stencil")
        stencil(dev.upload(a), out, width, height, threads=(width, height), block=(16, 16))
        return out.download()

    check("stencil", run, ndimage.correlate(a, weights, mode="nearest"))


def test_n_body_accelerations_match_the_direct_sum(check, rng):
    n, softening = 333, 2.0**-6
    bodies = rng.random((n, 4), np.float32)
    apart = bodies[None, :, :3].astype(np.float64) - bodies[:, None, :3]
    pulls = apart * (bodies[:, 3] * ((apart**2).sum(axis=2) + softening) ** -1.5)[..., None]

    def run(dev, mod):
        out = dev.zeros((n, 3), np.float32)
        accelerations = mod.kernel("accelerations")
        accelerations(dev.upload(bodies), out, n, softening, threads=n, block=64, shared=64 * 16)
        return out.download()

    # Rounding errors in a sum of n terms grow as the root of n.
    atol = np.sqrt(n) * np.finfo(np.float32).eps * np.abs(pulls).sum(axis=1).max()
    check("nbody", run, pulls.sum(axis=1), atol)


def test_a_texture_ray_caster_matches_scipys_interpolation(check, rng):
    volume = rng.random((19, 23, 29), np.float32)
    height, width = volume.shape[1:]
    # In quarters of a texel, every weight and product of weights is exact in the filter's 8 bits.
    dx, dy, dz, steps = 0.25, -0.5, 0.75, 25
    step, y, x = np.mgrid[:steps, :height, :width]
    points = [step * dz, y + step * dy, x + step * dx]
    density = ndimage.map_coordinates(volume.astype(np.float64), points, order=1, mode="nearest")
    transmitted = np.exp(-0.1 * (density.cumsum(axis=0) - density))

    def run(dev, mod):
        image, texture = (
            dev.zeros((height, width), np.float32),
            dev.texture(volume, filter="linear"),
        )
        cast_rays = mod.kernel("cast_rays")
        cast_rays(texture, image, width, height, dx, dy, dz, steps, threads=(width, height))
        return image.download()

    expected = (transmitted * -np.expm1(-0.1 * density) * density).sum(axis=0)
    check("ray_caster", run, expected, atol=1e-5)


def test_a_softmax_with_one_warp_to_a_row_matches_scipy(check, rng):
    a = 100 + 3 * rng.standard_normal((13, 101), np.float32)

    def run(dev, mod):
        out = dev.zeros(a.shape, np.float32)
        mod.kernel("softmax")(dev.upload(a), out, *a.shape, grid=blocks(len(a), 4), block=(32, 4))
        return out.download()

    check("softmax", run, special.softmax(a.astype(np.float64), axis=1), atol=1e-6)


def test_a_fourier_transform_in_cucomplex_matches_numpy(check, rng):
    a = rng.standard_normal(211) + 1j * rng.standard_normal(211)

    def run(dev, mod):
        out = dev.zeros(a.size, np.complex128)
        mod.kernel("fourier")(dev.upload(a), out, a.size, threads=a.size)
        return out.download()

    check("fourier", run, np.fft.fft(a), atol=1e-12)
