#include "job.h"

#include "../../../lib/base/float_modes.h"

#include <time.h>

enum { PATIENCE_SECONDS = 60 };

static void enter(job *self) {
    if (!self->takes_turns)
        pthread_mutex_lock(&self->mutex);
}

static gsh_status leave(job *self) {
    const bool broken = self->fault;
    pthread_cond_broadcast(&self->changed);
    if (!self->takes_turns)
        pthread_mutex_unlock(&self->mutex);
    return broken ? GSH_BACKEND_ERROR : GSH_OK;
}

static void demand(job *self, bool holds, const char *fault) {
    if (!holds && !self->fault)
        self->fault = fault;
}

static void await_change(job *self) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    demand(self, pthread_cond_timedwait(&self->changed, &self->mutex, &deadline) == 0,
           "a rank would wait for ever");
}

static bool refuses(rank *self, callback which) {
    if (self->refusals[which] > 0)
        return self->refusals[which]--;
    self->calls[which]++;
    return false;
}

static void add_summands(job *self) {
    const int32_t count = self->ranks[0].summand_count;
    for (int r = 0; r < self->size; r++)
        demand(self, self->ranks[r].summand_count == count, "the ranks' sums differ in length");
    /* As in MPI, an overflow here is no fault of the program's. */
    DEFAULT_FLOAT_MODES;
    for (int32_t i = 0; i < count && !self->fault; i++) {
        double total = 0;
        for (int r = 0; r < self->size; r++)
            total += self->ranks[r].summand[i];
        for (int r = 0; r < self->size; r++)
            self->ranks[r].summand[i] = total;
    }
    self->arrived = 0;
    self->sums++;
}

static gsh_status sum(void *context, double *values, int32_t count) {
    rank *self = context;
    job *all = self->job;
    if (refuses(self, SUM))
        return GSH_NOT_FOUND;
    enter(all);
    const int64_t before = all->sums;
    self->summand = values;
    self->summand_count = count;
    if (!all->fault && ++all->arrived == all->size)
        add_summands(all);
    while (all->sums == before && !all->fault)
        await_change(all);
    return leave(all);
}

/* Gives a view of a GPU's own memory, whose buffer the caller releases, or else one of the host's.
 */
static gsh_view locate(letter given) {
    const gsh_view host = HOST(given.data, GSH_UINT8, given.nbytes);
    gsh_view view = {.struct_size = sizeof view};
    gsh_buffer_info info = {.struct_size = sizeof info};
    if (gsh_view_import(stream, &host, NULL, &view) != GSH_OK)
        return host;
    gsh_buffer_get_info(view.buffer, &info);
    if (!(info.flags & GSH_BUFFER_HOST_VISIBLE))
        return view;
    gsh_buffer_release(view.buffer);
    return host;
}

static gsh_status post(rank *self, callback which, letter *box, int32_t peer, letter given) {
    job *all = self->job;
    if (refuses(self, which))
        return GSH_NOT_FOUND;
    if (all->inspects) {
        const gsh_buffer memory = locate(given).buffer;
        self->device_messages += memory.id != 0;
        gsh_buffer_release(memory);
    }
    self->sent_bytes += which == SEND ? given.nbytes : 0;
    enter(all);
    demand(all, peer >= 0 && peer < all->size && peer != self->number, "no such other rank");
    demand(all, given.data && given.nbytes >= 0, "a message has no memory");
    demand(all, all->fault || !box[peer].data, "two messages for one rank between waits");
    if (!all->fault)
        box[peer] = given;
    return leave(all);
}

static gsh_status send_to(void *context, int32_t peer, void *data, int32_t nbytes) {
    rank *self = context;
    return post(self, SEND, self->sending, peer, (letter){data, nbytes});
}

static gsh_status receive_from(void *context, int32_t peer, void *data, int32_t nbytes) {
    rank *self = context;
    return post(self, RECEIVE, self->receiving, peer, (letter){data, nbytes});
}

static void deliver(job *self, letter *from, letter *to) {
    demand(self, from->nbytes == to->nbytes, "a message is not of the length that is expected");
    if (!self->fault && self->copies_on_device) {
        const gsh_view source = locate(*from), target = locate(*to);
        demand(self, copy(target, source) == GSH_OK && gsh_stream_synchronize(stream) == GSH_OK,
               "a message cannot be copied");
        gsh_buffer_release(source.buffer);
        gsh_buffer_release(target.buffer);
    } else if (!self->fault) {
        memcpy(to->data, from->data, (size_t)to->nbytes);
    }
    *from = *to = (letter){0};
    pthread_cond_broadcast(&self->changed);
}

static bool has_letters(const rank *self) {
    for (int r = 0; r < MAX_RANKS; r++)
        if (self->sending[r].data || self->receiving[r].data)
            return true;
    return false;
}

static gsh_status wait_for_letters(void *context) {
    rank *self = context;
    job *all = self->job;
    if (refuses(self, WAIT))
        return GSH_NOT_FOUND;
    enter(all);
    while (!all->fault) {
        for (int r = 0; r < all->size; r++)
            if (self->receiving[r].data && all->ranks[r].sending[self->number].data)
                deliver(all, &all->ranks[r].sending[self->number], &self->receiving[r]);
        if (!has_letters(self))
            break;
        await_change(all);
    }
    return leave(all);
}

static void count_deletion(void *context) {
    ((rank *)context)->deletions++;
}

void describe_job(job *self, int size, int32_t flags) {
    *self = (job){.size = size,
                  .copies_on_device = flags && is_gpu(device) && !is_simulated(),
                  .mutex = PTHREAD_MUTEX_INITIALIZER,
                  .changed = PTHREAD_COND_INITIALIZER};
    for (int r = 0; r < size; r++)
        self->ranks[r] =
            (rank){self, r,
                   .desc = {sizeof(gsh_communicator_desc), sum, send_to, receive_from,
                            wait_for_letters, count_deletion, &self->ranks[r], r, size, flags}};
}

gsh_status create_communicator(rank *self) {
    return gsh_communicator_create(&self->desc, &self->ranks);
}

void open_job(job *self, int size, int32_t flags) {
    describe_job(self, size, flags);
    ALL_OK(self, create_communicator);
}

void close_job(job *self) {
    for (int r = 0; r < self->size; r++) {
        OK(gsh_communicator_release(self->ranks[r].ranks));
        ck_assert_int_eq(self->ranks[r].deletions, 1);
    }
}

static void *run_rank(void *context) {
    rank *self = context;
    job *all = self->job;
    if (all->takes_turns)
        pthread_mutex_lock(&all->mutex);
    self->status = all->step(self);
    self->message[0] = '\0';
    if (self->status != GSH_OK)
        gsh_error_get_message(self->message, sizeof self->message);
    if (all->takes_turns)
        pthread_mutex_unlock(&all->mutex);
    return NULL;
}

void run_step(job *self, rank_step step) {
    pthread_t threads[MAX_RANKS];
    const int size = self->size;
    self->step = step;
    for (int r = 0; r < size; r++)
        ck_assert_int_eq(pthread_create(&threads[r], NULL, run_rank, &self->ranks[r]), 0);
    for (int r = 0; r < size; r++)
        pthread_join(threads[r], NULL);
    for (int r = 0; r < size; r++)
        demand(self, !has_letters(&self->ranks[r]), "a call has left a message in flight");
}

void expect_alike(const job *self, const char *where, gsh_status status, const char *words) {
    const rank *first = &self->ranks[0];
    for (int r = 0; r < self->size; r++) {
        const rank *each = &self->ranks[r];
        if (self->fault || each->status != status || !strstr(each->message, words) ||
            strcmp(each->message, first->message) != 0)
            ck_abort_msg("%s: %s; expected %d with \"%s\". Rank %d gave %d: %.400s. Rank 0 gave "
                         "%d: %.400s",
                         where, self->fault ? self->fault : "a wrong result", status, words, r,
                         each->status, each->message, first->status, first->message);
    }
}
