"""Parameters that are no plain number or pointer: structs, vectors, enums and tables."""

import ctypes

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from refusals import refused

SOURCE = """
struct Sample { int count; double weight; };
__global__ void weigh(double *out, Sample sample) { *out = sample.count * sample.weight; }
__global__ void unpack(double *out, float3 point, short2 pair, dim3 extent) {
    out[0] = point.x, out[1] = point.y, out[2] = point.z;
    out[3] = pair.x, out[4] = pair.y, out[5] = extent.z;
}
enum Mode { SLOW, FAST = 3 };
__global__ void choose(int *out, Mode mode) { *out = mode; }
__global__ void second_row(float *out, const float *const *rows) { *out = rows[1][0]; }
"""
SAMPLE = np.dtype([("count", "i4"), ("weight", "f8")], align=True)


class Sample(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int), ("weight", ctypes.c_double))


@pytest.fixture(scope="module")
def mod(dev):
    with dev.compile(SOURCE) as module:
        yield module


@pytest.mark.parametrize(
    "sample",
    [
        Sample(3, 0.5),
        bytes(Sample(3, 0.5)),
        np.array((3, 0.5), SAMPLE),
        np.array([(3, 0.5)], SAMPLE),
        np.array([(0, 0), (3, 0.5)], SAMPLE)[1],
        np.array((3, 0.5), SAMPLE.newbyteorder()),
    ],
    ids=["ctypes", "bytes", "0-d", "1-d", "record", "big-endian"],
)
def test_a_struct_is_passed_by_value(dev, mod, sample):
    out = dev.zeros(1)
    mod.kernel("weigh")(out, sample, threads=1)
    assert out.item() == 1.5


@pytest.mark.parametrize("nbytes", [15, 17])
def test_a_struct_of_another_size_is_refused(dev, mod, nbytes):
    with refused(TypeError, "weigh", 2, "Sample", f"{nbytes} bytes, but it takes 16"):
        mod.kernel("weigh")(dev.zeros(1), bytes(nbytes), threads=1)


def test_an_unpadded_record_and_an_array_of_records_are_told_what_to_do(dev, mod):
    with refused(TypeError, "weigh", 2, "Sample", "12 bytes.*align=True"):
        mod.kernel("weigh")(dev.zeros(1), np.zeros((), "i4,f8"), threads=1)
    with pytest.raises(TypeError, match=r"view\(np.uint8\)"):
        dev.upload(np.zeros(2, SAMPLE))


@pytest.mark.parametrize(
    "point", [(1, 2.5, -3), [1, 2.5, -3], np.array([-3, 0, 2.5, 0, 1], ">f2")[::-2]], ids=str
)
def test_a_vector_takes_a_row_of_numbers(dev, mod, point):
    out = dev.zeros(6)
    mod.kernel("unpack")(out, point, (-4, 5), np.array([1, 1, 6]), threads=1)
    assert_array_equal(out.download(), [1, 2.5, -3, -4, 5, 6])


@pytest.mark.parametrize(
    ("pair", "kind", "cause"),
    [
        ((1, 2, 3), TypeError, "row of 2 numbers"),
        (1, TypeError, "row of 2 numbers"),
        (np.int32(1), TypeError, "row of 2 numbers"),
        (np.float32(1), TypeError, "row of 2 numbers"),
        ((1, 2.5), TypeError, "pass an integer"),
        ((1, 2**15), ValueError, "out of range"),
    ],
    ids=repr,
)
def test_a_vector_refuses_what_its_components_cannot_hold(dev, mod, pair, kind, cause):
    with refused(kind, "unpack", 3, "short2", cause):
        mod.kernel("unpack")(dev.zeros(6), (0, 0, 0), pair, (1, 1, 1), threads=1)


def test_an_enum_takes_an_integers_bits_or_a_declaration_and_never_a_floats(dev, mod):
    out = dev.zeros(2, "int32")
    mod.kernel("choose")(out[0], np.int32(3), threads=1)
    mod.kernel("choose", "int *, int")(out[1], 3, threads=1)
    for wrong in 3, np.float32(3):
        with refused(TypeError, "choose", 2, "Mode", "for an enum"):
            mod.kernel("choose")(out, wrong, threads=1)
    assert_array_equal(out.download(), [3, 3])


def test_a_pointer_to_pointers_takes_only_addresses(dev, mod):
    x, y = dev.upload(np.arange(7, dtype=np.float32)), dev.zeros(1, "float32")
    kernel = mod.kernel("second_row")
    kernel(y, dev.upload(np.array([0, x[4].ptr], np.uint64)), threads=1)
    assert y[0].item() == 4
    with refused(TypeError, "second_row", 2, "float **", "float32 buffer; pass one of addresses"):
        kernel(y, x, threads=1)


@pytest.mark.parametrize(
    "types",
    [
        "(float *out, const float *const rows[])",
        "float out[] /* one, only */, // the rows:\n const float *const *rows = pick(1, 2)",
        "float (*out)[4], const float *const *rows",
    ],
)
def test_types_are_declared_as_the_source_has_them(mod, types):
    assert mod.kernel("second_row", types).parameters == ("float *", "float **")


def test_a_big_endian_ctypes_struct_is_swapped(dev):
    class Pair(ctypes.BigEndianStructure):
        _fields_ = (("count", ctypes.c_int32), ("weight", ctypes.c_double))

    source = """struct pair { int count; double weight; };
        __global__ void weigh(double *out, pair p) { *out = p.count * p.weight; }"""
    out = dev.zeros(1, "float64")
    dev.compile(source).kernel("weigh")(out, Pair(3, 0.5), grid=1, block=1)
    assert out.item() == 1.5
