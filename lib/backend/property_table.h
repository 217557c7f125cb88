/* Every device property, a row each: key, name, unit, type, its value on a GPU, and on the CPU.
 * Only lib/cuda expands the fifth column and only lib/cpu the sixth; each defines the words there.
 */
#ifndef BACKEND_PROPERTY_TABLE_H
#define BACKEND_PROPERTY_TABLE_H

/* The CPU device has the limits of an H100, so that what runs on one fits the other. */
/* clang-format off */
#define PROPERTY_TABLE(X) \
    X(id, "Device", "", TEXT, STRING(device->id), STRING(device->id)) \
    X(kind, "Kind", "", TEXT, STRING("cuda"), STRING("cpu")) \
    X(name, "Name", "", TEXT, STRING(prop->name), READ(model_name)) \
    X(uuid, "UUID", "", TEXT, READ(uuid), NONE) \
    X(compute_capability_major, "Compute capability, major", "", INTEGER, FIELD(major), NONE) \
    X(compute_capability_minor, "Compute capability, minor", "", INTEGER, FIELD(minor), NONE) \
    X(driver_version, "Newest CUDA version of the driver", "", TEXT, READ(driver_version), NONE) \
    X(toolkit_version, "CUDA version of this build", "", TEXT, READ(toolkit_version), NONE) \
    X(total_memory, "Total memory", "bytes", INTEGER, FIELD(totalGlobalMem), READ(total_memory)) \
    X(free_memory, "Free memory", "bytes", INTEGER, READ(free_memory), READ(free_memory)) \
    X(peak_bandwidth, "Peak memory bandwidth", "bytes/s", INTEGER, READ(peak_bandwidth), NONE) \
    X(multiprocessors, "Multiprocessors", "", INTEGER, FIELD(multiProcessorCount), NONE) \
    X(cores_per_multiprocessor, "Cores per multiprocessor", "", INTEGER, READ(cores_per_multiprocessor), NONE) \
    X(cores, "Cores", "", INTEGER, READ(cores), NUMBER(workers_count_cores())) \
    X(host_threads, "Host threads", "", INTEGER, NUMBER(workers_count()), NUMBER(workers_count())) \
    X(clock_rate, "Clock rate", "kHz", INTEGER, ATTRIBUTE(ClockRate), NONE) \
    X(memory_clock_rate, "Memory clock rate", "kHz", INTEGER, ATTRIBUTE(MemoryClockRate), NONE) \
    X(memory_bus_width, "Memory bus width", "bits", INTEGER, FIELD(memoryBusWidth), NONE) \
    X(l2_cache_size, "L2 cache", "bytes", INTEGER, FIELD(l2CacheSize), NONE) \
    X(constant_memory, "Constant memory", "bytes", INTEGER, FIELD(totalConstMem), NUMBER(65536)) \
    X(shared_memory_per_block, "Shared memory per block", "bytes", INTEGER, FIELD(sharedMemPerBlock), NUMBER(49152)) \
    X(max_shared_memory_per_block, "Shared memory per block, on request", "bytes", INTEGER, FIELD(sharedMemPerBlockOptin), NUMBER(232448)) \
    X(shared_memory_per_multiprocessor, "Shared memory per multiprocessor", "bytes", INTEGER, FIELD(sharedMemPerMultiprocessor), NONE) \
    X(registers_per_block, "Registers per block", "", INTEGER, FIELD(regsPerBlock), NONE) \
    X(registers_per_multiprocessor, "Registers per multiprocessor", "", INTEGER, FIELD(regsPerMultiprocessor), NONE) \
    X(warp_size, "Warp size", "", INTEGER, FIELD(warpSize), NUMBER(32)) \
    X(max_threads_per_multiprocessor, "Most threads per multiprocessor", "", INTEGER, FIELD(maxThreadsPerMultiProcessor), NONE) \
    X(max_threads_per_block, "Most threads per block", "", INTEGER, FIELD(maxThreadsPerBlock), NUMBER(1024)) \
    X(max_block_x, "Largest block, x", "", INTEGER, FIELD(maxThreadsDim[0]), NUMBER(1024)) \
    X(max_block_y, "Largest block, y", "", INTEGER, FIELD(maxThreadsDim[1]), NUMBER(1024)) \
    X(max_block_z, "Largest block, z", "", INTEGER, FIELD(maxThreadsDim[2]), NUMBER(64)) \
    X(max_grid_x, "Largest grid, x", "", INTEGER, FIELD(maxGridSize[0]), NUMBER(2147483647)) \
    X(max_grid_y, "Largest grid, y", "", INTEGER, FIELD(maxGridSize[1]), NUMBER(65535)) \
    X(max_grid_z, "Largest grid, z", "", INTEGER, FIELD(maxGridSize[2]), NUMBER(65535)) \
    X(max_texture_1d, "Largest 1D texture", "", INTEGER, FIELD(maxTexture1D), NUMBER(131072)) \
    X(max_texture_2d_x, "Largest 2D texture, x", "", INTEGER, FIELD(maxTexture2D[0]), NUMBER(131072)) \
    X(max_texture_2d_y, "Largest 2D texture, y", "", INTEGER, FIELD(maxTexture2D[1]), NUMBER(65536)) \
    X(max_texture_3d_x, "Largest 3D texture, x", "", INTEGER, FIELD(maxTexture3D[0]), NUMBER(16384)) \
    X(max_texture_3d_y, "Largest 3D texture, y", "", INTEGER, FIELD(maxTexture3D[1]), NUMBER(16384)) \
    X(max_texture_3d_z, "Largest 3D texture, z", "", INTEGER, FIELD(maxTexture3D[2]), NUMBER(16384)) \
    X(max_texture_1d_layered_x, "Largest layered 1D texture, x", "", INTEGER, FIELD(maxTexture1DLayered[0]), NUMBER(32768)) \
    X(max_texture_1d_layers, "Most layers of a 1D texture", "", INTEGER, FIELD(maxTexture1DLayered[1]), NUMBER(2048)) \
    X(max_texture_2d_layered_x, "Largest layered 2D texture, x", "", INTEGER, FIELD(maxTexture2DLayered[0]), NUMBER(32768)) \
    X(max_texture_2d_layered_y, "Largest layered 2D texture, y", "", INTEGER, FIELD(maxTexture2DLayered[1]), NUMBER(32768)) \
    X(max_texture_2d_layers, "Most layers of a 2D texture", "", INTEGER, FIELD(maxTexture2DLayered[2]), NUMBER(2048)) \
    X(max_texture_cubemap, "Largest cubemap texture", "", INTEGER, FIELD(maxTextureCubemap), NUMBER(32768)) \
    X(max_texture_cubemap_layered, "Largest layered cubemap texture", "", INTEGER, FIELD(maxTextureCubemapLayered[0]), NUMBER(32768)) \
    X(max_texture_cubemap_layers, "Most layers of a cubemap texture", "", INTEGER, NUMBER(prop->maxTextureCubemapLayered[1] / 6), NUMBER(341)) \
    X(max_texture_1d_linear, "Largest texture over linear memory", "", INTEGER, ATTRIBUTE(MaxTexture1DLinearWidth), NUMBER(268435456)) \
    X(max_texture_2d_linear_x, "Largest pitched texture, x", "", INTEGER, FIELD(maxTexture2DLinear[0]), NUMBER(131072)) \
    X(max_texture_2d_linear_y, "Largest pitched texture, y", "", INTEGER, FIELD(maxTexture2DLinear[1]), NUMBER(65000)) \
    X(max_texture_2d_linear_pitch, "Largest pitch of a texture", "bytes", INTEGER, FIELD(maxTexture2DLinear[2]), NUMBER(2097120)) \
    X(max_surface_1d, "Largest 1D surface", "", INTEGER, FIELD(maxSurface1D), NUMBER(32768)) \
    X(max_surface_2d_x, "Largest 2D surface, x", "", INTEGER, FIELD(maxSurface2D[0]), NUMBER(131072)) \
    X(max_surface_2d_y, "Largest 2D surface, y", "", INTEGER, FIELD(maxSurface2D[1]), NUMBER(65536)) \
    X(max_surface_3d_x, "Largest 3D surface, x", "", INTEGER, FIELD(maxSurface3D[0]), NUMBER(16384)) \
    X(max_surface_3d_y, "Largest 3D surface, y", "", INTEGER, FIELD(maxSurface3D[1]), NUMBER(16384)) \
    X(max_surface_3d_z, "Largest 3D surface, z", "", INTEGER, FIELD(maxSurface3D[2]), NUMBER(16384)) \
    X(max_surface_1d_layered_x, "Largest layered 1D surface, x", "", INTEGER, FIELD(maxSurface1DLayered[0]), NUMBER(32768)) \
    X(max_surface_1d_layers, "Most layers of a 1D surface", "", INTEGER, FIELD(maxSurface1DLayered[1]), NUMBER(2048)) \
    X(max_surface_2d_layered_x, "Largest layered 2D surface, x", "", INTEGER, FIELD(maxSurface2DLayered[0]), NUMBER(32768)) \
    X(max_surface_2d_layered_y, "Largest layered 2D surface, y", "", INTEGER, FIELD(maxSurface2DLayered[1]), NUMBER(32768)) \
    X(max_surface_2d_layers, "Most layers of a 2D surface", "", INTEGER, FIELD(maxSurface2DLayered[2]), NUMBER(2048)) \
    X(max_surface_cubemap, "Largest cubemap surface", "", INTEGER, FIELD(maxSurfaceCubemap), NUMBER(32768)) \
    X(max_surface_cubemap_layered, "Largest layered cubemap surface", "", INTEGER, FIELD(maxSurfaceCubemapLayered[0]), NUMBER(32768)) \
    X(max_surface_cubemap_layers, "Most layers of a cubemap surface", "", INTEGER, NUMBER(prop->maxSurfaceCubemapLayered[1] / 6), NUMBER(341)) \
    X(max_pitch, "Largest pitch of a copy", "bytes", INTEGER, FIELD(memPitch), NUMBER(2147483647)) \
    X(texture_alignment, "Texture alignment", "bytes", INTEGER, FIELD(textureAlignment), NUMBER(512)) \
    X(texture_pitch_alignment, "Texture pitch alignment", "bytes", INTEGER, FIELD(texturePitchAlignment), NUMBER(32)) \
    X(surface_alignment, "Surface alignment", "bytes", INTEGER, FIELD(surfaceAlignment), NUMBER(512)) \
    X(copy_overlap, "Copies overlap kernels", "", BOOLEAN, ATTRIBUTE(GpuOverlap), NUMBER(0)) \
    X(copy_engines, "Copy engines", "", INTEGER, FIELD(asyncEngineCount), NONE) \
    X(concurrent_kernels, "Concurrent kernels", "", BOOLEAN, FIELD(concurrentKernels), NUMBER(0)) \
    X(kernel_timeout, "Run time limit on kernels", "", BOOLEAN, ATTRIBUTE(KernelExecTimeout), NUMBER(0)) \
    X(integrated, "Shares the host's memory", "", BOOLEAN, FIELD(integrated), NUMBER(1)) \
    X(can_map_host_memory, "Maps page-locked host memory", "", BOOLEAN, FIELD(canMapHostMemory), NUMBER(1)) \
    X(ecc_enabled, "ECC", "", BOOLEAN, FIELD(ECCEnabled), NONE) \
    X(tcc_driver, "TCC driver", "", BOOLEAN, FIELD(tccDriver), NONE) \
    X(unified_addressing, "Unified addressing", "", BOOLEAN, FIELD(unifiedAddressing), NUMBER(1)) \
    X(managed_memory, "Managed memory", "", BOOLEAN, FIELD(managedMemory), NONE) \
    X(memory_pools, "Memory pools", "", BOOLEAN, FIELD(memoryPoolsSupported), NONE) \
    X(compute_preemption, "Compute preemption", "", BOOLEAN, FIELD(computePreemptionSupported), NONE) \
    X(cooperative_launch, "Cooperative launch", "", BOOLEAN, FIELD(cooperativeLaunch), NUMBER(0)) \
    X(compute_mode, "Compute mode", "", TEXT, READ(compute_mode), NONE) \
    X(pci_domain, "PCI domain", "", INTEGER, FIELD(pciDomainID), NONE) \
    X(pci_bus, "PCI bus", "", INTEGER, FIELD(pciBusID), NONE) \
    X(pci_device, "PCI device", "", INTEGER, FIELD(pciDeviceID), NONE)
/* clang-format on */

#endif
