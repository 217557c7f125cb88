/* Statuses and error messages. */
#ifndef GPUSHIM_STATUS_H
#define GPUSHIM_STATUS_H

#include "base.h"

typedef int32_t gsh_status;

/* Constant, permanent number, meaning. */
#define GSH_STATUS_TABLE(X)                                                                        \
    X(GSH_OK, 0, "success")                                                                        \
    X(GSH_INVALID_ARGUMENT, 1, "an argument has no meaning")                                       \
    X(GSH_INVALID_HANDLE, 2, "a handle is null, released, forged or of another kind")              \
    X(GSH_OUT_OF_RANGE, 3, "a size, offset or index is past its bounds or the device's limits")    \
    X(GSH_TYPE_MISMATCH, 4, "an element type is not one that the call takes")                      \
    X(GSH_SHAPE_MISMATCH, 5, "a shape is not one that the call takes")                             \
    X(GSH_READ_ONLY, 6, "read-only data was given as an output")                                   \
    X(GSH_WRONG_DEVICE, 7, "objects of different devices were mixed")                              \
    X(GSH_NOT_SUPPORTED, 8, "the device or this build cannot do that")                             \
    X(GSH_OUT_OF_MEMORY, 9, "host or device memory ran out")                                       \
    X(GSH_NOT_FOUND, 10, "nothing has that name")                                                  \
    X(GSH_NO_DRIVER, 11, "no NVIDIA driver is installed")                                          \
    X(GSH_DRIVER_TOO_OLD, 12, "the NVIDIA driver is older than this build needs")                  \
    X(GSH_NO_DEVICE, 13, "no such GPU is visible")                                                 \
    X(GSH_DEVICE_UNUSABLE, 14, "a GPU is present but cannot be used")                              \
    X(GSH_DEVICE_LOST, 15, "the GPU faulted, and stays unusable until the process ends")           \
    X(GSH_FORKED, 16, "the process was forked after CUDA had started")                             \
    X(GSH_EXITING, 17, "the process is exiting")                                                   \
    X(GSH_BACKEND_ERROR, 18, "CUDA or the operating system failed in another way")                 \
    X(GSH_OVERRUN, 19, "something wrote outside an allocation")                                    \
    X(GSH_INVALID_IMAGE, 20, "a module's image is truncated, damaged or of an unknown kind")       \
    X(GSH_WRONG_ARCHITECTURE, 21, "a module's image has no code for the device")                   \
    X(GSH_COMPILE_ERROR, 22, "the source does not compile")                                        \
    X(GSH_NO_COMPILER, 23, "no compiler for the device was found")                                 \
    X(GSH_KERNEL_FAILED, 24, "a kernel on the CPU trapped, or waited for ever")                    \
    X(GSH_OUT_OF_ITERATIONS, 25, "a solver reached its limit of iterations")                       \
    X(GSH_BREAKDOWN, 26, "a solver's method cannot take another step")                             \
    X(GSH_NOT_POSITIVE_DEFINITE, 27, "a matrix is not positive definite, as the method needs")     \
    X(GSH_STAGNATED, 28, "a solver's residual stopped falling before it met the tolerance")        \
    X(GSH_CAPTURING, 29, "another library is capturing a stream, and the call would break that")   \
    X(GSH_INTERRUPTED, 30, "a rank was interrupted, as by Ctrl-C")

enum { GSH_STATUS_TABLE(GSH_TABLE_CONSTANT) };

/* Gives the name of a status's constant, such as "GSH_OUT_OF_RANGE".
 * Fails with GSH_NOT_FOUND for a number that is no status. */
GSH_API gsh_status gsh_status_get_name(gsh_status status, char *text, int64_t capacity,
                                       int64_t *length);

/* Gives the meaning of a status, as in the table above. */
GSH_API gsh_status gsh_status_get_meaning(gsh_status status, char *text, int64_t capacity,
                                          int64_t *length);

/* Copies the message of the last call that failed on this thread, and returns its whole length.
 * It says what was wrong, with the values. Successful calls and releases leave it as it is. */
GSH_API int64_t gsh_error_get_message(char *text, int64_t capacity);

/* Likewise, in the terms of `axes`, a GSH_AXES_ constant. With GSH_AXES_FORTRAN, shapes and indices
 * have the fastest axis first, and axes and indices count from 1. */
GSH_API int64_t gsh_error_describe(int32_t axes, char *text, int64_t capacity);

#endif
