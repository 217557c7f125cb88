#include "boxes.h"

#include <base/integers.h>
#include <core/device/device.h>
#include <ops/tiling.h>

enum {
    /* A copy of this size fills a GPU several times over, so that its launches cost little. */
    BOX_BYTES = 64 << 20,
    /* It may be larger where its margins would otherwise be more than a part in so many, */
    MARGIN_SHARE = 16,
    /* but not beyond this, or a few times the footprint. */
    MAX_ELEMENTS = 1 << 25,
    /* Rows up to this length leave lanes idle, so a last axis of channels joins the one before. */
    SHORT_ROW = 64,
    CPU_BLOCKS = 256
};

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static void join_axes(const filter_request *call, const span *array, boxes *self) {
    self->axes[0] = (box_axis){.extent = 1, .size = 1};
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        const filter_axis *along = &call->along[axis];
        const int64_t size = filter_size(along), extent = array->shape[axis];
        self->cells *= size;
        if (size == 1 && self->ndim && self->axes[self->ndim - 1].size == 1)
            self->axes[self->ndim - 1].extent *= extent;
        else if (size > 1 || extent > 1)
            self->axes[self->ndim++] = (box_axis){.extent = extent,
                                                  .size = size,
                                                  .before = along->before,
                                                  .margins = size - 1,
                                                  .mode = along->mode};
    }
    self->ndim += !self->ndim;
    box_axis *last = &self->axes[self->ndim - 1];
    if (self->ndim == 1 || last->size > 1 || last->extent > SHORT_ROW ||
        self->cells * last->extent > MAX_ELEMENTS)
        return;
    self->channels = (int32_t)last->extent;
    last = &self->axes[--self->ndim - 1];
    last->extent *= self->channels;
    last->before *= self->channels;
    last->margins *= self->channels;
}

static double count_padded(const boxes *self) {
    double count = 1;
    for (int32_t axis = 0; axis < self->ndim; axis++)
        count *= (double)(self->axes[axis].box + self->axes[axis].margins);
    return count;
}

/* The first axes are halved first, so that rows stay long. */
static void shrink(boxes *self, int64_t limit, int64_t margin_share) {
    for (int32_t i = 0; i < self->ndim; i++) {
        box_axis *axis = &self->axes[i];
        const int64_t shortest = margin_share && i == self->ndim - 1 ? SHORT_ROW : 1;
        while (axis->box / 2 >= shortest && axis->box / 2 >= margin_share * axis->margins &&
               count_padded(self) > (double)limit)
            axis->box = divide_up(axis->box, 2);
    }
}

boxes boxes_plan(const filter_request *call, const span *array, int32_t padded_item_bytes) {
    boxes self = {.channels = 1, .cells = 1};
    join_axes(call, array, &self);
    for (int32_t axis = 0; axis < self.ndim; axis++)
        self.axes[axis].box = self.axes[axis].extent;
    shrink(&self, BOX_BYTES / padded_item_bytes, MARGIN_SHARE);
    shrink(&self, MAX_ELEMENTS + 2 * self.cells, 1);
    shrink(&self, MAX_ELEMENTS + 2 * self.cells, 0);
    int64_t pitch = 1;
    for (int32_t i = self.ndim - 1; i >= 0; i--) {
        box_axis *axis = &self.axes[i];
        axis->pitch = (int32_t)pitch;
        axis->step = i == self.ndim - 1 ? self.channels : axis->pitch;
        pitch *= axis->box + axis->margins;
    }
    self.padded = pitch + FOOTPRINT_SPARE;
    return self;
}

bool boxes_advance(boxes *self) {
    for (int32_t axis = self->ndim - 1; axis >= 0; axis--) {
        self->first[axis] += self->axes[axis].box;
        if (self->first[axis] < self->axes[axis].extent)
            return true;
        self->first[axis] = 0;
    }
    return false;
}

int32_t boxes_offset(const boxes *self, int64_t cell) {
    int64_t offset = 0;
    for (int32_t axis = self->ndim - 1; axis >= 0; axis--) {
        offset += cell % self->axes[axis].size * self->axes[axis].step;
        cell /= self->axes[axis].size;
    }
    return (int32_t)offset;
}

footprint_rows boxes_rows(const boxes *self, const span *out, void *padded) {
    footprint_rows rows = {
        .array = out->data, .padded = padded, .ndim = self->ndim, .dtype = out->dtype};
    int64_t stride = dtype_of(out->dtype)->size;
    for (int32_t axis = self->ndim - 1; axis >= 0; axis--) {
        const box_axis *along = &self->axes[axis];
        rows.array += self->first[axis] * stride;
        rows.strides[axis] = stride;
        rows.pitches[axis] = along->pitch;
        rows.extents[axis] = (int32_t)least(along->box, along->extent - self->first[axis]);
        stride *= along->extent;
    }
    return rows;
}

gsh_status boxes_pad(stream *queue, const boxes *self, const span *input, void *padded,
                     footprint_pad_arguments job) {
    job.rows = boxes_rows(self, input, padded);
    job.rows.array = input->data;
    job.channels = self->channels;
    for (int32_t axis = 0; axis < self->ndim; axis++) {
        const box_axis *along = &self->axes[axis];
        job.rows.extents[axis] += (int32_t)along->margins;
        job.first[axis] = self->first[axis] - along->before;
        job.shape[axis] = along->extent;
        job.modes[axis] = along->mode;
    }
    return boxes_launch(queue, &job.rows, FOOTPRINT_GPU_LANES, footprint_pad_kernel(&job));
}

gsh_status boxes_launch(stream *queue, footprint_rows *rows, int32_t lanes, builtin_work work) {
    const bool is_cpu = queue->device->backend->runs_host_code;
    rows->row_pieces =
        (int32_t)divide_up(rows->extents[rows->ndim - 1], is_cpu ? FOOTPRINT_CPU_PIECE : lanes);
    rows->pieces = rows->row_pieces;
    for (int32_t axis = 0; axis < rows->ndim - 1; axis++)
        rows->pieces *= rows->extents[axis];
    if (!is_cpu)
        return launch_threads(queue, rows->pieces, work);
    const launch_shape shape = {.grid = {(uint32_t)least(rows->pieces, CPU_BLOCKS), 1, 1},
                                .block = {1, 1, 1}};
    return builtin_launch(queue, &shape, work);
}
