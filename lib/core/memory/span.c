#include "span.h"

#include "guard.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <core/device/recording.h>

#include <inttypes.h>
#include <string.h>

gsh_status shape_measure(const char *name, int32_t ndim, const int64_t *shape, int64_t item,
                         int64_t *nbytes) {
    bool empty = false, overflows = false;
    *nbytes = item;
    for (int32_t axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 0)
            return fail(GSH_INVALID_ARGUMENT, "%s has a negative extent in its shape %s", name,
                        text_shape(ndim, shape).chars);
        empty |= shape[axis] == 0;
        overflows |= __builtin_mul_overflow(*nbytes, shape[axis] ? shape[axis] : 1, nbytes);
    }
    if (overflows)
        return fail(GSH_OUT_OF_RANGE, "%s has shape %s, whose size in bytes overflows 63 bits",
                    name, text_shape(ndim, shape).chars);
    if (empty)
        *nbytes = 0;
    return GSH_OK;
}

span span_dense(void *data, int32_t dtype, int32_t ndim, const int64_t *shape) {
    span self = {.data = data, .dtype = dtype, .ndim = ndim};
    int64_t stride = dtype_of(dtype)->size;
    for (int32_t axis = ndim - 1; axis >= 0; axis--) {
        self.shape[axis] = shape[axis];
        self.strides[axis] = stride;
        stride *= shape[axis] ? shape[axis] : 1;
    }
    return self;
}

gsh_status span_allocate(stream *queue, int32_t dtype, int32_t ndim, const int64_t *shape,
                         const char *label, span *out) {
    int64_t nbytes = 0;
    buffer *memory = NULL;
    TRY(shape_measure(label, ndim, shape, dtype_of(dtype)->size, &nbytes));
    const gsh_buffer_desc desc = attribution_describe(label);
    TRY(buffer_allocate(queue, nbytes, &desc, &memory));
    *out = span_dense(memory->data, dtype, ndim, shape);
    out->buffer = memory;
    return GSH_OK;
}

gsh_status view_clear_output(gsh_view *out) {
    TRY(WRITE_DESCRIPTOR(gsh_view, out, &(gsh_view){0}));
    if (out->struct_size < (int64_t)(offsetof(gsh_view, strides) + sizeof out->strides))
        return fail(GSH_INVALID_ARGUMENT, "`out` is too small; set its struct_size to its sizeof");
    return GSH_OK;
}

gsh_view span_view(const span *self, bool read_only) {
    gsh_view view = {.dtype = self->dtype, .ndim = self->ndim};
    view.flags = GSH_VIEW_STRIDED | (read_only ? GSH_VIEW_READ_ONLY : 0) |
                 (self->swapped ? GSH_VIEW_BYTE_SWAPPED : 0);
    memcpy(view.shape, self->shape, sizeof view.shape);
    memcpy(view.strides, self->strides, sizeof view.strides);
    return view;
}

int64_t span_count(const span *self) {
    int64_t count = 1;
    for (int32_t axis = 0; axis < self->ndim; axis++)
        count *= self->shape[axis];
    return count;
}

int64_t span_bytes(const span *self) {
    return span_count(self) * dtype_of(self->dtype)->size;
}

bool span_reach(const span *self, int64_t offset, int64_t *low, int64_t *high) {
    *low = offset;
    bool overflows = __builtin_add_overflow(offset, dtype_of(self->dtype)->size, high);
    for (int32_t axis = 0; axis < self->ndim; axis++) {
        int64_t step;
        overflows |= __builtin_mul_overflow(self->shape[axis] - 1, self->strides[axis], &step);
        int64_t *end = step < 0 ? low : high;
        overflows |= __builtin_add_overflow(*end, step, end);
    }
    int64_t width;
    return !overflows && !__builtin_sub_overflow(*high, *low, &width);
}

static gsh_status check_fields(const gsh_view *view, const char *name) {
    TRY(check_reserved("gsh_view", view->reserved));
    TRY(check_flags("gsh_view", view->flags,
                    GSH_VIEW_READ_ONLY | GSH_VIEW_BYTE_SWAPPED | GSH_VIEW_STRIDED |
                        GSH_VIEW_FIELD));
    TRY(dtype_check(view->dtype));
    if (view->ndim < 0 || view->ndim > GSH_MAX_NDIM)
        return fail(GSH_INVALID_ARGUMENT, "%s has %d axes; a view has 0 to %d", name, view->ndim,
                    GSH_MAX_NDIM);
    if (view->ndim == 0 && view->shape[0] > 1)
        return fail(GSH_INVALID_ARGUMENT,
                    "%s has an extent of %" PRId64 " but no axes; set its ndim", name,
                    view->shape[0]);
    if (view->buffer.id && view->host)
        return fail(GSH_INVALID_ARGUMENT, "%s has both a buffer and a host pointer", name);
    int64_t nbytes;
    return shape_measure(name, view->ndim, view->shape, dtype_of(view->dtype)->size, &nbytes);
}

static gsh_status locate(const gsh_view *view, const char *name, span *self) {
    int64_t low, high;
    if (!span_reach(self, view->offset, &low, &high))
        return fail(GSH_OUT_OF_RANGE, "%s has an offset and strides that overflow 63 bits", name);
    if (self->buffer) {
        if (low < 0 || high > self->buffer->nbytes)
            return fail(GSH_OUT_OF_RANGE,
                        "%s, of shape %s, reaches bytes %" PRId64 " to %" PRId64
                        " of a buffer of %" PRId64 " bytes",
                        name, text_shape(self->ndim, self->shape).chars, low, high,
                        self->buffer->nbytes);
        self->data = self->buffer->data + view->offset;
        return GSH_OK;
    }
    if (!view->host)
        return fail(GSH_INVALID_ARGUMENT, "%s has no data: its buffer and host pointer are null",
                    name);
    const int64_t address = (int64_t)((uintptr_t)view->host & (((uint64_t)1 << 56) - 1));
    if (low <= -address || high > ((int64_t)1 << 56) - address)
        return fail(GSH_OUT_OF_RANGE, "%s reaches outside the host's address space", name);
    self->data = (char *)view->host + view->offset;
    return GSH_OK;
}

/* `self` starts dense. Strides that say otherwise without their flag are a slip. */
static gsh_status read_strides(const gsh_view *view, const char *name, span *self) {
    const bool strided = view->flags & GSH_VIEW_STRIDED;
    for (int32_t axis = 0; axis < view->ndim; axis++) {
        const int64_t stride = view->strides[axis];
        if (view->shape[axis] <= 1 || stride == self->strides[axis])
            continue;
        if (strided)
            self->strides[axis] = stride;
        else if (stride != 0 && span_count(self) > 0)
            return fail(GSH_INVALID_ARGUMENT,
                        "%s has stride %" PRId64 " along axis %s but is not flagged "
                        "GSH_VIEW_STRIDED; set the flag, or zero the strides",
                        name, stride, text_axis(view->ndim, axis).chars);
    }
    return GSH_OK;
}

static gsh_status check_writable(const span *self, const char *name) {
    if (self->read_only)
        return fail(GSH_READ_ONLY, "%s is read-only, so it cannot be written", name);
    for (int32_t axis = 0; axis < self->ndim; axis++)
        if (self->strides[axis] == 0 && self->shape[axis] > 1 && span_count(self) > 0)
            return fail(GSH_INVALID_ARGUMENT,
                        "%s has stride 0 along axis %s, so its elements cannot each be written",
                        name, text_axis(self->ndim, axis).chars);
    return GSH_OK;
}

static void mark_written(uint8_t *marks, const span *self, int32_t axis) {
    const int64_t item = dtype_of(self->dtype)->size;
    if (axis == self->ndim)
        memset(marks, 1, (size_t)item);
    else if (axis == self->ndim - 1 && self->strides[axis] == item)
        memset(marks, 1, (size_t)(item * self->shape[axis]));
    else
        for (int64_t i = 0; i < self->shape[axis]; i++)
            mark_written(marks + i * self->strides[axis], self, axis + 1);
}

/* Until there is a checker to ask, a buffer that is partly written counts as wholly so. */
static gsh_status note_written(const span *self) {
    live_range *live = &self->buffer->root->live;
    write_marks *map = NULL;
    if (!live->may_be_unset)
        return GSH_OK;
    if (span_bytes(self) < live->nbytes && checks_enabled(self->buffer->device))
        TRY(live_hold_written(live, &map));
    if (map)
        mark_written(map->bytes + (self->data - live->data), self, 0);
    else
        live_note_all_written(live);
    write_marks_drop(map);
    return GSH_OK;
}

gsh_status span_resolve(const gsh_view *view, span_role role, const char *name, span *out) {
    if (!view)
        return fail(GSH_INVALID_ARGUMENT, "the view `%s` is null", name);
    gsh_view given;
    TRY(READ_DESCRIPTOR(gsh_view, view, &given));
    TRY(check_fields(&given, name));
    *out = span_dense(NULL, given.dtype, given.ndim, given.shape);
    out->swapped = given.flags & GSH_VIEW_BYTE_SWAPPED && dtype_of(given.dtype)->size > 1;
    TRY(read_strides(&given, name, out));
    if (given.buffer.id)
        TRY(buffer_resolve(given.buffer, &out->buffer));
    out->read_only = given.flags & GSH_VIEW_READ_ONLY ||
                     (out->buffer && out->buffer->flags & GSH_BUFFER_READ_ONLY);
    if (role == SPAN_OUTPUT)
        TRY(check_writable(out, name));
    if (span_count(out) == 0)
        return GSH_OK;
    TRY(locate(&given, name, out));
    return role == SPAN_OUTPUT && out->buffer ? note_written(out) : GSH_OK;
}

bool span_is_plain(const span *self) {
    int64_t stride = dtype_of(self->dtype)->size;
    if (self->swapped || (uintptr_t)self->data % (uintptr_t)stride != 0)
        return false;
    for (int32_t axis = self->ndim - 1; axis >= 0; axis--) {
        if (self->shape[axis] > 1 && self->strides[axis] != stride)
            return false;
        stride *= self->shape[axis];
    }
    return true;
}

bool spans_overlap(const span *a, const span *b) {
    int64_t a_low, a_high, b_low, b_high;
    if (span_count(a) == 0 || span_count(b) == 0)
        return false;
    span_reach(a, (int64_t)(uintptr_t)a->data, &a_low, &a_high);
    span_reach(b, (int64_t)(uintptr_t)b->data, &b_low, &b_high);
    return a_low < b_high && b_low < a_high;
}

device *span_gpu(const span *self) {
    return self->buffer && !self->buffer->device->backend->is_host ? self->buffer->device : NULL;
}

gsh_status span_use(const span *self, stream *queue) {
    return self->buffer ? stream_use(queue, self->buffer, &self->buffer->root->usage) : GSH_OK;
}

bool span_on_host(const span *self) {
    return !self->buffer || self->buffer->flags & GSH_BUFFER_HOST_VISIBLE;
}

gsh_status span_expect_dtype(const span *self, const char *name, int32_t dtype) {
    if (self->dtype != dtype)
        return fail(GSH_TYPE_MISMATCH, "%s is %s, but must be %s", name,
                    dtype_of(self->dtype)->name, dtype_of(dtype)->name);
    return GSH_OK;
}

gsh_status span_expect_shape(const span *self, const char *name, int32_t ndim,
                             const int64_t *shape) {
    if (self->ndim != ndim || memcmp(self->shape, shape, (size_t)ndim * sizeof *shape) != 0)
        return fail(GSH_SHAPE_MISMATCH, "%s has shape %s, but must have shape %s", name,
                    text_shape(self->ndim, self->shape).chars, text_shape(ndim, shape).chars);
    return GSH_OK;
}

gsh_status span_expect_device(const span *self, const char *name, const stream *queue) {
    if (self->buffer && self->buffer->device != queue->device)
        return fail(GSH_WRONG_DEVICE, "%s is on %s, but the stream is on %s", name,
                    self->buffer->device->id, queue->device->id);
    return GSH_OK;
}

gsh_status span_expect_buffer(const span *self, const char *name, const stream *queue) {
    if (!self->buffer)
        return fail(GSH_INVALID_ARGUMENT, "%s must be of a buffer, not of host memory", name);
    return span_expect_device(self, name, queue);
}
