"""gpushim.scuda: choosing a device, its properties, and CUDA's constants."""

import ctypes
import re
import threading
from ctypes import byref, c_int, c_void_p, pointer, sizeof
from pathlib import Path

import numpy as np
import pytest

import gpushim as gs
from gpushim.scuda import CudaDeviceProp, CudaDim3, Scuda


@pytest.fixture
def driver():
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        pytest.skip("needs NVIDIA's driver")


def test_importing_gpushim_does_not_import_scuda(run_python):
    assert run_python("\nimport sys; print('gpushim.scuda' in sys.modules)").stdout == "False\n"


def test_len_counts_gpus_and_the_cpu_only_when_it_is_asked_for(monkeypatch):
    gpus = sum(each.kind == "cuda" for each in gs.devices())
    monkeypatch.delenv("GPUSHIM_DEVICE", raising=False)
    scu = Scuda()
    assert (len(scu), bool(scu), Scuda.has_cuda()) == (gpus, gpus > 0, gpus > 0)
    assert scu.device == scu.use_first_valid_device() == (0 if gpus else None)
    monkeypatch.setenv("GPUSHIM_DEVICE", " CPU ")
    scu = Scuda()
    assert (len(scu), scu.device, Scuda.has_cuda()) == (1, 0, True)
    assert str(scu.devprop) == gs.device("cpu").name
    assert not scu.devprop.has_compute_capability("1.0")


def test_without_a_gpu_calls_say_why_and_how_to_get_the_cpu(monkeypatch):
    monkeypatch.delenv("GPUSHIM_DEVICE", raising=False)
    if scu := Scuda():
        pytest.skip("needs a machine with no GPU")
    count, absent = c_int(7), (scu.cudaErrorNoDevice, scu.cudaErrorInsufficientDriver)
    assert scu.cudaGetDeviceCount(byref(count)) in absent
    assert count.value == 0
    assert scu.cudaMalloc(byref(c_void_p()), 8) in absent
    with pytest.raises(gs.DeviceError, match="GPUSHIM_DEVICE=cpu"):
        scu.alloc(8)
    with pytest.raises(ValueError, match="GPUSHIM_DEVICE=cpu"):
        scu.use_device(0)
    monkeypatch.setenv("GPUSHIM_DEVICE", "cuda")
    assert not Scuda.has_cuda()
    with pytest.raises(gs.Error, match="GPUSHIM_DEVICE"):
        Scuda()


def test_a_device_that_is_not_there_is_refused_and_the_choice_stays(scu):
    count, chosen = c_int(), scu.device
    assert (scu.cudaGetDeviceCount(pointer(count)), count.value) == (0, len(scu))
    for index in (-1, len(scu)):
        with pytest.raises(ValueError, match=f"no device {index}"):
            scu.use_device(index)
        assert scu.cudaSetDevice(c_int(index)) == scu.cudaErrorInvalidDevice
        assert scu.cudaGetDeviceProperties(byref(scu.devprop), index) == scu.cudaErrorInvalidDevice
    assert scu.device == chosen
    assert scu.use_device(np.int64(chosen)) == scu.cudaSuccess


def test_properties_describe_the_device(scu, dev):
    prop = CudaDeviceProp()
    assert scu.cudaGetDeviceProperties(byref(prop), c_int(scu.device)) == 0
    assert bytes(prop) == bytes(scu.devprop)
    assert str(prop) == prop.name == dev.name
    assert prop.totalGlobalMem == dev.get_property("total_memory")
    assert (prop.warpSize, list(prop.maxThreadsDim)) == (32, [1024, 1024, 64])
    assert (prop.major, prop.minor) == (dev.compute_capability or (0, 0))
    scu.devprop.warpSize = 0
    scu.download_device_properties()
    assert scu.devprop.warpSize == 32
    assert scu.cudaGetDeviceProperties(None, 0) == scu.cudaErrorInvalidValue
    with pytest.raises(TypeError, match="CudaDeviceProp, not CudaDim3"):
        scu.cudaGetDeviceProperties(byref(CudaDim3()), 0)


def test_capabilities_compare_as_versions():
    prop = CudaDeviceProp(major=8, minor=6, regsPerBlock=65536)
    assert (prop.get_compute_capability(), prop.regsPerPerBlock) == ("8.6", 65536)
    for asked in [("2.0",), (2, 0), ((2, 0),), ("7.9",), (8, 6)]:
        assert prop.has_compute_capability(*asked) is True
    for asked in [("8.7",), (9, 0), ("10.0",)]:
        assert prop.has_compute_capability(*asked) is False
    with pytest.raises(ValueError, match="new"):
        prop.has_compute_capability("new")


def test_dim3_defaults_to_ones():
    dims = [CudaDim3(), CudaDim3(4, 2), CudaDim3(z=5)]
    assert [(d.x, d.y, d.z) for d in dims] == [(1, 1, 1), (4, 2, 1), (1, 1, 5)]
    assert sizeof(CudaDim3) == 12


def test_constants_have_the_values_in_cudas_header():
    header = Path("/usr/local/cuda/include/driver_types.h")
    if not header.exists():
        pytest.skip(f"needs {header}")
    enums = re.findall(r"^\s+(cuda\w+)\s+=\s+(\d+|0x\w+)", header.read_text(), re.MULTILINE)
    real = {"cudaErrorApiFailureBase": 10000} | {name: int(text, 0) for name, text in enums}
    ours = {n: getattr(Scuda, n) for n in dir(Scuda) if isinstance(getattr(Scuda, n), int)}
    ours = {name: value for name, value in ours.items() if name.startswith("cuda")}
    assert len(ours) > 50
    assert ours == {name: real[name] for name in ours}


@pytest.mark.gpu
@pytest.mark.parametrize("call", ["use_device", "cudaSetDevice"])
def test_choosing_a_device_sets_the_threads_context(scu, driver, call):
    seen = []

    def look():
        context, device = c_void_p(), c_int(-1)
        driver.cuCtxGetCurrent(byref(context))
        driver.cuCtxGetDevice(byref(device))
        seen.append((bool(context), device.value))

    thread = threading.Thread(target=lambda: (look(), getattr(scu, call)(scu.device), look()))
    thread.start()
    thread.join()
    assert seen == [(False, -1), (True, scu.device)]


# Numbers of the driver's CUdevice_attribute enum.
ATTRIBUTES = {
    "maxThreadsPerBlock": [1],
    "maxThreadsDim": [2, 3, 4],
    "maxGridSize": [5, 6, 7],
    "sharedMemPerBlock": [8],
    "totalConstMem": [9],
    "warpSize": [10],
    "memPitch": [11],
    "regsPerBlock": [12],
    "clockRate": [13],
    "textureAlignment": [14],
    "deviceOverlap": [15],
    "multiProcessorCount": [16],
    "kernelExecTimeoutEnabled": [17],
    "integrated": [18],
    "canMapHostMemory": [19],
    "computeMode": [20],
    "maxTexture1D": [21],
    "maxTexture2D": [22, 23],
    "maxTexture3D": [24, 25, 26],
    "maxTexture2DArray": [27, 28, 29],
    "surfaceAlignment": [30],
    "concurrentKernels": [31],
    "ECCEnabled": [32],
    "pciBusID": [33],
    "pciDeviceID": [34],
    "tccDriver": [35],
    "major": [75],
    "minor": [76],
}


@pytest.mark.gpu
@pytest.mark.usefixtures("driver")
def test_every_property_is_what_the_driver_says(scu):
    def ask(attribute):
        value = c_int()
        assert scu.cuDeviceGetAttribute(byref(value), attribute, scu.device) == 0
        return value.value

    ours = {field: np.ravel(getattr(scu.devprop, field)).tolist() for field in ATTRIBUTES}
    assert ours == {field: list(map(ask, numbers)) for field, numbers in ATTRIBUTES.items()}
