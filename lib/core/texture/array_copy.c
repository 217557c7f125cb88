/* Copies into and out of arrays. */
#include "array.h"

#include <base/error.h>
#include <base/profile.h>
#include <core/copy/copy.h>
#include <core/device/ordering.h>
#include <core/memory/pins.h>

#include <string.h>

typedef struct array_place {
    array *array;
    int64_t origin[GSH_MAX_NDIM];
    bool into_array;
    conversion *conversion; /* of what goes into the array, or null */
} array_place;

/* Queues the copy between dense, stored texels and a box that starts `offset` into the place. */
static gsh_status move_box(stream *queue, const array_place *place, const plan *box,
                           const int64_t *offset, void *texels) {
    const array *self = place->array;
    const int32_t leading = array_leading_axes(self->format.kind),
                  end = leading + self->format.ndim;
    array_region region = {.extent = {1, 1, 1}};
    for (int32_t axis = leading == 2; axis < end; axis++) {
        const int32_t along = axis < leading ? 2 : end - 1 - axis;
        region.origin[along] = place->origin[axis] + offset[axis];
        region.extent[along] = box->axes[axis].extent;
    }
    /* Cubemaps follow each other along z, so unless all faces go, each takes its own copy. */
    const int64_t faces = leading == 2 ? self->shape[1] : 0;
    int64_t pieces = leading == 2 ? box->axes[0].extent : 1;
    region.origin[2] += (place->origin[0] + offset[0]) * faces;
    if (region.extent[2] == faces) {
        region.extent[2] *= pieces;
        pieces = 1;
    }
    const int64_t piece_bytes =
        self->format.texel_bytes * region.extent[0] * region.extent[1] * region.extent[2];
    for (int64_t i = 0; i < pieces; i++, region.origin[2] += faces)
        TRY(CALL(self->device, array_copy, queue->native, self->native, &self->format, &region,
                 (char *)texels + i * piece_bytes, place->into_array));
    return GSH_OK;
}

/* Dense texels as the array stores them, with a gap after each 3 channels. */
static span stored_span(const array *self, void *data, const int64_t *shape) {
    int64_t padded[GSH_MAX_NDIM];
    memcpy(padded, shape, sizeof padded);
    padded[self->ndim - 1] += self->channels == 3;
    span stored = span_dense(data, self->format.dtype, self->ndim, padded);
    stored.shape[self->ndim - 1] = shape[self->ndim - 1];
    return stored;
}

static gsh_status store(stream *queue, const array_place *place, const span *stored,
                        const span *data) {
    static const char zero[MAX_ITEM_BYTES];
    TRY(span_convert(queue, stored, data, place->conversion));
    if (place->array->channels != 3)
        return GSH_OK;
    span gaps = *stored;
    gaps.data += 3 * gaps.strides[--gaps.ndim];
    return span_fill(queue, &gaps, zero);
}

static gsh_status move_staged(const staged_transfer *self, const plan *box, const int64_t *origin,
                              void *pinned) {
    return move_box(self->queue, self->context, box, origin, pinned);
}

static gsh_status copy_on_host(stream *queue, const array_place *place, const span *data) {
    const array *self = place->array;
    span region = stored_span(self, self->native, self->shape);
    for (int32_t axis = 0; axis < self->ndim; axis++) {
        region.data += place->origin[axis] * region.strides[axis];
        region.shape[axis] = data->shape[axis];
    }
    return place->into_array ? store(queue, place, &region, data) : span_copy(queue, data, &region);
}

static gsh_status copy_through_scratch(stream *queue, const array_place *place, const span *data,
                                       const plan *ends) {
    const int64_t given = place->array->channels, stored = given + (given == 3);
    HELD buffer *scratch = NULL;
    TRY(copy_scratch(queue, plan_bytes(ends) / given * stored, &scratch));
    const plan_cut cut = plan_split(ends, scratch->nbytes / stored * given);
    for (int64_t index = 0; index < cut.count; index++) {
        int64_t offset[GSH_MAX_NDIM];
        const plan box = plan_box(ends, &cut, index, offset);
        span part = *data;
        part.data = box.source;
        for (int32_t axis = 0; axis < part.ndim; axis++)
            part.shape[axis] = box.axes[axis].extent;
        span dense = stored_span(place->array, scratch->data, part.shape);
        dense.buffer = scratch;
        if (place->into_array)
            TRY(store(queue, place, &dense, &part));
        TRY(move_box(queue, place, &box, offset, dense.data));
        if (!place->into_array)
            TRY(span_copy(queue, &part, &dense));
    }
    return GSH_OK;
}

static gsh_status copy_on_gpu(stream *queue, const array_place *place, const span *data) {
    static const int64_t no_offset[GSH_MAX_NDIM];
    usage *uses = &place->array->usage;
    const bool local = span_gpu(data) == queue->device;
    TRY(place->into_array ? usage_note(uses, queue) : usage_join(uses, queue));
    /* The array has no address, so the plan's target stands still. */
    span nowhere = {.data = data->data, .dtype = place->array->format.dtype, .ndim = data->ndim};
    memcpy(nowhere.shape, data->shape, sizeof nowhere.shape);
    const plan ends = plan_make_converting(&nowhere, data, place->conversion);
    if (place->array->channels == 3)
        return copy_through_scratch(queue, place, data, &ends);
    LENT pin_loan loan = {0};
    /* CUDA cannot copy from host memory that was page-locked in several pieces, and does not
     * promise to copy texels that are not aligned. */
    const bool direct =
        !ends.conversion && span_is_plain(data) &&
        (uintptr_t)data->data % (uintptr_t)place->array->format.texel_bytes == 0 &&
        (!span_on_host(data) || pins_borrow(queue->device, data->data, span_bytes(data), &loan));
    if (local && direct) {
        TRY(span_use(data, queue));
        return move_box(queue, place, &ends, no_offset, data->data);
    }
    plan link = plan_with_target(&ends, data->data);
    link = plan_simplified(&link);
    if (span_gpu(data) || !transfer_can_gather(&link))
        return copy_through_scratch(queue, place, data, &ends);
    const direction way = place->into_array ? TO_DEVICE : TO_HOST;
    if (direct) {
        TRY(move_box(queue, place, &ends, no_offset, data->data));
        return CALL(queue->device, stream_synchronize, queue->native);
    }
    return staging_run(&(staged_transfer){queue, way, ends, move_staged, place});
}

static gsh_status check_region(const array *self, const int64_t *origin, const span *data,
                               const char *name) {
    if (!origin)
        return span_expect_shape(data, name, self->ndim, self->shape);
    if (data->ndim != self->ndim)
        return fail(GSH_SHAPE_MISMATCH,
                    "%s has shape %s, but a region has as many axes as the array's shape %s, "
                    "even if some have length 1",
                    name, text_shape(data->ndim, data->shape).chars,
                    text_shape(self->ndim, self->shape).chars);
    if (self->channels > 1 && data->shape[self->ndim - 1] != self->channels)
        return fail(GSH_SHAPE_MISMATCH, "%s has shape %s, but a region takes all %d channels", name,
                    text_shape(data->ndim, data->shape).chars, self->channels);
    for (int32_t axis = 0; axis < self->ndim; axis++)
        if (origin[axis] < 0 || origin[axis] > self->shape[axis] - data->shape[axis])
            return fail(GSH_OUT_OF_RANGE, "a region of shape %s at %s leaves an array of shape %s",
                        text_shape(data->ndim, data->shape).chars,
                        text_place(self->ndim, origin).chars,
                        text_shape(self->ndim, self->shape).chars);
    return GSH_OK;
}

static gsh_status transfer_place(stream *queue, array_place *place, const int64_t *origin,
                                 const span *data) {
    const array *self = place->array;
    const char *name = place->into_array ? "source" : "target";
    if (self->device != queue->device)
        return fail(GSH_WRONG_DEVICE, "the array is on %s, but the stream is on %s",
                    self->device->id, queue->device->id);
    TRY(place->conversion ? conversion_check(self->format.dtype, data)
                          : span_expect_dtype(data, name, self->format.dtype));
    TRY(check_region(self, origin, data, name));
    if (span_count(data) == 0)
        return GSH_OK;
    if (origin)
        memcpy(place->origin, origin, (size_t)self->ndim * sizeof *origin);
    return self->device->backend->is_host ? copy_on_host(queue, place, data)
                                          : copy_on_gpu(queue, place, data);
}

gsh_status array_transfer(stream *queue, array *self, const int64_t *origin, const span *data,
                          bool into_array) {
    return transfer_place(queue, &(array_place){.array = self, .into_array = into_array}, origin,
                          data);
}

static gsh_status transfer(gsh_stream stream, gsh_array array, const int64_t *origin,
                           const gsh_view *view, bool into_array) {
    QUEUE(queue);
    HELD struct array *self = NULL;
    HELD span data = {0};
    TRY(queue_open(stream, queue));
    TRY(array_resolve(array, &self));
    TRY(into_array ? span_resolve(view, SPAN_INPUT, "source", &data)
                   : span_resolve(view, SPAN_OUTPUT, "target", &data));
    return array_transfer(queue, self, origin, &data, into_array);
}

gsh_status gsh_array_write(gsh_stream stream, gsh_array array, const int64_t *origin,
                           const gsh_view *source) {
    PROFILED_CALL;
    return transfer(stream, array, origin, source, true);
}

gsh_status gsh_array_convert(gsh_stream stream, gsh_array array, const int64_t *origin,
                             const gsh_view *source, int32_t *overflowed) {
    QUEUE(queue);
    HELD struct array *self = NULL;
    HELD span data = {0};
    TRY(queue_open(stream, queue));
    TRY(array_resolve(array, &self));
    TRY(span_resolve(source, SPAN_INPUT, "source", &data));
    conversion how = conversion_make(self->format.dtype, &data);
    array_place place = {.array = self, .into_array = true, .conversion = &how};
    TRY(transfer_place(queue, &place, origin, &data));
    if (overflowed)
        *overflowed = how.overflowed;
    return GSH_OK;
}

gsh_status gsh_array_read(gsh_stream stream, gsh_array array, const int64_t *origin,
                          const gsh_view *target) {
    PROFILED_CALL;
    return transfer(stream, array, origin, target, false);
}
