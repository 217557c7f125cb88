#include "schedule.h"

#include <base/error.h>
#include <stdlib.h>
#include <string.h>

typedef enum interlude_kind { START_TRADE, FINISH_TRADE, SUM } interlude_kind;

typedef struct interlude {
    interlude_kind kind;
    int64_t launches; /* that come before it */
    trade plan;
    mailbox *box;
    bool may_wait;
    launch_shape shape;
    builtin_work reader; /* its arguments are from malloc */
} interlude;

void schedule_init(schedule *self, device *owner) {
    *self = (schedule){0};
    recording_init(&self->launches, owner);
}

void schedule_clear(schedule *self) {
    for (int64_t i = 0; i < self->interlude_count; i++)
        free((void *)self->interludes[i].reader.arguments);
    free(self->interludes);
    self->interludes = NULL;
    self->interlude_count = 0;
    recording_clear(&self->launches);
}

static gsh_status record(stream *queue, interlude added) {
    schedule *self = (schedule *)queue->recording;
    TRY(host_grow(&self->interludes, self->interlude_count, sizeof added));
    added.launches = self->launches.step_count;
    if (added.kind == SUM) {
        void *copy = NULL;
        TRY(host_allocate(added.reader.kernel->nbytes, &copy));
        added.reader.arguments =
            memcpy(copy, added.reader.arguments, (size_t)added.reader.kernel->nbytes);
    }
    self->interludes[self->interlude_count++] = added;
    return GSH_OK;
}

/* stream_synchronize could run a deleter. */
static gsh_status wait_for(stream *queue) {
    return CALL(queue->device, stream_synchronize, queue->native);
}

gsh_status schedule_trade(stream *queue, const trade *plan,
                          gsh_status (*meanwhile)(stream *queue, const void *context),
                          const void *context) {
    const bool alone = plan->sent.with->count == 0 && plan->received.with->count == 0;
    if (queue->recording) {
        TRY(alone ? GSH_OK : record(queue, (interlude){START_TRADE, .plan = *plan}));
        TRY(meanwhile ? meanwhile(queue, context) : GSH_OK);
        return alone ? GSH_OK : record(queue, (interlude){FINISH_TRADE, .plan = *plan});
    }
    TRY(wait_for(queue));
    TRY(ranks_check(plan->ranks));
    trade_start(plan);
    const gsh_status status = meanwhile ? meanwhile(queue, context) : GSH_OK;
    trade_finish(plan);
    return plan->ranks->broken ? ranks_check(plan->ranks) : status;
}

typedef struct replay {
    stream *queue;
    communicator *ranks;
    const interlude *waiting; /* a sum that is to go with the next */
    bool urgent, over;
} replay;

static bool is_sound(const replay *run) {
    return run->ranks->failure == GSH_OK;
}

static void hand_out(replay *run, const interlude *sum) {
    if (!sum)
        return;
    const bool empty = sum->box->count == 0;
    sum->box->count = 0;
    if (!empty && is_sound(run))
        ranks_note_failure(run->ranks, builtin_launch(run->queue, &sum->shape, sum->reader));
}

/* Either may be null. */
static gsh_status add_up(replay *run, const interlude *waiting, const interlude *sum) {
    if (is_sound(run))
        ranks_note_failure(run->ranks, wait_for(run->queue));
    if (!is_sound(run))
        return ranks_check(run->ranks);
    mailbox *box = sum ? sum->box : waiting->box;
    const size_t waiting_bytes = waiting ? (size_t)waiting->box->count * sizeof(double) : 0;
    memset(box->waiting, 0, sizeof box->waiting);
    if (waiting)
        memcpy(box->waiting, waiting->box->values, waiting_bytes);
    double *all = (double *)((char *)box + offsetof(mailbox, urgent));
    TRY(ranks_sum(run->ranks, all, 1 + MOST_WAITING + (sum ? box->count : 0)));
    if (waiting)
        memcpy(waiting->box->values, box->waiting, waiting_bytes);
    run->urgent = box->urgent != 0;
    run->over = box->count == 0;
    run->waiting = NULL;
    box->urgent = 0;
    hand_out(run, waiting);
    hand_out(run, sum);
    return GSH_OK;
}

gsh_status schedule_sum(stream *queue, communicator *ranks, mailbox *box, bool may_wait,
                        const launch_shape *shape, builtin_work reader) {
    const interlude sum = {SUM, .box = box, .may_wait = may_wait, .shape = *shape,
                           .reader = reader};
    if (queue->recording)
        return record(queue, sum);
    TRY(add_up(&(replay){queue, .ranks = ranks}, may_wait ? &sum : NULL, may_wait ? NULL : &sum));
    return ranks->failure == GSH_OK ? GSH_OK : ranks_check(ranks);
}

static gsh_status perform(replay *run, const interlude *step) {
    if (step->kind == START_TRADE) {
        if (is_sound(run))
            ranks_note_failure(run->ranks, wait_for(run->queue));
        trade_start(&step->plan);
    } else if (step->kind == FINISH_TRADE) {
        trade_finish(&step->plan);
    } else if (!step->may_wait) {
        return add_up(run, run->waiting, step);
    } else if (run->urgent) {
        return add_up(run, step, NULL);
    } else {
        run->waiting = step;
    }
    return GSH_OK;
}

static gsh_status replay_once(const schedule *self, replay *run) {
    const interlude *next = self->interludes, *end = next + self->interlude_count;
    stream *queue = run->queue;
    for (int64_t i = 0;; i++) {
        for (; next < end && next->launches == i && !run->over; next++)
            TRY(perform(run, next));
        if (run->over || i == self->launches.step_count)
            return GSH_OK;
        const graph_step *step = &self->launches.steps[i];
        if (is_sound(run))
            ranks_note_failure(run->ranks, CALL(queue->device, launch, queue->native, step->kernel,
                                                &step->shape, step->arguments));
    }
}

gsh_status schedule_replay(const schedule *self, stream *queue, communicator *ranks,
                           int64_t times) {
    replay run = {queue, ranks, .urgent = true};
    TRY(ranks_check(ranks));
    do
        TRY(replay_once(self, &run));
    while (--times > 0 && !run.over && !ranks->late);
    if (run.waiting)
        TRY(add_up(&run, run.waiting, NULL));
    return is_sound(&run) ? GSH_OK : ranks_check(ranks);
}
