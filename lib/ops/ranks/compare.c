/* What the ranks learn of each other, by sums alone. */
#include "communicator.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <base/text.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gsh_status ranks_count(communicator *self, int64_t *count) {
    const int64_t half = (int64_t)1 << 31;
    const int64_t high = *count / half;
    double parts[] = {(double)high, (double)(*count % half)};
    TRY(ranks_sum(self, parts, 2));
    *count = (int64_t)parts[0] * half + (int64_t)parts[1];
    return GSH_OK;
}

gsh_status ranks_any(communicator *self, bool *value) {
    int64_t count = *value;
    TRY(ranks_count(self, &count));
    *value = count > 0;
    return GSH_OK;
}

/* Each word of 32 bits is a double, to which the other ranks add zero. */
static gsh_status gather(communicator *self, const char *own, int64_t first_byte, int64_t nbytes,
                         int64_t all_bytes, void *variable) {
    const int64_t words = all_bytes / 4;
    OWNED double *values = NULL;
    uint32_t *all = NULL;
    TRY(ALLOCATE_ARRAY(words, &values));
    TRY(host_allocate(all_bytes, &all));
    memcpy(variable, &all, sizeof all);
    for (int64_t at = 0; at < nbytes; at += 4) {
        uint32_t word;
        memcpy(&word, own + at, sizeof word);
        values[(first_byte + at) / 4] = word;
    }
    TRY(ranks_sum(self, values, words));
    for (int64_t i = 0; i < words; i++)
        all[i] = (uint32_t)values[i];
    return GSH_OK;
}

gsh_status ranks_gather(communicator *self, const void *own, int64_t nbytes, void *variable) {
    return gather(self, own, self->desc.rank * nbytes, nbytes, self->desc.size * nbytes, variable);
}

gsh_status ranks_find_greatest(communicator *self, double *value) {
    if (!ranks_are_several(self))
        return GSH_OK;
    OWNED double *all = NULL;
    TRY(ranks_gather(self, value, sizeof *value, &all));
    *value = all[0];
    for (int32_t rank = 1; rank < self->desc.size; rank++)
        *value = isnan(all[rank]) || all[rank] > *value ? all[rank] : *value;
    return GSH_OK;
}

gsh_status ranks_gather_lists(communicator *self, const void *own, int64_t item_bytes,
                              const int64_t *starts, void *variable) {
    const int64_t first = starts[self->desc.rank], end = starts[self->desc.rank + 1];
    return gather(self, own, first * item_bytes, (end - first) * item_bytes,
                  starts[self->desc.size] * item_bytes, variable);
}

gsh_status ranks_find_starts(communicator *self, int64_t count, int64_t **starts) {
    OWNED int64_t *counts = NULL;
    TRY(ALLOCATE_ARRAY(self->desc.size + 1, starts));
    TRY(ranks_gather(self, &count, sizeof count, &counts));
    for (int32_t rank = 0; rank < self->desc.size; rank++)
        (*starts)[rank + 1] = (*starts)[rank] + counts[rank];
    return GSH_OK;
}

shared_setting setting_word(const char *name, const char *word) {
    shared_setting setting = {.name = name};
    text_copy(word, setting.value, sizeof setting.value);
    return setting;
}

shared_setting setting_number(const char *name, double number) {
    DEFAULT_FLOAT_MODES;
    shared_setting setting = {.name = name};
    snprintf(setting.value, sizeof setting.value, "%.15g", number + 0.0);
    if (strtod(setting.value, NULL) != number)
        snprintf(setting.value, sizeof setting.value, "%.17g", number);
    return setting;
}

/* By the variance of each quarter of a hash, which costs one small sum however many ranks there
 * are. */
static gsh_status are_alike(communicator *self, const shared_setting *settings, int32_t count,
                            bool *alike) {
    enum { PARTS = 4 };
    uint64_t hash = 0;
    for (int32_t i = 0; i < count; i++)
        for (const char *letter = settings[i].value;; letter++) {
            hash = (hash ^ hash >> 29 ^ (uint8_t)*letter) * 0x9e3779b97f4a7c15;
            if (!*letter)
                break;
        }
    double moments[2 * PARTS];
    for (int i = 0; i < PARTS; i++) {
        moments[i] = (uint16_t)(hash >> 16 * i);
        moments[PARTS + i] = moments[i] * moments[i];
    }
    TRY(ranks_sum(self, moments, 2 * (int64_t)PARTS));
    *alike = true;
    for (int i = 0; i < PARTS; i++) {
        const double mean = floor(moments[i] / self->desc.size);
        *alike &= moments[PARTS + i] == mean * mean * self->desc.size;
    }
    return GSH_OK;
}

/* Gives a rank with the value that most of them have, if most have one. */
static int32_t find_usual(const shared_setting *all, int32_t size) {
    int32_t usual = 0, lead = 0;
    for (int32_t rank = 0; rank < size; rank++) {
        usual = lead == 0 ? rank : usual;
        lead += strcmp(all[rank].value, all[usual].value) == 0 ? 1 : -1;
    }
    return usual;
}

gsh_status ranks_expect_alike(communicator *self, const shared_setting *settings, int32_t count) {
    bool alike = true;
    if (ranks_are_several(self))
        TRY(are_alike(self, settings, count, &alike));
    for (int32_t i = 0; !alike && i < count; i++) {
        OWNED shared_setting *all = NULL;
        TRY(ranks_gather(self, &settings[i], sizeof *all, &all));
        const int32_t usual = find_usual(all, self->desc.size);
        for (int32_t rank = 0; rank < self->desc.size; rank++)
            if (strcmp(all[rank].value, all[usual].value) != 0)
                return ranks_blame(self, rank,
                                   fail(GSH_INVALID_ARGUMENT,
                                        "%s is %s, but %s on rank %d; it must be the same on all "
                                        "ranks",
                                        settings[i].name, all[rank].value, all[usual].value,
                                        usual));
    }
    return GSH_OK;
}
