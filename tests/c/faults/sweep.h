/* Runs a step of the scenario with a fault at every point of every call in it.
 *
 * A call that fails is checked, and tried again with the fault one point later, until it succeeds.
 * So a step needs no code for failure, and its checks of the results show that no failure did any
 * harm. Where a call gets over its fault, the step is run again for that call's later points.
 * Each point fails once alone and once with all that follow it. */
#ifndef TESTS_SWEEP_H
#define TESTS_SWEEP_H

#include "../suite.h"
#include "inject.h"

/* Defines a step. It makes the same calls each time, and releases what it makes. */
#define SWEEP_EACH(name, count)                                                                    \
    static void step_##name(int _i);                                                               \
    __attribute__((constructor)) static void list_##name(void) {                                   \
        list_step(step_##name, count);                                                             \
    }                                                                                              \
    TEST_EACH(name, count) {                                                                       \
        sweep(step_##name, _i);                                                                    \
    }                                                                                              \
    static void step_##name(int _i __attribute__((unused)))
#define SWEEP(name) SWEEP_EACH(name, 1)

void sweep(void (*step)(int), int variant);

/* Runs a step with no faults, and counts its calls. This gets a slow step's first uses over with,
 * so that its sweep needs only one round. */
int64_t run_unharmed(void (*step)(int), int variant);

/* Runs every step that those macros define, with no faults, and counts the calls. */
int64_t run_all_steps(void);
void list_step(void (*step)(int), int count);

/* One call of a step. MAKE also checks that a failure nulls `handle`, which the call sets. */
#define DO(call) SWEPT(NULL, #call, call)
#define MAKE(handle, call) SWEPT(&(handle).id, #call, call)
#define SWEPT(id, text, call)                                                                      \
    do                                                                                             \
        begin_attempt(id);                                                                         \
    while (!end_attempt(id, __FILE__ ":" GSH_QUOTE(__LINE__) ": " text, (call)))
void begin_attempt(uint64_t *id);
bool end_attempt(const uint64_t *id, const char *call, gsh_status status);

/* All that could leak, counted once every device is idle. */
typedef struct census {
    int64_t handles, allocations, blocks, block_bytes, objects, files;
} census;

census take_full_census(void);

/* Swept helpers. The caller releases what they give. */
gsh_stream make_stream(int32_t flags);
gsh_view make_buffer(gsh_stream on, int32_t memory, gsh_view shape);
gsh_view upload(gsh_view host);
void release(gsh_view view);
void set_line(gsh_stream on, gsh_view line, int32_t value);
void expect_line(gsh_stream on, gsh_view line, int32_t value);

#endif
