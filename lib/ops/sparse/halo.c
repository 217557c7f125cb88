#include "halo.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <inttypes.h>
#include <stdlib.h>

static const char label[] = "exchange with other ranks";

static void destroy(void *context) {
    halo *self = context;
    numbering_clear(&self->items);
    free(self->owners.list);
    free(self->readers.list);
    free(self->sent);
    object_drop(self->sent_on_device.buffer);
    object_drop(self->return_runs.buffer);
    object_drop(self->places.buffer);
    object_drop(self->boxes.buffer);
    object_drop(self->landing.buffer);
    free(self);
}

static trade plan_trade(const halo *self, bool backward, void *sent, void *ghosts,
                        int64_t item_bytes) {
    const parcel own = {&self->readers, sent, NULL}, other = {&self->owners, ghosts, NULL};
    return (trade){halo_ranks(self), backward ? other : own, backward ? own : other, item_bytes};
}

gsh_status halo_trade(const halo *self, bool backward, void *sent, void *ghosts,
                      int64_t item_bytes) {
    const trade plan = plan_trade(self, backward, sent, ghosts, item_bytes);
    return trade_run(&plan);
}

static gsh_status list_sent(stream *queue, halo *self) {
    OWNED int64_t *asked = NULL;
    self->sent_count = neighbours_count_items(&self->readers);
    if (self->sent_count > INT32_MAX)
        return fail(GSH_OUT_OF_RANGE,
                    "the other ranks need %" PRId64 " of its elements, but the limit is %d",
                    self->sent_count, INT32_MAX);
    TRY(ALLOCATE_ARRAY(self->sent_count, &asked));
    TRY(ALLOCATE_ARRAY(self->sent_count, &self->sent));
    TRY(halo_trade(self, true, asked, self->items.ghosts, sizeof *asked));
    for (int64_t i = 0; i < self->sent_count; i++)
        self->sent[i] = (int32_t)(asked[i] - self->items.parts->first);
    return vector_upload(queue, GSH_INT32, self->sent, self->sent_count, label,
                         &self->sent_on_device);
}

static int by_element(const void *left, const void *right, void *sent) {
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    const int32_t *elements = sent;
    return elements[a] != elements[b] ? elements[a] - elements[b] : a - b;
}

/* One thread adds all that comes back for an element, in the ranks' order, so the bits repeat. */
static gsh_status plan_returns(stream *queue, halo *self) {
    const int32_t count = (int32_t)self->sent_count;
    OWNED int32_t *places = NULL;
    OWNED border_run *runs = NULL;
    TRY(ALLOCATE_ARRAY(self->sent_count, &places));
    TRY(ALLOCATE_ARRAY(self->sent_count, &runs));
    for (int32_t i = 0; i < count; i++)
        places[i] = i;
    qsort_r(places, (size_t)count, sizeof *places, by_element, self->sent);
    int32_t run_count = 0;
    for (int32_t i = 0; i < count; i++) {
        if (run_count == 0 || runs[run_count - 1].row != self->sent[places[i]])
            runs[run_count++] = (border_run){self->sent[places[i]], i, i};
        runs[run_count - 1].end++;
    }
    TRY(vector_upload(queue, GSH_INT32, places, count, label, &self->places));
    TRY(vector_upload(queue, GSH_UINT8, runs, run_count * (int64_t)sizeof *runs, label,
                      &self->return_runs));
    self->returns = (border_rows){(const border_run *)self->return_runs.data, .count = run_count};
    return GSH_OK;
}

/* An MPI that takes device pointers may need them to be cudaMalloc's, and not a pool's. */
static gsh_status allocate_boxes(stream *queue, halo *self) {
    const bool direct = halo_ranks(self)->desc.flags & GSH_COMMUNICATOR_DEVICE_POINTERS;
    const int64_t count = self->sent_count + self->items.ghost_count;
    if (count == 0)
        return GSH_OK;
    TRY(vector_allocate_in(queue, direct ? GSH_MEMORY_PLAIN : GSH_MEMORY_PINNED, count, label,
                           &self->boxes));
    if (direct || queue->device->backend->is_host)
        return GSH_OK;
    return vector_allocate(queue, GSH_FLOAT64, count, label, &self->landing);
}

gsh_status halo_create(stream *queue, numbering *items, halo **out) {
    TRY(host_allocate(sizeof **out, out));
    halo *self = *out;
    object_init(&self->base, destroy);
    self->items = *items;
    *items = (numbering){0};
    TRY(numbering_find_owners(&self->items, &self->owners));
    TRY(neighbours_invert(halo_ranks(self), &self->owners, &self->readers));
    TRY(list_sent(queue, self));
    TRY(plan_returns(queue, self));
    return allocate_boxes(queue, self);
}

static gsh_status gather(stream *queue, halo_gather_arguments job) {
    const int64_t threads = job.count > job.cleared_count ? job.count : job.cleared_count;
    return threads ? sparse_launch(queue, threads, halo_gather_kernel(&job)) : GSH_OK;
}

static gsh_status copy(stream *queue, void *target, const void *source, int64_t count,
                       int32_t item_bytes) {
    return gather(queue,
                  (halo_gather_arguments){source, NULL, target, count, .item_bytes = item_bytes});
}

static trade plan_boxes(const halo *self, bool backward, int32_t dtype) {
    char *sent = self->boxes.data;
    return plan_trade(self, backward, sent, sent ? sent + self->sent_count * sizeof(double) : NULL,
                      dtype_of(dtype)->size);
}

static void *find_ghosts(const halo *self, int32_t dtype, const void *vector) {
    return (char *)vector + self->items.parts->own * dtype_of(dtype)->size;
}

static halo_gather_arguments describe_packing(const halo *self, const trade *plan,
                                              const void *vector) {
    return (halo_gather_arguments){vector, (const int32_t *)self->sent_on_device.data,
                                   plan->sent.data, self->sent_count,
                                   .item_bytes = (int32_t)plan->element_bytes};
}

static gsh_status add_arrivals(stream *queue, const halo *self, int32_t dtype, const trade *plan,
                               halo_add_arguments job) {
    enum { WARP = 32 };
    if (job.border.count == 0)
        return GSH_OK;
    job.arrived = self->landing.buffer ? self->landing.data : plan->received.data;
    if (self->landing.buffer)
        TRY(copy(queue, self->landing.data, plan->received.data,
                 neighbours_count_items(plan->received.with), (int32_t)plan->element_bytes));
    const int64_t lanes = job.border.longest > LONGEST_FOR_THREADS ? WARP : 1;
    return sparse_launch(queue, job.border.count * lanes, halo_add_kernel(dtype, &job));
}

gsh_status halo_fill(stream *queue, const halo *self, int32_t dtype, void *vector) {
    if (!self)
        return GSH_OK;
    const trade plan = plan_boxes(self, false, dtype);
    TRY(gather(queue, describe_packing(self, &plan, vector)));
    TRY(schedule_trade(queue, &plan, NULL, NULL));
    return copy(queue, find_ghosts(self, dtype, vector), plan.received.data,
                self->items.ghost_count, (int32_t)plan.element_bytes);
}

gsh_status halo_add_back(stream *queue, const halo *self, int32_t dtype, void *vector) {
    if (!self)
        return GSH_OK;
    const trade plan = plan_boxes(self, true, dtype);
    TRY(copy(queue, plan.sent.data, find_ghosts(self, dtype, vector), self->items.ghost_count,
             (int32_t)plan.element_bytes));
    TRY(schedule_trade(queue, &plan, NULL, NULL));
    return add_arrivals(queue, self, dtype, &plan,
                        (halo_add_arguments){self->returns, (const int32_t *)self->places.data,
                                             .terms = {vector, .factor = 1}});
}

gsh_status halo_overlap(stream *queue, const halo *self, int32_t dtype, const void *x,
                        gsh_status (*meanwhile)(stream *queue, const void *context),
                        const void *context, halo_add_arguments rest) {
    if (!self)
        return meanwhile(queue, context);
    const trade plan = plan_boxes(self, false, dtype);
    halo_gather_arguments packing = describe_packing(self, &plan, x);
    packing.cleared = find_ghosts(self, dtype, x);
    packing.cleared_count = self->items.ghost_count;
    TRY(gather(queue, packing));
    TRY(schedule_trade(queue, &plan, meanwhile, context));
    rest.shift = (int32_t)self->items.parts->own;
    return add_arrivals(queue, self, dtype, &plan, rest);
}

gsh_status halo_extend(stream *queue, const halo *self, const span *vectors, int64_t count,
                       span *out) {
    if (!self || !vectors->buffer) {
        *out = *vectors;
        object_hold(out->buffer);
        return GSH_OK;
    }
    const int64_t own = self->items.parts->own, length = numbering_count(&self->items);
    const int32_t size = (int32_t)dtype_of(vectors->dtype)->size;
    TRY(vector_allocate(queue, vectors->dtype, count * length, label, out));
    for (int64_t i = 0; i < count; i++) {
        char *vector = out->data + i * length * size;
        TRY(copy(queue, vector, vectors->data + i * own * size, own, size));
        TRY(halo_fill(queue, self, vectors->dtype, vector));
    }
    return GSH_OK;
}
