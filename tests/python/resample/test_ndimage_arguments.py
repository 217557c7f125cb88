"""What affine_transform and map_coordinates take, give back and refuse."""

import inspect

import numpy as np
import pytest
from scipy import ndimage

import gpushim as gs
from arrays import LAYOUTS, WRITABLE_LAYOUTS, assert_same, in_layout, random, zeros_in
from splines import ORDERS, assert_close

A = random((5, 19, 7))
MATRIX = np.array([[0.9, 0.11, 0], [-0.13, 0.8, 0.21], [0.03, 0, 1.07]])
OFFSET = np.array([0.317, 1.213, -0.419])
POINTS = random((3, 4, 6), "float64") * 4


@pytest.mark.parametrize("name", ["affine_transform", "map_coordinates"])
def test_the_arguments_and_defaults_are_scipys(name):
    def describe(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.default) for p in parameters if p.kind != p.KEYWORD_ONLY]

    assert describe(gs) == describe(ndimage)


@pytest.mark.filterwarnings("ignore:The behavior of affine_transform")
@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param((MATRIX, OFFSET), id="square"),
        pytest.param((MATRIX.tolist(), 0.317), id="one offset"),
        pytest.param(([0.7, 1.3, -0.4], (0.13, 0.21, 5.07)), id="diagonal"),
        pytest.param((np.c_[MATRIX, OFFSET],), id="augmented"),
        pytest.param((np.r_[np.c_[MATRIX, OFFSET], [[0, 0, 0, 1]]],), id="homogeneous"),
        pytest.param((np.zeros((3, 3), int), OFFSET + 1), id="singular"),
        pytest.param((MATRIX[:, 1:], OFFSET + 1, (np.int64(8), 5)), id="slice"),
        pytest.param((MATRIX[:, :1], OFFSET + 1, [6]), id="line"),
    ],
)
def test_every_form_of_matrix_means_what_it_does_in_scipy(arguments):
    assert_close(gs.affine_transform(A, *arguments), ndimage.affine_transform(A, *arguments))


@pytest.mark.parametrize(
    "last_row",
    [[1e-17, -2e-18, 0, 1 - 2e-16], [3e-13, 0, 0, 1 + 1e-12], np.float32([1e-8, 0, 0, 1 - 1e-7])],
)
def test_rounding_in_a_homogeneous_matrixs_last_row_is_ignored(dev, last_row):
    whole, tex = np.r_[np.c_[MATRIX, OFFSET], [last_row]], dev.texture(A, "linear")
    assert_same(gs.affine_transform(A, whole), gs.affine_transform(A, MATRIX, OFFSET))
    assert_same(tex.resample(whole).download(), tex.resample(MATRIX, OFFSET).download())


@pytest.mark.parametrize(
    "last_row", [[1e-6, 0, 1], [0, 0, 1.0001], [0, 0, 0], [np.nan, 0, 1], np.float32([0, 1e-7, 1])]
)
def test_a_perspective_that_would_move_the_output_is_refused(dev, last_row):
    whole, shape = np.r_[np.eye(2, 3), [last_row]], (2, 4000)
    words = "last row" if np.isfinite(last_row).all() else "finite"
    with pytest.raises(gs.ArgumentError, match=words):
        gs.affine_transform(A[0], whole, 0, shape)
    with pytest.raises(gs.ArgumentError, match=words):
        dev.texture(A[0]).resample(whole, 0, shape)


def test_the_matrix_and_offset_may_be_lists_of_buffers(dev):
    got = gs.affine_transform(A, [*map(dev.upload, MATRIX)], (dev.upload(OFFSET[0]), *OFFSET[1:]))
    assert_same(got, gs.affine_transform(A, MATRIX, OFFSET))


@pytest.mark.parametrize("dtypes", ["ddd", "fff", "fdi", "BeB"])
@pytest.mark.parametrize("on_device", [3, 1])
def test_coordinates_may_be_a_list_of_rows_of_any_type_and_place(dev, on_device, dtypes):
    rows = [row.astype(dtype) for row, dtype in zip(POINTS, dtypes, strict=True)]
    with dev.stream() as stream:
        given = [dev.upload(row.T).T for row in rows[:on_device]] + rows[on_device:]
        got = gs.map_coordinates(A, given, stream=stream)
        assert_same(got.download(), gs.map_coordinates(A, np.array(rows)))


def test_rows_of_different_shapes_are_refused(dev):
    with pytest.raises(gs.ArgumentError, match=r"one shape, not \(3,\), \(1,\)"):
        gs.map_coordinates(A[0], (dev.zeros(3, "float32"), dev.zeros(1, "float32")))


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_coordinates_may_be_a_list_of_another_librarys_gpu_arrays(dev, library):
    if dev.kind != "cuda":
        pytest.skip("needs a GPU")
    peer = pytest.importorskip(library)
    rows = [peer.from_dlpack(dev.upload(row)) for row in POINTS]
    assert_same(gs.map_coordinates(A, rows).download(), gs.map_coordinates(A, POINTS))


@pytest.mark.parametrize("axes", [3, 2], ids=["volume", "plane"])
def test_the_matrix_and_offset_may_be_on_the_device(dev, axes):
    matrix, shape = MATRIX[:, :axes], A.shape[:axes]
    got = gs.affine_transform(A, dev.upload(matrix), dev.upload(OFFSET), shape)
    assert_close(got, ndimage.affine_transform(A, matrix, OFFSET, shape))


@pytest.mark.parametrize("cval", [-7.5, 300])
def test_the_prefilter_takes_a_cval_that_the_inputs_type_cannot_hold(cval):
    a, options = random(A.shape, "uint8"), {"mode": "grid-constant", "cval": cval}
    expected = ndimage.map_coordinates(a.astype("float64"), POINTS - 2, **options)
    assert_close(gs.map_coordinates(a, POINTS - 2, "float64", **options), expected, 255)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_result_of_its_clean_copy(layout):
    a, points = in_layout(layout, A), in_layout(layout, POINTS)
    clean, clean_points = np.array(a, "float32", order="C"), np.array(points, "float64", order="C")
    assert_same(gs.affine_transform(a, MATRIX, OFFSET), gs.affine_transform(clean, MATRIX, OFFSET))
    assert_same(gs.map_coordinates(a, points), gs.map_coordinates(clean, clean_points))


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
def test_an_output_of_any_layout_is_filled_and_sets_the_shape(layout):
    out = zeros_in(layout, np.empty((3, 8, 6)))
    assert gs.affine_transform(A, MATRIX, OFFSET, output=out) is out
    assert_close(out, ndimage.affine_transform(A, MATRIX, OFFSET, out.shape, float))


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16"])
def test_coordinates_may_have_any_real_type(dtype):
    indices = POINTS.astype(int)
    assert_same(gs.map_coordinates(A, indices.astype(dtype), order=1), A[tuple(indices)])


def test_buffers_give_a_buffer_in_the_order_of_their_stream(dev):
    with dev.stream() as stream:
        turned = gs.affine_transform(dev.upload(A.T).T, MATRIX, OFFSET, stream=stream)
        values = gs.map_coordinates(turned, dev.upload(POINTS))
        expected = ndimage.map_coordinates(ndimage.affine_transform(A, MATRIX, OFFSET), POINTS)
        assert isinstance(values, gs.Buffer)
        assert_close(values.download(), expected)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_the_output_may_be_the_input(dev, dtype, order):
    a = random(A.shape, dtype)
    expected, buf = gs.affine_transform(a, MATRIX, OFFSET, order=order), dev.upload(a)
    assert gs.affine_transform(buf, MATRIX, OFFSET, output=buf, order=order) is buf
    assert_same(buf.download(), expected)
    assert_same(gs.affine_transform(a, MATRIX, OFFSET, output=a, order=order), expected)


def test_the_output_may_overlap_the_coordinates(dev):
    line = random(3000, "float64") * 4
    buf = dev.upload(line)
    gs.map_coordinates(A[0, 0], buf[:2000].reshape((1, 2000)), buf[1000:], order=1)
    assert_close(buf[1000:].download(), np.interp(line[:2000], np.arange(7), A[0, 0]))


def test_a_real_output_type_for_complex_data_is_promoted_with_a_warning():
    with pytest.warns(UserWarning, match="complex64, not float32"):
        got = gs.affine_transform(A + 2j, MATRIX, OFFSET, output=np.float32, cval=3)
    assert_close(got, ndimage.affine_transform(A + 2j, MATRIX, OFFSET, cval=3))


@pytest.mark.parametrize("order", ORDERS)
def test_empty_shapes_give_empty_results_or_cval(order):
    assert gs.affine_transform(A, MATRIX, 0, (4, 0, 2), order=order).shape == (4, 0, 2)
    assert gs.affine_transform(A[:0], MATRIX, order=order, mode="wrap").shape == (0, 19, 7)
    assert gs.map_coordinates(A, np.empty((3, 0)), order=order).shape == (0,)
    for mode in ("constant", "grid-constant"):
        got = gs.affine_transform(A[:0], np.eye(3), -1, (3, 2, 2), None, order, mode, cval=7)
        assert_same(got, np.full((3, 2, 2), 7, "float32"))


@pytest.mark.parametrize(
    ("changes", "kind", "message"),
    [
        ({"order": 6}, ValueError, "order 6 is not supported"),
        ({"order": -1}, ValueError, "order -1"),
        ({"order": 2**32 + 1}, ValueError, "order 4294967297"),
        ({"order": 1.0}, TypeError, "order must be an integer"),
        ({"mode": "edge"}, ValueError, "'grid-mirror', not 'edge'"),
        ({"cval": 1j}, TypeError, "cval is complex"),
        ({"cval": "0"}, TypeError, "cval must be one number"),
        ({"cval": [1, [2]]}, TypeError, "cval must be one number"),
        ({"input": 1.0}, ValueError, "input has 0 dimensions"),
        ({"input": A[:0], "mode": "nearest"}, ValueError, "no elements to extend"),
        ({"input": A + 1j}, TypeError, "must be complex, not float32"),
        ({"input": np.ma.masked_less(A, 0.5)}, TypeError, "masked"),
        ({"matrix": np.eye(2)}, ValueError, r"not \(2, 2\)"),
        ({"matrix": MATRIX * np.nan}, ValueError, r"matrix\[0, 0\] is -?nan"),
        ({"offset": (0, np.inf, 0)}, ValueError, r"offset\[1\] is inf"),
        ({"output_shape": (5, 19, 8)}, ValueError, "output_shape is"),
        ({"output": None, "output_shape": (4, 4)}, ValueError, r"must have shape \(3, 2\)"),
        ({"output": "complex64"}, TypeError, "must be real, not complex64"),
        ({"output": "text"}, TypeError, "not an element type"),
        ({"output": [0.0]}, TypeError, "not list"),
        ({"output": in_layout("read-only", A)}, ValueError, "read-only"),
    ],
)
def test_a_bad_transform_is_refused_by_name_and_changes_nothing(changes, kind, message):
    out = A.copy()
    with pytest.raises(kind, match=message) as caught:
        gs.affine_transform(**{"input": A, "matrix": MATRIX, "output": out, **changes})
    assert isinstance(caught.value, gs.Error)
    assert_same(out, A)


@pytest.mark.parametrize(
    ("points", "output", "message"),
    [
        (POINTS[:2], None, r"\(2, 4, 6\).*\(3, n\)"),
        ([1, 2, 3], None, r"\(3, n\)"),
        (POINTS + 0j, None, "must be real"),
        (POINTS, np.empty((6, 4)), r"\(6, 4\)"),
    ],
)
def test_bad_coordinates_are_refused_by_name(points, output, message):
    with pytest.raises(gs.Error, match=message):
        gs.map_coordinates(A, points, output)
