/* Running sums in two passes: each chunk's total, then its sums on top of the totals before it.
 * Chunks have a fixed size, so the thread count has no say in the rounding. */
#include "cpu.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <base/integers.h>
#include <base/workers.h>

enum { CHUNK = 1 << 16, TOTAL_BYTES = 8 };

#define SUM_OF(type) __typeof__(_Generic((type)0, float : 0.0, double : 0.0, default : (uint64_t)0))

#define TERM(job, type, i)                                                                         \
    (sizeof(type) == 1 && (job)->counts ? ((const uint8_t *)(job)->source)[i] != 0                 \
                                        : ((const type *)(job)->source)[i])

/* `totals` has a sum for each chunk. Sums start from negative zero, which changes no number.
 * A chunk ends on the very bits that the next starts from, so no step goes against its term. */
#define DEFINE_STEPS(constant, source_type, target_type)                                           \
    typedef SUM_OF(target_type) constant##_sum;                                                    \
                                                                                                   \
    static void add_##constant(const scan_job *job, int64_t first, int64_t end, void *totals) {    \
        constant##_sum sum = (constant##_sum)(-0.0);                                               \
        for (int64_t i = first; i < end; i++)                                                      \
            sum += (constant##_sum)TERM(job, source_type, i);                                      \
        ((constant##_sum *)totals)[first / CHUNK + 1] = sum;                                       \
    }                                                                                              \
                                                                                                   \
    static void carry_##constant(const scan_job *job, int64_t chunks, void *totals) {              \
        constant##_sum *bases = totals;                                                            \
        bases[0] = (constant##_sum)(job->exclusive ? 0.0 : -0.0);                                  \
        for (int64_t i = 1; i < chunks; i++)                                                       \
            bases[i] += bases[i - 1];                                                              \
    }                                                                                              \
                                                                                                   \
    static void write_##constant(const scan_job *job, int64_t first, int64_t end, void *totals) {  \
        const scan_job own = *job;                                                                 \
        const constant##_sum base = ((constant##_sum *)totals)[first / CHUNK];                     \
        constant##_sum sum = (constant##_sum)(-0.0);                                               \
        for (int64_t i = first; i < end; i++) {                                                    \
            const constant##_sum before = sum;                                                     \
            sum += (constant##_sum)TERM(&own, source_type, i);                                     \
            ((target_type *)own.target)[i] = (target_type)(base + (own.exclusive ? before : sum)); \
        }                                                                                          \
    }

SCAN_TABLE(DEFINE_STEPS)

typedef void (*chunk_step)(const scan_job *job, int64_t first, int64_t end, void *totals);

#define STEPS_ROW(constant, ...) [constant] = {add_##constant, carry_##constant, write_##constant},
static const struct {
    chunk_step add;
    void (*carry)(const scan_job *job, int64_t chunks, void *totals);
    chunk_step write;
} steps[] = {SCAN_TABLE(STEPS_ROW)};

typedef struct pass {
    const scan_job *job;
    chunk_step step;
    void *totals;
} pass;

static gsh_status run_pass(void *context, tasks *from) {
    const pass *self = context;
    for (int64_t chunk; tasks_take(from, &chunk);) {
        const int64_t first = chunk * CHUNK, left = self->job->count - first;
        self->step(self->job, first, first + (left < CHUNK ? left : CHUNK), self->totals);
    }
    return GSH_OK;
}

gsh_status cpu_scan(backend_device *device, native_stream stream, const scan_job *job,
                    void *scratch, int64_t *scratch_bytes) {
    DEFAULT_FLOAT_MODES;
    const int64_t chunks = divide_up(job->count, CHUNK);
    if (!scratch) {
        *scratch_bytes = chunks * TOTAL_BYTES;
        return GSH_OK;
    }
    /* Nothing builds on the last chunk's total. */
    if (chunks > 1)
        TRY(workers_run(chunks - 1, INT32_MAX, run_pass,
                        &(pass){job, steps[job->types].add, scratch}));
    steps[job->types].carry(job, chunks, scratch);
    return workers_run(chunks, INT32_MAX, run_pass, &(pass){job, steps[job->types].write, scratch});
}
