/* Spans: views that have been checked, with their address and strides worked out. */
#ifndef MEMORY_SPAN_H
#define MEMORY_SPAN_H

#include "buffer.h"
#include <base/dtype.h>

/* Declare one that owns its reference `HELD span name = {0}`. Plain copies of it borrow. */
typedef struct span {
    buffer *buffer; /* null for the caller's host memory */
    char *data;     /* the element whose indices are 0 */
    int32_t dtype, ndim;
    bool swapped, read_only;
    int64_t shape[GSH_MAX_NDIM], strides[GSH_MAX_NDIM];
} span;

typedef enum span_role { SPAN_INPUT, SPAN_OUTPUT } span_role;

/* `name` is the argument's, for messages. */
gsh_status span_resolve(const gsh_view *view, span_role role, const char *name, span *out);

/* Checks extents, and gives the bytes of a dense array of them. */
gsh_status shape_measure(const char *name, int32_t ndim, const int64_t *shape, int64_t item,
                         int64_t *nbytes);

/* A dense span at `data`, in no buffer. */
span span_dense(void *data, int32_t dtype, int32_t ndim, const int64_t *shape);

/* Allocates a dense span from the tracked pool. */
gsh_status span_allocate(stream *queue, int32_t dtype, int32_t ndim, const int64_t *shape,
                         const char *label, span *out);

/* Nulls a view that a call is to fill in with a new buffer, and checks that it has room for one. */
gsh_status view_clear_output(gsh_view *out);

/* The span's type, shape, strides and flags as a view, with no memory yet. */
gsh_view span_view(const span *self, bool read_only);

/* Finds the bytes from *low up to *high that hold every element of a span that is not empty, if the
 * one whose indices are 0 is at `offset`. False if that overflows. */
bool span_reach(const span *self, int64_t offset, int64_t *low, int64_t *high);

int64_t span_count(const span *self);
int64_t span_bytes(const span *self);

/* In C order, with no gaps, in the host's byte order, and aligned to its elements. */
bool span_is_plain(const span *self);

/* Whether the ranges of addresses that they reach intersect. */
bool spans_overlap(const span *a, const span *b);

/* The GPU whose buffer this is, or null for the host's and the CPU device's memory. */
device *span_gpu(const span *self);

/* As stream_use, for the span's buffer if it has one. */
gsh_status span_use(const span *self, stream *queue);

/* Whether the host can reach it at `data`. */
bool span_on_host(const span *self);

gsh_status span_expect_dtype(const span *self, const char *name, int32_t dtype);
gsh_status span_expect_shape(const span *self, const char *name, int32_t ndim,
                             const int64_t *shape);

/* Refuses a buffer that is not of the stream's device. */
gsh_status span_expect_device(const span *self, const char *name, const stream *queue);

/* Refuses host memory too. */
gsh_status span_expect_buffer(const span *self, const char *name, const stream *queue);

#endif
