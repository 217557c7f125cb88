/* The part of helpers.h that is the same in C and C++. */
#ifndef GPUSHIM_HELPERS_SHARED_H
#define GPUSHIM_HELPERS_SHARED_H

#include "../launch.h"
#include "../view.h"
#include "each.h"

#include <string.h>

/* X(type, its constant, the kind of argument that it makes) */
#define GSH_NUMBER_TYPES_(X)                                                                       \
    X(signed char, GSH_INT8, signed)                                                               \
    X(short, GSH_INT16, signed)                                                                    \
    X(int, GSH_INT32, signed)                                                                      \
    X(long, sizeof(long) == 8 ? GSH_INT64 : GSH_INT32, signed)                                     \
    X(long long, GSH_INT64, signed)                                                                \
    X(unsigned char, GSH_UINT8, unsigned)                                                          \
    X(unsigned short, GSH_UINT16, unsigned)                                                        \
    X(unsigned, GSH_UINT32, unsigned)                                                              \
    X(unsigned long, sizeof(long) == 8 ? GSH_UINT64 : GSH_UINT32, unsigned)                        \
    X(unsigned long long, GSH_UINT64, unsigned)                                                    \
    X(float, GSH_FLOAT32, real)                                                                    \
    X(double, GSH_FLOAT64, real)

/* Gives a count and a list. The `|` keeps the cast from taking a fraction or a pointer. */
#define GSH_EXTENT_(extent) (int64_t)((extent) | 0)
#define GSH_EXTENTS_(most, ...)                                                                    \
    GSH_COUNT_(__VA_ARGS__) + GSH_REQUIRE_(GSH_COUNT_(__VA_ARGS__) <= (most), too_many_extents),   \
        GSH_LIST_(int64_t, GSH_EACH_(GSH_EXTENT_, __VA_ARGS__))

#define GSH_SHAPED_(type, ...)                                                                     \
    gsh_shaped_(GSH_DTYPE_(type), GSH_IS_CONST_(type), GSH_EXTENTS_(GSH_MAX_NDIM, __VA_ARGS__))

static inline gsh_view gsh_shaped_(int32_t dtype, int is_const, int ndim, const int64_t *shape) {
    gsh_view view;
    memset(&view, 0, sizeof view);
    view.struct_size = sizeof view;
    view.dtype = dtype;
    view.flags = is_const ? GSH_VIEW_READ_ONLY : 0;
    view.ndim = ndim;
    for (int axis = 0; axis < ndim; axis++)
        view.shape[axis] = shape[axis];
    return view;
}

/* A macro, since GCC takes a const pointer to an output that is not yet written for a mistake. */
#define GSH_PLACE_(pointer, view) gsh_place_at_((uintptr_t)(pointer), view)

static inline gsh_view gsh_place_at_(uintptr_t address, gsh_view view) {
    view.host = (void *)address;
    return view;
}

static inline gsh_view gsh_place_in_(gsh_buffer buffer, gsh_view view) {
    view.buffer = buffer;
    return view;
}

static inline gsh_launch_desc gsh_threads_(int ndim, const int64_t *threads) {
    gsh_launch_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.struct_size = sizeof desc;
    desc.thread_ndim = ndim;
    for (int axis = 0; axis < ndim; axis++)
        desc.threads[axis] = threads[axis];
    return desc;
}

static inline gsh_argument gsh_argument_of_(int32_t kind, uint64_t handle, int64_t integer,
                                            const void *data) {
    const gsh_argument argument = {kind, 0, handle, integer, 0, data};
    return argument;
}

static inline gsh_argument gsh_real_argument_(double value) {
    const gsh_argument argument = {GSH_ARGUMENT_REAL, 0, 0, 0, value, NULL};
    return argument;
}

#endif
