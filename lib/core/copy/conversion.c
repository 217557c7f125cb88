/* Decides whether host data may be converted, before any of it is written. */
#include "copy.h"

#include <base/cast.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <base/workers.h>

#include <math.h>

enum { MAX_THREADS = 16 };

static const value_range no_values = {INFINITY, -INFINITY, false};

typedef struct shared_search {
    plan whole; /* from the data to nowhere */
    plan_cut cut;
    int32_t dtype;
    _Atomic int32_t threads;
    value_range found[MAX_THREADS];
} shared_search;

static void include(value_range *self, value_range other) {
    self->low = other.low < self->low ? other.low : self->low;
    self->high = other.high > self->high ? other.high : self->high;
    self->has_nan |= other.has_nan;
}

static gsh_status search_boxes(void *context, tasks *from) {
    shared_search *job = context;
    value_range found = no_values;
    for (int64_t index; tasks_take(from, &index);) {
        const plan box = plan_box(&job->whole, &job->cut, index, NULL);
        const plan_cut cut = plan_split(&box, GATHER_BYTES);
        for (int64_t i = 0; i < cut.count; i++) {
            char room[GATHER_BYTES];
            const plan part = plan_box(&box, &cut, i, NULL);
            include(&found, cast_find_range(job->dtype, host_gather(&part, room),
                                            plan_bytes(&part) / part.item));
        }
    }
    job->found[job->threads++] = found;
    return GSH_OK;
}

static gsh_status find_range(const span *source, value_range *out) {
    span native = *source;
    native.swapped = false;
    const plan in_place = plan_make(&native, source);
    shared_search job = {.whole = plan_simplified(&in_place), .dtype = source->dtype};
    job.cut = plan_split(&job.whole, 2 * MIB);
    TRY(workers_run(job.cut.count, MAX_THREADS, search_boxes, &job));
    *out = no_values;
    for (int32_t i = 0; i < job.threads; i++)
        include(out, job.found[i]);
    return GSH_OK;
}

static bool holds_all_of(const dtype_row *to, const dtype_row *from) {
    if (from->kind == 'u' && to->kind == 'i')
        return from->size < to->size;
    return from->kind == 'b' || (from->kind == to->kind && from->size <= to->size);
}

static gsh_status check_range(const dtype_row *to, const span *source) {
    DEFAULT_FLOAT_MODES;
    value_range found;
    TRY(find_range(source, &found));
    if (found.has_nan)
        return fail(GSH_OUT_OF_RANGE, "%s cannot hold NaN, which is among the values", to->name);
    const long double end = ldexpl(1, 8 * to->size - (to->kind == 'i'));
    if (found.low > (to->kind == 'i' ? -end : 0) - 1 && found.high < end)
        return GSH_OK;
    const int digits = dtype_of(source->dtype)->kind == 'f' ? 15 : 20;
    return fail(GSH_OUT_OF_RANGE, "%s cannot hold values from %.*Lg to %.*Lg", to->name, digits,
                found.low, digits, found.high);
}

gsh_status conversion_check(int32_t dtype, const span *source) {
    const dtype_row *to = dtype_of(dtype), *from = dtype_of(source->dtype);
    if (source->buffer)
        return fail(GSH_TYPE_MISMATCH,
                    "source is a buffer, but only host memory is converted; cast it in a formula");
    if (span_count(source) == 0)
        return GSH_OK;
    if (from->kind == 'c' && to->kind != 'c')
        return fail(GSH_TYPE_MISMATCH,
                    "converting %s to %s would drop the imaginary part; pass the real part",
                    from->name, to->name);
    const bool integer = to->kind == 'i' || to->kind == 'u';
    return integer && !holds_all_of(to, from) ? check_range(to, source) : GSH_OK;
}
