"""gpushim.scuda, used as programs written for solvcon's module use it."""

import ctypes
import gc
from ctypes import POINTER, byref, c_double, c_int, c_size_t, c_void_p, pointer, sizeof

import numpy as np
import pytest

import gpushim as gs
from gpushim.scuda import GpuMemory, Scuda

UP, DOWN, ACROSS, INFER = 1, 2, 3, 4
INVALID_VALUE = 1


class Mesh(ctypes.Structure):
    _fields_ = (("ncell", c_int), ("time", c_double), ("density", c_void_p))


def upload(scu, array):
    block = scu.alloc(array.nbytes)
    scu.memcpy(block, array)
    return block


def download(scu, block, dtype=np.uint8):
    out = np.zeros(block.nbytes, np.uint8)
    scu.memcpy(out, block)
    return out.view(dtype)


def ramp(count=100):
    return np.arange(count, dtype=np.uint8)


def test_blocks_go_to_the_chosen_device_and_copy_between_devices(scu, dev):
    if len(scu) < 2:
        pytest.skip("needs two GPUs")
    scu.use_device(0)
    first = upload(scu, ramp())
    assert (scu.cudaSetDevice(1), scu.device) == (0, 1)
    second = scu.alloc(100)
    entry = gs.device("cuda:1").allocations()[-1]
    assert (entry.nbytes, entry.kind, entry.label) == (100, "plain", "scuda")
    scu.memcpy(second, first)
    np.testing.assert_array_equal(download(scu, second), ramp())


CUBE = np.arange(105.0).reshape(3, 5, 7)


@pytest.mark.parametrize(
    "array",
    [
        CUBE,
        np.asfortranarray(CUBE),
        CUBE.astype(">i2"),
        np.array([(1, 2.5), (3, 4.5)], "i1,f8"),
        np.array(2.5),
        np.empty((4, 0)),
    ],
    ids=["C", "Fortran", "big-endian", "records", "no axes", "empty"],
)
def test_memcpy_moves_raw_bytes_in_memory_order(scu, array):
    first, second, back = upload(scu, array), scu.alloc(array.nbytes), np.zeros_like(array)
    scu.memcpy(second, first)
    assert download(scu, second).tobytes() == array.tobytes("A")
    scu.memcpy(back, second)
    np.testing.assert_array_equal(back, array)


def test_memcpy_takes_its_length_from_the_host_array_or_the_source_block(scu):
    block, head = upload(scu, ramp()), np.zeros(10, np.uint8)
    scu.memcpy(block, np.full(6, 200, np.uint8))
    scu.memcpy(block, upload(scu, np.full(3, 250, np.uint8)))
    scu.memcpy(head, block)
    assert head.tolist() == [250, 250, 250, 200, 200, 200, 6, 7, 8, 9]
    scu.memcpy(head, GpuMemory(c_void_p(block.gptr.value + 90), 10))
    np.testing.assert_array_equal(head, ramp()[90:])


def test_memcpy_refuses_what_it_cannot_copy_and_changes_nothing(scu):
    block = upload(scu, ramp())
    for target, source, kind, cause in [
        (ramp(), ramp(), TypeError, "host to host"),
        (block, [1, 2], TypeError, "not list"),
        (block, np.array([None]), TypeError, "object array"),
        (block, np.ma.array([1, 2], mask=[0, 1]), TypeError, "masked"),
        (block, ramp()[::2], ValueError, "not contiguous"),
        (ramp()[::-1], block, ValueError, "not contiguous"),
        (np.frombuffer(bytes(8)), block, ValueError, "read-only"),
        (block, np.zeros(101, np.uint8), ValueError, "target has 100 bytes, but 101"),
        (ramp(101), block, ValueError, "source has 100 bytes, but 101"),
        (block, scu.alloc(101), ValueError, "target has 100 bytes, but 101"),
    ]:
        with pytest.raises(kind, match=cause) as caught:
            scu.memcpy(target, source)
        assert isinstance(caught.value, gs.Error)
    np.testing.assert_array_equal(download(scu, block), ramp())


@pytest.mark.parametrize("do_remove", [True, False])
def test_free_frees_once_and_the_block_is_then_refused(scu, dev, do_remove):
    before, block = dev.memory_stats().live_bytes, scu.alloc(1000)
    assert (type(block.gptr), block.nbytes) == (c_void_p, 1000)
    assert dev.memory_stats().live_bytes == before + 1000
    assert dev.allocations()[-1].site.startswith("test_scuda.py:")
    scu.free(block, do_remove=do_remove)
    scu.free(block)
    assert dev.memory_stats().live_bytes == before
    with pytest.raises(ValueError, match="freed"):
        scu.memcpy(block, ramp())
    assert scu.cudaMemcpy(block.gptr, ramp().ctypes, 1, UP) == INVALID_VALUE


def test_what_is_still_allocated_goes_with_its_own_object(scu, dev):
    kept, before, other = upload(scu, ramp()), dev.memory_stats().live_bytes, Scuda()
    block = other.alloc(1000)
    assert other.cudaMalloc(byref(c_void_p()), 24) == 0
    gc.collect()
    assert dev.memory_stats().live_bytes == before + 1024
    del other
    assert (dev.memory_stats().live_bytes, block.gptr.value) == (before, None)
    np.testing.assert_array_equal(download(scu, kept), ramp())


def test_cuda_malloc_and_cuda_free_return_cudas_codes(scu):
    gptr = POINTER(c_double)()
    assert scu.cudaMalloc(byref(gptr), c_size_t(64)) == 0
    address = ctypes.cast(gptr, c_void_p).value
    assert scu.cudaFree(address + 8) == scu.cudaFree(byref(gptr)) == INVALID_VALUE
    assert [scu.cudaFree(gptr), scu.cudaFree(gptr), scu.cudaFree(None)] == [0, INVALID_VALUE, 0]
    assert scu.cudaMalloc(None, 8) == scu.cudaMalloc(byref(c_int()), 8) == INVALID_VALUE
    assert scu.cudaMalloc(byref(gptr), -1) == INVALID_VALUE
    assert scu.cudaMalloc(byref(gptr), 1 << 60) == scu.cudaErrorMemoryAllocation
    with pytest.raises(MemoryError):
        scu.alloc(1 << 60)
    with pytest.raises(TypeError, match="integer, not float"):
        scu.cudaMalloc(byref(gptr), 8.0)


def test_a_struct_goes_to_the_device_and_back_by_reference(scu):
    block, mesh, back = scu.alloc(sizeof(Mesh)), Mesh(7, 0.5, 4096), Mesh()
    assert scu.cudaMemcpy(block.gptr, byref(mesh), sizeof(mesh), scu.cudaMemcpyHostToDevice) == 0
    assert scu.cudaMemcpy(pointer(back), block.gptr, sizeof(back), scu.cudaMemcpyDeviceToHost) == 0
    assert (back.ncell, back.time, back.density) == (7, 0.5, 4096)


def test_the_first_element_stands_for_its_whole_array(scu):
    block, meshes = scu.alloc(4 * sizeof(Mesh)), (Mesh * 3)(Mesh(1), Mesh(2), Mesh(3))
    for first in (meshes[0], ctypes.cast(meshes, POINTER(Mesh))[0]):
        assert scu.cudaMemcpy(block.gptr, byref(first), sizeof(meshes), UP) == 0
    assert download(scu, block).tobytes()[: sizeof(meshes)] == bytes(meshes)
    assert scu.cudaMemcpy(block.gptr, byref(meshes[1]), sizeof(meshes), UP) == INVALID_VALUE


@pytest.mark.parametrize(
    "form",
    [
        lambda a: a.ctypes,
        lambda a: a.ctypes._as_parameter_,
        lambda a: a.ctypes.data_as(POINTER(c_double)),
    ],
)
def test_a_pointer_from_numpy_reaches_the_end_of_its_array_and_no_further(scu, form):
    block, host = upload(scu, np.ones(10)), np.zeros(6)
    assert scu.cudaMemcpy(form(host[2:3]), block.gptr, 33, DOWN) == INVALID_VALUE
    assert not host.any()
    assert scu.cudaMemcpy(form(host[2:3]), block.gptr, 32, DOWN) == 0
    assert host.tolist() == [0, 0, 1, 1, 1, 1]


def test_a_pointer_into_a_buffer_or_a_mapped_file_is_checked_too(scu, tmp_path):
    block = upload(scu, np.ones(10))
    borrowed = np.frombuffer(bytearray(32))
    assert scu.cudaMemcpy(borrowed.ctypes, block.gptr, 33, DOWN) == INVALID_VALUE
    assert scu.cudaMemcpy(borrowed.ctypes, block.gptr, 32, DOWN) == 0
    np.save(tmp_path / "zeros.npy", np.zeros(4))
    mapped = np.load(tmp_path / "zeros.npy", mmap_mode="r")
    assert scu.cudaMemcpy(mapped.ctypes, block.gptr, 32, DOWN) == INVALID_VALUE
    assert (borrowed.tolist(), mapped.tolist()) == ([1] * 4, [0] * 4)


HOST_FORMS = {
    "array": lambda a: a,
    "ctypes attribute": lambda a: a.ctypes,
    "int": lambda a: a.ctypes.data,
    "NumPy integer": lambda a: np.uint64(a.ctypes.data),
    "c_void_p": lambda a: a.ctypes.data_as(c_void_p),
    "pointer": lambda a: a.ctypes.data_as(POINTER(c_double)),
    "ctypes array": np.ctypeslib.as_ctypes,
    "byref": lambda a: byref(np.ctypeslib.as_ctypes(a)),
}


@pytest.mark.parametrize("kinds", [(UP, ACROSS, DOWN), (INFER,) * 3], ids=["stated", "inferred"])
@pytest.mark.parametrize("form", HOST_FORMS.values(), ids=HOST_FORMS)
def test_cuda_memcpy_reaches_inside_a_block(scu, form, kinds):
    block, source, back = upload(scu, np.zeros(10)), np.array([1.0, 2.0]), np.zeros(3)
    start = block.gptr.value
    assert scu.cudaMemcpy(c_void_p(start + 8), form(source), c_size_t(16), c_int(kinds[0])) == 0
    assert scu.cudaMemcpy(start + 64, start + 8, np.int32(16), kinds[1]) == 0
    assert scu.cudaMemcpy(form(back), start + 56, 24, kinds[2]) == 0
    assert back.tolist() == [0, 1, 2]
    assert download(scu, block, float).tolist() == [0, 1, 2, 0, 0, 0, 0, 0, 1, 2]


def test_cuda_memcpy_copies_host_to_host_and_nothing_from_null(scu):
    text = ctypes.create_string_buffer(4)
    assert scu.cudaMemcpy(text, b"abc", 3, scu.cudaMemcpyHostToHost) == 0
    assert text.value == b"abc"
    assert scu.cudaMemcpy(None, None, 0, UP) == 0


def test_cuda_memcpy_refuses_overruns_and_wrong_directions(scu):
    block, host = upload(scu, ramp()), np.zeros(200, np.uint8)
    start = block.gptr.value
    for arguments, cause in [
        ((start, host, 101, UP), "has 100 bytes, but 101"),
        ((start + 99, host, 2, UP), "has 1 bytes, but 2"),
        ((start + 100, host, 1, UP), "has 0 bytes"),
        ((start - 8, host, 16, UP), "8 bytes before"),
        ((host, start + 1, 100, DOWN), "source has 99 bytes"),
        ((byref(c_int()), start, 5, DOWN), "target has 4 bytes"),
        ((start, byref(c_double(), 4), 8, UP), "source has 4 bytes"),
        ((bytes(8), start, 8, DOWN), "read-only"),
        ((start, host, 8, DOWN), "is device memory"),
        ((host, start, 8, UP), "is a host object"),
        ((start, None, 8, UP), "null"),
        ((start, host, -1, UP), "negative"),
    ]:
        assert scu.cudaMemcpy(*arguments) == INVALID_VALUE, cause
        assert cause in scu.last_error
    assert scu.cudaMemcpy(start, host, 8, 9) == scu.cudaErrorInvalidMemcpyDirection
    with pytest.raises(TypeError, match="byref"):
        scu.cudaMemcpy(start, Mesh(), 8, UP)
    np.testing.assert_array_equal(download(scu, block), ramp())
    assert not host.any()


def test_cuda_memcpy_reaches_device_memory_from_elsewhere(scu, dev):
    back = np.zeros(4, np.uint8)
    with dev.upload(ramp(), memory="plain") as foreign:
        assert scu.cudaMemcpy(foreign.ptr + 2, b"\xff\xfe", 2, UP) == 0
        assert scu.cudaMemcpy(back, foreign.ptr + 1, 4, DOWN) == 0
        assert scu.cudaFree(foreign.ptr) == INVALID_VALUE
        assert back.tolist() == foreign.download()[1:5].tolist() == [1, 255, 254, 4]


def test_other_names_go_to_the_library_that_was_named(scu):
    other = Scuda(libname_cudart="libno-such-runtime.so", libname_cuda="libc.so.6")
    assert other.cudart is None
    assert other.cuserid is other.cuda.cuserid
    with pytest.raises(AttributeError, match="cudaMemset.*libno-such-runtime.so"):
        _ = other.cudaMemset
    assert not hasattr(other, "cuNoSuchCall")
    assert not hasattr(other, "strlen")
    np.testing.assert_array_equal(download(other, upload(scu, ramp())), ramp())


def test_the_real_runtime_answers_where_it_loads(scu):
    if scu.cudart is None:
        pytest.skip("needs libcudart")
    scu.cudaGetErrorName.restype = ctypes.c_char_p
    assert scu.cudaGetErrorName(scu.cudaErrorInvalidDevice) == b"cudaErrorInvalidDevice"
    assert scu.cudaThreadSynchronize is scu.cudart.cudaDeviceSynchronize


@pytest.mark.gpu
def test_a_host_address_given_as_a_devices_is_refused(scu):
    host = np.zeros(8, np.uint8)
    assert scu.cudaMemcpy(host.ctypes.data, b"12345678", 8, UP) == INVALID_VALUE
    assert not host.any()


def test_a_copy_to_pinned_memory_has_finished_on_return(scu, dev):
    data = np.resize(ramp(251), 1 << 22)
    block = upload(scu, data)
    with dev.zeros(data.size, np.uint8, "pinned") as pinned:
        dev.synchronize()
        assert scu.cudaMemcpy(pinned.ptr, block.gptr, data.size, DOWN) == 0
        assert ctypes.string_at(pinned.ptr, data.size) == data.tobytes()


def test_a_programs_own_kernel_follows_pointers_in_a_struct(scu, dev):
    source = """
    struct Mesh { int ncell; double time; double *density; };
    __global__ void advance(Mesh *mesh) {
        if ((int)threadIdx.x < mesh->ncell) mesh->density[threadIdx.x] += mesh->time;
    }
    extern "C" int calc(int nthread, void *gmesh) {
        advance<<<1, nthread>>>((Mesh *)gmesh);
        cudaThreadSynchronize();
        return 0;
    };"""
    density, gmesh = upload(scu, np.arange(6.0)), scu.alloc(sizeof(Mesh))
    mesh = Mesh(3, 0.5, density.gptr.value + 16)
    assert scu.cudaMemcpy(gmesh.gptr, byref(mesh), sizeof(mesh), UP) == 0
    with dev.from_pointer(gmesh.gptr.value, (sizeof(Mesh),), np.uint8) as block:
        dev.compile(source).kernel("advance")(block, grid=1, block=32)
        dev.synchronize()
    assert download(scu, density, float).tolist() == [0, 1, 2.5, 3.5, 4.5, 5]
