/* A radix sort, least significant byte first. Each thread counts and then moves a part of its own,
 * and parts keep their order within a digit, which makes the sort stable. */
#include "cpu.h"

#include <base/error.h>
#include <base/integers.h>
#include <base/workers.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, MIN_PART = 1 << 15, MAX_PARTS = 64 };

/* Called with constant widths, so that each pair of widths gets loops of its own. */
#define SPECIALIZED static inline __attribute__((always_inline))

typedef struct columns {
    char *keys, *values;
} columns;

typedef struct pass {
    const sort_job *job;
    columns from, to;
    int64_t parts;
    int64_t (*places)[DIGITS]; /* each part's count of a digit, and then where the first goes */
    int32_t shift;
    bool moves;
} pass;

SPECIALIZED size_t digit_at(const key_order *order, const char *key, int32_t bytes, int32_t shift) {
    const uint64_t rank = bytes == 1   ? key_rank_8(order, *(const uint8_t *)key)
                          : bytes == 2 ? key_rank_16(order, *(const uint16_t *)key)
                          : bytes == 4 ? key_rank_32(order, *(const uint32_t *)key)
                                       : key_rank_64(order, *(const uint64_t *)key);
    return rank >> shift & (DIGITS - 1);
}

SPECIALIZED void run_part(const pass *self, int64_t part, int32_t key_bytes, int32_t value_bytes) {
    const int64_t count = self->job->count, length = divide_up(count, self->parts);
    const int64_t first = part * length, end = first + length < count ? first + length : count;
    const key_order order = self->job->order;
    const columns from = self->from, to = self->to;
    const int32_t shift = self->shift;
    int64_t *places = self->places[part];
    if (!self->moves) {
        memset(places, 0, sizeof *self->places);
        for (int64_t i = first; i < end; i++)
            places[digit_at(&order, from.keys + i * key_bytes, key_bytes, shift)]++;
        return;
    }
    for (int64_t i = first; i < end; i++) {
        const char *key = from.keys + i * key_bytes;
        const int64_t place = places[digit_at(&order, key, key_bytes, shift)]++;
        memcpy(to.keys + place * key_bytes, key, (size_t)key_bytes);
        if (value_bytes)
            memcpy(to.values + place * value_bytes, from.values + i * value_bytes,
                   (size_t)value_bytes);
    }
}

SPECIALIZED void run_part_with_keys(const pass *self, int64_t part, int32_t key_bytes) {
    if (self->job->value_bytes == 0)
        run_part(self, part, key_bytes, 0);
    else if (self->job->value_bytes == 4)
        run_part(self, part, key_bytes, 4);
    else
        run_part(self, part, key_bytes, 8);
}

static gsh_status run_parts(void *context, tasks *from) {
    const pass *self = context;
    for (int64_t part; tasks_take(from, &part);)
        if (self->job->key_bytes == 1)
            run_part(self, part, 1, 0);
        else if (self->job->key_bytes == 2)
            run_part(self, part, 2, 0);
        else if (self->job->key_bytes == 4)
            run_part_with_keys(self, part, 4);
        else
            run_part_with_keys(self, part, 8);
    return GSH_OK;
}

/* Turns counts into places. False if all keys have the same digit, so that none need move. */
static bool assign_places(const pass *self) {
    int64_t next = 0;
    for (int32_t digit = 0; digit < DIGITS; digit++) {
        const int64_t first = next;
        for (int64_t part = 0; part < self->parts; part++) {
            const int64_t count = self->places[part][digit];
            self->places[part][digit] = next;
            next += count;
        }
        if (next - first == self->job->count)
            return false;
    }
    return true;
}

gsh_status cpu_sort(backend_device *device, native_stream stream, const sort_job *job,
                    void *scratch, int64_t *scratch_bytes) {
    const int64_t parts = divide_up(job->count, MIN_PART);
    pass self = {.job = job, .parts = parts < MAX_PARTS ? parts : MAX_PARTS};
    const int64_t place_bytes = self.parts * (int64_t)sizeof *self.places;
    const int64_t key_bytes = job->count * job->key_bytes;
    const int64_t value_bytes = job->count * job->value_bytes;
    if (!scratch) {
        *scratch_bytes = place_bytes + key_bytes + value_bytes + 8;
        return GSH_OK;
    }
    self.places = scratch;
    char *spare_keys = (char *)scratch + place_bytes;
    const columns spare = {spare_keys, spare_keys + divide_up(key_bytes, 8) * 8};
    const columns sorted = {job->sorted_keys, job->sorted_values};
    self.from = (columns){(char *)job->keys, (char *)job->values};
    for (; self.shift < job->rank_bits; self.shift += DIGIT_BITS) {
        self.moves = false;
        TRY(workers_run(self.parts, INT32_MAX, run_parts, &self));
        if (!assign_places(&self))
            continue;
        self.moves = true;
        self.to = self.from.keys == spare.keys ? sorted : spare;
        TRY(workers_run(self.parts, INT32_MAX, run_parts, &self));
        self.from = self.to;
    }
    if (self.from.keys != sorted.keys)
        memcpy(sorted.keys, self.from.keys, (size_t)key_bytes);
    if (value_bytes > 0 && self.from.values != sorted.values)
        memcpy(sorted.values, self.from.values, (size_t)value_bytes);
    return GSH_OK;
}
