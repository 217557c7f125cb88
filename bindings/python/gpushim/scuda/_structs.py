"""The ctypes structures that scuda programs use."""

import ctypes
from ctypes import c_int, c_size_t, c_uint
from typing import Any

from .._device import Device, _capability
from .._errors import Error


class CudaDim3(ctypes.Structure):
    """CUDA's dim3. An extent that is not given is 1."""

    _fields_ = [(axis, c_uint) for axis in "xyz"]

    def __init__(self, x: int = 1, y: int = 1, z: int = 1) -> None:
        super().__init__(x, y, z)


# Field, C type, and the property of each of its elements.
_FIELDS: list[tuple[str, Any, str]] = [
    ("totalGlobalMem", c_size_t, "total_memory"),
    ("sharedMemPerBlock", c_size_t, "shared_memory_per_block"),
    ("regsPerBlock", c_int, "registers_per_block"),
    ("warpSize", c_int, "warp_size"),
    ("memPitch", c_size_t, "max_pitch"),
    ("maxThreadsPerBlock", c_int, "max_threads_per_block"),
    ("maxThreadsDim", c_int * 3, "max_block_x max_block_y max_block_z"),
    ("maxGridSize", c_int * 3, "max_grid_x max_grid_y max_grid_z"),
    ("totalConstMem", c_size_t, "constant_memory"),
    ("major", c_int, "compute_capability_major"),
    ("minor", c_int, "compute_capability_minor"),
    ("clockRate", c_int, "clock_rate"),
    ("textureAlignment", c_size_t, "texture_alignment"),
    ("deviceOverlap", c_int, "copy_overlap"),
    ("multiProcessorCount", c_int, "multiprocessors"),
    ("kernelExecTimeoutEnabled", c_int, "kernel_timeout"),
    ("integrated", c_int, "integrated"),
    ("canMapHostMemory", c_int, "can_map_host_memory"),
    ("computeMode", c_int, "compute_mode"),
    ("maxTexture1D", c_int, "max_texture_1d"),
    ("maxTexture2D", c_int * 2, "max_texture_2d_x max_texture_2d_y"),
    ("maxTexture3D", c_int * 3, "max_texture_3d_x max_texture_3d_y max_texture_3d_z"),
    (
        "maxTexture2DArray",
        c_int * 3,
        "max_texture_2d_layered_x max_texture_2d_layered_y max_texture_2d_layers",
    ),
    ("surfaceAlignment", c_size_t, "surface_alignment"),
    ("concurrentKernels", c_int, "concurrent_kernels"),
    ("ECCEnabled", c_int, "ecc_enabled"),
    ("pciBusID", c_int, "pci_bus"),
    ("pciDeviceID", c_int, "pci_device"),
    ("tccDriver", c_int, "tcc_driver"),
]

# In the order of the cudaComputeMode enum.
_COMPUTE_MODES = ("default", "exclusive thread", "prohibited", "exclusive process")

_NAME_BYTES = 256


class CudaDeviceProp(ctypes.Structure):
    """A device's properties. This is not today's cudaDeviceProp, so never give it to `cudart`."""

    _fields_ = [("_name", ctypes.c_char * _NAME_BYTES), *(row[:2] for row in _FIELDS)]

    @property
    def name(self) -> str:
        """The model's name, as its maker gives it."""
        return bytes(self._name).decode(errors="replace")

    @property
    def regsPerPerBlock(self) -> int:
        """solvcon's spelling of `regsPerBlock`."""
        return int(self.regsPerBlock)

    def __str__(self) -> str:
        return self.name

    def get_compute_capability(self) -> str:
        """Gives "9.0", say, or "0.0" for the CPU."""
        return f"{self.major}.{self.minor}"

    def has_compute_capability(
        self, major: str | int | tuple[int, int], minor: int | None = None
    ) -> bool:
        """Tells whether the device is at least "2.0" or (2, 0)."""
        return (self.major, self.minor) >= _capability(major, minor)


def fill_properties(target: CudaDeviceProp, device: Device) -> None:
    # Key by key, since Device.properties would make a context on a GPU that is only looked at.
    for field, _, keys in _FIELDS:
        values = tuple(_read_number(device, key) for key in keys.split())
        setattr(target, field, values if len(values) > 1 else values[0])
    target._name = device.name.encode()[: _NAME_BYTES - 1]


def _read_number(device: Device, key: str) -> int:
    try:
        value = device.get_property(key)
    except Error as error:
        if error.status != "GSH_NOT_SUPPORTED":
            raise
        return 0
    return _COMPUTE_MODES.index(value) if key == "compute_mode" else int(value)
