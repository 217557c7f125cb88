/* Moves pageable memory over the link at its full speed. One thread cannot fill pinned memory as
 * fast as the link drains it, so several do, each through a lane of two chunks: while the GPU
 * copies one, the thread works on the other. */
#include "copy.h"

#include <base/error.h>
#include <base/locks.h>
#include <base/workers.h>

/* Twelve threads fill the link; the other lanes serve a second copy meanwhile. */
enum { MAX_LANES = 24, MAX_THREADS = 12 };

/* Larger chunks fall out of the caches on a busy host. Only a long, dense upload fills them whole,
 * which halves its gaps on the link; a gather or a download does better with half. */
#define CHUNK_BYTES (2 * MIB)
#define LONG_UPLOAD_BYTES (128 * MIB)

/* A thread takes this many chunks in a row, so that two seldom fault on the same huge page. */
enum { LONG_RUN = 4 };

typedef struct chunk {
    void *pinned;      /* usable by every GPU */
    device *owner;     /* of `done` */
    native_event done; /* after the GPU's latest copy of it */
} chunk;

typedef struct lane {
    chunk chunks[2];
    int turn;
    bool taken;
} lane;

static lane lanes[MAX_LANES];
static pthread_cond_t lane_returned = PTHREAD_COND_INITIALIZER;

static lane *take_lane(void) {
    lock(LOCK_STAGING);
    for (int i = 0;; i++) {
        if (i == MAX_LANES) {
            lock_wait(LOCK_STAGING, &lane_returned);
            i = -1;
        } else if (!lanes[i].taken) {
            lanes[i].taken = true;
            unlock(LOCK_STAGING);
            return &lanes[i];
        }
    }
}

static void return_lane(lane *self) {
    lock(LOCK_STAGING);
    self->taken = false;
    pthread_cond_signal(&lane_returned);
    unlock(LOCK_STAGING);
}

/* Gives the lane's next chunk, once the GPU is done with it. */
static gsh_status next_chunk(lane *self, device *gpu, chunk **out) {
    chunk *next = *out = &self->chunks[self->turn ^= 1];
    if (next->owner && next->owner != gpu) {
        /* A GPU that fails here is lost, and copies nothing more. */
        error_mute();
        CALL(next->owner, event_synchronize, next->done);
        CALL(next->owner, event_destroy, next->done);
        error_unmute();
        next->owner = NULL;
    }
    if (!next->pinned)
        TRY(CALL(gpu, allocate, NULL, GSH_MEMORY_PINNED, CHUNK_BYTES, &next->pinned));
    if (next->owner)
        return CALL(gpu, event_synchronize, next->done);
    TRY(CALL(gpu, event_create, false, &next->done));
    next->owner = gpu;
    return GSH_OK;
}

typedef struct shared_transfer {
    const staged_transfer *transfer;
    plan_cut cut;
    int64_t run; /* boxes in a task */
} shared_transfer;

typedef struct piece {
    plan box;
    int64_t origin[GSH_MAX_NDIM];
    chunk *chunk;
} piece;

/* Takes a box as far as the link: gathered, if it goes to the GPU, and its copy queued. */
static gsh_status start_piece(const shared_transfer *job, lane *own, int64_t index, piece *out) {
    const staged_transfer *transfer = job->transfer;
    stream *queue = transfer->queue;
    out->box = plan_box(&transfer->ends, &job->cut, index, out->origin);
    TRY(next_chunk(own, queue->device, &out->chunk));
    if (transfer->way == TO_DEVICE) {
        const plan gather = plan_with_target(&out->box, out->chunk->pinned);
        host_copy_serial(&gather);
    }
    TRY(transfer->move(transfer, &out->box, out->origin, out->chunk->pinned));
    const gsh_status status = CALL(queue->device, event_record, queue->native, out->chunk->done);
    if (status != GSH_OK)
        CALL(queue->device, stream_synchronize, queue->native);
    return status;
}

static gsh_status finish_piece(const staged_transfer *transfer, const piece *self) {
    if (transfer->way == TO_DEVICE)
        return GSH_OK;
    TRY(CALL(transfer->queue->device, event_synchronize, self->chunk->done));
    plan scatter = plan_with_target(&self->box, self->chunk->pinned);
    scatter = plan_reversed(&scatter);
    host_copy_serial(&scatter);
    return GSH_OK;
}

static bool advance(const shared_transfer *job, tasks *from, int64_t *index) {
    if (++*index % job->run != 0 && *index < job->cut.count)
        return true;
    const bool more = tasks_take(from, index);
    *index *= job->run;
    return more;
}

static gsh_status run_pieces(const shared_transfer *job, lane *own, int64_t task, tasks *from) {
    int64_t index = task * job->run;
    piece current, next;
    TRY(start_piece(job, own, index, &current));
    for (; advance(job, from, &index); current = next) {
        TRY(start_piece(job, own, index, &next));
        TRY(finish_piece(job->transfer, &current));
    }
    return finish_piece(job->transfer, &current);
}

static gsh_status run_lane(void *context, tasks *from) {
    int64_t index;
    if (!tasks_take(from, &index))
        return GSH_OK;
    lane *own = take_lane();
    const gsh_status status = run_pieces(context, own, index, from);
    return_lane(own);
    return status;
}

gsh_status staging_run(const staged_transfer *transfer) {
    /* In a forked child, lanes may be held by threads that no longer exist. */
    TRY(CALL(transfer->queue->device, check));
    const bool whole = transfer->way == TO_DEVICE && plan_is_flat(&transfer->ends) &&
                       plan_bytes(&transfer->ends) >= LONG_UPLOAD_BYTES;
    const int64_t piece_bytes = whole ? CHUNK_BYTES : CHUNK_BYTES / 2;
    shared_transfer job = {transfer, plan_split(&transfer->ends, piece_bytes), 1};
    if (transfer->way == TO_HOST && job.cut.count >= 4 * LONG_RUN * MAX_THREADS)
        job.run = LONG_RUN;
    /* A lane with one chunk to do would overlap nothing. */
    const int64_t useful = (job.cut.count + 1) / 2;
    return workers_run((job.cut.count + job.run - 1) / job.run,
                       useful < MAX_THREADS ? (int32_t)useful : MAX_THREADS, run_lane, &job);
}
