/* Devices and their properties. Devices live as long as the process and are not released. */
#ifndef GPUSHIM_DEVICE_H
#define GPUSHIM_DEVICE_H

#include "status.h"

/* Counts the devices: every visible GPU, then the CPU, so at least 1. Starts CUDA. */
GSH_API gsh_status gsh_device_get_count(int32_t *count);

/* Gives the device at `index` of that list. Fails with GSH_OUT_OF_RANGE. */
GSH_API gsh_status gsh_device_get(int32_t index, gsh_device *out);

/* Finds a device by `name`: "cpu", "cuda" or "cuda:N", in any case, with blanks around it ignored.
 * "cuda" is the GPU of the local rank that the launcher gave this process, or else the first usable
 * one. A GPU in exclusive-process mode is taken for this process, or passed over if another has it.
 * A null or empty name is the default device: GPUSHIM_DEVICE if set, else "cuda", else, where there
 * is no driver or no visible GPU, the CPU. Asking for the CPU does not start CUDA.
 * Fails as gsh_cuda_check does when the GPU that was asked for cannot be had. */
GSH_API gsh_status gsh_device_find(const char *name, gsh_device *out);

/* Succeeds if work can run on the device, and otherwise says why not: GSH_DEVICE_UNUSABLE,
 * GSH_DEVICE_LOST, GSH_FORKED or GSH_EXITING. */
GSH_API gsh_status gsh_device_check(gsh_device device);

/* Waits for all work on the device, other libraries' work included. */
GSH_API gsh_status gsh_device_synchronize(gsh_device device);

/* As gsh_stream_poll, for the device's default stream and every stream that has a handle. */
GSH_API gsh_status gsh_device_poll(gsh_device device, double timeout_seconds, int32_t *done);

/* Makes the GPU the calling thread's current CUDA device, as cudaSetDevice does, for hand-written
 * CUDA that follows. It is the one call that changes the thread's context, and no gpushim call
 * depends on it. It does nothing for the CPU. */
GSH_API gsh_status gsh_device_make_current(gsh_device device);

/* Succeeds if a GPU is usable. Otherwise the message says why not and what to do, and the status
 * is GSH_NO_DRIVER, GSH_DRIVER_TOO_OLD, GSH_NO_DEVICE, GSH_DEVICE_UNUSABLE, GSH_DEVICE_LOST,
 * GSH_FORKED, or GSH_NOT_SUPPORTED in a build without CUDA. Starts CUDA. */
GSH_API gsh_status gsh_cuda_check(void);

/* Gives the CUDA version that the library was built with and the newest that the driver runs, as
 * 1000 * major + 10 * minor, or 0 for none. Either pointer may be null. Does not start CUDA. */
GSH_API void gsh_cuda_get_versions(int32_t *toolkit, int32_t *driver);

/* Reads a compute capability written "8.6", "8", "86" or "sm_86".
 * Fails with GSH_INVALID_ARGUMENT on anything else. */
GSH_API gsh_status gsh_capability_parse(const char *text, int32_t *major, int32_t *minor);

/* Sets *answer to 1 if the device's compute capability is major.minor or later, else to 0.
 * The CPU has none, so its answer is always 0. */
GSH_API gsh_status gsh_device_has_capability(gsh_device device, int32_t major, int32_t minor,
                                             int32_t *answer);

/* The types of property. A boolean is read as an integer, 0 or 1. */
enum { GSH_PROPERTY_INTEGER = 0, GSH_PROPERTY_BOOLEAN = 1, GSH_PROPERTY_TEXT = 2 };

typedef struct gsh_property_info {
    int64_t struct_size;
    char key[64];  /* permanent, such as "total_memory" */
    char name[96]; /* for people, such as "Total memory" */
    char unit[20]; /* "bytes", "bytes/s", "kHz", "bits" or "" */
    int32_t type;  /* a GSH_PROPERTY_ constant */
} gsh_property_info;

/* Counts the property keys that this library knows. */
GSH_API int32_t gsh_property_get_count(void);

/* Describes the key at `index`. Keys are permanent; their order is not. */
GSH_API gsh_status gsh_property_get_info(int32_t index, gsh_property_info *info);

/* Reads an integer or boolean property. Fails with GSH_NOT_FOUND for an unknown key,
 * GSH_TYPE_MISMATCH for a text property, and GSH_NOT_SUPPORTED if this kind of device has no such
 * property. Only "free_memory" makes a CUDA context. */
GSH_API gsh_status gsh_device_get_integer(gsh_device device, const char *key, int64_t *value);

/* Reads a text property, and fails likewise. Every device has "id" (as gsh_device_find takes it),
 * "kind" ("cuda" or "cpu") and "name". */
GSH_API gsh_status gsh_device_get_text(gsh_device device, const char *key, char *text,
                                       int64_t capacity, int64_t *length);

#endif
