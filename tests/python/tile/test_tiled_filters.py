"""A filter in tiles gives the very bits that it gives in one piece."""

import numpy as np
import pytest
from scipy import ndimage as scipy_ndimage

import gpushim as gs
from arrays import LAYOUTS, WRITABLE_LAYOUTS, assert_same, in_layout, random, zeros_in
from gpushim import ndimage
from tiling import room_for

SHAPE = (29, 37, 43)
VOLUME = random(SHAPE)
ROOM = VOLUME.nbytes // 2
MODES = ["constant", "nearest", "mirror", "reflect", "wrap", ("wrap", "mirror", "constant")]

FILTERS = {
    "gaussian_filter": ((0.6, 0, 0.9),),
    "gaussian_gradient_magnitude": (0.5,),
    "gaussian_laplace": (0.5,),
    "uniform_filter": ((4, 3, 6),),
    "maximum_filter": ((3, 2, 5),),
    "sobel": (1,),
    "laplace": (),
    "median_filter": ((2, 1, 3),),
    "convolve": (random((2, 3, 4), seed=1),),
}


def assert_same_in_tiles(dev, run, room=ROOM):
    expected = run()
    with room_for(dev, room):
        assert_same(run(), expected)


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("name", FILTERS)
def test_each_filter_and_mode(dev, name, mode):
    if name in ("median_filter", "convolve") and not isinstance(mode, str):
        mode = "grid-wrap"
    run = getattr(ndimage, name)
    assert_same_in_tiles(dev, lambda: run(VOLUME, *FILTERS[name], mode=mode, cval=2))


@pytest.mark.parametrize("mode", ["reflect", "mirror", "wrap"])
@pytest.mark.parametrize("origin", [-10, 10])
def test_a_window_that_lies_to_one_side_reaches_across_the_ends(dev, mode, origin):
    line, weights = random(3000, "float64"), random(21, "float64")
    with room_for(dev, 2000):
        got = ndimage.correlate1d(line, weights, mode=mode, origin=origin)
    expected = scipy_ndimage.correlate1d(line, weights, mode=mode, origin=origin)
    np.testing.assert_allclose(got, expected, rtol=1e-14)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float64", "complex64"])
def test_each_kind_of_element_with_four_axes(dev, dtype):
    data = random((7, 20, 30, 3), dtype)
    run = lambda: ndimage.uniform_filter(data, (1, 3, 2, 7), mode="wrap")  # noqa: E731
    assert_same_in_tiles(dev, run, data.nbytes * 3 // 4)


@pytest.mark.parametrize("mode", ["reflect", "wrap"])
@pytest.mark.parametrize("size", [21, 2101])
def test_sums_over_a_long_window_do_not_depend_on_where_a_tile_begins(dev, size, mode):
    data = random(40_001, "float64") * 10.0 ** (random(40_001, seed=1) * 9)
    data[20_000] = np.nan
    assert_same_in_tiles(dev, lambda: ndimage.uniform_filter1d(data, size, mode=mode), 250_000)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_goes_in_and_comes_out(dev, layout):
    data = in_layout(layout, VOLUME)
    out = zeros_in(layout if layout in WRITABLE_LAYOUTS else "c", VOLUME)
    with room_for(dev, ROOM):
        ndimage.maximum_filter(data, 3, output=out, mode="wrap")
    assert_same(out, scipy_ndimage.maximum_filter(np.float32(data), 3, mode="wrap"))


@pytest.mark.parametrize("layout", ["c", "fortran", "memory-mapped", "everything"])
@pytest.mark.parametrize("flips", [False, True])
def test_an_output_over_its_input_gets_what_a_copy_would_give(dev, layout, flips):
    data = in_layout(layout, VOLUME)
    out = data[::-1] if flips else data
    with room_for(dev, ROOM):
        ndimage.maximum_filter(data, 3, output=out)
    assert_same(out, scipy_ndimage.maximum_filter(VOLUME, 3))


def test_two_mappings_of_one_file_count_as_one_array(dev, tmp_path):
    np.save(tmp_path / "scan.npy", VOLUME)
    data, out = (np.load(tmp_path / "scan.npy", mmap_mode=mode) for mode in ("r", "r+"))
    with room_for(dev, VOLUME.nbytes // 4):
        ndimage.maximum_filter(data[::-1], 3, output=out)
    assert_same(np.load(tmp_path / "scan.npy"), scipy_ndimage.maximum_filter(VOLUME[::-1], 3))


def test_buffers_whose_scratch_does_not_fit_go_in_tiles_after_their_streams_work(dev):
    with dev.stream() as stream, dev.upload(VOLUME, stream=stream) as data:
        gs.evaluate("a + 1", a=data, out=data, stream=stream)
        with room_for(dev, ROOM):
            ndimage.maximum_filter(data, 3, output=data, stream=stream)
        assert_same(data.download(), scipy_ndimage.maximum_filter(VOLUME + 1, 3))


def test_a_limit_too_small_for_any_tile_is_named_and_nothing_is_written(dev):
    out = np.zeros_like(VOLUME)
    words = r"smallest tile, which reads a box of \(17, 17, 17\).*memory limit of"
    with room_for(dev, 9000), pytest.raises(gs.OutOfMemoryError, match=words):
        ndimage.gaussian_filter(VOLUME, 2, output=out)
    assert not out.any()


def test_a_folder_that_cannot_hold_the_copy_is_named_and_the_input_is_kept(dev, monkeypatch):
    monkeypatch.setenv("TMPDIR", "/no/such/folder")
    data = VOLUME.copy()
    cpu = gs.device("cpu")
    with room_for(cpu, ROOM), pytest.raises(gs.OutOfMemoryError, match="/no/such/folder.*TMPDIR"):
        ndimage.maximum_filter(data, 3, output=data, device=cpu)
    assert_same(data, VOLUME)
