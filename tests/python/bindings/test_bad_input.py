"""Bad input gets an error that names the cause, and changes nothing."""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same, in_layout, random
from gpushim import _raw

A = random((3, 5))
EYE = np.eye(2)


def assign(buf, key, value):
    buf[key] = value


def bordered(dev, a, border):
    return dev.texture(a, address="border", border=border)


# Each row: a call, the builtin that catches its error, and a pattern in the message.
REFUSED = {
    "object array": (lambda x: x.dev.upload(np.array([None])), TypeError, "object arrays"),
    "string array": (lambda x: x.dev.upload(["1"], dtype="f4"), TypeError, "string arrays"),
    "masked array": (lambda x: x.dev.texture(np.ma.array(A)), TypeError, "masked arrays"),
    "masked out": (lambda x: x.buf.download(np.ma.array(A.copy())), TypeError, "masked arrays"),
    "structured": (lambda x: x.dev.empty(3, [("a", "f4")]), TypeError, "structured"),
    "dates": (lambda x: x.dev.upload(np.zeros(2, "M8[s]")), TypeError, "datetime64"),
    "long double": (lambda x: x.dev.empty(3, np.longdouble), TypeError, "float128"),
    "unknown type": (lambda x: x.dev.empty(3, "flaot32"), TypeError, "flaot32"),
    "ragged list": (lambda x: x.dev.upload([[1], [2, 3]]), ValueError, "this list"),
    "nine axes": (lambda x: x.dev.upload(np.zeros((1,) * 9)), ValueError, "9 axes.*8"),
    "negative size": (lambda x: x.dev.empty(-1), ValueError, "negative"),
    "two negatives": (lambda x: x.dev.empty((-2, -3)), ValueError, "negative"),
    "float size": (lambda x: x.dev.empty((3.0, 5)), TypeError, "integers"),
    "size wraps": (lambda x: x.dev.empty(2**64 + 1, "u1"), ValueError, "overflows"),
    "product wraps": (lambda x: x.dev.empty((2**32, 2**32), "u1"), ValueError, "overflows"),
    "extent wraps": (lambda x: x.dev.empty_array(2**64 + 1, "u1"), ValueError, "overflows"),
    "unknown memory": (lambda x: x.dev.empty(3, memory="array"), ValueError, "'pinned', not"),
    "list as label": (lambda x: x.dev.empty(3, label=["a"]), TypeError, "label"),
    "zero in label": (lambda x: x.dev.empty(3, label="a\0b"), ValueError, "zero character"),
    "not a stream": (lambda x: x.buf.fill(0, stream="0"), TypeError, "Stream"),
    "complex to real": (lambda x: x.dev.upload([1j], dtype="f4"), TypeError, "imaginary"),
    "wrapping values": (lambda x: x.dev.upload([1, 256], dtype="u1"), ValueError, "1 to 256"),
    "nan to integer": (lambda x: x.dev.array([np.nan], dtype="i2"), ValueError, "NaN"),
    "converted buffer": (lambda x: x.dev.array(x.buf, dtype="f2"), TypeError, "float32 Buffer"),
    "other shape": (lambda x: x.buf.copy_from(A.T), ValueError, r"5, 3"),
    "other type": (lambda x: x.buf.copy_from(A.astype("f8")), TypeError, "float64"),
    "same size type": (lambda x: x.buf.download(np.empty((3, 5), "i4")), TypeError, "int32"),
    "read-only out": (lambda x: x.buf.download(in_layout("read-only", A)), ValueError, "read-only"),
    "list as out": (lambda x: x.buf.download([0] * 15), TypeError, "not list"),
    "implicit download": (lambda x: np.asarray(x.arr), TypeError, "download"),
    "fill too large": (lambda x: x.bytes.fill(256), ValueError, "uint8.*256"),
    "fill negative": (lambda x: x.bytes.fill(np.int64(-1)), ValueError, "-1"),
    "fill fraction": (lambda x: x.bytes.fill(1.5), ValueError, "1.5"),
    "fill overflow": (lambda x: x.buf.fill(1e300), ValueError, "float32"),
    "fill complex": (lambda x: x.buf.fill(1j), TypeError, "complex"),
    "fill text": (lambda x: x.buf.fill("1"), TypeError, "str"),
    "fill none": (lambda x: x.buf.fill(None), TypeError, "NoneType"),
    "index past end": (lambda x: x.buf[0, 5], IndexError, "5 is out of bounds for axis 1"),
    "index before start": (lambda x: x.buf[-4], IndexError, "-4"),
    "three indices": (lambda x: x.buf[0, 0, 0], IndexError, "3 indices for 2 axes"),
    "two ellipses": (lambda x: x.buf[..., ...], IndexError, "ellipsis"),
    "list index": (lambda x: x.buf[[0, 1]], IndexError, "not list"),
    "bool index": (lambda x: x.buf[True], IndexError, "not bool"),
    "zero step": (lambda x: x.buf[::0], ValueError, "step"),
    "float slice": (lambda x: x.buf[1.5:], TypeError, "integers"),
    "no broadcast": (lambda x: assign(x.buf, 0, [1, 2]), ValueError, "broadcast"),
    "item of many": (lambda x: x.buf.item(), ValueError, "one element"),
    "reshape count": (lambda x: x.buf.reshape((4, -1)), ValueError, "cannot reshape"),
    "reshape strided": (lambda x: x.buf.T.reshape(15), ValueError, "contiguous"),
    "repeated axis": (lambda x: x.buf.transpose((0, 0)), ValueError, "once"),
    "bool array": (lambda x: x.dev.array(A > 0), TypeError, "bool"),
    "empty array": (lambda x: x.dev.array(A[:0]), ValueError, "0"),
    "four axes": (lambda x: x.dev.empty_array((2, 2, 2, 2), "f4"), ValueError, "3 axes.*channels"),
    "unknown kind": (lambda x: x.dev.array(A, "cube"), ValueError, "'layered_cubemap', not"),
    "layers alone": (lambda x: x.dev.array(A[0], "layered"), ValueError, "layers, x"),
    "oblong faces": (lambda x: x.dev.array(np.ones((6, 2, 3)), "cubemap"), ValueError, "6, n, n"),
    "five channels": (lambda x: x.dev.array(A, channels=5), ValueError, "or 4, not 5"),
    "channels wrap": (lambda x: x.dev.array(A, channels=2**32 + 1), ValueError, "channels"),
    "float channels": (lambda x: x.dev.array(A, channels=2.0), TypeError, "channels"),
    "channels first": (lambda x: x.dev.array(A, channels=3), ValueError, "then its 3 channels"),
    "wide texel": (lambda x: x.dev.empty_array((2, 3), "f8", channels=3), TypeError, "16 bytes"),
    "array from array": (lambda x: x.dev.array(x.arr), TypeError, "may be a Buffer"),
    "array type": (lambda x: x.arr.copy_from(A.astype("f8")), TypeError, "float64"),
    "not writable": (lambda x: x.arr.surface(), ValueError, "writable"),
    "idle border": (lambda x: x.dev.texture(A, border=1), ValueError, "address mode border"),
    "border count": (
        lambda x: bordered(x.dev, A, [1, 2]),
        ValueError,
        "one number for one channel",
    ),
    "border range": (lambda x: bordered(x.dev, x.bytes, -1), ValueError, "uint8.*-1"),
    "complex border": (lambda x: bordered(x.dev, A, 1j), TypeError, "real"),
    "rounded border": (lambda x: bordered(x.dev, [1], 2**53 + 1), ValueError, "53"),
    "filtered memory": (lambda x: x.bytes.texture("linear"), ValueError, "would ignore"),
    "addressed memory": (lambda x: x.bytes.texture(address="border"), ValueError, "would ignore"),
    "unaligned memory": (lambda x: x.bytes[1:].texture(), ValueError, "alignment of 512"),
    "unpadded rows": (lambda x: x.buf.texture(), ValueError, "20 bytes apart.*pitched"),
    "no array": (lambda x: x.bytes.texture().array, LookupError, "over a buffer"),
    "pitched line": (lambda x: x.dev.empty_pitched(5), ValueError, "rows"),
    "pitch wraps": (lambda x: x.dev.empty_pitched((2**60, 1), "u1"), ValueError, "overflows"),
    "past the limit": (lambda x: x.dev.empty_array((2, 2, 99999), "u1"), ValueError, "99999"),
    "array shape": (lambda x: x.arr.copy_from(A[1:]), ValueError, "2, 5"),
    "region outside": (lambda x: x.arr.copy_from(A, origin=(0, 1)), ValueError, "5"),
    "origin outside": (lambda x: x.arr.download(origin=(-1, 0)), ValueError, "-1"),
    "short origin": (lambda x: x.arr.download(origin=1), ValueError, "each of 2 axes"),
    "unknown filter": (lambda x: x.dev.texture(A, "cubic"), ValueError, "'linear', not 'cubic'"),
    "address count": (lambda x: x.arr.texture(address=["clamp"]), ValueError, "each of 2"),
    "normalized floats": (lambda x: x.arr.texture(read="normalized"), gs.Error, "float32"),
    "point columns": (lambda x: x.tex.sample(np.zeros((4, 3))), ValueError, "3"),
    "complex points": (lambda x: x.tex.sample([[1j, 0]]), TypeError, "complex128"),
    "matrix shape": (lambda x: x.tex.resample(np.eye(4)), ValueError, r"not \(4, 4\)"),
    "projective": (lambda x: x.tex.resample(np.ones((3, 3))), ValueError, "last row"),
    "two offsets": (lambda x: x.tex.resample(np.eye(3), 1), ValueError, "own offset"),
    "complex matrix": (lambda x: x.tex.resample(EYE * 1j), TypeError, "real"),
    "offset length": (lambda x: x.tex.resample(EYE, [1, 2, 3]), ValueError, "offset"),
    "nan matrix": (lambda x: x.tex.resample(EYE * np.nan, out=x.buf), ValueError, "(?i)nan"),
    "infinite offset": (lambda x: x.tex.resample(EYE, np.inf), ValueError, "(?i)inf"),
    "huge matrix": (lambda x: x.tex.resample(EYE * 1e300), ValueError, "float32"),
    "output axes": (lambda x: x.tex.resample(EYE, 0, (2, 3, 4)), ValueError, "3"),
    "two shapes": (lambda x: x.tex.resample(EYE, 0, (5, 3), out=x.buf), ValueError, "output_shape"),
    "output type": (lambda x: x.tex.resample(EYE, out=np.empty((3, 5))), TypeError, "float64"),
    "unknown device": (lambda x: gs.device("tpu"), ValueError, "tpu"),
    "number as device": (lambda x: gs.device(0), TypeError, "string"),
    "unknown property": (lambda x: x.dev.get_property("colour"), LookupError, "colour"),
    "capability text": (lambda x: x.dev.has_compute_capability("new"), ValueError, "new"),
    "capability wraps": (lambda x: x.dev.has_compute_capability(2**32, 0), ValueError, "capab"),
}


@pytest.mark.parametrize(("call", "builtin", "pattern"), REFUSED.values(), ids=REFUSED)
def test_bad_input_is_refused_by_name_and_changes_nothing(dev, call, builtin, pattern):
    with dev.upload(A) as buf, dev.array(A) as arr, arr.texture() as tex:
        given = SimpleNamespace(dev=dev, buf=buf, arr=arr, tex=tex, bytes=dev.zeros(3, "uint8"))
        allocations = dev.allocations()
        with pytest.raises(builtin, match=pattern) as caught:
            call(given)
        assert isinstance(caught.value, gs.Error)
        assert hasattr(_raw, caught.value.status)
        dev.synchronize()
        assert dev.allocations() == allocations
        assert_same(buf.download(), A)
        assert_same(arr.download(), A)
        assert not given.bytes.download().any()


def test_an_error_keeps_its_status_and_message_on_the_way_to_another_process(dev):
    with pytest.raises(gs.Error) as caught:
        dev.empty(3).copy_from(np.zeros(4))
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ValueError)
    assert (error.status, str(error)) == ("GSH_SHAPE_MISMATCH", str(caught.value))


def test_an_output_whose_elements_share_an_address_is_refused(dev):
    out = np.lib.stride_tricks.as_strided(np.zeros(5, "f4"), (3, 5), (0, 4))
    with pytest.raises(gs.ArgumentError, match="stride"):
        dev.upload(A).download(out)
    assert not out.any()


@pytest.mark.gpu
def test_work_that_mixes_devices_is_refused(dev):
    cpu = gs.device("cpu")
    for call in (
        lambda: dev.empty(3, stream=cpu.default_stream),
        lambda: cpu.texture(A).resample(EYE, out=dev.empty((3, 5), "f4")),
    ):
        with pytest.raises(ValueError, match=dev.id) as caught:
            call()
        assert caught.value.status == "GSH_WRONG_DEVICE"


@pytest.mark.parametrize("nest", [lambda m: [m, m], lambda m: ([m.data, m],), list])
def test_a_masked_array_in_a_list_is_refused(dev, nest):
    with pytest.raises(gs.ArgumentTypeError, match="masked"):
        dev.upload(nest(np.ma.array([1.0, 1e20], mask=[0, 1])))


@pytest.mark.parametrize(
    "call",
    [
        lambda dev: dev.synchronize(timeout=10**400),
        lambda dev: gs.affine_transform(EYE, EYE, cval=10**400),
        lambda dev: gs.affine_transform(EYE, EYE, output_shape=(2**40, 2**40)),
        lambda dev: gs.sparse.solve(gs.sparse.csr([1], [0], [0, 1], (1, 1)), [1], rtol=10**400),
    ],
)
def test_a_number_too_large_for_c_is_out_of_range(dev, call):
    with pytest.raises(gs.ArgumentError) as caught:
        call(dev)
    assert caught.value.status == "GSH_OUT_OF_RANGE"
