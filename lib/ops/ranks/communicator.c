#include "communicator.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <base/profile.h>
#include <base/text.h>
#include <base/workers.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The block that begins each sum. The ranks' tags are all alike if their variance is zero. */
enum { SLOT_FAILED, SLOT_LATE, SLOT_TAG, SLOT_TAG_SQUARE, SLOTS, BLOCK_VALUES = 36 };
enum { TAGS = 65521, MOST_SUMMED = 1 << 24 };

/* The tags of a sum that ends a call, and of one that ends an attempt. Others have their count. */
enum { TAG_END = -1, TAG_ATTEMPT = -2 };

static _Thread_local const char thread_mark;

typedef struct function_call {
    gsh_status (*function)(const void *arguments);
    const void *arguments;
    gsh_status status;
} function_call;

static void run_function(void *context) {
    function_call *call = context;
    call->status = call->function(call->arguments);
}

bool communicator_call(communicator *self, gsh_status (*function)(const void *arguments),
                       const void *arguments, const char *name) {
    function_call call = {function, arguments, GSH_OK};
    for (int tries = 1; !self->broken; tries++) {
        error_shelter(run_function, &call);
        if (call.status == GSH_OK)
            return true;
        const bool is_outcome =
            call.status >= GSH_OUT_OF_ITERATIONS && call.status <= GSH_STAGNATED;
        error_mute();
        ranks_note_failure(self,
                           fail(is_outcome ? GSH_BACKEND_ERROR : call.status,
                                "the communicator's %s failed with status %d", name, call.status));
        error_unmute();
        self->broken = tries == 2;
    }
    return false;
}

typedef struct sum_call {
    const gsh_communicator_desc *desc;
    double *values;
    int32_t count;
} sum_call;

static gsh_status call_sum(const void *arguments) {
    const sum_call *call = arguments;
    return call->desc->sum(call->desc->context, call->values, call->count);
}

static bool add_up(communicator *self, double *values, int64_t count) {
    PROFILED("sum over ranks");
    for (int64_t first = 0; first < count; first += MOST_SUMMED) {
        const sum_call call = {
            &self->desc, values + first,
            (int32_t)(count - first < MOST_SUMMED ? count - first : MOST_SUMMED)};
        if (!communicator_call(self, call_sum, &call, "sum"))
            return false;
        self->sums++;
        self->summed_bytes += call.count * (int64_t)sizeof(double);
    }
    return true;
}

void ranks_note_failure(communicator *self, gsh_status status) {
    if (status == GSH_OK || self->failure != GSH_OK)
        return;
    self->failure = status;
    if (self->culprit == NO_RANK || !ranks_are_several(self))
        text_copy(error_message(), self->message, TOLD_CHARS);
    else
        snprintf(self->message, TOLD_CHARS, "rank %d: %s", self->culprit, error_message());
    self->culprit = self->desc.rank;
}

gsh_status ranks_blame(communicator *self, int32_t rank, gsh_status status) {
    if (self && status != GSH_OK && self->failure == GSH_OK)
        self->culprit = rank;
    return status;
}

/* Gives all ranks the failure of the first that has one. It allocates nothing, since memory may
 * be what has run out. */
static void tell(communicator *self, bool failed) {
    double values[TOLD_CHARS + 1];
    int32_t teller = NO_RANK;
    for (int32_t first = 0; teller == NO_RANK && first < self->desc.size; first += TOLD_CHARS) {
        for (int32_t i = 0; i < TOLD_CHARS; i++)
            values[i] = failed && first + i == self->desc.rank;
        if (!add_up(self, values, TOLD_CHARS))
            return;
        for (int32_t i = TOLD_CHARS - 1; i >= 0; i--)
            teller = values[i] != 0 ? first + i : teller;
    }
    const bool tells = teller == self->desc.rank;
    for (int32_t i = 0; i < TOLD_CHARS; i++)
        values[i] = tells ? (unsigned char)self->message[i] : 0;
    values[TOLD_CHARS] = tells ? self->failure : 0;
    if (!add_up(self, values, TOLD_CHARS + 1))
        return;
    for (int32_t i = 0; i < TOLD_CHARS; i++)
        self->message[i] = (char)(unsigned char)values[i];
    self->failure = (gsh_status)values[TOLD_CHARS];
    self->told = true;
}

static gsh_status report(const communicator *self) {
    if (self->broken)
        return fail(self->failure, "%s, twice, so the other ranks cannot be told; end the job",
                    self->message);
    return fail(self->failure, "%s", self->message);
}

static gsh_status meet(communicator *self, double *values, int64_t count, int64_t kind) {
    DEFAULT_FLOAT_MODES;
    if (self->told || self->broken)
        return report(self);
    const bool failed = self->failure != GSH_OK;
    const int64_t carried = count < BLOCK_VALUES ? count : BLOCK_VALUES;
    const double tag = (double)((self->topic + (int64_t)TAGS + kind) % TAGS);
    double block[SLOTS + BLOCK_VALUES] = {failed, clock_seconds() >= self->deadline, tag,
                                          tag * tag};
    for (int64_t i = 0; i < carried; i++)
        block[SLOTS + i] = values[i];
    if (!add_up(self, block, SLOTS + BLOCK_VALUES))
        return report(self);
    const double mean = floor(block[SLOT_TAG] / self->desc.size);
    if (block[SLOT_FAILED] != 0) {
        tell(self, failed);
        return report(self);
    }
    if (block[SLOT_TAG_SQUARE] != mean * mean * self->desc.size) {
        self->failure = GSH_INVALID_ARGUMENT;
        self->told = true;
        text_copy("the ranks are not in the same call; each must make every call on a matrix, a "
                  "solver or a preconditioner that they share, and in the same order",
                  self->message, TOLD_CHARS);
        return report(self);
    }
    self->late = block[SLOT_LATE] != 0;
    for (int64_t i = 0; i < carried; i++)
        values[i] = block[SLOTS + i];
    return count == carried || add_up(self, values + carried, count - carried) ? GSH_OK
                                                                               : report(self);
}

gsh_status ranks_sum(communicator *self, double *values, int64_t count) {
    return ranks_are_several(self) ? meet(self, values, count, count) : GSH_OK;
}

static gsh_status agree(communicator *self, gsh_status status, int64_t kind) {
    ranks_note_failure(self, status);
    if (ranks_are_several(self))
        return meet(self, NULL, 0, kind);
    return self->failure == GSH_OK ? GSH_OK : report(self);
}

static void forget_failure(communicator *self) {
    if (self->broken)
        return;
    self->failure = GSH_OK;
    self->culprit = self->desc.rank;
    self->told = false;
}

gsh_status ranks_attempt(communicator *self, gsh_status (*attempt)(void *context), void *context,
                         gsh_status expected) {
    /* A rank that had failed earlier would not be there to go on. */
    TRY(ranks_check(self));
    error_mute();
    gsh_status status = attempt(context);
    if (ranks_are_several(self))
        status = agree(self, status, TAG_ATTEMPT);
    error_unmute();
    if (status != expected)
        return error_raise(status);
    if (ranks_are_several(self))
        forget_failure(self);
    return status;
}

gsh_status ranks_begin(communicator *self, const char *name, int64_t stamp, ranks_call *out) {
    *out = (ranks_call){0};
    if (!self)
        return GSH_OK;
    const void *user = NULL;
    if (!atomic_compare_exchange_strong(&self->user, &user, &thread_mark) && user != &thread_mark)
        return fail(GSH_INVALID_ARGUMENT,
                    "another thread is using this communicator; give each thread its own");
    *out = (ranks_call){object_hold(self), self->topic, self->deadline};
    self->depth++;
    for (self->topic = (int32_t)(stamp % TAGS); *name; name++)
        self->topic = (self->topic * 31 + *name) % TAGS;
    return GSH_OK;
}

gsh_status ranks_end(ranks_call *call, gsh_status status) {
    communicator *self = call->ranks;
    if (!self)
        return status;
    status = agree(self, status, TAG_END);
    self->topic = call->outer_topic;
    self->deadline = call->outer_deadline;
    if (--self->depth == 0) {
        forget_failure(self);
        self->user = NULL;
    }
    call->ranks = NULL;
    object_drop(self);
    return status;
}

gsh_status ranks_end_creation(ranks_call *call, gsh_status status, handle_kind kind, uint64_t *id) {
    status = ranks_end(call, status);
    if (status != GSH_OK && id && *id) {
        handle_release(kind, *id);
        *id = 0;
    }
    return status;
}

gsh_status communicator_resolve(gsh_communicator handle, communicator **out) {
    return handle.id ? handle_resolve(KIND_COMMUNICATOR, handle.id, out) : GSH_OK;
}

static void destroy(void *context) {
    communicator *self = context;
    if (self->desc.deleter && !host_is_exiting())
        error_shelter(self->desc.deleter, self->desc.context);
    free(self);
}

/* All else relies on the ranks' numbers, so this sum comes first, and each judges it alike. */
static gsh_status check_numbers(communicator *self) {
    DEFAULT_FLOAT_MODES;
    const double rank = self->desc.rank, size = self->desc.size;
    double sums[] = {1, size, rank < 0 || rank >= size, rank, rank * rank};
    if (!add_up(self, sums, sizeof sums / sizeof *sums))
        return report(self);
    const double n = sums[0];
    if (sums[1] == n * n && sums[2] == 0 && sums[3] == n * (n - 1) / 2 &&
        fabs(sums[4] - n * (n - 1) * (2 * n - 1) / 6) <= 1e-12 * sums[4])
        return GSH_OK;
    return fail(GSH_INVALID_ARGUMENT,
                "the communicator's sum reaches %g ranks, which do not all have that size and "
                "number themselves from 0 on; this one is rank %d of %d",
                n, self->desc.rank, self->desc.size);
}

static gsh_status create(communicator *first, gsh_communicator *out, communicator **made) {
    const gsh_communicator_desc *desc = &first->desc;
    REQUIRE_OUT(out);
    REQUIRE(desc->send);
    REQUIRE(desc->receive);
    REQUIRE(desc->wait);
    TRY(check_reserved("gsh_communicator_desc", desc->reserved));
    TRY(check_flags("gsh_communicator_desc", desc->flags, GSH_COMMUNICATOR_DEVICE_POINTERS));
    TRY(host_allocate(sizeof **made, made));
    communicator *self = *made;
    object_init(&self->base, destroy);
    self->desc = *desc;
    self->desc.deleter = NULL;
    self->deadline = INFINITY;
    self->culprit = desc->rank;
    return handle_create(KIND_COMMUNICATOR, self, &out->id);
}

gsh_status gsh_communicator_create(const gsh_communicator_desc *desc, gsh_communicator *out) {
    /* The ranks meet through this one, which no lack of memory can deny them. */
    communicator first = {.deadline = INFINITY};
    HELD communicator *self = NULL;
    ranks_call call;
    if (out)
        out->id = 0;
    REQUIRE(desc);
    TRY(READ_DESCRIPTOR(gsh_communicator_desc, desc, &first.desc));
    REQUIRE(first.desc.sum);
    first.culprit = first.desc.rank;
    TRY(check_numbers(&first));
    TRY(ranks_begin(&first, __func__, 0, &call));
    const gsh_status status = create(&first, out, &self);
    TRY(ranks_end_creation(&call, status, KIND_COMMUNICATOR, out ? &out->id : NULL));
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a failure here is one on all ranks */
    self->desc.deleter = first.desc.deleter;
    return GSH_OK;
}

gsh_status gsh_communicator_begin(gsh_communicator communicator) {
    HELD struct communicator *self = NULL;
    ranks_call call;
    TRY(handle_resolve(KIND_COMMUNICATOR, communicator.id, &self));
    TRY(ranks_begin(self, "", 0, &call));
    self->topic = call.outer_topic;
    self->open_pairs++;
    object_drop(call.ranks);
    return GSH_OK;
}

gsh_status gsh_communicator_end(gsh_communicator communicator, gsh_status status,
                                const char *message) {
    HELD struct communicator *self = NULL;
    TRY(handle_resolve(KIND_COMMUNICATOR, communicator.id, &self));
    if (self->user != &thread_mark || self->open_pairs == 0)
        return fail(GSH_INVALID_ARGUMENT, "this thread has not called gsh_communicator_begin");
    self->open_pairs--;
    char last[TOLD_CHARS];
    text_copy(error_published(), last, sizeof last);
    if (status != GSH_OK)
        error_write("%s", message ? message : last);
    return ranks_end(&(ranks_call){object_hold(self), self->topic, self->deadline}, status);
}

gsh_status gsh_communicator_get_info(gsh_communicator communicator, gsh_communicator_info *info) {
    HELD struct communicator *self = NULL;
    TRY(handle_resolve(KIND_COMMUNICATOR, communicator.id, &self));
    const gsh_communicator_info value = {.rank = self->desc.rank,
                                         .size = self->desc.size,
                                         .flags = self->desc.flags,
                                         .sums = self->sums,
                                         .summed_bytes = self->summed_bytes,
                                         .messages = self->messages,
                                         .message_bytes = self->message_bytes};
    return WRITE_DESCRIPTOR(gsh_communicator_info, info, &value);
}

gsh_status gsh_communicator_release(gsh_communicator communicator) {
    return handle_release(KIND_COMMUNICATOR, communicator.id);
}
