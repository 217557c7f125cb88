#include "messages.h"

#include <base/error.h>
#include <base/profile.h>

/* A longer message goes in rounds. */
enum { MOST_BYTES = 1 << 30 };

gsh_status neighbours_invert(communicator *ranks, const neighbours *sources, neighbours *out) {
    OWNED int64_t *starts = NULL;
    OWNED neighbour *all = NULL;
    TRY(ranks_find_starts(ranks, sources->count, &starts));
    TRY(ranks_gather_lists(ranks, sources->list, sizeof(neighbour), starts, &all));
    for (int32_t rank = 0; rank < ranks->desc.size; rank++)
        for (int64_t i = starts[rank]; i < starts[rank + 1]; i++) {
            if (all[i].rank != ranks->desc.rank)
                continue;
            const int64_t count = all[i].end - (i > starts[rank] ? all[i - 1].end : 0);
            TRY(host_grow(&out->list, out->count, sizeof(neighbour)));
            out->list[out->count] = (neighbour){rank, neighbours_count_items(out) + count};
            out->count++;
        }
    return GSH_OK;
}

typedef struct message {
    gsh_message_function function;
    void *context, *data;
    int32_t rank, nbytes;
} message;

static gsh_status call_start(const void *arguments) {
    const message *call = arguments;
    return call->function(call->context, call->rank, call->data, call->nbytes);
}

static gsh_status call_wait(const void *arguments) {
    const gsh_communicator_desc *desc = arguments;
    return desc->wait(desc->context);
}

static int64_t find_byte(const trade *self, const parcel *way, int64_t item) {
    return (way->offsets ? way->offsets[item] : item) * self->element_bytes;
}

/* Gives whether it has started any message. */
static bool start_round(const trade *self, bool sending, int64_t round) {
    communicator *ranks = self->ranks;
    const parcel *way = sending ? &self->sent : &self->received;
    bool started = false;
    for (int64_t i = 0; i < way->with->count; i++) {
        const neighbour *other = &way->with->list[i];
        const int64_t first = find_byte(self, way, i ? other[-1].end : 0) + round * MOST_BYTES;
        const int64_t left = find_byte(self, way, other->end) - first;
        if (left <= 0)
            continue;
        const message call = {sending ? ranks->desc.send : ranks->desc.receive, ranks->desc.context,
                              (char *)way->data + first, (int32_t)other->rank,
                              (int32_t)(left < MOST_BYTES ? left : MOST_BYTES)};
        started |= communicator_call(ranks, call_start, &call, sending ? "send" : "receive");
        ranks->messages += sending;
        ranks->message_bytes += sending ? call.nbytes : 0;
    }
    return started;
}

static bool start_both_ways(const trade *self, int64_t round) {
    const bool receives = start_round(self, false, round);
    return start_round(self, true, round) || receives;
}

void trade_start(const trade *self) {
    PROFILED("start an exchange");
    start_both_ways(self, 0);
}

void trade_finish(const trade *self) {
    PROFILED("finish an exchange");
    int64_t round = 0;
    do
        communicator_call(self->ranks, call_wait, &self->ranks->desc, "wait");
    while (start_both_ways(self, ++round));
}

gsh_status trade_run(const trade *self) {
    TRY(ranks_check(self->ranks));
    trade_start(self);
    trade_finish(self);
    return self->ranks->broken ? ranks_check(self->ranks) : GSH_OK;
}
