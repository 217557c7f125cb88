/* Copies between the host and a GPU's linear memory: picks the cheapest route. */
#include "copy.h"

#include <base/error.h>
#include <core/memory/pins.h>

/* Up to this size the driver's own copy is as fast as staging on several threads. */
#define DIRECT_BYTES (4 * MIB)

/* Up to this size the host transposes in its caches; beyond it the GPU is far faster. */
#define HOST_TRANSPOSE_BYTES (256 * KIB)

static gsh_status move_linear(const staged_transfer *self, const plan *box, const int64_t *origin,
                              void *pinned) {
    (void)origin;
    const bool up = self->way == TO_DEVICE;
    return CALL(self->queue->device, copy, self->queue->native, up ? box->target : pinned,
                up ? pinned : box->target, plan_bytes(box));
}

/* The GPU's end is dense, and the plan is simplified. */
static gsh_status transfer_dense(stream *queue, direction way, const plan *ends) {
    const int64_t nbytes = plan_bytes(ends);
    const bool up = way == TO_DEVICE;
    LENT pin_loan loan = {0};
    if (plan_is_flat(ends) &&
        (nbytes <= DIRECT_BYTES || pins_borrow(queue->device, ends->source, nbytes, &loan))) {
        error_mute();
        const gsh_status status =
            CALL(queue->device, copy_host, queue->native, way, up ? ends->target : ends->source,
                 up ? ends->source : ends->target, nbytes);
        error_unmute();
        if (status != GSH_NOT_SUPPORTED)
            return error_raise(status);
    }
    return staging_run(
        &(staged_transfer){.queue = queue, .way = way, .ends = *ends, .move = move_linear});
}

static gsh_status transfer_slab(stream *queue, direction way, const plan *slab, void *scratch) {
    plan link = plan_with_target(slab, scratch);
    link = plan_simplified(&link);
    plan rearrange = plan_after(slab, scratch);
    if (way == TO_DEVICE) {
        TRY(transfer_dense(queue, way, &link));
        return device_copy(queue, &rearrange);
    }
    rearrange = plan_reversed(&rearrange);
    TRY(device_copy(queue, &rearrange));
    return transfer_dense(queue, way, &link);
}

/* The data crosses the link in the order of the host's addresses, and the GPU rearranges it. */
static gsh_status transfer_rearranged(stream *queue, direction way, const plan *ends) {
    plan ordered = plan_reversed(ends);
    ordered = plan_simplified(&ordered);
    ordered = plan_reversed(&ordered);
    HELD buffer *scratch = NULL;
    TRY(copy_scratch(queue, plan_bytes(ends), &scratch));
    const plan_cut cut = plan_split(&ordered, scratch->nbytes);
    for (int64_t index = 0; index < cut.count; index++) {
        const plan slab = plan_box(&ordered, &cut, index, NULL);
        TRY(transfer_slab(queue, way, &slab, scratch->data));
    }
    return GSH_OK;
}

gsh_status copy_scratch(stream *queue, int64_t nbytes, buffer **out) {
    static const gsh_buffer_desc desc = {.label = "copy scratch"};
    nbytes = nbytes < SLAB_BYTES ? nbytes : SLAB_BYTES;
    gsh_status status;
    error_mute();
    while ((status = buffer_allocate(queue, nbytes, &desc, out)) == GSH_OUT_OF_MEMORY &&
           nbytes > MIB)
        nbytes /= 4;
    error_unmute();
    return error_raise(status);
}

bool transfer_can_gather(const plan *ends) {
    return plan_transposed_axis(ends) < 0 || plan_bytes(ends) <= HOST_TRANSPOSE_BYTES;
}

gsh_status transfer_linear(stream *queue, direction way, const plan *ends) {
    const plan whole = plan_simplified(ends);
    if (plan_target_is_dense(&whole) && transfer_can_gather(&whole))
        return transfer_dense(queue, way, &whole);
    return transfer_rearranged(queue, way, &whole);
}
