"""Methods, functions and formulas take NumPy's arguments, on every kind of array."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same

A = np.random.default_rng(0).integers(-5, 6, (2, 3, 4)).astype(np.float64)
REDUCTIONS = ["sum", "prod", "mean", "var", "std", "min", "max", "any", "all", "argmin", "argmax"]


def values(result):
    assert isinstance(result, gs.Buffer)
    return result.download()


def assert_close(got, expected):
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    assert np.allclose(got, expected, 1e-14, 0)


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("options", [{}, {"axis": -2}, {"axis": np.int8(0), "keepdims": True}])
def test_a_reduction_is_a_method_a_function_and_numpys_function(dev, name, options):
    a, expected = dev.upload(A), getattr(np, name)(A, **options)
    for function in getattr(gs.Buffer, name), getattr(gs, name), getattr(np, name):
        assert_close(values(function(a, **options)), expected)
    on_host = getattr(gs, name)(A, **options, device=dev)
    assert type(on_host) is type(expected)
    assert_close(on_host, expected)


@pytest.mark.parametrize("axis", [(0, 2), (-1,), (), (2, 1, 0)])
def test_a_reduction_takes_several_axes(dev, axis):
    assert_same(values(dev.upload(A).sum(axis)), np.asarray(A.sum(axis)))


def test_arguments_have_numpys_places(dev):
    a, out = dev.upload(A), dev.empty((2, 1, 4))
    assert a.std(1, None, out, 1, True) is out
    assert_close(values(out), A.std(1, None, None, 1, True))
    assert gs.max(a, 1, out, True) is out
    assert_same(values(out), A.max(1, None, True))
    assert_same(values(gs.sum(a, 0, np.float32)), A.sum(0, np.float32))
    assert_close(values(gs.norm(a, 2)), np.linalg.norm(A, axis=2))
    assert_same(values(gs.diff(a, 2, 1)), np.diff(A, 2, 1))
    assert_same(gs.diff(A, device=dev), np.diff(A))


@pytest.mark.parametrize("axis", [3, -4, (0, 0), 2**40, 1.0, "0", "0) + sum(a"])
def test_a_bad_axis_is_refused(dev, axis):
    with pytest.raises((gs.ArgumentError, gs.ArgumentTypeError), match="axis"):
        dev.upload(A).sum(axis)


def test_a_reduction_may_have_its_input_and_its_output_on_different_sides(dev):
    host, buf = np.empty((3, 4)), dev.empty((3, 4))
    assert dev.upload(A).sum(0, out=host) is host
    assert gs.sum(A, 0, out=buf) is buf
    assert host.tolist() == values(buf).tolist() == A.sum(0).tolist()


def test_a_single_element_is_formatted_as_a_number(dev):
    total = dev.upload([1.0, 0.25]).sum()
    assert f"{total:.3f}" == "1.250"


def test_astype_gives_a_new_buffer_unless_asked(dev):
    a = dev.upload(A / 2)
    assert_same(values(a.T.astype("i2")), (A / 2).T.astype("i2"))
    assert a.astype(float, copy=False) is a
    assert a.astype(float).ptr != a.ptr


@pytest.mark.parametrize("dtype", ["c8", ">c16"])
def test_the_parts_of_complex_numbers_are_views(dtype):
    host = (A + 1j * A[::-1]).astype(dtype)
    expected, z = host.copy(), gs.wrap(host)[:, ::-1]
    assert values(z.conj()).tolist() == expected[:, ::-1].conj().tolist()
    z.real *= 2
    z.imag = 7
    assert host.tolist() == (2 * expected.real + 7j).tolist()


def test_real_numbers_are_their_own_real_part(dev):
    a = dev.upload(A)
    assert a.real.ptr == a.ptr
    assert_same(values(a.conjugate()), A)
    assert_same(values(np.imag(a)), A.imag)
    with pytest.raises(gs.ArgumentError, match="read-only"):
        a.imag = 1


@pytest.mark.parametrize("bounds", [(-1, 2.5), (None, 1), (0, None)])
def test_clip_takes_either_bound(dev, bounds):
    a = dev.upload(A)
    for result in a.clip(*bounds), gs.clip(a, *bounds), np.clip(a, *bounds):
        assert_same(values(result), A.clip(*bounds))


def test_a_bound_past_an_integer_types_range_is_no_bound(dev):
    a = dev.upload([0, 9, 255], np.uint8)
    assert values(a.clip(-1, 300)).tolist() == [0, 9, 255]
    assert values(a.clip(5, 300)).tolist() == [5, 9, 255]


def test_evaluate_gives_the_kind_of_array_that_it_was_given(dev):
    text, expected = "where(data > t, 2 * data, formula)", np.where(A > 1, 2 * A, -1)
    a, host = dev.upload(A), np.empty_like(A)
    assert_same(values(gs.evaluate(text, data=a, t=1, formula=-1)), expected)
    assert_same(values(gs.where(a > 1, 2 * a, -1)), expected)
    assert_same(gs.evaluate(text, data=A.tolist(), t=1, formula=-1, device=dev), expected)
    assert gs.evaluate(text, data=A, t=1, formula=-1, out=host) is host
    assert_same(host, expected)
    assert repr(gs.evaluate("sum(a * a)", a=A)) == repr((A * A).sum())
    with dev.stream() as stream:
        assert gs.evaluate(text, data=a, t=1, formula=-1, out=a, stream=stream) is a
        assert_same(values(a), expected)


def test_evaluate_does_not_mix_host_arrays_and_buffers(dev):
    a = dev.upload(A)
    for operands in {"b": A}, {"b": a, "out": A.copy()}, {"a": A, "b": A, "out": a}:
        with pytest.raises(gs.ArgumentTypeError, match="host array"):
            gs.evaluate("a + b", **{"a": a, **operands})
    with pytest.raises(gs.ArgumentTypeError, match="host array"):
        gs.where(A > 0, a, 0)
    assert gs.dot(a, A).item() == (A * A).sum()


@pytest.mark.parametrize(
    ("text", "operand", "error", "match"),
    [
        (b"a", 1, gs.ArgumentTypeError, "string"),
        ("a\0 + 1", 1, gs.ArgumentError, "zero character"),
        ("a + c", 1, gs.NotFoundError, "c"),
        ("a", "text", gs.ArgumentTypeError, "string"),
        ("a", None, gs.ArgumentTypeError, "NoneType"),
        ("a", np.ma.masked, gs.ArgumentTypeError, "masked"),
    ],
)
def test_evaluate_refuses_bad_input(dev, text, operand, error, match):
    with pytest.raises(error, match=match):
        gs.evaluate(text, a=operand, b=dev.zeros(1))


def test_another_librarys_array_is_an_operand(dev):
    class Foreign:
        def __init__(self, buf):
            self.__dlpack__, self.__dlpack_device__ = buf.__dlpack__, buf.__dlpack_device__

    a, out = dev.upload(A), Foreign(target := dev.empty(A.shape))
    assert_same(values(a * Foreign(a)), A * A)
    assert_same(values(a == Foreign(a)), np.ones(A.shape, bool))
    assert_same(values(gs.sum(Foreign(a), 1)), A.sum(1))
    assert gs.evaluate("-x", x=Foreign(a), out=out) is out
    assert_same(values(target), -A)


def test_a_graph_keeps_a_formulas_numbers_and_reads_its_buffers_anew(dev):
    x, step, graph = dev.upload(A), dev.upload(1.0), dev.graph()
    graph.evaluate("k * x + step", x=x, k=2, step=step, out=x)
    with pytest.raises(gs.ArgumentTypeError, match="host array"):
        graph.evaluate("x + y", x=x, y=A, out=x)
    assert_same(values(x), A)
    graph()
    step.fill(10)
    graph()
    assert_same(values(x), 2 * (2 * A + 1) + 10)


@pytest.mark.parametrize("home", [None, "cpu"])
def test_a_store_or_an_upload_converts_a_buffer(dev, home):
    source, target = gs.device(home).upload(A / 2), dev.zeros((5, *A.shape), np.int8)
    target[...] = source
    assert_same(values(target), np.broadcast_to((A / 2).astype(np.int8), target.shape))
    assert_same(values(dev.upload(source.T, np.float32)), (A / 2).T.astype(np.float32))


@pytest.mark.parametrize("bad", [128, -129.0, np.nan, 1j])
def test_a_buffer_is_converted_only_if_the_type_holds_its_values(dev, bad):
    target = dev.zeros(2, np.int8)
    with pytest.raises(gs.Error, match=r"cannot hold|imaginary"):
        target[...] = dev.upload([1, bad])
    assert values(target).tolist() == [0, 0]


def test_a_buffer_as_an_index_picks_as_numpy_does(dev):
    a, rows = dev.upload(A), np.array([[1, -2, 1]])
    for key in A > 0, A[..., 0] > 0, np.array([False, True]), A > 9, rows:
        assert_same(values(a[dev.upload(key)]), A[key])
    for key in [True, False, True], np.ones((2, 1), bool), [2]:
        with pytest.raises(IndexError):
            a[dev.upload(key)]
    with pytest.raises(IndexError, match="take"):
        a[:, dev.upload(rows)]


def test_a_store_through_a_mask_sets_what_it_picks(dev):
    a, expected = dev.upload(A), A.copy()
    a[a < 0] = expected[expected < 0] = 0.5
    a[a > 4], expected[expected > 4] = a.min(), expected.min()
    a[a[..., 0] > 1] = expected[expected[..., 0] > 1] = [1, 2, 3, 4]
    for mask in A > 1, A[..., 1] < 0, A > 9:
        a[dev.upload(mask)] *= 3
        expected[mask] *= 3
    assert_same(values(a), expected)


def test_a_store_through_a_buffer_refuses_what_it_cannot_do(dev):
    a = dev.upload([1, 2, 3])
    with pytest.raises(gs.ArgumentError, match=r"\(3,\) to \(2,\)"):
        a[a > 1] = [4, 5, 6]
    with pytest.raises(IndexError, match="mask"):
        a[a - 1] = 0
    with pytest.raises(gs.ArgumentError, match=r"0\.5"):
        a[a > 0] = 0.5
    assert values(a).tolist() == [1, 2, 3]


def test_numpys_functions_reach_the_other_methods(dev):
    a, small = dev.upload(A), np.array([100, 100], np.int8)
    assert_same(values(np.cumsum(a, 1)), A.cumsum(1))
    assert_same(values(a.cumsum()), A.cumsum())
    assert_same(values(dev.upload(small).cumsum(dtype=np.int8)), small.cumsum(dtype=np.int8))
    assert_same(values(np.argsort(a, 1, kind="stable")), A.argsort(1, kind="stable"))
    assert_same(values(np.take(a, dev.upload([3, 0]), 2)), A.take([3, 0], 2))
    with pytest.raises(gs.ArgumentError, match="wrap"):
        np.take(a, [9], mode="wrap")


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8", "c8"])
@pytest.mark.parametrize("decimals", [-1, 0, 2])
def test_round_takes_decimals_as_numpy_does(dev, dtype, decimals):
    values = (np.arange(-400, 400) * 0.125 * (1 + 0.3j if dtype == "c8" else 1)).astype(dtype)
    assert_same(np.round(dev.upload(values), decimals).download(), np.round(values, decimals))
