#include "gpu.h"

#include <base/workers.h>
#include <stdio.h>

static gsh_status set_text(property_value *value, const char *text) {
    text_copy(text, value->text, sizeof value->text);
    return GSH_OK;
}

static gsh_status set_number(property_value *value, int64_t number) {
    value->number = number;
    return GSH_OK;
}

static gsh_status read_attribute(backend_device *device, enum cudaDeviceAttr attribute,
                                 property_value *value) {
    ENTER_AS(device, NO_CONTEXT);
    int number = 0;
    TRY(gpu_result(device, cudaDeviceGetAttribute(&number, attribute, gpu_of(device)->ordinal),
                   "read an attribute"));
    return set_number(value, number);
}

static gsh_status read_uuid(backend_device *device, property_value *value) {
    char *at = value->text + text_copy("GPU", value->text, sizeof value->text);
    for (int i = 0; i < 16; i++) {
        const bool dash = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        at += snprintf(at, 4, "%s%02x", dash ? "-" : "",
                       (unsigned char)gpu_of(device)->properties.uuid.bytes[i]);
    }
    return GSH_OK;
}

static gsh_status read_driver_version(backend_device *device, property_value *value) {
    int32_t version;
    gsh_cuda_get_versions(NULL, &version);
    return set_text(value, gpu_version_text(version).chars);
}

static gsh_status read_toolkit_version(backend_device *device, property_value *value) {
    return set_text(value, gpu_version_text(CUDART_VERSION).chars);
}

static gsh_status read_free_memory(backend_device *device, property_value *value) {
    ENTER(device);
    size_t available = 0, total = 0;
    TRY(gpu_result(device, cudaMemGetInfo(&available, &total), "read the free memory"));
    return set_number(value, (int64_t)available);
}

/* Two transfers a clock, each as wide as the bus. */
static gsh_status read_peak_bandwidth(backend_device *device, property_value *value) {
    TRY(read_attribute(device, cudaDevAttrMemoryClockRate, value));
    value->number *= 2 * 1000 * (int64_t)gpu_of(device)->properties.memoryBusWidth / 8;
    return GSH_OK;
}

/* The float32 lanes, from the throughput table in the CUDA programming guide. */
static gsh_status read_cores_per_multiprocessor(backend_device *device, property_value *value) {
    const int capability = 10 * gpu_of(device)->properties.major + gpu_of(device)->properties.minor;
    return set_number(value, capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128);
}

static gsh_status read_cores(backend_device *device, property_value *value) {
    TRY(read_cores_per_multiprocessor(device, value));
    return set_number(value, value->number * gpu_of(device)->properties.multiProcessorCount);
}

static gsh_status read_compute_mode(backend_device *device, property_value *value) {
    const int mode = gpu_of(device)->compute_mode;
    return set_text(value, mode == cudaComputeModeDefault            ? "default"
                           : mode == cudaComputeModeProhibited       ? "prohibited"
                           : mode == cudaComputeModeExclusiveProcess ? "exclusive process"
                                                                     : "exclusive thread");
}

#define STRING(chars) set_text(value, chars)
#define NUMBER(amount) set_number(value, amount)
#define FIELD(name) set_number(value, (int64_t)prop->name)
#define ATTRIBUTE(name) read_attribute(device, cudaDevAttr##name, value)
#define READ(name) read_##name(device, value)
#define PROPERTY_CASE(key, name, unit, type, on_gpu, on_cpu)                                       \
    case PROPERTY_##key:                                                                           \
        return on_gpu;

gsh_status gpu_get_property(backend_device *device, property key, property_value *value) {
    const struct cudaDeviceProp *prop = &gpu_of(device)->properties;
    value->known = true;
    switch (key) {
        PROPERTY_TABLE(PROPERTY_CASE)
    case PROPERTY_COUNT:
        value->known = false;
    }
    return GSH_OK;
}
